"""Connectionist temporal classification: its loss, its decoders, and the edit distance that scores them."""

from __future__ import annotations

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
