"""Checks a graph's gradients against central differences, in the default session."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf


def _reals(array: Any) -> Any:
    """Returns a flat view of a contiguous array, in which a complex number is two real ones."""
    return array.reshape(-1).view(array.real.dtype)


def _value(tensor: Any, feeds: dict[Any, Any]) -> Any:
    return _reals(np.array(tensor.eval(feeds), order="C"))


def _starting_point(x: Any, shape: Sequence[int], given: Any) -> Any:
    if given is None:
        point = np.empty(shape, x.dtype.as_numpy_dtype)
        _reals(point)[:] = np.random.random_sample(_reals(point).size)
        return point
    if list(np.shape(given)) != list(shape):
        raise AssertionError(f"x_init_value has the shape {list(np.shape(given))}, but x_shape is {list(shape)}.")
    return np.array(given, x.dtype.as_numpy_dtype, order="C")


def _by_backpropagation(x: Any, point: Any, y: Any, y_shape: Sequence[int], feeds: dict[Any, Any]) -> Any:
    direction = np.zeros(y_shape, y.dtype.as_numpy_dtype)
    upstream = tf.placeholder(y.dtype.base_dtype, y_shape)
    (gradient,) = tf.gradients(y, x, upstream)
    if gradient is None:
        raise AssertionError(f"'{y.name}' has no gradient with respect to '{x.name}'.")
    gradient = tf.convert_to_tensor(gradient)
    jacobian = np.zeros((_reals(point).size, _reals(direction).size), point.real.dtype)
    for column in range(jacobian.shape[1]):
        _reals(direction)[column] = 1
        jacobian[:, column] = _value(gradient, {**feeds, x: point, upstream: direction})
        _reals(direction)[column] = 0
    return jacobian


def _jacobians(
    x: Any, x_shape: Sequence[int], y: Any, y_shape: Sequence[int], start: Any, delta: float, feeds: dict[Any, Any]
) -> tuple[Any, Any]:
    for tensor in (x, y):
        if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
            raise AssertionError(f"Only floats and complex numbers have gradients, but got {tensor!r}.")
    point = _starting_point(x, x_shape, start)
    symbolic = _by_backpropagation(x, point, y, y_shape, feeds)
    numeric = np.zeros_like(symbolic)
    for row in range(len(numeric)):
        above, below = point.copy(), point.copy()
        _reals(above)[row] += delta
        _reals(below)[row] -= delta
        numeric[row] = (_value(y, {**feeds, x: above}) - _value(y, {**feeds, x: below})) / (2 * delta)
    return symbolic, numeric


def compute_gradient(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Sequence[int],
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Iterable[Any] | None = None,
    extra_feed_dict: dict[Any, Any] | None = None,
) -> Any:
    """Returns the Jacobian of `y` twice: by `tf.gradients`, and by central differences.

    Each has a row for each element of `x` and a column for each of `y`, or two for a complex one. For a list of `x`,
    with lists of shapes and of initial values, it returns a list of such pairs.
    """
    for target in init_targets or ():
        target.run()
    feeds = extra_feed_dict or {}
    if not isinstance(x, list):
        return _jacobians(x, x_shape, y, y_shape, x_init_value, delta, feeds)
    starts = [None] * len(x) if x_init_value is None else x_init_value
    return [_jacobians(one, shape, y, y_shape, start, delta, feeds) for one, shape, start in zip(x, x_shape, starts)]


def compute_gradient_error(
    x: Any,
    x_shape: Any,
    y: Any,
    y_shape: Sequence[int],
    x_init_value: Any = None,
    delta: float = 1e-3,
    init_targets: Iterable[Any] | None = None,
    extra_feed_dict: dict[Any, Any] | None = None,
) -> Any:
    """Returns the largest difference between the two Jacobians of `compute_gradient`."""
    pairs = compute_gradient(x, x_shape, y, y_shape, x_init_value, delta, init_targets, extra_feed_dict)
    gaps = [np.abs(one - other).max(initial=0) for one, other in (pairs if isinstance(x, list) else [pairs])]
    return np.max(gaps).astype(np.float64)
