"""Finds the best tag sequence by Viterbi's algorithm."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._contrib.crf import public
from graphmill.v1._contrib.crf.likelihood import TransitionCell
from graphmill.v1._rnn.cell import RNNCell


@public
def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[Any], Any]:
    """Returns the best tags and their score for one [time, tags] array. It takes NumPy arrays, outside any graph."""
    score = np.asarray(score)
    best, pointers = score[0], []
    for step in score[1:]:
        paths = best[:, None] + transition_params
        pointers.append(paths.argmax(0).astype(np.int32))
        best = (step + paths.max(0)).astype(score.dtype)
    tags = [best.argmax()]
    for previous in reversed(pointers):
        tags.append(previous[tags[-1]])
    return tags[::-1], best.max()


@public
def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[Any, Any]:
    """Returns the best [batch, time] tags, with zeros past each length, and their scores."""
    steps = tf.transpose(potentials, [1, 0, 2])
    count = tf.shape(steps)[0]
    lengths = tf.cast(sequence_length, tf.int32)
    same_tag = tf.zeros_like(steps[0], tf.int32) + tf.range(tf.shape(steps)[2])
    same_tag.set_shape(steps.shape[1:])

    def forward(before: Any, step: Any) -> Any:
        (best, _), (time, scores) = before, step
        paths = best[:, :, None] + transition_params
        goes_on = (time > 0) & (time < lengths)
        best = tf.where(goes_on, scores + tf.reduce_max(paths, 1), best)
        pointers = tf.where(goes_on, tf.argmax(paths, 1, output_type=tf.int32), same_tag)
        return tf.ensure_shape(best, same_tag.shape), tf.ensure_shape(pointers, same_tag.shape)

    def backward(tags: Any, pointers: Any) -> Any:
        return tf.ensure_shape(tf.batch_gather(pointers, tags[:, None])[:, 0], tags.shape)

    best, pointers = tf.scan(forward, (tf.range(count), steps), (steps[0], same_tag))
    last = tf.argmax(best[-1], 1, output_type=tf.int32)
    earlier = tf.scan(backward, pointers, last, reverse=True)
    tags = tf.transpose(tf.concat([earlier[1:], last[None]], 0)) * tf.sequence_mask(lengths, count, tf.int32)
    tags.set_shape([steps.shape[1], steps.shape[0]])
    return tags, tf.reduce_max(best[-1], 1)


@public
class CrfDecodeForwardRnnCell(TransitionCell):
    """A step of Viterbi's algorithm."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        """Returns the best tag before each tag, and the score of the best path to each."""
        paths = state[:, :, None] + self._transitions
        return tf.argmax(paths, 1, output_type=tf.int32), inputs + tf.reduce_max(paths, 1)


@public
class CrfDecodeBackwardRnnCell(RNNCell):
    """A step back along the pointers that CrfDecodeForwardRnnCell gives."""

    state_size = output_size = 1

    def __init__(self, num_tags: int) -> None:
        super().__init__()

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        """Returns, twice, the tags before the [batch, 1] tags of `state`."""
        tags = tf.batch_gather(inputs, state)
        return tags, tags
