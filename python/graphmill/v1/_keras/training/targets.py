"""A model's targets and sample weights, and the loss and metrics that compare its outputs with them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._keras.training import losses, metric_functions
from graphmill.v1._keras.training.metrics import METRICS, Mean, MeanMetricWrapper, Metric
from graphmill.v1._keras.training.weighting import weighted

_SHORT_NAMES = {"accuracy": "acc", "acc": "acc", "crossentropy": "ce", "ce": "ce"}


class Compilation(NamedTuple):
    """The arguments of `compile`."""

    loss: Any
    metrics: Any
    loss_weights: Any
    sample_weight_mode: Any
    weighted_metrics: Any
    target_tensors: Any
    session_options: Mapping[str, Any]


def for_each_output(value: Any, names: Sequence[str], what: str) -> list[Any]:
    """Returns an entry for each output, from one for all, a list, or a dict by name."""
    if isinstance(value, Mapping) and "class_name" not in value:
        if unknown := sorted(set(value) - set(names)):
            raise ValueError(f"Unknown entries in {what} dictionary: {unknown}. The outputs are {list(names)}.")
        return [value.get(name) for name in names]
    if not isinstance(value, (list, tuple)):
        return [value] * len(names)
    if len(value) != len(names):
        raise ValueError(
            f"A list of {what} needs an entry for each of the outputs {list(names)}, but has {len(value)}."
        )
    return list(value)


def _metrics_for_each_output(metrics: Any, names: Sequence[str]) -> list[list[Any]]:
    if isinstance(metrics, str) or callable(metrics):
        raise TypeError(f"`metrics` must be a list or a dict, such as [{metrics!r}].")
    if not isinstance(metrics, Mapping) and not any(isinstance(entry, (list, tuple)) for entry in metrics or ()):
        return [list(metrics or ())] * len(names)
    entries = for_each_output(metrics, names, "metrics")
    return [list(entry) if isinstance(entry, (list, tuple)) else [entry] if entry else [] for entry in entries]


class Target:
    """What one output is compared with, and how."""

    def __init__(self, name: str, position: int, output: Any, loss: Any, mode: str | None, given: Any) -> None:
        if mode not in (None, "temporal"):
            raise ValueError(f"sample_weight_mode must be None or 'temporal', not {mode!r}.")
        self.name, self.position, self.shape = name, position, output.shape
        self.loss = losses.LOSSES.get(loss)
        self.loss_function = getattr(self.loss, "fn", self.loss)
        self.has_own_loss = not getattr(self.loss_function, "__module__", "").startswith("graphmill.")
        self.is_fed = given is None or given.op.type == "Placeholder"
        free_shape = None if output.shape.ndims is None else [None] * output.shape.ndims
        self.tensor = tf.placeholder(output.dtype.base_dtype, free_shape, f"{name}_target") if given is None else given
        rank = 2 if mode else 1
        self.weight = tf.placeholder_with_default(
            tf.ones([1] * rank, floatx()), [None] * rank, f"{name}_sample_weights"
        )
        self.factor: Any = 1.0
        self.metrics: list[tuple[str, Any, bool]] = []  # Each with its name, and whether it takes the weights.

    def admit_rank(self, rank: int) -> None:
        """Lets the placeholder take what the program's own loss may want: a dummy, or labels of any shape."""
        if self.has_own_loss and self.tensor.shape.ndims not in (None, rank):
            self.tensor._shape = tf.TensorShape(None)

    def add_metric(self, identifier: Any, is_weighted: bool, prefix: str, taken: list[str]) -> None:
        """Adds a metric, under a name that is not yet taken."""
        name = _SHORT_NAMES.get(identifier) if isinstance(identifier, str) else None
        metric = METRICS.get(identifier) if name is None else self._fitting(name)
        name = name or getattr(metric, "name", None) or getattr(metric, "__name__", type(metric).__name__)
        name = stem = f"{prefix}{'weighted_' if is_weighted and not isinstance(metric, Metric) else ''}{name}"
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{stem}_{repeats}"
        taken.append(name)
        if not isinstance(metric, Metric):
            metric = MeanMetricWrapper(metric, name)
        elif prefix:
            metric = type(metric).from_config(metric.get_config())  # Each output needs its own counts.
        self.metrics.append((name, metric, is_weighted))

    def _fitting(self, short_name: str) -> Any:
        """Returns the kind of accuracy or cross-entropy that suits the output and its loss."""
        kind = "categorical"
        if self.loss_function is losses.sparse_categorical_crossentropy:
            kind = "sparse_categorical"
        elif self.shape[-1].value == 1 or self.loss_function is losses.binary_crossentropy:
            kind = "binary"
        is_accuracy = short_name == "acc"
        return getattr(metric_functions, f"{kind}_accuracy") if is_accuracy else getattr(losses, f"{kind}_crossentropy")

    def loss_for(self, output: Any) -> Any:
        """Returns the scalar loss."""
        mask = _mask_of(output)
        weight = self.weight if mask is None else weighted(mask, self.weight)[0]
        if isinstance(self.loss, losses.Loss):
            return tf.reduce_mean(self.loss(self.tensor, output, weight))
        loss = tf.reduce_mean(weighted(self.loss(self.tensor, output), weight)[0])
        if not is_standalone():
            return loss
        # Standalone Keras averages over what counts, and not over all.
        shares = [tf.not_equal(self.weight, 0), *([] if mask is None else [mask])]
        for share in shares:
            loss /= tf.reduce_mean(tf.cast(share, loss.dtype))
        return loss

    def metrics_for(self, output: Any) -> list[Any]:
        """Returns the metrics' results, which count this batch."""
        mask = _mask_of(output)
        weight = self.weight if mask is None else weighted(mask, self.weight)[0]
        results = []
        for _, metric, is_weighted in self.metrics:
            given = weight if is_weighted else mask
            results.append(metric(self.tensor, output, **({} if given is None else {"sample_weight": given})))
        return results


def _mask_of(output: Any) -> Any:
    mask = getattr(output, "_keras_mask", None)
    return None if mask is None else tf.cast(mask, output.dtype.base_dtype)


class Targets:
    """The targets of all outputs that have a loss."""

    def __init__(self, names: Sequence[str], outputs: Sequence[Any], choices: Compilation) -> None:
        loss, factors, modes, given = (
            for_each_output(getattr(choices, what) if what != "loss" else choices.loss or None, names, what)
            for what in ("loss", "loss_weights", "sample_weight_mode", "target_tensors")
        )
        plain, weighed = (_metrics_for_each_output(each, names) for each in (choices.metrics, choices.weighted_metrics))
        self.each = [
            Target(name, at, outputs[at], loss[at], modes[at], given[at])
            for at, name in enumerate(names)
            if loss[at] is not None
        ]
        self.loss_means = [Mean(f"{target.name}_loss") for target in self.each] if len(names) > 1 else []
        self.names = ["loss", *(mean.name for mean in self.loss_means)]
        for target in self.each:
            at = target.position
            target.factor = 1.0 if factors[at] is None else factors[at]
            for is_weighted, identifiers in enumerate((plain[at], weighed[at])):
                for identifier in identifiers:
                    target.add_metric(identifier, bool(is_weighted), f"{target.name}_" * (len(names) > 1), self.names)
        self.fed = [target for target in self.each if target.is_fed]
        self.tensors = [target.tensor for target in self.each]
        self.weights = [target.weight for target in self.each]
