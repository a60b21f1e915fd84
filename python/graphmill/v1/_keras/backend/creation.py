"""The backend's variables, placeholders, constants and random draws."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.backend.session import track
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.names import export_in, keras_export

export_in("backend", update=tf.assign, update_add=tf.assign_add, update_sub=tf.assign_sub, name_scope=tf.name_scope)
export_in("backend", zeros_like=tf.zeros_like, ones_like=tf.ones_like, identity=tf.identity, tf=tf)


@keras_export("backend")
def variable(value: Any, dtype: Any = None, name: str | None = None, constraint: Any = None) -> Any:
    """Returns a variable that Keras' session initialises."""
    made = tf.Variable(value, dtype=tf.as_dtype(dtype or floatx()), name=name, constraint=constraint, use_resource=True)
    track([made])
    return made


@keras_export("backend")
def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Any:
    """Returns a constant, by default of floats."""
    return tf.constant(value, dtype or floatx(), shape, name or "Const")


@keras_export("backend")
def placeholder(
    shape: Any = None, ndim: int | None = None, dtype: Any = None, sparse: bool = False, name: str | None = None
) -> Any:
    """Returns a placeholder of this shape, or with `ndim` axes of any size."""
    if shape is None and ndim:
        shape = [None] * ndim
    return (tf.sparse_placeholder if sparse else tf.placeholder)(dtype or floatx(), shape, name)


def _variable_if_sized(value: Any, name: str | None) -> Any:
    return variable(value, value.dtype, name) if value.shape.is_fully_defined() else value


@keras_export("backend")
def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Returns a variable of zeros, or a tensor if only a run knows the shape."""
    return _variable_if_sized(tf.zeros(shape, dtype or floatx()), name)


@keras_export("backend")
def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Returns a variable of ones, or a tensor if only a run knows the shape."""
    return _variable_if_sized(tf.ones(shape, dtype or floatx()), name)


@keras_export("backend")
def eye(size: int, dtype: Any = None, name: str | None = None) -> Any:
    """Returns a variable that holds an identity matrix."""
    return variable(tf.eye(size, dtype=tf.as_dtype(dtype or floatx())), dtype, name)


@keras_export("backend")
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = "int32") -> Any:
    """Returns evenly spaced values."""
    if stop is None:
        start, stop = 0, tf.maximum(start, 0)
    return tf.cast(tf.range(start, stop, step), dtype)


@keras_export("backend")
def cast_to_floatx(x: Any) -> Any:
    """Returns an array of the default dtype."""
    return np.asarray(x, floatx())


def seed_or_drawn(seed: int | None) -> int:
    """Draws a missing seed from NumPy, so that `np.random.seed` makes a program repeatable."""
    return int(np.random.randint(10**7)) if seed is None else seed


@keras_export("backend")
def random_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draws from a normal distribution."""
    return tf.random_normal(shape, mean, stddev, dtype or floatx(), seed_or_drawn(seed))


@keras_export("backend")
def truncated_normal(shape: Any, mean: Any = 0.0, stddev: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draws from a normal distribution that is cut off at two standard deviations."""
    return tf.truncated_normal(shape, mean, stddev, dtype or floatx(), seed_or_drawn(seed))


@keras_export("backend")
def random_uniform(shape: Any, minval: Any = 0.0, maxval: Any = 1.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draws uniformly from [minval, maxval)."""
    return tf.random_uniform(shape, minval, maxval, dtype or floatx(), seed_or_drawn(seed))


@keras_export("backend")
def random_binomial(shape: Any, p: Any = 0.0, dtype: Any = None, seed: int | None = None) -> Any:
    """Draws 1 with probability `p`, and else 0."""
    return tf.cast(random_uniform(shape, seed=seed) < p, dtype or floatx())


@keras_export("backend")
def random_normal_variable(
    shape: Any, mean: Any, scale: Any, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    """Returns a variable that starts from a normal draw."""
    return variable(random_normal(shape, mean, scale, dtype, seed), dtype, name)


@keras_export("backend")
def random_uniform_variable(
    shape: Any, low: Any, high: Any, dtype: Any = None, name: str | None = None, seed: int | None = None
) -> Any:
    """Returns a variable that starts from a uniform draw."""
    return variable(random_uniform(shape, low, high, dtype, seed), dtype, name)


@keras_export("backend")
def dropout(x: Any, level: Any, noise_shape: Any = None, seed: int | None = None) -> Any:
    """Zeroes the share `level` of `x` and scales up the rest."""
    return tf.nn.dropout(x, noise_shape=noise_shape, seed=seed_or_drawn(seed), rate=level)


@keras_export("backend")
def moving_average_update(x: Any, value: Any, momentum: Any) -> Any:
    """Returns an update that moves the variable `x` towards `value`."""
    return tf.assign_sub(x, (x - value) * (1 - momentum))
