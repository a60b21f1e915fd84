"""The normal distribution, of numbers and of vectors with independent elements."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import Family, checked, float_parameters, is_positive, require_vectors
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
# By the bytes of a float: where the cdf's lower tail nears underflow, and a continued fraction takes over. With this
# many terms it is exact to rounding from there on.
_TAIL_START = {2: -3.0, 4: -5.0, 8: -20.0}
_TAIL_TERMS = 8
_NEWTON_STEPS = 3


def _standard_cdf(z: Any) -> Any:
    return 0.5 * tf.erfc(z * -math.sqrt(0.5))


def _standard_log_cdf(z: Any) -> Any:
    # Each form sees only arguments in its own range, so that the unused ones put no NaN into the gradient.
    start = _TAIL_START[z.dtype.size]
    depth = -tf.minimum(z, start)
    density_over_cdf = depth
    for term in range(_TAIL_TERMS, 0, -1):
        density_over_cdf = depth + term / density_over_cdf
    tail = -0.5 * tf.square(depth) - _LOG_ROOT_TWO_PI - tf.log(density_over_cdf)
    lower = tf.log(_standard_cdf(tf.maximum(z, start)))
    upper = tf.log1p(-_standard_cdf(-tf.maximum(z, 0.0)))
    return tf.where(z > 0, upper, tf.where(z > start, lower, tail))


def _standard_quantile(p: Any) -> Any:
    """Does without the Ndtri op, which TensorFlow 1.x cannot load."""
    wide = tf.cast(p, tf.float64)
    is_lower = wide < 0.5
    tail = tf.where(is_lower, wide, 1.0 - wide)
    is_end = tf.equal(tail, 0.0)
    log_tail = tf.log(tf.where(is_end, 0.5 + tail, tail))
    # Newton's method on the log of the cdf, from within 0.003 of the root (Abramowitz and Stegun, 26.2.22).
    t = tf.sqrt(-2.0 * log_tail)
    z = (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t)) - t
    for _ in range(_NEWTON_STEPS):
        log_cdf = _standard_log_cdf(z)
        z -= (log_cdf - log_tail) * tf.exp(log_cdf + 0.5 * tf.square(z) + _LOG_ROOT_TWO_PI)
    z = tf.where(is_end, tail - math.inf, z)
    return tf.cast(tf.where(is_lower, z, -z), p.dtype)


def _divergence(loc_a: Any, scale_a: Any, loc_b: Any, scale_b: Any) -> Any:
    variance_ratio = tf.square(scale_a / scale_b)
    return 0.5 * (tf.square((loc_a - loc_b) / scale_b) + (variance_ratio - 1.0 - tf.log(variance_ratio)))


class Normal(Family):
    """The normal distribution with mean `loc` and standard deviation `scale`."""

    _shaped_parameters = ("loc", "scale")

    def __init__(
        self,
        loc: TensorLike,
        scale: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Normal",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Normal", [loc, scale]) as scope:
            self._loc, scale = float_parameters(loc=loc, scale=scale)
            self._scale = checked(validate_args, scale, is_positive("scale"))
            super().__init__(arguments, [self._loc, self._scale], scope)

    @property
    def loc(self) -> Tensor:
        """The mean."""
        return self._loc

    @property
    def scale(self) -> Tensor:
        """The standard deviation."""
        return self._scale

    def _standardized(self, value: Tensor) -> Any:
        return (value - self.loc) / self.scale

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        return tf.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed) * self.scale + self.loc

    def _log_prob(self, value: Tensor) -> Any:
        return -0.5 * tf.square(self._standardized(value)) - (_LOG_ROOT_TWO_PI + tf.log(self.scale))

    def _cdf(self, value: Tensor) -> Any:
        return _standard_cdf(self._standardized(value))

    def _log_cdf(self, value: Tensor) -> Any:
        return _standard_log_cdf(self._standardized(value))

    def _survival_function(self, value: Tensor) -> Any:
        return _standard_cdf(-self._standardized(value))

    def _log_survival_function(self, value: Tensor) -> Any:
        return _standard_log_cdf(-self._standardized(value))

    def _quantile(self, value: Tensor) -> Any:
        return _standard_quantile(value) * self.scale + self.loc

    def _entropy(self) -> Any:
        return self._for_each(0.5 + _LOG_ROOT_TWO_PI + tf.log(self.scale))

    def _mean(self) -> Any:
        return self._for_each(self.loc)

    def _mode(self) -> Any:
        return self._mean()

    def _stddev(self) -> Any:
        return self._for_each(self.scale)


class MultivariateNormalDiag(Family):
    """Vectors of independent normal elements, whose scales are `scale_diag + scale_identity_multiplier`, or else 1."""

    _has_vector_parameters = True

    def __init__(
        self,
        loc: TensorLike | None = None,
        scale_diag: TensorLike | None = None,
        scale_identity_multiplier: TensorLike | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        arguments = dict(locals())
        if loc is None and scale_diag is None:
            raise ValueError("MultivariateNormalDiag needs loc or scale_diag, to know the length of its vectors.")
        given = {key: arguments[key] for key in ("loc", "scale_diag", "scale_identity_multiplier")}
        given = {key: value for key, value in given.items() if value is not None}
        with name_scope(name, "MultivariateNormalDiag", given.values()) as scope:
            tensors = dict(zip(given, float_parameters(**given)))
            self._loc = tensors.get("loc")
            scales = _scales(self._loc, tensors.get("scale_diag"), tensors.get("scale_identity_multiplier"))
            self._scales = checked(
                validate_args, scales, lambda x: tf.assert_positive(tf.abs(x), message="No scale may be zero.")
            )
            self._centre = tf.zeros([], scales.dtype) if self._loc is None else self._loc
            super().__init__(arguments, [self._centre, self._scales], scope)

    @property
    def loc(self) -> Tensor | None:
        """The mean, or None for zeros."""
        return self._loc

    @property
    def scale(self) -> Any:
        """The diagonal matrix of the scales, as a LinearOperator."""
        return tf.linalg.LinearOperatorDiag(self._scales)

    def _log_determinant(self) -> Any:
        return tf.reduce_sum(tf.log(tf.abs(self._for_each(self._scales))) + _LOG_ROOT_TWO_PI, -1)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        return tf.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed) * self._scales + self._centre

    def _log_prob(self, value: Tensor) -> Any:
        return -0.5 * tf.reduce_sum(tf.square((value - self._centre) / self._scales), -1) - self._log_determinant()

    def _entropy(self) -> Any:
        return 0.5 * tf.cast(self.event_shape_tensor()[0], self.dtype) + self._log_determinant()

    def _mean(self) -> Any:
        return self._for_each(self._centre)

    def _mode(self) -> Any:
        return self._mean()

    def _stddev(self) -> Any:
        return tf.abs(self._scales)

    def _covariance(self) -> Any:
        return tf.matrix_diag(tf.square(self._scales))


def _scales(loc: Any, diagonal: Any, multiplier: Any) -> Any:
    if diagonal is not None:
        require_vectors(diagonal, "scale_diag")
        return diagonal if multiplier is None else diagonal + multiplier[..., None]
    require_vectors(loc, "loc")
    ones = tf.ones(tf.shape(loc)[-1:], loc.dtype)
    return ones if multiplier is None else ones * multiplier[..., None]


@RegisterKL(Normal, Normal)
def _normal_divergence(a: Normal, b: Normal, name: str | None = None) -> Any:
    with name_scope(name, "kl_normal_normal"):
        return _divergence(a.loc, a.scale, b.loc, b.scale)


@RegisterKL(MultivariateNormalDiag, MultivariateNormalDiag)
def _vector_divergence(a: MultivariateNormalDiag, b: MultivariateNormalDiag, name: str | None = None) -> Any:
    with name_scope(name, "kl_mvn"):
        return tf.reduce_sum(_divergence(a._centre, a._scales, b._centre, b._scales), -1)
