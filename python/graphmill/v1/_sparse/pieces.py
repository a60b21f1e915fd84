"""Joining sparse tensors, cutting them, and adding or dropping entries."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseLike, SparseTensor, as_sparse
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike

_KEYWORDS_FOLLOW = object()


def _in_largest_shape(pieces: Sequence[SparseTensor], axis: int) -> list[Tensor]:
    """Returns dense shapes that keep their own size along `axis`, and have the largest of all along the others."""
    shapes = [piece.dense_shape for piece in pieces]
    largest, rank = tf.reduce_max(shapes, 0), tf.size(shapes[0])
    is_axis = tf.equal(tf.range(rank), axis % rank)
    return [tf.where(is_axis, shape, largest) for shape in shapes]


@entry_point
def sparse_concat(
    axis: int,
    sp_inputs: Sequence[SparseLike],
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: int | None = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    """Joins sparse tensors along `axis`. Their other dimensions must agree, or be expanded to the largest."""
    axis = pick_alias("axis", axis, "concat_dim", concat_dim)
    if not isinstance(sp_inputs, (list, tuple)):
        raise TypeError(f"sp_inputs must be a list of sparse tensors, but got {sp_inputs!r}.")
    pieces = [as_sparse(piece) for piece in sp_inputs]
    if len(pieces) == 1:
        return pieces[0]
    with name_scope(name, "SparseConcat", pieces) as scope:
        expands = expand_nonconcat_dim or expand_nonconcat_dims
        shapes = _in_largest_shape(pieces, axis) if expands else [piece.dense_shape for piece in pieces]
        indices, values = [piece.indices for piece in pieces], [piece.values for piece in pieces]
        return SparseTensor(*apply_op("SparseConcat", indices, values, shapes, concat_dim=axis, name=scope))


@entry_point
def sparse_split(
    keyword_required: object = _KEYWORDS_FOLLOW,
    sp_input: SparseLike | None = None,
    num_split: int | None = None,
    axis: TensorLike | None = None,
    name: str | None = None,
    split_dim: TensorLike | None = None,
) -> list[SparseTensor]:
    """Cuts a sparse tensor into `num_split` pieces along `axis`. The first ones take any remainder."""
    axis = pick_alias("axis", axis, "split_dim", split_dim)
    if keyword_required is not _KEYWORDS_FOLLOW or sp_input is None or num_split is None or axis is None:
        raise ValueError("sparse_split needs the keyword arguments sp_input=, num_split= and axis=.")
    parts = apply_op("SparseSplit", axis, *as_sparse(sp_input)._components(), num_split=num_split, name=name)
    return [SparseTensor(*piece) for piece in zip(*parts)]


@entry_point
def sparse_slice(sp_input: SparseLike, start: TensorLike, size: TensorLike, name: str | None = None) -> SparseTensor:
    """Returns the box of `size` at `start`, cut off where the tensor ends."""
    return SparseTensor(*apply_op("SparseSlice", *as_sparse(sp_input)._components(), start, size, name=name))


@entry_point
def sparse_retain(sp_input: SparseLike, to_retain: TensorLike) -> SparseTensor:
    """Keeps the entries for which the vector `to_retain` is true."""
    x = as_sparse(sp_input)
    with name_scope(None, "SparseRetain", [x, to_retain]):
        mask = convert(to_retain, name="to_retain")
        if not mask.shape.is_compatible_with(x.values.shape.with_rank(1)):
            raise ValueError(f"to_retain has shape {mask.shape}, but the values have shape {x.values.shape}.")
        kept = tf.reshape(tf.where(mask), [-1])
        return SparseTensor(tf.gather(x.indices, kept), tf.gather(x.values, kept), x.dense_shape)


@entry_point
def sparse_fill_empty_rows(
    sp_input: SparseLike, default_value: TensorLike, name: str | None = None
) -> tuple[SparseTensor, Tensor]:
    """Puts `default_value` at the start of each row that has no entry. Also returns which rows those were."""
    x = as_sparse(sp_input)
    indices, values, was_empty, _ = apply_op("SparseFillEmptyRows", *x._components(), default_value, name=name)
    return SparseTensor(indices, values, x.dense_shape), was_empty


@entry_point
def sparse_mask(a: IndexedSlices, mask_indices: TensorLike, name: str | None = None) -> IndexedSlices:
    """Returns the slices whose indices are not among `mask_indices`."""
    with tf.name_scope(name, "sparse_mask", [a, mask_indices]) as scope:
        indices, places = tf.setdiff1d(a.indices, mask_indices)
        return IndexedSlices(tf.gather(a.values, places, name=scope), indices, a.dense_shape)
