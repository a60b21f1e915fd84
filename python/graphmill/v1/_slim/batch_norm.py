"""slim's batch normalization."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.arguments import known_size, sizes_of
from graphmill.v1._layers.decisions import known_truth, smart_cond
from graphmill.v1._layers.identifiers import ONES, ZEROS
from graphmill.v1._layers.normalization import (
    Adjustment,
    BatchNormalization,
    normalize_fused,
    statistics_dtype,
    update_while_training,
)
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    collect_variables,
    finish_layer,
    layer_data_format,
)
from graphmill.v1._slim.variables import model_variable, model_variable_getter
from graphmill.v1._variables.store import Reuse

_DEFAULT_INITIALIZERS = {"beta": ZEROS, "gamma": ONES, "moving_mean": ZEROS, "moving_variance": ONES}


def _normalize_as_images(inputs: Any, variables: Mapping[str, Any], axis: int, epsilon: float, training: Any) -> Any:
    is_matrix = inputs.shape.ndims == 2
    images = tf.reshape(inputs, [-1, 1, 1, inputs.shape[1].value]) if is_matrix else inputs
    moving = variables["moving_mean"], variables["moving_variance"]
    op_format = "NCHW" if axis == 1 and not is_matrix else "NHWC"
    return normalize_fused(images, variables["gamma"], variables["beta"], moving, epsilon, op_format, training)


def _normalize_by_moments(
    inputs: Any, variables: Mapping[str, Any], axis: int, epsilon: float, training: Any, batch_weights: Any
) -> Any:
    x = tf.cast(inputs, statistics_dtype(inputs.dtype))
    rank = x.shape.ndims
    other_axes = [other for other in range(rank) if other != axis]

    def measure() -> Any:
        if batch_weights is None:
            return tuple(tf.nn.moments(x, other_axes))
        weights = tf.convert_to_tensor(batch_weights)
        weights.shape.assert_is_compatible_with(x.shape[:1])
        return tuple(tf.nn.weighted_moments(x, other_axes, tf.reshape(weights, [-1] + [1] * (rank - 1))))

    def spread(values: Any) -> Any:
        return values if values is None or axis == rank - 1 else tf.reshape(values, [-1] + [1] * (rank - 1 - axis))

    mean, variance = smart_cond(
        training, measure, lambda: (tf.identity(variables["moving_mean"]), tf.identity(variables["moving_variance"]))
    )
    outputs = tf.nn.batch_normalization(
        x, *map(spread, (mean, variance, variables["beta"], variables["gamma"])), epsilon
    )
    return tf.cast(outputs, inputs.dtype.base_dtype), mean, variance


def _after_filing(updates: Sequence[Any], updates_collections: Any, outputs: Any) -> Any:
    """Adds the updates to the collections, or for None makes the outputs wait for them."""
    if updates_collections is None:
        with tf.control_dependencies(updates):
            return tf.identity(outputs)
    for update in updates:
        tf.add_to_collections(updates_collections, update)
    return outputs


@layers_export("layers")
@add_arg_scope
def batch_norm(
    inputs: Any,
    decay: TensorLike = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Function = None,
    param_initializers: Mapping[str, Any] | None = None,
    param_regularizers: Mapping[str, Any] | None = None,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    is_training: Any = True,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: TensorLike | None = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Scope = None,
    renorm: bool = False,
    renorm_clipping: Mapping[str, Any] | None = None,
    renorm_decay: TensorLike = 0.99,
    adjustment: Adjustment | None = None,
) -> Any:
    """Normalizes each channel: by the batch's statistics while `is_training`, and else by their moving averages.

    The averages change when the ops in `updates_collections` are run, or with None whenever the output is computed.
    """
    inputs = tf.convert_to_tensor(inputs)
    rank, dtype = inputs.shape.ndims, statistics_dtype(inputs.dtype)
    if rank is None:
        raise ValueError(f"batch_norm needs an input of known rank. Give '{inputs.name}' one with set_shape.")
    axis = 1 if layer_data_format(data_format) == "channels_first" else rank - 1
    initializers, regularizers = {**_DEFAULT_INITIALIZERS, **(param_initializers or {})}, param_regularizers or {}

    # The route shows: only the class makes gamma before beta, and only the fused op tracks the unbiased variance.
    is_plain = batch_weights is None and not renorm and adjustment is None
    as_images = fused in (None, True) and is_plain and rank in (2, 4) and dtype == tf.float32
    suits_class = batch_weights is None and updates_collections == GraphKeys.UPDATE_OPS and not zero_debias_moving_mean
    if (renorm or adjustment is not None) and not suits_class:
        raise ValueError(
            "renorm and adjustment cannot be combined with batch_weights, zero_debias_moving_mean or "
            "other updates_collections than UPDATE_OPS."
        )

    by_class = suits_class and not (as_images and rank == 2)
    getter = model_variable_getter({}) if by_class or not as_images else None
    with tf.variable_scope(scope, "BatchNorm", [inputs], reuse=reuse, custom_getter=getter) as own_scope:
        if by_class:
            layer = BatchNormalization(
                axis,
                decay,
                epsilon,
                center,
                scale,
                beta_regularizer=regularizers.get("beta"),
                gamma_regularizer=regularizers.get("gamma"),
                renorm=renorm,
                renorm_clipping=renorm_clipping,
                renorm_momentum=renorm_decay,
                fused=fused,
                trainable=trainable,
                adjustment=adjustment,
                name=own_scope.name,
                _scope=own_scope,
                **{f"{name}_initializer": initializers[name] for name in _DEFAULT_INITIALIZERS},
            )
            outputs = layer(inputs, training=is_training)
            collect_variables(variables_collections, ((name, getattr(layer, name)) for name in _DEFAULT_INITIALIZERS))
            return finish_layer(outputs, own_scope, activation_fn, outputs_collections)

        shape = [known_size(inputs.shape, axis, "batch_norm")]
        variables = dict.fromkeys(_DEFAULT_INITIALIZERS)
        for name, wanted in (("beta", center), ("gamma", scale)):
            if wanted:
                variables[name] = model_variable(
                    name, shape, dtype, initializers[name], regularizers.get(name), trainable
                )
        for name in ("moving_mean", "moving_variance"):
            variables[name] = model_variable(name, shape, dtype, initializers[name], trainable=False)
        collect_variables(variables_collections, variables.items())

        if as_images:
            outputs, mean, variance = _normalize_as_images(inputs, variables, axis, epsilon, is_training)
        else:
            outputs, mean, variance = _normalize_by_moments(
                inputs, variables, axis, epsilon, is_training, batch_weights
            )
        if known_truth(is_training) is not False:
            updates = [
                update_while_training(is_training, variables["moving_mean"], mean, decay, zero_debias_moving_mean),
                update_while_training(is_training, variables["moving_variance"], variance, decay),
            ]
            outputs = _after_filing(updates, updates_collections, outputs)
        if outputs.shape.ndims != rank:
            outputs = tf.reshape(outputs, sizes_of(inputs))
        return finish_layer(outputs, own_scope, activation_fn, outputs_collections)
