"""Normal distributions of vectors whose elements are correlated."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import Family, checked, float_parameters
from graphmill.v1._distributions.normal import MultivariateNormalDiag

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


def inverse_of_lower(lower: Any) -> Any:
    """Inverts triangular matrices once, so that any number of points costs one product each."""
    return tf.matrix_triangular_solve(lower, tf.matrix_diag(tf.ones_like(lower[..., 0])))


def times(matrices: Any, vectors: Any) -> Any:
    """Multiplies matrices by vectors, whose batches broadcast."""
    return tf.reduce_sum(matrices * vectors[..., None, :], -1)


def _log_determinant(lower: Any) -> Any:
    return tf.reduce_sum(tf.log(tf.abs(tf.matrix_diag_part(lower))), -1)


class MultivariateNormalTriL(Family):
    """The distribution of `loc + scale_tril @ z` for standard normal z. Only the lower triangle is read."""

    _has_vector_parameters = True

    def __init__(
        self,
        loc: Any = None,
        scale_tril: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        arguments = dict(locals())
        if loc is None and scale_tril is None:
            raise ValueError(f"{type(self).__name__} needs a mean or a matrix, to know the length of its vectors.")
        given = {key: arguments[key] for key in ("loc", "scale_tril") if arguments[key] is not None}
        with tf.name_scope(name, values=list(given.values())) as scope:
            tensors: dict[str, Any] = dict(zip(given, float_parameters(**given)))
            self.loc: Any = tensors.get("loc")
            matrix = tf.matrix_diag(tf.ones_like(self.loc)) if scale_tril is None else tensors["scale_tril"]
            self._lower: Any = checked(
                validate_args,
                tf.matrix_band_part(matrix, -1, 0),
                lambda x: tf.assert_positive(tf.abs(tf.matrix_diag_part(x)), message="The scale is singular."),
            )
            self._centre: Any = tensors.get("loc", tf.zeros([], matrix.dtype))
            super().__init__(arguments, [self._centre, tf.matrix_diag_part(self._lower)], scope)

    @property
    def scale(self) -> Any:
        """The lower triangular matrix, as a LinearOperator."""
        return tf.linalg.LinearOperatorLowerTriangular(self._lower)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return self._centre + times(self._lower, tf.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, value: Any) -> Any:
        z = times(inverse_of_lower(self._lower), value - self._centre)
        return -tf.reduce_sum(0.5 * tf.square(z) + _LOG_ROOT_TWO_PI, -1) - _log_determinant(self._lower)

    def _entropy(self) -> Any:
        scales = self._for_each(tf.matrix_diag_part(self._lower))
        return tf.reduce_sum(0.5 + _LOG_ROOT_TWO_PI + tf.log(tf.abs(scales)), -1)

    def _mean(self) -> Any:
        return self._for_each(self._centre)

    def _mode(self) -> Any:
        return self._mean()

    def _variance(self) -> Any:
        return tf.reduce_sum(tf.square(self._lower), -1)

    def _covariance(self) -> Any:
        return tf.matmul(self._lower, self._lower, transpose_b=True)


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    """The normal distribution with a mean and a positive definite covariance."""

    def __init__(
        self,
        loc: Any = None,
        covariance_matrix: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        lower = None
        if covariance_matrix is not None:
            given = {"covariance_matrix": covariance_matrix, **({} if loc is None else {"loc": loc})}
            matrix = float_parameters(**given)[0]
            message = "The covariance is not symmetric."
            lower = tf.cholesky(
                checked(validate_args, matrix, lambda x: tf.assert_near(x, tf.matrix_transpose(x), message=message))
            )
        super().__init__(loc, lower, validate_args, allow_nan_stats, name)
        self._parameters = {**self.parameters, "covariance_matrix": covariance_matrix}
        del self._parameters["scale_tril"]


def _lower_of(normal: Any) -> Any:
    return tf.matrix_diag(normal._scales) if isinstance(normal, MultivariateNormalDiag) else normal._lower


@RegisterKL(MultivariateNormalTriL, MultivariateNormalTriL)
@RegisterKL(MultivariateNormalTriL, MultivariateNormalDiag)
@RegisterKL(MultivariateNormalDiag, MultivariateNormalTriL)
def _divergence(a: Any, b: Any, name: str | None = None) -> Any:
    with tf.name_scope(name, "kl_mvn"):
        first, second = _lower_of(a), _lower_of(b)
        whitening = inverse_of_lower(second)
        spread = tf.reduce_sum(tf.square(tf.matmul(whitening, first)), -1)
        offset = tf.square(times(whitening, b.mean() - a.mean()))
        return 0.5 * tf.reduce_sum(spread + offset - 1, -1) + _log_determinant(second) - _log_determinant(first)
