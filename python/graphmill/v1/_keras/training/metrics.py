"""keras.metrics' objects, which gather a value over many batches."""

from __future__ import annotations

import inspect
import warnings
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill._warnings import TrapWarning
from graphmill.v1._keras.backend.session import batch_set_value
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.serialization import Family
from graphmill.v1._keras.training import losses, metric_functions
from graphmill.v1._keras.training.weighting import weighted, with_equal_ranks

METRICS = Family("metrics", "metric function")
_WRITES = ("AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp")


@keras_export("metrics")
class Metric(Layer):
    """A subclass makes its counts with `add_weight`, adds to them in `update_state`, and reads them in `result`."""

    def __init__(self, name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(name=name, dtype=dtype or floatx(), **kwargs)
        self.built = True

    def add_weight(self, name: Any = None, shape: Any = (), **kwargs: Any) -> Any:  # type: ignore[override]
        """Makes a count, which is in no collection of the graph, and so in no checkpoint of a Saver."""
        kwargs.setdefault("initializer", "zeros")
        return super().add_weight(name, shape, trainable=False, collections=[], **kwargs)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Returns the result after counting this batch."""
        graph = self.weights[0].graph if self.weights else tf.get_default_graph()
        with graph.as_default(), tf.name_scope(self.name):
            known = graph.version
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "This update never runs", TrapWarning)  # It will: see below.
                update = self.update_state(*args, **kwargs)
            if update is None:  # Written for eager execution, where nothing needs returning.
                update = [op for op in graph.get_operations()[known:] if op.type in _WRITES]
            with tf.control_dependencies([tf.group(update)]):
                result = tf.identity(self.result())
        result._metric_obj = self
        return result

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        """Returns an op that counts a batch."""
        raise NotImplementedError(f"{type(self).__name__} must define `update_state`.")

    def result(self) -> Any:
        """Returns the value for the batches so far."""
        raise NotImplementedError(f"{type(self).__name__} must define `result`.")

    def reset_states(self) -> None:
        """Forgets the batches so far."""
        batch_set_value([(weight, np.zeros(weight.shape.as_list())) for weight in self.weights])

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal metric."""
        config = super().get_config()
        del config["trainable"]
        return config


@keras_export("metrics")
class Sum(Metric):
    """The weighted sum of values."""

    def __init__(self, name: str = "sum", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total = self.add_weight("total")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:
        """Returns an op that counts these values."""
        products, _ = weighted(tf.cast(values, self.dtype), 1 if sample_weight is None else sample_weight)
        return self.total.assign_add(tf.reduce_sum(products)).op

    def result(self) -> Any:
        """Returns the sum so far."""
        return tf.identity(self.total)


@keras_export("metrics")
class Mean(Metric):
    """The weighted mean of values."""

    def __init__(self, name: str = "mean", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total, self.count = self.add_weight("total"), self.add_weight("count")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:
        """Returns an op that counts these values."""
        products, weights = weighted(tf.cast(values, self.dtype), 1 if sample_weight is None else sample_weight)
        # Otherwise weights of a known shape would be counted even in the run that finds the input's end.
        with tf.control_dependencies([products]):
            counted = self.count.assign_add(tf.reduce_sum(weights))
        return tf.group(self.total.assign_add(tf.reduce_sum(products)), counted)

    def result(self) -> Any:
        """Returns the mean so far, or 0."""
        return tf.div_no_nan(self.total, self.count)


class MeanMetricWrapper(Mean):
    """The mean of what a function of targets and predictions returns."""

    def __init__(self, fn: Any, name: str, dtype: Any = None, **options: Any) -> None:
        super().__init__(name, dtype)
        self._fn, self._options = fn, options

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        """Returns an op that counts a batch."""
        y_true, y_pred = (tf.cast(y, self.dtype) for y in with_equal_ranks(y_true, y_pred))
        values = tf.cast(self._fn(y_true, y_pred, **self._options), self.dtype)
        if values.shape.ndims == 0 and sample_weight is None and y_pred.shape.ndims and is_standalone():
            sample_weight = tf.shape(y_pred)[0]  # A short last batch counts for less.
        return super().update_state(values, sample_weight)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal metric."""
        return {**super().get_config(), **self._options}


def _mean_of(class_name: str, function: Any, default_name: str | None = None) -> Any:
    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        order = ["k", "name", "dtype"] if "TopK" in class_name else ["name", "dtype", *options]
        given = {"name": default_name or function.__name__, **dict(zip(order, args)), **kwargs}
        MeanMetricWrapper.__init__(self, function, **given)
        inspect.signature(function).bind(None, None, **self._options)

    options = list(inspect.signature(function).parameters)[2:]
    made = type(class_name, (MeanMetricWrapper,), {"__init__": __init__, "__doc__": function.__doc__})
    return keras_export("metrics")(made)


for _name, _function in {
    **losses.FUNCTIONS_BY_CLASS,
    "LogCoshError": losses.logcosh,
    "Accuracy": metric_functions.accuracy,
    "BinaryAccuracy": metric_functions.binary_accuracy,
    "CategoricalAccuracy": metric_functions.categorical_accuracy,
    "SparseCategoricalAccuracy": metric_functions.sparse_categorical_accuracy,
    "TopKCategoricalAccuracy": metric_functions.top_k_categorical_accuracy,
    "SparseTopKCategoricalAccuracy": metric_functions.sparse_top_k_categorical_accuracy,
}.items():
    _mean_of(_name, _function)
_mean_of("CosineSimilarity", losses.cosine_of_angle, "cosine_similarity")


@keras_export("metrics")
class RootMeanSquaredError(MeanMetricWrapper):
    """The square root of the mean of all squared errors."""

    def __init__(self, name: str = "root_mean_squared_error", dtype: Any = None) -> None:
        super().__init__(tf.squared_difference, name, dtype)

    def result(self) -> Any:
        """Returns the value so far."""
        return tf.sqrt(super().result())
