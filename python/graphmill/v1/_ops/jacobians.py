"""Whole matrices of derivatives, built by a loop that takes one gradient for each row."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.gradients import gradients
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor

# From weights for the elements of a tensor to the gradients of their weighted sum.
Pullback = Callable[[Tensor], list[Any]]


def _rows(count: Tensor, seed_of: Callable[[Tensor], Tensor], xs: list[Tensor], pull: Pullback) -> list[Tensor | None]:
    """Returns for each of `xs` its gradients under `count` seeds, stacked, or None if it has none."""
    is_connected: list[bool] = []

    def add_row(row: Tensor, arrays: list[Any]) -> tuple[Tensor, list[Any]]:
        found = pull(seed_of(row))
        is_connected[:] = [gradient is not None for gradient in found]
        return row + 1, [
            array if gradient is None else array.write(row, tf.reshape(gradient, [-1]))
            for array, gradient in zip(arrays, found)
        ]

    # The partial element shape lets no rows at all be stacked.
    empty = [tf.TensorArray(x.dtype.base_dtype, count, infer_shape=False, element_shape=[None]) for x in xs]
    _, filled = tf.while_loop(lambda row, _: row < count, add_row, (0, empty))
    return [array.concat() if connected else None for array, connected in zip(filled, is_connected)]


def _shaped(values: Tensor, y: Tensor, x: Tensor, first_axis: int) -> Tensor:
    """Gives `values` the shape of `y` followed by that of `x` from an axis on."""
    shaped: Tensor = tf.reshape(values, tf.concat([tf.shape(y), tf.shape(x)[first_axis:]], 0))
    shaped.set_shape(y.shape.concatenate(x.shape[first_axis:]))
    return shaped


def jacobians(y: Tensor, sources: list[Any], pull: Pullback) -> list[Tensor | None]:
    """Returns the derivatives of each element of `y` by each source, or None for one that it does not depend on."""
    with name_scope(None, "jacobian", [y]):
        xs = [convert_to_tensor(source) for source in sources]
        count, shape = tf.size(y), tf.shape(y)
        rows = _rows(count, lambda row: tf.reshape(tf.one_hot(row, count, dtype=y.dtype.base_dtype), shape), xs, pull)
        return [None if values is None else _shaped(values, y, x, 0) for values, x in zip(rows, xs)]


def batch_jacobian(y: Tensor, source: Any, pull: Pullback) -> Tensor | None:
    """Returns the derivatives of each element of `y` by the same example of `source`, all examples at once."""
    with name_scope(None, "batch_jacobian", [y]):
        x = convert_to_tensor(source)
        if any(tensor.shape.ndims is not None and tensor.shape.ndims < 2 for tensor in (y, x)):
            raise ValueError(f"batch_jacobian needs tensors of rank 2 or more, but got {y!r} and {x!r}.")
        if not y.shape[:1].is_compatible_with(x.shape[:1]):
            raise ValueError(f"batch_jacobian needs the same first dimension in {y!r} and {x!r}.")
        shape = tf.shape(y)
        count = tf.reduce_prod(shape[1:])

        def seed_of(row: Tensor) -> Any:
            return tf.broadcast_to(tf.reshape(tf.one_hot(row, count, dtype=y.dtype.base_dtype), shape[1:]), shape)

        (values,) = _rows(count, seed_of, [x], pull)
        if values is None:
            return None
        by_row = tf.reshape(values, [count, tf.shape(x)[0], tf.reduce_prod(tf.shape(x)[1:])])
        return _shaped(tf.transpose(by_row, [1, 0, 2]), y, x, 1)


@export("hessians")
def hessians(
    ys: Any,
    xs: Any,
    name: str | None = "hessians",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: int | None = None,
) -> list[Any]:
    """Returns, for each of `xs`, the second derivatives of the sum of `ys`, with that tensor's shape twice over."""
    xs = as_list(xs)
    with name_scope(name, "hessians", [*as_list(ys), *xs]):
        slopes = gradients(ys, xs, aggregation_method=aggregation_method)
        return [_hessian(slope, x) for slope, x in zip(slopes, xs)]


def _hessian(slope: Any, x: Any) -> Tensor | None:
    if slope is None:
        raise ValueError(f"ys have no gradient with respect to {x!r}, and so no Hessian.")
    dense = convert_to_tensor(slope)
    dense.set_shape(x.shape)
    return jacobians(dense, [x], lambda seed: gradients(dense, x, seed, unconnected_gradients="zero"))[0]
