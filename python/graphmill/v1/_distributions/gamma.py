"""The gamma and exponential distributions."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import Family, checked, float_parameters, is_positive, log_power
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


class Gamma(Family):
    """The distribution whose density is proportional to x ** (concentration - 1) * exp(-rate * x), for x > 0."""

    _shaped_parameters: ClassVar[tuple[str, ...]] = ("concentration", "rate")

    def __init__(
        self,
        concentration: TensorLike,
        rate: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Gamma",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Gamma", [concentration, rate]) as scope:
            concentration, rate = float_parameters(concentration=concentration, rate=rate)
            self._concentration = checked(validate_args, concentration, is_positive("concentration"))
            self._rate = checked(validate_args, rate, is_positive("rate"))
            super().__init__(arguments, [self._concentration, self._rate], scope)

    @property
    def concentration(self) -> Tensor:
        """The shape parameter."""
        return self._concentration

    @property
    def rate(self) -> Tensor:
        """The inverse of the scale."""
        return self._rate

    def _in_support(self, value: Tensor) -> Tensor:
        return checked(self.validate_args, value, is_positive("A value"))

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        return tf.random_gamma([n], self.concentration, self.rate, self.dtype, seed)

    def _log_prob(self, value: Tensor) -> Any:
        x = self._in_support(value)
        log_normalizer = tf.lgamma(self.concentration) - self.concentration * tf.log(self.rate)
        return log_power(x, self.concentration - 1.0) - self.rate * x - log_normalizer

    def _cdf(self, value: Tensor) -> Any:
        return tf.igamma(self.concentration, self.rate * self._in_support(value))

    def _survival_function(self, value: Tensor) -> Any:
        return tf.igammac(self.concentration, self.rate * self._in_support(value))

    def _entropy(self) -> Any:
        shape = self.concentration
        return shape - tf.log(self.rate) + tf.lgamma(shape) + (1.0 - shape) * tf.digamma(shape)

    def _mean(self) -> Any:
        return self.concentration / self.rate

    def _mode(self) -> Any:
        mode = (self.concentration - 1.0) / self.rate
        return self._where_defined(self.concentration > 1, mode, "the mode needs concentration > 1")

    def _variance(self) -> Any:
        return self.concentration / tf.square(self.rate)

    def _stddev(self) -> Any:
        return tf.sqrt(self.concentration) / self.rate


class Exponential(Gamma):
    """The distribution with the density rate * exp(-rate * x), for x > 0."""

    _shaped_parameters = ("rate",)

    def __init__(
        self, rate: TensorLike, validate_args: bool = False, allow_nan_stats: bool = True, name: str = "Exponential"
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Exponential", [rate]) as scope:
            super().__init__(1, rate, validate_args, allow_nan_stats, scope)
        self._parameters = arguments

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        just_above_zero = np.finfo(self.dtype.as_numpy_dtype).tiny
        return -tf.log(tf.random_uniform(self._draws_shape(n), just_above_zero, 1.0, self.dtype, seed)) / self.rate

    def _log_prob(self, value: Tensor) -> Any:
        return tf.log(self.rate) + self._log_survival_function(value)

    def _cdf(self, value: Tensor) -> Any:
        return -tf.expm1(self._log_survival_function(tf.maximum(value, 0.0)))

    def _survival_function(self, value: Tensor) -> Any:
        return tf.exp(self._log_survival_function(tf.maximum(value, 0.0)))

    def _log_survival_function(self, value: Tensor) -> Any:
        return -self.rate * self._in_support(value)


@RegisterKL(Gamma, Gamma)
def _gamma_divergence(a: Gamma, b: Gamma, name: str | None = None) -> Any:
    with name_scope(name, "kl_gamma_gamma"):
        from_shapes = (a.concentration - b.concentration) * tf.digamma(a.concentration)
        from_normalizers = tf.lgamma(b.concentration) - tf.lgamma(a.concentration)
        rate_ratio = b.rate / a.rate
        return (
            from_shapes + from_normalizers - b.concentration * tf.log(rate_ratio) + a.concentration * (rate_ratio - 1.0)
        )
