"""More distributions of one number."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED
from graphmill.v1._distributions.families import Family, checked, float_parameters, is_count, is_positive
from graphmill.v1._distributions.location_scale import Symmetric
from graphmill.v1._distributions.normal import Normal


def open_uniform(shape: Any, dtype: Any, seed: int | None) -> Any:
    """Draws numbers between 0 and 1 that are neither."""
    return tf.random_uniform(shape, np.finfo(dtype.as_numpy_dtype).tiny, 1.0, dtype, seed)


def logit(p: Any) -> Any:
    """Inverts the sigmoid."""
    return tf.log(p) - tf.log1p(-p)


def logistic_log_density(z: Any) -> Any:
    """The log-density of the standard logistic distribution."""
    return -z - 2 * tf.nn.softplus(-z)


class _ByQuantile(Symmetric):
    """A symmetric distribution that is drawn through its quantile function."""

    _shaped_parameters = ("loc", "scale")

    def __init__(
        self, loc: Any, scale: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: str | None = None
    ) -> None:
        name = name or type(self).__name__
        arguments = dict(locals())
        with tf.name_scope(name, values=[loc, scale]) as scope:
            self._loc, scale = float_parameters(loc=loc, scale=scale)
            self._scale = checked(validate_args, scale, is_positive("scale"))
            super().__init__(arguments, [self._loc, self._scale], scope)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return self._quantile(open_uniform(self._draws_shape(n), self.dtype, seed))

    def _mode(self) -> Any:
        return self._for_each(self.loc)


class Logistic(_ByQuantile):
    """The distribution whose cdf is sigmoid((x - loc) / scale)."""

    def _log_prob(self, value: Any) -> Any:
        return logistic_log_density(self._standardized(value)) - tf.log(self.scale)

    def _standard_cdf(self, z: Any) -> Any:
        return tf.sigmoid(z)

    def _log_cdf(self, value: Any) -> Any:
        return tf.log_sigmoid(self._standardized(value))

    def _log_survival_function(self, value: Any) -> Any:
        return tf.log_sigmoid(-self._standardized(value))

    def _quantile(self, value: Any) -> Any:
        return self.loc + self.scale * logit(value)

    def _entropy(self) -> Any:
        return self._for_each(2 + tf.log(self.scale))

    def _mean(self) -> Any:
        return self._mode()

    def _stddev(self) -> Any:
        return self._for_each(math.pi / math.sqrt(3) * self.scale)


class Cauchy(_ByQuantile):
    """The distribution with the density 1 / (pi scale (1 + z^2)), where z = (x - loc) / scale."""

    def _log_prob(self, value: Any) -> Any:
        return -tf.log1p(tf.square(self._standardized(value))) - tf.log(math.pi * self.scale)

    def _standard_cdf(self, z: Any) -> Any:
        return 0.5 + tf.atan(z) / math.pi

    def _quantile(self, value: Any) -> Any:
        return self.loc + self.scale * tf.tan(math.pi * (value - 0.5))

    def _entropy(self) -> Any:
        return self._for_each(tf.log(4 * math.pi * self.scale))

    def _mean(self) -> Any:
        return self._where_defined(False, self._mode(), "it has no mean or variance")

    def _stddev(self) -> Any:
        return self._mean()


class NormalWithSoftplusScale(Normal):
    """A normal distribution whose standard deviation is softplus(scale)."""

    def __init__(
        self,
        loc: Any,
        scale: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "NormalWithSoftplusScale",
    ) -> None:
        super().__init__(loc, tf.nn.softplus(scale), validate_args, allow_nan_stats, name)
        self._parameters = {**self.parameters, "scale": scale}


class Poisson(Family):
    """The distribution of the number of events, of which `rate` are expected."""

    def __init__(
        self,
        rate: Any = None,
        log_rate: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Poisson",
    ) -> None:
        arguments = dict(locals())
        if (rate is None) == (log_rate is None):
            raise ValueError("Poisson takes either rate or log_rate.")
        with tf.name_scope(name, values=[rate, log_rate]) as scope:
            if rate is None:
                (self.log_rate,) = float_parameters(log_rate=log_rate)
                self.rate = tf.exp(self.log_rate)
            else:
                self.rate = checked(validate_args, float_parameters(rate=rate)[0], is_positive("rate"))
                self.log_rate = tf.log(self.rate)
            super().__init__(arguments, [self.rate], scope, None, NOT_REPARAMETERIZED)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return tf.random_poisson(self.rate, [n], self.dtype, seed)

    def _log_prob(self, value: Any) -> Any:
        count = checked(self.validate_args, value, is_count("A count"))
        return count * self.log_rate - tf.lgamma(count + 1) - self.rate

    def _cdf(self, value: Any) -> Any:
        return tf.igammac(checked(self.validate_args, value, is_count("A count")) + 1, self.rate)

    def _mean(self) -> Any:
        return tf.identity(self.rate)

    def _variance(self) -> Any:
        return self._mean()

    def _mode(self) -> Any:
        return tf.floor(self.rate)
