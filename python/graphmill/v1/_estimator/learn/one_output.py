"""The bases of tf.contrib.learn's classifiers and regressors, which predict one of their outputs by default."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill.v1._estimator.learn.estimator import Estimator


class _OneOutput(Estimator):
    _default_output: str

    def predict(  # type: ignore[override]
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Iterable[str] | None = None,
        as_iterable: bool = True,
    ) -> Any:
        """Returns each example's class or score, or else a dict of the `outputs`."""
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable)
        return self._predict_one(self._default_output, x, input_fn, batch_size, as_iterable)

    def _predict_one(self, key: str, x: Any, input_fn: Any, batch_size: int | None, as_iterable: bool) -> Any:
        predictions = super().predict(x, input_fn, batch_size, [key], as_iterable)
        return (example[key] for example in predictions) if as_iterable else predictions[key]


class Classifier(_OneOutput):
    """An Estimator that predicts classes."""

    _default_output = "classes"

    def predict_classes(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Returns each example's class."""
        return self._predict_one("classes", x, input_fn, batch_size, as_iterable)

    def predict_proba(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Returns each example's probability of each class."""
        return self._predict_one("probabilities", x, input_fn, batch_size, as_iterable)


class Regressor(_OneOutput):
    """An Estimator that predicts numbers."""

    _default_output = "scores"

    def predict_scores(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Returns each example's numbers."""
        return self._predict_one("scores", x, input_fn, batch_size, as_iterable)
