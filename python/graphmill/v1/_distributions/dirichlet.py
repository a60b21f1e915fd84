"""Distributions of shares of a whole: of two for Beta, and of any number for Dirichlet."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import (
    Family,
    checked,
    float_parameters,
    is_positive,
    log_complement_power,
    log_power,
    outer_covariance,
    require_vectors,
    second_seed,
    sums_to_one,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


class Beta(Family):
    """On (0, 1), with a density proportional to x**(concentration1 - 1) * (1-x)**(concentration0 - 1)."""

    _shaped_parameters = ("concentration1", "concentration0")

    def __init__(
        self,
        concentration1: TensorLike | None = None,
        concentration0: TensorLike | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Beta",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Beta", [concentration1, concentration0]) as scope:
            ones, zeros = float_parameters(concentration1=concentration1, concentration0=concentration0)
            self._concentration1 = checked(validate_args, ones, is_positive("concentration1"))
            self._concentration0 = checked(validate_args, zeros, is_positive("concentration0"))
            super().__init__(arguments, [self._concentration1, self._concentration0], scope)
            self._total_concentration: Tensor = self._concentration1 + self._concentration0

    @property
    def concentration1(self) -> Tensor:
        """The weight that draws values towards 1, often called alpha."""
        return self._concentration1

    @property
    def concentration0(self) -> Tensor:
        """The weight that draws values towards 0, often called beta."""
        return self._concentration0

    @property
    def total_concentration(self) -> Tensor:
        """The sum of both weights."""
        return self._total_concentration

    def _in_support(self, value: Tensor) -> Tensor:
        return checked(
            self.validate_args,
            value,
            is_positive("A value"),
            lambda x: tf.assert_less(x, 1.0, message="A value must be less than 1."),
        )

    def _log_normalizer(self) -> Any:
        return tf.lgamma(self.concentration1) + tf.lgamma(self.concentration0) - tf.lgamma(self.total_concentration)

    def _expected_log_powers(self, exponent1: Any, exponent0: Any) -> Any:
        """Returns the mean of log(X ** exponent1 * (1 - X) ** exponent0)."""
        whole = tf.digamma(self.total_concentration)
        return exponent1 * (tf.digamma(self.concentration1) - whole) + exponent0 * (
            tf.digamma(self.concentration0) - whole
        )

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        ones = tf.random_gamma([n], self._for_each(self.concentration1), dtype=self.dtype, seed=seed)
        zeros = tf.random_gamma(
            [n], self._for_each(self.concentration0), dtype=self.dtype, seed=second_seed(seed, "beta")
        )
        return ones / (ones + zeros)

    def _log_prob(self, value: Tensor) -> Any:
        x = self._in_support(value)
        powers = log_power(x, self.concentration1 - 1.0) + log_complement_power(x, self.concentration0 - 1.0)
        return powers - self._log_normalizer()

    def _cdf(self, value: Tensor) -> Any:
        return _betainc(self.concentration1, self.concentration0, self._in_support(value))

    def _entropy(self) -> Any:
        return self._log_normalizer() - self._expected_log_powers(self.concentration1 - 1.0, self.concentration0 - 1.0)

    def _mean(self) -> Any:
        return self.concentration1 / self.total_concentration

    def _mode(self) -> Any:
        is_defined = (self.concentration1 > 1) & (self.concentration0 > 1)
        mode = (self.concentration1 - 1.0) / (self.total_concentration - 2.0)
        return self._where_defined(is_defined, mode, "the mode needs both concentrations > 1")

    def _variance(self) -> Any:
        return self._mean() * (self.concentration0 / self.total_concentration) / (self.total_concentration + 1.0)


def _betainc(a: Any, b: Any, x: Any) -> Any:
    """Like tf.betainc, but broadcasts."""
    zeros = tf.zeros_like(a + b + x)
    return tf.betainc(a + zeros, b + zeros, x + zeros)


class Dirichlet(Family):
    """Positive vectors that sum to 1, with a density proportional to the product of x ** (concentration - 1)."""

    _has_vector_parameters = True

    def __init__(
        self,
        concentration: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Dirichlet",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Dirichlet", [concentration]) as scope:
            (weights,) = float_parameters(concentration=concentration)
            require_vectors(weights, "concentration")
            self._concentration = checked(
                validate_args,
                weights,
                is_positive("concentration"),
                lambda x: tf.assert_greater(tf.shape(x)[-1], 1, message="concentration needs at least 2 classes."),
            )
            self._total_concentration: Tensor = tf.reduce_sum(self._concentration, -1)
            super().__init__(arguments, [self._concentration], scope)

    @property
    def concentration(self) -> Tensor:
        """The weight of each class."""
        return self._concentration

    @property
    def total_concentration(self) -> Tensor:
        """The sum of the weights."""
        return self._total_concentration

    def _total(self) -> Any:
        return tf.expand_dims(self.total_concentration, -1)

    def _expected_log_powers(self, exponents: Any) -> Any:
        """Returns the mean of log(product of X ** exponents)."""
        return tf.reduce_sum(exponents * (tf.digamma(self.concentration) - tf.digamma(self._total())), -1)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        gammas = tf.random_gamma([n], self.concentration, dtype=self.dtype, seed=seed)
        return gammas / tf.reduce_sum(gammas, -1, keepdims=True)

    def _log_prob(self, value: Tensor) -> Any:
        x = checked(self.validate_args, value, is_positive("A value"), sums_to_one("A value"))
        return tf.reduce_sum(log_power(x, self.concentration - 1.0), -1) - tf.lbeta(self.concentration)

    def _entropy(self) -> Any:
        return tf.lbeta(self.concentration) - self._expected_log_powers(self.concentration - 1.0)

    def _mean(self) -> Any:
        return self.concentration / self._total()

    def _mode(self) -> Any:
        excess = self.concentration - 1.0
        is_defined = tf.reduce_all(excess > 0, -1, keepdims=True)
        mode = excess / tf.reduce_sum(excess, -1, keepdims=True)
        return self._where_defined(is_defined, mode, "the mode needs every concentration > 1")

    def _variance(self) -> Any:
        mean = self._mean()
        return mean * (1.0 - mean) / (self._total() + 1.0)

    def _covariance(self) -> Any:
        return outer_covariance(self._mean(), 1.0 / (self._total() + 1.0))


@RegisterKL(Beta, Beta)
def _beta_divergence(a: Beta, b: Beta, name: str | None = None) -> Any:
    with name_scope(name, "kl_beta_beta"):
        powers = a._expected_log_powers(a.concentration1 - b.concentration1, a.concentration0 - b.concentration0)
        return powers + b._log_normalizer() - a._log_normalizer()


@RegisterKL(Dirichlet, Dirichlet)
def _dirichlet_divergence(a: Dirichlet, b: Dirichlet, name: str | None = None) -> Any:
    with name_scope(name, "kl_dirichlet_dirichlet"):
        powers = a._expected_log_powers(a.concentration - b.concentration)
        return powers + tf.lbeta(b.concentration) - tf.lbeta(a.concentration)
