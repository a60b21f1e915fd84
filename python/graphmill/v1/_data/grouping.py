"""Transformations that gather elements by a key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._data import experimental, nest
from graphmill.v1._data.dataset import Dataset, DatasetSpec, Function, make_dataset, trace_datasets
from graphmill.v1._data.functions import ElementFunction, trace, trace_scalar, trace_with_state
from graphmill.v1._data.sources import get_single_element
from graphmill.v1._data.specs import TensorSpec
from graphmill.v1._data.transformations import Transformation
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import constant, convert
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.typing import TensorLike

_KEY = TensorSpec([], dtypes.int64)


def _trace_int64(function: Function, role: str, spec: Any, dataset: Dataset) -> ElementFunction:
    def as_int64(*arguments: Any) -> Tensor:
        return convert(function(*arguments), preferred_dtype=dtypes.int64)

    return trace_scalar(as_int64, role, spec, [dataset._variant_tensor], dtypes.int64)


def _grouped(op_type: str, spec: Any, dataset: Dataset, **functions: ElementFunction) -> Dataset:
    return make_dataset(op_type, spec, dataset, *(function.captures for function in functions.values()), **functions)


@export(*experimental("group_by_window"))
def group_by_window(
    key_func: Function,
    reduce_func: Function,
    window_size: TensorLike | None = None,
    window_size_func: Function | None = None,
) -> Transformation:
    """Gathers elements with the same int64 key into windows, and joins the datasets `reduce_func(key, window)`."""
    if (window_size is None) == (window_size_func is None):
        raise ValueError("Give either window_size or window_size_func.")

    def transform(dataset: Dataset) -> Dataset:
        key = _trace_int64(key_func, "key_func", dataset._spec, dataset)
        reduce, spec = trace_datasets(reduce_func, "reduce_func", (_KEY, DatasetSpec(dataset._spec)), dataset)
        size = _trace_int64(window_size_func or (lambda _: window_size), "window_size_func", _KEY, dataset)
        return _grouped(
            "ExperimentalGroupByWindowDataset", spec, dataset, key_func=key, reduce_func=reduce, window_size_func=size
        )

    return transform


@export(*experimental("bucket_by_sequence_length"))
def bucket_by_sequence_length(
    element_length_func: Function,
    bucket_boundaries: Sequence[int],
    bucket_batch_sizes: Sequence[int],
    padded_shapes: Any = None,
    padding_values: Any = None,
    pad_to_bucket_boundary: bool = False,
    no_padding: bool = False,
    drop_remainder: TensorLike = False,
) -> Transformation:
    """Makes padded batches of elements whose lengths lie between the same two boundaries."""
    if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
        raise ValueError(
            f"{len(bucket_boundaries)} boundaries make {len(bucket_boundaries) + 1} buckets, but "
            f"bucket_batch_sizes has {len(bucket_batch_sizes)} sizes."
        )

    def bucket_of(*element: Any) -> Any:
        length = tf.cast(element_length_func(*element), dtypes.int64)
        return tf.reduce_sum(tf.cast(constant(list(bucket_boundaries), dtypes.int64) <= length, dtypes.int64))

    def batch_size_of(bucket: Tensor) -> Any:
        return tf.gather(constant(list(bucket_batch_sizes), dtypes.int64), bucket)

    def longest_in(bucket: Tensor) -> Any:
        complaint = "With pad_to_bucket_boundary, every element must be shorter than the last of bucket_boundaries."
        with tf.control_dependencies([tf.Assert(bucket < len(bucket_boundaries), [complaint])]):
            return tf.gather(constant(list(bucket_boundaries), dtypes.int64), bucket) - 1

    def batch(bucket: Tensor, window: Dataset) -> Dataset:
        if no_padding:
            return window.batch(batch_size_of(bucket), drop_remainder)
        shapes = window.output_shapes if padded_shapes is None else padded_shapes
        if pad_to_bucket_boundary:
            longest = longest_in(bucket)
            shapes = nest.map_structure(
                lambda _, shape: [longest if size is None else size for size in as_shape(shape).as_list()],
                window._spec,
                shapes,
            )
        return window.padded_batch(batch_size_of(bucket), shapes, padding_values, drop_remainder)

    return group_by_window(bucket_of, batch, window_size_func=batch_size_of)


@export(*experimental("Reducer"))
class Reducer:
    """The functions that begin a state from a key, fold an element into it, and turn it into a result."""

    def __init__(self, init_func: Function, reduce_func: Callable[[Any, Any], Any], finalize_func: Function) -> None:
        self.init_func = init_func
        self.reduce_func = reduce_func
        self.finalize_func = finalize_func


@export(*experimental("group_by_reducer"))
def group_by_reducer(key_func: Function, reducer: Reducer) -> Transformation:
    """Reduces the elements with each int64 key to one."""

    def transform(dataset: Dataset) -> Dataset:
        beside = [dataset._variant_tensor]
        key = _trace_int64(key_func, "key_func", dataset._spec, dataset)
        begin = trace(reducer.init_func, "init_func", _KEY, beside)
        reduce, state = trace_with_state(
            reducer.reduce_func, "reduce_func", begin.result, dataset._spec, beside, lambda result: result
        )
        finish = trace(reducer.finalize_func, "finalize_func", state, beside)
        functions = {"key_func": key, "init_func": begin, "reduce_func": reduce, "finalize_func": finish}
        return _grouped("ExperimentalGroupByReducerDataset", finish.result, dataset, **functions)

    return transform


@export("contrib.data.reduce_dataset")
def reduce_dataset(dataset: Dataset, reducer: Reducer) -> Any:
    """Returns the result of reducing all elements to one."""
    return get_single_element(dataset.apply(group_by_reducer(lambda *_: 0, reducer)))
