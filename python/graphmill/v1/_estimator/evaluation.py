"""Running an evaluation, and the event files that keep its results."""

from __future__ import annotations

import glob
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from graphmill import v1 as tf
from graphmill.v1._estimator.config import RunConfig
from graphmill.v1._estimator.specs import LOSS_METRIC_KEY, EstimatorSpec
from graphmill.v1._loops.evaluation import StopAfterNEvalsHook, evaluate_once

STEP_KEY = "global_step"


class Evaluation(NamedTuple):
    """What there is to run in a graph that was built for evaluating."""

    scaffold: Any
    update: Any
    results: dict[str, Any]
    hooks: list[Any]

    @staticmethod
    def of(spec: EstimatorSpec, hooks: Sequence[Any], steps: int | None) -> Evaluation:
        """Adds the mean loss and the global step to a model's metrics."""
        for key in (LOSS_METRIC_KEY, STEP_KEY):
            if key in spec.eval_metric_ops:
                raise ValueError(f"The Estimator itself reports '{key}'. Give that metric another name.")
        metrics = {**spec.eval_metric_ops, LOSS_METRIC_KEY: tf.metrics.mean(spec.loss)}
        results = {name: metrics[name][0] for name in sorted(metrics)}
        results[STEP_KEY] = tf.train.get_global_step()
        update = tf.group(*tf.nest.flatten([update for _, update in metrics.values()]))
        stopping = [] if steps is None else [StopAfterNEvalsHook(steps, log_progress=True)]
        return Evaluation(spec.scaffold, update, results, [*hooks, *stopping, *spec.evaluation_hooks])

    def run(self, checkpoint_path: Any, config: RunConfig, folder: str) -> dict[str, Any]:
        """Returns the results, after writing them to an event file in the folder."""
        results: dict[str, Any] = evaluate_once(
            checkpoint_path,
            config.evaluation_master,
            self.scaffold,
            self.update,
            final_ops=self.results,
            hooks=self.hooks,
            config=config.session_config,
        )
        write_results(results, folder, checkpoint_path)
        return results


def _summary_values(name: str, result: Any) -> list[Any]:
    if isinstance(result, numbers.Real):
        return [tf.Summary.Value(tag=name, simple_value=float(result))]
    if isinstance(result, np.ndarray):
        return [tf.Summary.Value(tag=name, node_name=name, tensor=tf.make_tensor_proto(result))]
    try:
        values = list(tf.Summary.FromString(result).value)
    except (DecodeError, TypeError):
        tf.logging.warning("The metric '%s' is no number, array or Summary, so TensorBoard will not show it.", name)
        return []
    for index, value in enumerate(values):
        value.tag = f"{name}/{index}"
    return values


def write_results(results: Mapping[str, Any], folder: str, checkpoint_path: Any) -> None:
    """Logs an evaluation's results, and writes them for TensorBoard."""
    step = results[STEP_KEY]
    line = ", ".join(f"{name} = {value!s}" for name, value in sorted(results.items()) if not isinstance(value, bytes))
    tf.logging.info("Saving dict for global step %d: %s", step, line)
    values = [value for name in results if name != STEP_KEY for value in _summary_values(name, results[name])]
    if checkpoint_path:
        path = tf.make_tensor_proto(tf.compat.as_bytes(checkpoint_path))
        values.append(tf.Summary.Value(tag="checkpoint_path", tensor=path))
    writer = tf.summary.FileWriterCache.get(folder)
    writer.add_summary(tf.Summary(value=values), step)
    writer.flush()


def read_results(folder: str, pattern: str) -> dict[int, dict[str, float]]:
    """Returns the numbers in a folder's event files that match the pattern, by step, in order, and by name."""
    results: dict[int, dict[str, float]] = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(os.fspath(folder)), pattern))):
        for event in tf.train.summary_iterator(path):
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    results.setdefault(event.step, {})[value.tag] = value.simple_value
    return dict(sorted(results.items()))
