"""How to parse the Examples that the ready-made estimators train on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import make_parse_example_spec
from graphmill.v1._estimator.canned.head import weight_column_of


def regressor_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: Any = tf.float32,
    label_default: Any = None,
    label_dimension: int = 1,
    weight_column: Any = None,
) -> dict[str, Any]:
    """Returns the `features` argument of `tf.parse_example` for the columns, the label and the weight."""
    spec = make_parse_example_spec(feature_columns)
    added = [(label_key, tf.FixedLenFeature((label_dimension,), label_dtype, label_default))]
    if weight_column is not None:
        added.extend(weight_column_of(weight_column).parse_example_spec.items())
    for key, feature in added:
        if key in spec:
            raise ValueError(f"The label and the weight must not also be features, but '{key}' is.")
        spec[key] = feature
    return spec


def classifier_parse_example_spec(
    feature_columns: Iterable[Any],
    label_key: str,
    label_dtype: Any = tf.int64,
    label_default: Any = None,
    weight_column: Any = None,
) -> dict[str, Any]:
    """Does what `regressor_parse_example_spec` does, for one class in each Example."""
    return regressor_parse_example_spec(feature_columns, label_key, label_dtype, label_default, 1, weight_column)
