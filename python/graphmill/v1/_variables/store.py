"""The variables that `get_variable` has made in a graph, by full name."""

from __future__ import annotations

import enum
import functools
import importlib
import inspect
from collections.abc import Collection
from typing import Any, Callable, Union

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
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
from graphmill.v1._variables.partitioned_variable import PartitionedVariable, slices_of
from graphmill.v1._variables.scaled_initializers import GlorotUniform
from graphmill.v1._variables.slice_info import PartitionInfo, SaveSliceInfo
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
        self._variables: dict[str, Any] = {}  # A partitioned variable is here, and so is each of its parts.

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
    ) -> Any:
        """Returns the variable with this full name. This is the `getter` that a custom getter receives."""
        if partitioner is not None and not callable(partitioner):
            raise ValueError(f"partitioner must be a function of a shape and a dtype, not {partitioner!r}.")
        wanted_shape, wanted_dtype = as_shape(shape), dtypes.as_dtype(dtype).base_dtype
        if initializer is not None and not callable(initializer):
            if partitioner is not None:
                initializer = convert_to_tensor(initializer)
                wanted_shape, wanted_dtype = wanted_shape.merge_with(initializer.shape), initializer.dtype.base_dtype
            elif shape is not None:
                raise ValueError(f"Variable {name} takes its shape from its initial value, so do not pass shape too.")
        partitions = None
        if partitioner is not None and wanted_shape.ndims and wanted_shape.is_fully_defined():
            partitions = list(partitioner(shape=wanted_shape, dtype=wanted_dtype))
        if name in self._variables:
            return self._share(name, wanted_shape, wanted_dtype, reuse, partitions)
        if reuse is True:
            from graphmill.v1._version_zero.cell_variables import current_name

            if current_name(name) in self._variables:
                return self._share(current_name(name), wanted_shape, wanted_dtype, reuse, partitions)
            raise ValueError(_sharing().explain_missing(name, self._variables))
        make = functools.partial(
            self._make,
            regularizer=regularizer,
            trainable=trainable,
            collections=collections,
            validate_shape=validate_shape,
            caching_device=caching_device,
            constraint=constraint,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if partitions is None:
            return make(name, *_initial_value(name, wanted_shape, wanted_dtype, initializer))
        parts = []
        for number, info in enumerate(slices_of(name, wanted_shape.as_list(), partitions)):
            parts.append(make(f"{name}/part_{number}", *_initial_value_of_part(info, wanted_dtype, initializer)))
            parts[-1]._set_save_slice_info(info)
        self._variables[name] = PartitionedVariable(name, wanted_shape, wanted_dtype, parts, partitions)
        return self._variables[name]

    def _make(
        self, name: str, initial_value: Any, dtype: DType | None, regularizer: Regularizer | None, **options: Any
    ) -> Variable:
        variable = Variable(initial_value, name=name, dtype=dtype, **options)  # type: ignore[abstract]  # See __new__.
        self._variables[name] = variable
        if regularizer:
            with init_scope(), name_scope(f"{name}/Regularizer/"):
                loss = regularizer(variable)
            if loss is not None:
                variable.graph.add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable

    def _share(self, name: str, shape: TensorShape, dtype: DType, reuse: Reuse, partitions: list[int] | None) -> Any:
        variable = self._variables[name]
        is_partitioned = isinstance(variable, PartitionedVariable)
        if reuse is False:
            raise ValueError(_sharing().explain_taken(name, variable))
        if not shape.is_compatible_with(variable.shape):
            raise _unshareable(name, variable, f"shape {shape}", f"shape {variable.shape}")
        if dtype != variable.dtype.base_dtype:
            raise _unshareable(name, variable, f"dtype {dtype.name}", f"dtype {variable.dtype.base_dtype.name}")
        found = variable._get_partitions() if is_partitioned else "none"
        if partitions is not None and partitions != found:
            raise ValueError(f"Trying to reuse variable {name} with partitions {partitions}, but it has {found}.")
        return variable


def _sharing() -> Any:
    return importlib.import_module("graphmill.v1._mistakes.sharing")


def _unshareable(name: str, variable: Any, wanted: str, found: str) -> ValueError:
    return ValueError(
        f"Trying to share variable {name}, but specified {wanted} and found {found}.{_sharing().first_made(variable)}"
        "\nFix: give both uses inputs of one size and dtype, or give the second a variable of its own:"
        '\n    with tf.variable_scope("another_name"):'
    )


def _initial_value_of_part(info: SaveSliceInfo, dtype: DType, initializer: Any) -> tuple[Any, DType | None]:
    if isinstance(initializer, Tensor):
        return functools.partial(tf.slice, initializer, info.var_offset, info.var_shape), None
    place = PartitionInfo(info.full_shape, info.var_offset)
    return _initial_value(info.full_name, TensorShape(info.var_shape), dtype, initializer, place)


def _initial_value(
    name: str, shape: TensorShape, dtype: DType, initializer: Any, partition_info: PartitionInfo | None = None
) -> tuple[Any, DType | None]:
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
        extra = {"partition_info": partition_info} if takes_partition_info else {}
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
