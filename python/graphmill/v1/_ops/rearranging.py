"""Moving and repeating a tensor's elements: transposes, tiles, reversals and padding."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import old_signature, pick_alias
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.shapes import extent


@export("transpose")
def transpose(
    a: TensorLike, perm: TensorLike | None = None, name: str | None = "transpose", conjugate: bool = False
) -> Tensor:
    """Permutes the axes, so that axis i of the result is axis `perm[i]` of `a`. By default it reverses them."""
    with name_scope(name, "transpose", [a]) as scope:
        x = convert_to_tensor(a, name="a")
        rank = x.shape.ndims
        if perm is None:
            perm = tf.range(tf.rank(x) - 1, -1, -1) if rank is None else list(reversed(range(rank)))
        op_type = "ConjugateTranspose" if conjugate and x.dtype.is_complex else "Transpose"
        return apply_tensor_op(op_type, x, perm, name=scope)


@export("matrix_transpose", "linalg.matrix_transpose", "linalg.transpose")
def matrix_transpose(a: TensorLike, name: str | None = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swaps the last two axes."""
    with name_scope(name, "matrix_transpose", [a]):
        x = convert_to_tensor(a, name="a")
        rank = x.shape.ndims
        if rank is None:
            count = tf.rank(x)
            return transpose(x, tf.concat([tf.range(count - 2), [count - 1, count - 2]], 0), conjugate=conjugate)
        if rank < 2:
            raise ValueError(f"tf.matrix_transpose needs at least 2 dimensions, but a has shape {x.shape}.")
        return transpose(x, [*range(rank - 2), rank - 1, rank - 2], conjugate=conjugate)


@export("invert_permutation", "math.invert_permutation")
def invert_permutation(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the permutation y for which y[x[i]] is i."""
    return apply_tensor_op("InvertPermutation", x, name=name)


@export("tile", "manip.tile")
def tile(input: TensorLike, multiples: TensorLike, name: str | None = None) -> Tensor:
    """Repeats the whole tensor `multiples[i]` times along each axis i."""
    return apply_tensor_op("Tile", input, multiples, name=name)


@export("broadcast_to")
def broadcast_to(input: TensorLike, shape: TensorLike, name: str | None = None) -> Tensor:
    """Repeats a tensor along its dimensions of 1, and along new leading ones, until it has the shape."""
    return apply_tensor_op("BroadcastTo", input, shape, name=name)


@export("repeat")
def repeat(input: TensorLike, repeats: TensorLike, axis: int | None = None, name: str | None = None) -> Tensor:
    """Repeats each slice along an axis: all equally often, or slice i `repeats[i]` times. No axis flattens first."""
    with name_scope(name, "Repeat", [input, repeats]):
        x = convert_to_tensor(input, name="input")
        if axis is None or x.shape.ndims == 0:
            x, axis = tf.reshape(x, [-1]), axis or 0
        counts = tf.cast(convert_to_tensor(repeats, name="repeats", preferred_dtype=dtypes.int32), dtypes.int32)
        counts.shape.with_rank_at_most(1)
        rank = x.shape.ndims
        if rank is None:
            raise ValueError("tf.repeat along an axis needs a tensor whose rank is known.")
        if not -rank <= axis < rank:
            raise ValueError(f"axis {axis} is out of range for the shape {x.shape}; it must be in [{-rank}, {rank}).")
        axis %= rank
        if counts.shape.num_elements() == 1:
            count = tf.reshape(counts, [])
            copies = tile(tf.expand_dims(x, axis + 1), [count if i == axis + 1 else 1 for i in range(rank + 1)])
            dims = [extent(x, i) * count if i == axis else extent(x, i) for i in range(rank)]
            return apply_tensor_op("Reshape", copies, dims)
        counts = broadcast_to(counts, [extent(x, axis)])
        ends = tf.cumsum(counts)
        # Filling a tensor of the smallest count's size refuses a negative count.
        with control_dependencies([tf.fill([tf.minimum(tf.reduce_min(counts), 0)], 0)]):
            positions = tf.range(tf.reduce_sum(counts))
        return apply_tensor_op("GatherV2", x, tf.searchsorted(ends, positions, side="right"), axis)


@export("meshgrid")
def meshgrid(*args: TensorLike, indexing: str = "xy", name: str | None = "meshgrid") -> list[Tensor]:
    """Spreads each of N vectors over an N-dimensional grid. "xy" swaps the first two axes, and "ij" does not."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', but is {indexing!r}.")
    with name_scope(name, "meshgrid", args):
        vectors = [convert_to_tensor(vector) for vector in args]
        axes = list(range(len(vectors)))
        if indexing == "xy" and len(axes) > 1:
            axes[:2] = 1, 0
        grid = [tf.size(vectors[axis]) for axis in axes]
        return [
            broadcast_to(tf.reshape(vector, [-1 if i == axis else 1 for i in range(len(axes))]), grid)
            for vector, axis in zip(vectors, axes)
        ]


@export("reverse", "reverse_v2", "manip.reverse")
@old_signature("tensor dims=axis name")
def reverse(tensor: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Reverses the order of the elements along each of the listed axes. TensorFlow 0.x's list of bools works too."""
    if isinstance(axis, (list, tuple)) and all(isinstance(item, bool) for item in axis) and axis:
        axis = convert_to_tensor([position for position, is_reversed in enumerate(axis) if is_reversed], dtypes.int32)
    return apply_tensor_op("ReverseV2", tensor, axis, name=name)


@export("reverse_sequence")
def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    """Reverses the first `seq_lengths[i]` elements along `seq_axis` of each slice i along `batch_axis`."""
    seq_dim = pick_alias("seq_axis", seq_axis, "seq_dim", seq_dim)
    batch_dim = pick_alias("batch_axis", batch_axis, "batch_dim", batch_dim)
    if seq_dim is None:
        raise TypeError("tf.reverse_sequence needs seq_axis, the axis to reverse.")
    return apply_tensor_op("ReverseSequence", input, seq_lengths, seq_dim=seq_dim, batch_dim=batch_dim, name=name)


@export("roll", "manip.roll")
def roll(input: TensorLike, shift: TensorLike, axis: TensorLike, name: str | None = None) -> Tensor:
    """Moves elements `shift` places towards the end of `axis`, wrapping around. Both may be lists of one length."""
    return apply_tensor_op("Roll", input, shift, axis, name=name)


@export("pad")
def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: TensorLike = 0,
) -> Tensor:
    """Adds `paddings[i] = [before, after]` elements around each axis i.

    They are `constant_values` in the mode "CONSTANT". "SYMMETRIC" mirrors the tensor with its edge, "REFLECT" without.
    """
    mode = mode.upper()
    if mode in ("REFLECT", "SYMMETRIC"):
        return apply_tensor_op("MirrorPad", tensor, paddings, mode=mode, name=name)
    if mode != "CONSTANT":
        raise ValueError(f"mode must be 'CONSTANT', 'REFLECT' or 'SYMMETRIC', but is {mode!r}.")
    if isinstance(constant_values, (int, float)) and constant_values == 0:
        return apply_tensor_op("Pad", tensor, paddings, name=name)
    return apply_tensor_op("PadV2", tensor, paddings, constant_values, name=name)
