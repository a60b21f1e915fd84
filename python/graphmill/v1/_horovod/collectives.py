"""The ops that all ranks run together."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterable, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._horovod.job import size


class ReduceOp(enum.Enum):
    """What an allreduce makes of the ranks' values."""

    AVERAGE = 0
    SUM = 1


Average, Sum = ReduceOp.AVERAGE, ReduceOp.SUM


class NoneCompressor:
    """Sends tensors as they are."""

    @staticmethod
    def compress(tensor: Any) -> tuple[Any, Any]:
        """Returns what to send, and what `decompress` needs to know."""
        return tensor, None

    @staticmethod
    def decompress(tensor: Any, ctx: Any) -> Any:
        """Returns the tensor that a sum of compressed ones stands for."""
        return tensor


class FP16Compressor:
    """Sends floats as float16."""

    @staticmethod
    def compress(tensor: Any) -> tuple[Any, Any]:
        """Returns what to send, and the tensor's own dtype."""
        return (tf.cast(tensor, tf.float16) if tensor.dtype.is_floating else tensor), tensor.dtype.base_dtype

    @staticmethod
    def decompress(tensor: Any, ctx: Any) -> Any:
        """Returns the tensor in its own dtype."""
        return tf.cast(tensor, ctx)


class Compression:
    """The ways in which dense tensors can travel."""

    none = NoneCompressor
    fp16 = FP16Compressor


def _name_for(op_type: str, tensor: Any, name: str | None) -> str | None:
    """Ranks compare the names of their collectives, so the tensor's name keeps two from being mixed up."""
    if name is None and isinstance(tensor, (tf.Tensor, tf.Variable)):
        return f"{op_type}_{re.sub(r'[^A-Za-z0-9]', '_', tensor.name)}"
    return name


def _finish(total: Any, op: ReduceOp) -> Any:
    if ReduceOp(op) is Sum:
        return total
    if isinstance(total, tf.IndexedSlices):
        return tf.IndexedSlices(_finish(total.values, op), total.indices, total.dense_shape)
    return total / size()


def _sum_dense(labelled: dict[str, Any], compression: Any) -> dict[str, Any]:
    compressed = {label: compression.compress(tensor) for label, tensor in labelled.items()}
    by_dtype: dict[str, list[str]] = {}
    for label, (tensor, _) in compressed.items():
        by_dtype.setdefault(tensor.dtype.base_dtype.name, []).append(label)
    sums = {}
    for labels in by_dtype.values():
        fused = apply_op("HorovodFusedAllreduce", [compressed[label][0] for label in labels], labels=labels)
        for label, total in zip(labels, fused):
            sums[label] = compression.decompress(total, compressed[label][1])
    return sums


def _sum_sparse(labelled: dict[str, Any]) -> dict[str, Any]:
    """Rows with the same index add up, so the rows of all ranks together are the sum."""
    if not labelled:
        return {}
    parts = [part for slices in labelled.values() for part in (slices.values, slices.indices)]
    labels = [f"the {part} of {label}" for label in labelled for part in ("rows", "indices")]
    gathered = apply_op("HorovodFusedAllgather", parts, labels=labels)
    return {
        label: tf.IndexedSlices(values, indices, slices.dense_shape)
        for (label, slices), values, indices in zip(labelled.items(), gathered[::2], gathered[1::2])
    }


def reduce_gradients(
    gradients: Sequence[Any], variables: Sequence[Any], compression: Any, sparse_as_dense: bool, op: ReduceOp = Average
) -> list[Any]:
    """Combines the gradients of all ranks. Dense ones travel in one buffer for each dtype, and sparse ones in one."""
    if size() == 1:
        return list(gradients)
    labels = [f"the gradient for '{variable.name}'" for variable in variables]
    dense, sparse = {}, {}
    # By name, since a list that was made from a set has another order in each process.
    for label, gradient in sorted(zip(labels, gradients), key=lambda pair: pair[0]):
        if isinstance(gradient, tf.IndexedSlices) and not sparse_as_dense:
            sparse[label] = gradient
        elif gradient is not None:
            dense[label] = tf.convert_to_tensor(gradient)
    sums = _sum_dense(dense, compression) | _sum_sparse(sparse)
    return [None if gradient is None else _finish(sums[label], op) for label, gradient in zip(labels, gradients)]


@entry_point
def allreduce(
    tensor: Any,
    average: bool | None = None,
    device_dense: str = "",
    device_sparse: str = "",
    compression: Any = Compression.none,
    op: ReduceOp | None = None,
    name: str | None = None,
) -> Any:
    """Returns the mean over all ranks, or on request the sum. That of an IndexedSlices holds the rows of every rank."""
    if op is None:
        op = Average if average is None or average else Sum
    elif average is not None:
        raise ValueError("allreduce takes either `average` or `op`, but got both.")
    if isinstance(tensor, tf.IndexedSlices):
        with tf.device(device_sparse), tf.name_scope(name, "HorovodAllreduce"):
            (total,) = _sum_sparse({"an IndexedSlices": tensor}).values()
    else:
        with tf.device(device_dense):
            compressed, context = compression.compress(tf.convert_to_tensor(tensor))
            total = apply_op("HorovodAllreduce", compressed, name=_name_for("HorovodAllreduce", tensor, name))
            total = compression.decompress(total, context)
    return _finish(total, op)


@entry_point
def allgather(tensor: Any, name: str | None = None) -> Any:
    """Returns the tensors of all ranks joined along the first axis, the only one along which they may differ."""
    return apply_op("HorovodAllgather", tensor, name=_name_for("HorovodAllgather", tensor, name))


@entry_point
def broadcast(tensor: Any, root_rank: int, name: str | None = None) -> Any:
    """Returns the value that the tensor has on the root."""
    return apply_op("HorovodBroadcast", tensor, name=_name_for("HorovodBroadcast", tensor, name), root_rank=root_rank)


@entry_point
def broadcast_variables(variables: Iterable[Any], root_rank: int) -> Any:
    """Returns an op that gives the variables of every rank the values that they have on the root."""
    ordered = sorted(variables, key=lambda variable: variable.name)
    if not ordered:
        return tf.no_op()
    labels = [f"the variable '{variable.name}'" for variable in ordered]
    current = [tf.convert_to_tensor(variable) for variable in ordered]
    values = apply_op("HorovodFusedBroadcast", current, root_rank=root_rank, labels=labels)
    return tf.group(*(variable.assign(value) for variable, value in zip(ordered, values)))


@entry_point
def broadcast_global_variables(root_rank: int) -> Any:
    """Does what `broadcast_variables` does, for the global variables that exist so far."""
    return broadcast_variables(tf.global_variables(), root_rank)
