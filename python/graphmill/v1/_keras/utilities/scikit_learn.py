"""keras.wrappers.scikit_learn: models as estimators of scikit-learn, which is imported only if it asks."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill.v1._keras.engine.layer import parameters_of
from graphmill.v1._keras.engine.sequential import Sequential
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.training import losses
from graphmill.v1._keras.utilities.labels import to_categorical


@keras_export("wrappers.scikit_learn")
class BaseWrapper:
    """`build_fn`, or else a subclass's `__call__`, returns a compiled model. `sk_params` go to it and to `fit`."""

    def __init__(self, build_fn: Any = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    def _builder(self) -> Any:
        return self if self.build_fn is None else self.build_fn

    def check_params(self, params: Any) -> None:
        """Raises ValueError for a name that neither `build_fn` nor a method of the model takes."""
        takers = (self._builder(), Sequential.fit, Sequential.predict, Sequential.evaluate)
        legal = {name for taker in takers for name in parameters_of(taker)}
        if unknown := [name for name in params if name not in legal]:
            raise ValueError(f"{unknown[0]} is not a legal parameter. Add it to those of the function that builds.")

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Returns the arguments of the constructor."""
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> Any:
        """Changes arguments of the constructor, and returns the estimator."""
        self.build_fn = params.pop("build_fn", self.build_fn)
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(self, fn: Any, override: Any = None) -> dict[str, Any]:
        """Returns the parameters that a function takes."""
        return {name: value for name, value in self.sk_params.items() if name in parameters_of(fn)} | (override or {})

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Builds a new model, trains it, and returns the History."""
        self.model = self._builder()(**self.filter_sk_params(self._builder()))
        return self.model.fit(x, self._targets(y), **self.filter_sk_params(Sequential.fit, kwargs))

    def _targets(self, y: Any) -> Any:
        return y

    def _predictions(self, x: Any, options: Any) -> Any:
        return self.model.predict(x, **self.filter_sk_params(Sequential.predict, options))

    def _results(self, x: Any, y: Any, options: Any) -> dict[str, Any]:
        values = self.model.evaluate(x, self._targets(y), **self.filter_sk_params(Sequential.evaluate, options))
        return dict(zip(self.model.metrics_names, values if isinstance(values, list) else [values]))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")

    def __sklearn_tags__(self) -> Any:
        from sklearn import base

        kind = base.ClassifierMixin if isinstance(self, KerasClassifier) else base.RegressorMixin
        return type("Estimator", (kind, base.BaseEstimator), {})().__sklearn_tags__()


@keras_export("wrappers.scikit_learn")
class KerasClassifier(BaseWrapper):
    """Takes labels of any type, or one-hot rows."""

    def fit(self, x: Any, y: Any, sample_weight: Any = None, **kwargs: Any) -> Any:
        """Builds a new model, trains it, and returns the History."""
        y = np.asarray(y)
        if y.ndim not in (1, 2):
            raise ValueError(f"Invalid shape for y: {y.shape}. Give a label or a one-hot row for each sample.")
        self.classes_ = np.arange(y.shape[1]) if _is_one_hot(y) else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, y, sample_weight=sample_weight, **kwargs)

    def _targets(self, y: Any) -> Any:
        if _is_one_hot(y):
            return y
        numbers = np.searchsorted(self.classes_, np.ravel(y))
        loss = losses.LOSSES.get(self.model.loss)
        wants_rows = getattr(loss, "fn", loss) is losses.categorical_crossentropy
        return to_categorical(numbers, self.model.output_shape[-1]) if wants_rows else numbers

    def predict(self, x: Any, **kwargs: Any) -> Any:
        """Returns the likeliest label of each sample: as a column, if the model has a single output unit."""
        scores = self._predictions(x, kwargs)
        return self.classes_[scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(int)]

    def predict_proba(self, x: Any, **kwargs: Any) -> Any:
        """Returns a column of probabilities for each class."""
        scores = self._predictions(x, kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Returns the accuracy."""
        results = self._results(x, y, kwargs)
        if "acc" not in results:
            raise ValueError("The model does not compute its accuracy. Compile it with metrics=['accuracy'].")
        return results["acc"]


def _is_one_hot(y: Any) -> bool:
    return np.ndim(y) == 2 and np.shape(y)[1] > 1


@keras_export("wrappers.scikit_learn")
class KerasRegressor(BaseWrapper):
    """Predicts numbers."""

    def predict(self, x: Any, **kwargs: Any) -> Any:
        """Returns the outputs, without axes of size 1."""
        return np.squeeze(self._predictions(x, kwargs))

    def score(self, x: Any, y: Any, **kwargs: Any) -> Any:
        """Returns minus the loss."""
        return -self._results(x, y, kwargs)["loss"]
