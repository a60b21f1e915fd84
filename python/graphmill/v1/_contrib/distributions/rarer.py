"""Distributions of counts and of positive numbers, and the one with a single value."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.distributions.scalars import open_uniform
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED
from graphmill.v1._distributions.families import Family, checked, float_parameters, is_positive
from graphmill.v1._distributions.gamma import Gamma
from graphmill.v1._distributions.normal import MultivariateNormalDiag, Normal


class Deterministic(Family):
    """The distribution that is always `loc`. A value within `atol + rtol * abs(loc)` of it counts as that."""

    def __init__(
        self,
        loc: Any,
        atol: Any = None,
        rtol: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Deterministic",
    ) -> None:
        arguments = dict(locals())
        with tf.name_scope(name, values=[loc, atol, rtol]) as scope:
            self.loc = tf.convert_to_tensor(loc, name="loc")
            self.atol, self.rtol = (
                checked(validate_args, tf.cast(0 if each is None else each, self.loc.dtype), tf.assert_non_negative)
                for each in (atol, rtol)
            )
            super().__init__(arguments, [self.loc, self.atol, self.rtol], scope, None, NOT_REPARAMETERIZED)

    def _slack(self) -> Any:
        return self.atol + self.rtol * tf.abs(self.loc)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.broadcast_to(self.loc, self._draws_shape(n))

    def _prob(self, value: Any) -> Any:
        return tf.cast(tf.abs(value - self.loc) <= self._slack(), self.dtype)

    def _cdf(self, value: Any) -> Any:
        return tf.cast(value >= self.loc - self._slack(), self.dtype)

    def _mean(self) -> Any:
        return self._for_each(self.loc)

    def _mode(self) -> Any:
        return self._mean()

    def _variance(self) -> Any:
        return tf.zeros_like(self._mean())


class HalfNormal(Family):
    """The distribution of the absolute value of a normal number with mean zero."""

    def __init__(
        self, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "HalfNormal"
    ) -> None:
        arguments = dict(locals())
        with tf.name_scope(name, values=[scale]) as scope:
            self.scale: Any = checked(validate_args, float_parameters(scale=scale)[0], is_positive("scale"))
            self._whole: Any = Normal(0.0, self.scale)
            super().__init__(arguments, [self.scale], scope)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.abs(self._whole.sample(n, seed))

    def _prob(self, value: Any) -> Any:
        return 2 * self._whole.prob(value) * tf.cast(value >= 0, self.dtype)

    def _cdf(self, value: Any) -> Any:
        return tf.erf(tf.nn.relu(value) / self.scale * math.sqrt(0.5))

    def _quantile(self, value: Any) -> Any:
        return self._whole.quantile((1 + value) / 2)

    def _entropy(self) -> Any:
        return self._whole.entropy() - math.log(2)

    def _mean(self) -> Any:
        return self.scale * math.sqrt(2 / math.pi)

    def _variance(self) -> Any:
        return tf.square(self.scale) * (1 - 2 / math.pi)


class Geometric(Family):
    """The distribution of the number of failures before the first success."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Geometric",
    ) -> None:
        arguments = dict(locals())
        with tf.name_scope(name, values=[logits, probs]) as scope:
            trial = tf.distributions.Bernoulli(logits, probs, validate_args=validate_args)
            self.logits, self.probs = trial.logits, trial.probs
            super().__init__(arguments, [self.probs], scope, None, NOT_REPARAMETERIZED)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.floor(tf.log(open_uniform(self._draws_shape(n), self.dtype, seed)) / tf.log1p(-self.probs))

    def _log_prob(self, value: Any) -> Any:
        return tf.math.xlogy(tf.floor(value), 1 - self.probs) + tf.log(self.probs)

    def _cdf(self, value: Any) -> Any:
        return -tf.expm1(tf.math.xlogy(tf.nn.relu(1 + tf.floor(value)), 1 - self.probs))

    def _entropy(self) -> Any:
        return tf.nn.softplus(self.logits) / self.probs - self.logits

    def _mean(self) -> Any:
        return tf.exp(-self.logits)

    def _mode(self) -> Any:
        return tf.zeros_like(self.probs)

    def _variance(self) -> Any:
        return self._mean() / self.probs


class InverseGamma(Family):
    """The distribution of one over a gamma number."""

    def __init__(
        self,
        concentration: Any,
        rate: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "InverseGamma",
    ) -> None:
        arguments = dict(locals())
        with tf.name_scope(name, values=[concentration, rate]) as scope:
            self._gamma: Any = Gamma(concentration, rate, validate_args)
            self.concentration, self.rate = self._gamma.concentration, self._gamma.rate
            super().__init__(arguments, [self.concentration, self.rate], scope)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return 1 / self._gamma.sample(n, seed)

    def _log_prob(self, value: Any) -> Any:
        return self._gamma.log_prob(1 / value) - 2 * tf.log(value)

    def _cdf(self, value: Any) -> Any:
        return tf.igammac(self.concentration, self.rate / value)

    def _entropy(self) -> Any:
        return self._gamma.entropy() + 2 * (tf.log(self.rate) - tf.digamma(self.concentration))

    def _mean(self) -> Any:
        mean = self.rate / (self.concentration - 1)
        return self._where_defined(self.concentration > 1, mean, "the mean needs a concentration above 1")

    def _mode(self) -> Any:
        return self.rate / (self.concentration + 1)

    def _variance(self) -> Any:
        variance = tf.square(self.rate / (self.concentration - 1)) / (self.concentration - 2)
        return self._where_defined(self.concentration > 2, variance, "the variance needs a concentration above 2")


class Chi2(Gamma):
    """The distribution of the sum of `df` squared standard normal numbers."""

    def __init__(self, df: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Chi2") -> None:
        (self.df,) = float_parameters(df=df)
        super().__init__(0.5 * self.df, 0.5, validate_args, allow_nan_stats, name)
        self._parameters = {"df": df, "validate_args": validate_args, "allow_nan_stats": allow_nan_stats, "name": name}


class MultivariateNormalDiagWithSoftplusScale(MultivariateNormalDiag):
    """Vectors of independent normal elements, whose scales are softplus(scale_diag)."""

    def __init__(
        self,
        loc: Any,
        scale_diag: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagWithSoftplusScale",
    ) -> None:
        arguments = dict(locals())
        super().__init__(loc, tf.nn.softplus(scale_diag), None, validate_args, allow_nan_stats, name)
        self._parameters = arguments
