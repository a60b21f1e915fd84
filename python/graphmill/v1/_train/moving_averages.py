"""Exponential moving averages of variables and tensors."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import colocate_with, init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike
from graphmill.v1._train import slots


def _new_zeros_variable(name: str, shape: ShapeLike, dtype: DTypeLike) -> Any:
    """Numbers the name if it is taken, since several ops may average into one variable."""
    prefix = tf.get_variable_scope().name
    taken = {variable.op.name for variable in tf.global_variables()}
    numbered = (f"{name}_{number}" if number else name for number in itertools.count())
    free_name = next(candidate for candidate in numbered if f"{prefix}/{candidate}" not in taken)
    return tf.get_variable(free_name, shape, dtype, initializer=tf.zeros_initializer(), trainable=False)


def _assign_debiased_average(variable: Any, value: TensorLike, share: Tensor, name: str) -> Any:
    dtype = variable.dtype.base_dtype
    with tf.variable_scope(variable.op.name, auxiliary_name_scope=False), init_scope():
        biased = _new_zeros_variable("biased", variable.shape, dtype)
        updates = _new_zeros_variable("local_step", [], dtype)
    next_biased = tf.assign_sub(biased, (biased - value) * share)
    share_of_samples = 1 - (1 - share) ** tf.assign_add(updates, 1)
    return tf.assign(variable, next_biased / share_of_samples, name=name)


@export("python.training.moving_averages.assign_moving_average")
def assign_moving_average(
    variable: Any, value: TensorLike, decay: TensorLike, zero_debias: bool = True, name: str | None = None
) -> Any:
    """Moves a variable towards `value`, keeping the share `decay` of it, and returns its new value.

    With `zero_debias` the variable's own start counts for nothing: two more variables hold an average that starts at
    zero and the number of updates, from which the average of the samples alone follows.
    """
    with name_scope(name, "AssignMovingAvg", [variable, value, decay]) as scope, colocate_with(variable):
        retained: Any = decay
        share = tf.cast(convert_to_tensor(1.0 - retained, name="decay"), variable.dtype.base_dtype)
        if zero_debias:
            return _assign_debiased_average(variable, value, share, scope)
        return tf.assign_sub(variable, (variable - value) * share, name=scope)


@export("train.ExponentialMovingAverage")
class ExponentialMovingAverage:
    """Keeps a moving average of each of some variables or tensors, in a variable of its own."""

    def __init__(
        self,
        decay: TensorLike,
        num_updates: TensorLike | None = None,
        zero_debias: bool = False,
        name: str = "ExponentialMovingAverage",
    ) -> None:
        """`num_updates` limits the decay to `(1 + num_updates) / (10 + num_updates)`.

        The average of a variable starts at its initial value. That of a tensor starts at zero, which `zero_debias`
        corrects for.
        """
        self._decay = decay
        self._num_updates = num_updates
        self._zero_debias = zero_debias
        self._name = name
        self._averages: dict[Any, Any] = {}

    @property
    def name(self) -> str:
        """The name of the update op, and the last part of each average's name."""
        return self._name

    @entry_point
    def apply(self, var_list: Iterable[Any] | None = None) -> Operation:
        """Returns an op that updates the averages of `var_list`, by default of the trainable variables."""
        sources = list(tf.trainable_variables() if var_list is None else var_list)
        for source in sources:
            if not source.dtype.base_dtype.is_floating:
                raise TypeError(f"Only floats can be averaged, but {source.name} is {source.dtype.base_dtype.name}.")
            if source not in self._averages:
                self._averages[source] = self._create_average(source)
        with name_scope(self._name) as scope:
            decay = convert_to_tensor(self._decay, name="decay")
            if self._num_updates is not None:
                count = tf.cast(self._num_updates, decay.dtype.base_dtype, name="num_updates")
                decay = tf.minimum(decay, (1 + count) / (10 + count))
            updates = [
                assign_moving_average(self._averages[source], source, decay, self._is_debiased(source))
                for source in sources
            ]
            update: Operation = tf.group(*updates, name=scope)
            return update

    def average(self, var: Any) -> Any:
        """Returns the variable that holds the average of `var`, or None before `apply` has made it."""
        return self._averages.get(var)

    def average_name(self, var: Any) -> str:
        """Returns the name that the average of `var` has, or would get."""
        if var in self._averages:
            return str(self._averages[var].op.name)
        return get_default_graph().unique_name(f"{var.op.name}/{self._name}", mark_as_used=False)

    def variables_to_restore(self, moving_avg_variables: Iterable[Any] | None = None) -> dict[str, Any]:
        """Maps names in a checkpoint to variables, so that averaged variables are restored from their averages."""
        if moving_avg_variables is None:
            moving_avg_variables = [*tf.trainable_variables(), *tf.moving_average_variables()]
        averaged = dict.fromkeys(moving_avg_variables)
        by_name = {self.average_name(variable): variable for variable in averaged}
        for variable in tf.global_variables():
            if variable not in averaged:
                by_name.setdefault(variable.op.name, variable)
        return by_name

    def _is_debiased(self, source: Any) -> bool:
        return self._zero_debias and not isinstance(source, tf.Variable)

    def _create_average(self, source: Any) -> Any:
        with init_scope():
            if not isinstance(source, tf.Variable):
                return slots.create_filled_slot(source, 0, self._name)
            source.graph.add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, source)
            return slots.create_slot(source, source.initialized_value(), self._name)
