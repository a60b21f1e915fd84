"""tf.data.Dataset."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Callable, NoReturn

from graphmill import v1 as tf
from graphmill.v1._data import experimental, iterator, nest, specs
from graphmill.v1._data.building import add_op, batch_spec, seeds_for
from graphmill.v1._data.described import Described
from graphmill.v1._data.functions import ElementFunction, trace, trace_scalar, trace_with_state
from graphmill.v1._data.generators import generator_functions
from graphmill.v1._data.options import Options
from graphmill.v1._data.padding import paddings_for
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike

AUTOTUNE = -1
LARGEST_INT64 = 2**63 - 1

export_value(AUTOTUNE, *experimental("AUTOTUNE"))

Function = Callable[..., Any]


def _contrib_method(name: str) -> Callable[..., Dataset]:
    def method(dataset: Dataset, *args: Any, **kwargs: Any) -> Dataset:
        """Applies the transformation of this name from tf.contrib.data."""
        return dataset.apply(getattr(tf.contrib.data, name)(*args, **kwargs))

    return method


@export("data.Dataset", "contrib.data.Dataset")
class Dataset(specs.Holder, Described):
    """A sequence of elements, each a tensor or tuples and dicts of them. Its methods return new datasets."""

    _options: Options | None = None

    def __init__(self, variant_tensor: Tensor, element_spec: Any) -> None:
        self._variant_tensor = variant_tensor
        self._spec = element_spec

    @staticmethod
    @entry_point
    def from_tensors(tensors: Any) -> Dataset:
        """Returns a dataset of this one element."""
        with name_scope("tensors", values=nest.flatten(tensors)):
            element = specs.normalized(tensors)
        return make_dataset("TensorDataset", specs.spec_of(element), specs.carriers_of(element))

    @staticmethod
    @entry_point
    def from_tensor_slices(tensors: Any) -> Dataset:
        """Returns a dataset of the rows of some tensors."""
        with name_scope("tensors", values=nest.flatten(tensors)):
            element = specs.normalized(tensors)
        spec = specs.unbatched(specs.spec_of(element))
        shapes = [component.shape for component in nest.flatten(element)]
        if len({shape.as_list()[0] for shape in shapes if shape.ndims} - {None}) > 1:
            raise ValueError(
                f"All components must have as many rows, but their shapes are {', '.join(map(str, shapes))}."
            )
        return make_dataset("TensorSliceDataset", spec, specs.carriers_of(element, by_rows=True))

    @staticmethod
    def from_sparse_tensor_slices(sparse_tensor: SparseTensor) -> Dataset:
        """Returns a dataset of the indices, values and dense shape of each row."""
        return Dataset.from_tensor_slices(sparse_tensor).map(lambda row: (row.indices, row.values, row.dense_shape))

    @staticmethod
    @entry_point
    def from_generator(
        generator: Callable[..., Iterable[Any]],
        output_types: Any,
        output_shapes: Any = None,
        args: Sequence[TensorLike] | None = None,
    ) -> Dataset:
        """Returns a dataset of what `generator(*args)` yields. Each pass calls it anew, with arrays for `args`."""
        if not callable(generator):
            raise TypeError(f"generator must be a function, but got {generator!r}. Pass it without calling it.")
        spec = specs.from_outline(output_types, output_shapes)
        begin, advance, finish = generator_functions(generator, spec, [convert(arg) for arg in args or ()])
        return make_dataset(
            "GeneratorDataset", spec, begin.captures, [], [], init_func=begin, next_func=advance, finalize_func=finish
        )

    @staticmethod
    @entry_point
    def range(*args: TensorLike) -> Dataset:
        """Returns a dataset of the int64 numbers that Python's `range` gives."""
        if not 1 <= len(args) <= len(("start", "stop", "step")):
            raise ValueError(f"Dataset.range takes a stop, or a start, a stop and perhaps a step, but got {args!r}.")
        start, stop, step = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return make_dataset("RangeDataset", specs.TensorSpec([], dtypes.int64), start, stop, step)

    @staticmethod
    @entry_point
    def zip(datasets: Any) -> Dataset:
        """Returns a dataset whose elements are nested as `datasets` is. It ends with the shortest."""
        parts = [require_dataset(part, "zip, in tuples or dicts,") for part in nest.flatten(datasets)]
        return make_dataset("ZipDataset", nest.map_structure(lambda part: part._spec, datasets), parts)

    @staticmethod
    @entry_point
    def list_files(file_pattern: TensorLike, shuffle: bool | None = None, seed: Any = None) -> Dataset:
        """Returns a dataset of the paths that match some patterns, which are shuffled unless `shuffle` is False."""
        with name_scope("list_files"):
            pattern = convert(file_pattern, dtypes.string, "file_pattern")
            paths = tf.matching_files(pattern)
            count = tf.size(paths, out_type=dtypes.int64)
            with tf.control_dependencies([tf.Assert(count > 0, ["No files matched pattern:", pattern])]):
                dataset = Dataset.from_tensor_slices(tf.identity(paths))
            return dataset.shuffle(tf.maximum(count, 1), seed) if shuffle is None or shuffle else dataset

    @entry_point
    def concatenate(self, dataset: Dataset) -> Dataset:
        """Follows its elements with those of another dataset."""
        spec = specs.loosened(self._spec, require_dataset(dataset, "concatenate")._spec)
        if spec is None:
            raise TypeError(f"Two datasets to concatenate have different types: {self._spec} and {dataset._spec}.")
        return make_dataset("ConcatenateDataset", spec, self, dataset)

    @entry_point
    def repeat(self, count: TensorLike | None = None) -> Dataset:
        """Goes through it `count` times, or for ever."""
        return make_dataset("RepeatDataset", self._spec, self, -1 if count is None else count)

    @entry_point
    def shuffle(
        self, buffer_size: TensorLike, seed: Any = None, reshuffle_each_iteration: bool | None = None
    ) -> Dataset:
        """Draws each element at random from a buffer of the next `buffer_size`."""
        return make_dataset(
            "ShuffleDataset",
            self._spec,
            self,
            buffer_size,
            *seeds_for(seed),
            reshuffle_each_iteration=reshuffle_each_iteration,
        )

    @entry_point
    def take(self, count: TensorLike) -> Dataset:
        """Keeps the first `count` elements, or all for -1."""
        return make_dataset("TakeDataset", self._spec, self, count)

    @entry_point
    def skip(self, count: TensorLike) -> Dataset:
        """Leaves out the first `count` elements, or all for -1."""
        return make_dataset("SkipDataset", self._spec, self, count)

    @entry_point
    def shard(self, num_shards: TensorLike, index: TensorLike) -> Dataset:
        """Keeps one element in every `num_shards`, starting at `index`."""
        return make_dataset("ShardDataset", self._spec, self, num_shards, index)

    @entry_point
    def cache(self, filename: TensorLike = "") -> Dataset:
        """Keeps the first whole pass for later ones: in memory, or in a file whose path starts with `filename`."""
        return make_dataset("CacheDataset", self._spec, self, filename)

    @entry_point
    def prefetch(self, buffer_size: TensorLike | None) -> Dataset:
        """Prepares up to `buffer_size` elements ahead, on a thread."""
        return make_dataset("PrefetchDataset", self._spec, self, AUTOTUNE if buffer_size is None else buffer_size)

    def enumerate(self, start: TensorLike = 0) -> Dataset:
        """Makes each element a pair of its number and itself."""
        return Dataset.zip((Dataset.range(start, LARGEST_INT64), self))

    @entry_point
    def batch(self, batch_size: TensorLike, drop_remainder: TensorLike = False) -> Dataset:
        """Stacks each `batch_size` elements into one. The last batch may be smaller, unless it is dropped."""
        spec = batch_spec(self._spec, batch_size, drop_remainder)
        return make_dataset("BatchDatasetV2", spec, self, batch_size, drop_remainder)

    @entry_point
    def padded_batch(
        self,
        batch_size: TensorLike,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: TensorLike = False,
    ) -> Dataset:
        """Batches elements after padding them to `padded_shapes`, in which None stands for the largest in the batch."""
        with graph_of([self._variant_tensor]).as_default():
            padded, sizes, fillers = paddings_for(self._spec, padded_shapes, padding_values)
        spec = batch_spec(padded, batch_size, drop_remainder)
        return make_dataset("PaddedBatchDatasetV2", spec, self, batch_size, sizes, fillers, drop_remainder)

    @entry_point
    def unbatch(self) -> Dataset:
        """Splits each element into its rows."""
        spec, source = specs.unbatched(self._spec), self
        if any(isinstance(part, specs.SparseTensorSpec) for part in nest.flatten(spec)):
            split = trace(lambda *element: element, "unbatch", self._spec, [self._variant_tensor], by_rows=True)
            source = make_dataset("MapDataset", self._spec, self, split.captures, f=split)
        return make_dataset("ExperimentalUnbatchDataset", spec, source)

    @entry_point
    def window(
        self,
        size: TensorLike,
        shift: TensorLike | None = None,
        stride: TensorLike = 1,
        drop_remainder: TensorLike = False,
    ) -> Dataset:
        """Gives windows that start `shift` elements apart. Each component of a window is a dataset."""
        spec = nest.map_structure(DatasetSpec, self._spec)
        return make_dataset("WindowDataset", spec, self, size, size if shift is None else shift, stride, drop_remainder)

    @entry_point
    def map(
        self,
        map_func: Function,
        num_parallel_calls: TensorLike | None = None,
        *,
        num_threads: TensorLike | None = None,
        output_buffer_size: TensorLike | None = None,
    ) -> Dataset:
        """Applies a function to each element, on several threads if asked. The last two arguments are contrib's."""
        calls = pick_alias("num_parallel_calls", num_parallel_calls, "num_threads", num_threads)
        function = trace(map_func, "map", self._spec, [self._variant_tensor])
        op_type, extra = ("MapDataset", ()) if calls is None else ("ParallelMapDataset", (calls,))
        mapped = make_dataset(op_type, function.result, self, function.captures, *extra, f=function)
        return mapped if output_buffer_size is None else mapped.prefetch(output_buffer_size)

    @entry_point
    def filter(self, predicate: Function) -> Dataset:
        """Keeps the elements for which a function gives True."""
        function = trace_scalar(predicate, "filter", self._spec, [self._variant_tensor], dtypes.bool_)
        return make_dataset("FilterDataset", self._spec, self, function.captures, predicate=function)

    map_with_legacy_function = map
    filter_with_legacy_function = filter

    @entry_point
    def flat_map(self, map_func: Function) -> Dataset:
        """Joins the datasets that a function gives for its elements."""
        function, spec = trace_datasets(map_func, "flat_map", self._spec, self)
        return make_dataset("FlatMapDataset", spec, self, function.captures, f=function)

    @entry_point
    def interleave(
        self,
        map_func: Function,
        cycle_length: TensorLike = AUTOTUNE,
        block_length: TensorLike = 1,
        num_parallel_calls: TensorLike | None = None,
    ) -> Dataset:
        """Takes `block_length` elements in turn from each of `cycle_length` datasets, which a function gives."""
        function, spec = trace_datasets(map_func, "interleave", self._spec, self)
        inputs = self, function.captures, cycle_length, block_length
        if num_parallel_calls is None:
            return make_dataset("InterleaveDataset", spec, *inputs, f=function)
        return make_dataset("ParallelInterleaveDatasetV2", spec, *inputs, num_parallel_calls, f=function)

    @entry_point
    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
        """Returns the state after `state = reduce_func(state, element)` for every element."""
        with name_scope("initial_state", values=[self._variant_tensor]):
            state = specs.normalized(initial_state)
        function, spec = trace_with_state(
            reduce_func, "reduce", specs.spec_of(state), self._spec, [self._variant_tensor], lambda result: result
        )
        return specs.unpacked(
            spec, add_op("ReduceDataset", spec, self, specs.carriers_of(state), function.captures, f=function)
        )

    @entry_point
    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """Returns `transformation_func(self)`."""
        transformed = transformation_func(self)
        if not isinstance(transformed, Dataset):
            raise TypeError(f"The function given to apply must return a Dataset, but returned {transformed!r}.")
        return transformed

    # Up to TensorFlow 1.3, these transformations of tf.contrib.data were methods.
    group_by_window = _contrib_method("group_by_window")
    dense_to_sparse_batch = _contrib_method("dense_to_sparse_batch")
    ignore_errors = _contrib_method("ignore_errors")

    def options(self) -> Options:
        """Returns the options that it and its inputs were given."""
        return Options().merge(self._options or Options())

    @entry_point
    def with_options(self, options: Options) -> Dataset:
        """Adds options."""
        dataset = Dataset(self._variant_tensor, self._spec)
        dataset._options = self.options().merge(options)
        return dataset

    make_one_shot_iterator = iterator.make_one_shot_iterator
    make_initializable_iterator = iterator.make_initializable_iterator

    def _own_spec(self) -> specs.HolderSpec:
        return DatasetSpec(self._spec)

    def __iter__(self) -> NoReturn:
        raise RuntimeError(
            "A Dataset has no elements until a session runs it. Call make_one_shot_iterator().get_next() once, and "
            "run the result for each element."
        )

    def __repr__(self) -> str:
        shapes = nest.map_structure(str, self.output_shapes)
        return f"<{type(self).__name__} shapes: {shapes}, types: {self.output_types!r}>".replace("'", "")


@export("data.DatasetSpec", "data.experimental.DatasetStructure")
class DatasetSpec(specs.HolderSpec):
    """The kind of a component that is itself a dataset."""

    def _unpack(self, carrier: Tensor) -> Dataset:
        return Dataset(carrier, self._element_spec)


def make_dataset(op_type: str, spec: Any, *inputs: Any, **attrs: Any) -> Dataset:
    """Adds an op that makes a dataset, which inherits the options of those among its inputs."""
    dataset = Dataset(add_op(op_type, spec, *inputs, **attrs), spec)
    for source in (item for value in inputs for item in (value if isinstance(value, list) else [value])):
        if isinstance(source, Dataset) and source._options is not None:
            dataset._options = dataset.options().merge(source._options)
    return dataset


def require_dataset(value: Any, role: str) -> Dataset:
    """Returns an argument that must be a dataset."""
    if not isinstance(value, Dataset):
        raise TypeError(f"{role} needs a Dataset, but got {value!r}.")
    return value


def trace_datasets(function: Function, role: str, spec: Any, beside: Dataset) -> tuple[ElementFunction, Any]:
    """Traces a function that must return a dataset, and returns the spec of that one's elements as well."""
    traced = trace(function, role, spec, [beside._variant_tensor])
    if not isinstance(traced.result, DatasetSpec):
        raise TypeError(f"The function given to {role} must return a Dataset, but returns {traced.result}.")
    return traced, traced.result._element_spec
