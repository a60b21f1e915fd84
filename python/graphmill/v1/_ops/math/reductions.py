"""Reductions over axes, and running sums and products.

`axis` is one axis, several, or None for all. `reduction_indices` and `keep_dims` are older names of `axis` and
`keepdims`.
"""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def _reduce(op_type: str, x: TensorLike, axis: TensorLike | None, keepdims: bool | None, name: str | None) -> Tensor:
    x = convert_to_tensor(x, name="input")
    rank = x.shape.ndims
    if axis is not None:
        axes = list(axis) if isinstance(axis, range) else axis
    else:
        axes = tf.range(tf.rank(x)) if rank is None else list(range(rank))
    if isinstance(axes, (list, tuple)) and not axes:
        axes = convert_to_tensor(axes, dtypes.int32)
    result = apply_tensor_op(op_type, x, axes, keep_dims=bool(keepdims), name=name)
    if axis is None and rank is None and not keepdims:
        result.set_shape(())
    return result


def _options(
    axis: TensorLike | None, reduction_indices: TensorLike | None, keepdims: bool | None, keep_dims: bool | None
) -> tuple[TensorLike | None, bool]:
    return (
        pick_alias("axis", axis, "reduction_indices", reduction_indices),
        bool(pick_alias("keepdims", keepdims, "keep_dims", keep_dims)),
    )


@export("reduce_sum", "math.reduce_sum")
def reduce_sum(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the sum over `axis`."""
    return _reduce("Sum", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_mean", "math.reduce_mean")
def reduce_mean(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the mean over `axis`. The mean of integers is truncated to an integer."""
    return _reduce("Mean", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_prod", "math.reduce_prod")
def reduce_prod(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the product over `axis`."""
    return _reduce("Prod", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_max", "math.reduce_max")
def reduce_max(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the largest element over `axis`. Elements that tie share the gradient."""
    return _reduce("Max", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_min", "math.reduce_min")
def reduce_min(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns the smallest element over `axis`. Elements that tie share the gradient."""
    return _reduce("Min", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_all", "math.reduce_all")
def reduce_all(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns whether every element over `axis` is true."""
    return _reduce("All", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_any", "math.reduce_any")
def reduce_any(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns whether some element over `axis` is true."""
    return _reduce("Any", input_tensor, *_options(axis, reduction_indices, keepdims, keep_dims), name)


@export("reduce_logsumexp", "math.reduce_logsumexp")
def reduce_logsumexp(
    input_tensor: TensorLike,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    """Returns log(sum(exp(x))) over `axis`, without overflow or underflow."""
    axis, keepdims = _options(axis, reduction_indices, keepdims, keep_dims)
    with name_scope(name, "ReduceLogSumExp", [input_tensor]):
        x = convert_to_tensor(input_tensor, name="input")
        largest = reduce_max(x, axis, keepdims=True)
        shift = tf.stop_gradient(apply_tensor_op("Select", tf.is_finite(largest), largest, tf.zeros_like(largest)))
        logarithm = tf.log(reduce_sum(tf.exp(tf.subtract(x, shift)), axis, keepdims))
        # The shift has one element along `axis`, so its maximum only drops those axes.
        return apply_tensor_op("Add", logarithm, shift if keepdims else reduce_max(shift, axis))


@export("math.reduce_variance")
def reduce_variance(
    input_tensor: TensorLike, axis: TensorLike | None = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Returns the mean squared distance from the mean, over `axis`."""
    with name_scope(name, "reduce_variance", [input_tensor]):
        x = convert_to_tensor(input_tensor, name="input")
        return reduce_mean(tf.square(tf.subtract(x, reduce_mean(x, axis, keepdims=True))), axis, keepdims)


@export("math.reduce_std")
def reduce_std(
    input_tensor: TensorLike, axis: TensorLike | None = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Returns the square root of reduce_variance."""
    with name_scope(name, "reduce_std", [input_tensor]):
        return apply_tensor_op("Sqrt", reduce_variance(input_tensor, axis, keepdims))


@export("math.reduce_euclidean_norm")
def reduce_euclidean_norm(
    input_tensor: TensorLike, axis: TensorLike | None = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """Returns the root of the sum of squared magnitudes over `axis`."""
    return _reduce("EuclideanNorm", input_tensor, axis, keepdims, name)


@export("count_nonzero", "math.count_nonzero")
def count_nonzero(
    input_tensor: TensorLike | None = None,
    axis: TensorLike | None = None,
    keepdims: bool | None = None,
    dtype: DTypeLike = dtypes.int64,
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keep_dims: bool | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """Counts the elements over `axis` that are not zero, false or the empty string."""
    x = pick_alias("input", input, "input_tensor", input_tensor)
    with name_scope(name, "count_nonzero", [x]):
        x = convert_to_tensor(x, name="input_tensor")
        is_nonzero = tf.not_equal(x, tf.zeros([], x.dtype.base_dtype))
        count = reduce_sum(tf.cast(is_nonzero, dtypes.int64), *_options(axis, reduction_indices, keepdims, keep_dims))
        return convert_to_tensor(tf.cast(count, dtype))


@export("arg_max")
def arg_max(
    input: TensorLike, dimension: TensorLike, output_type: DTypeLike = dtypes.int64, name: str | None = None
) -> Tensor:
    """Returns the position of the first largest element along `dimension`."""
    return apply_tensor_op("ArgMax", input, dimension, output_type=output_type, name=name)


@export("argmax", "math.argmax")
def argmax(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dimension: TensorLike | None = None,
    output_type: DTypeLike = dtypes.int64,
) -> Tensor:
    """Returns the position of the first largest element along `axis`, by default the first axis."""
    axis = pick_alias("axis", axis, "dimension", dimension)
    return arg_max(input, 0 if axis is None else axis, output_type, name)


@export("arg_min")
def arg_min(
    input: TensorLike, dimension: TensorLike, output_type: DTypeLike = dtypes.int64, name: str | None = None
) -> Tensor:
    """Returns the position of the first smallest element along `dimension`."""
    return apply_tensor_op("ArgMin", input, dimension, output_type=output_type, name=name)


@export("argmin", "math.argmin")
def argmin(
    input: TensorLike,
    axis: TensorLike | None = None,
    name: str | None = None,
    dimension: TensorLike | None = None,
    output_type: DTypeLike = dtypes.int64,
) -> Tensor:
    """Returns the position of the first smallest element along `axis`, by default the first axis."""
    axis = pick_alias("axis", axis, "dimension", dimension)
    return arg_min(input, 0 if axis is None else axis, output_type, name)


@export("cumsum", "math.cumsum")
def cumsum(
    x: TensorLike, axis: TensorLike = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Returns running sums along `axis`. With `exclusive`, each leaves out its own element."""
    return apply_tensor_op("Cumsum", x, axis, exclusive=exclusive, reverse=reverse, name=name)


@export("cumprod", "math.cumprod")
def cumprod(
    x: TensorLike, axis: TensorLike = 0, exclusive: bool = False, reverse: bool = False, name: str | None = None
) -> Tensor:
    """Returns running products along `axis`. With `exclusive`, each leaves out its own element."""
    return apply_tensor_op("Cumprod", x, axis, exclusive=exclusive, reverse=reverse, name=name)
