"""The scores of tag sequences, and the sum over all of them."""

from __future__ import annotations

import math
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.crf import public
from graphmill.v1._rnn.cell import RNNCell


class TransitionCell(RNNCell):
    """A cell with a score for each tag. `transition_params[i, j]` is the score of tag j after tag i."""

    def __init__(self, transition_params: Any) -> None:
        super().__init__()
        self._transitions = tf.convert_to_tensor(transition_params)

    @property
    def state_size(self) -> Any:
        """The number of tags."""
        return self._transitions.shape[0].value

    @property
    def output_size(self) -> Any:
        """The number of tags."""
        return self.state_size


@public
class CrfForwardRnnCell(TransitionCell):
    """A step of the forward algorithm."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        """Returns, twice, the log of the total score of the paths that end in each tag."""
        totals = inputs + tf.reduce_logsumexp(state[:, :, None] + self._transitions, 1)
        return totals, totals


def _fold_steps(step: Callable[[Any, Any], Any], first: Any, inputs: Any, lengths: Any) -> Any:
    """Folds `step(state, inputs[:, t])` over the steps after the first, up to each sequence's length."""
    count = tf.minimum(tf.reduce_max(lengths), tf.shape(inputs)[1])
    steps = tf.TensorArray(inputs.dtype, tf.shape(inputs)[1]).unstack(tf.transpose(inputs, [1, 0, 2]))

    def body(time: Any, state: Any) -> Any:
        next_state = tf.where(time < lengths, step(state, steps.read(time)), state)
        next_state.set_shape(state.shape)
        return time + 1, next_state

    return tf.while_loop(lambda time, _: time < count, body, (tf.constant(1), first))[1]


@public
def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """Returns the log of the total score of all tag sequences, for [batch, time, tags] inputs."""
    inputs, lengths = tf.convert_to_tensor(inputs), tf.cast(sequence_lengths, tf.int32)
    cell = CrfForwardRnnCell(transition_params)
    totals = _fold_steps(lambda state, scores: cell(scores, state)[1], inputs[:, 0], inputs, lengths)
    norms = tf.reduce_logsumexp(totals, 1)
    return tf.where(lengths > 0, norms, tf.zeros_like(norms))


def _sum_within(scores: Any, lengths: Any) -> Any:
    return tf.reduce_sum(scores * tf.sequence_mask(lengths, tf.shape(scores)[1], scores.dtype), 1)


@public
def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> Any:
    """Returns the sum of each sequence's tags' own scores."""
    tags = tf.cast(tag_indices, tf.int32)
    rows = tf.reshape(tf.range(tf.size(tags)), tf.shape(tags))
    return _sum_within(tf.gather(tf.reshape(inputs, [-1]), rows * tf.shape(inputs)[2] + tags), sequence_lengths)


@public
def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """Returns the sum of each sequence's transitions' scores."""
    tags = tf.cast(tag_indices, tf.int32)
    pairs = tags[:, :-1] * tf.shape(transition_params)[0] + tags[:, 1:]
    return _sum_within(tf.gather(tf.reshape(transition_params, [-1]), pairs), tf.cast(sequence_lengths, tf.int32) - 1)


@public
def crf_sequence_score(inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """Returns the score of each sequence of tags."""
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


@public
def crf_multitag_sequence_score(inputs: Any, tag_bitmap: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """Returns `crf_log_norm` over only the tags that `tag_bitmap` allows."""
    inputs = tf.convert_to_tensor(inputs)
    allowed = tf.where(tag_bitmap, inputs, tf.zeros_like(inputs) - math.inf)
    return crf_log_norm(allowed, sequence_lengths, transition_params)


@public
def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[Any, Any]:
    """Returns each tag sequence's log-likelihood, and the transitions: by default a new variable, "transitions"."""
    inputs = tf.convert_to_tensor(inputs)
    if transition_params is None:
        transition_params = tf.get_variable("transitions", [inputs.shape[2].value] * 2)
    scores = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return scores - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params
