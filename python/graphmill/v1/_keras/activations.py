"""keras.activations. The backend shares them."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.names import export_in, keras_export
from graphmill.v1._keras.serialization import Family
from graphmill.v1._layers.identifiers import as_activation


class _Activations(Family):
    def get(self, identifier: Any) -> Any:
        return linear if identifier is None else super().get(identifier)


ACTIVATIONS = _Activations("activations", "activation function")


@keras_export("activations")
def linear(x: Any) -> Any:
    """Returns `x`."""
    return x


@keras_export("activations")
def exponential(x: Any) -> Any:
    """Returns e to the power of `x`."""
    return tf.exp(x)


@keras_export("activations")
def softmax(x: Any, axis: int = -1) -> Any:
    """Returns probabilities along an axis."""
    return tf.nn.softmax(x, axis=axis)


@keras_export("activations")
def hard_sigmoid(x: Any) -> Any:
    """Returns `0.2 * x + 0.5`, cut off at 0 and 1."""
    return as_activation("hard_sigmoid")(x)


@keras_export("activations")
def elu(x: Any, alpha: float = 1.0) -> Any:
    """Returns `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
    y = tf.nn.elu(x)
    return y if alpha == 1 else tf.where(x > 0, y, alpha * y)


@keras_export("activations")
def relu(x: Any, alpha: float = 0.0, max_value: float | None = None, threshold: float = 0) -> Any:
    """Returns `x`, but at most `max_value`, above the threshold, and `alpha * (x - threshold)` below it."""
    if alpha and max_value is None and not threshold:
        return tf.nn.leaky_relu(x, alpha)
    y = x * tf.cast(x > threshold, x.dtype.base_dtype) if threshold else tf.nn.relu(x)
    if max_value is not None:
        y = tf.clip_by_value(y, 0.0, max_value)
    return y - alpha * tf.nn.relu(threshold - x) if alpha else y


_PLAIN = {"sigmoid": tf.sigmoid, "softplus": tf.nn.softplus, "softsign": tf.nn.softsign, "tanh": tf.tanh}
export_in("activations", selu=tf.nn.selu, **_PLAIN)
export_in("backend", elu=elu, hard_sigmoid=hard_sigmoid, relu=relu, softmax=softmax, **_PLAIN)
