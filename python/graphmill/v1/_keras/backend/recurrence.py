"""The backend's loop over the steps of sequences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.arithmetic import where_rows
from graphmill.v1._keras.names import keras_export
from graphmill.v1._layers.arguments import sizes_of
from graphmill.v1._rnn.steps import transpose_batch_time


def _unrolled(step: Any, sequences: list[Any], carried: list[Any]) -> tuple[Any, list[Any]]:
    if sequences[0].shape[0].value is None:
        raise ValueError(
            f"Unrolling requires a fixed number of timesteps, but the input has shape {sequences[0].shape}."
        )
    outputs = []
    for slices in zip(*map(tf.unstack, sequences)):
        output, carried = step(slices, carried)
        outputs.append(output)
    return tf.stack(outputs), carried


def _looped(step: Any, sequences: list[Any], carried: list[Any], sample: Any) -> tuple[Any, list[Any]]:
    count = sizes_of(sequences[0])[0]
    readers = [tf.TensorArray(x.dtype.base_dtype, count, element_shape=x.shape[1:]).unstack(x) for x in sequences]

    def body(time: Any, outputs: Any, *old: Any) -> Any:
        output, new = step([reader.read(time) for reader in readers], list(old))
        for before, after in zip(old, new):
            after.set_shape(before.shape)
        return (time + 1, outputs.write(time, output), *new)

    start = (tf.constant(0), tf.TensorArray(sample.dtype, count), *carried)
    _, written, *carried = tf.while_loop(lambda time, *_: time < count, body, start, parallel_iterations=32)
    outputs = written.stack()
    outputs.set_shape(sequences[0].shape[:1].concatenate(sample.shape))
    return outputs, carried


@keras_export("backend")
def rnn(
    step_function: Any,
    inputs: Any,
    initial_states: Sequence[Any],
    go_backwards: bool = False,
    mask: Any = None,
    constants: Sequence[Any] | None = None,
    unroll: bool = False,
    input_length: Any = None,
    time_major: bool = False,
    zero_output_for_mask: bool = False,
) -> tuple[Any, Any, list[Any]]:
    """Calls `step_function(input, states + constants)`, which returns an output and new states, at each step.

    A masked step keeps the states, and repeats the previous output or gives zeros.

    Returns:
        The last output, all outputs, and the last states.
    """
    del input_length  # The inputs know their length.
    sequences = [tf.convert_to_tensor(x) for x in nest.flatten(inputs)]
    width = len(sequences)
    if mask is not None:
        mask = tf.cast(mask, tf.bool)
        sequences.append(mask[:, :, 0] if mask.shape.ndims == 3 else mask)
    sequences = sequences if time_major else list(map(transpose_batch_time, sequences))
    sequences = [tf.reverse(x, [0]) for x in sequences] if go_backwards else sequences
    layout = list(initial_states)
    states = [tf.convert_to_tensor(state) for state in nest.flatten(layout)]

    def advance(slices: Sequence[Any], old: list[Any]) -> tuple[Any, list[Any]]:
        given = (*nest.pack_sequence_as(layout, old), *(constants or ()))
        output, new = step_function(nest.pack_sequence_as(inputs, list(slices[:width])), given)
        return output, nest.flatten(new)[: len(old)]

    def advance_masked(slices: Sequence[Any], carried: list[Any]) -> tuple[Any, list[Any]]:
        previous, *old = carried
        output, new = advance(slices, old)
        output = where_rows(slices[-1], output, tf.zeros_like(output) if zero_output_for_mask else previous)
        return output, [output, *(where_rows(slices[-1], after, before) for before, after in zip(old, new))]

    # One step outside the loop shows the output's dtype and shape, and lets the step make its variables.
    sample, _ = advance([x[0] for x in sequences], states)
    step, carried = (advance, states) if mask is None else (advance_masked, [tf.zeros_like(sample), *states])
    outputs, carried = _unrolled(step, sequences, carried) if unroll else _looped(step, sequences, carried, sample)
    last_states = nest.pack_sequence_as(layout, carried if mask is None else carried[1:])
    return outputs[-1], outputs if time_major else transpose_batch_time(outputs), last_states
