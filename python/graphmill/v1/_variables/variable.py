"""tf.Variable: all that reference variables and resource variables have in common."""

from __future__ import annotations

import abc
from collections.abc import Collection
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import convert_to_tensor, register_tensor_conversion_function
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.function_graph import FunctionGraph
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.refusals import refuse_variable_iteration
from graphmill.v1._framework.scopes import init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike
from graphmill.v1._ops.slicing import _is_mask, slice_arguments, strided_slice
from graphmill.v1._variables import protos, slice_info
from graphmill.v1._variables.creators import CreatedInScope
from graphmill.v1._variables.initial_values import InitialValues
from graphmill.v1._variables.misplaced_arguments import check_trainable
from graphmill.v1._variables.options import (
    VariableAggregation,
    VariableSynchronization,
    is_trainable,
    resource_variables_enabled,
)
from graphmill.v1._variables.placement import beside_variable
from graphmill.v1._variables.update_methods import UpdateMethods

_USE_RESOURCE_POSITION = 11


@export("Variable")
class Variable(UpdateMethods, TensorOperators, metaclass=CreatedInScope):
    """A tensor whose value lasts from one run of a session to the next.

    Running `initializer` gives it `initial_value`: a tensor, or a function without arguments that builds one. The
    result is a reference variable, or with `use_resource` a resource variable. Optimizers update the `trainable` ones,
    and apply `constraint` to each new value.
    """

    # Each kind sets these in _declare.
    _source: Tensor  # The reference or the handle.
    _initializer: Operation
    _fetched: Tensor

    _is_made_in_function = False
    SaveSliceInfo = slice_info.SaveSliceInfo
    _save_slice_info: slice_info.SaveSliceInfo | None = None  # Only a part of a partitioned variable has one.

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """Chooses between the two kinds of variable."""
        if cls is not Variable:
            return super().__new__(cls)
        from graphmill.v1._variables.reference_variable import RefVariable
        from graphmill.v1._variables.resource_variable import ResourceVariable

        given = len(args) > _USE_RESOURCE_POSITION
        use_resource = args[_USE_RESOURCE_POSITION] if given else kwargs.get("use_resource")
        if kwargs.get("variable_def") is not None:
            use_resource = kwargs["variable_def"].is_resource
        if use_resource is None:
            use_resource = tf.get_variable_scope().use_resource
        if use_resource is None:
            use_resource = resource_variables_enabled()
        return super().__new__(ResourceVariable if use_resource else RefVariable)

    @entry_point
    def __init__(
        self,
        initial_value: TensorLike | Callable[[], TensorLike] | None = None,
        trainable: bool | None = None,
        collections: Collection[str] | None = None,
        validate_shape: bool = True,
        caching_device: object = None,
        name: str | None = None,
        variable_def: object = None,
        dtype: DTypeLike | None = None,
        expected_shape: ShapeLike | None = None,
        import_scope: str | None = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        use_resource: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        shape: ShapeLike | None = None,
    ) -> None:
        del caching_device, expected_shape, use_resource  # None of them changes a value.
        if variable_def is not None:
            if initial_value is not None:
                raise ValueError("variable_def and initial_value are mutually exclusive.")
            protos.attach(self, variable_def, import_scope)
            return
        if initial_value is None:
            raise ValueError("initial_value must be specified.")
        if collections is not None and not isinstance(collections, (list, tuple, set)):
            raise ValueError(f"collections must be a list, tuple or set of keys, not {collections!r}.")
        if constraint is not None and not callable(constraint):
            raise ValueError(f"constraint must be a function from a tensor to a tensor, not {constraint!r}.")
        self._constraint = constraint
        self._synchronization = VariableSynchronization(synchronization)
        self._aggregation = VariableAggregation(aggregation)
        self._trainable = is_trainable(trainable, self._synchronization)

        default_graph = get_default_graph()
        self._is_made_in_function = default_graph.building_function
        graph_hints = [] if callable(initial_value) or self._is_made_in_function else [initial_value]
        with default_graph._outside_functions(), name_scope(name, "Variable", graph_hints) as scope, init_scope():
            self._initial_value = _outside_functions(_build_initial_value(initial_value, dtype, scope), scope)
            self._declare(scope, shape, validate_shape)
        self._source.op._variable = self
        check_trainable(self, trainable)
        keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else list(collections)
        self.graph.add_to_collections([*keys, GraphKeys.TRAINABLE_VARIABLES] if self._trainable else keys, self)

    @abc.abstractmethod
    def _declare(self, scope: str, shape: ShapeLike | None, validate_shape: bool) -> None:
        """Adds the variable's nodes to the graph."""

    @abc.abstractmethod
    def _as_tensor(self, as_ref: bool) -> Tensor:
        """Returns what an op gets when it is given this variable."""

    @abc.abstractmethod
    def value(self) -> Tensor:
        """Returns the tensor that stands for the variable in a computation."""

    @abc.abstractmethod
    def read_value(self) -> Tensor:
        """Adds a read of the variable, which obeys the control dependencies in force."""

    def _as_graph_element(self) -> Tensor:
        return self._fetched

    def _set_save_slice_info(self, save_slice_info: slice_info.SaveSliceInfo) -> None:
        self._save_slice_info = save_slice_info

    def _get_save_slice_info(self) -> slice_info.SaveSliceInfo | None:
        return self._save_slice_info

    def _safe_initial_value(self) -> Tensor:
        return InitialValues.of(self.graph).record(self._source.op, self._initial_value)

    @property
    def name(self) -> str:
        """The name of the variable's tensor, such as "dense/kernel:0"."""
        return self._source.name

    @property
    def op(self) -> Operation:
        """The operation that declares the variable."""
        return self._source.op

    @property
    def graph(self) -> Graph:
        """The graph that holds the variable."""
        return self._source.graph

    @property
    def device(self) -> str:
        """The device that was asked for."""
        return self._source.device

    @property
    def dtype(self) -> DType:
        """The type of the elements; that of a reference variable is a `_ref` type."""
        return self._fetched.dtype

    @property
    def shape(self) -> TensorShape:
        """The static shape."""
        return self._fetched.shape

    def get_shape(self) -> TensorShape:
        """Returns `shape`."""
        return self.shape

    @property
    def initializer(self) -> Operation:
        """The operation that assigns the initial value."""
        return self._initializer

    @property
    def initial_value(self) -> Tensor:
        """The tensor that the variable starts from."""
        return self._initial_value

    @property
    def trainable(self) -> bool:
        """Whether optimizers update the variable by default."""
        return self._trainable

    @property
    def constraint(self) -> Callable[[Tensor], Tensor] | None:
        """The function that optimizers apply after each update."""
        return self._constraint

    @property
    def synchronization(self) -> VariableSynchronization:
        """When replicas are brought together."""
        return self._synchronization

    @property
    def aggregation(self) -> VariableAggregation:
        """How replicas are combined."""
        return self._aggregation

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns it as a VariableDef, or None if it is not within `export_scope`."""
        return protos.describe(self, export_scope)

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Variable:
        """Returns the variable whose nodes, in the default graph, a VariableDef names."""
        variable: Variable = Variable(variable_def=variable_def, import_scope=import_scope)  # type: ignore[abstract]
        return variable

    def initialized_value(self) -> Tensor:
        """Returns the variable's value, or its initial value while it has none."""
        with self.graph.as_default(), init_scope():
            return InitialValues.of(self.graph).guarded_value(self._source.op)

    @entry_point
    def eval(self, session: Any = None) -> Any:
        """Returns the value in a session, by default the default one."""
        return self._fetched.eval(session=session)

    @entry_point
    def load(self, value: Any, session: Any = None) -> None:
        """Sets the value in a session, by default the default one, without adding to the graph."""
        self.initializer.run({self.initializer.inputs[1]: value}, session)

    @entry_point
    def __getitem__(self, key: Any) -> Tensor:
        """Returns a slice of the value, with an `assign(value, name=None)` method that writes to that part."""
        if _is_mask(key):
            return self.value()[key]
        with name_scope(None, "strided_slice", [self]) as scope:
            begin, end, strides, masks = slice_arguments(key)
            return strided_slice(self.value(), begin, end, strides, var=self, name=scope, **masks)

    __iter__ = refuse_variable_iteration

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


def _build_initial_value(initial_value: Any, dtype: DTypeLike | None, scope: str) -> Tensor:
    if callable(initial_value):
        with name_scope("Initializer"), beside_variable(scope[:-1]):
            return convert_to_tensor(initial_value(), dtype, name="initial_value")
    tensor = convert_to_tensor(initial_value, dtype, name="initial_value")
    if tensor.graph._core.context(tensor.op._id) is not None:
        raise ValueError(
            f"The initial value of variable '{scope[:-1]}' was made inside a cond or a loop, where an initializer "
            "cannot reach it. Pass a function that builds it, as in tf.Variable(lambda: ...)."
        )
    return tensor


def _outside_functions(initial_value: Tensor, scope: str) -> Tensor:
    graph = initial_value.graph
    if isinstance(graph, FunctionGraph):
        return graph.lift(initial_value, f"The initial value of variable '{scope[:-1]}'")
    return initial_value


def _convert(variable: Variable, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Tensor:
    del name
    if dtype is not None and dtype.base_dtype != variable.dtype.base_dtype:
        raise ValueError(
            f"Variable '{variable.name}' holds {variable.dtype.base_dtype.name}, but {dtype.base_dtype.name} is needed."
            " Convert it with tf.cast."
        )
    return variable._as_tensor(as_ref)


register_tensor_conversion_function(Variable, _convert)
