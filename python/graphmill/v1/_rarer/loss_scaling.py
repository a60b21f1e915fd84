"""Loss scaling, which keeps small float16 gradients from rounding to zero (Micikevicius et al., 2018)."""

from __future__ import annotations

import abc
import functools
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_graph import AutoTrackable
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._train.optimizer import Optimizer


class LossScale(AutoTrackable, abc.ABC):
    """The factor by which the loss is multiplied, and the gradients then divided."""

    @abc.abstractmethod
    def __call__(self) -> Any:
        """Returns the factor, as a float32 scalar."""

    @abc.abstractmethod
    def update(self, grads: Any) -> tuple[Any, Any]:
        """Returns an op that adapts the factor to the unscaled gradients, and whether those should be applied."""

    @abc.abstractmethod
    def get_config(self) -> dict[str, Any]:
        """Returns the arguments that make an equal object."""

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> LossScale:
        """Returns the object that a `get_config` describes."""
        return cls(**config)


class FixedLossScale(LossScale):
    """A factor that never changes."""

    def __init__(self, loss_scale_value: float) -> None:
        if not isinstance(loss_scale_value, (int, float)) or loss_scale_value < 1:
            raise ValueError(f"loss_scale_value must be a Python number of at least 1, but is {loss_scale_value!r}.")
        self._value = float(loss_scale_value)

    def __call__(self) -> Any:
        return tf.constant(self._value)

    def update(self, grads: Any) -> tuple[Any, Any]:
        return tf.no_op(), True

    def get_config(self) -> dict[str, Any]:
        return {"loss_scale_value": self._value}


class DynamicLossScale(LossScale):
    """A factor that shrinks when a gradient overflows, and grows after `increment_period` steps in which none does."""

    def __init__(
        self, initial_loss_scale: float = 2**15, increment_period: int = 2000, multiplier: float = 2.0
    ) -> None:
        self.initial_loss_scale = float(initial_loss_scale)
        self.increment_period = int(increment_period)
        self.multiplier = float(multiplier)
        options = {"trainable": False, "use_resource": True}
        self.current_loss_scale = tf.Variable(self.initial_loss_scale, name="current_loss_scale", **options)
        self.good_steps = tf.Variable(0, name="good_steps", dtype=dtypes.int64, **options)

    def __call__(self) -> Any:
        return self.current_loss_scale

    def update(self, grads: Any) -> tuple[Any, Any]:
        present = [each for each in tf.nest.flatten(grads) if each is not None]
        values = [each.values if isinstance(each, IndexedSlices) else each for each in present]
        are_finite = tf.reduce_all([tf.reduce_all(tf.is_finite(each)) for each in values])
        scale, steps = self.current_loss_scale.read_value(), self.good_steps + 1
        is_due = steps >= self.increment_period
        raised = tf.where(is_due & tf.is_finite(scale * self.multiplier), scale * self.multiplier, scale)
        update = tf.group(
            self.current_loss_scale.assign(tf.where(are_finite, raised, tf.maximum(scale / self.multiplier, 1))),
            self.good_steps.assign(steps * tf.cast(are_finite & ~is_due, dtypes.int64)),
        )
        return update, are_finite

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("initial_loss_scale", "increment_period", "multiplier")}


def _scaled(gradient: Any, factor: Tensor) -> Any:
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(_scaled(gradient.values, factor), gradient.indices, gradient.dense_shape)
    return None if gradient is None else gradient * tf.cast(factor, gradient.dtype.base_dtype)


class MixedPrecisionLossScaleOptimizer(Optimizer):
    """Scales the loss for another optimizer. `loss_scale` is a LossScale, a number or "dynamic"."""

    def __init__(self, opt: Optimizer, loss_scale: Any) -> None:
        if not isinstance(opt, Optimizer):
            raise ValueError(f"opt must be a tf.train.Optimizer, but is {opt!r}.")
        super().__init__(opt._use_locking, opt.get_name())
        self._optimizer = opt
        if not isinstance(loss_scale, LossScale):
            loss_scale = DynamicLossScale() if loss_scale == "dynamic" else FixedLossScale(loss_scale)
        self._loss_scale: LossScale = loss_scale

    def compute_gradients(self, loss: Any, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        """Returns the other optimizer's gradients of the scaled loss, scaled back."""
        factor = convert_to_tensor(self._loss_scale())
        pairs = self._optimizer.compute_gradients(_scaled(self._call_if_callable(loss), factor), *args, **kwargs)
        return [(_scaled(gradient, 1 / factor), variable) for gradient, variable in pairs]

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns an op that adapts the scale, and takes the other optimizer's step unless the scale skips it."""
        pairs = list(grads_and_vars)
        update, should_apply = self._loss_scale.update([gradient for gradient, _ in pairs])
        apply = functools.partial(self._optimizer.apply_gradients, pairs, global_step, name)
        return tf.group(update, apply() if should_apply is True else tf.cond(should_apply, apply, tf.no_op))
