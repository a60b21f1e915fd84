"""What the functions that run a cell over sequences share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray
from graphmill.v1._framework.tensor_shape import Dimension
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._rnn.names import export_in


@export_in("contrib.rnn")
def transpose_batch_time(x: Tensor) -> Any:
    """Swaps the first two axes. A tensor that is known to have fewer comes back as it is."""
    rank = x.shape.ndims
    if rank is None:
        return tf.transpose(x, tf.concat([[1, 0], tf.range(2, tf.rank(x))], 0))
    return x if rank < 2 else tf.transpose(x, [1, 0, *range(2, rank)])


def shared_extent(tensors: Sequence[Tensor], axis: int, meaning: str) -> int | None:
    """Returns the extent that all the tensors have along an axis, if it is known."""
    extent = Dimension(None)
    for tensor in tensors:
        if not extent.is_compatible_with(tensor.shape[axis]):
            raise ValueError(f"All inputs need the same {meaning}, but have {extent} and {tensor.shape[axis]}.")
        extent = extent.merge_with(tensor.shape[axis])
    return extent.value


@export_in("contrib.rnn")
def best_effort_input_batch_size(flat_input: Sequence[Tensor]) -> Any:
    """Returns the batch size of inputs of shape [time, batch, ...]: a number if one knows it, and else a tensor."""
    for tensor in flat_input:
        if tensor.shape.with_rank_at_least(2)[1].value is not None:
            return tensor.shape[1].value
    return tf.shape(flat_input[0])[1]


def require_known_depth(inputs: Tensor, leading_axes: Sequence[str]) -> None:
    """Raises ValueError unless the inputs have more axes than these, and all the others have known extents."""
    depth = inputs.shape[len(leading_axes) :]
    if not depth.ndims or not depth.is_fully_defined():
        from graphmill.v1._mistakes.shapes import fit_rank

        raise ValueError(
            f"A recurrent network's inputs need the shape [{', '.join(leading_axes)}, depth, ...], with all but the "
            f"{' and '.join(leading_axes)} known, but '{inputs.name}' has shape {inputs.shape}."
            + fit_rank(inputs, len(leading_axes) + 1)
        )


def starting_state(cell: Any, initial_state: Any, batch_size: Any, dtype: DTypeLike | None) -> Any:
    """Returns the given state, or else the cell's own."""
    if initial_state is not None:
        return initial_state
    if not dtype:
        raise ValueError("Without an initial_state, dtype is needed for the zero state: try dtype=tf.float32.")
    if getattr(cell, "get_initial_state", None) is not None:
        return cell.get_initial_state(inputs=None, batch_size=batch_size, dtype=dtype)
    return cell.zero_state(batch_size, dtype)


def as_lengths(sequence_length: TensorLike, batch_size: Any) -> Any:
    """Returns an int32 vector, which a run checks for having one length per example."""
    lengths = tf.cast(sequence_length, tf.int32)
    if lengths.shape.ndims not in (None, 1):
        raise ValueError(f"sequence_length must be a vector with a length per example, but has shape {lengths.shape}.")
    if isinstance(batch_size, int) and lengths.shape.is_fully_defined() and lengths.shape[0] == batch_size:
        return lengths
    fits = tf.equal(tf.rank(lengths), 1) & tf.equal(tf.size(lengths), batch_size)
    facts = ["sequence_length must hold a length for each of", batch_size, "examples, but has shape", tf.shape(lengths)]
    with tf.control_dependencies([tf.Assert(fits, facts)]):
        return tf.reshape(lengths, [batch_size], name="sequence_length")


def _has_no_rows(value: Any) -> bool:
    return isinstance(value, TensorArray) or tf.convert_to_tensor(value).shape.ndims == 0


def zero_finished(finished: Tensor, outputs: Any) -> Any:
    """Returns one step's outputs, with zeros for the examples that have ended."""
    return nest.map_structure(
        lambda output: output if _has_no_rows(output) else tf.where(finished, tf.zeros_like(output), output), outputs
    )


def hold_finished(finished: Tensor, state: Any, new_state: Any) -> Any:
    """Returns the new state, with the old one for the examples that have ended. Scalars and TensorArrays move on."""
    require_like_state(state, new_state)
    pairs = zip(nest.flatten(state), nest.flatten(new_state))
    return nest.pack_sequence_as(
        state, [new if _has_no_rows(new) else tf.where(finished, old, new) for old, new in pairs]
    )


def require_like_state(state: Any, new_state: Any) -> None:
    """Raises TypeError or ValueError unless both are nested alike."""
    try:
        nest.assert_same_structure(state, new_state)
    except (TypeError, ValueError) as error:
        raise type(error)(f"The cell's new state must be nested like its initial state, the first. {error}") from None
