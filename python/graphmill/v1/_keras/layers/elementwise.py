"""Activation functions as layers."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras import activations
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer


class Elementwise(Layer):
    """A layer that keeps its input's shape and mask."""

    supports_masking = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Returns the input's shape."""
        return input_shape


@builtin_layer()
class Activation(Elementwise):
    """Applies an activation function."""

    def __init__(self, activation: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = activation

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return self.activation(inputs)


@builtin_layer()
class LeakyReLU(Elementwise):
    """Multiplies negative values by `alpha`."""

    def __init__(self, alpha: float = 0.3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = float(alpha)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return activations.relu(inputs, self.alpha)


@builtin_layer()
class ELU(Elementwise):
    """Replaces negative values by `alpha * (exp(x) - 1)`."""

    def __init__(self, alpha: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alpha = float(alpha)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return activations.elu(inputs, self.alpha)


@builtin_layer()
class ThresholdedReLU(Elementwise):
    """Zeroes the values up to `theta`."""

    def __init__(self, theta: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.theta = float(theta)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return activations.relu(inputs, threshold=self.theta)


@builtin_layer()
class ReLU(Elementwise):
    """Keeps the values from `threshold` to `max_value`, and has the slope `negative_slope` below."""

    def __init__(self, max_value: Any = None, negative_slope: float = 0, threshold: float = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return activations.relu(inputs, self.negative_slope, self.max_value, self.threshold)


@builtin_layer()
class Softmax(Elementwise):
    """Turns scores into probabilities along an axis."""

    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return activations.softmax(inputs, self.axis)


@builtin_layer()
class PReLU(Elementwise):
    """Multiplies negative values by learned slopes, one for each position outside `shared_axes`."""

    def __init__(
        self,
        alpha_initializer: Any = "zeros",
        alpha_regularizer: Any = None,
        alpha_constraint: Any = None,
        shared_axes: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        """Makes the slopes."""
        sizes, shared = tf.TensorShape(input_shape).as_list(), nest.flatten(self.shared_axes)
        self.alpha = self._add_configured_weight(
            "alpha", [1 if at in shared else sizes[at] for at in range(1, len(sizes))]
        )
        self.built = True

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        return tf.nn.relu(inputs) - self.alpha * tf.nn.relu(-inputs)
