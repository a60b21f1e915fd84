"""Transposed convolution layers, which enlarge their input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import Sizes, sizes_of
from graphmill.v1._layers.convolutions import Convolution
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName
from graphmill.v1._layers.layer import Layer, apply_layer
from graphmill.v1._variables.store import Constraint, Reuse


class TransposedConvolution(Convolution):
    """Spreads each input position over a kernel's worth of output positions, `strides` apart."""

    def __init__(
        self,
        filters: int,
        kernel_size: Sizes,
        strides: Sizes = 1,
        padding: str = "valid",
        data_format: str = "channels_last",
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
        super().__init__(
            filters,
            kernel_size,
            strides,
            padding,
            data_format,
            1,
            activation,
            use_bias,
            kernel_initializer,
            bias_initializer,
            kernel_regularizer,
            bias_regularizer,
            activity_regularizer,
            kernel_constraint,
            bias_constraint,
            trainable,
            name,
            **kwargs,
        )

    def compute_output_shape(self, input_shape: Any) -> TensorShape:
        """Returns the shape of the output for an input of this shape."""
        return TensorShape(self._enlarged(as_shape(input_shape).as_list()))

    def _enlarged(self, sizes: Sequence[Any]) -> list[Any]:
        spatial = []
        for axis, span, stride in zip(self._layout.spatial_axes, self.kernel_size, self.strides):
            overhang = max(span - stride, 0) if self.padding == "valid" else 0
            spatial.append(None if sizes[axis] is None else sizes[axis] * stride + overhang)
        return self._layout.arrange(sizes[0], spatial, self.filters)

    def _add_kernels(self, channels: int) -> None:
        self.kernel = self._add_configured_weight("kernel", [*self.kernel_size, self.filters, channels])

    def _convolve(self, inputs: Any, padding: str) -> Any:
        transpose = tf.nn.conv2d_transpose if self.rank == 2 else tf.nn.conv3d_transpose
        output_shape = tf.stack(self._enlarged(sizes_of(inputs)))
        strides = self._layout.arrange(1, self.strides, 1)
        outputs = transpose(inputs, self.kernel, output_shape, strides, padding, self._layout.op_format)
        outputs.set_shape(self.compute_output_shape(inputs.shape))
        return outputs


@export("layers.Conv2DTranspose", "python.layers.convolutional.Conv2DTranspose")
class Conv2DTranspose(TransposedConvolution, Layer):
    """A transposed convolution over images."""

    rank = 2


@export("layers.Conv3DTranspose", "python.layers.convolutional.Conv3DTranspose")
class Conv3DTranspose(TransposedConvolution, Layer):
    """A transposed convolution over volumes."""

    rank = 3


@export("layers.conv2d_transpose", "python.layers.convolutional.conv2d_transpose")
def conv2d_transpose(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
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
    """Enlarges images by a transposed convolution, with variables from the scope `name`."""
    return apply_layer(Conv2DTranspose, **locals())


@export("layers.conv3d_transpose", "python.layers.convolutional.conv3d_transpose")
def conv3d_transpose(
    inputs: TensorLike,
    filters: int,
    kernel_size: Sizes,
    strides: Sizes = (1, 1, 1),
    padding: str = "valid",
    data_format: str = "channels_last",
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
    """Enlarges volumes by a transposed convolution, with variables from the scope `name`."""
    return apply_layer(Conv3DTranspose, **locals())
