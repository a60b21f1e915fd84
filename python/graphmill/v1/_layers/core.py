"""Dense, Dropout and Flatten."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import as_data_format, known_size
from graphmill.v1._layers.base import BaseLayer
from graphmill.v1._layers.decisions import smart_cond
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName, as_activation
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.layer import Layer, apply_layer
from graphmill.v1._variables.store import Constraint, Reuse


class BaseDense(BaseLayer):
    """Computes `activation(inputs @ kernel + bias)` along the last axis."""

    def __init__(
        self,
        units: int,
        activation: FunctionOrName = None,
        use_bias: bool = True,
        kernel_initializer: FunctionOrName = None,
        bias_initializer: FunctionOrName = ZEROS,
        kernel_regularizer: FunctionOrName = None,
        bias_regularizer: FunctionOrName = None,
        activity_regularizer: FunctionOrName = None,
        kernel_constraint: Constraint | None = None,
        bias_constraint: Constraint | None = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        self.units = int(units)
        self.activation = as_activation(activation)
        self.use_bias = use_bias
        self.kernel_initializer = kernel_initializer
        self.bias_initializer = bias_initializer
        self.kernel_regularizer = kernel_regularizer
        self.bias_regularizer = bias_regularizer
        self.kernel_constraint = kernel_constraint
        self.bias_constraint = bias_constraint
        self.input_spec = InputSpec(min_ndim=2)

    def build(self, input_shape: Any) -> None:
        """Makes the kernel and the bias."""
        dtype = tf.as_dtype(self.dtype or tf.float32)
        if not (dtype.is_floating or dtype.is_complex):
            raise TypeError(f"Layer {self.name} needs floating-point inputs, not {dtype.name}. Convert with tf.cast.")
        features = known_size(input_shape, -1, f"Layer {self.name}")
        self.input_spec = InputSpec(min_ndim=2, axes={-1: features})
        self.kernel = self._add_configured_weight("kernel", [features, self.units])
        self.bias = self._add_configured_weight("bias", [self.units]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        rank = inputs.shape.ndims
        if rank > 2:
            outputs = tf.tensordot(inputs, self.kernel, [[rank - 1], [0]])
            outputs.set_shape(self.compute_output_shape(inputs.shape))
        else:
            outputs = tf.matmul(inputs, self.kernel)
        if self.use_bias:
            outputs = tf.nn.bias_add(outputs, self.bias)
        return outputs if self.activation is None else self.activation(outputs)

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the input's shape with `units` as its last size."""
        return as_shape(input_shape).with_rank_at_least(2)[:-1].concatenate([self.units])


@export("layers.Dense", "python.layers.core.Dense", "python.layers.core.FullyConnected")
class Dense(BaseDense, Layer):
    """A fully connected layer whose variables come from a variable scope."""


@export("layers.dense", "python.layers.core.dense", "python.layers.core.fully_connected")
def dense(
    inputs: TensorLike,
    units: int,
    activation: FunctionOrName = None,
    use_bias: bool = True,
    kernel_initializer: FunctionOrName = None,
    bias_initializer: FunctionOrName = ZEROS,
    kernel_regularizer: FunctionOrName = None,
    bias_regularizer: FunctionOrName = None,
    activity_regularizer: FunctionOrName = None,
    kernel_constraint: Constraint | None = None,
    bias_constraint: Constraint | None = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Returns `activation(inputs @ kernel + bias)`, with variables in the scope `name`."""
    return apply_layer(Dense, **locals())


class BaseDropout(BaseLayer):
    """While training, zeroes the share `rate` of its input and scales up the rest."""

    def __init__(
        self,
        rate: TensorLike = 0.5,
        noise_shape: Any = None,
        seed: int | None = None,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.rate = rate
        self.noise_shape = noise_shape
        self.seed = seed

    def call(self, inputs: Any, training: Any = False) -> Any:
        """Returns the layer's output. `training` is a bool or a tensor."""
        return smart_cond(
            False if training is None else training,
            lambda: tf.nn.dropout(inputs, noise_shape=self._noise_shape(inputs), seed=self.seed, rate=self.rate),
            lambda: tf.identity(inputs),
        )

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the input's shape."""
        return as_shape(input_shape)

    def _noise_shape(self, inputs: Any) -> Any:
        if not isinstance(self.noise_shape, (list, tuple)):
            return self.noise_shape
        return [tf.shape(inputs)[axis] if size is None else size for axis, size in enumerate(self.noise_shape)]


@export("layers.Dropout", "python.layers.core.Dropout")
class Dropout(BaseDropout, Layer):
    """Dropout that is off unless `training` says otherwise."""


@export("layers.dropout", "python.layers.core.dropout")
def dropout(
    inputs: TensorLike,
    rate: TensorLike = 0.5,
    noise_shape: Any = None,
    seed: int | None = None,
    training: Any = False,
    name: str | None = None,
) -> Any:
    """While `training`, zeroes the share `rate` of the input and scales up the rest. Otherwise returns it as it is."""
    return Dropout(rate, noise_shape, seed, name)(inputs, training=training)


class BaseFlatten(BaseLayer):
    """Joins all axes but the first. Channels that come first are moved to the end beforehand."""

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = as_data_format(data_format)
        self.input_spec = InputSpec(min_ndim=1)

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        rank = inputs.shape.ndims
        if self.data_format == "channels_first" and rank > 2:
            inputs = tf.transpose(inputs, [0, *range(2, rank), 1])
        features = inputs.shape[1:].num_elements()
        # -1 would be ambiguous in an empty batch.
        row = tf.reduce_prod(tf.shape(inputs)[1:]) if features is None else features
        outputs = tf.reshape(inputs, [tf.shape(inputs)[0], row])
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the batch size and the product of the other sizes."""
        shape = as_shape(input_shape)
        return TensorShape([shape[0], shape[1:].num_elements()])


@export("layers.Flatten", "python.layers.core.Flatten")
class Flatten(BaseFlatten, Layer):
    """Gives one row for each item of the batch."""


@export("layers.flatten", "python.layers.core.flatten")
def flatten(inputs: TensorLike, name: str | None = None, data_format: str = "channels_last") -> Any:
    """Returns a matrix with one row for each item of the batch."""
    return Flatten(data_format, name=name)(inputs)
