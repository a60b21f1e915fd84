"""Parsing serialized Examples and SequenceExamples."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._parsing.features import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    SparseFeature,
    VarLenFeature,
    Wanted,
)

Features = Mapping[str, Any]
Parsed = dict[str, Any]


def _records(serialized: TensorLike, kind: str, is_batch: bool) -> Tensor:
    records = convert(serialized, dtypes.string, "serialized")
    if records.shape.ndims not in (None, int(is_batch)):
        raise ValueError(
            f"tf.io.parse_{kind} takes a vector of records and tf.io.parse_single_{kind} a scalar, but the "
            f"{'first' if is_batch else 'second'} got shape {records.shape}."
        )
    return records


def _wanted_of_example(features: Features) -> Wanted:
    if not features:
        raise ValueError(f"features must describe at least one feature, but is {features!r}.")
    return Wanted(features, (FixedLenFeature, VarLenFeature, FixedLenSequenceFeature, SparseFeature))


@entry_point
def parse_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike | None = None
) -> Parsed:
    """Returns a Tensor or SparseTensor for each of `features`, with a row for each of a vector of Examples."""
    wanted = _wanted_of_example(features)
    with name_scope(name, "ParseExample", [serialized, example_names]):
        outputs = apply_op(
            "ParseExample",
            _records(serialized, "example", is_batch=True),
            [] if example_names is None else example_names,
            list(wanted.sparse),
            list(wanted.dense),
            wanted.defaults(),
            sparse_types=list(wanted.sparse.values()),
            dense_shapes=wanted.dense_shapes,
            name=name,
        )
        return wanted.results(outputs)


@entry_point
def parse_single_example(
    serialized: TensorLike, features: Features, name: str | None = None, example_names: TensorLike | None = None
) -> Parsed:
    """Returns a Tensor or SparseTensor for each of `features`, from one Example."""
    wanted = _wanted_of_example(features)
    with name_scope(name, "ParseSingleExample", [serialized, example_names]):
        outputs = apply_op(
            "ParseSingleExample",
            _records(serialized, "example", is_batch=False),
            wanted.defaults(),
            num_sparse=len(wanted.sparse),
            sparse_keys=list(wanted.sparse),
            dense_keys=list(wanted.dense),
            sparse_types=list(wanted.sparse.values()),
            dense_shapes=wanted.dense_shapes,
            name=name,
        )
        return wanted.results(outputs)


class _WantedOfSequence:
    def __init__(self, context_features: Features | None, sequence_features: Features | None) -> None:
        if not context_features and not sequence_features:
            raise ValueError("context_features and sequence_features are both empty; describe at least one feature.")
        self.context = Wanted(context_features, (FixedLenFeature, VarLenFeature))
        self.lists = Wanted(sequence_features, (FixedLenSequenceFeature, VarLenFeature), are_lists=True)
        self.optional_lists = [key for key, feature in self.lists.dense.items() if feature.allow_missing]
        self.keys = {
            "context_sparse": list(self.context.sparse),
            "context_dense": list(self.context.dense),
            "feature_list_sparse": list(self.lists.sparse),
            "feature_list_dense": list(self.lists.dense),
        }
        self.attrs: dict[str, Any] = {
            "context_sparse_types": list(self.context.sparse.values()),
            "context_dense_shapes": self.context.dense_shapes,
            "feature_list_sparse_types": list(self.lists.sparse.values()),
            "feature_list_dense_types": self.lists.dense_types,
            "feature_list_dense_shapes": self.lists.dense_shapes,
        }

    def results(self, outputs: Any) -> tuple[Parsed, Parsed]:
        return self.context.results(outputs[:4]), self.lists.results(outputs[4:8])


@entry_point
def parse_single_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_name: TensorLike | None = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed]:
    """Returns the context of one SequenceExample, and its feature lists with a row for each step."""
    wanted = _WantedOfSequence(context_features, sequence_features)
    with name_scope(name, "ParseSingleSequenceExample", [serialized]):
        outputs = apply_op(
            "ParseSingleSequenceExample",
            _records(serialized, "sequence_example", is_batch=False),
            wanted.optional_lists,
            *wanted.keys.values(),
            wanted.context.defaults(),
            "" if example_name is None else example_name,
            name=name,
            **wanted.attrs,
        )
        return wanted.results(outputs)


@entry_point
def parse_sequence_example(
    serialized: TensorLike,
    context_features: Features | None = None,
    sequence_features: Features | None = None,
    example_names: TensorLike | None = None,
    name: str | None = None,
) -> tuple[Parsed, Parsed, Parsed]:
    """Returns the contexts of a vector of SequenceExamples, their padded lists, and the dense lists' lengths."""
    wanted = _WantedOfSequence(context_features, sequence_features)
    with name_scope(name, "ParseSequenceExample", [serialized]):
        outputs = apply_op(
            "ParseSequenceExample",
            _records(serialized, "sequence_example", is_batch=True),
            [] if example_names is None else example_names,
            wanted.context.defaults(),
            feature_list_dense_missing_assumed_empty=wanted.optional_lists,
            name=name,
            **{f"{group}_keys": keys for group, keys in wanted.keys.items()},
            **{f"N{group}": len(keys) for group, keys in wanted.keys.items()},
            **wanted.attrs,
        )
        return (*wanted.results(outputs), dict(zip(wanted.lists.dense, outputs.feature_list_dense_lengths)))
