"""Batch renormalization (Ioffe, 2017), which corrects a small batch's statistics towards their running values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._layers.decisions import smart_cond
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._train.moving_averages import assign_moving_average

_LIMITS = ("rmax", "rmin", "dmax")


class _RunningValue:
    """A moving average that starts at zero, and the total weight of the values in it so far."""

    def __init__(self, add_variable: Callable[..., Any], name: str, shape: Any) -> None:
        self._average = add_variable(name, shape, ZEROS)
        self._weight = add_variable(f"{name}_weight", (), ZEROS)

    def completed_by(self, value: Any) -> Any:
        return self._average + (1 - self._weight) * value

    def updated(self, value: Any, decay: Any) -> Any:
        average = assign_moving_average(self._average, value, decay, zero_debias=False)
        return average / assign_moving_average(self._weight, 1.0, decay, zero_debias=False)


class Renormalization:
    """The extra state and arithmetic of a BatchNormalization with `renorm`."""

    def __init__(self, clipping: Mapping[str, Any] | None, momentum: Any) -> None:
        self._clipping = dict(clipping or {})
        self._momentum = momentum
        if not set(self._clipping) <= set(_LIMITS):
            raise ValueError(f"renorm_clipping may have the keys {_LIMITS}, but has {sorted(self._clipping)}.")

    def build(self, add_variable: Callable[..., Any], shape: Any) -> None:
        """Makes the variables, through `add_variable(name, shape, initializer)`."""
        self._mean = _RunningValue(add_variable, "renorm_mean", shape)
        self._stddev = _RunningValue(add_variable, "renorm_stddev", shape)

    def apply(self, mean: Any, variance: Any, epsilon: float, training: Any) -> tuple[Any, Any]:
        """Returns the correction's factor and shift, and the mean and variance that the moving averages follow.

        Computing the second pair updates the running values.
        """
        stddev = tf.sqrt(variance + epsilon)
        running_stddev = self._stddev.completed_by(stddev)
        factor, shift = stddev / running_stddev, (mean - self._mean.completed_by(mean)) / running_stddev
        largest, smallest, widest = map(self._clipping.get, _LIMITS)
        if smallest is not None:
            factor = tf.maximum(factor, smallest)
        if largest is not None:
            factor = tf.minimum(factor, largest)
        if widest is not None:
            shift = tf.clip_by_value(shift, -widest, widest)

        def update() -> tuple[Any, Any]:
            new_stddev = self._stddev.updated(stddev, self._momentum)
            return self._mean.updated(mean, self._momentum), tf.square(new_stddev) - epsilon

        with tf.control_dependencies([factor, shift]):
            tracked = smart_cond(training, update, lambda: (mean, variance))
        return (tf.stop_gradient(factor), tf.stop_gradient(shift)), tracked
