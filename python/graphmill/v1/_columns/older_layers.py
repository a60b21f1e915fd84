"""tf.contrib.layers' functions that take features through columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import (
    CategoricalColumn,
    DenseColumn,
    LazyBuilder,
    make_parse_example_spec,
    ordered_columns,
    require_columns,
    width_of,
)
from graphmill.v1._columns.layers import dense_rows, model_collections, variables_in_scope, weighted_ids
from graphmill.v1._columns.older import OlderColumn, real_valued_column
from graphmill.v1._framework.tracebacks import entry_point


def _rank(column: Any) -> tuple[str, Any]:
    """Orders columns by their kinds, then by those of what they are made of, and then by name."""
    parts = getattr(column, "keys", [column.categorical_column] if hasattr(column, "categorical_column") else [])
    return column._label, tuple(map(_rank, parts)) or column.name


def _ordered(columns: Iterable[Any]) -> list[Any]:
    ordered = ordered_columns(columns)
    require_columns(ordered, OlderColumn, "The columns of tf.feature_column go into its input_layer and linear_model.")
    return sorted(ordered, key=_rank)


def _column_scope(column: Any) -> Any:
    return tf.variable_scope(None, column._var_scope_name) if column.name else tf.variable_scope("")


@entry_point
def input_from_feature_columns(
    columns_to_tensors: Mapping[str, Any],
    feature_columns: Iterable[Any],
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: dict[Any, Any] | None = None,
) -> Any:
    """Returns the float32 matrix of dense columns, side by side in the order of their kinds and names."""
    columns, inputs, outputs = _ordered(feature_columns), LazyBuilder(columns_to_tensors), {}
    require_columns(columns, DenseColumn, "Wrap a sparse column in an embedding_column or a one_hot_column.")
    with tf.variable_scope(scope, "input_from_feature_columns"):
        for column in columns:
            with _column_scope(column):
                outputs[column] = dense_rows(column, inputs, model_collections(weight_collections), trainable)
        if cols_to_outs is not None:
            cols_to_outs.update(outputs)
        return tf.concat(list(outputs.values()), 1)


@entry_point
def weighted_sum_from_feature_columns(
    columns_to_tensors: Mapping[str, Any],
    feature_columns: Iterable[Any],
    num_outputs: int,
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[Any, dict[Any, Any], Any]:
    """Returns a linear model's outputs, each column's variables, and the bias."""
    inputs, collections = LazyBuilder(columns_to_tensors), model_collections(weight_collections)

    def zeros(name: str, *shape: int) -> Any:
        return tf.get_variable(name, shape, tf.float32, tf.zeros_initializer(), None, trainable, collections)

    sums, variables = [], {}
    with tf.variable_scope(scope, "weighted_sum_from_feature_columns"):
        for column in _ordered(feature_columns):
            with _column_scope(column):
                if isinstance(column, CategoricalColumn):
                    weights = zeros("weights", column.num_buckets, num_outputs)
                    sums.append(weighted_ids(column, inputs, weights, getattr(column, "combiner", "sum")))
                else:
                    rows = dense_rows(column, inputs, collections, trainable)
                    sums.append(tf.matmul(rows, zeros("weight", width_of(column), num_outputs)))
                variables[column] = variables_in_scope()
        bias = zeros("bias_weight", num_outputs)
        return tf.nn.bias_add(tf.add_n(sums), bias), variables, bias


def create_feature_spec_for_parsing(feature_columns: Any) -> dict[str, Any]:
    """Returns the `features` argument of `tf.parse_example` for columns, which may be the values of a dict."""
    return make_parse_example_spec(
        feature_columns.values() if isinstance(feature_columns, Mapping) else feature_columns
    )


def infer_real_valued_columns(features: Any) -> list[Any]:
    """Returns a real-valued column for each tensor of a dict, or one named "" for a lone tensor."""
    named = features if isinstance(features, Mapping) else {"": features}
    return [real_valued_column(key, x.shape[1:].num_elements(), dtype=x.dtype) for key, x in named.items()]
