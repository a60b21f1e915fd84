"""Picking elements by index or by mask, and putting them in place by index."""

from __future__ import annotations

from numbers import Integral

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.shapes import extent


@export("gather")
def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: bool | None = None,
    name: str | None = None,
    axis: TensorLike | None = None,
    batch_dims: int = 0,
) -> Tensor:
    """Picks slices along `axis`, which the axes of `indices` replace.

    The first `batch_dims` axes of `indices` run in step with those of `params`, and `axis` defaults to the next one.
    Indices are always checked, whatever `validate_indices` says.
    """
    del validate_indices
    if batch_dims < 0:
        indices = convert_to_tensor(indices)
        rank = indices.shape.ndims
        if rank is None or batch_dims < -rank:
            raise ValueError(f"batch_dims is {batch_dims}, but indices has shape {indices.shape}.")
        batch_dims += rank
    if axis is None:
        axis = batch_dims
    # A resource variable reads the rows alone, so that its gradient names them.
    sparse_read = getattr(params, "sparse_read", None)
    if sparse_read is not None and batch_dims == 0 and isinstance(axis, Integral) and int(axis) == 0:
        return convert_to_tensor(sparse_read(indices, name=name))
    return apply_tensor_op("GatherV2", params, indices, axis, batch_dims=batch_dims, name=name)


@export("batch_gather")
def batch_gather(params: TensorLike, indices: TensorLike, name: str | None = None) -> Tensor:
    """Gathers along the last axis of `indices`, whose other axes run in step with the first ones of `params`."""
    with name_scope(name, "BatchGather", [params, indices]):
        return gather(params, indices, batch_dims=-1)


@export("gather_nd", "manip.gather_nd")
def gather_nd(params: TensorLike, indices: TensorLike, name: str | None = None, batch_dims: int = 0) -> Tensor:
    """Picks the element or slice at each position along the last axis of `indices`.

    The first `batch_dims` axes of `indices` run in step with those of `params`, and positions start after them.
    """
    if batch_dims == 0:
        return apply_tensor_op("GatherNd", params, indices, name=name)
    with name_scope(name, "BatchGatherND", [params, indices]):
        params, indices = convert_to_tensor(params, name="params"), convert_to_tensor(indices, name="indices")
        rank = indices.shape.ndims
        if rank is None or not 0 < batch_dims < rank:
            raise ValueError(f"batch_dims must be less than the rank of indices, {indices.shape}, but is {batch_dims}.")
        column_shape = [*(extent(indices, axis) for axis in range(rank - 1)), 1]
        columns = []
        for axis in range(batch_dims):
            counter = tf.cast(tf.range(extent(params, axis)), indices.dtype)
            columns.append(tf.broadcast_to(tf.reshape(counter, [-1] + [1] * (rank - 1 - axis)), column_shape))
        return apply_tensor_op("GatherNd", params, tf.concat([*columns, indices], -1))


@export("scatter_nd", "manip.scatter_nd")
def scatter_nd(indices: TensorLike, updates: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Returns zeros of the shape, with `updates` added at the positions along the last axis of `indices`."""
    return apply_tensor_op("ScatterNd", indices, updates, shape, name=name)


@export("tensor_scatter_update", "tensor_scatter_nd_update")
def tensor_scatter_update(
    tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None
) -> Tensor:
    """Returns a copy of `tensor` with `updates` in place of what is at the positions in `indices`."""
    return apply_tensor_op("TensorScatterUpdate", tensor, indices, updates, name=name)


@export("tensor_scatter_add", "tensor_scatter_nd_add")
def tensor_scatter_add(tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Tensor:
    """Returns a copy of `tensor` with `updates` added at the positions in `indices`."""
    return apply_tensor_op("TensorScatterAdd", tensor, indices, updates, name=name)


@export("tensor_scatter_sub", "tensor_scatter_nd_sub")
def tensor_scatter_sub(tensor: TensorLike, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Tensor:
    """Returns a copy of `tensor` with `updates` subtracted at the positions in `indices`."""
    return apply_tensor_op("TensorScatterSub", tensor, indices, updates, name=name)


@export("sparse_to_dense")
def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    """Returns a tensor that holds `sparse_values` at `sparse_indices` and `default_value` elsewhere.

    With `validate_indices` the positions must be in row-major order, without repeats.
    """
    inputs = sparse_indices, output_shape, sparse_values, default_value
    return apply_tensor_op("SparseToDense", *inputs, validate_indices=validate_indices, name=name)


def _where(select: str, condition: TensorLike, x: TensorLike | None, y: TensorLike | None, name: str | None) -> Tensor:
    if x is None and y is None:
        return apply_tensor_op("Where", condition, name=name)
    if x is None or y is None:
        raise ValueError("tf.where needs both x and y to choose between them, or neither to find positions.")
    return apply_tensor_op(select, condition, x, y, name=name)


@export("where")
def where(
    condition: TensorLike, x: TensorLike | None = None, y: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """Takes `x` where `condition` holds and `y` elsewhere; without them, returns the positions where it holds.

    `x` and `y` have one shape. The condition has it too, or is a scalar, or is a vector that chooses whole rows.
    """
    return _where("Select", condition, x, y, name)


@export("where_v2")
def where_v2(
    condition: TensorLike, x: TensorLike | None = None, y: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """Like tf.where, but the three arguments broadcast against each other."""
    return _where("SelectV2", condition, x, y, name)


@export("boolean_mask")
def boolean_mask(
    tensor: TensorLike, mask: TensorLike, name: str | None = "boolean_mask", axis: int | None = None
) -> Tensor:
    """Keeps the slices where `mask` holds. The axes that it covers, from `axis` on, become one."""
    with name_scope(name, "boolean_mask", [tensor, mask]):
        x, mask = convert_to_tensor(tensor, name="tensor"), convert_to_tensor(mask, name="mask")
        if not mask.shape.ndims:
            raise ValueError(f"The mask must have a known rank of at least 1, but has shape {mask.shape}.")
        first = 0 if axis is None else axis
        if first < 0:
            if x.shape.ndims is None or first < -x.shape.ndims:
                raise ValueError(f"axis {axis} is out of range for the shape {x.shape}.")
            first += x.shape.ndims
        last = first + mask.shape.ndims
        if not x.shape[first:last].is_compatible_with(mask.shape):
            raise ValueError(f"The mask's shape, {mask.shape}, must match the tensor's, {x.shape}, from axis {first}.")
        shape = tf.shape(x)
        count = x.shape[first:last].num_elements()
        if count is None:
            count = tf.reduce_prod(shape[first:last])
        slices = tf.reshape(x, tf.concat([shape[:first], [count], shape[last:]], 0))
        return gather(slices, tf.squeeze(where(tf.reshape(mask, [-1])), 1), axis=first)
