"""Normalizations that treat each example alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import Layout, known_size, sizes_of
from graphmill.v1._layers.identifiers import ONES, ZEROS
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    collect_variables,
    finish_layer,
    layer_data_format,
)
from graphmill.v1._slim.variables import model_variable
from graphmill.v1._variables.store import Reuse


def _offset_and_scale(
    shape: Any,
    dtype: Any,
    center: bool,
    scale: bool,
    initializers: Mapping[str, Any] | None,
    trainable: bool,
    variables_collections: Any,
) -> list[Any]:
    """Returns beta and gamma, with None for one that is not wanted."""
    chosen = {"beta": ZEROS, "gamma": ONES, **(initializers or {})}
    variables = {
        name: model_variable(name, shape, dtype.base_dtype, chosen[name], trainable=trainable) if wanted else None
        for name, wanted in (("beta", center), ("gamma", scale))
    }
    collect_variables(variables_collections, variables.items())
    return list(variables.values())


def _reshaped(variables: Sequence[Any], shape: Sequence[int]) -> list[Any]:
    return [None if variable is None else tf.reshape(variable, shape) for variable in variables]


def _known_rank(inputs: Any, function: str, *axes: int) -> int:
    rank: int | None = inputs.shape.ndims
    if rank is None:
        raise ValueError(f"{function} needs an input of known rank. Give '{inputs.name}' one with set_shape.")
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"{function} was given the axes {list(axes)}, but '{inputs.name}' has shape {inputs.shape}.")
    return rank


@layers_export("layers")
@add_arg_scope
def layer_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    activation_fn: Function = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    begin_norm_axis: int = 1,
    begin_params_axis: int = -1,
    scope: Scope = None,
) -> Any:
    """Normalizes over the axes from `begin_norm_axis` on. Beta and gamma span those from `begin_params_axis` on."""
    with tf.variable_scope(scope, "LayerNorm", [inputs], reuse=reuse) as own_scope:
        inputs = tf.convert_to_tensor(inputs)
        rank = _known_rank(inputs, "layer_norm", begin_norm_axis, begin_params_axis)
        shape = [known_size(inputs.shape, axis, "layer_norm") for axis in range(rank)[begin_params_axis:]]
        beta, gamma = _offset_and_scale(shape, inputs.dtype, center, scale, None, trainable, variables_collections)
        mean, variance = tf.nn.moments(inputs, list(range(rank)[begin_norm_axis:]), keep_dims=True)
        epsilon = 1e-3 if inputs.dtype.base_dtype == tf.float16 else 1e-12
        outputs = tf.nn.batch_normalization(inputs, mean, variance, beta, gamma, epsilon)
        outputs.set_shape(inputs.shape)
        return finish_layer(outputs, own_scope, activation_fn, outputs_collections)


@layers_export("normalization")
@add_arg_scope
def instance_norm(
    inputs: Any,
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-06,
    activation_fn: Function = None,
    param_initializers: Mapping[str, Any] | None = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
    scope: Scope = None,
) -> Any:
    """Normalizes each channel of each example over its positions (Ulyanov et al., 2016)."""
    with tf.variable_scope(scope, "InstanceNorm", [inputs], reuse=reuse) as own_scope:
        inputs = tf.convert_to_tensor(inputs)
        layout = Layout(layer_data_format(data_format), _known_rank(inputs, "instance_norm") - 2)
        channels = known_size(inputs.shape, layout.channel_axis, "instance_norm")
        variables = _offset_and_scale(
            [channels], inputs.dtype, center, scale, param_initializers, trainable, variables_collections
        )
        beta, gamma = _reshaped(variables, layout.arrange(1, [1] * len(layout.spatial_axes), channels))
        mean, variance = tf.nn.moments(inputs, layout.spatial_axes, keep_dims=True)
        outputs = tf.nn.batch_normalization(inputs, mean, variance, beta, gamma, epsilon, name="instancenorm")
        return finish_layer(outputs, own_scope, activation_fn, outputs_collections)


@layers_export("normalization")
@add_arg_scope
def group_norm(
    inputs: Any,
    groups: int = 32,
    channels_axis: int = -1,
    reduction_axes: Sequence[int] = (-3, -2),
    center: bool = True,
    scale: bool = True,
    epsilon: float = 1e-06,
    activation_fn: Function = None,
    param_initializers: Mapping[str, Any] | None = None,
    reuse: Reuse = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    scope: Scope = None,
    mean_close_to_zero: bool = False,
) -> Any:
    """Normalizes each group of channels over itself and `reduction_axes` (Wu and He, 2018).

    `mean_close_to_zero` permits a less accurate formula for the variance, which graphmill never needs.
    """
    inputs = tf.convert_to_tensor(inputs)
    rank = _known_rank(inputs, "group_norm", channels_axis, *reduction_axes)
    axis, reduced = channels_axis % rank, [other % rank for other in reduction_axes]
    channels = known_size(inputs.shape, axis, "group_norm")
    if axis in reduced:
        raise ValueError(f"reduction_axes {list(reduction_axes)} must not include the channels' axis, {channels_axis}.")
    if groups < 1 or channels % groups:
        raise ValueError(f"group_norm cannot split {channels} channels into {groups} equal groups.")
    with tf.variable_scope(scope, "GroupNorm", [inputs], reuse=reuse) as own_scope:
        sizes, split = sizes_of(inputs), [groups, channels // groups]
        grouped = tf.reshape(inputs, [*sizes[:axis], *split, *sizes[axis + 1 :]])
        variables = _offset_and_scale(
            [channels], inputs.dtype, center, scale, param_initializers, trainable, variables_collections
        )
        beta, gamma = _reshaped(variables, split + [1] * (rank - axis - 1))
        moment_axes = [axis + 1, *(other + 1 if other > axis else other for other in reduced)]
        mean, variance = tf.nn.moments(grouped, moment_axes, keep_dims=True)
        outputs = tf.reshape(tf.nn.batch_normalization(grouped, mean, variance, beta, gamma, epsilon), sizes)
        return finish_layer(outputs, own_scope, activation_fn, outputs_collections)
