"""One-hot choices, and their smooth relatives, which gradients pass through (Jang et al. and Maddison et al., 2017)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.distributions.scalars import logistic_log_density, logit, open_uniform
from graphmill.v1._distributions.choices import Categorical, Weighted, weighted
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import checked, is_positive, outer_covariance


class OneHotCategorical(Weighted):
    """`Categorical` with a one-hot vector in place of each class's index."""

    _has_vector_parameters = True

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = tf.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        arguments = dict(locals())
        with tf.name_scope(name, values=[logits, probs]) as scope:
            self._set_weights(logits, probs, validate_args)
            self._indices = Categorical(self.logits)
            self.event_size = self._indices.event_size
            super().__init__(arguments, [self.logits], scope, dtype, NOT_REPARAMETERIZED)

    def _one_hot(self, indices: Any) -> Any:
        return tf.one_hot(indices, self.logits.shape[-1].value or self.event_size, dtype=self.dtype)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return self._one_hot(self._indices.sample(n, seed))

    def _log_prob(self, value: Any) -> Any:
        return tf.reduce_sum(weighted(tf.nn.log_softmax(self.logits), tf.cast(value, self.logits.dtype)), -1)

    def _entropy(self) -> Any:
        return self._indices.entropy()

    def _mode(self) -> Any:
        return self._one_hot(self._indices.mode())

    def _variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def _covariance(self) -> Any:
        return outer_covariance(self.probs, tf.ones_like(self.probs[..., 0]))


@RegisterKL(OneHotCategorical, OneHotCategorical)
def _divergence(a: OneHotCategorical, b: OneHotCategorical, name: str | None = None) -> Any:
    return tf.distributions.kl_divergence(a._indices, b._indices, name=name)


class _Relaxed(Weighted):
    temperature: Any

    def _set_up(self, arguments: dict[str, Any]) -> None:
        logits, probs, validate = arguments["logits"], arguments["probs"], arguments["validate_args"]
        with tf.name_scope(arguments["name"], values=[logits, probs, arguments["temperature"]]) as scope:
            self._set_weights(logits, probs, validate)
            given = tf.convert_to_tensor(arguments["temperature"], self.logits.dtype)
            self.temperature = checked(validate, given, is_positive("temperature"))
            self._heat = self.temperature[..., None] if self._has_vector_parameters else self.temperature
            super().__init__(arguments, [self.logits, self._heat], scope, arguments.get("dtype"))

    def _uniform(self, n: Any, seed: int | None) -> Any:
        return open_uniform(self._draws_shape(n), self.dtype, seed)


class RelaxedBernoulli(_Relaxed):
    """The sigmoid of logits plus logistic noise, over the temperature. It nears Bernoulli as that nears 0."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedBernoulli",
    ) -> None:
        self._set_up(dict(locals()))

    def _noise_for(self, value: Any) -> Any:
        return self._heat * logit(value) - self.logits

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.sigmoid((self.logits + logit(self._uniform(n, seed))) / self._heat)

    def _log_prob(self, value: Any) -> Any:
        return logistic_log_density(self._noise_for(value)) + tf.log(self._heat) - tf.log(value) - tf.log1p(-value)

    def _cdf(self, value: Any) -> Any:
        return tf.sigmoid(self._noise_for(value))


class ExpRelaxedOneHotCategorical(_Relaxed):
    """The logarithm of a RelaxedOneHotCategorical, whose density does not underflow."""

    _has_vector_parameters = True

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str | None = None,
    ) -> None:
        name = name or type(self).__name__
        self._set_up(dict(locals()))
        self.event_size = tf.shape(self.logits)[-1]

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.nn.log_softmax((self.logits - tf.log(-tf.log(self._uniform(n, seed)))) / self._heat)

    def _log_prob(self, value: Any) -> Any:
        classes = tf.cast(self.event_size, self.dtype)
        constant = tf.lgamma(classes) + (classes - 1) * tf.log(self.temperature)
        return constant + tf.reduce_sum(tf.nn.log_softmax(self.logits - self._heat * value), -1)


class RelaxedOneHotCategorical(ExpRelaxedOneHotCategorical):
    """The softmax of logits plus Gumbel noise, over the temperature. It nears one-hot vectors as that nears 0."""

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.exp(super()._sample_n(n, seed))

    def _log_prob(self, value: Any) -> Any:
        logs = tf.log(value)
        return super()._log_prob(logs) - tf.reduce_sum(logs, -1)
