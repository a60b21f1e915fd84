"""Attention that only moves forward through the memory (Raffel et al., 2017)."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._contrib.seq2seq import public
from graphmill.v1._contrib.seq2seq.mechanisms import BaseAttentionMechanism, additive_score, luong_score, projection


@public
def safe_cumprod(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Returns `tf.cumprod` of probabilities by way of logarithms, which keeps its gradient finite at zero."""
    with tf.name_scope(None, "SafeCumprod", [x]):
        x = tf.convert_to_tensor(x, name="x")
        tiny = np.finfo(x.dtype.as_numpy_dtype).tiny
        return tf.exp(tf.cumsum(tf.log(tf.clip_by_value(x, tiny, 1)), *args, **kwargs))


@public
def monotonic_attention(p_choose_i: Any, previous_attention: Any, mode: str) -> Any:
    """Returns where attention stops, given each step's chance to stop it and where it was before.

    The mode "recursive" is exact, "parallel" is faster, and "hard" is for chances of 0 or 1.
    """
    stops, previous = tf.convert_to_tensor(p_choose_i), tf.convert_to_tensor(previous_attention)
    if mode == "recursive":
        passes = tf.concat([tf.ones_like(stops[:, :1]), 1 - stops[:, :-1]], 1)
        columns = (tf.transpose(passes), tf.transpose(previous))
        reaches = tf.scan(lambda before, step: before * step[0] + step[1], columns, tf.zeros_like(stops[:, 0]))
        return stops * tf.transpose(reaches)
    if mode == "parallel":
        passes = safe_cumprod(1 - stops, axis=1, exclusive=True)
        return stops * passes * tf.cumsum(previous / tf.clip_by_value(passes, 1e-10, 1.0), axis=1)
    if mode == "hard":
        stops *= tf.cumsum(previous, axis=1)
        return stops * tf.cumprod(1 - stops, axis=1, exclusive=True)
    raise ValueError(f"mode must be 'recursive', 'parallel' or 'hard', but is {mode!r}.")


def monotonic_probability_fn(
    score: Any, previous_alignments: Any, sigmoid_noise: float, mode: str, seed: int | None = None
) -> Any:
    """Returns alignments from scores, to which noise is added first."""
    if sigmoid_noise > 0:
        score += sigmoid_noise * tf.random_normal(tf.shape(score), dtype=score.dtype, seed=seed)
    stops = tf.cast(score > 0, score.dtype) if mode == "hard" else tf.sigmoid(score)
    return monotonic_attention(stops, previous_alignments, mode)


class BaseMonotonicAttentionMechanism(BaseAttentionMechanism):
    """A mechanism that starts at the memory's first step."""

    _score_bias_init: Any

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Any:
        """Returns all weight on the first step."""
        return tf.one_hot(tf.zeros([batch_size], tf.int32), self._alignments_size, dtype=dtype)

    def _align(self, score: Any, state: Any) -> tuple[Any, Any]:
        bias = tf.get_variable("attention_score_bias", [], score.dtype, tf.constant_initializer(self._score_bias_init))
        alignments = self._probability_fn(score + bias, state)
        return alignments, alignments


@public
class BahdanauMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Monotonic attention with additive scores."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "BahdanauMonotonicAttention",
    ) -> None:
        super().__init__(
            projection(num_units, "query_layer", dtype),
            memory,
            functools.partial(
                monotonic_probability_fn, sigmoid_noise=sigmoid_noise, mode=mode, seed=sigmoid_noise_seed
            ),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._normalize = normalize
        self._score_bias_init = score_bias_init

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        """Returns the alignments, which are also the next state."""
        with tf.variable_scope(None, "bahdanau_monotonic_attention", [query]):
            return self._align(additive_score(self, query, self._normalize), state)


@public
class LuongMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Monotonic attention with multiplicative scores."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: int | None = None,
        score_bias_init: float = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "LuongMonotonicAttention",
    ) -> None:
        super().__init__(
            None,
            memory,
            functools.partial(
                monotonic_probability_fn, sigmoid_noise=sigmoid_noise, mode=mode, seed=sigmoid_noise_seed
            ),
            memory_sequence_length,
            projection(num_units, "memory_layer", dtype),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._scale = scale
        self._score_bias_init = score_bias_init

    def __call__(self, query: Any, state: Any) -> tuple[Any, Any]:
        """Returns the alignments, which are also the next state."""
        with tf.variable_scope(None, "luong_monotonic_attention", [query]):
            return self._align(luong_score(query, self._keys, self._scale), state)
