"""The base class of probability distributions."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._distributions.divergence import kl_divergence
from graphmill.v1._distributions.hooks import DistributionHooks
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import constant, constant_value, convert_to_tensor, is_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import TensorLike


class ReparameterizationType:
    """Says whether gradients flow from a distribution's samples to its parameters."""

    def __init__(self, rep_type: str) -> None:
        self._rep_type = rep_type

    def __repr__(self) -> str:
        return f"<Reparameterization Type: {self._rep_type}>"


FULLY_REPARAMETERIZED = ReparameterizationType("FULLY_REPARAMETERIZED")
NOT_REPARAMETERIZED = ReparameterizationType("NOT_REPARAMETERIZED")

_Route = Callable[..., Any]


class Distribution(DistributionHooks):
    """A batch of independent distributions. A sample has the shape `sample_shape + batch_shape + event_shape`.

    A subclass implements a public method by defining it with a leading underscore and no `name`: `_log_prob(value)`,
    `_mean()`, `_batch_shape()` and so on, and `_sample_n(n, seed)` for `sample`. Of a function and its logarithm, and
    of variance and stddev, one is enough, and the survival functions follow from the cdf.
    """

    def __init__(
        self,
        dtype: Any,
        reparameterization_type: ReparameterizationType,
        validate_args: bool,
        allow_nan_stats: bool,
        parameters: Mapping[str, Any] | None = None,
        graph_parents: Sequence[Any] | None = None,
        name: str | None = None,
    ) -> None:
        self._graph_parents = list(graph_parents or [])
        for position, parent in enumerate(self._graph_parents):
            if not is_tensor(parent):
                raise ValueError(f"graph_parents must hold tensors, but item {position} is {parent!r}.")
        self._dtype = dtype
        self._reparameterization_type = reparameterization_type
        self._validate_args = validate_args
        self._allow_nan_stats = allow_nan_stats
        self._parameters = parameters or {}
        with name_scope(name or type(self).__name__) as scope:
            self._name = scope

    @classmethod
    def param_shapes(cls, sample_shape: TensorLike, name: str = "DistributionParamShapes") -> dict[str, Tensor]:
        """Returns the shape that each parameter needs for `sample()` to have the shape `sample_shape`."""
        with name_scope(name, values=[sample_shape]):
            return cls._param_shapes(sample_shape)

    @classmethod
    def param_static_shapes(cls, sample_shape: Any) -> dict[str, TensorShape]:
        """Like `param_shapes`, with TensorShapes."""
        extents = constant_value(sample_shape) if is_tensor(sample_shape) else sample_shape
        if not as_shape(extents).is_fully_defined():
            raise ValueError(f"param_static_shapes needs a shape that is fully known, but got {sample_shape}.")
        shapes = cls.param_shapes(as_shape(extents).as_list())
        return {parameter: TensorShape(constant_value(shape)) for parameter, shape in shapes.items()}

    @property
    def name(self) -> str:
        """The scope of the operations that this distribution builds."""
        return self._name

    @property
    def dtype(self) -> Any:
        """The dtype of samples."""
        return self._dtype

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that it was made with."""
        return {key: value for key, value in self._parameters.items() if key != "self" and not key.startswith("__")}

    @property
    def reparameterization_type(self) -> ReparameterizationType:
        """FULLY_REPARAMETERIZED if samples have gradients with respect to the parameters."""
        return self._reparameterization_type

    @property
    def allow_nan_stats(self) -> bool:
        """Whether a statistic that is undefined gives NaN. Otherwise it raises InvalidArgumentError."""
        return self._allow_nan_stats

    @property
    def validate_args(self) -> bool:
        """Whether each run checks parameters and values."""
        return self._validate_args

    @property
    def batch_shape(self) -> TensorShape:
        """The static shape of the batch of independent distributions."""
        return as_shape(self._batch_shape())

    @property
    def event_shape(self) -> TensorShape:
        """The static shape of one draw from one distribution."""
        return as_shape(self._event_shape())

    def copy(self, **override_parameters_kwargs: Any) -> Distribution:
        """Returns a distribution of the same class, with some arguments replaced."""
        return type(self)(**{**self.parameters, **override_parameters_kwargs})

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """Returns the batch shape as an int32 vector."""
        with self._name_scope(name):
            return _shape_vector(self.batch_shape, self._batch_shape_tensor, "batch_shape")

    def event_shape_tensor(self, name: str = "event_shape_tensor") -> Tensor:
        """Returns the event shape as an int32 vector."""
        with self._name_scope(name):
            return _shape_vector(self.event_shape, self._event_shape_tensor, "event_shape")

    def is_scalar_batch(self, name: str = "is_scalar_batch") -> Tensor:
        """Returns a bool tensor that says whether the batch shape is []."""
        with self._name_scope(name):
            return _is_scalar(self.batch_shape, self.batch_shape_tensor)

    def is_scalar_event(self, name: str = "is_scalar_event") -> Tensor:
        """Returns a bool tensor that says whether the event shape is []."""
        with self._name_scope(name):
            return _is_scalar(self.event_shape, self.event_shape_tensor)

    def sample(self, sample_shape: TensorLike = (), seed: int | None = None, name: str = "sample") -> Tensor:
        """Draws `sample_shape` events from each distribution of the batch. A number stands for a vector's length."""
        with self._name_scope(name, [sample_shape]):
            extents = convert_to_tensor(sample_shape, dtypes.int32, name="sample_shape")
            if (extents.shape.ndims or 0) > 1:
                raise ValueError(f"sample_shape must be a number or a vector, but its own shape is {extents.shape}.")
            extents = tf.reshape(extents, [-1], name="sample_extents")
            draws = self._sample_n(tf.reduce_prod(extents), seed)
            samples: Tensor = tf.reshape(draws, tf.concat([extents, tf.shape(draws)[1:]], 0))
            if extents.shape.is_fully_defined():
                leading = TensorShape([None] * int(extents.shape[0]))
                samples.set_shape(leading.concatenate(self.batch_shape).concatenate(self.event_shape))
            return samples

    def log_prob(self, value: TensorLike, name: str = "log_prob") -> Tensor:
        """Returns the logarithm of the density, or of the mass, at `value`."""
        return self._at(value, name, self._log_prob, lambda x: tf.log(self._prob(x)))

    def prob(self, value: TensorLike, name: str = "prob") -> Tensor:
        """Returns the density, or the mass, at `value`."""
        return self._at(value, name, self._prob, lambda x: tf.exp(self._log_prob(x)))

    def log_cdf(self, value: TensorLike, name: str = "log_cdf") -> Tensor:
        """Returns log P(X <= value)."""
        return self._at(value, name, self._log_cdf, lambda x: tf.log(self._cdf(x)))

    def cdf(self, value: TensorLike, name: str = "cdf") -> Tensor:
        """Returns P(X <= value)."""
        return self._at(value, name, self._cdf, lambda x: tf.exp(self._log_cdf(x)))

    def log_survival_function(self, value: TensorLike, name: str = "log_survival_function") -> Tensor:
        """Returns log P(X > value)."""
        return self._at(
            value,
            name,
            self._log_survival_function,
            lambda x: tf.log(self._survival_function(x)),
            lambda x: tf.log1p(-self.cdf(x)),
        )

    def survival_function(self, value: TensorLike, name: str = "survival_function") -> Tensor:
        """Returns P(X > value)."""
        return self._at(
            value,
            name,
            self._survival_function,
            lambda x: tf.exp(self._log_survival_function(x)),
            lambda x: 1.0 - self.cdf(x),
        )

    def quantile(self, value: TensorLike, name: str = "quantile") -> Tensor:
        """Returns the point at which the cdf is `value`."""
        return self._at(value, name, self._quantile)

    def entropy(self, name: str = "entropy") -> Tensor:
        """Returns the entropy in nats."""
        return self._statistic(name, self._entropy)

    def mean(self, name: str = "mean") -> Tensor:
        """Returns the expected value."""
        return self._statistic(name, self._mean)

    def mode(self, name: str = "mode") -> Tensor:
        """Returns the most likely value."""
        return self._statistic(name, self._mode)

    def variance(self, name: str = "variance") -> Tensor:
        """Returns the variance of each element of an event."""
        return self._statistic(name, self._variance, lambda: tf.square(self._stddev()))

    def stddev(self, name: str = "stddev") -> Tensor:
        """Returns the standard deviation of each element of an event."""
        return self._statistic(name, self._stddev, lambda: tf.sqrt(self._variance()))

    def covariance(self, name: str = "covariance") -> Tensor:
        """Returns the covariance matrix of events that are vectors."""
        return self._statistic(name, self._covariance)

    def cross_entropy(self, other: Distribution, name: str = "cross_entropy") -> Tensor:
        """Returns the expected value of `-other.log_prob(X)`."""
        return self._statistic(name, lambda: self._cross_entropy(other))

    def kl_divergence(self, other: Distribution, name: str = "kl_divergence") -> Tensor:
        """Returns KL(self || other)."""
        return self._statistic(name, lambda: self._kl_divergence(other))

    def __str__(self) -> str:
        shapes = {"batch_shape": self.batch_shape, "event_shape": self.event_shape}
        known = "".join(f", {label}={shape}" for label, shape in shapes.items() if shape.ndims is not None)
        return f'tfp.distributions.{type(self).__name__}("{self.name}"{known}, dtype={self._dtype_name()})'

    def __repr__(self) -> str:
        return (
            f"<tfp.distributions.{type(self).__name__} '{self.name}' batch_shape={self.batch_shape} "
            f"event_shape={self.event_shape} dtype={self._dtype_name()}>"
        )

    def _dtype_name(self) -> str:
        return "?" if self.dtype is None else dtypes.as_dtype(self.dtype).name

    @contextlib.contextmanager
    def _name_scope(self, name: str | None = None, values: Sequence[Any] | None = None) -> Iterator[str]:
        tensors = [*(values or []), *self._graph_parents]
        with name_scope(self.name, values=tensors), name_scope(name, "op") as scope:
            yield scope

    def _at(self, value: TensorLike, name: str, *routes: _Route) -> Tensor:
        with self._name_scope(name, [value]):
            return _first_implemented(routes, convert_to_tensor(value, name="value", preferred_dtype=self.dtype))

    def _statistic(self, name: str, *routes: _Route) -> Tensor:
        with self._name_scope(name):
            return _first_implemented(routes)

    def _kl_divergence(self, other: Distribution) -> Any:
        return kl_divergence(self, other, allow_nan_stats=self.allow_nan_stats)

    def _cross_entropy(self, other: Distribution) -> Any:
        return self.entropy() + self._kl_divergence(other)


def _first_implemented(routes: Sequence[_Route], *arguments: Tensor) -> Tensor:
    """Tries each way to a result in turn. If there is none, the first one says what is missing."""
    refusals = []
    for route in routes:
        try:
            result: Tensor = route(*arguments)
        except NotImplementedError as refusal:
            refusals.append(refusal)
        else:
            return result
    raise refusals[0]


def _shape_vector(static: TensorShape, dynamic: Callable[[], Any], name: str) -> Tensor:
    if static.is_fully_defined():
        return constant(np.array(static.as_list(), np.int32), name=name)
    return convert_to_tensor(dynamic(), name=name)


def _is_scalar(static: TensorShape, dynamic: Callable[[], Tensor]) -> Tensor:
    return convert_to_tensor(tf.equal(tf.size(dynamic()), 0) if static.ndims is None else static.ndims == 0)
