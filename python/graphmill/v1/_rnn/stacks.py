"""Stacks of bidirectional layers, in which each layer sees both directions of the one below."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._rnn.dynamic import bidirectional_dynamic_rnn
from graphmill.v1._rnn.names import STACK_FUNCTIONS, export_in
from graphmill.v1._rnn.static import static_bidirectional_rnn
from graphmill.v1._variables.scope import VariableScope


def _by_layer(cells_fw: Any, cells_bw: Any, initial_states_fw: Any, initial_states_bw: Any) -> list[tuple[Any, ...]]:
    if not isinstance(cells_fw, list) or not cells_fw:
        raise ValueError(f"cells_fw must be a list of at least one cell, but is {cells_fw!r}.")
    depth = len(cells_fw)
    columns = {
        "cells_bw": cells_bw,
        "initial_states_fw": [None] * depth if initial_states_fw is None else initial_states_fw,
        "initial_states_bw": [None] * depth if initial_states_bw is None else initial_states_bw,
    }
    for name, column in columns.items():
        if not isinstance(column, list) or len(column) != depth:
            raise ValueError(f"{name} must be a list as long as cells_fw, {depth}, but is {column!r}.")
    return list(zip(cells_fw, *columns.values()))


@export_in(*STACK_FUNCTIONS)
def stack_bidirectional_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: list[Any],
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: DTypeLike | None = None,
    sequence_length: TensorLike | None = None,
    scope: str | VariableScope | None = None,
) -> tuple[list[Any], tuple[Any, ...], tuple[Any, ...]]:
    """Stacks `static_bidirectional_rnn`. Returns the top's outputs, and each direction's last states by layer."""
    layers = _by_layer(cells_fw, cells_bw, initial_states_fw, initial_states_bw)
    states = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (cell_fw, cell_bw, start_fw, start_bw) in enumerate(layers):
            with tf.variable_scope(f"cell_{index}") as own:
                inputs, *last_states = static_bidirectional_rnn(
                    cell_fw, cell_bw, inputs, start_fw, start_bw, dtype, sequence_length, own
                )
            states.append(last_states)
    states_fw, states_bw = zip(*states)
    return inputs, states_fw, states_bw


@export_in(*STACK_FUNCTIONS)
def stack_bidirectional_dynamic_rnn(
    cells_fw: list[Any],
    cells_bw: list[Any],
    inputs: Any,
    initial_states_fw: list[Any] | None = None,
    initial_states_bw: list[Any] | None = None,
    dtype: DTypeLike | None = None,
    sequence_length: TensorLike | None = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: str | VariableScope | None = None,
    swap_memory: bool = False,
) -> tuple[Any, tuple[Any, ...], tuple[Any, ...]]:
    """Stacks `bidirectional_dynamic_rnn`. Returns the top's outputs, and each direction's last states by layer."""
    layers = _by_layer(cells_fw, cells_bw, initial_states_fw, initial_states_bw)
    states = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, (cell_fw, cell_bw, start_fw, start_bw) in enumerate(layers):
            with tf.variable_scope(f"cell_{index}"):
                outputs, last_states = bidirectional_dynamic_rnn(
                    cell_fw, cell_bw, inputs, sequence_length, start_fw, start_bw, dtype, time_major=time_major
                )
                inputs = tf.concat(outputs, 2)
            states.append(last_states)
    states_fw, states_bw = zip(*states)
    return inputs, states_fw, states_bw
