"""keras.losses. A function gives a loss for each sample, and an object weights and reduces those."""

from __future__ import annotations

import inspect
import math
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._keras.backend import entropies
from graphmill.v1._keras.backend.settings import epsilon
from graphmill.v1._keras.names import export_in, is_standalone, keras_export
from graphmill.v1._keras.serialization import Family
from graphmill.v1._keras.training.weighting import as_pair, weighted

_Function = Callable[..., Any]

LOSSES = Family("losses", "loss function")
_REDUCTIONS = ("auto", "none", "sum", "sum_over_batch_size")


def _loss(*aliases: str) -> Callable[[_Function], _Function]:
    """Publishes a function as a loss and as a metric."""

    def publish(function: Any) -> Any:
        function = keras_export("losses", *aliases)(function)
        export_in("metrics", **dict.fromkeys((function.__name__, *aliases), function))
        return function

    return publish


@_loss("mse", "MSE")
def mean_squared_error(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of the squared errors along the last axis."""
    return tf.reduce_mean(tf.squared_difference(*as_pair(y_true, y_pred)), -1)


@_loss("mae", "MAE")
def mean_absolute_error(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of the absolute errors along the last axis."""
    return tf.reduce_mean(tf.abs(tf.subtract(*as_pair(y_true, y_pred))), -1)


@_loss("mape", "MAPE")
def mean_absolute_percentage_error(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of the errors as percentages of the targets."""
    y_true, y_pred = as_pair(y_true, y_pred)
    return 100 * tf.reduce_mean(tf.abs(y_true - y_pred) / tf.maximum(tf.abs(y_true), epsilon()), -1)


@_loss("msle", "MSLE")
def mean_squared_logarithmic_error(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean squared error between `log(1 + y)` of each."""
    return mean_squared_error(*(tf.log(tf.maximum(y, epsilon()) + 1) for y in as_pair(y_true, y_pred)))


def _shortfalls(y_true: Any, y_pred: Any) -> Any:
    y_true, y_pred = as_pair(y_true, y_pred)
    if not is_standalone():  # Labels that are all 0 or 1 stand for -1 and 1.
        are_bits = tf.cast(tf.reduce_all(tf.equal(y_true, 0) | tf.equal(y_true, 1)), y_true.dtype)
        y_true += are_bits * (y_true - 1)
    return tf.maximum(1 - y_true * y_pred, 0)


@_loss()
def hinge(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of `max(1 - y_true * y_pred, 0)`."""
    return tf.reduce_mean(_shortfalls(y_true, y_pred), -1)


@_loss()
def squared_hinge(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of `max(1 - y_true * y_pred, 0) ** 2`."""
    return tf.reduce_mean(tf.square(_shortfalls(y_true, y_pred)), -1)


@_loss()
def categorical_hinge(y_true: Any, y_pred: Any) -> Any:
    """Returns how far the right class's score is from leading all others by 1."""
    y_true, y_pred = as_pair(y_true, y_pred)
    return tf.maximum(0.0, tf.reduce_max((1 - y_true) * y_pred, -1) - tf.reduce_sum(y_true * y_pred, -1) + 1)


@_loss()
def logcosh(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of `log(cosh(error))`."""
    error = tf.subtract(*as_pair(y_true, y_pred))
    return tf.reduce_mean(error + tf.nn.softplus(-2 * error) - math.log(2), -1)


@_loss()
def huber_loss(y_true: Any, y_pred: Any, delta: float = 1.0) -> Any:
    """Returns, for each element, half the squared error up to `delta`, and a linear continuation beyond."""
    error = tf.abs(tf.subtract(*as_pair(y_true, y_pred)))
    near = tf.minimum(error, delta)
    return 0.5 * tf.square(near) + delta * (error - near)


@_loss()
def categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Any:
    """Returns the cross-entropy between distributions along the last axis."""
    y_true, y_pred = as_pair(y_true, y_pred)
    if label_smoothing:
        y_true = y_true * (1 - label_smoothing) + label_smoothing / tf.cast(tf.shape(y_true)[-1], y_true.dtype)
    return entropies.categorical_crossentropy(y_true, y_pred, from_logits)


@_loss()
def sparse_categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Returns the cross-entropy between class numbers and distributions."""
    return entropies.sparse_categorical_crossentropy(y_true, y_pred, from_logits, axis)


@_loss()
def binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Any:
    """Returns the mean cross-entropy of independent yes-or-no answers."""
    y_true, y_pred = as_pair(y_true, y_pred)
    y_true = y_true * (1 - label_smoothing) + 0.5 * label_smoothing if label_smoothing else y_true
    return tf.reduce_mean(entropies.binary_crossentropy(y_true, y_pred, from_logits), -1)


@_loss("kld", "KLD")
def kullback_leibler_divergence(y_true: Any, y_pred: Any) -> Any:
    """Returns the sum of `y_true * log(y_true / y_pred)`."""
    y_true, y_pred = (tf.clip_by_value(y, epsilon(), 1) for y in as_pair(y_true, y_pred))
    return tf.reduce_sum(y_true * tf.log(y_true / y_pred), -1)


@_loss()
def poisson(y_true: Any, y_pred: Any) -> Any:
    """Returns the mean of `y_pred - y_true * log(y_pred)`."""
    y_true, y_pred = as_pair(y_true, y_pred)
    return tf.reduce_mean(y_pred - y_true * tf.log(y_pred + epsilon()), -1)


def cosine_of_angle(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    """Returns the cosine of the angle between vectors."""
    y_true, y_pred = as_pair(y_true, y_pred)
    return tf.reduce_sum(tf.nn.l2_normalize(y_true, axis) * tf.nn.l2_normalize(y_pred, axis), axis)


@_loss("cosine", "cosine_similarity")
def cosine_proximity(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    """Returns the cosine of the angle between vectors, as TensorFlow 1.14 does. Standalone Keras has minus that."""
    cosine = cosine_of_angle(y_true, y_pred, axis)
    return -cosine if is_standalone() else cosine


@keras_export("losses")
class Loss:
    """A subclass defines `call(y_true, y_pred)`. `reduction` is "sum_over_batch_size" ("auto"), "sum" or "none"."""

    def __init__(self, reduction: str = "auto", name: str | None = None) -> None:
        if reduction not in _REDUCTIONS:
            raise ValueError(f"Invalid Reduction Key {reduction!r}. Choose from {_REDUCTIONS}.")
        self.reduction, self.name = reduction, name

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        """Returns the weighted and reduced loss."""
        with tf.name_scope(self.name or type(self).__name__):
            losses = self.call(y_true, y_pred)
            losses = losses if sample_weight is None else weighted(losses, sample_weight)[0]
            if self.reduction == "none":
                return losses
            return tf.reduce_sum(losses) if self.reduction == "sum" else tf.reduce_mean(losses)

    def call(self, y_true: Any, y_pred: Any) -> Any:
        """Returns a loss for each sample."""
        raise NotImplementedError(f"{type(self).__name__} must define `call`.")

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal loss."""
        return {"reduction": self.reduction, "name": self.name}

    @classmethod
    def from_config(cls, config: Any) -> Any:
        """Makes a loss from the result of `get_config`."""
        return cls(**config)


class _FunctionLoss(Loss):
    """Takes the options of its function `fn`, and then `reduction` and `name`."""

    fn: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        options = list(inspect.signature(self.fn).parameters)[2:]
        self._options = {**dict(zip([*options, "reduction", "name"], args)), **kwargs}
        super().__init__(self._options.pop("reduction", "auto"), self._options.pop("name", self.fn.__name__))
        inspect.signature(self.fn).bind(None, None, **self._options)

    def call(self, y_true: Any, y_pred: Any) -> Any:
        return self.fn(y_true, y_pred, **self._options)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self._options}


# The classes that keras.losses and keras.metrics both have.
FUNCTIONS_BY_CLASS = {
    "BinaryCrossentropy": binary_crossentropy,
    "CategoricalCrossentropy": categorical_crossentropy,
    "CategoricalHinge": categorical_hinge,
    "Hinge": hinge,
    "KLDivergence": kullback_leibler_divergence,
    "MeanAbsoluteError": mean_absolute_error,
    "MeanAbsolutePercentageError": mean_absolute_percentage_error,
    "MeanSquaredError": mean_squared_error,
    "MeanSquaredLogarithmicError": mean_squared_logarithmic_error,
    "Poisson": poisson,
    "SparseCategoricalCrossentropy": sparse_categorical_crossentropy,
    "SquaredHinge": squared_hinge,
}
_ONLY_LOSSES = {"CosineSimilarity": cosine_proximity, "Huber": huber_loss, "LogCosh": logcosh}

for _name, _function in (FUNCTIONS_BY_CLASS | _ONLY_LOSSES).items():
    keras_export("losses")(type(_name, (_FunctionLoss,), {"fn": staticmethod(_function), "__doc__": _function.__doc__}))
export_in("losses.Reduction", **{reduction.upper(): reduction for reduction in _REDUCTIONS})
