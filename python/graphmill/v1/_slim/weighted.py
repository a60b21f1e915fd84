"""What slim's layers with weights share, and `fully_connected`."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._layers.core import Dense
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._layers.layer import Layer
from graphmill.v1._slim.arg_scopes import add_arg_scope
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.outputs import (
    Function,
    Scope,
    collect_variables,
    finish_layer,
)
from graphmill.v1._slim.variables import model_variable_getter
from graphmill.v1._slim.weights import XAVIER
from graphmill.v1._variables.store import Reuse

RELU = tf.nn.relu
_SLIM_NAMES = {
    "kernel": "weights",
    "bias": "biases",
    "depthwise_kernel": "depthwise_weights",
    "pointwise_kernel": "pointwise_weights",
}


def weighted_layer(
    make_layer: Callable[..., Layer],
    default_scope: str,
    inputs: Any,
    *,
    activation_fn: Function,
    normalizer_fn: Function,
    normalizer_params: Mapping[str, Any] | None,
    weights_initializer: Function,
    weights_regularizer: Function,
    biases_initializer: Function,
    biases_regularizer: Function,
    reuse: Reuse,
    variables_collections: Any,
    outputs_collections: Any,
    trainable: bool,
    scope: Scope,
    **_shape_options: Any,
) -> Any:
    """Applies a class of tf.layers in slim's manner: its variables are renamed, and a normalizer replaces its bias.

    `make_layer` already holds the options that shape the layer, so a caller may pass on all of its own arguments.
    """
    getter = model_variable_getter(_SLIM_NAMES)
    with tf.variable_scope(scope, default_scope, [inputs], reuse=reuse, custom_getter=getter) as own_scope:
        layer = make_layer(
            use_bias=normalizer_fn is None and biases_initializer is not None,
            kernel_initializer=weights_initializer,
            kernel_regularizer=weights_regularizer,
            bias_initializer=biases_initializer,
            bias_regularizer=biases_regularizer,
            trainable=trainable,
            name=own_scope.name,
            _scope=own_scope,
        )
        outputs = layer(tf.convert_to_tensor(inputs))
        bias = getattr(layer, "bias", None)
        collect_variables(
            variables_collections, (("biases" if weight is bias else "weights", weight) for weight in layer.weights)
        )
        return finish_layer(outputs, own_scope, activation_fn, outputs_collections, normalizer_fn, normalizer_params)


@layers_export("layers")
@add_arg_scope
def fully_connected(
    inputs: Any,
    num_outputs: int,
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
    """Returns `activation_fn(inputs @ weights + biases)`. A `normalizer_fn` takes the place of the biases."""
    if not isinstance(num_outputs, numbers.Integral):
        raise ValueError(f"num_outputs must be an integer, not {num_outputs!r}.")
    return weighted_layer(functools.partial(Dense, num_outputs), "fully_connected", **locals())


for _name, _activation in {"elu": tf.nn.elu, "linear": None, "relu": RELU, "relu6": tf.nn.relu6}.items():
    layers_export("layers", _name)(functools.partial(fully_connected, activation_fn=_activation))
