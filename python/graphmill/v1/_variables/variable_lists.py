"""A graph's collections of variables, and the ops that initialise them or ask whether they are."""

from __future__ import annotations

from collections.abc import Iterable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import constant
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.resource_variable import ResourceVariable
from graphmill.v1._variables.variable import Variable


@export("global_variables")
def global_variables(scope: str | None = None) -> list[Variable]:
    """Returns the variables that are saved and shared, or those whose names match `scope` at the start."""
    return get_default_graph().get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


@export("local_variables")
def local_variables(scope: str | None = None) -> list[Variable]:
    """Returns the variables that belong to one process, or those whose names match `scope` at the start."""
    return get_default_graph().get_collection(GraphKeys.LOCAL_VARIABLES, scope)


@export("trainable_variables")
def trainable_variables(scope: str | None = None) -> list[Variable]:
    """Returns the variables that optimizers update, or those whose names match `scope` at the start."""
    return get_default_graph().get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


@export("model_variables")
def model_variables(scope: str | None = None) -> list[Variable]:
    """Returns the variables that make up a model, or those whose names match `scope` at the start."""
    return get_default_graph().get_collection(GraphKeys.MODEL_VARIABLES, scope)


@export("moving_average_variables")
def moving_average_variables(scope: str | None = None) -> list[Variable]:
    """Returns the variables that have moving averages, or those whose names match `scope` at the start."""
    return get_default_graph().get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


@export("all_variables")
def all_variables() -> list[Variable]:
    """The older name of `global_variables`."""
    return global_variables()


@export("variables_initializer", "initialize_variables", "initializers.variables")
def variables_initializer(var_list: Iterable[Variable], name: str = "init") -> Operation:
    """Returns an operation that gives each of the variables its initial value."""
    group: Operation = tf.group(*[variable.initializer for variable in var_list or ()], name=name)
    return group


@export("global_variables_initializer", "initialize_all_variables", "initializers.global_variables")
def global_variables_initializer() -> Operation:
    """Returns an operation that initialises the global variables that exist now."""
    return variables_initializer(global_variables())


@export("local_variables_initializer", "initialize_local_variables", "initializers.local_variables")
def local_variables_initializer() -> Operation:
    """Returns an operation that initialises the local variables that exist now."""
    return variables_initializer(local_variables())


@export("is_variable_initialized")
def is_variable_initialized(variable: Variable | Tensor) -> Tensor:
    """Returns a scalar that says whether the variable has a value."""
    if isinstance(variable, ResourceVariable):
        return variable.is_initialized()
    return apply_tensor_op("IsVariableInitialized", variable)


def _given_or_all(var_list: Iterable[Variable] | None) -> list[Variable]:
    return global_variables() + local_variables() if var_list is None else list(var_list)


@export("report_uninitialized_variables")
def report_uninitialized_variables(
    var_list: Iterable[Variable] | None = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """Returns a vector with the names of those variables, by default global and local, that have no value."""
    variables = _given_or_all(var_list)
    with name_scope(name, values=variables):
        names = constant([variable.op.name for variable in variables], dtypes.string)
        if not variables:
            return names
        have_values = tf.stack([is_variable_initialized(variable) for variable in variables])
        missing: Tensor = tf.boolean_mask(names, tf.logical_not(have_values))
        return missing


@export("assert_variables_initialized")
def assert_variables_initialized(var_list: Iterable[Variable] | None = None) -> Tensor | None:
    """Returns a tensor that raises FailedPreconditionError if a variable has no value, or None without variables."""
    ranks = [apply_tensor_op("Rank", variable) for variable in _given_or_all(var_list)]
    if len(ranks) > 1:
        return apply_tensor_op("Pack", ranks, name="stack")
    return ranks[0] if ranks else None
