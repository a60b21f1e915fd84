"""Makes the variables of layers, metrics and optimizers, and sets their values."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.backend.creation import seed_or_drawn
from graphmill.v1._keras.backend.session import batch_set_value, track
from graphmill.v1._keras.names import is_standalone


def make_weight(
    name: str, shape: Any, dtype: Any, initializer: Any = None, use_resource: bool | None = None, **options: Any
) -> Any:
    """Returns a variable that is named in the open name scope, and that Keras' session initialises."""
    if options.pop("partitioner", None) is not None:
        raise ValueError(f"Keras cannot partition the weight {name}. Make it with tf.get_variable.")
    if initializer is None:
        initializer = tf.glorot_uniform_initializer() if dtype.is_floating else tf.zeros_initializer()
    if is_standalone() and getattr(initializer, "seed", 0) is None:
        initializer = copy.copy(initializer)
        initializer.seed = seed_or_drawn(None)
    given = {"dtype": dtype} if {"dtype", "kwargs"} & set(inspect.signature(initializer).parameters) else {}
    with tf.init_scope():
        variable = tf.Variable(
            lambda: initializer(tuple(tf.TensorShape(shape).as_list()), **given),
            name=name,
            dtype=dtype,
            use_resource=use_resource is not False,
            **options,
        )
    track([variable])
    return variable


def paired_with_values(owner: str, weights: Sequence[Any], values: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Pairs each weight with its new value, after checking that they fit."""
    if len(weights) != len(values):
        raise ValueError(
            f"{owner} has {len(weights)} weights, but got {len(values)} arrays. Its weights have the shapes "
            f"{[tuple(weight.shape.as_list()) for weight in weights]}."
        )
    for weight, value in zip(weights, values):
        if not weight.shape.is_compatible_with(np.shape(value)):
            raise ValueError(f"{owner} has {weight.name} of shape {weight.shape}, but got shape {np.shape(value)}.")
    return list(zip(weights, values))


def assign_weights(owner: str, weights: Sequence[Any], values: Sequence[Any]) -> None:
    """Sets all weights, or none if an array does not fit."""
    batch_set_value(paired_with_values(owner, weights, values))
