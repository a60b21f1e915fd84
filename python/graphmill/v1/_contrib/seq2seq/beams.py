"""Moves tensors between the forms [batch * beam, ...] and [batch, beam, ...], and reorders their beams."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._framework import nest
from graphmill.v1._framework.apply import apply_tensor_op


def _with_leading(tensor: Any, dropped: int, leading: list[Any]) -> Any:
    """Reshapes the first `dropped` axes."""
    result = tf.reshape(tensor, tf.concat([leading, tf.shape(tensor)[dropped:]], 0))
    known = [extent if isinstance(extent, int) else None for extent in leading]
    result.set_shape(tf.TensorShape(known).concatenate(tensor.shape[dropped:]))
    return result


@public
def tile_batch(t: Any, multiplier: Any, name: str | None = None) -> Any:
    """Repeats each row of each tensor in `t` `multiplier` times in a row."""

    def tile(value: Any) -> Any:
        tensor = tf.convert_to_tensor(value, name="t")
        if not tensor.shape.ndims:
            raise ValueError(f"t must have statically known rank, of at least 1, but has shape {tensor.shape}.")
        copies = tf.tile(tf.expand_dims(tensor, 1), [1, multiplier] + [1] * (tensor.shape.ndims - 1))
        return _with_leading(copies, 2, [(tensor.shape[0].value or tf.shape(tensor)[0]) * multiplier])

    with tf.name_scope(name, "tile_batch"):
        return nest.map_structure(tile, t)


@public
def gather_tree(
    step_ids: Any, parent_ids: Any, max_sequence_lengths: Any, end_token: Any, name: str | None = None
) -> Any:
    """Follows [time, batch, beam] parents back from the last step, and returns each beam's whole sequence."""
    return apply_tensor_op("GatherTree", step_ids, parent_ids, max_sequence_lengths, end_token, name=name)


def _has_rows(value: Any) -> bool:
    if isinstance(value, tf.TensorArray):
        return False
    if value.shape.ndims is None:
        raise ValueError(f"Beam search needs to know the rank of {value.name}. Use set_shape.")
    return bool(value.shape.ndims)


class Beams(NamedTuple):
    """The sizes of a search. Scalars and TensorArrays in a state pass through its methods unchanged."""

    batch: Any
    width: int

    def split(self, state: Any) -> Any:
        """From [batch * beam, ...] to [batch, beam, ...]."""

        def split_one(tensor: Any) -> Any:
            rows = tensor.shape[0].value
            if isinstance(self.batch, int) and rows not in (None, self.batch * self.width):
                raise ValueError(
                    f"{tensor.name} has {rows} rows, but {self.batch} sequences of {self.width} beams need "
                    f"{self.batch * self.width}. Pass the state and the memory through tile_batch."
                )
            return _with_leading(tensor, 1, [self.batch, self.width])

        return nest.map_structure(lambda x: split_one(x) if _has_rows(x) else x, state)

    def merge(self, state: Any) -> Any:
        """From [batch, beam, ...] to [batch * beam, ...]."""
        return nest.map_structure(
            lambda x: _with_leading(x, 2, [self.batch * self.width]) if _has_rows(x) else x, state
        )

    def follow(self, state: Any, parents: Any) -> Any:
        """Gives each beam the [batch, beam, ...] values of its parent."""
        rows = parents + tf.range(self.batch)[:, None] * self.width

        def follow_one(tensor: Any) -> Any:
            result = tf.gather(self.merge(tensor), rows)
            result.set_shape(tensor.shape)
            return result

        return nest.map_structure(lambda x: follow_one(x) if _has_rows(x) else x, state)

    def trace_history(self, history: Any, parent_ids: Any, lengths: Any) -> Any:
        """Stacks a TensorArray of [batch * beam, ...] steps, so that each beam has its own ancestors' entries."""
        stacked = history.stack()
        if isinstance(self.batch, int) and stacked.shape.ndims and stacked.shape[1:3].is_fully_defined():
            # Programs with such shapes expect a TensorArray, because TensorFlow gives up on them.
            tf.logging.warning("Beam search does not reorder a TensorArray whose shape and batch size are static.")
            return history
        steps = tf.shape(parent_ids)[0]
        own = tf.zeros_like(parent_ids) + tf.range(self.width)
        longest = tf.cast(tf.reduce_max(lengths, 1), tf.int32)
        ancestors = gather_tree(own, parent_ids, longest, self.width)
        is_alive = tf.transpose(tf.sequence_mask(lengths, steps), [2, 0, 1])
        first_rows = tf.reshape(tf.range(steps * self.batch) * self.width, [steps, self.batch, 1])
        entries = tf.reshape(stacked, [steps * self.batch * self.width, -1])
        return tf.reshape(tf.gather(entries, first_rows + tf.where(is_alive, ancestors, own)), tf.shape(stacked))
