"""The descriptions of the features to be parsed from an Example."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework.conversion import convert, is_tensor
from graphmill.v1._framework.dtypes import DType, as_dtype
from graphmill.v1._framework.sparse_tensor import SparseTensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike


class FixedLenFeature(NamedTuple):
    """A feature that fills `shape` in every record. Without a default, every record must have it."""

    shape: ShapeLike
    dtype: DTypeLike
    default_value: TensorLike | None = None


class VarLenFeature(NamedTuple):
    """A feature of any length, which is parsed into a SparseTensor."""

    dtype: DTypeLike


class FixedLenSequenceFeature(NamedTuple):
    """Any number of steps of `shape`. In a batch of Examples, the scalar `default_value` pads the shorter ones."""

    shape: ShapeLike
    dtype: DTypeLike
    allow_missing: bool = False
    default_value: TensorLike | None = None


class SparseFeature(NamedTuple):
    """A SparseTensor of shape `size`, whose indices along each axis and whose values are features of their own."""

    index_key: Any
    value_key: str
    dtype: DTypeLike
    size: Any
    already_sorted: bool = False


def _index_keys(feature: SparseFeature) -> list[Any]:
    return [feature.index_key] if isinstance(feature.index_key, (str, bytes)) else list(feature.index_key)


def _stored_dtype(key: str, dtype: DTypeLike) -> DType:
    if dtype is None:
        raise ValueError(f"The feature {key!r} needs a dtype.")
    stored = as_dtype(dtype)
    if stored not in (tf.float32, tf.int64, tf.string):
        raise TypeError(
            f"The feature {key!r} has dtype {stored.name}, but an Example holds only float32, int64 and string. "
            "Parse it as one of those, then use tf.cast or tf.decode_raw."
        )
    return stored


def _full_shape(key: str, shape: ShapeLike) -> TensorShape:
    known = as_shape(shape)
    if not known.is_fully_defined():
        raise ValueError(
            f"The shape of the feature {key!r} must be fully known, but is {shape}. For a length that varies, use "
            "VarLenFeature or FixedLenSequenceFeature."
        )
    return known


class Wanted:
    """A dict of features, sorted by key into the arguments that the parsing ops take."""

    def __init__(self, features: Mapping[str, Any] | None, allowed: tuple[type, ...], are_lists: bool = False) -> None:
        self._features = dict(sorted((features or {}).items(), key=lambda item: item[0]))
        self.sparse: dict[str, DType] = {}
        self.dense: dict[str, Any] = {}
        self.dense_types: list[DType] = []
        self.dense_shapes: list[TensorShape] = []
        for key, feature in self._features.items():
            if not isinstance(feature, allowed):
                kinds = " or a ".join(kind.__name__ for kind in allowed)
                raise ValueError(f"The feature {key!r} must be a {kinds} here, but is {feature!r}.")
            self._add(key, feature, are_lists)

    def _add(self, key: str, feature: Any, is_list: bool) -> None:
        dtype = _stored_dtype(key, feature.dtype)
        if isinstance(feature, VarLenFeature):
            self._add_sparse(key, dtype)
        elif isinstance(feature, SparseFeature):
            for index_key in sorted(_index_keys(feature)):
                self._add_sparse(index_key, tf.int64)
            self._add_sparse(feature.value_key, dtype)
        else:
            shape = _full_shape(key, feature.shape)
            if is_list and feature.default_value is not None:
                raise ValueError(f"The feature list {key!r} cannot have a default_value; it is padded with zeros.")
            if isinstance(feature, FixedLenSequenceFeature) and not is_list:
                if not feature.allow_missing:
                    raise ValueError(f"The FixedLenSequenceFeature {key!r} of an Example needs allow_missing=True.")
                shape = TensorShape([None]).concatenate(shape)
            self.dense[key] = feature
            self.dense_types.append(dtype)
            self.dense_shapes.append(shape)

    def _add_sparse(self, key: str, dtype: DType) -> None:
        if self.sparse.setdefault(key, dtype) != dtype:
            raise ValueError(f"The feature {key!r} is wanted both as {self.sparse[key].name} and as {dtype.name}.")

    def defaults(self) -> list[Tensor]:
        """Returns each dense feature's default or padding. An empty tensor makes the feature required."""
        defaults = []
        for feature, dtype, shape in zip(self.dense.values(), self.dense_types, self.dense_shapes):
            value, is_padding = feature.default_value, not shape.is_fully_defined()
            if value is None:
                defaults.append(tf.zeros([], dtype) if is_padding else tf.constant([], dtype))
            elif is_tensor(value) and not is_padding:
                defaults.append(convert(value, dtype))
            else:
                defaults.append(tf.reshape(convert(value, dtype, "default"), [] if is_padding else shape))
        return defaults

    def results(self, outputs: Any) -> dict[str, Any]:
        """Returns the features by key, given an op's lists of indices, values, shapes and dense tensors."""
        sparse = {key: SparseTensor(*parts) for key, *parts in zip(self.sparse, *outputs[:3])}
        found = {**sparse, **dict(zip(self.dense, outputs[3]))}
        for key, feature in self._features.items():
            if isinstance(feature, SparseFeature):
                found[key] = _assembled(feature, sparse)
        return {key: value for key, value in found.items() if key in self._features}


def _assembled(feature: SparseFeature, sparse: Mapping[str, SparseTensor]) -> Any:
    ids = [sparse[key] for key in _index_keys(feature)]
    sizes = list(feature.size) if isinstance(feature.size, (list, tuple)) else [feature.size]
    return tf.sparse_merge(ids, sparse[feature.value_key], sizes, already_sorted=feature.already_sorted)
