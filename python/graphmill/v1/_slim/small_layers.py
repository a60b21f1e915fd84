"""slim's pooling, dropout and other small layers, and its ways to stack layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import Sizes, known_size, sizes_of
from graphmill.v1._layers.core import Dropout, Flatten
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._layers.input_spec import check_inputs
from graphmill.v1._layers.layer import Layer
from graphmill.v1._layers.pooling import AveragePooling2D, AveragePooling3D, MaxPooling2D, MaxPooling3D
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    collect_named_outputs,
    collect_variables,
    finish_layer,
    layer_data_format,
)
from graphmill.v1._slim.variables import model_variable
from graphmill.v1._variables.store import Reuse


def _pool(
    layer_class: Callable[..., Layer],
    default_scope: str,
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes,
    padding: str,
    data_format: str,
    outputs_collections: Any,
    scope: Scope,
) -> Any:
    with tf.name_scope(scope, default_scope, [inputs]) as name:
        layer = layer_class(kernel_size, stride, padding, layer_data_format(data_format))
        return collect_named_outputs(outputs_collections, name, _call_in_place(layer, inputs))


def _call_in_place(layer: Layer, inputs: Any, **options: Any) -> Any:
    """Applies a layer that has no variables within the scopes that are open."""
    inputs = tf.convert_to_tensor(inputs)
    check_inputs(tf.get_default_graph().get_name_scope(), layer.input_spec, inputs)
    return layer.call(inputs, **options)


@layers_export("layers")
@add_arg_scope
def avg_pool2d(
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns the mean of each window of images."""
    return _pool(AveragePooling2D, "AvgPool2D", **locals())


@layers_export("layers")
@add_arg_scope
def avg_pool3d(
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes = 2,
    padding: str = "VALID",
    data_format: str = "NDHWC",
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns the mean of each window of volumes."""
    return _pool(AveragePooling3D, "AvgPool3D", **locals())


@layers_export("layers")
@add_arg_scope
def max_pool2d(
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes = 2,
    padding: str = "VALID",
    data_format: str = "NHWC",
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns the largest value of each window of images."""
    return _pool(MaxPooling2D, "MaxPool2D", **locals())


@layers_export("layers")
@add_arg_scope
def max_pool3d(
    inputs: Any,
    kernel_size: Sizes,
    stride: Sizes = 2,
    padding: str = "VALID",
    data_format: str = "NDHWC",
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns the largest value of each window of volumes."""
    return _pool(MaxPooling3D, "MaxPool3D", **locals())


@layers_export("layers")
@add_arg_scope
def dropout(
    inputs: Any,
    keep_prob: Any = 0.5,
    noise_shape: Any = None,
    is_training: Any = True,
    outputs_collections: Any = None,
    scope: Scope = None,
    seed: int | None = None,
) -> Any:
    """While `is_training`, keeps the share `keep_prob` of the input, scaled up, and zeroes the rest."""
    with tf.variable_scope(scope, "Dropout", [inputs]) as own_scope:
        layer = Dropout(1 - keep_prob, noise_shape, seed, own_scope.name)
        return finish_layer(_call_in_place(layer, inputs, training=is_training), own_scope, None, outputs_collections)


@layers_export("layers")
@add_arg_scope
def flatten(inputs: Any, outputs_collections: Any = None, scope: Scope = None) -> Any:
    """Returns a matrix with one row for each item of the batch."""
    with tf.name_scope(scope, "Flatten", [inputs]) as name:
        return collect_named_outputs(outputs_collections, name, Flatten()(tf.convert_to_tensor(inputs)))


@layers_export("layers")
@add_arg_scope
def softmax(logits: Any, scope: Scope = None) -> Any:
    """Returns the softmax along the last axis."""
    with tf.variable_scope(scope, "softmax", [logits]):
        # Programs fetch the result of slim's models by the name of the second reshape.
        logits = tf.convert_to_tensor(logits)
        rows = tf.reshape(logits, [-1, tf.shape(logits)[-1]])
        probabilities = tf.reshape(tf.nn.softmax(rows), tf.shape(logits))
        probabilities.set_shape(logits.shape)
        return probabilities


@layers_export("layers")
@add_arg_scope
def one_hot_encoding(
    labels: Any,
    num_classes: Any,
    on_value: Any = 1.0,
    off_value: Any = 0.0,
    outputs_collections: Any = None,
    scope: Scope = None,
) -> Any:
    """Returns a row for each label, with `on_value` at the label and `off_value` elsewhere."""
    with tf.name_scope(scope, "OneHotEncoding", [labels, num_classes]) as name:
        return collect_named_outputs(outputs_collections, name, tf.one_hot(labels, num_classes, on_value, off_value))


@layers_export("layers")
@add_arg_scope
def bias_add(
    inputs: Any,
    activation_fn: Function = None,
    initializer: Function = ZEROS,
    regularizer: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Scope = None,
) -> Any:
    """Adds a variable with one element for each channel."""
    with tf.variable_scope(scope, "BiasAdd", [inputs], reuse=reuse) as own_scope:
        inputs = tf.convert_to_tensor(inputs)
        channels = known_size(inputs.shape, 1 if layer_data_format(data_format) == "channels_first" else -1, "bias_add")
        biases = model_variable("biases", [channels], inputs.dtype.base_dtype, initializer, regularizer, trainable)
        collect_variables(variables_collections, [("biases", biases)])
        return finish_layer(tf.nn.bias_add(inputs, biases, data_format), own_scope, activation_fn, outputs_collections)


@layers_export("layers")
@add_arg_scope
def unit_norm(inputs: Any, dim: int, epsilon: float = 1e-7, scope: Scope = None) -> Any:
    """Scales the vectors along `dim` to length 1."""
    with tf.variable_scope(scope, "UnitNorm", [inputs]):
        return inputs / tf.sqrt(epsilon + tf.reduce_sum(tf.square(inputs), dim, keepdims=True))


@layers_export("layers")
@add_arg_scope
def maxout(inputs: Any, num_units: int, axis: int = -1, scope: Scope = None) -> Any:
    """Splits an axis into `num_units` runs and keeps the largest value of each (Goodfellow et al., 2013)."""
    with tf.variable_scope(scope, "MaxOut", [inputs]):
        inputs = tf.convert_to_tensor(inputs)
        sizes, features = sizes_of(inputs), inputs.shape[axis].value
        if features is None or features % num_units:
            raise ValueError(
                f"maxout needs axis {axis} to be a known multiple of {num_units}, but the shape is {inputs.shape}."
            )
        axis %= len(sizes)
        runs = tf.reshape(inputs, [*sizes[:axis], num_units, features // num_units, *sizes[axis + 1 :]])
        return tf.reduce_max(runs, axis + 1)


@layers_export("encoders")
def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Function = None,
    trainable: bool = True,
    scope: Scope = None,
    reuse: Reuse = None,
) -> Any:
    """Looks ids up in a table of embeddings. With `unique`, each distinct id is read once."""
    if not (reuse or (vocab_size and embed_dim)):
        raise ValueError(f"A new table needs vocab_size and embed_dim, but they are {vocab_size} and {embed_dim}.")
    with tf.variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        shape = None if None in (vocab_size, embed_dim) else [vocab_size, embed_dim]
        table = model_variable(
            "embeddings", shape, initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        if not unique:
            return tf.nn.embedding_lookup(table, ids)
        distinct, places = tf.unique(tf.reshape(ids, [-1]))
        return tf.gather(tf.nn.embedding_lookup(table, distinct), tf.reshape(places, tf.shape(ids)))


def _chain(
    inputs: Any, layer: Any, arguments: Sequence[Sequence[Any]], default_scope: str, options: dict[str, Any]
) -> Any:
    scope = options.pop("scope", None)
    with tf.variable_scope(scope, default_scope, [inputs]):
        stem = scope or getattr(getattr(layer, "func", layer), "__name__", default_scope.lower())
        outputs = tf.convert_to_tensor(inputs)
        for number, own_arguments in enumerate(arguments, 1):
            outputs = layer(outputs, *own_arguments, scope=f"{stem}_{number}", **options)
        return outputs


@layers_export("layers")
def repeat(inputs: Any, repetitions: int, layer: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Applies a layer again and again with the same arguments, in scopes such as "conv3/conv3_1"."""
    return _chain(inputs, layer, [args] * repetitions, "Repeat", kwargs)


@layers_export("layers")
def stack(inputs: Any, layer: Callable[..., Any], stack_args: Sequence[Any], **kwargs: Any) -> Any:
    """Applies a layer once for each item of `stack_args`, which is an argument or a sequence of them."""
    if not isinstance(stack_args, (list, tuple)):
        raise ValueError(f"stack_args must be a list or tuple, not {stack_args!r}.")
    arguments = [item if isinstance(item, (list, tuple)) else [item] for item in stack_args]
    return _chain(inputs, layer, arguments, "Stack", kwargs)
