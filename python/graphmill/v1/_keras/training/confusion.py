"""The metrics that count right and wrong answers."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import epsilon
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.training.metrics import Metric
from graphmill.v1._keras.training.weighting import weighted, with_equal_ranks

# By the name of a count: the label and the answer that it counts.
_CASES = {
    "true_positives": (True, True),
    "true_negatives": (False, False),
    "false_positives": (False, True),
    "false_negatives": (True, False),
}


class _Confusion(Metric):
    """Counts some of the four cases at each threshold."""

    _COUNTED: tuple[str, ...] = tuple(_CASES)
    top_k: int | None = None
    class_id: int | None = None

    def __init__(self, thresholds: Any = None, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.thresholds = np.atleast_1d(0.5 if thresholds is None else thresholds).tolist()
        for case in self._COUNTED:
            setattr(self, case, self.add_weight(case, [len(self.thresholds)]))

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        """Returns an op that counts a batch."""
        y_true, y_pred = (tf.cast(y, self.dtype) for y in with_equal_ranks(y_true, y_pred))
        _, weights = weighted(y_pred, 1 if sample_weight is None else sample_weight)
        if self.top_k is not None:
            chosen = tf.reduce_sum(tf.one_hot(tf.nn.top_k(y_pred, self.top_k)[1], tf.shape(y_pred)[-1]), -2)
            y_pred = tf.where(chosen > 0, y_pred, tf.fill(tf.shape(y_pred), y_pred.dtype.min))
        if self.class_id is not None:
            y_true, y_pred, weights = (x[..., self.class_id] for x in (y_true, y_pred, weights))
        labels, scores, weights = (tf.reshape(x, [-1, 1]) for x in (tf.cast(y_true, tf.bool), y_pred, weights))
        answers = scores > tf.constant(self.thresholds, self.dtype)
        updates = []
        for case in self._COUNTED:
            label, answer = _CASES[case]
            hits = tf.cast(tf.equal(labels, label) & tf.equal(answers, answer), self.dtype)
            updates.append(getattr(self, case).assign_add(tf.reduce_sum(hits * weights, 0)))
        return tf.group(updates)

    def result(self) -> Any:
        """Returns the first count, as a share of both if there are two."""
        counts = [tf.identity(getattr(self, case)) for case in self._COUNTED]
        values = counts[0] if len(counts) == 1 else tf.div_no_nan(counts[0], tf.add_n(counts))
        return values[0] if len(self.thresholds) == 1 else values

    def _rate(self, case: str, other: str) -> Any:
        return tf.div_no_nan(getattr(self, case), getattr(self, case) + getattr(self, other))


for _case in _CASES:
    _members = {"_COUNTED": (_case,), "_CONFIG_ARGUMENTS": ("thresholds",), "__doc__": f"The number of {_case}."}
    keras_export("metrics")(type(_case.title().replace("_", ""), (_Confusion,), _members))


class _Share(_Confusion):
    _CONFIG_ARGUMENTS = ("thresholds", "top_k", "class_id")

    def __init__(
        self,
        thresholds: Any = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(-1e10 if thresholds is None and top_k else thresholds, name, dtype)
        self.top_k, self.class_id = top_k, class_id


@keras_export("metrics")
class Precision(_Share):
    """The share of positive answers that are right."""

    _COUNTED = ("true_positives", "false_positives")


@keras_export("metrics")
class Recall(_Share):
    """The share of positive labels that are found."""

    _COUNTED = ("true_positives", "false_negatives")


@keras_export("metrics")
class AUC(_Confusion):
    """The area under the "ROC" or the "PR" curve, from its points at `num_thresholds` thresholds."""

    _CONFIG_ARGUMENTS = ("num_thresholds", "curve", "summation_method")

    def __init__(
        self,
        num_thresholds: int = 200,
        curve: str = "ROC",
        summation_method: str = "interpolation",
        name: str | None = None,
        dtype: Any = None,
        thresholds: Any = None,
    ) -> None:
        self.curve, self.summation_method = curve.upper(), summation_method.lower()
        if self.curve not in ("ROC", "PR") or self.summation_method not in ("interpolation", "minoring", "majoring"):
            raise ValueError("curve is 'ROC' or 'PR', and summation_method 'interpolation', 'minoring' or 'majoring'.")
        inner = np.linspace(0, 1, num_thresholds)[1:-1].tolist() if thresholds is None else sorted(thresholds)
        super().__init__([-epsilon(), *inner, 1 + epsilon()], name, dtype)
        self.num_thresholds = len(self.thresholds)

    def result(self) -> Any:
        """Returns the area so far."""
        recall = self._rate("true_positives", "false_negatives")
        if self.curve == "ROC":
            x, y = self._rate("false_positives", "true_negatives"), recall
        elif self.summation_method == "interpolation":
            return self._interpolated_precision_area()
        else:
            x, y = recall, self._rate("true_positives", "false_positives")
        height = {"minoring": tf.minimum, "majoring": tf.maximum}.get(self.summation_method, lambda a, b: (a + b) / 2)
        return tf.reduce_sum((x[:-1] - x[1:]) * height(y[:-1], y[1:]))

    def _interpolated_precision_area(self) -> Any:
        """Between two thresholds, true positives grow linearly with positive answers (Davis and Goadrich, 2006)."""
        right = tf.identity(self.true_positives)
        answers = right + self.false_positives
        gained = right[:-1] - right[1:]
        slope = tf.div_no_nan(gained, answers[:-1] - answers[1:])
        growth = tf.where(answers[1:] > 0, tf.div_no_nan(answers[:-1], answers[1:]), tf.ones_like(gained))
        areas = slope * (gained + (right[1:] - slope * answers[1:]) * tf.log(growth))
        return tf.reduce_sum(tf.div_no_nan(areas, (right + self.false_negatives)[1:]))

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal metric."""
        return {**super().get_config(), "thresholds": self.thresholds[1:-1]}


@keras_export("metrics")
class MeanIoU(Metric):
    """The mean, over the classes that occur, of the intersection over the union."""

    _CONFIG_ARGUMENTS = ("num_classes",)

    def __init__(self, num_classes: int, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.num_classes = num_classes
        self.total_cm = self.add_weight("total_confusion_matrix", [num_classes, num_classes], dtype=tf.float64)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        """Returns an op that counts a batch of class numbers."""
        _, weights = weighted(tf.cast(y_pred, tf.float64), 1 if sample_weight is None else sample_weight)
        labels, answers, weights = (tf.reshape(x, [-1]) for x in (y_true, y_pred, weights))
        return self.total_cm.assign_add(
            tf.confusion_matrix(labels, answers, self.num_classes, tf.float64, weights=weights)
        ).op

    def result(self) -> Any:
        """Returns the value so far."""
        matrix = tf.cast(self.total_cm, self.dtype)
        both = tf.diag_part(matrix)
        either = tf.reduce_sum(matrix, 0) + tf.reduce_sum(matrix, 1) - both
        return tf.div_no_nan(tf.reduce_sum(tf.div_no_nan(both, either)), tf.reduce_sum(tf.sign(either)))
