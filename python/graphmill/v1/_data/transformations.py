"""Functions for Dataset.apply, from tf.data.experimental and tf.contrib.data."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._data import experimental, nest, specs
from graphmill.v1._data.building import batch_spec, seeds_for
from graphmill.v1._data.dataset import AUTOTUNE, Dataset, Function, make_dataset, trace_datasets
from graphmill.v1._data.functions import trace, trace_scalar, trace_with_state
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

Transformation = Callable[[Dataset], Dataset]


@export(*experimental("map_and_batch"), "data.experimental.map_and_batch_with_legacy_function")
def map_and_batch(
    map_func: Function,
    batch_size: TensorLike,
    num_parallel_batches: TensorLike | None = None,
    drop_remainder: TensorLike = False,
    num_parallel_calls: TensorLike | None = None,
) -> Transformation:
    """Maps a function over the elements on several threads, and batches the results."""
    if num_parallel_batches is not None and num_parallel_calls is not None:
        raise ValueError("Give num_parallel_batches or num_parallel_calls, but not both.")
    calls = AUTOTUNE if num_parallel_calls is None else num_parallel_calls

    def transform(dataset: Dataset) -> Dataset:
        function = trace(map_func, "map_and_batch", dataset._spec, [dataset._variant_tensor])
        spec = batch_spec(function.result, batch_size, drop_remainder)
        inputs = dataset, function.captures, batch_size, calls, drop_remainder
        return make_dataset("ExperimentalMapAndBatchDataset", spec, *inputs, f=function, preserve_cardinality=True)

    return transform


@export(*experimental("shuffle_and_repeat"))
def shuffle_and_repeat(buffer_size: TensorLike, count: TensorLike | None = None, seed: Any = None) -> Transformation:
    """Goes through a dataset `count` times, or for ever, in another order each time."""
    times = -1 if count is None else count
    return lambda dataset: make_dataset(
        "ShuffleAndRepeatDataset", dataset._spec, dataset, buffer_size, *seeds_for(seed), times
    )


@export(*experimental("parallel_interleave"))
def parallel_interleave(
    map_func: Function,
    cycle_length: TensorLike,
    block_length: TensorLike = 1,
    sloppy: TensorLike = False,
    buffer_output_elements: TensorLike | None = None,
    prefetch_input_elements: TensorLike | None = None,
) -> Transformation:
    """Does what Dataset.interleave does, with a thread for each open dataset."""

    def transform(dataset: Dataset) -> Dataset:
        function, spec = trace_datasets(map_func, "parallel_interleave", dataset._spec, dataset)
        buffered = 2 * block_length if buffer_output_elements is None else buffer_output_elements
        opened = 2 * cycle_length if prefetch_input_elements is None else prefetch_input_elements
        inputs = dataset, function.captures, cycle_length, block_length, sloppy, buffered, opened
        return make_dataset("ExperimentalParallelInterleaveDataset", spec, *inputs, f=function)

    return transform


@export("contrib.data.sloppy_interleave")
def sloppy_interleave(map_func: Function, cycle_length: TensorLike, block_length: TensorLike = 1) -> Transformation:
    """Does what parallel_interleave does, without promising an order."""
    return parallel_interleave(map_func, cycle_length, block_length, sloppy=True)


@export("contrib.data.batch_and_drop_remainder")
def batch_and_drop_remainder(batch_size: TensorLike) -> Transformation:
    """Makes full batches only."""
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


@export("contrib.data.padded_batch_and_drop_remainder")
def padded_batch_and_drop_remainder(
    batch_size: TensorLike, padded_shapes: Any, padding_values: Any = None
) -> Transformation:
    """Makes full, padded batches only."""
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, drop_remainder=True)


@export("contrib.data.sliding_window_batch")
def sliding_window_batch(
    window_size: TensorLike,
    stride: TensorLike | None = None,
    window_shift: TensorLike | None = None,
    window_stride: TensorLike = 1,
) -> Transformation:
    """Makes a batch of each full window. `stride` is the older name of `window_shift`."""
    shift = pick_alias("window_shift", window_shift, "stride", stride)
    sizes = window_size, 1 if shift is None else shift, window_stride
    return lambda dataset: make_dataset(
        "ExperimentalSlidingWindowDataset", specs.batched(dataset._spec, None), dataset, *sizes
    )


@export(*experimental("dense_to_sparse_batch"))
def dense_to_sparse_batch(batch_size: TensorLike, row_shape: Any) -> Transformation:
    """Batches tensors of different shapes into SparseTensors, whose rows have `row_shape`. There -1 is the largest."""

    def to_sparse(dense: Tensor) -> SparseTensor:
        given = row_shape.as_list() if isinstance(row_shape, tf.TensorShape) else row_shape
        wanted = convert(
            [-1 if size is None else size for size in given] if isinstance(given, (list, tuple)) else given,
            dtypes.int64,
        )
        shape = tf.shape(dense, out_type=dtypes.int64)
        extents = tf.where(wanted < 0, shape, wanted)
        with tf.control_dependencies(
            [tf.assert_less_equal(shape, extents, message="An element is larger than row_shape.")]
        ):
            return SparseTensor(tf.where(tf.fill(shape, True)), tf.reshape(dense, [-1]), extents)

    return lambda dataset: dataset.map(to_sparse).batch(batch_size)


@export(*experimental("unbatch"))
def unbatch() -> Transformation:
    """Splits each element into its rows."""
    return Dataset.unbatch


@export(*experimental("enumerate_dataset"))
def enumerate_dataset(start: TensorLike = 0) -> Transformation:
    """Makes each element a pair of its number and itself."""
    return lambda dataset: dataset.enumerate(start)


@export(*experimental("ignore_errors"))
def ignore_errors() -> Transformation:
    """Leaves out the elements that raise an error, and the rest of a damaged file."""
    return lambda dataset: make_dataset("ExperimentalIgnoreErrorsDataset", dataset._spec, dataset)


@export(*experimental("unique"))
def unique() -> Transformation:
    """Keeps only the first occurrence of each element."""

    def transform(dataset: Dataset) -> Dataset:
        if not any(dataset.output_types is dtype for dtype in (dtypes.int32, dtypes.int64, dtypes.string)):
            raise TypeError(f"unique needs one tensor of int32, int64 or string, but the elements are {dataset._spec}.")
        return make_dataset("ExperimentalUniqueDataset", dataset._spec, dataset)

    return transform


@export("data.experimental.take_while")
def take_while(predicate: Function) -> Transformation:
    """Ends a dataset before the first element for which a function gives False."""

    def transform(dataset: Dataset) -> Dataset:
        function = trace_scalar(predicate, "take_while", dataset._spec, [dataset._variant_tensor], dtypes.bool_)
        return make_dataset(
            "ExperimentalTakeWhileDataset", dataset._spec, dataset, function.captures, predicate=function
        )

    return transform


@export(*experimental("scan"))
def scan(initial_state: Any, scan_func: Callable[[Any, Any], Any]) -> Transformation:
    """Maps with a state: `state, output = scan_func(state, element)`."""

    def new_state(result: Any) -> Any:
        if not isinstance(result, tuple) or len(result) != len(("state", "output")):
            raise TypeError(f"scan_func must return a pair of the new state and an output, but returns {result}.")
        return result[0]

    def transform(dataset: Dataset) -> Dataset:
        state = specs.normalized(initial_state)
        function, _ = trace_with_state(
            scan_func, "scan", specs.spec_of(state), dataset._spec, [dataset._variant_tensor], new_state
        )
        inputs = dataset, specs.carriers_of(state), function.captures
        return make_dataset(
            "ExperimentalScanDataset", function.result[1], *inputs, f=function, preserve_cardinality=True
        )

    return transform


@export(*experimental("prefetch_to_device"))
def prefetch_to_device(device: Any, buffer_size: TensorLike | None = None) -> Transformation:
    """Prefetches on the CPU, where datasets always run."""
    return lambda dataset: dataset.prefetch(buffer_size)


@export(*experimental("copy_to_device"))
def copy_to_device(target_device: Any, source_device: Any = "/cpu:0") -> Transformation:
    """Leaves a dataset as it is, since datasets always run on the CPU."""
    return lambda dataset: dataset


@export("contrib.data.assert_element_shape")
def assert_element_shape(expected_shapes: Any) -> Transformation:
    """Gives the elements static shapes. One that does not have them raises InvalidArgumentError."""

    def transform(dataset: Dataset) -> Dataset:
        def check(*parts: Any) -> Any:
            element = nest.pack_sequence_as(dataset._spec, nest.flatten(parts))
            return nest.map_structure(tf.ensure_shape, element, expected_shapes)

        return dataset.map(check)

    return transform
