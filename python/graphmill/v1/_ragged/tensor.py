"""tf.RaggedTensor."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.conversion import convert_to_tensor, register_tensor_conversion_function
from graphmill.v1._framework.fetches import register_composite_value
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._ragged import conversions, partitions
from graphmill.v1._ragged.value import RaggedTensorValue, value_of_components


def as_ragged_or_dense(value: Any, name: str | None = None) -> Any:
    """Returns a ragged value as a RaggedTensor, and any other as a tensor."""
    if isinstance(value, RaggedTensorValue):
        return RaggedTensor.from_nested_row_splits(value.flat_values, value.nested_row_splits, validate=False)
    return value if isinstance(value, RaggedTensor) else convert_to_tensor(value, name=name)


def row_count(rows: Any, dtype: DTypeLike) -> Any:
    """Returns the length of the first axis of a ragged or a dense tensor."""
    return rows.nrows(dtype) if isinstance(rows, RaggedTensor) else tf.shape(rows, out_type=dtype)[0]


class RaggedTensor(CompositeTensor):
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`, where `values` is a tensor or is itself ragged.

    The methods `from_*` make one. With `validate`, a run fails if the rows do not fit the values.
    """

    __array_priority__ = 100

    def __init__(self, values: Any, row_splits: Any, *, internal: bool = False) -> None:
        if not internal:
            raise ValueError("Make a RaggedTensor with tf.ragged.constant, or a method such as from_row_splits.")
        self.values: Any = values
        self.row_splits: Any = row_splits

    @classmethod
    def from_row_splits(cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True) -> Any:
        """Takes where each row starts, followed by the number of values."""
        with name_scope(name, "RaggedFromRowSplits", [row_splits]):
            values, splits = as_ragged_or_dense(values, "values"), partitions.as_partition(row_splits, "row_splits")
            values.shape.with_rank_at_least(1)
            if splits.shape[0] == 0:
                raise ValueError("row_splits cannot be empty: it starts with 0.")
            if isinstance(values, RaggedTensor):
                splits = tf.cast(splits, values.row_splits.dtype)
            if validate:
                spans_all = tf.equal(splits[0], 0) & tf.equal(splits[-1], row_count(values, splits.dtype))
                rule = "The splits of the rows must rise from 0 to the number of values, but are"
                splits = partitions.checked(splits, spans_all & partitions.rises(splits), rule)
            return cls(values, splits, internal=True)

    @classmethod
    def from_row_lengths(cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True) -> Any:
        """Takes the length of each row."""
        splits = partitions.splits_of_lengths(partitions.as_partition(row_lengths, "row_lengths"))
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_starts(cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True) -> Any:
        """Takes where each row starts."""
        values, starts = as_ragged_or_dense(values, "values"), partitions.as_partition(row_starts, "row_starts")
        return cls.from_row_splits(values, tf.concat([starts, [row_count(values, starts.dtype)]], 0), name, validate)

    @classmethod
    def from_row_limits(cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True) -> Any:
        """Takes where each row ends."""
        splits = tf.pad(partitions.as_partition(row_limits, "row_limits"), [[1, 0]])
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_value_rowids(
        cls, values: Any, value_rowids: Any, nrows: Any = None, name: str | None = None, validate: bool = True
    ) -> Any:
        """Takes the row of each value, in order. `nrows` allows for empty rows at the end."""
        ids = partitions.as_partition(value_rowids, "value_rowids")
        if validate:
            ids = partitions.checked(ids, partitions.rises(ids), "value_rowids must be in order, but are")
        return cls.from_row_splits(values, partitions.segment_ids_to_row_splits(ids, nrows), name, validate)

    @classmethod
    def from_nested_row_splits(
        cls, flat_values: Any, nested_row_splits: Sequence[Any], name: str | None = None, validate: bool = True
    ) -> Any:
        """Takes the splits of each ragged level, the outermost first."""
        for splits in reversed(nested_row_splits):
            flat_values = cls.from_row_splits(flat_values, splits, name, validate)
        return flat_values

    @classmethod
    def from_nested_row_lengths(
        cls, flat_values: Any, nested_row_lengths: Sequence[Any], name: str | None = None, validate: bool = True
    ) -> Any:
        """Takes the lengths of each ragged level, the outermost first."""
        for lengths in reversed(nested_row_lengths):
            flat_values = cls.from_row_lengths(flat_values, lengths, name, validate)
        return flat_values

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Sequence[Any],
        nested_nrows: Sequence[Any] | None = None,
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """Takes the row ids of each ragged level, the outermost first."""
        counts = [None] * len(nested_value_rowids) if nested_nrows is None else nested_nrows
        if len(counts) != len(nested_value_rowids):
            raise ValueError(f"nested_nrows has {len(counts)} levels, but the ids have {len(nested_value_rowids)}.")
        for ids, count in zip(reversed(nested_value_rowids), reversed(counts)):
            flat_values = cls.from_value_rowids(flat_values, ids, count, name, validate)
        return flat_values

    from_tensor = staticmethod(conversions.from_tensor)
    from_sparse = staticmethod(conversions.from_sparse)
    to_tensor = conversions.to_tensor
    to_sparse = conversions.to_sparse

    @property
    def dtype(self) -> Any:
        """The type of its values."""
        return self.values.dtype

    @property
    def shape(self) -> TensorShape:
        """What is known of its extents before a run. A ragged axis has none."""
        return TensorShape([self.row_splits.shape[0] - 1, None]).concatenate(self.values.shape[1:])

    @property
    def flat_values(self) -> Any:
        """The dense tensor inside all ragged levels."""
        return self._components()[0]

    @property
    def nested_row_splits(self) -> tuple[Any, ...]:
        """The splits of each ragged level, the outermost first."""
        return tuple(self._components()[1:])

    @property
    def ragged_rank(self) -> int:
        """The number of ragged levels."""
        return len(self.nested_row_splits)

    def nrows(self, out_type: DTypeLike | None = None, name: str | None = None) -> Any:
        """Returns the number of rows."""
        with name_scope(name, "RaggedNRows"):
            return tf.size(self.row_splits, out_type=out_type or self.row_splits.dtype) - 1

    def row_starts(self, name: str | None = None) -> Any:
        """Returns where each row starts in `values`."""
        with name_scope(name, "RaggedRowStarts"):
            return self.row_splits[:-1]

    def row_limits(self, name: str | None = None) -> Any:
        """Returns where each row ends in `values`."""
        with name_scope(name, "RaggedRowLimits"):
            return self.row_splits[1:]

    def value_rowids(self, name: str | None = None) -> Any:
        """Returns the row of each of `values`."""
        return partitions.row_splits_to_segment_ids(self.row_splits, name)

    def _columns(self) -> Any:
        """Returns the place of each of `values` within its row."""
        return tf.range(self.row_splits[-1]) - tf.gather(self.row_splits, self.value_rowids())

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """Returns the lengths along an axis, in the shape of the axes before it."""
        with name_scope(name, "RaggedRowLengths"):
            axis = self._axis(axis)
            if axis < 2:
                return self.row_limits() - self.row_starts() if axis else self.nrows()
            if isinstance(self.values, RaggedTensor):
                return self.with_values(self.values.row_lengths(axis - 1))
            extents = tf.shape(self.values, out_type=self.row_splits.dtype)
            return self.with_values(tf.fill(extents[: axis - 1], extents[axis - 1]))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Any, ...]:
        """Returns the lengths of each ragged level, the outermost first."""
        with name_scope(name, "RaggedNestedRowLengths"):
            return tuple(splits[1:] - splits[:-1] for splits in self.nested_row_splits)

    def bounding_shape(self, axis: Any = None, name: str | None = None, out_type: DTypeLike | None = None) -> Any:
        """Returns the shape of the smallest dense tensor that holds it, or some extents of that."""
        with name_scope(name, "RaggedBoundingBox"):
            longest = [tf.maximum(tf.reduce_max(lengths), 0) for lengths in self.nested_row_lengths()]
            inner = tf.shape(self.flat_values, out_type=self.row_splits.dtype)[1:]
            box = tf.cast(tf.concat([[self.nrows(), *longest], inner], 0), out_type or self.row_splits.dtype)
            return box if axis is None else tf.gather(box, axis)

    def with_values(self, new_values: Any) -> Any:
        """Returns the same rows of other values."""
        new_values = as_ragged_or_dense(new_values, "values")
        self.values.shape[:1].assert_is_compatible_with(new_values.shape.with_rank_at_least(1)[:1])
        return RaggedTensor.from_row_splits(new_values, self.row_splits, validate=False)

    def with_flat_values(self, new_values: Any) -> Any:
        """Returns the same ragged levels around other values."""
        is_nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if is_nested else new_values)

    def with_row_splits_dtype(self, dtype: DTypeLike) -> Any:
        """Returns the same tensor with int32 or int64 splits."""
        splits = [tf.cast(each, dtype) for each in self.nested_row_splits]
        return RaggedTensor.from_nested_row_splits(self.flat_values, splits, validate=False)

    def consumers(self) -> list[Operation]:
        """Returns the operations that take any of its tensors."""
        return list(dict.fromkeys(op for tensor in self._components() for op in tensor.consumers()))

    def _axis(self, axis: int) -> int:
        rank = self.shape.ndims
        if (rank is None and axis < 0) or (rank is not None and not -rank <= axis < rank):
            raise ValueError(f"axis {axis} does not fit a ragged tensor of shape {self.shape}.")
        return axis if rank is None else axis % rank

    def _components(self) -> Sequence[Any]:
        flat, *inner = self.values._components() if isinstance(self.values, RaggedTensor) else [self.values]
        return [flat, self.row_splits, *inner]

    def _with_components(self, components: Sequence[Any]) -> Any:
        return functools.reduce(functools.partial(RaggedTensor, internal=True), components[:0:-1], components[0])

    def _loop_invariants(self, shape: TensorShape | None) -> Sequence[TensorShape]:
        """The lengths of the rows may always change. An invariant is the shape of the whole."""
        whole = self.shape if shape is None else shape
        flat = TensorShape([None]).concatenate(whole[self.ragged_rank + 1 :])
        return [flat, TensorShape([tf.Dimension(whole[0]) + 1]), *[TensorShape([None])] * (self.ragged_rank - 1)]

    def __bool__(self) -> bool:
        raise TypeError("A RaggedTensor has no value while the graph is built, so it cannot be used as a bool.")

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("A RaggedTensor cannot be iterated over. Fetch it, and use `to_list()` on the result.")

    def __repr__(self) -> str:
        return f"tf.RaggedTensor(values={self.values}, row_splits={self.row_splits})"


def _refuse_conversion(value: Any, dtype: DTypeLike = None, name: str | None = None, as_ref: bool = False) -> Any:
    raise TypeError(f"Expected a dense tensor, but got {value}. Use its to_tensor(), or tf.ragged.map_flat_values.")


register_composite_value(RaggedTensor, value_of_components)
register_tensor_conversion_function(RaggedTensor, _refuse_conversion)
