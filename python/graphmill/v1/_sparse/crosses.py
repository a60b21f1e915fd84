"""Crossing columns of features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point

_DEFAULT_HASH_KEY = 0xDECAFCAFFE


def _widened(values: Tensor) -> Any:
    return values if values.dtype == tf.string else tf.cast(values, tf.int64)


def _cross(op_type: str, inputs: Sequence[Any], is_hashed: bool, name: str | None, **hashing: int) -> SparseTensor:
    if not isinstance(inputs, (list, tuple)) or not all(isinstance(x, (Tensor, SparseTensor)) for x in inputs):
        raise TypeError(f"inputs must be a list of Tensors and SparseTensors, but got {inputs!r}.")
    sparse = [x for x in inputs if isinstance(x, SparseTensor)]
    parts = apply_op(
        op_type,
        [x.indices for x in sparse],
        [_widened(x.values) for x in sparse],
        [x.dense_shape for x in sparse],
        [_widened(x) for x in inputs if isinstance(x, Tensor)],
        hashed_output=is_hashed,
        out_type=tf.int64 if is_hashed else tf.string,
        internal_type=tf.string if all(x.dtype == tf.string for x in inputs) else tf.int64,
        name=name,
        **hashing,
    )
    return SparseTensor(*parts)


@entry_point
def sparse_cross(inputs: Sequence[Any], name: str | None = None) -> SparseTensor:
    """Returns each row's combinations of one value from every matrix, as "a_X_b". The sparse inputs come first."""
    return _cross("SparseCross", inputs, False, name, num_buckets=0, hash_key=_DEFAULT_HASH_KEY)


@entry_point
def sparse_cross_hashed(
    inputs: Sequence[Any], num_buckets: int = 0, hash_key: int | None = None, name: str | None = None
) -> SparseTensor:
    """Returns a hash of each of the combinations that sparse.cross gives, modulo `num_buckets` unless that is 0."""
    return _cross("SparseCross", inputs, True, name, num_buckets=num_buckets, hash_key=hash_key or _DEFAULT_HASH_KEY)


@entry_point
def sparse_feature_cross(
    inputs: Sequence[Any],
    hashed_output: bool = False,
    num_buckets: int = 0,
    name: str | None = None,
    hash_key: int | None = None,
) -> SparseTensor:
    """tf.contrib.layers' cross, as text or hashed. Without a `hash_key` it has an older hash."""
    if hash_key:
        return _cross("SparseCross", inputs, hashed_output, name, num_buckets=num_buckets, hash_key=hash_key)
    return _cross("SparseFeatureCross", inputs, hashed_output, name, num_buckets=num_buckets)
