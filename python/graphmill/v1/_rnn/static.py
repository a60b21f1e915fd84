"""Running a cell over a list of inputs, with its ops built anew for each step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._rnn import steps
from graphmill.v1._rnn.cell import assert_like_rnncell
from graphmill.v1._rnn.names import STATIC_FUNCTIONS, export_in
from graphmill.v1._variables.scope import VariableScope


def _require_steps(inputs: Any) -> None:
    if not nest.is_nested(inputs):
        raise TypeError(f"inputs must be a list with an item per step, not {inputs!r}. Try tf.unstack or dynamic_rnn.")
    if not inputs:
        raise ValueError("inputs must hold at least one step.")


def _batch_size_of(inputs: Sequence[Any]) -> Any:
    tensors = nest.flatten(inputs)
    if tensors[0].shape.ndims != 1:  # A vector holds ids for a cell that embeds them.
        for tensor in tensors:
            steps.require_known_depth(tensor, ["batch"])
    known = steps.shared_extent(tensors, 0, "batch size")
    return tf.shape(tensors[0])[0] if known is None else known


@export_in(*STATIC_FUNCTIONS)
def static_rnn(
    cell: Any,
    inputs: Sequence[Any],
    initial_state: Any = None,
    dtype: DTypeLike | None = None,
    sequence_length: TensorLike | None = None,
    scope: str | VariableScope | None = None,
) -> tuple[list[Any], Any]:
    """Runs a cell over a list of inputs of shape [batch, ...], and returns the list of outputs and the last state.

    Past an example's `sequence_length` its outputs are zero and its state stays as it was. Without `initial_state` the
    cell starts from zeros of `dtype`.
    """
    assert_like_rnncell("cell", cell)
    _require_steps(inputs)
    with tf.variable_scope(scope or "rnn") as variables:
        batch_size = _batch_size_of(inputs[0])
        state = steps.starting_state(cell, initial_state, batch_size, dtype)
        lengths = None if sequence_length is None else steps.as_lengths(sequence_length, batch_size)
        outputs = []
        for time, step_inputs in enumerate(inputs):
            output, new_state = cell(step_inputs, state)
            variables.reuse_variables()
            if lengths is not None:
                finished = lengths <= time
                output = steps.zero_finished(finished, output)
                new_state = steps.hold_finished(finished, _nested_like(new_state, state), new_state)
            outputs.append(output)
            state = new_state
        return outputs, state


def _nested_like(model: Any, values: Any) -> Any:
    """Outside a loop, an initial state may be a list or a plain tuple where the cell gives a named one."""
    return nest.pack_sequence_as(model, nest.flatten(values))


def _reversed_steps(items: Sequence[Any], lengths: TensorLike | None) -> list[Any]:
    if lengths is None:
        return list(reversed(items))
    sequences = zip(*map(nest.flatten, items))
    reversed_sequences = [tf.unstack(tf.reverse_sequence(tf.stack(each), lengths, 0, 1)) for each in sequences]
    return [nest.pack_sequence_as(items[0], leaves) for leaves in zip(*reversed_sequences)]


@export_in(*STATIC_FUNCTIONS)
def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Sequence[Any],
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: DTypeLike | None = None,
    sequence_length: TensorLike | None = None,
    scope: str | VariableScope | None = None,
) -> tuple[list[Any], Any, Any]:
    """Runs one cell forwards and one backwards from each sequence's end, as `static_rnn` does.

    Returns the list of their outputs, side by side, and the two last states.
    """
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    with tf.variable_scope(scope or "bidirectional_rnn"):
        with tf.variable_scope("fw") as own:
            forward, state_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length, own)
        with tf.variable_scope("bw") as own:
            reversed_inputs = _reversed_steps(inputs, sequence_length)
            backward, state_bw = static_rnn(cell_bw, reversed_inputs, initial_state_bw, dtype, sequence_length, own)
    pairs = zip(nest.flatten(forward), nest.flatten(_reversed_steps(backward, sequence_length)))
    return nest.pack_sequence_as(forward, [tf.concat(pair, 1) for pair in pairs]), state_fw, state_bw


@export_in(*STATIC_FUNCTIONS)
def static_state_saving_rnn(
    cell: Any,
    inputs: Sequence[Any],
    state_saver: Any,
    state_name: Any,
    sequence_length: TensorLike | None = None,
    scope: str | VariableScope | None = None,
) -> tuple[list[Any], Any]:
    """Like `static_rnn`, from the state `state_saver.state(name)`. The last step runs `save_state(name, state)`.

    `state_name` has a name for each part of the state.
    """
    names, sizes = nest.flatten(state_name), nest.flatten(cell.state_size)
    if len(names) != len(sizes) or nest.is_nested(state_name) != nest.is_nested(cell.state_size):
        raise ValueError(f"state_name must be nested like the state size {cell.state_size}, but is {state_name!r}.")
    initial_state = nest.pack_sequence_as(cell.state_size, [state_saver.state(name) for name in names])
    outputs, state = static_rnn(cell, inputs, initial_state, sequence_length=sequence_length, scope=scope)
    with tf.control_dependencies([state_saver.save_state(*pair) for pair in zip(names, nest.flatten(state))]):
        outputs[-1], state = nest.map_structure(tf.identity, (outputs[-1], state))
    return outputs, state
