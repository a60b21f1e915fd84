"""What the built-in distributions share: shapes that follow from their parameters, and checks."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable, ClassVar

from graphmill import v1 as tf
from graphmill.v1._distributions.distribution import FULLY_REPARAMETERIZED, Distribution, ReparameterizationType
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.grouping import with_dependencies
from graphmill.v1._framework.scopes import control_dependencies
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike


class Family(Distribution):
    """A distribution whose batch shape is the broadcast of its parameters' shapes."""

    # Whether the parameters' last axis belongs to one distribution, such as its classes, rather than to the batch.
    _has_vector_parameters: ClassVar[bool] = False
    _shaped_parameters: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        arguments: Mapping[str, Any],
        tensors: Sequence[Tensor],
        scope: str,
        dtype: Any = None,
        reparameterization_type: ReparameterizationType = FULLY_REPARAMETERIZED,
    ) -> None:
        super().__init__(
            tensors[0].dtype if dtype is None else dtypes.as_dtype(dtype),
            reparameterization_type,
            arguments["validate_args"],
            arguments["allow_nan_stats"],
            arguments,
            tensors,
            scope,
        )

    @classmethod
    def _param_shapes(cls, sample_shape: TensorLike) -> dict[str, Tensor]:
        if not cls._shaped_parameters:
            return super()._param_shapes(sample_shape)
        return dict.fromkeys(cls._shaped_parameters, convert_to_tensor(sample_shape, dtypes.int32))

    @contextlib.contextmanager
    def _name_scope(self, name: str | None = None, values: Sequence[Any] | None = None) -> Iterator[str]:
        # Every parameter is checked, even for a result that depends on only some of them.
        awaited = self._graph_parents if self.validate_args else []
        with super()._name_scope(name, values) as scope, control_dependencies(awaited):
            yield scope

    @property
    def _parameter_shape(self) -> Any:
        return functools.reduce(tf.broadcast_static_shape, [tensor.shape for tensor in self._graph_parents])

    def _parameter_shape_tensor(self) -> Any:
        return functools.reduce(tf.broadcast_dynamic_shape, map(tf.shape, self._graph_parents))

    def _batch_shape(self) -> Any:
        return self._parameter_shape[:-1] if self._has_vector_parameters else self._parameter_shape

    def _batch_shape_tensor(self) -> Any:
        return self._parameter_shape_tensor()[:-1] if self._has_vector_parameters else self._parameter_shape_tensor()

    def _event_shape(self) -> Any:
        return self._parameter_shape.with_rank_at_least(1)[-1:] if self._has_vector_parameters else TensorShape([])

    def _event_shape_tensor(self) -> Any:
        return self._parameter_shape_tensor()[-1:]

    def _draws_shape(self, n: Tensor) -> Any:
        return tf.concat([[n], self.batch_shape_tensor(), self.event_shape_tensor()], 0)

    def _for_each(self, value: Any) -> Any:
        """Repeats a value that depends on some of the parameters for every member of the batch."""
        if self._parameter_shape.is_fully_defined() and value.shape == self._parameter_shape:
            return tf.identity(value)
        result = tf.broadcast_to(value, self._parameter_shape_tensor())
        result.set_shape(self._parameter_shape)
        return result

    def _where_defined(self, is_defined: Any, value: Any, rule: str) -> Any:
        """Returns a statistic that exists only for some parameters."""
        if self.allow_nan_stats:
            return tf.where_v2(is_defined, value, tf.constant(math.nan, value.dtype))
        message = f"{type(self).__name__}: {rule}, and allow_nan_stats is False."
        return with_dependencies([tf.Assert(tf.reduce_all(is_defined), [message])], value)


def float_parameters(**values: TensorLike) -> list[Tensor]:
    """Converts parameters to one float dtype: that of the tensors among them, else of the arrays, else float32."""
    for name, value in values.items():
        if value is None:
            raise ValueError(f"The parameter {name} needs a value, but is None.")
    converted = {name: convert_to_tensor(value, name=name) for name, value in values.items() if _holds_tensor(value)}
    array_dtypes = [dtypes.as_dtype(value.dtype) for value in values.values() if hasattr(value, "dtype")]
    found = {tensor.dtype.base_dtype for tensor in converted.values()}
    if len(found) > 1 or not all(dtype.is_floating for dtype in found):
        listing = ", ".join(f"{name} is {tensor.dtype.base_dtype.name}" for name, tensor in converted.items())
        raise ValueError(f"A distribution's parameters must have one floating-point dtype, but {listing}.")
    dtype = next((dtype for dtype in [*found, *array_dtypes] if dtype.is_floating), dtypes.float32)
    return [
        tf.identity(converted[name], name) if name in converted else convert_to_tensor(value, dtype, name=name)
        for name, value in values.items()
    ]


def _holds_tensor(value: Any) -> bool:
    return any(map(_holds_tensor, value)) if isinstance(value, (list, tuple)) else bool(tf.is_tensor(value))


def checked(validate: bool, value: Tensor, *checks: Callable[[Tensor], Any]) -> Tensor:
    """Returns the value, which waits for the assertions that `checks` build if `validate` is true."""
    result: Tensor = with_dependencies([check(value) for check in checks], value) if validate else value
    return result


def is_positive(what: str) -> Callable[[Tensor], Any]:
    """Returns a check for `checked`."""
    return lambda x: tf.assert_positive(x, message=f"{what} must be positive.")


def is_between(low: Any, high: Any, what: str) -> Callable[[Tensor], Any]:
    """Returns a check for `checked`, which allows both ends."""
    return lambda x: tf.Assert(tf.reduce_all((x >= low) & (x <= high)), [f"{what} must be from", low, "to", high, x])


def is_count(what: str) -> Callable[[Tensor], Any]:
    """Returns a check for `checked`: whole numbers that are not negative."""
    return lambda x: tf.Assert(
        tf.reduce_all((x >= 0) & tf.equal(x, tf.round(x))), [f"{what} must be whole and not negative:", x]
    )


def sums_to_one(what: str) -> Callable[[Tensor], Any]:
    """Returns a check for `checked`, along the last axis."""
    return lambda x: tf.assert_near(tf.reduce_sum(x, -1), 1.0, message=f"{what} must sum to 1.")


def require_vectors(value: Tensor, name: str) -> None:
    """Refuses a scalar where the last axis has a meaning."""
    if value.shape.ndims == 0:
        raise ValueError(f"{name} must have at least 1 dimension, but is a scalar.")


def second_seed(seed: int | None, salt: str) -> int | None:
    """Returns the seed of a sampler's second random op. It is TensorFlow's, so that seeded samples are too."""
    if seed is None:
        return None
    digest = hashlib.md5(f"{seed}{salt}".encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[:4], "big") % 2**31


def outer_covariance(probs: Any, factor: Any) -> Any:
    """Returns factor * (diag(p) - p p^T), the covariance of shares of a whole. `factor` has a last axis of 1."""
    weighted = factor * probs
    return tf.matrix_set_diag(-weighted[..., :, None] * probs[..., None, :], weighted * (1.0 - probs))


def log_power(base: Any, exponent: Any) -> Any:
    """Returns log(base ** exponent), where 0 ** 0 is 1. Unlike tf.math.xlogy, it has a slope at an exponent of 0."""
    is_one = tf.equal(exponent, 0) & (base <= 0)
    return exponent * tf.log(tf.where_v2(is_one, tf.ones([], base.dtype), base))


def log_complement_power(base: Any, exponent: Any) -> Any:
    """Like `log_power(1 - base, exponent)`, but accurate for a small base."""
    is_one = tf.equal(exponent, 0) & (base >= 1)
    return exponent * tf.log1p(-tf.where_v2(is_one, tf.zeros([], base.dtype), base))
