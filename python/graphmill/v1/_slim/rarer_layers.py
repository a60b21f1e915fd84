"""Rarer layers: images as points and as sequences, bags of words, and the oldest dense layer."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import Sizes, as_sizes, known_size, sizes_of
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    collect_named_outputs,
    get_variable_collections,
    layer_data_format,
)
from graphmill.v1._slim.variables import model_variable
from graphmill.v1._slim.weights import xavier_initializer
from graphmill.v1._variables.store import Reuse

_XAVIER = xavier_initializer()


def _channels_last(images: Any, data_format: str) -> Any:
    images = tf.convert_to_tensor(images)
    images.shape.assert_has_rank(4)
    return tf.transpose(images, [0, 2, 3, 1]) if layer_data_format(data_format) == "channels_first" else images


@layers_export("layers")
@add_arg_scope
def pool(
    inputs: Any,
    kernel_size: Sizes,
    pooling_type: str,
    padding: str = "VALID",
    data_format: str | None = None,
    dilation_rate: Sizes = 1,
    stride: Sizes = 1,
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns the "MAX" or "AVG" of each window, in as many dimensions as the inputs have."""
    with tf.name_scope(scope, f"{pooling_type.lower()}_pool", [inputs]) as name:
        values = tf.convert_to_tensor(inputs)
        if values.shape.ndims is None or values.shape.ndims < 3:
            raise ValueError(f"pool needs inputs with a known rank of at least 3, but their shape is {values.shape}.")
        sizes = {"kernel_size": kernel_size, "dilation_rate": dilation_rate, "stride": stride}
        window, rates, strides = (as_sizes(size, values.shape.ndims - 2, role) for role, size in sizes.items())
        outputs = tf.nn.pool(values, window, pooling_type, padding, rates, strides, name, data_format)
        return collect_named_outputs(outputs_collections, name, outputs)


@layers_export("layers")
@add_arg_scope
def spatial_softmax(
    features: Any,
    temperature: float | None = None,
    name: Scope = None,
    variables_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
) -> Any:
    """Returns [batch, 2 * channels]: the row and column, from -1 to 1, at which each channel's softmax is centred."""
    with tf.variable_scope(name, "spatial_softmax"), tf.name_scope("spatial_softmax_op"):
        images = _channels_last(features, data_format)
        channels = known_size(images.shape, -1, "spatial_softmax")
        _, height, width, _ = sizes_of(images)
        scale = model_variable(
            "temperature",
            shape=(),
            initializer=tf.constant_initializer(1.0 if temperature is None else temperature),
            collections=get_variable_collections(variables_collections, "temperature"),
            trainable=trainable,
        )
        attention = tf.nn.softmax(tf.reshape(tf.transpose(images, [0, 3, 1, 2]), [-1, height * width]) / scale)
        grid = tf.meshgrid(tf.linspace(-1.0, 1.0, height), tf.linspace(-1.0, 1.0, width), indexing="ij")
        return tf.reshape(tf.matmul(attention, tf.reshape(tf.stack(grid, -1), [-1, 2])), [-1, 2 * channels])


@layers_export("layers")
@add_arg_scope
def images_to_sequence(
    inputs: Any, data_format: str = "NHWC", outputs_collections: Any = None, scope: Scope = None
) -> Any:
    """Returns [width, batch * height, channels], in which each row of pixels is a sequence."""
    with tf.name_scope(scope, "ImagesToSequence", [inputs]) as name:
        images = _channels_last(inputs, data_format)
        batch, height, width, channels = sizes_of(images)
        outputs = tf.reshape(tf.transpose(images, [2, 0, 1, 3]), [width, batch * height, channels])
        return collect_named_outputs(outputs_collections, name, outputs)


@layers_export("layers")
@add_arg_scope
def sequence_to_images(
    inputs: Any,
    height: Any,
    output_data_format: str = "channels_last",
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Undoes `images_to_sequence` for images of this height."""
    with tf.name_scope(scope, "SequenceToImages", [inputs]) as name:
        width, _, channels = sizes_of(tf.convert_to_tensor(inputs))
        order = [1, 3, 2, 0] if output_data_format == "channels_first" else [1, 2, 0, 3]
        outputs = tf.transpose(tf.reshape(inputs, [width, -1, height, channels]), order)
        return collect_named_outputs(outputs_collections, name, outputs)


@layers_export("encoders")
def bow_encoder(
    ids: Any,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Scope = None,
    reuse: Reuse = None,
) -> Any:
    """Returns the mean embedding of each row of ids. With `sparse_lookup`, a 0 is padding and does not count."""
    if not vocab_size or not embed_dim:
        raise ValueError(f"bow_encoder needs a vocab_size and an embed_dim, but got {vocab_size} and {embed_dim}.")
    is_sparse = isinstance(ids, tf.SparseTensor)
    if is_sparse and not sparse_lookup:
        raise TypeError("The ids are a SparseTensor, which needs sparse_lookup=True.")
    with tf.variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        embeddings = model_variable(
            "embeddings", [vocab_size, embed_dim], initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        if not sparse_lookup:
            return tf.reduce_mean(tf.nn.embedding_lookup(embeddings, ids), 1)
        words = ids if is_sparse else tf.contrib.layers.dense_to_sparse(ids)
        return tf.nn.safe_embedding_lookup_sparse([embeddings], words, combiner="mean", default_id=0)


@layers_export("layers")
def legacy_fully_connected(
    x: Any,
    num_output_units: int,
    activation_fn: Function = None,
    weight_init: Any = _XAVIER,
    bias_init: Any = ZEROS,
    name: Scope = None,
    weight_collections: Sequence[str] | None = (tf.GraphKeys.WEIGHTS,),
    bias_collections: Sequence[str] | None = (tf.GraphKeys.BIASES,),
    output_collections: Sequence[str] | None = (tf.GraphKeys.ACTIVATIONS,),
    trainable: bool = True,
    weight_regularizer: Function = None,
    bias_regularizer: Function = None,
) -> Any:
    """A dense layer on the last axis, with variables named "weights" and, unless `bias_init` is None, "bias"."""

    def variable(role: str, shape: list[int], initializer: Any, regularizer: Function, keys: Any) -> Any:
        collections = list(dict.fromkeys([*(keys or ()), tf.GraphKeys.GLOBAL_VARIABLES]))
        return tf.get_variable(role, shape, x.dtype.base_dtype, initializer, regularizer, trainable, collections)

    with tf.variable_scope(name, "fully_connected", [x]):
        x = tf.convert_to_tensor(x)
        depth = known_size(x.shape.with_rank_at_least(2), -1, "legacy_fully_connected")
        weights = variable("weights", [depth, num_output_units], weight_init, weight_regularizer, weight_collections)
        outputs = tf.matmul(x, weights) if x.shape.ndims == 2 else tf.tensordot(x, weights, 1)
        if bias_init is not None:
            bias = variable("bias", [num_output_units], bias_init, bias_regularizer, bias_collections)
            outputs = tf.nn.bias_add(outputs, bias)
        if activation_fn is not None:
            outputs = activation_fn(outputs)
        tf.add_to_collections(output_collections or (), outputs)
        return outputs


layers_export("layers", "legacy_linear")(legacy_fully_connected)
layers_export("layers", "legacy_relu")(functools.partial(legacy_fully_connected, activation_fn=tf.nn.relu))
