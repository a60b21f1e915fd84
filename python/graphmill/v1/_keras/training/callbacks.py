"""The base of callbacks, and those that report on training."""

from __future__ import annotations

import csv
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.utilities.progress import Progbar


@keras_export("callbacks")
class Callback:
    """A subclass overrides the hooks that it needs. `logs` holds the loss and the metrics by name."""

    model: Any = None
    params: Any = None
    validation_data: Any = None

    def set_params(self, params: Any) -> None:
        """Receives the numbers of epochs, samples and steps, and the metrics' names."""
        self.params = params

    def set_model(self, model: Any) -> None:
        """Receives the model."""
        self.model = model

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        """Calls `on_batch_begin`."""
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        """Calls `on_batch_end`."""
        self.on_batch_end(batch, logs)

    def _at_epoch(self, epoch: int, logs: Any = None) -> None:
        """Called with the number of an epoch."""

    def _at_step(self, batch: int, logs: Any = None) -> None:
        """Called with the number of a batch."""

    def _at_edge(self, logs: Any = None) -> None:
        """Called at the start or the end of a loop."""

    on_epoch_begin: Any = _at_epoch
    on_epoch_end: Any = _at_epoch
    on_batch_begin: Any = _at_step
    on_batch_end: Any = _at_step
    on_test_batch_begin: Any = _at_step
    on_test_batch_end: Any = _at_step
    on_predict_batch_begin: Any = _at_step
    on_predict_batch_end: Any = _at_step
    on_train_begin: Any = _at_edge
    on_train_end: Any = _at_edge
    on_test_begin: Any = _at_edge
    on_test_end: Any = _at_edge
    on_predict_begin: Any = _at_edge
    on_predict_end: Any = _at_edge


@keras_export("callbacks")
class CallbackList:
    """Passes each hook on to several callbacks."""

    def __init__(self, callbacks: Iterable[Any] | None = None) -> None:
        self.callbacks = list(callbacks or ())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.callbacks)

    def __getattr__(self, hook: str) -> Any:
        if not hook.startswith("on_"):
            raise AttributeError(hook)
        return lambda *args, logs=None: self.call(hook, *args, *([] if logs is None else [logs]))

    def append(self, callback: Any) -> None:
        """Adds a callback."""
        self.callbacks.append(callback)

    def set_params(self, params: Any) -> None:
        """Gives each callback the parameters."""
        self.params = params
        self.call("set_params", params)

    def set_model(self, model: Any) -> None:
        """Gives each callback the model."""
        self.call("set_model", model)

    def call(self, hook: str, *args: Any) -> None:
        """Calls a hook of each callback."""
        for callback in self.callbacks:
            getattr(callback, hook)(*args)


@keras_export("callbacks")
class History(Callback):
    """Keeps each epoch's logs in `history`, as a list for each name."""

    def __init__(self) -> None:
        self.epoch: list[int] = []
        self.history: dict[str, list[Any]] = {}

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Appends the logs."""
        self.epoch.append(epoch)
        for name, value in (logs or {}).items():
            self.history.setdefault(name, []).append(value)


@keras_export("callbacks")
class BaseLogger(Callback):
    """Counts the epoch's samples in `seen`, and sums its loss over them in `totals`."""

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Starts from zero."""
        self.seen, self.totals = 0, {"loss": 0.0}

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Counts a batch."""
        if hasattr(self, "totals"):  # A subclass may have replaced `on_epoch_begin`.
            self.seen += logs["size"]
            self.totals["loss"] += logs["loss"] * logs["size"]


@keras_export("callbacks")
class ProgbarLogger(Callback):
    """Prints a bar that counts "samples" or "steps"."""

    def __init__(self, count_mode: str = "samples", stateful_metrics: Iterable[str] | None = None) -> None:
        if count_mode not in ("samples", "steps"):
            raise ValueError(f"count_mode must be 'samples' or 'steps', not {count_mode!r}.")
        self._count_mode, self._stateful = count_mode, list(stateful_metrics or ())

    def _start_bar(self) -> None:
        """Starts a new line."""
        self.seen, self.target = 0, self.params[self._count_mode]
        self.progbar = Progbar(self.target, verbose=self.params["verbose"], unit_name=self._count_mode[:-1])

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Starts the epoch's bar."""
        if self.params["epochs"] > 1 or is_standalone():
            print(f"Epoch {epoch + 1}/{self.params['epochs']}")
        self._start_bar()

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Advances the bar. Metrics are already means over the epoch; the loss is this batch's."""
        self.seen += logs["size"] if self._count_mode == "samples" else 1
        values = [(name, value) for name, value in logs.items() if name not in ("batch", "size")]
        self.progbar.stateful_metrics = {*self._stateful, *(name for name, _ in values[1:])}
        if self.target is None or self.seen < self.target:
            self.progbar.update(self.seen, values)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Ends the line with the epoch's results."""
        self.progbar.stateful_metrics, self.progbar.target = set(logs), self.seen
        self.progbar.update(self.seen, logs.items())


@keras_export("callbacks")
class CSVLogger(Callback):
    """Writes each epoch's logs as a row of a file."""

    def __init__(self, filename: Any, separator: str = ",", append: bool = False) -> None:
        self.filename, self.sep, self.append = filename, separator, append

    def on_train_begin(self, logs: Any = None) -> None:
        """Empties the file, unless rows are to be appended."""
        self.keys: list[str] | None = None
        open(self.filename, "a" if self.append else "w").close()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        """Writes a row."""
        self.keys = self.keys or sorted(logs)
        with open(self.filename, "a", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=self.sep)
            if not os.path.getsize(self.filename):
                writer.writerow(["epoch", *self.keys])
            values = (logs.get(key, "NA") for key in self.keys)
            writer.writerow([epoch, *(np.asarray(value).tolist() if np.ndim(value) else value for value in values)])


@keras_export("callbacks")
class LambdaCallback(Callback):
    """Makes hooks of functions."""

    def __init__(
        self,
        on_epoch_begin: Any = None,
        on_epoch_end: Any = None,
        on_batch_begin: Any = None,
        on_batch_end: Any = None,
        on_train_begin: Any = None,
        on_train_end: Any = None,
        **kwargs: Any,
    ) -> None:
        hooks = {name: hook for name, hook in locals().items() if name.startswith("on_") and hook is not None}
        vars(self).update(hooks, **kwargs)


@keras_export("callbacks")
class TerminateOnNaN(Callback):
    """Stops training when the loss is no longer a finite number."""

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        """Checks the loss."""
        if not math.isfinite(logs["loss"]):
            print(f"Batch {batch}: Invalid loss, terminating training")
            self.model.stop_training = True
