"""VariableScope, a prefix for variables' names with defaults for their options, and `get_variable`, which uses it."""

from __future__ import annotations

import threading
from collections.abc import Collection
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._variables.graph_state import graph_state
from graphmill.v1._variables.options import VariableAggregation, VariableSynchronization, is_trainable
from graphmill.v1._variables.store import Constraint, Getter, Regularizer, Reuse, VariableStore
from graphmill.v1._variables.variable import Variable


def _given_or(given: Any, default: Any) -> Any:
    return default if given is None else given


@export("VariableScope")
class VariableScope:
    """What `tf.variable_scope` yields. Its attributes are the defaults of `get_variable` within it."""

    def __init__(
        self,
        reuse: Reuse,
        name: str = "",
        initializer: Any = None,
        regularizer: Regularizer | None = None,
        caching_device: object = None,
        partitioner: object = None,
        custom_getter: Getter | None = None,
        name_scope: str = "",
        dtype: DTypeLike = dtypes.float32,
        use_resource: bool | None = None,
        constraint: Constraint | None = None,
    ) -> None:
        # Programs set `_reuse` to turn sharing off again, and read `_name`.
        self._reuse = reuse
        self._name = name
        self.initializer = initializer
        self.regularizer = regularizer
        self.caching_device = caching_device
        self.partitioner = partitioner
        self.custom_getter = custom_getter
        self.original_name_scope = name_scope
        self.dtype = dtype
        self.use_resource = use_resource
        self.constraint = constraint

    @property
    def name(self) -> str:
        """The prefix of the variables' names, without a final slash."""
        return self._name

    @property
    def reuse(self) -> Reuse:
        """Whether `get_variable` shares existing variables instead of making new ones."""
        return self._reuse

    def reuse_variables(self) -> None:
        """Makes `get_variable` share variables for the rest of this scope."""
        self._reuse = True

    def set_initializer(self, initializer: Any) -> None:
        """Changes the default `initializer`."""
        self.initializer = initializer

    def set_regularizer(self, regularizer: Regularizer | None) -> None:
        """Changes the default `regularizer`."""
        self.regularizer = regularizer

    def set_caching_device(self, caching_device: object) -> None:
        """Changes the default `caching_device`."""
        self.caching_device = caching_device

    def set_partitioner(self, partitioner: object) -> None:
        """Changes the default `partitioner`."""
        self.partitioner = partitioner

    def set_custom_getter(self, custom_getter: Getter | None) -> None:
        """Changes the default `custom_getter`."""
        self.custom_getter = custom_getter

    def set_dtype(self, dtype: DTypeLike) -> None:
        """Changes the default `dtype`."""
        self.dtype = dtype

    def set_use_resource(self, use_resource: bool | None) -> None:
        """Changes the default `use_resource`."""
        self.use_resource = use_resource

    def get_collection(self, name: str) -> list[Any]:
        """Returns the items of a collection whose names lie within this scope."""
        return get_default_graph().get_collection(name, f"{self._name}/")

    def trainable_variables(self) -> list[Variable]:
        """Returns the trainable variables within this scope."""
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def global_variables(self) -> list[Variable]:
        """Returns the global variables within this scope."""
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Variable]:
        """Returns the local variables within this scope."""
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def _child_name(self, name: str) -> str:
        return f"{self._name}/{name}" if self._name else name

    def get_variable(
        self,
        var_store: VariableStore,
        name: str,
        shape: ShapeLike | None = None,
        dtype: DTypeLike | None = None,
        initializer: Any = None,
        regularizer: Regularizer | None = None,
        reuse: Reuse = None,
        trainable: bool | None = None,
        collections: Collection[str] | None = None,
        caching_device: object = None,
        partitioner: object = None,
        validate_shape: bool = True,
        use_resource: bool | None = None,
        custom_getter: Getter | None = None,
        constraint: Constraint | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
    ) -> Any:
        """Does the work of `tf.get_variable` within this scope."""
        full_name = self._child_name(name)
        # A variable's name ignores name scopes.
        with name_scope(None):
            if dtype is not None and initializer is not None and not callable(initializer):
                _require_dtype(full_name, initializer, dtype)
            request = {
                "name": full_name,
                "shape": shape,
                "dtype": dtypes.as_dtype(_given_or(dtype, self.dtype)).base_dtype,
                "initializer": _given_or(initializer, self.initializer),
                "regularizer": _given_or(regularizer, self.regularizer),
                "reuse": _given_or(reuse, self._reuse),
                "trainable": is_trainable(trainable, synchronization),
                "collections": collections,
                "caching_device": _given_or(caching_device, self.caching_device),
                "partitioner": _given_or(partitioner, self.partitioner),
                "validate_shape": validate_shape,
                "use_resource": _given_or(use_resource, self.use_resource),
                "constraint": _given_or(constraint, self.constraint),
                "synchronization": synchronization,
                "aggregation": aggregation,
            }
            custom_getter = _given_or(custom_getter, self.custom_getter)
            if custom_getter is None:
                return var_store.get(**request)
            if not callable(custom_getter):
                raise ValueError(f"custom_getter must be a function, not {custom_getter!r}.")
            return custom_getter(getter=var_store.get, **request)


def _require_dtype(name: str, initial_value: Any, dtype: DTypeLike) -> None:
    actual, wanted = convert_to_tensor(initial_value).dtype.base_dtype, dtypes.as_dtype(dtype).base_dtype
    if actual != wanted:
        raise ValueError(f"Variable {name} is to hold {wanted.name}, but its initial value is {actual.name}.")


class OpenScopes(threading.local):
    """One thread's innermost scope in a graph, and the scope names that a `default_name` has to avoid."""

    def __init__(self) -> None:
        self.innermost = VariableScope(reuse=False)
        self.used_names: set[str] = set()

    @staticmethod
    def current() -> OpenScopes:
        """Returns those of the default graph."""
        return graph_state(get_default_graph(), "__varscope", OpenScopes)


@export("get_variable_scope")
def get_variable_scope() -> VariableScope:
    """Returns the innermost open variable scope."""
    return OpenScopes.current().innermost


@export("get_variable")
def get_variable(
    name: str,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    initializer: Any = None,
    regularizer: Regularizer | None = None,
    trainable: bool | None = None,
    collections: Collection[str] | None = None,
    caching_device: object = None,
    partitioner: object = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Getter | None = None,
    constraint: Constraint | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """Makes the variable of this name in the current variable scope, or returns it if the scope reuses variables.

    `initializer` is a value, or a function of the shape and dtype; by default floats are Glorot uniform and other
    types zero. What `regularizer` returns for a new variable joins the REGULARIZATION_LOSSES collection.
    """
    return get_variable_scope().get_variable(
        VariableStore.current(),
        name,
        shape,
        dtype,
        initializer,
        regularizer,
        trainable=trainable,
        collections=collections,
        caching_device=caching_device,
        partitioner=partitioner,
        validate_shape=validate_shape,
        use_resource=use_resource,
        custom_getter=custom_getter,
        constraint=constraint,
        synchronization=synchronization,
        aggregation=aggregation,
    )


@export("get_local_variable")
def get_local_variable(
    name: str,
    shape: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    initializer: Any = None,
    regularizer: Regularizer | None = None,
    trainable: bool = False,
    collections: Collection[str] | None = None,
    caching_device: object = None,
    partitioner: object = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Getter | None = None,
    constraint: Constraint | None = None,
    synchronization: VariableSynchronization = VariableSynchronization.AUTO,
    aggregation: VariableAggregation = VariableAggregation.NONE,
) -> Any:
    """Like `get_variable`, for a variable in LOCAL_VARIABLES. It is never trainable, whatever `trainable` says."""
    del trainable
    return get_variable(
        name,
        shape,
        dtype,
        initializer,
        regularizer,
        trainable=False,
        collections=[*(collections or ()), GraphKeys.LOCAL_VARIABLES],
        caching_device=caching_device,
        partitioner=partitioner,
        validate_shape=validate_shape,
        use_resource=use_resource,
        custom_getter=custom_getter,
        constraint=constraint,
        synchronization=synchronization,
        aggregation=aggregation,
    )


@export("no_regularizer")
def no_regularizer(_: object) -> None:
    """A regularizer that exempts a variable from its scope's."""
