"""Connectionist temporal classification: its loss, its decoders, and the edit distance that scores them."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


@entry_point
def ctc_loss(
    labels: SparseTensor,
    inputs: TensorLike = None,
    sequence_length: TensorLike = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: TensorLike = None,
) -> Tensor:
    """Returns for each example minus the log probability of its int32 `labels`, summed over their alignments.

    The logits are [time, batch, classes], or [batch, time, classes] if not `time_major`, and the last class is the
    blank. An example whose frames leave no room for blanks between repeated labels costs infinity.
    """
    if isinstance(inputs, SparseTensor):  # TensorFlow 0.x took the inputs first.
        labels, inputs = inputs, labels
    targets = as_sparse(labels)
    logits = pick_alias("logits", logits, "inputs", inputs)
    if not time_major:
        logits = tf.transpose(logits, [1, 0, 2])
    loss: Tensor = apply_op(
        "CTCLoss",
        logits,
        targets.indices,
        targets.values,
        sequence_length,
        preprocess_collapse_repeated=preprocess_collapse_repeated,
        ctc_merge_repeated=ctc_merge_repeated,
        ignore_longer_outputs_than_inputs=ignore_longer_outputs_than_inputs,
    ).loss
    return loss


@entry_point
def ctc_greedy_decoder(
    inputs: TensorLike, sequence_length: TensorLike, merge_repeated: bool = True
) -> tuple[list[SparseTensor], Tensor]:
    """Takes the likeliest class of each frame. Returns a list of the one path, and minus the sum of its logits."""
    *parts, scores = apply_op("CTCGreedyDecoder", inputs, sequence_length, merge_repeated=merge_repeated)
    return [SparseTensor(*parts)], scores


@entry_point
def ctc_beam_search_decoder(
    inputs: TensorLike,
    sequence_length: TensorLike,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool = True,
) -> tuple[list[SparseTensor], Tensor]:
    """Returns the `top_paths` likeliest label sequences that a beam search finds, and their log probabilities.

    `merge_repeated` also merges equal labels that a blank separated, so it turns "hello" into "helo".
    """
    attrs = {"beam_width": beam_width, "top_paths": top_paths, "merge_repeated": merge_repeated}
    *parts, scores = apply_op("CTCBeamSearchDecoder", inputs, sequence_length, name=None, **attrs)
    return [SparseTensor(*path) for path in zip(*parts)], scores


@entry_point
def ctc_beam_search_decoder_v2(
    inputs: TensorLike, sequence_length: TensorLike, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[SparseTensor], Tensor]:
    """Does what ctc_beam_search_decoder does without `merge_repeated`."""
    return ctc_beam_search_decoder(inputs, sequence_length, beam_width, top_paths, merge_repeated=False)


@entry_point
def edit_distance(
    hypothesis: SparseLike, truth: SparseLike, normalize: bool = True, name: str | None = "edit_distance"
) -> Tensor:
    """Returns the edit distances of the sequences along the last axis, over the truth's length if `normalize`."""
    parts = [*as_sparse(hypothesis)._components(), *as_sparse(truth)._components()]
    return apply_tensor_op("EditDistance", *parts, normalize=normalize, name=name)


@entry_point
def ctc_loss_v2(
    labels: Any,
    logits: TensorLike,
    label_length: TensorLike,
    logit_length: TensorLike,
    logits_time_major: bool = True,
    unique: Any = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Like ctc_loss, with any class as the blank, and labels that are sparse or else padded beyond `label_length`.

    For padded labels the blank is class 0 by default. `unique` is a hint that cannot change the result.
    """
    if isinstance(labels, SparseTensor) and blank_index is None:
        raise ValueError("Sparse labels need a blank_index.")
    with tf.name_scope(name, "ctc_loss_v2", [logits, label_length, logit_length]):
        if not isinstance(labels, SparseTensor):
            positions = tf.where(tf.sequence_mask(label_length, tf.shape(labels)[1]))
            labels = SparseTensor(positions, tf.gather_nd(labels, positions), tf.shape(labels, out_type=tf.int64))
        scores = tf.convert_to_tensor(logits, name="logits")
        classes = tf.dimension_value(scores.shape[2]) or tf.shape(scores)[2]
        blank = blank_index or 0
        if blank < 0:
            blank += classes
        blank_last = tf.concat([scores[:, :, :blank], scores[:, :, blank + 1 :], scores[:, :, blank, None]], 2)
        values = tf.cast(labels.values, tf.int32)
        targets = SparseTensor(labels.indices, values - tf.cast(values > blank, tf.int32), labels.dense_shape)
        # ctc_loss would take a label beyond the classes for padding, and the blank for its neighbour.
        is_label = (values < classes) & tf.not_equal(values, blank)
        rule = "Labels must be below the number of classes and not the blank. Labels, classes and blank:"
        with tf.control_dependencies([tf.Assert(tf.reduce_all(is_label), [rule, values, classes, blank], 20)]):
            return ctc_loss(targets, blank_last, tf.cast(logit_length, tf.int32), time_major=logits_time_major)


@entry_point
def collapse_repeated(labels: TensorLike, seq_length: TensorLike, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Merges runs of equal labels in each row. Returns the rows, padded with zeros, and their new lengths."""
    with tf.name_scope(name, "collapse_repeated_labels", [labels, seq_length]):
        rows, lengths = tf.convert_to_tensor(labels), tf.convert_to_tensor(seq_length)
        starts_run = tf.concat([tf.ones_like(rows[:, :1], tf.bool), tf.not_equal(rows[:, 1:], rows[:, :-1])], 1)
        is_kept = starts_run & tf.sequence_mask(lengths, tf.shape(rows)[1])
        counts = tf.reduce_sum(tf.cast(is_kept, lengths.dtype), 1)
        is_filled = tf.sequence_mask(counts)
        shape = tf.shape(is_filled, out_type=tf.int64)
        return tf.scatter_nd(tf.where(is_filled), tf.boolean_mask(rows, is_kept), shape), counts


@entry_point
def ctc_unique_labels(labels: TensorLike, name: str | None = None) -> list[Tensor]:
    """Returns each row's distinct labels, padded with zeros, and the place of each label among them."""

    def of_row(row: Tensor) -> list[Tensor]:
        distinct, places = tf.unique(row)
        return [tf.cast(tf.pad(distinct, [[0, tf.size(row) - tf.size(distinct)]]), tf.int64), places]

    with tf.name_scope(name, "ctc_unique_labels", [labels]):
        return list(tf.map_fn(of_row, tf.convert_to_tensor(labels), dtype=[tf.int64, tf.int32]))
