"""Variables whose ops pass a reference, a tensor with a `_ref` dtype, from one to the next."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import ShapeLike, TensorLike
from graphmill.v1._variables.placement import beside_variable
from graphmill.v1._variables.variable import Variable


class RefVariable(Variable):
    """TensorFlow 1.x's default kind of variable."""

    def _declare(self, scope: str, shape: ShapeLike | None, validate_shape: bool) -> None:
        start = self._initial_value
        if validate_shape and not start.shape.is_fully_defined():
            raise ValueError(
                f"The initial value of variable '{scope[:-1]}' must have a full static shape, but '{start.name}' has "
                f"{start.shape}. Give it one with set_shape, or pass validate_shape=False."
            )
        if shape is None:
            shape = start.shape if validate_shape else TensorShape(None)
        reference = apply_tensor_op("VariableV2", name=scope, shape=as_shape(shape), dtype=start.dtype.base_dtype)
        self._source = self._fetched = reference
        with beside_variable(reference.op):
            start = self._safe_initial_value()
            self._initializer = apply_op("Assign", reference, start, validate_shape=validate_shape).op
            self._snapshot = apply_tensor_op("Identity", reference, name="read")

    def _update(self, reference_op: str, *inputs: TensorLike, name: str | None, **attrs: Any) -> Any:
        return apply_op(reference_op, self._source, *inputs, name=name, **attrs)

    def _as_tensor(self, as_ref: bool) -> Tensor:
        return self._source if as_ref else self._snapshot

    def _ref(self) -> Tensor:
        return self._source

    def value(self) -> Tensor:
        """Returns the variable's `/read` tensor."""
        return self._snapshot

    def read_value(self) -> Tensor:
        """Adds a read of the variable, which obeys the control dependencies in force."""
        return apply_tensor_op("Identity", self._source, name="read")

    def set_shape(self, shape: ShapeLike) -> None:
        """Merges more into the static shape."""
        self._source.set_shape(shape)
        self._snapshot.set_shape(shape)
