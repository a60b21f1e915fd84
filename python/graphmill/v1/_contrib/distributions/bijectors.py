"""Invertible functions that know how they change volumes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.distributions.functions import softplus_inverse
from graphmill.v1._contrib.distributions.scalars import logit


class Bijector:
    """A subclass defines `_forward`, `_inverse`, and either or both of the two `_*_log_det_jacobian`."""

    def __init__(
        self,
        graph_parents: Any = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        dtype: Any = None,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str | None = None,
    ) -> None:
        ranks = [rank for rank in (forward_min_event_ndims, inverse_min_event_ndims) if rank is not None]
        if not ranks:
            raise ValueError("A bijector needs forward_min_event_ndims, the number of axes that it couples.")
        self.graph_parents = list(graph_parents or [])
        self.is_constant_jacobian = is_constant_jacobian
        self.validate_args = validate_args
        self.dtype = dtype
        self.forward_min_event_ndims, self.inverse_min_event_ndims = ranks[0], ranks[-1]
        self.name = name or type(self).__name__.lower()

    def forward(self, x: Any, name: str = "forward") -> Any:
        """Returns the function's value."""
        with tf.name_scope(self.name), tf.name_scope(name):
            return self._forward(tf.convert_to_tensor(x, name="x"))

    def inverse(self, y: Any, name: str = "inverse") -> Any:
        """Returns the point at which the function is `y`."""
        with tf.name_scope(self.name), tf.name_scope(name):
            return self._inverse(tf.convert_to_tensor(y, name="y"))

    def forward_log_det_jacobian(self, x: Any, event_ndims: int, name: str = "forward_log_det_jacobian") -> Any:
        """Returns the logarithm of how much the function expands volumes in the last `event_ndims` axes."""
        with tf.name_scope(self.name), tf.name_scope(name):
            x = tf.convert_to_tensor(x, name="x")
            return _over_event(self._forward_log_det_jacobian(x), x, self.forward_min_event_ndims, event_ndims)

    def inverse_log_det_jacobian(self, y: Any, event_ndims: int, name: str = "inverse_log_det_jacobian") -> Any:
        """The same for the inverse function."""
        with tf.name_scope(self.name), tf.name_scope(name):
            y = tf.convert_to_tensor(y, name="y")
            return _over_event(self._inverse_log_det_jacobian(y), y, self.inverse_min_event_ndims, event_ndims)

    def _forward(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _forward.")

    def _inverse(self, y: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _inverse.")

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        if type(self)._inverse_log_det_jacobian is Bijector._inverse_log_det_jacobian:
            raise NotImplementedError(f"{type(self).__name__} defines neither of the two log_det_jacobian methods.")
        return -self._inverse_log_det_jacobian(self._forward(x))

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -self._forward_log_det_jacobian(self._inverse(y))


def _over_event(terms: Any, point: Any, coupled: int, event_ndims: int) -> Any:
    """Sums over the event's axes that the bijector treats one by one. A constant term counts once for each place."""
    if event_ndims < coupled:
        raise ValueError(f"event_ndims must be at least {coupled} for this bijector, but is {event_ndims}.")
    if event_ndims == coupled:
        return tf.convert_to_tensor(terms)
    places = tf.ones(tf.shape(point)[-event_ndims : -coupled or None], point.dtype)
    return tf.reduce_sum(terms * places, list(range(coupled - event_ndims, 0)))


class _Elementwise(Bijector):
    def __init__(self, validate_args: bool = False, name: str | None = None) -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)


class Identity(_Elementwise):
    """y = x."""

    def _forward(self, x: Any) -> Any:
        return x

    def _inverse(self, y: Any) -> Any:
        return y

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.zeros([], x.dtype)


class Exp(_Elementwise):
    """y = exp(x)."""

    def _forward(self, x: Any) -> Any:
        return tf.exp(x)

    def _inverse(self, y: Any) -> Any:
        return tf.log(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return x


class Sigmoid(_Elementwise):
    """y = 1 / (1 + exp(-x))."""

    def _forward(self, x: Any) -> Any:
        return tf.sigmoid(x)

    def _inverse(self, y: Any) -> Any:
        return logit(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log_sigmoid(x) + tf.log_sigmoid(-x)


class Tanh(_Elementwise):
    """y = tanh(x)."""

    def _forward(self, x: Any) -> Any:
        return tf.tanh(x)

    def _inverse(self, y: Any) -> Any:
        return tf.atanh(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return math.log(4) + tf.log_sigmoid(2 * x) + tf.log_sigmoid(-2 * x)


class Softplus(_Elementwise):
    """y = c log(1 + exp(x / c)), where c is `hinge_softness` or else 1."""

    def __init__(self, hinge_softness: Any = None, validate_args: bool = False, name: str = "softplus") -> None:
        super().__init__(validate_args, name)
        self.hinge_softness = hinge_softness
        self._softness = 1.0 if hinge_softness is None else hinge_softness

    def _forward(self, x: Any) -> Any:
        return tf.nn.softplus(x / self._softness) * self._softness

    def _inverse(self, y: Any) -> Any:
        return softplus_inverse(y / self._softness) * self._softness

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log_sigmoid(x / self._softness)


class AffineScalar(_Elementwise):
    """y = scale x + shift."""

    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_scalar"
    ) -> None:
        super().__init__(validate_args, name)
        self.is_constant_jacobian = True
        self.shift, self.scale = shift, scale
        self._offset, self._factor = 0.0 if shift is None else shift, 1.0 if scale is None else scale

    def _forward(self, x: Any) -> Any:
        return x * self._factor + self._offset

    def _inverse(self, y: Any) -> Any:
        return (y - self._offset) / self._factor

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log(tf.abs(tf.convert_to_tensor(self._factor, x.dtype)))


class Permute(Bijector):
    """Reorders the last axis."""

    def __init__(self, permutation: Any, validate_args: bool = False, name: str | None = None) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=1, name=name)
        self.permutation = tf.convert_to_tensor(permutation, name="permutation")

    def _forward(self, x: Any) -> Any:
        return tf.gather(x, self.permutation, axis=-1)

    def _inverse(self, y: Any) -> Any:
        return tf.gather(y, tf.invert_permutation(self.permutation), axis=-1)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.zeros([], x.dtype)


class Invert(Bijector):
    """Another bijector, backwards."""

    def __init__(self, bijector: Bijector, validate_args: bool = False, name: str | None = None) -> None:
        ranks = bijector.inverse_min_event_ndims, bijector.forward_min_event_ndims
        super().__init__(None, bijector.is_constant_jacobian, validate_args, bijector.dtype, *ranks, name)
        self.bijector = bijector

    def _forward(self, x: Any) -> Any:
        return self.bijector.inverse(x)

    def _inverse(self, y: Any) -> Any:
        return self.bijector.forward(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return self.bijector._inverse_log_det_jacobian(x)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return self.bijector._forward_log_det_jacobian(y)


class Chain(Bijector):
    """Several bijectors that keep the rank, of which the last is applied first."""

    def __init__(
        self, bijectors: Sequence[Bijector] | None = None, validate_args: bool = False, name: str | None = None
    ) -> None:
        self.bijectors = list(bijectors or [])
        is_constant = all(bijector.is_constant_jacobian for bijector in self.bijectors)
        rank = max((bijector.forward_min_event_ndims for bijector in self.bijectors), default=0)
        super().__init__(None, is_constant, validate_args, forward_min_event_ndims=rank, name=name)

    def _forward(self, x: Any) -> Any:
        for bijector in reversed(self.bijectors):
            x = bijector.forward(x)
        return x

    def _inverse(self, y: Any) -> Any:
        for bijector in self.bijectors:
            y = bijector.inverse(y)
        return y

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        total = tf.zeros([], x.dtype)
        for bijector in reversed(self.bijectors):
            total += bijector.forward_log_det_jacobian(x, self.forward_min_event_ndims)
            x = bijector.forward(x)
        return total

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        total = tf.zeros([], y.dtype)
        for bijector in self.bijectors:
            total += bijector.inverse_log_det_jacobian(y, self.inverse_min_event_ndims)
            y = bijector.inverse(y)
        return total
