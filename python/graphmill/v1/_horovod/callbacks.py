"""horovod.keras.callbacks."""

from __future__ import annotations

import re
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._horovod.job import size
from graphmill.v1._horovod.keras import allreduce, broadcast_global_variables

_Callback: Any = tf.keras.callbacks.Callback
_backend = tf.keras.backend


class BroadcastGlobalVariablesCallback(_Callback):  # type: ignore[misc]
    """Starts every rank from the root's weights and optimizer state."""

    def __init__(self, root_rank: int, device: str = "") -> None:
        self.root_rank, self.device = root_rank, device

    def on_train_begin(self, logs: Any = None) -> None:
        """Runs the broadcast."""
        self.model._make_train_function()  # Makes the optimizer's slots.
        with tf.device(self.device):
            broadcast_global_variables(self.root_rank)


class MetricAverageCallback(_Callback):  # type: ignore[misc]
    """Averages each epoch's metrics over the ranks, for the callbacks that follow it in the list."""

    def __init__(self, device: str = "") -> None:
        self.device = device

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Replaces the values in `logs`."""
        for name in sorted(logs or ()):
            logs[name] = allreduce(_backend.cast_to_floatx(logs[name]), "metric_" + re.sub(r"\W", "_", name))


class LearningRateScheduleCallback(_Callback):  # type: ignore[misc]
    """Sets the rate to its first value times `multiplier`, a number or a function of the epoch, in a range of epochs.

    Without `staircase`, the function gets fractions of epochs before each batch. `momentum_correction` scales the
    momentum by the change in the rate, for the batch in which it changes (Goyal et al., 2017).
    """

    def __init__(
        self,
        multiplier: float | Callable[[float], float],
        start_epoch: int = 0,
        end_epoch: int | None = None,
        staircase: bool = True,
        momentum_correction: bool = True,
        steps_per_epoch: int | None = None,
        initial_lr: float | None = None,
    ) -> None:
        self.multiplier = multiplier if callable(multiplier) else lambda epoch: multiplier
        self.staircase = staircase or not callable(multiplier)
        self.start_epoch, self.end_epoch = start_epoch, end_epoch
        self.momentum_correction = momentum_correction
        self.steps_per_epoch: Any = steps_per_epoch
        self.initial_lr: Any = initial_lr
        self._epoch = 0
        self._usual_momentum: float | None = None

    def on_train_begin(self, logs: Any = None) -> None:
        """Notes the first rate and the length of an epoch."""
        if self.initial_lr is None:
            self.initial_lr = _backend.get_value(self.model.optimizer.lr)
        if not self.staircase and not self.steps_per_epoch:
            samples, batch_size = self.params.get("samples"), self.params.get("batch_size")
            self.steps_per_epoch = self.params.get("steps") or (samples and batch_size and samples // batch_size)
            if not self.steps_per_epoch:
                raise ValueError(f"{type(self).__name__} cannot tell how long an epoch is. Give it steps_per_epoch.")

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Notes the epoch."""
        self._epoch = epoch

    def on_batch_begin(self, batch: int, logs: Any = None) -> None:
        """Sets the rate, if a change is due."""
        if self._epoch < self.start_epoch or (self.end_epoch is not None and self._epoch >= self.end_epoch):
            return
        if not self.staircase:
            self._set_rate(self._epoch + batch / self.steps_per_epoch)
        elif batch == 0:
            self._set_rate(self._epoch)

    def _set_rate(self, epoch: float) -> None:
        optimizer = self.model.optimizer
        old, new = _backend.get_value(optimizer.lr), self.initial_lr * self.multiplier(epoch)
        _backend.set_value(optimizer.lr, new)
        if self.momentum_correction and old and hasattr(optimizer, "momentum"):
            self._usual_momentum = _backend.get_value(optimizer.momentum)
            _backend.set_value(optimizer.momentum, self._usual_momentum * new / old)

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Puts the momentum back."""
        if self._usual_momentum is not None:
            _backend.set_value(self.model.optimizer.momentum, self._usual_momentum)
            self._usual_momentum = None

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Logs the rate as "lr"."""
        if logs is not None:
            logs["lr"] = _backend.get_value(self.model.optimizer.lr)


class LearningRateWarmupCallback(LearningRateScheduleCallback):
    """Raises the rate in a straight line, from its value divided by the number of ranks to that value."""

    def __init__(
        self,
        warmup_epochs: int = 5,
        momentum_correction: bool = True,
        steps_per_epoch: int | None = None,
        verbose: int = 0,
        initial_lr: float | None = None,
    ) -> None:
        def multiplier(epoch: float) -> float:
            progress: float = (epoch + 1 / self.steps_per_epoch) / warmup_epochs  # The last batch gets the full rate.
            return (1 + progress * (size() - 1)) / size()

        super().__init__(multiplier, 0, warmup_epochs, False, momentum_correction, steps_per_epoch, initial_lr)
        self.verbose = verbose

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Logs the rate, and with `verbose` says when the warm-up is over."""
        super().on_epoch_end(epoch, logs)
        if self.verbose and epoch + 1 == self.end_epoch:
            rate = _backend.get_value(self.model.optimizer.lr)
            print(f"\nEpoch {epoch + 1}: the learning rate has warmed up to {rate:g}.")
