"""Running a cell in a while_loop, over sequences whose length is only known in a run."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._rnn import steps
from graphmill.v1._rnn.cell import assert_like_rnncell, static_shape_of_size
from graphmill.v1._rnn.names import DYNAMIC_FUNCTIONS, export_in
from graphmill.v1._variables.scope import VariableScope


def _as_tensors(state: Any) -> Any:
    return nest.map_structure(lambda part: part if isinstance(part, TensorArray) else tf.convert_to_tensor(part), state)


def _dtype_of_outputs(dtype: DTypeLike | None, state: Any) -> Any:
    if dtype is not None:
        return dtype
    found = {part.dtype.base_dtype for part in nest.flatten(state)}
    if len(found) != 1:
        names = sorted(each.name for each in found)
        raise ValueError(f"The outputs take their dtype from the state, which has the dtypes {names}. Pass dtype.")
    return found.pop()


def _step_shape(batch_size: int | None, size: Any) -> TensorShape:
    return TensorShape([batch_size]).concatenate(static_shape_of_size(size))


def _write_step(arrays: list[TensorArray], time: Tensor, outputs: Any) -> list[TensorArray]:
    values = nest.flatten(outputs)
    if len(values) != len(arrays):
        raise ValueError(f"The cell's output_size has {len(arrays)} parts, but its output has {len(values)}.")
    for array, value in zip(arrays, values):
        if not array.element_shape.is_compatible_with(value.shape):
            raise ValueError(f"By output_size a step gives shape {array.element_shape}, but it gives {value.shape}.")
    return [array.write(time, value) for array, value in zip(arrays, values)]


def _run_time_major(
    cell: Any, inputs: Any, sequence_length: TensorLike | None, initial_state: Any, dtype: DTypeLike | None
) -> tuple[Any, Any]:
    sequences = nest.flatten(inputs)
    known_steps = steps.shared_extent(sequences, 0, "number of steps")
    known_batch = steps.shared_extent(sequences, 1, "batch size")
    step_count = tf.shape(sequences[0])[0]
    batch_size = tf.shape(sequences[0])[1] if known_batch is None else known_batch
    first_state = _as_tensors(steps.starting_state(cell, initial_state, batch_size, dtype))
    lengths = None if sequence_length is None else steps.as_lengths(sequence_length, batch_size)
    # Steps past the longest sequence are never written, and so stack as zeros. One step tells their shape.
    end = step_count if lengths is None else tf.minimum(step_count, tf.maximum(1, tf.reduce_max(lengths)))

    sources = [TensorArray(each.dtype, step_count, element_shape=each.shape[1:]).unstack(each) for each in sequences]
    results = [
        TensorArray(_dtype_of_outputs(dtype, first_state), step_count, element_shape=_step_shape(known_batch, size))
        for size in nest.flatten(cell.output_size)
    ]

    def step(spare: Tensor, time: Tensor, written: list[TensorArray], state: Any) -> tuple[Any, ...]:
        outputs, new_state = cell(nest.pack_sequence_as(inputs, [source.read(time) for source in sources]), state)
        steps.require_like_state(state, new_state)
        if lengths is not None:
            finished = time >= lengths
            outputs, new_state = steps.zero_finished(finished, outputs), steps.hold_finished(finished, state, new_state)
        return spare, time + 1, _write_step(written, time, outputs), new_state

    # The spare variable never runs. It gives the final state TensorFlow's names, such as "rnn/while/Exit_3".
    start = 0, tf.constant(0, name="time"), results, first_state
    *_, results, final_state = tf.while_loop(lambda _, time, *__: time < end, step, start)
    stacked = [result.stack() for result in results]
    for outputs, result in zip(stacked, results):
        outputs.set_shape(TensorShape([known_steps]).concatenate(result.element_shape))
    return nest.pack_sequence_as(cell.output_size, stacked), final_state


@export_in(*DYNAMIC_FUNCTIONS)
def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: TensorLike | None = None,
    initial_state: Any = None,
    dtype: DTypeLike | None = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: str | VariableScope | None = None,
) -> tuple[Any, Any]:
    """Runs a cell over inputs of shape [batch, time, ...], and returns all its outputs and its last state.

    With `time_major`, inputs and outputs are [time, batch, ...]. Past an example's `sequence_length` its outputs are
    zero and its state stays as it was. Without `initial_state` the cell starts from zeros of `dtype`.
    """
    assert_like_rnncell("cell", cell)
    with tf.variable_scope(scope or "rnn"):
        sequences = nest.map_structure(tf.convert_to_tensor, inputs)
        for sequence in nest.flatten(sequences):
            steps.require_known_depth(sequence, ("time", "batch") if time_major else ("batch", "time"))
        if time_major:
            return _run_time_major(cell, sequences, sequence_length, initial_state, dtype)
        sequences = nest.map_structure(steps.transpose_batch_time, sequences)
        outputs, state = _run_time_major(cell, sequences, sequence_length, initial_state, dtype)
        return nest.map_structure(steps.transpose_batch_time, outputs), state


@export_in(*DYNAMIC_FUNCTIONS)
def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: TensorLike | None = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: DTypeLike | None = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: str | VariableScope | None = None,
) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    """Runs one cell forwards and one backwards from each sequence's end, as `dynamic_rnn` does.

    Returns the pair of their outputs, both in the inputs' order, and the pair of their last states.
    """
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    time_axis, batch_axis = (0, 1) if time_major else (1, 0)

    def reverse(sequence: Any) -> Any:
        if sequence_length is None:
            return tf.reverse(sequence, [time_axis])
        return tf.reverse_sequence(sequence, sequence_length, time_axis, batch_axis)

    with tf.variable_scope(scope or "bidirectional_rnn"):
        with tf.variable_scope("fw") as own:
            forward, state_fw = dynamic_rnn(
                cell_fw, inputs, sequence_length, initial_state_fw, dtype, time_major=time_major, scope=own
            )
        with tf.variable_scope("bw") as own:
            reversed_inputs = nest.map_structure(reverse, inputs)
            backward, state_bw = dynamic_rnn(
                cell_bw, reversed_inputs, sequence_length, initial_state_bw, dtype, time_major=time_major, scope=own
            )
    return (forward, nest.map_structure(reverse, backward)), (state_fw, state_bw)


def _arrays_for_emitted(cell: Any, example: Any, batch_size: int | None, state: Any) -> list[TensorArray]:
    if example is None:
        kinds = [(nest.flatten(state)[0].dtype, size) for size in nest.flatten(cell.output_size)]
    else:
        kinds = [(part.dtype, part.shape) for part in nest.flatten(example)]
    return [TensorArray(dtype, 0, True, element_shape=_step_shape(batch_size, size)) for dtype, size in kinds]


@export_in(*DYNAMIC_FUNCTIONS)
def raw_rnn(
    cell: Any,
    loop_fn: Callable[[Tensor, Any, Any, Any], tuple[Any, Any, Any, Any, Any]],
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    scope: str | VariableScope | None = None,
) -> tuple[Any, Any, Any]:
    """Runs a cell until every example is finished, with a function that chooses each next input, as decoders need.

    `loop_fn(time, cell_output, cell_state, loop_state)` returns `(finished, next_input, next_state, emit_output,
    next_loop_state)`. It is first called with time 0 and Nones; its `emit_output` is then None, to emit values like the
    cell's output, or a sample for one example. Returns TensorArrays of what was emitted, and both last states.
    """
    assert_like_rnncell("cell", cell)
    if not callable(loop_fn):
        raise TypeError(f"loop_fn must be a function, but is {loop_fn!r}.")
    with tf.variable_scope(scope or "rnn"):
        start = tf.constant(0)
        first_finished, first_inputs, first_state, example, first_extra = loop_fn(start, None, None, None)
        first_state = _as_tensors(first_state)
        batch_size = steps.shared_extent(nest.flatten(first_inputs), 0, "batch size")

        def step(time: Tensor, finished: Tensor, inputs: Any, written: Any, state: Any, extra: Any) -> tuple[Any, ...]:
            output, cell_state = cell(inputs, state)
            next_time = time + 1
            ended, next_inputs, new_state, emitted, new_extra = loop_fn(next_time, output, cell_state, extra)
            return (
                next_time,
                finished | ended,
                next_inputs,
                _write_step(written, time, steps.zero_finished(finished, emitted)),
                steps.hold_finished(finished, state, new_state),
                extra if new_extra is None else new_extra,
            )

        arrays = _arrays_for_emitted(cell, example, batch_size, first_state)
        variables = start, first_finished, first_inputs, arrays, first_state, 0 if first_extra is None else first_extra
        *_, arrays, state, extra = tf.while_loop(lambda _, finished, *__: ~tf.reduce_all(finished), step, variables)
        emitted = nest.pack_sequence_as(cell.output_size if example is None else example, arrays)
        return emitted, state, None if first_extra is None else extra
