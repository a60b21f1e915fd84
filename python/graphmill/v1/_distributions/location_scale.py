"""The uniform, Laplace and Student's t distributions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._distributions.families import Family, checked, float_parameters, is_positive, second_seed
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

# Below this, two terms of the series for the cdf of Student's t leave out less than float64 resolves.
_SERIES_LIMIT = 1e-6


class Uniform(Family):
    """The uniform distribution on [low, high)."""

    _shaped_parameters = ("low", "high")

    def __init__(
        self,
        low: TensorLike = 0.0,
        high: TensorLike = 1.0,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Uniform",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Uniform", [low, high]) as scope:
            low, self._high = float_parameters(low=low, high=high)
            self._low = checked(
                validate_args, low, lambda x: tf.assert_less(x, self._high, message="low must be less than high.")
            )
            super().__init__(arguments, [self._low, self._high], scope)

    @property
    def low(self) -> Tensor:
        """The lower end."""
        return self._low

    @property
    def high(self) -> Tensor:
        """The upper end."""
        return self._high

    def range(self, name: str = "range") -> Tensor:
        """Returns `high - low`."""
        return self._statistic(name, lambda: self.high - self.low)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        return self.low + self.range() * tf.random_uniform(self._draws_shape(n), dtype=self.dtype, seed=seed)

    def _prob(self, value: Tensor) -> Any:
        is_outside = (value < self.low) | (value >= self.high)
        density = tf.where_v2(is_outside, tf.zeros([], self.dtype), 1.0 / self.range())
        return tf.where_v2(tf.is_nan(value), value, density)

    def _cdf(self, value: Tensor) -> Any:
        share = tf.where_v2(value < self.low, tf.zeros([], self.dtype), (value - self.low) / self.range())
        return tf.where_v2(value >= self.high, tf.ones([], self.dtype), share)

    def _entropy(self) -> Any:
        return tf.log(self.range())

    def _mean(self) -> Any:
        return (self.low + self.high) / 2.0

    def _variance(self) -> Any:
        return tf.square(self.range()) / 12.0

    def _stddev(self) -> Any:
        return self.range() / math.sqrt(12)


class Symmetric(Family):
    """A distribution that is symmetric about `loc`. A subclass gives the cdf for a `loc` of 0 and a `scale` of 1."""

    _loc: Tensor
    _scale: Tensor

    @property
    def loc(self) -> Tensor:
        """The centre."""
        return self._loc

    @property
    def scale(self) -> Tensor:
        """The factor that stretches the standard distribution."""
        return self._scale

    def _standardized(self, value: Tensor) -> Any:
        return (value - self.loc) / tf.abs(self.scale)

    def _standard_cdf(self, z: Any) -> Any:
        raise self._missing("cdf")

    def _cdf(self, value: Tensor) -> Any:
        return self._standard_cdf(self._standardized(value))

    def _survival_function(self, value: Tensor) -> Any:
        return self._standard_cdf(-self._standardized(value))


class Laplace(Symmetric):
    """The distribution with the density exp(-|x - loc| / scale) / (2 * scale)."""

    _shaped_parameters = ("loc", "scale")

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Laplace",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Laplace", [loc, scale]) as scope:
            self._loc, scale = float_parameters(loc=loc, scale=scale)
            self._scale = checked(validate_args, scale, is_positive("scale"))
            super().__init__(arguments, [self._loc, self._scale], scope)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        just_above_minus_one = float(np.finfo(self.dtype.as_numpy_dtype).epsneg) - 1
        uniform = tf.random_uniform(self._draws_shape(n), just_above_minus_one, 1.0, self.dtype, seed)
        return self.loc - self.scale * tf.sign(uniform) * tf.log1p(-tf.abs(uniform))

    def _log_prob(self, value: Tensor) -> Any:
        return -tf.abs(self._standardized(value)) - tf.log(2.0 * self.scale)

    def _standard_cdf(self, z: Any) -> Any:
        tail = 0.5 * tf.exp(tf.where(z < 0, z, -z))  # Unlike tf.abs, this has a slope at 0.
        return tf.where(z < 0, tail, 1.0 - tail)

    def _standard_log_cdf(self, z: Any) -> Any:
        return tf.where(z < 0, z - math.log(2), tf.log1p(-0.5 * tf.exp(-tf.maximum(z, 0.0))))

    def _log_cdf(self, value: Tensor) -> Any:
        return self._standard_log_cdf(self._standardized(value))

    def _log_survival_function(self, value: Tensor) -> Any:
        return self._standard_log_cdf(-self._standardized(value))

    def _entropy(self) -> Any:
        return self._for_each(1.0 + tf.log(2.0 * self.scale))

    def _mean(self) -> Any:
        return self._for_each(self.loc)

    def _mode(self) -> Any:
        return self._mean()

    def _stddev(self) -> Any:
        return self._for_each(math.sqrt(2) * self.scale)


def _log_t_normalizer(df: Any) -> Any:
    return 0.5 * tf.log(math.pi * df) + tf.lgamma(0.5 * df) - tf.lgamma(0.5 * (df + 1.0))


class StudentT(Symmetric):
    """Student's t distribution with `df` degrees of freedom, stretched by `scale` and moved by `loc`."""

    _shaped_parameters = ("df", "loc", "scale")

    def __init__(
        self,
        df: TensorLike,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "StudentT",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "StudentT", [df, loc, scale]) as scope:
            df, self._loc, self._scale = float_parameters(df=df, loc=loc, scale=scale)
            self._df = checked(validate_args, df, is_positive("df"))
            super().__init__(arguments, [self._df, self._loc, self._scale], scope)

    @property
    def df(self) -> Tensor:
        """The degrees of freedom."""
        return self._df

    def _log_normalizer(self) -> Any:
        return tf.log(tf.abs(self.scale)) + _log_t_normalizer(self.df)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        normal = tf.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed)
        df = self._for_each(self.df)
        chi_squared = tf.random_gamma([n], 0.5 * df, 0.5, self.dtype, second_seed(seed, "student_t"))
        return normal * tf.rsqrt(chi_squared / df) * self.scale + self.loc

    def _log_prob(self, value: Tensor) -> Any:
        squared = tf.square(self._standardized(value))
        return -0.5 * (self.df + 1.0) * tf.log1p(squared / self.df) - self._log_normalizer()

    def _standard_cdf(self, z: Any) -> Any:
        # The incomplete beta function sees z only in 1 + z * z / df. Hence float64, and a series next to 0.
        z, df = tf.cast(z, tf.float64), tf.cast(self.df, tf.float64)
        curvature = tf.square(z) * (df + 1.0) / df
        is_central = curvature < _SERIES_LIMIT
        series = 0.5 + tf.exp(-_log_t_normalizer(df)) * z * (1.0 - curvature / 6.0)
        share = df / (df + tf.where_v2(is_central, df, tf.square(z)))
        tail = 0.5 * tf.betainc(0.5 * df + tf.zeros_like(share), tf.constant(0.5, tf.float64), share)
        return tf.cast(tf.where_v2(is_central, series, tf.where_v2(z < 0, tail, 1.0 - tail)), self.dtype)

    def _entropy(self) -> Any:
        half = 0.5 * (self.df + 1.0)
        return self._for_each(self._log_normalizer() + half * (tf.digamma(half) - tf.digamma(0.5 * self.df)))

    def _mean(self) -> Any:
        return self._where_defined(self.df > 1, self._for_each(self.loc), "the mean needs df > 1")

    def _mode(self) -> Any:
        return tf.identity(self.loc)

    def _variance(self) -> Any:
        is_finite = self.df > 2
        finite = tf.square(self.scale) * self.df / tf.where(is_finite, self.df - 2.0, tf.ones_like(self.df))
        variance = tf.where_v2(is_finite, finite, tf.constant(math.inf, self.dtype))
        return self._where_defined(self.df > 1, self._for_each(variance), "the variance needs df > 1")
