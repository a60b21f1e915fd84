"""What `train_and_evaluate` exports after an evaluation."""

from __future__ import annotations

import abc
import os
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.evaluation import read_results
from graphmill.v1._estimator.exporting import versions_in
from graphmill.v1._estimator.specs import LOSS_METRIC_KEY

Results = Mapping[str, Any]


class Exporter(abc.ABC):
    """Decides whether to export a checkpoint that was just evaluated."""

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """The name of its folder under `model_dir/export`."""

    @abc.abstractmethod
    def export(
        self, estimator: Any, export_path: str, checkpoint_path: str, eval_result: Results, is_the_final_export: bool
    ) -> Any:
        """Returns the path of the export, or None if it makes none."""


def keep_newest(base: Any, count: int | None) -> None:
    """Deletes all but the newest exports in a folder. None keeps them all."""
    for name in [] if count is None else versions_in(os.fsdecode(base))[:-count]:
        tf.gfile.DeleteRecursively(os.path.join(os.fsdecode(base), name))


class LatestExporter(Exporter):
    """Exports after each evaluation, and keeps the newest `exports_to_keep`."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Any,
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if exports_to_keep is not None and exports_to_keep <= 0:
            raise ValueError(f"exports_to_keep must be positive or None, but is {exports_to_keep}.")
        self._name = name
        self._arguments = (serving_input_receiver_fn, assets_extra, as_text)
        self._exports_to_keep = exports_to_keep

    @property
    def name(self) -> str:
        """The name of its folder under `model_dir/export`."""
        return self._name

    def export(
        self, estimator: Any, export_path: str, checkpoint_path: str, eval_result: Results, is_the_final_export: bool
    ) -> Any:
        """Returns the path of the export, or None if it makes none."""
        if not self._wants(estimator, eval_result, is_the_final_export):
            return None
        path = estimator.export_saved_model(export_path, *self._arguments, checkpoint_path=checkpoint_path)
        keep_newest(export_path, self._exports_to_keep)
        return path

    def _wants(self, estimator: Any, results: Results, is_final: bool) -> bool:
        return True


class FinalExporter(LatestExporter):
    """Exports once, when training has reached its `max_steps`."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Any,
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, None)

    def _wants(self, estimator: Any, results: Results, is_final: bool) -> bool:
        return is_final


def _loss_is_smaller(best_eval_result: Results, current_eval_result: Results) -> bool:
    return bool(current_eval_result[LOSS_METRIC_KEY] < best_eval_result[LOSS_METRIC_KEY])


class BestExporter(LatestExporter):
    """Exports a model that `compare_fn(best_eval_result, current_eval_result)` finds better than all before it.

    Those include the results of earlier runs, in the event files that match the pattern under `model_dir`.
    """

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Any = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[..., bool] = _loss_is_smaller,
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if not callable(compare_fn):
            raise ValueError(f"compare_fn must be a function of two results, but is {compare_fn!r}.")
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self._event_file_pattern = event_file_pattern
        self._compare_fn = compare_fn
        self._model_dir = None
        self._best: Results | None = None

    def _wants(self, estimator: Any, results: Results, is_final: bool) -> bool:
        if self._model_dir != estimator.model_dir:
            self._model_dir, self._best = estimator.model_dir, None
            pattern = self._event_file_pattern
            earlier = read_results(estimator.model_dir, pattern) if pattern else {}
            # The files already hold these results, which would otherwise have to beat themselves.
            earlier.pop(results.get("global_step", -1), None)
            for result in earlier.values():
                self._is_new_best(result)
        return self._is_new_best(results)

    def _is_new_best(self, results: Results) -> bool:
        if self._best is not None and not self._compare_fn(best_eval_result=self._best, current_eval_result=results):
            return False
        self._best = results
        return True
