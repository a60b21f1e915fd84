"""The callbacks that steer training: they save it, stop it, or change its learning rate."""

from __future__ import annotations

import inspect
import math
import os
import warnings
from typing import Any

from graphmill.v1._keras.backend.session import get_value, set_value
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.training.callbacks import Callback


class _Monitor(Callback):
    """Watches one value of the logs. In the mode "auto", more is better if its name speaks of accuracy."""

    def __init__(self, monitor: str, mode: str, verbose: int, min_delta: float = 0) -> None:
        if mode not in ("auto", "min", "max"):
            warnings.warn(f"The mode {mode!r} is unknown, so 'auto' is used.", RuntimeWarning, stacklevel=3)
        self.monitor, self.verbose, self.min_delta = monitor, verbose, abs(min_delta)
        seeks_more = mode == "max" or (mode != "min" and ("acc" in monitor or monitor.startswith("fmeasure")))
        self._sign = -1 if seeks_more else 1
        self.best: Any = self._sign * math.inf

    def _current(self, logs: Any) -> Any:
        if self.monitor not in logs:
            message = f"{type(self).__name__} watches {self.monitor!r}, but the logs have only {sorted(logs)}."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return logs.get(self.monitor)

    def _improves(self, current: Any) -> bool:
        return bool(self._sign * current < self._sign * self.best - self.min_delta)

    def _say(self, epoch: int, message: str) -> None:
        if self.verbose:
            print(f"\nEpoch {epoch + 1:05d}: {message}")


@keras_export("callbacks")
class ModelCheckpoint(_Monitor):
    """Saves every `period` epochs, or every `save_freq` samples. `filepath` may hold {epoch} and names of the logs."""

    def __init__(
        self,
        filepath: Any,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        save_weights_only: bool = False,
        mode: str = "auto",
        save_freq: Any = "epoch",
        period: int = 1,
    ) -> None:
        super().__init__(monitor, mode, verbose)
        self.filepath, self.save_best_only, self.save_weights_only = filepath, save_best_only, save_weights_only
        self.save_freq, self.period = save_freq, period
        self._epoch = self._since_saving = 0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Notes the epoch."""
        self._epoch = epoch

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Saves, if enough samples have passed."""
        if self.save_freq != "epoch":
            self._advance(logs["size"], self.save_freq, logs)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Saves, if enough epochs have passed."""
        self._epoch = epoch
        if self.save_freq == "epoch":
            self._advance(1, self.period, logs or {})

    def _advance(self, amount: int, interval: int, logs: Any) -> None:
        self._since_saving += amount
        if self._since_saving < interval:
            return
        self._since_saving = 0
        path, reason = os.fspath(self.filepath).format(epoch=self._epoch + 1, **logs), ""
        if self.save_best_only:
            current = self._current(logs)
            if current is None or not self._improves(current):
                self._say(self._epoch, f"{self.monitor} did not improve from {self.best:.5f}")
                return
            reason, self.best = f"{self.monitor} improved from {self.best:.5f} to {current:.5f}, ", current
        self._say(self._epoch, f"{reason}saving model to {path}")
        has_config = self.model._topology is not None or hasattr(self.model, "_chain")
        (self.model.save if has_config and not self.save_weights_only else self.model.save_weights)(path)


@keras_export("callbacks")
class EarlyStopping(_Monitor):
    """Stops training after `patience` epochs without an improvement of more than `min_delta`."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        super().__init__(monitor, mode, verbose, min_delta)
        self.patience, self.baseline, self.restore_best_weights = patience, baseline, restore_best_weights
        self.wait = self.stopped_epoch = 0
        self.best_weights: Any = None

    def on_train_begin(self, logs: Any = None) -> None:
        """Starts afresh."""
        self.wait = self.stopped_epoch = 0
        self.best = self._sign * math.inf if self.baseline is None else self.baseline

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Decides whether to go on."""
        current = self._current(logs)
        if current is None:
            return
        if self._improves(current):
            self.best, self.wait = current, 0
            self.best_weights = self.model.get_weights() if self.restore_best_weights else None
            return
        self.wait += 1
        if self.wait >= self.patience:
            self.stopped_epoch, self.model.stop_training = epoch, True
            self._say(epoch, "early stopping")
            if self.best_weights is not None:
                self.model.set_weights(self.best_weights)


def _rate_of(model: Any) -> Any:
    if not hasattr(model.optimizer, "lr"):
        raise ValueError("To change the learning rate in a callback, compile with an optimizer of keras.optimizers.")
    return model.optimizer.lr


@keras_export("callbacks")
class ReduceLROnPlateau(_Monitor):
    """Multiplies the learning rate by `factor` after `patience` epochs without improvement."""

    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
        epsilon: float | None = None,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"ReduceLROnPlateau needs a factor below 1, not {factor}.")
        super().__init__(monitor, mode, verbose, min_delta if epsilon is None else epsilon)  # Its older name.
        self.factor, self.patience, self.cooldown, self.min_lr = factor, patience, cooldown, min_lr
        self.on_train_begin()

    def on_train_begin(self, logs: Any = None) -> None:
        """Starts afresh."""
        self.best, self.wait, self.cooldown_counter = self._sign * math.inf, 0, 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Logs the rate, and perhaps lowers it."""
        rate = logs["lr"] = get_value(_rate_of(self.model))
        current = self._current(logs)
        if current is None:
            return
        if self.cooldown_counter:
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self._improves(current):
            self.best, self.wait = current, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience and float(rate) > self.min_lr:
                lower = max(float(rate) * self.factor, self.min_lr)
                set_value(_rate_of(self.model), lower)
                self._say(epoch, f"ReduceLROnPlateau reducing learning rate to {lower}.")
                self.cooldown_counter, self.wait = self.cooldown, 0


@keras_export("callbacks")
class LearningRateScheduler(Callback):
    """Sets the learning rate to `schedule(epoch)`, or `schedule(epoch, rate)`, before each epoch."""

    def __init__(self, schedule: Any, verbose: int = 0) -> None:
        self.schedule, self.verbose = schedule, verbose

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Sets the rate."""
        arguments = [epoch, float(get_value(_rate_of(self.model)))]
        rate = self.schedule(*arguments[: len(inspect.signature(self.schedule).parameters)])
        set_value(_rate_of(self.model), rate)
        if self.verbose:
            print(f"\nEpoch {epoch + 1:05d}: LearningRateScheduler setting learning rate to {rate}.")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Logs the rate."""
        logs["lr"] = get_value(_rate_of(self.model))
