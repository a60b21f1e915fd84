"""Python's operators on tensors and variables."""

from __future__ import annotations

from typing import Any, Callable

from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.dimension import Dimension
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor, TensorOperators, register_operator
from graphmill.v1._ops.math import arithmetic, logic, products, unary

_Binary = Callable[..., Tensor]


def _register_binary(method: str, function: _Binary) -> None:
    """Adds __method__ and its reflection. An operand without a dtype of its own takes the dtype of the one that is."""

    def like(tensor: Any, other: Any, name: str) -> Tensor:
        dtype = None if isinstance(other, TensorOperators) else tensor.dtype.base_dtype
        if isinstance(other, Dimension) and other.value is not None and tensor.dtype.is_floating:
            other = other.value
        return convert_to_tensor(other, dtype, name=name)

    def forward(x: Any, y: Any) -> Any:
        if method == "mul" and isinstance(y, SparseTensor):
            return y * x
        with name_scope(None, method, [x, y]) as scope:
            return function(x, like(x, y, "y"), name=scope)

    def reflected(y: Any, x: Any) -> Tensor:
        with name_scope(None, method, [x, y]) as scope:
            return function(like(y, x, "x"), y, name=scope)

    register_operator(f"__{method}__", forward)
    register_operator(f"__r{method}__", reflected)


_register_binary("add", arithmetic.add)
_register_binary("sub", arithmetic.subtract)
_register_binary("mul", arithmetic.multiply)
_register_binary("div", arithmetic.div)
_register_binary("truediv", arithmetic.truediv)
_register_binary("floordiv", arithmetic.floordiv)
_register_binary("mod", arithmetic.floormod)
_register_binary("pow", arithmetic.pow)
_register_binary("matmul", products.matmul)
_register_binary("and", logic.logical_and)
_register_binary("or", logic.logical_or)
_register_binary("xor", logic.logical_xor)
register_operator("__neg__", unary.negative)
register_operator("__abs__", unary.abs)
register_operator("__invert__", logic.logical_not)
register_operator("__lt__", logic.less)
register_operator("__le__", logic.less_equal)
register_operator("__gt__", logic.greater)
register_operator("__ge__", logic.greater_equal)
