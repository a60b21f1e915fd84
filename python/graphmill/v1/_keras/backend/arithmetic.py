"""The backend's arithmetic, reductions, products and control flow."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import floatx, phase_or
from graphmill.v1._keras.names import export_in, keras_export
from graphmill.v1._layers.arguments import sizes_of
from graphmill.v1._layers.decisions import smart_cond

_AS_IN_TENSORFLOW = (
    "abs cast cos cumprod cumsum equal exp foldl foldr greater greater_equal less less_equal log maximum minimum "
    "not_equal round sign sin square"
)
export_in("backend", **{name: getattr(tf, name) for name in _AS_IN_TENSORFLOW.split()})


def _as_numbers(x: Any) -> Any:
    x = tf.convert_to_tensor(x)
    return tf.cast(x, floatx()) if x.dtype == tf.bool else x


def _as_truths(x: Any) -> Any:
    return tf.cast(x, tf.bool)


def _reduction(reduce: Any, prepare: Any = tf.convert_to_tensor) -> Callable[..., Any]:
    def reduction(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
        """Reduces `x` along some axes, or along all."""
        return reduce(prepare(x), axis, keepdims)

    return reduction


export_in(
    "backend",
    all=_reduction(tf.reduce_all, _as_truths),
    any=_reduction(tf.reduce_any, _as_truths),
    logsumexp=_reduction(tf.reduce_logsumexp),
    max=_reduction(tf.reduce_max),
    mean=_reduction(tf.reduce_mean, _as_numbers),
    min=_reduction(tf.reduce_min),
    prod=_reduction(tf.reduce_prod),
    std=_reduction(tf.math.reduce_std, _as_numbers),
    sum=_reduction(tf.reduce_sum),
    var=_reduction(tf.math.reduce_variance, _as_numbers),
)


@keras_export("backend")
def argmax(x: Any, axis: int = -1) -> Any:
    """Returns the positions of the largest values along an axis."""
    return tf.argmax(x, axis)


@keras_export("backend")
def argmin(x: Any, axis: int = -1) -> Any:
    """Returns the positions of the smallest values along an axis."""
    return tf.argmin(x, axis)


@keras_export("backend")
def pow(x: Any, a: Any) -> Any:
    """Returns `x` to the power of `a`."""
    return tf.pow(x, a)


@keras_export("backend")
def sqrt(x: Any) -> Any:
    """Returns the square root, which is 0 for negative values."""
    return tf.sqrt(tf.maximum(x, 0))


@keras_export("backend")
def clip(x: Any, min_value: Any, max_value: Any) -> Any:
    """Limits `x` to a range. None leaves a side open."""
    x = x if max_value is None else tf.minimum(x, max_value)
    return x if min_value is None else tf.maximum(x, min_value)


@keras_export("backend")
def l2_normalize(x: Any, axis: Any = None) -> Any:
    """Scales the vectors along an axis to length 1."""
    return tf.nn.l2_normalize(x, axis)


@keras_export("backend")
def dot(x: Any, y: Any) -> Any:
    """Sums the products along the last axis of `x` and the last but one of `y`."""
    if isinstance(x, tf.SparseTensor):
        return tf.sparse_tensor_dense_matmul(x, y)
    x, y = tf.convert_to_tensor(x), tf.convert_to_tensor(y)
    if (x.shape.ndims or 2) > 2 or (y.shape.ndims or 2) > 2:
        return tf.tensordot(x, y, [[x.shape.ndims - 1], [max(y.shape.ndims - 2, 0)]])
    return tf.matmul(x, y)


def _as_matrices(x: Any, axis: int) -> tuple[Any, list[Any]]:
    """Returns `x` with the axes [batch, others, `axis`], and the sizes of those others."""
    others = [other for other in range(1, x.shape.ndims) if other != axis]
    moved = x if axis == x.shape.ndims - 1 else tf.transpose(x, [0, *others, axis])
    batch, *sizes, depth = sizes_of(moved)
    return moved if len(sizes) == 1 else tf.reshape(moved, [batch, -1 if sizes else 1, depth]), sizes


@keras_export("backend")
def batch_dot(x: Any, y: Any, axes: Any = None) -> Any:
    """Sums the products along one axis of `x` and one of `y`, for each item of the batch."""
    x, y = tf.convert_to_tensor(x), tf.convert_to_tensor(y)
    x_rank, y_rank = x.shape.ndims, y.shape.ndims
    if axes is None:
        axes = (x_rank - 1, max(y_rank - 2, 1))
    x_axis, y_axis = (axes, axes) if isinstance(axes, int) else axes
    x_axis, y_axis = x_axis % x_rank, y_axis % y_rank
    if x_rank == y_rank > 3:  # All but the last two axes count as the batch.
        return tf.matmul(x, y, adjoint_a=x_axis != x_rank - 1, adjoint_b=y_axis == y_rank - 1)
    (left, rows), (right, columns) = _as_matrices(x, x_axis), _as_matrices(y, y_axis)
    return tf.reshape(tf.matmul(left, right, transpose_b=True), [sizes_of(x)[0], *(rows + columns or [1])])


@keras_export("backend")
def gradients(loss: Any, variables: Any) -> Any:
    """Returns a list with the gradient for each variable or tensor."""
    return tf.gradients(loss, variables)


@keras_export("backend")
def stop_gradient(variables: Any) -> Any:
    """Returns a tensor, or a list of them, through which no gradient flows."""
    is_list = isinstance(variables, (list, tuple))
    return list(map(tf.stop_gradient, variables)) if is_list else tf.stop_gradient(variables)


@keras_export("backend")
def print_tensor(x: Any, message: str = "") -> Any:
    """Returns `x`, and prints it whenever it is computed."""
    return tf.Print(x, [x], message)


@keras_export("backend")
def map_fn(fn: Any, elems: Any, name: str | None = None, dtype: Any = None) -> Any:
    """Applies `fn` to each row."""
    return tf.map_fn(fn, elems, dtype, name=name)


def _deferred(expression: Any) -> Any:
    return expression if callable(expression) else lambda: expression


def where_rows(condition: Any, x: Any, y: Any) -> Any:
    """Like `tf.where`, for a condition that has only the leading axes of `x` and `y`."""
    if condition.shape.ndims != 1:
        for _ in range(x.shape.ndims - condition.shape.ndims):
            condition = condition[..., None]
        condition = tf.broadcast_to(condition, tf.shape(x))
    return tf.where(condition, x, y)


@keras_export("backend")
def switch(condition: Any, then_expression: Any, else_expression: Any) -> Any:
    """Chooses between two tensors, or functions that build them, as a whole or along the leading axes."""
    condition = _as_truths(condition)
    branches = _deferred(then_expression), _deferred(else_expression)
    if not condition.shape.ndims:
        return tf.cond(condition, *branches)
    return where_rows(condition, *(tf.convert_to_tensor(branch()) for branch in branches))


@keras_export("backend")
def in_train_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """Returns `x` while training, and else `alt`. Either may be a function that builds the tensor."""
    return smart_cond(phase_or(training), _deferred(x), _deferred(alt))


@keras_export("backend")
def in_test_phase(x: Any, alt: Any, training: Any = None) -> Any:
    """Returns `alt` while training, and else `x`."""
    return in_train_phase(alt, x, training)
