"""Distributions of one choice: between two outcomes for Bernoulli, and among classes for Categorical."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import (
    Family,
    checked,
    float_parameters,
    is_between,
    is_count,
    log_complement_power,
    log_power,
    require_vectors,
    sums_to_one,
)
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, TensorLike


class Weighted(Family):
    """A distribution that is given either logits or probabilities, and derives the others."""

    _logits: Tensor
    _probs: Tensor

    @property
    def logits(self) -> Tensor:
        """The log-odds of a 1, or for classes their log-probabilities plus any constant."""
        return self._logits

    @property
    def probs(self) -> Tensor:
        """The probability of a 1, or of each class."""
        return self._probs

    def _set_weights(self, logits: TensorLike | None, probs: TensorLike | None, validate: bool) -> None:
        if (logits is None) == (probs is None):
            got = "neither" if logits is None else "both"
            raise ValueError(f"{type(self).__name__} takes either logits or probs, but got {got}.")
        name, value = ("logits", logits) if probs is None else ("probs", probs)
        (weights,) = float_parameters(**{name: value})
        has_classes = self._has_vector_parameters
        if has_classes:
            require_vectors(weights, name)
        if probs is None:
            self._logits = weights
            self._probs = (tf.nn.softmax if has_classes else tf.sigmoid)(weights, name="probs")
        elif has_classes:
            self._probs = checked(validate, weights, is_between(0, 1, "probs"), sums_to_one("probs"))
            self._logits = tf.log(self._probs, name="logits")
        else:
            self._probs = checked(validate, weights, is_between(0, 1, "probs"))
            self._logits = tf.subtract(tf.log(self._probs), tf.log1p(-self._probs), name="logits")


def weighted(log_probs: Any, weights: Any) -> Any:
    """Returns their product, in which an impossible outcome with no weight counts as 0."""
    is_void = tf.equal(weights, 0) & ~tf.is_finite(log_probs)
    return weights * tf.where_v2(is_void, tf.zeros([], log_probs.dtype), log_probs)


class Bernoulli(Weighted):
    """The distribution of a coin that shows 1 with the probability `probs`, or `sigmoid(logits)`, and else 0."""

    _shaped_parameters = ("logits",)

    def __init__(
        self,
        logits: TensorLike | None = None,
        probs: TensorLike | None = None,
        dtype: DTypeLike = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Bernoulli",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Bernoulli", [logits, probs]) as scope:
            self._set_weights(logits, probs, validate_args)
            self._is_given_probs = logits is None
            super().__init__(arguments, [self.logits], scope, dtype, NOT_REPARAMETERIZED)

    def _log_probs(self) -> tuple[Any, Any]:
        """Returns those of a 0 and of a 1."""
        return -tf.nn.softplus(self.logits), -tf.nn.softplus(-self.logits)

    def _expectation(self, at_zero: Any, at_one: Any) -> Any:
        return weighted(at_zero, tf.sigmoid(-self.logits)) + weighted(at_one, self.probs)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        uniform = tf.random_uniform(self._draws_shape(n), dtype=self.probs.dtype, seed=seed)
        return tf.cast(uniform < self.probs, self.dtype)

    def _log_prob(self, value: Tensor) -> Any:
        x = tf.cast(value, self.logits.dtype)
        x = checked(self.validate_args, x, is_count("A value"), is_between(0, 1, "A value"))
        if self._is_given_probs:  # A probability that has rounded to 0 or 1 has no gradient by way of its logit.
            return log_power(self.probs, x) + log_complement_power(self.probs, 1.0 - x)
        of_zero, of_one = self._log_probs()
        return weighted(of_zero, 1.0 - x) + weighted(of_one, x)

    def _entropy(self) -> Any:
        return -self._expectation(*self._log_probs())

    def _mean(self) -> Any:
        return tf.identity(self.probs)

    def _mode(self) -> Any:
        return tf.cast(self.probs > 0.5, self.dtype)

    def _variance(self) -> Any:
        return self.probs * (1.0 - self.probs)


class Categorical(Weighted):
    """The distribution of a class's index, with the probabilities `probs`, or `softmax(logits)`, along the last axis.

    As in TensorFlow 1.x, `cdf(k)` is the probability of the classes before k.
    """

    _has_vector_parameters = True

    def __init__(
        self,
        logits: TensorLike | None = None,
        probs: TensorLike | None = None,
        dtype: DTypeLike = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Categorical",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Categorical", [logits, probs]) as scope:
            self._set_weights(logits, probs, validate_args)
            self._event_size: Tensor = tf.identity(tf.shape(self.logits)[-1], name="event_size")
            super().__init__(arguments, [self.logits], scope, dtype, NOT_REPARAMETERIZED)

    @property
    def event_size(self) -> Tensor:
        """The number of classes, as an int32 scalar."""
        return self._event_size

    def _event_shape(self) -> Any:
        return TensorShape([])

    def _index(self, value: Tensor) -> Any:
        if not value.dtype.is_bool:
            value = checked(self.validate_args, value, is_count("A class"))
        return value if value.dtype == dtypes.int64 else tf.cast(value, dtypes.int32)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        rows = tf.reshape(self.logits, [-1, self.event_size])
        draws = tf.random.categorical(rows, n, dtypes.int32, seed)
        return tf.cast(tf.reshape(tf.transpose(draws), self._draws_shape(n)), self.dtype)

    def _log_prob(self, value: Tensor) -> Any:
        index, logits = self._index(value), self.logits
        shape = tf.broadcast_static_shape(index.shape, self.batch_shape)
        if not (index.shape.is_fully_defined() and index.shape == self.batch_shape):
            extents = tf.broadcast_dynamic_shape(tf.shape(index), self.batch_shape_tensor())
            index = tf.broadcast_to(index, extents)
            logits = tf.broadcast_to(logits, tf.concat([extents, [self.event_size]], 0))
        log_probs = -tf.nn.sparse_softmax_cross_entropy_with_logits(labels=index, logits=logits)
        log_probs.set_shape(shape)
        return log_probs

    def _cdf(self, value: Tensor) -> Any:
        index = tf.expand_dims(self._index(value), -1)
        is_before = tf.cast(tf.range(self.event_size), index.dtype) < index
        return tf.reduce_sum(tf.cast(is_before, self.probs.dtype) * self.probs, -1)

    def _entropy(self) -> Any:
        return -tf.reduce_sum(weighted(tf.nn.log_softmax(self.logits), self.probs), -1)

    def _mode(self) -> Any:
        return tf.cast(tf.argmax(self.logits, -1), self.dtype)


@RegisterKL(Bernoulli, Bernoulli)
def _bernoulli_divergence(a: Bernoulli, b: Bernoulli, name: str | None = None) -> Any:
    with name_scope(name, "kl_bernoulli_bernoulli"):
        return a._expectation(*(of_a - of_b for of_a, of_b in zip(a._log_probs(), b._log_probs())))


@RegisterKL(Categorical, Categorical)
def _categorical_divergence(a: Categorical, b: Categorical, name: str | None = None) -> Any:
    with name_scope(name, "kl_categorical_categorical"):
        log_ratios = tf.nn.log_softmax(a.logits) - tf.nn.log_softmax(b.logits)
        return tf.reduce_sum(weighted(log_ratios, tf.nn.softmax(a.logits)), -1)
