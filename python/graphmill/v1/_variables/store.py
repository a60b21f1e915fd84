"""The variables that `get_variable` has made in a graph, by full name."""

from __future__ import annotations

import enum
import functools
import inspect
from collections.abc import Collection
from typing import Any, Callable, Union

from graphmill.v1._exports import export_value
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.scopes import init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._variables.graph_state import graph_state
from graphmill.v1._variables.initializers import Initializer, Zeros
from graphmill.v1._variables.options import VariableAggregation, VariableSynchronization
from graphmill.v1._variables.scaled_initializers import GlorotUniform
from graphmill.v1._variables.variable import Variable


class ReuseMode(enum.Enum):
    """A third value for `reuse`: share a variable if it exists, and make it if not."""

    AUTO_REUSE = 1


export_value(ReuseMode.AUTO_REUSE, "AUTO_REUSE")

Reuse = Union[bool, ReuseMode, None]
Regularizer = Callable[[Variable], Union[Tensor, None]]
Constraint = Callable[[Tensor], Tensor]
Getter = Callable[..., Any]


class VariableStore:
    """Makes each named variable once, and hands it out again to those who ask to share it."""

    def __init__(self) -> None:
        self._variables: dict[str, Variable] = {}

    @staticmethod
    def current() -> VariableStore:
        """Returns the default graph's store."""
        return graph_state(get_default_graph(), "__variable_store", VariableStore)

    def get(
        self,
        name: str,
        shape: ShapeLike | None = None,
        dtype: DTypeLike = dtypes.float32,
        initializer: Any = None,
        regularizer: Regularizer | None = None,
        reuse: Reuse = None,
        trainable: bool | None = None,
        collections: Collection[str] | None = None,
        caching_device: object = None,
        partitioner: object = None,
        validate_shape: bool = True,
        use_resource: bool | None = None,
        constraint: Constraint | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
    ) -> Variable:
        """Returns the variable with this full name. This is the `getter` that a custom getter receives."""
        if partitioner is not None:
            raise NotImplementedError(f"graphmill does not partition variables, but '{name}' has a partitioner.")
        if shape is not None and initializer is not None and not callable(initializer):
            raise ValueError(f"Variable {name} takes its shape from its initial value, so do not pass shape as well.")
        wanted_shape, wanted_dtype = as_shape(shape), dtypes.as_dtype(dtype).base_dtype
        if name in self._variables:
            return self._share(name, wanted_shape, wanted_dtype, reuse)
        if reuse is True:
            raise ValueError(self._explain_missing(name))
        initial_value, initial_dtype = _initial_value(name, wanted_shape, wanted_dtype, initializer)
        variable = self._variables[name] = Variable(  # type: ignore[abstract]  # __new__ picks a concrete kind.
            initial_value,
            trainable=trainable,
            collections=collections,
            validate_shape=validate_shape,
            caching_device=caching_device,
            name=name,
            dtype=initial_dtype,
            constraint=constraint,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if regularizer:
            with init_scope(), name_scope(f"{name}/Regularizer/"):
                loss = regularizer(variable)
            if loss is not None:
                variable.graph.add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable

    def _share(self, name: str, shape: TensorShape, dtype: DType, reuse: Reuse) -> Variable:
        variable = self._variables[name]
        if reuse is False:
            made_at = "".join(f", made at {file}:{line}" for file, line, *_ in variable.op.traceback[-1:])
            raise ValueError(
                f"Variable {name} already exists{made_at}. To share it, open its variable_scope with reuse=True or "
                "reuse=tf.AUTO_REUSE; to build the model afresh, call tf.reset_default_graph() first."
            )
        if not shape.is_compatible_with(variable.shape):
            raise ValueError(f"Trying to share variable {name} with shape {shape}, but it has shape {variable.shape}.")
        if dtype != variable.dtype.base_dtype:
            raise ValueError(
                f"Trying to share variable {name} as {dtype.name}, but it holds {variable.dtype.base_dtype.name}."
            )
        return variable

    def _explain_missing(self, name: str) -> str:
        import difflib

        closest = difflib.get_close_matches(name, self._variables, n=1)
        return (
            f"Variable {name} does not exist, or was not created with tf.get_variable(), and its scope has reuse=True. "
            "With reuse=tf.AUTO_REUSE it would be created."
        ) + (f" The closest name is {closest[0]}." if closest else "")


def _initial_value(name: str, shape: TensorShape, dtype: DType, initializer: Any) -> tuple[Any, DType | None]:
    """Returns tf.Variable's `initial_value`, and its `dtype` unless the value decides that."""
    if initializer is None:
        initializer = _default_initializer(name, dtype)
    if not callable(initializer):
        return initializer, None
    if isinstance(initializer, type) and issubclass(initializer, Initializer):
        initializer = initializer()
    signature = inspect.signature(initializer)
    if shape.is_fully_defined():
        takes_partition_info = any(
            parameter.name == "partition_info" or parameter.kind is parameter.VAR_KEYWORD
            for parameter in signature.parameters.values()
        )
        extra = {"partition_info": None} if takes_partition_info else {}
        return functools.partial(initializer, shape.as_list(), dtype=dtype, **extra), dtype
    try:
        signature.bind()
    except TypeError:
        raise ValueError(f"The shape of a new variable ({name}) must be fully defined, but it is {shape}.") from None
    return initializer, None


def _default_initializer(name: str, dtype: DType) -> Initializer:
    if dtype.is_floating:
        return GlorotUniform()
    if dtype.is_integer or dtype in (dtypes.bool_, dtypes.string):
        return Zeros()
    raise ValueError(f"Variable {name} needs an initializer, since there is no default one for {dtype.name}.")
