"""Generalized divisive normalization (Ballé, Laparra and Simoncelli, 2016)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.gradients import gradient_rule
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._layers.arguments import as_data_format, known_size
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._layers.layer import Layer, apply_layer
from graphmill.v1._slim.names import layers_export
from graphmill.v1._variables.store import Reuse

_OFFSET = 2**-18


def _at_least(values: Any, bound: float) -> Any:
    """A maximum whose gradient can still lift a value that is below the bound."""

    def rule(op: Any, upstream: Any) -> list[Any]:
        passes = (op.inputs[0] >= op.inputs[1]) | (upstream < 0)
        return [upstream * tf.cast(passes, upstream.dtype), None]

    with gradient_rule(values.graph, "Maximum", rule):
        return tf.maximum(values, bound)


@layers_export("layers")
class GDN(Layer):
    """Divides channel i by `sqrt(beta[i] + sum_j gamma[j, i] * x[j] ** 2)`, or with `inverse` multiplies it."""

    def __init__(
        self,
        inverse: bool = False,
        beta_min: float = 1e-6,
        gamma_init: float = 0.1,
        reparam_offset: float = _OFFSET,
        data_format: str = "channels_last",
        activity_regularizer: Any = None,
        trainable: bool = True,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        self.inverse = inverse
        self.data_format = as_data_format(data_format)
        self._beta_min = beta_min
        self._gamma_init = gamma_init
        self._pedestal = reparam_offset**2
        self.input_spec = InputSpec(min_ndim=3, max_ndim=5)

    def build(self, input_shape: Any) -> None:
        """Makes the variables, which hold the square roots of beta and gamma."""
        axis = 1 if self.data_format == "channels_first" else -1
        channels = known_size(input_shape, axis, f"Layer {self.name}")
        self.input_spec = InputSpec(ndim=input_shape.ndims, axes={axis: channels})
        self.beta = self._add_square(
            "reparam_beta", [channels], self._beta_min, lambda dtype: tf.ones([channels], dtype)
        )
        self.gamma = self._add_square(
            "reparam_gamma", [channels] * 2, 0, lambda dtype: self._gamma_init * tf.eye(channels, dtype=dtype)
        )

    def call(self, inputs: Any) -> Any:
        """Returns the layer's output."""
        others = list(range(2, inputs.shape.ndims))
        is_first = self.data_format == "channels_first"
        squares = tf.square(tf.transpose(inputs, [0, *others, 1]) if is_first else inputs)
        norms = tf.sqrt(tf.tensordot(squares, self.gamma, 1) + self.beta)
        if is_first:
            norms = tf.transpose(norms, [0, others[-1], *(axis - 1 for axis in others)])
        outputs = inputs * norms if self.inverse else inputs / norms
        outputs.set_shape(inputs.shape)
        return outputs

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the input's shape."""
        return as_shape(input_shape)

    def _add_square(self, name: str, shape: list[int], minimum: float, first_value: Any) -> Any:
        def first_root(shape: Any, dtype: Any, partition_info: object = None) -> Any:
            return tf.sqrt(first_value(dtype) + self._pedestal)

        root = tf.convert_to_tensor(self.add_weight(name, shape, initializer=first_root))
        return tf.square(_at_least(root, (minimum + self._pedestal) ** 0.5)) - self._pedestal


@layers_export("layers")
def gdn(
    inputs: Any,
    inverse: bool = False,
    beta_min: float = 1e-6,
    gamma_init: float = 0.1,
    reparam_offset: float = _OFFSET,
    data_format: str = "channels_last",
    activity_regularizer: Any = None,
    trainable: bool = True,
    name: str | None = None,
    reuse: Reuse = None,
) -> Any:
    """Applies a new GDN layer."""
    return apply_layer(GDN, **locals())
