"""Layers take an activation, initializer or regularizer either as a function or by its name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable, Union

from graphmill import v1 as tf

FunctionOrName = Union[Callable[..., Any], str, None]

ZEROS = tf.zeros_initializer()
ONES = tf.ones_initializer()

_ACTIVATIONS: dict[str, Callable[[], Any]] = {
    "elu": lambda: tf.nn.elu,
    "exponential": lambda: tf.exp,
    "hardsigmoid": lambda: lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0),
    "linear": lambda: None,
    "relu": lambda: tf.nn.relu,
    "selu": lambda: tf.nn.selu,
    "sigmoid": lambda: tf.sigmoid,
    "softmax": lambda: tf.nn.softmax,
    "softplus": lambda: tf.nn.softplus,
    "softsign": lambda: tf.nn.softsign,
    "tanh": lambda: tf.tanh,
}
_INITIALIZERS: dict[str, Callable[[], Any]] = {
    "constant": tf.constant_initializer,
    "glorotnormal": tf.glorot_normal_initializer,
    "glorotuniform": tf.glorot_uniform_initializer,
    "henormal": tf.initializers.he_normal,
    "heuniform": tf.initializers.he_uniform,
    "identity": tf.initializers.identity,
    "lecunnormal": tf.initializers.lecun_normal,
    "lecununiform": tf.initializers.lecun_uniform,
    "normal": lambda: tf.random_normal_initializer(stddev=0.05),
    "one": tf.ones_initializer,
    "ones": tf.ones_initializer,
    "orthogonal": tf.orthogonal_initializer,
    "randomnormal": lambda: tf.random_normal_initializer(stddev=0.05),
    "randomuniform": lambda: tf.random_uniform_initializer(-0.05, 0.05),
    "truncatednormal": lambda: tf.truncated_normal_initializer(stddev=0.05),
    "uniform": lambda: tf.random_uniform_initializer(-0.05, 0.05),
    "variancescaling": tf.variance_scaling_initializer,
    "zero": tf.zeros_initializer,
    "zeros": tf.zeros_initializer,
}
_REGULARIZERS: dict[str, Callable[[], Any]] = {
    "l1": lambda: lambda x: 0.01 * tf.reduce_sum(tf.abs(x)),
    "l2": lambda: lambda x: 0.01 * tf.reduce_sum(tf.square(x)),
    "l1l2": lambda: lambda x: 0.01 * tf.reduce_sum(tf.abs(x) + tf.square(x)),
}


def _resolve(kind: str, identifier: FunctionOrName, makers: Mapping[str, Callable[[], Any]]) -> Any:
    if identifier is None or callable(identifier):
        return identifier
    # Both "glorot_uniform" and "GlorotUniform" are in use.
    maker = makers.get(identifier.replace("_", "").lower()) if isinstance(identifier, str) else None
    if maker is None:
        raise ValueError(f"The {kind} must be a function, None or the name of a known {kind}, not {identifier!r}.")
    return maker()


def as_activation(identifier: FunctionOrName) -> Any:
    """Returns the activation function, or None for none."""
    return _resolve("activation", identifier, _ACTIVATIONS)


def as_initializer(identifier: FunctionOrName) -> Any:
    """Returns the initializer, or None for the default."""
    return _resolve("initializer", identifier, _INITIALIZERS)


def as_regularizer(identifier: FunctionOrName) -> Any:
    """Returns the regularizer, or None for none."""
    return _resolve("regularizer", identifier, _REGULARIZERS)
