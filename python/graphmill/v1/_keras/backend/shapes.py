"""The backend's functions that describe and rearrange tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import normalize_data_format
from graphmill.v1._keras.names import export_in, keras_export
from graphmill.v1._layers.arguments import Layout, sizes_of

export_in("backend", shape=tf.shape, transpose=tf.transpose, stack=tf.stack, slice=tf.slice, is_tensor=tf.is_tensor)


@keras_export("backend", "get_variable_shape")
def int_shape(x: Any) -> Any:
    """Returns the shape as a tuple with None for unknown sizes, or None if even the rank is unknown."""
    shape = tf.TensorShape(x.shape)
    return None if shape.ndims is None else tuple(shape.as_list())


@keras_export("backend")
def ndim(x: Any) -> Any:
    """Returns the number of axes, if it is known."""
    return tf.TensorShape(x.shape).ndims


@keras_export("backend")
def dtype(x: Any) -> str:
    """Returns the name of the dtype."""
    return str(x.dtype.base_dtype.name)


@keras_export("backend")
def count_params(x: Any) -> int:
    """Returns the number of elements."""
    return int(x.shape.num_elements())


@keras_export("backend")
def is_sparse(tensor: Any) -> bool:
    """Whether this is a SparseTensor."""
    return isinstance(tensor, tf.SparseTensor)


@keras_export("backend")
def is_keras_tensor(x: Any) -> bool:
    """Whether a layer has returned this tensor."""
    return hasattr(x, "_keras_history")


@keras_export("backend")
def to_dense(tensor: Any) -> Any:
    """Returns a dense tensor."""
    return tf.sparse_tensor_to_dense(tensor) if is_sparse(tensor) else tensor


@keras_export("backend")
def reshape(x: Any, shape: Any) -> Any:
    """Returns the same elements in another shape."""
    return tf.reshape(x, shape)


@keras_export("backend")
def permute_dimensions(x: Any, pattern: Sequence[int]) -> Any:
    """Reorders the axes."""
    return tf.transpose(x, pattern)


@keras_export("backend")
def expand_dims(x: Any, axis: int = -1) -> Any:
    """Inserts an axis of size 1."""
    return tf.expand_dims(x, axis)


@keras_export("backend")
def squeeze(x: Any, axis: int) -> Any:
    """Removes an axis of size 1."""
    return tf.squeeze(x, [axis])


@keras_export("backend")
def flatten(x: Any) -> Any:
    """Returns a vector."""
    return tf.reshape(x, [-1])


@keras_export("backend")
def batch_flatten(x: Any) -> Any:
    """Returns a matrix with one row for each item of the batch."""
    return tf.reshape(x, [-1, x.shape[1:].num_elements() or tf.reduce_prod(tf.shape(x)[1:])])


@keras_export("backend")
def concatenate(tensors: Sequence[Any], axis: int = -1) -> Any:
    """Joins tensors along an axis. The result is sparse only if they all are."""
    if all(map(is_sparse, tensors)):
        return tf.sparse_concat(axis, tensors)
    return tf.concat(list(map(to_dense, tensors)), axis)


@keras_export("backend")
def gather(reference: Any, indices: Any) -> Any:
    """Returns the rows at `indices`."""
    return tf.gather(reference, indices)


@keras_export("backend")
def one_hot(indices: Any, num_classes: int) -> Any:
    """Adds a last axis that is 1 at each index and 0 elsewhere."""
    return tf.one_hot(indices, num_classes)


@keras_export("backend")
def reverse(x: Any, axes: Any) -> Any:
    """Reverses one axis or several."""
    return tf.reverse(x, [axes] if isinstance(axes, int) else axes)


@keras_export("backend")
def tile(x: Any, n: Any) -> Any:
    """Repeats the whole tensor `n[axis]` times along each axis."""
    return tf.tile(x, [n] if isinstance(n, int) else n)


@keras_export("backend")
def repeat(x: Any, n: Any) -> Any:
    """Turns [batch, features] into [batch, n, features]."""
    return tf.tile(tf.expand_dims(x, 1), [1, n, 1])


@keras_export("backend")
def repeat_elements(x: Any, rep: int, axis: int) -> Any:
    """Repeats each element `rep` times along an axis."""
    sizes = sizes_of(x)
    axis %= len(sizes)
    repeated = tf.tile(tf.expand_dims(x, axis + 1), [rep if at == axis + 1 else 1 for at in range(len(sizes) + 1)])
    sizes[axis] *= rep
    return tf.reshape(repeated, sizes)


def enlarge(x: Any, factors: Sequence[int], data_format: str | None) -> Any:
    """Repeats each element along each spatial axis."""
    for axis, factor in zip(Layout(normalize_data_format(data_format), len(factors)).spatial_axes, factors):
        x = repeat_elements(x, factor, axis)
    return x


@keras_export("backend")
def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Any:
    """Enlarges images by whole factors, with "nearest" or "bilinear" interpolation."""
    if interpolation == "nearest":
        return enlarge(x, (height_factor, width_factor), data_format)
    if interpolation != "bilinear":
        raise ValueError(f"interpolation must be 'nearest' or 'bilinear', not {interpolation!r}.")
    channels_first = normalize_data_format(data_format) == "channels_first"
    x = tf.transpose(x, [0, 2, 3, 1]) if channels_first else x
    _, height, width, _ = sizes_of(x)
    x = tf.image.resize_bilinear(x, [height * height_factor, width * width_factor])
    return tf.transpose(x, [0, 3, 1, 2]) if channels_first else x


@keras_export("backend")
def resize_volumes(x: Any, depth_factor: int, height_factor: int, width_factor: int, data_format: str) -> Any:
    """Enlarges volumes by whole factors."""
    return enlarge(x, (depth_factor, height_factor, width_factor), data_format)


def pad_spatially(x: Any, padding: Sequence[Any], data_format: str | None) -> Any:
    """Adds zeros before and after each spatial axis."""
    return tf.pad(x, Layout(normalize_data_format(data_format), len(padding)).arrange((0, 0), padding, (0, 0)))


@keras_export("backend")
def temporal_padding(x: Any, padding: Any = (1, 1)) -> Any:
    """Adds zeros before and after sequences."""
    return pad_spatially(x, [padding], "channels_last")


@keras_export("backend")
def spatial_2d_padding(x: Any, padding: Any = ((1, 1), (1, 1)), data_format: str | None = None) -> Any:
    """Adds zeros around images."""
    return pad_spatially(x, padding, data_format)


@keras_export("backend")
def spatial_3d_padding(x: Any, padding: Any = ((1, 1), (1, 1), (1, 1)), data_format: str | None = None) -> Any:
    """Adds zeros around volumes."""
    return pad_spatially(x, padding, data_format)
