"""Looking up rows of an embedding table, which may be split into shards."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import colocate_with, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._variables.partitioned_variable import PartitionedVariable


def _rows_of(table: Any, ids: Tensor, max_norm: TensorLike | None, name: str | None = None) -> Tensor:
    # Only the rows, and not the table, should leave its device.
    with colocate_with(table) if table.device else contextlib.nullcontext():
        rows: Tensor = table.sparse_read(ids, name=name) if _is_resource(table) else tf.gather(table, ids, name=name)
    if max_norm is None:
        return rows
    if ids.shape.ndims is None or rows.shape.ndims is None:
        row_axes = tf.range(tf.rank(ids), tf.rank(rows))
    else:
        row_axes = list(range(ids.shape.ndims, rows.shape.ndims))
    clipped: Tensor = tf.clip_by_norm(rows, max_norm, axes=row_axes)
    return clipped


def _is_resource(table: object) -> bool:
    return hasattr(table, "handle")


def _locate(ids: Tensor, shards: Sequence[Any], strategy: str) -> tuple[Tensor, Tensor]:
    """Returns the shard of each id and its row there."""
    count = len(shards)
    if strategy == "mod":
        return ids % count, ids // count
    if strategy != "div":
        raise ValueError(f"partition_strategy must be 'mod' or 'div', but is {strategy!r}.")
    total = tf.add_n([tf.shape(shard, out_type=ids.dtype.base_dtype)[0] for shard in shards])
    # The first shards are longer by one row each, until the remainder is used up.
    short_length, long_shards = total // count, total % count
    in_long_shard = ids < long_shards * (short_length + 1)
    shard = tf.where(in_long_shard, ids // (short_length + 1), (ids - long_shards) // tf.maximum(short_length, 1))
    return shard, ids - shard * short_length - tf.minimum(shard, long_shards)


def _lookup_in_shards(shards: Sequence[Any], ids: Tensor, strategy: str, max_norm: TensorLike | None) -> Tensor:
    flat_ids = tf.reshape(ids, [-1])
    shard_of_id, row_of_id = _locate(flat_ids, shards, strategy)
    shard_of_id = tf.cast(shard_of_id, dtypes.int32)
    rows = tf.dynamic_partition(row_of_id, shard_of_id, len(shards))
    positions = tf.dynamic_partition(tf.range(tf.size(flat_ids)), shard_of_id, len(shards))
    found = tf.dynamic_stitch(positions, [_rows_of(shard, wanted, max_norm) for shard, wanted in zip(shards, rows)])
    result: Tensor = tf.reshape(found, tf.concat([tf.shape(ids), tf.shape(found)[1:]], 0))
    result.set_shape(ids.shape.concatenate(found.shape[1:]))
    return result


@export("nn.embedding_lookup")
def embedding_lookup(
    params: Any,
    ids: TensorLike,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: TensorLike | None = None,
) -> Tensor:
    """Returns the rows `ids` of a table, with an IndexedSlices as their gradient. Ids are always validated.

    A list of tensors is one table in shards. With "mod" the ids are dealt to the shards in turn, and with "div" in
    runs. A row whose norm exceeds `max_norm` is scaled down to it.
    """
    tables = list(params) if isinstance(params, (list, PartitionedVariable)) else [params]
    if params is None or not tables or (isinstance(params, tuple) and not params):
        raise ValueError("embedding_lookup needs at least one table in params.")
    with name_scope(name, "embedding_lookup", [*tables, ids]) as scope:
        shards = [table if _is_resource(table) else convert_to_tensor(table, name="params") for table in tables]
        wanted = convert_to_tensor(ids, name="ids")
        if len(shards) > 1:
            return _lookup_in_shards(shards, wanted, partition_strategy, max_norm)
        return apply_tensor_op("Identity", _rows_of(shards[0], wanted, max_norm, scope))
