"""Joining strings, and cutting them up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import as_list, pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


@entry_point
def string_join(inputs: Sequence[TensorLike], separator: str = "", name: str | None = None) -> Tensor:
    """Joins the strings at each position of the inputs, which have one shape or are scalars."""
    return apply_tensor_op("StringJoin", inputs, separator=separator, name=name)


@entry_point
def reduce_join(
    inputs: TensorLike,
    axis: TensorLike | None = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: TensorLike | None = None,
    keepdims: bool | None = None,
) -> Tensor:
    """Joins strings along each of the axes in turn, or else all of them in row-major order."""
    axis = pick_alias("axis", axis, "reduction_indices", reduction_indices)
    strings = convert(inputs)
    if axis is None:
        rank = strings.shape.ndims
        axis = tf.range(tf.rank(strings) - 1, -1, -1) if rank is None else list(reversed(range(rank)))
    keeps = bool(keep_dims or keepdims)
    return apply_tensor_op("ReduceJoin", strings, axis, keep_dims=keeps, separator=separator, name=name)


@entry_point
def unsorted_segment_join(
    inputs: TensorLike, segment_ids: TensorLike, num_segments: TensorLike, separator: str = "", name: str | None = None
) -> Tensor:
    """Joins the rows of `inputs` that have the same segment id."""
    return apply_tensor_op("UnsortedSegmentJoin", inputs, segment_ids, num_segments, separator=separator, name=name)


def as_rows(input: TensorLike, dtype: DType, function: str) -> tuple[Tensor, Tensor, Tensor]:
    """Returns a tensor's elements, where each row along its last axis starts among them, and its other axes."""
    tensor = convert(input, dtype, "input")
    if not tensor.shape.ndims:
        raise ValueError(f"tf.strings.{function} needs a known rank of 1 or more, but got shape {tensor.shape}.")
    shape = tf.shape(tensor, out_type=tf.int64)
    return tf.reshape(tensor, [-1]), tf.range(tf.reduce_prod(shape[:-1]) + 1) * shape[-1], shape[:-1]


@entry_point
def ngrams(
    data: TensorLike,
    ngram_width: int | Sequence[int],
    separator: str = " ",
    pad_values: str | Sequence[str] | None = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Tensor:
    """Joins each run of `ngram_width` strings along the last axis, whose ends are first padded with `pad_values`."""
    if padding_width is not None and (padding_width < 1 or pad_values is None):
        raise ValueError(f"padding_width needs pad_values and must be at least 1, but is {padding_width}.")
    marks = as_list("" if pad_values is None else pad_values)
    with name_scope(name, "StringNGrams", [data]):
        words, splits, rows = as_rows(data, tf.string, "ngrams")
        joined, _ = apply_op(
            "StringNGrams",
            words,
            splits,
            separator=separator,
            ngram_widths=as_list(ngram_width),
            left_pad=marks[0],
            right_pad=marks[-1],
            pad_width=0 if pad_values is None else padding_width or -1,
            preserve_short_sequences=preserve_short_sequences,
        )
        per_row = tf.size(joined, out_type=tf.int64) // tf.maximum(tf.reduce_prod(rows), 1)
        result: Tensor = tf.reshape(joined, tf.concat([rows, [per_row]], 0))
        return result


def rows_for_strings(input: Any, rows_for_vector: Callable[[Tensor], Any]) -> Any:
    """Adds a ragged last axis to strings of any shape, given a function that does so for a vector of them."""
    strings = input if isinstance(input, tf.RaggedTensor) else convert(input, tf.string, "input")
    if isinstance(strings, tf.RaggedTensor):
        return strings.with_values(rows_for_strings(strings.values, rows_for_vector))
    if strings.shape.ndims is None:
        raise ValueError(f"The rank of the strings must be known to give a ragged result, but they are {strings}.")
    if strings.shape.ndims > 1:
        return rows_for_strings(tf.RaggedTensor.from_tensor(strings), rows_for_vector)
    return rows_for_vector(strings) if strings.shape.ndims else rows_for_vector(strings[None]).values


def _split(op_type: str, input: Any, sep: TensorLike, result_type: str, **attrs: Any) -> Any:
    def pieces(strings: TensorLike) -> SparseTensor:
        return SparseTensor(*apply_op(op_type, strings, sep, **attrs))

    def rows(strings: Tensor) -> Any:
        sparse = pieces(strings)
        return tf.RaggedTensor.from_value_rowids(sparse.values, sparse.indices[:, 0], tf.size(strings), validate=False)

    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"result_type must be 'SparseTensor' or 'RaggedTensor', but is {result_type!r}.")
    return pieces(input) if result_type == "SparseTensor" else rows_for_strings(input, rows)


@entry_point
def string_split(
    source: TensorLike,
    sep: TensorLike | None = None,
    skip_empty: bool = True,
    delimiter: TensorLike | None = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    """Splits each string of a vector at any of the bytes in `sep`: by default at spaces, and for "" into bytes."""
    sep = pick_alias("sep", sep, "delimiter", delimiter)
    with name_scope(name, "StringSplit", [source]):
        return _split("StringSplit", source, " " if sep is None else sep, result_type, skip_empty=skip_empty)


@entry_point
def split(
    input: TensorLike | None = None,
    sep: TensorLike | None = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: TensorLike | None = None,
    name: str | None = None,
) -> Any:
    """Splits each string of a vector as Python's str.split does."""
    input = pick_alias("input", input, "source", source)
    with name_scope(name, "StringSplit", [input]):
        return _split("StringSplitV2", input, "" if sep is None else sep, result_type, maxsplit=maxsplit)


@entry_point
def bytes_split(input: TensorLike, name: str | None = None) -> Any:
    """Returns the bytes of each string, as strings along a new ragged axis."""
    with name_scope(name, "StringsByteSplit", [input]):
        return _split("StringSplit", input, "", "RaggedTensor")


@entry_point
def substr(input: TensorLike, pos: TensorLike, len: TensorLike, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Returns up to `len` units ("BYTE" or "UTF8_CHAR") from `pos`, which counts from the end if it is negative."""
    return apply_tensor_op("Substr", input, pos, len, unit=unit, name=name)
