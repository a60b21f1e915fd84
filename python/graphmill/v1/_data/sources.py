"""Counting, random and mixed datasets, and questions about a whole dataset."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._data import experimental, specs
from graphmill.v1._data.building import add_op, seeds_for
from graphmill.v1._data.dataset import Dataset, make_dataset, require_dataset
from graphmill.v1._data.transformations import scan
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike

_INT64 = specs.TensorSpec([], dtypes.int64)
_RANDOM_RANGE = 2**32

export_value(-1, "data.experimental.INFINITE_CARDINALITY")
export_value(-2, "data.experimental.UNKNOWN_CARDINALITY")


@export(*experimental("Counter"))
def Counter(start: TensorLike = 0, step: TensorLike = 1, dtype: DTypeLike = dtypes.int64) -> Dataset:
    """Returns a dataset that counts for ever."""
    increment = convert(step, dtype, "step")
    return (
        Dataset.from_tensors(0)
        .repeat()
        .apply(scan(convert(start, dtype, "start"), lambda count, _: (count + increment, count)))
    )


@export(*experimental("RandomDataset"))
class RandomDataset(Dataset):
    """Endless random int64 numbers below 2**32."""

    def __init__(self, seed: Any = None) -> None:
        super().__init__(add_op("ExperimentalRandomDataset", _INT64, *seeds_for(seed)), _INT64)


def uniform_numbers(seed: Any) -> Dataset:
    """Returns endless random float64 numbers in [0, 1)."""
    return RandomDataset(seed).map(lambda number: tf.cast(number, dtypes.float64) / _RANDOM_RANGE)


@export(*experimental("choose_from_datasets"))
def choose_from_datasets(datasets: Sequence[Dataset], choice_dataset: Dataset) -> Dataset:
    """Takes each element from the dataset that the next choice numbers. Choices of one that has ended are skipped."""
    choices = require_dataset(choice_dataset, "choose_from_datasets")._spec
    if not isinstance(choices, specs.TensorSpec) or not _INT64.is_compatible_with(choices):
        raise TypeError(f"choice_dataset must hold int64 scalars, but its elements are {choices}.")
    if not datasets:
        raise ValueError("There must be at least one dataset to choose from.")
    spec = require_dataset(datasets[0], "choose_from_datasets")._spec
    for dataset in datasets[1:]:
        spec = specs.loosened(spec, require_dataset(dataset, "choose_from_datasets")._spec)
        if spec is None:
            raise TypeError(f"All datasets must have the same types, but got {datasets[0]} and {dataset}.")
    return make_dataset("ExperimentalDirectedInterleaveDataset", spec, choice_dataset, list(datasets))


@export(*experimental("sample_from_datasets"))
def sample_from_datasets(datasets: Sequence[Dataset], weights: Any = None, seed: Any = None) -> Dataset:
    """Takes each element from a dataset drawn with these weights: a vector, or a dataset of vectors."""

    def choose(chances: Tensor, number: Tensor) -> Any:
        bounds = tf.cumsum(tf.cast(chances, dtypes.float64))
        return tf.reduce_sum(tf.cast(bounds <= number * bounds[-1], dtypes.int64))

    if not isinstance(weights, Dataset):
        chances = convert([1.0] * len(datasets) if weights is None else weights, name="weights")
        if not chances.shape.is_compatible_with([len(datasets)]):
            raise ValueError(
                f"weights must hold one number for each of the {len(datasets)} datasets, but got {chances!r}."
            )
        weights = Dataset.from_tensors(chances).repeat()
    return choose_from_datasets(datasets, Dataset.zip((weights, uniform_numbers(seed))).map(choose))


@export(*experimental("get_single_element"))
def get_single_element(dataset: Dataset) -> Any:
    """Returns the one element of a dataset, which is made anew in each run."""
    spec = require_dataset(dataset, "get_single_element")._spec
    return specs.unpacked(spec, add_op("DatasetToSingleElement", spec, dataset))


@export("data.experimental.cardinality")
def cardinality(dataset: Dataset) -> Tensor:
    """Returns the number of elements, INFINITE_CARDINALITY, or UNKNOWN_CARDINALITY."""
    return apply_tensor_op("ExperimentalDatasetCardinality", to_variant(dataset))


@export("data.experimental.to_variant")
def to_variant(dataset: Dataset) -> Tensor:
    """Returns the tensor that stands for a dataset."""
    return require_dataset(dataset, "This function")._variant_tensor


@export("data.experimental.from_variant")
def from_variant(variant: Tensor, structure: Any) -> Dataset:
    """Returns the dataset that a tensor stands for, given the spec of its elements."""
    return Dataset(variant, structure)
