"""slim's convolutions."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import Sizes
from graphmill.v1._layers.convolutions import Conv1D, Conv2D, Conv3D
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._layers.transposed_convolutions import Conv2DTranspose, Conv3DTranspose
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    layer_data_format,
)
from graphmill.v1._slim.weighted import RELU, weighted_layer
from graphmill.v1._slim.weights import XAVIER
from graphmill.v1._variables.store import Reuse

_CLASSES_BY_RANK: dict[int, Callable[..., Any]] = {3: Conv1D, 4: Conv2D, 5: Conv3D}


def _convolve(conv_dims: int | None, **options: Any) -> Any:
    options["inputs"] = inputs = tf.convert_to_tensor(options["inputs"])
    rank = inputs.shape.ndims
    if rank not in _CLASSES_BY_RANK or conv_dims not in (None, rank - 2):
        wanted = "3, 4 or 5" if conv_dims is None else conv_dims + 2
        raise ValueError(
            f"This convolution needs an input of {wanted} dimensions, but '{inputs.name}' has shape {inputs.shape}."
        )
    make_layer = functools.partial(_CLASSES_BY_RANK[rank], *_geometry(options), options["rate"])
    return weighted_layer(make_layer, "Conv", **options)


def _geometry(options: Mapping[str, Any]) -> list[Any]:
    """Returns the leading arguments of a convolution class."""
    sizes = [options[name] for name in ("num_outputs", "kernel_size", "stride", "padding")]
    return [*sizes, layer_data_format(options["data_format"])]


@layers_export("layers")
@add_arg_scope
def convolution(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Sizes = 1,
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
    conv_dims: int | None = None,
) -> Any:
    """Convolves sequences, images or volumes. A `normalizer_fn` takes the place of the biases."""
    return _convolve(**locals())


@layers_export("layers", "convolution1d", "conv1d")
@add_arg_scope
def convolution1d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Sizes = 1,
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Convolves sequences. A `normalizer_fn` takes the place of the biases."""
    return _convolve(1, **locals())


@layers_export("layers", "convolution2d", "conv2d")
@add_arg_scope
def convolution2d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Sizes = 1,
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Convolves images. A `normalizer_fn` takes the place of the biases."""
    return _convolve(2, **locals())


@layers_export("layers", "convolution3d", "conv3d")
@add_arg_scope
def convolution3d(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str | None = None,
    rate: Sizes = 1,
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Convolves volumes. A `normalizer_fn` takes the place of the biases."""
    return _convolve(3, **locals())


@layers_export("layers", "convolution2d_transpose", "conv2d_transpose")
@add_arg_scope
def convolution2d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str = "NHWC",
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Enlarges images by a transposed convolution."""
    return weighted_layer(functools.partial(Conv2DTranspose, *_geometry(locals())), "Conv2d_transpose", **locals())


@layers_export("layers", "convolution3d_transpose", "conv3d_transpose")
@add_arg_scope
def convolution3d_transpose(
    inputs: Any,
    num_outputs: int,
    kernel_size: Sizes,
    stride: Sizes = 1,
    padding: str = "SAME",
    data_format: str = "NDHWC",
    activation_fn: Function = RELU,
    normalizer_fn: Function = None,
    normalizer_params: Mapping[str, Any] | None = None,
    weights_initializer: Function = XAVIER,
    weights_regularizer: Function = None,
    biases_initializer: Function = ZEROS,
    biases_regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
) -> Any:
    """Enlarges volumes by a transposed convolution."""
    return weighted_layer(functools.partial(Conv3DTranspose, *_geometry(locals())), "Conv3d_transpose", **locals())
