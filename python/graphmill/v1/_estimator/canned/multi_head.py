"""Several heads on one model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._estimator.canned.head import Head, training_op
from graphmill.v1._estimator.export_outputs import DEFAULT_SIGNATURE, PredictOutput
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys


def _merged_outputs(specs: Mapping[Any, EstimatorSpec], predictions: Mapping[Any, Any]) -> dict[str, Any]:
    outputs = {DEFAULT_SIGNATURE: next(iter(specs.values())).export_outputs[DEFAULT_SIGNATURE]}
    for name, spec in specs.items():
        for key, output in spec.export_outputs.items():
            outputs[name if key == DEFAULT_SIGNATURE else f"{name}/{key}"] = output
    return {**outputs, "predict": PredictOutput(predictions)}


class MultiHead:
    """Adds up the losses of named heads. Labels go by a head's name, and predictions by (name, key)."""

    def __init__(self, heads: Sequence[Head], weights: Sequence[float]) -> None:
        self._heads = heads
        self._weights = weights
        self.name = "_".join(str(head.name) for head in heads)
        self.logits_dimension = sum(head.logits_dimension for head in heads)

    def create_estimator_spec(
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        train_op_fn: Callable[[Any], Any] | None = None,
    ) -> EstimatorSpec:
        """Returns what a model function returns. `logits` go by name, or else lie side by side."""
        if not isinstance(logits, Mapping):
            pieces = tf.split(logits, [head.logits_dimension for head in self._heads], -1)
            logits = {head.name: piece for head, piece in zip(self._heads, pieces)}
        if labels is not None and not isinstance(labels, Mapping):
            raise ValueError(f"The labels must be a dict by the heads' names, but are {labels!r}.")
        specs = {
            head.name: head.create_estimator_spec(
                features, mode, logits[head.name], labels and labels[head.name], train_op_fn=lambda loss: tf.no_op()
            )
            for head in self._heads
        }
        predictions = {(name, key): value for name, spec in specs.items() for key, value in spec.predictions.items()}
        if mode == ModeKeys.PREDICT:
            return EstimatorSpec(mode, predictions, export_outputs=_merged_outputs(specs, predictions))
        loss = tf.add_n([weight * spec.loss for weight, spec in zip(self._weights, specs.values())])
        if mode == ModeKeys.TRAIN:
            return EstimatorSpec(mode, predictions, loss, training_op(loss, optimizer, train_op_fn))
        metrics = {f"loss/{name}": tf.metrics.mean(spec.loss) for name, spec in specs.items()}
        for spec in specs.values():
            metrics.update(spec.eval_metric_ops)
        return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)


def multi_head(heads: Sequence[Head], head_weights: Sequence[float] | None = None) -> MultiHead:
    """Returns a head whose loss is the weighted sum of these heads' losses."""
    if not heads or not all(head.name for head in heads):
        raise ValueError("multi_head needs one or more heads, each with a name.")
    if head_weights and len(head_weights) != len(heads):
        raise ValueError(f"There are {len(heads)} heads but {len(head_weights)} weights.")
    return MultiHead(tuple(heads), tuple(head_weights or [1.0] * len(heads)))
