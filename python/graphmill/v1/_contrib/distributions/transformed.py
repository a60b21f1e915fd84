"""The distribution of an invertible function of a random value."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.distributions.bijectors import Identity
from graphmill.v1._distributions.distribution import Distribution


class TransformedDistribution(Distribution):
    """The distribution of `bijector.forward(x)`, where the bijector keeps the shape.

    `batch_shape` and `event_shape` repeat a distribution whose own are scalar, with independent draws.
    """

    def __init__(
        self,
        distribution: Any,
        bijector: Any = None,
        batch_shape: Any = None,
        event_shape: Any = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        arguments = dict(locals())
        self.distribution, self.bijector = distribution, bijector or Identity()
        self._added_batch = _repeats(batch_shape, distribution.batch_shape, "batch_shape")
        self._added_event = _repeats(event_shape, distribution.event_shape, "event_shape")
        kind = distribution.reparameterization_type
        super().__init__(distribution.dtype, kind, validate_args, distribution.allow_nan_stats, arguments, name=name)

    def _batch_shape(self) -> Any:
        return self._added_batch or self.distribution.batch_shape

    def _event_shape(self) -> Any:
        return self._added_event or self.distribution.event_shape

    def _batch_shape_tensor(self) -> Any:
        return self.distribution.batch_shape_tensor()

    def _event_shape_tensor(self) -> Any:
        return self.distribution.event_shape_tensor()

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        if self._added_event and self.distribution.batch_shape.ndims != 0:
            draws = self.distribution.sample([*self._added_event, n], seed)
            draws = tf.transpose(draws, tf.roll(tf.range(tf.rank(draws)), -len(self._added_event), 0))
        else:
            draws = self.distribution.sample([n, *self._added_batch, *self._added_event], seed)
        return self.bijector.forward(draws)

    def _log_prob(self, value: Any) -> Any:
        x, added = self.bijector.inverse(value), len(self._added_event)
        if added:
            # The distribution's own batch must come last, so the event's axes go to the front.
            x += tf.zeros(tf.concat([self.batch_shape_tensor(), self._added_event], 0), x.dtype)
            x = tf.transpose(x, tf.roll(tf.range(tf.rank(x)), added, 0))
        density = tf.reduce_sum(self.distribution.log_prob(x), list(range(added)))
        return density + self.bijector.inverse_log_det_jacobian(value, len(self.event_shape))

    def _cdf(self, value: Any) -> Any:
        if self._added_event:
            raise self._missing("cdf")
        return self.distribution.cdf(self.bijector.inverse(value))


def _repeats(shape: Any, own: Any, what: str) -> list[int]:
    extents = [] if shape is None else tf.get_static_value(tf.convert_to_tensor(shape, tf.int32))
    if extents is None or (len(extents) and own.ndims):
        raise ValueError(f"{what} must be a constant, and needs a distribution whose own is [], not {own}.")
    return [int(extent) for extent in extents]
