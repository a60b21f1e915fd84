"""The loops over epochs and batches."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from graphmill.v1._keras.names import is_standalone
from graphmill.v1._keras.training.batches import ArrayBatches, Batches
from graphmill.v1._keras.training.callbacks import CallbackList, History, ProgbarLogger
from graphmill.v1._keras.utilities.progress import Progbar


def _size_of(batch: list[Any]) -> int:
    return next((int(array.shape[0]) for array in batch if array is not None), 1)


def _run_epoch(model: Any, mode: str, batches: Batches, callbacks: CallbackList) -> dict[str, Any]:
    """Returns the loss and the metrics over all batches."""
    logs: dict[str, Any] = {}
    loss_sum, seen = 0.0, 0
    counts_steps = mode == "test" and batches.samples is None and not is_standalone()
    for step, batch in enumerate(batches):
        function = model._steps.function(mode)
        if step == 0:
            model.reset_metrics()
        place = {"batch": step, "size": _size_of(batch)}
        callbacks.call(f"on_{mode}_batch_begin", step, dict(place))
        logs = dict(zip(model.metrics_names, function(batch)))
        weight = 1 if counts_steps else place["size"]
        loss_sum, seen = loss_sum + float(logs["loss"]) * weight, seen + weight
        callbacks.call(f"on_{mode}_batch_end", step, place | logs)
        if mode == "train" and model.stop_training:
            break
    else:
        if batches.steps and (step + 1 if seen else 0) < batches.steps:
            warnings.warn(f"The data ran out before {batches.steps} steps. Make it repeat.", stacklevel=2)
            model.stop_training = True
    if is_standalone():  # Programs write its histories as JSON, which has no float32.
        logs = {name: np.float64(value) for name, value in logs.items()}
    return logs | {"loss": np.float64(loss_sum / seen)} if seen else {}


def _callbacks_for(model: Any, given: Any, batches: Batches, verbose: int, **params: Any) -> CallbackList:
    callbacks = CallbackList(given)
    callbacks.set_model(model)
    sizes = {"batch_size": batches.batch_size, "steps": batches.steps, "samples": batches.samples}
    callbacks.set_params({**sizes, "verbose": verbose, "metrics": list(model.metrics_names), **params})
    return callbacks


def fit(
    model: Any, batches: Batches, epochs: range, validation: Batches | None, frequency: Any, given: Any, verbose: int
) -> History:
    """Trains, and validates in each epoch that `frequency` divides or contains."""
    history = model.history = History()
    bars = [ProgbarLogger("steps" if batches.samples is None else "samples")] if verbose else []
    # The bar ends its line before other callbacks print, and the history gets what they add to the logs.
    everyone = [*bars, *(given or ()), history]
    callbacks = _callbacks_for(model, everyone, batches, verbose, epochs=epochs.stop, do_validation=bool(validation))
    if validation is not None:
        callbacks.params["metrics"] += [f"val_{name}" for name in model.metrics_names]
        for callback in everyone if isinstance(validation, ArrayBatches) else ():
            callback.validation_data = validation.arrays  # type: ignore[attr-defined]
        if verbose and batches.samples and validation.samples:
            print(f"Train on {batches.samples} samples, validate on {validation.samples} samples")
    model.stop_training = False
    callbacks.call("on_train_begin", {})
    for epoch in itertools.takewhile(lambda _: not model.stop_training, epochs):
        callbacks.call("on_epoch_begin", epoch, {})
        logs = _run_epoch(model, "train", batches, callbacks)
        if not logs:
            break
        is_due = epoch + 1 in frequency if isinstance(frequency, Container) else (epoch + 1) % frequency == 0
        if validation is not None and is_due:
            logs |= {f"val_{name}": value for name, value in _test(model, validation, callbacks).items()}
        callbacks.call("on_epoch_end", epoch, logs)
    callbacks.call("on_train_end", {})
    return history


def _test(model: Any, batches: Batches, callbacks: CallbackList) -> dict[str, Any]:
    callbacks.call("on_test_begin", {})
    logs = _run_epoch(model, "test", batches, callbacks)
    if not logs:
        raise ValueError("There is nothing to evaluate: the data has no samples.")
    callbacks.call("on_test_end", logs)
    return logs


class _TestProgress(ProgbarLogger):
    def on_test_begin(self, logs: Any = None) -> None:
        self._start_bar()

    on_test_batch_end = ProgbarLogger.on_batch_end

    def on_test_end(self, logs: Any = None) -> None:
        self.on_epoch_end(0, logs)


def evaluate(model: Any, batches: Batches, given: Any, verbose: int) -> list[Any]:
    """Returns the loss and the metrics."""
    bars = [_TestProgress("steps" if batches.samples is None else "samples")] if verbose else []
    return list(_test(model, batches, _callbacks_for(model, [*bars, *(given or ())], batches, verbose)).values())


def _predictions(model: Any, batches: Batches, callbacks: CallbackList, bar: Progbar) -> Iterator[list[Any]]:
    for step, batch in enumerate(batches):
        place = {"batch": step, "size": _size_of(batch)}
        callbacks.call("on_predict_batch_begin", step, dict(place))
        outputs = model._steps.function("predict")(batch)
        callbacks.call("on_predict_batch_end", step, {**place, "outputs": outputs})
        bar.add(1 if batches.samples is None else place["size"])
        yield outputs


def predict(model: Any, batches: Batches, given: Any, verbose: int) -> list[Any]:
    """Returns an array for each output."""
    callbacks = _callbacks_for(model, given, batches, verbose)
    bar = Progbar(batches.samples or batches.steps, verbose=verbose, unit_name="sample" if batches.samples else "step")
    callbacks.call("on_predict_begin", {})
    parts = list(zip(*_predictions(model, batches, callbacks, bar)))
    callbacks.call("on_predict_end", {})
    return [np.concatenate(list(map(np.atleast_1d, pieces))) for pieces in parts]
