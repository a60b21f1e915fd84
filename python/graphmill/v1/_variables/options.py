"""The choices that a new variable is made with."""

from __future__ import annotations

import enum

from graphmill.v1._exports import export

_resource_by_default = False


@export("VariableSynchronization")
class VariableSynchronization(enum.Enum):
    """When the replicas of a distributed variable are brought together."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


@export("VariableAggregation")
class VariableAggregation(enum.Enum):
    """How the replicas of a distributed variable are combined."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3


def is_trainable(trainable: bool | None, synchronization: VariableSynchronization) -> bool:
    """Fills in the default of a `trainable` argument."""
    return synchronization is not VariableSynchronization.ON_READ if trainable is None else trainable


@export("enable_resource_variables")
def enable_resource_variables() -> None:
    """Makes new variables resource variables unless they ask otherwise."""
    global _resource_by_default
    _resource_by_default = True


@export("disable_resource_variables")
def disable_resource_variables() -> None:
    """Makes new variables reference variables unless they ask otherwise, as they are at the start."""
    global _resource_by_default
    _resource_by_default = False


@export("resource_variables_enabled")
def resource_variables_enabled() -> bool:
    """Returns whether new variables are resource variables by default."""
    return _resource_by_default
