"""The layers that act differently in training: dropout, noise and normalization."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend import creation
from graphmill.v1._keras.backend.arithmetic import in_train_phase
from graphmill.v1._keras.backend.settings import phase_or
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.engine.weights import make_weight
from graphmill.v1._keras.layers.elementwise import Elementwise
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._layers.arguments import Layout, known_size
from graphmill.v1._layers.core import BaseDropout
from graphmill.v1._layers.decisions import known_truth, smart_cond
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.normalization import BaseBatchNormalization

_SELU_FLOOR = -1.0507009873554805 * 1.6732632423543772


@builtin_layer()
class Dropout(BaseDropout, Layer):
    """While training, zeroes the share `rate` of its input and scales up the rest."""

    supports_masking = True

    def call(self, inputs: Any, training: Any = None) -> Any:
        """Returns the layer's output. Without `training`, the learning phase decides."""
        if not is_standalone():
            return super().call(inputs, phase_or(training))
        shape = self._noise_shape(inputs)  # Standalone Keras takes its seeds from NumPy.
        return in_train_phase(lambda: creation.dropout(inputs, self.rate, shape, self.seed), inputs, training)


class _SpatialDropout(Dropout):
    rank: int

    def __init__(self, rate: float, data_format: str = "channels_last", **kwargs: Any) -> None:
        super().__init__(rate, **kwargs)
        self.data_format, self.input_spec = data_format, InputSpec(ndim=self.rank + 2)
        self.noise_shape = Layout(data_format, self.rank).arrange(None, [1] * self.rank, None)


@builtin_layer()
class SpatialDropout1D(_SpatialDropout):
    """Drops whole channels of sequences."""

    rank = 1
    _CONFIG_ARGUMENTS = ("rate",)


@builtin_layer()
class SpatialDropout2D(_SpatialDropout):
    """Drops whole channels of images."""

    rank = 2


@builtin_layer()
class SpatialDropout3D(_SpatialDropout):
    """Drops whole channels of volumes."""

    rank = 3


class _Noise(Elementwise):
    def call(self, inputs: Any, training: Any = None) -> Any:
        """Returns the layer's output. Without `training`, the learning phase decides."""
        return in_train_phase(lambda: self._noisy(inputs), inputs, training)

    def _noisy(self, inputs: Any) -> Any:
        raise NotImplementedError


@builtin_layer()
class GaussianNoise(_Noise):
    """While training, adds normal noise."""

    def __init__(self, stddev: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stddev = stddev

    def _noisy(self, inputs: Any) -> Any:
        return inputs + creation.random_normal(tf.shape(inputs), 0.0, self.stddev, inputs.dtype)


@builtin_layer()
class GaussianDropout(_Noise):
    """While training, multiplies by normal noise with the mean and variance of dropout's."""

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate

    def _noisy(self, inputs: Any) -> Any:
        return inputs * creation.random_normal(
            tf.shape(inputs), 1.0, (self.rate / (1 - self.rate)) ** 0.5, inputs.dtype
        )


@builtin_layer()
class AlphaDropout(_Noise):
    """Dropout that keeps a mean of 0 and a variance of 1 after SELU (Klambauer et al., 2017)."""

    def __init__(self, rate: float, noise_shape: Any = None, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _noisy(self, inputs: Any) -> Any:
        draws = creation.random_uniform(self.noise_shape or tf.shape(inputs), seed=self.seed)
        kept = tf.cast(draws >= self.rate, inputs.dtype)
        scale = ((1 - self.rate) * (1 + self.rate * _SELU_FLOOR**2)) ** -0.5
        return scale * (inputs * kept + _SELU_FLOOR * (1 - kept - self.rate))


@builtin_layer("BatchNormalizationV1")
class BatchNormalization(BaseBatchNormalization, Layer):
    """Normalizes over every axis but `axis`: by the batch's statistics while training, and else by moving averages."""

    supports_masking = True

    def call(self, inputs: Any, training: Any = None) -> Any:
        """Returns the layer's output. Without `training`, the learning phase decides."""
        self._input = inputs
        return super().call(inputs, phase_or(training))

    def _track(self, mean: Any, variance: Any, training: Any) -> None:
        if not is_standalone():
            super()._track(mean, variance, training)
        elif known_truth(training) is not False:
            count = tf.cast(tf.size(self._input) // tf.size(self.moving_mean), variance.dtype)
            self._track_without_bias(self.moving_mean, mean, training)
            self._track_without_bias(self.moving_variance, variance * count / (count - 1 - self.epsilon), training)

    def _track_without_bias(self, average: Any, value: Any, training: Any) -> None:
        """Standalone Keras averages only the batches that it has seen, and forgets the initial value at once."""
        total = make_weight("biased", average.shape, value.dtype, tf.zeros_initializer(), trainable=False)
        steps = make_weight("local_step", (), value.dtype, tf.zeros_initializer(), trainable=False)

        def update() -> Any:
            biased = total.assign_sub((total - value) * (1 - self.momentum))
            return tf.identity(average.assign(biased / (1 - self.momentum ** steps.assign_add(1))))

        self.add_update(smart_cond(training, update, lambda: tf.identity(average)))

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer."""
        config = super().get_config()
        unused = ["fused", "adjustment", *["virtual_batch_size"] * (self.virtual_batch_size is None)]
        unused += [] if self.renorm else ["renorm", "renorm_clipping", "renorm_momentum"]
        if is_standalone() and len(nest.flatten(self.axis)) == 1:
            config["axis"] = nest.flatten(self.axis)[0]
        return {key: value for key, value in config.items() if key not in unused}


@builtin_layer()
class LayerNormalization(Elementwise):
    """Normalizes each sample over `axis`."""

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def build(self, input_shape: Any) -> None:
        """Makes gamma and beta."""
        self.axis: Any = [axis % len(input_shape) for axis in nest.flatten(self.axis)]
        sizes = {axis: known_size(input_shape, axis, f"Layer {self.name}") for axis in self.axis}
        self._spread_shape = [sizes.get(axis, 1) for axis in range(len(input_shape))]
        self.gamma = self._add_configured_weight("gamma", list(sizes.values())) if self.scale else None
        self.beta = self._add_configured_weight("beta", list(sizes.values())) if self.center else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        beta, gamma = (None if x is None else tf.reshape(x, self._spread_shape) for x in (self.beta, self.gamma))
        return tf.nn.batch_normalization(
            inputs, *tf.nn.moments(inputs, self.axis, keep_dims=True), beta, gamma, self.epsilon
        )
