"""The decoder that keeps several candidates for each sequence."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.attention_wrapper import AttentionWrapperState
from graphmill.v1._contrib.seq2seq.beams import Beams, gather_tree
from graphmill.v1._contrib.seq2seq.decoder import Decoder, require_layer
from graphmill.v1._contrib.seq2seq.helpers import checked_tokens, embedding_function
from graphmill.v1._framework import nest
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._rnn.cell import assert_like_rnncell


@public
class BeamSearchDecoderState(NamedTuple):
    """What is known of each of the [batch, beam] candidates."""

    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any


@public
class BeamSearchDecoderOutput(NamedTuple):
    """A step's best scores, their tokens, and the beams that they continue."""

    scores: Any
    predicted_ids: Any
    parent_ids: Any


@public
class FinalBeamSearchDecoderOutput(NamedTuple):
    """The whole sequences, with the best beam first, and the steps from which they were traced."""

    predicted_ids: Any
    beam_search_decoder_output: Any


def _is_zero(weight: Any) -> bool:
    return bool(constant_value(tf.convert_to_tensor(weight)) == 0)


def _mean_alignments(cell_state: Any) -> Any:
    is_stack = type(cell_state) is tuple
    found = [
        alignments
        for state in (cell_state if is_stack else [cell_state])
        if isinstance(state, AttentionWrapperState)
        for alignments in nest.flatten(state.alignments)
    ]
    if not found:
        raise ValueError("coverage_penalty_weight must be 0.0 for a cell without an AttentionWrapper.")
    return tf.add_n(found) / len(found)


@public
class BeamSearchDecoder(Decoder):
    """Beam search, with the length and coverage penalties of Wu et al. (2016).

    `initial_state`, and any memory that the cell attends to, must have gone through `tile_batch`.
    """

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        assert_like_rnncell("cell", cell)
        require_layer("output_layer", output_layer)
        self._cell = cell
        self._output_layer = output_layer
        self._embedding_fn = embedding_function(embedding)
        self._length_penalty_weight = length_penalty_weight
        self._coverage_penalty_weight = None if _is_zero(coverage_penalty_weight) else coverage_penalty_weight
        self._reorder_tensor_arrays = reorder_tensor_arrays
        starts, self._end_token = checked_tokens(start_tokens, end_token)
        self._batch_size = tf.size(starts)
        self._beam_width = beam_width
        self._beams = Beams(starts.shape[0].value or self._batch_size, beam_width)
        self._initial_cell_state = self._beams.split(initial_state)
        self._start_tokens = tf.tile(starts[:, None], [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)

    @property
    def batch_size(self) -> Any:
        """The number of sequences, not counting beams."""
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        """True, because a finished beam can lose its place to one that goes on."""
        return True

    @property
    def output_size(self) -> Any:
        """Every output has a value for each beam."""
        return BeamSearchDecoderOutput(*[tf.TensorShape([self._beam_width])] * 3)

    @property
    def output_dtype(self) -> Any:
        """The scores have the state's dtype."""
        return BeamSearchDecoderOutput(nest.flatten(self._initial_cell_state)[0].dtype.base_dtype, tf.int32, tf.int32)

    def initialize(self, name: str | None = None) -> Any:
        """Starts with one live beam for each sequence, since all would be alike."""
        first = tf.zeros([self._beams.batch], tf.int32)
        log_probs = tf.one_hot(first, self._beam_width, 0.0, -math.inf, dtype=tf.float32)
        finished = log_probs < 0
        coverage = () if self._coverage_penalty_weight is None else _mean_alignments(self._initial_cell_state)
        state = BeamSearchDecoderState(
            self._initial_cell_state,
            tf.cast(log_probs, self.output_dtype.scores),
            finished,
            tf.zeros_like(finished, tf.int64),
            coverage,
        )
        return finished, self._start_inputs, state

    def _scores(self, log_probs: Any, state: BeamSearchDecoderState, is_end: Any, coverage: Any) -> Any:
        scores, dtype = log_probs, log_probs.dtype
        if not _is_zero(self._length_penalty_weight):
            grows = tf.cast(~state.finished[..., None] & ~is_end, dtype)
            lengths = tf.cast(state.lengths, dtype)[..., None] + grows
            scores /= ((5 + lengths) / 6) ** tf.cast(self._length_penalty_weight, dtype)
        if self._coverage_penalty_weight is not None:
            # A step that got no attention at all is padding.
            covered = tf.where(tf.equal(coverage, 0), tf.ones_like(coverage), tf.minimum(coverage, 1))
            penalty = tf.reduce_sum(tf.log(covered), 2) * tf.cast(state.finished, dtype)
            scores += (penalty * self._coverage_penalty_weight)[..., None]
        return scores

    def _choose(self, logits: Any, cell_state: Any, state: BeamSearchDecoderState) -> tuple[Any, Any]:
        """Returns the outputs and the state of the best continuations."""
        beams, dtype = self._beams, logits.dtype
        tokens = logits.shape[-1].value or tf.shape(logits)[-1]
        is_end = tf.equal(tf.range(tokens), self._end_token)
        # A finished beam can only repeat the end token, which costs nothing.
        after_end = tf.cast(~is_end, dtype) * dtype.min
        steps = tf.where_v2(state.finished[..., None], after_end, tf.nn.log_softmax(logits))
        log_probs = state.log_probs[..., None] + steps
        coverage = state.accumulated_attention_probs
        if self._coverage_penalty_weight is not None:
            coverage += _mean_alignments(cell_state) * tf.cast(~state.finished, dtype)[..., None]
        candidates = [beams.batch, beams.width * tokens]
        scores = tf.reshape(self._scores(log_probs, state, is_end, coverage), candidates)
        scores, chosen = tf.nn.top_k(scores, beams.width)
        ids, parents = chosen % tokens, chosen // tokens
        cell_state, was_finished, lengths, coverage = beams.follow(
            (cell_state, state.finished, state.lengths, coverage), parents
        )
        next_state = BeamSearchDecoderState(
            cell_state,
            tf.batch_gather(tf.reshape(log_probs, candidates), chosen),
            was_finished | tf.equal(ids, self._end_token),
            lengths + tf.cast(~was_finished, tf.int64),
            coverage,
        )
        return BeamSearchDecoderOutput(scores, ids, parents), next_state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        """Extends every beam by every token, and keeps the best."""
        with tf.name_scope(name, "BeamSearchDecoderStep"):
            beams = self._beams
            logits, cell_state = beams.split(self._cell(beams.merge(inputs), beams.merge(state.cell_state)))
            if self._output_layer is not None:
                logits = self._output_layer(logits)
            outputs, next_state = self._choose(logits, cell_state, state)
            for old, new in zip(nest.flatten(state), nest.flatten(next_state)):
                if isinstance(new, tf.Tensor):
                    new.set_shape(old.shape)
            next_inputs = tf.cond(
                tf.reduce_all(next_state.finished),
                lambda: self._start_inputs,
                lambda: self._embedding_fn(outputs.predicted_ids),
            )
        return outputs, next_state, next_inputs, next_state.finished

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        """Traces the whole sequences. With `reorder_tensor_arrays`, the state's TensorArrays become traced tensors."""
        longest = tf.cast(tf.reduce_max(final_state.lengths, 1), tf.int32)
        sequences = gather_tree(outputs.predicted_ids, outputs.parent_ids, longest, self._end_token)

        def traced(part: Any) -> Any:
            if not isinstance(part, tf.TensorArray):
                return part
            return self._beams.trace_history(part, outputs.parent_ids, final_state.lengths)

        if self._reorder_tensor_arrays:
            final_state = final_state._replace(cell_state=nest.map_structure(traced, final_state.cell_state))
        return FinalBeamSearchDecoderOutput(sequences, outputs), final_state
