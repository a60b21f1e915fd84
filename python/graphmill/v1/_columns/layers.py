"""The first layers of models, which take features through columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._columns.base import (
    CategoricalColumn,
    DenseColumn,
    LazyBuilder,
    ordered_columns,
    require_columns,
    width_of,
)
from graphmill.v1._framework.tracebacks import entry_point


def model_collections(given: Iterable[str] | None) -> list[str]:
    """Returns the collections that a column's variables join: those given, and the global and model variables."""
    return list(dict.fromkeys([*(given or []), tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.MODEL_VARIABLES]))


def _refuse_sequence(column: Any) -> None:
    if column._is_sequence:
        raise ValueError(f"The column '{column.name}' is a sequence. Use contrib.feature_column.sequence_input_layer.")


def dense_rows(column: DenseColumn, inputs: LazyBuilder, collections: list[str], trainable: bool) -> Any:
    """Returns a column's floats as a matrix with a row for each example."""
    return as_rows(column, column._get_dense_tensor(inputs, collections, trainable))


def as_rows(column: DenseColumn, tensor: Any) -> Any:
    """Returns what a column gave as a matrix, after checking it against the column's shape."""
    _refuse_sequence(column)
    given, width = tensor.shape[1:].num_elements(), width_of(column)
    if given not in (None, width):
        raise ValueError(
            f"The column '{column.name}' has the shape {column.variable_shape}, but each example of its feature has "
            f"{tensor.shape[1:]}. Give the column that shape."
        )
    return tf.reshape(tensor, [tf.shape(tensor)[0], width])


def require_one_batch_size(outputs: Mapping[Any, Any]) -> None:
    """Raises ValueError if the outputs of columns are known to have different numbers of rows."""
    sizes = {column.name: tf.dimension_value(output.shape[0]) for column, output in outputs.items()}
    if len(set(sizes.values()) - {None}) > 1:
        raise ValueError(f"Each feature must have the same batch size, but the columns have {sizes}.")


def variables_in_scope() -> list[Any]:
    """Returns the variables of the current variable scope."""
    prefix = f"{tf.get_variable_scope().name}/"
    return [variable for variable in tf.global_variables() if variable.name.startswith(prefix)]


@entry_point
def input_layer(
    features: Mapping[str, Any],
    feature_columns: Iterable[Any],
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, Any] | None = None,
    cols_to_output_tensors: dict[Any, Any] | None = None,
) -> Any:
    """Returns the float32 matrix of dense columns, side by side in the order of their names.

    It fills the two dicts, if they are given, with each column's variables and output.
    """
    columns, inputs, outputs = ordered_columns(feature_columns), LazyBuilder(features), {}
    require_columns(columns, DenseColumn, "Wrap a categorical column in an embedding_column or an indicator_column.")
    with tf.variable_scope(None, "input_layer"):
        for column in columns:
            with tf.variable_scope(None, column._var_scope_name):
                outputs[column] = dense_rows(column, inputs, model_collections(weight_collections), trainable)
                if cols_to_vars is not None:
                    cols_to_vars[column] = variables_in_scope()
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(outputs)
        require_one_batch_size(outputs)
        return tf.concat(list(outputs.values()), 1)


def weighted_ids(column: CategoricalColumn, inputs: LazyBuilder, weights: Any, combiner: str) -> Any:
    """Returns for each example the combination of the rows of `weights` that its ids choose."""
    _refuse_sequence(column)
    pair = column._get_sparse_tensors(inputs)
    shape = [pair.id_tensor.dense_shape[0], tf.reduce_prod(pair.id_tensor.dense_shape[1:])]
    ids, amounts = (None if part is None else tf.sparse.reshape(part, shape) for part in pair)
    return tf.nn.safe_embedding_lookup_sparse(weights, ids, amounts, combiner, name="weighted_sum")


def _own_scope_name(column: Any) -> str:
    """Numbers a column's name among the scopes outside the model, as the names in TensorFlow's checkpoints are."""
    with tf.variable_scope(None, column._var_scope_name) as scope:
        return str(scope.name.rpartition("/")[2])


@entry_point
def linear_model(
    features: Mapping[str, Any],
    feature_columns: Iterable[Any],
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Iterable[str] | None = None,
    trainable: bool = True,
    cols_to_vars: dict[Any, Any] | None = None,
) -> Any:
    """Returns `units` weighted sums of the columns, plus a bias. All weights start at zero.

    A categorical column has a weight for each id. `cols_to_vars` gets each column's variables, and "bias".
    """
    columns, inputs, collections = (
        ordered_columns(feature_columns),
        LazyBuilder(features),
        model_collections(weight_collections),
    )
    found = {} if cols_to_vars is None else cols_to_vars

    def zeros(name: str, shape: list[int]) -> Any:
        return tf.get_variable(
            name,
            shape,
            initializer=tf.zeros_initializer(),
            trainable=trainable,
            collections=collections,
            use_resource=True,
        )

    scope_names, sums = {column: _own_scope_name(column) for column in columns}, {}
    with tf.variable_scope(None, "linear_model"):
        for column, scope_name in sorted(scope_names.items(), key=lambda pair: pair[1]):
            with tf.variable_scope(scope_name):
                if isinstance(column, CategoricalColumn):
                    weights = zeros("weights", [column.num_buckets, units])
                    sums[column] = weighted_ids(column, inputs, weights, sparse_combiner)
                else:
                    weights = zeros("weights", [width_of(column), units])
                    sums[column] = tf.matmul(dense_rows(column, inputs, collections, trainable), weights)
                found[column] = variables_in_scope()
        require_one_batch_size(sums)
        bias = zeros("bias_weights", [units])
        found["bias"] = [bias] if isinstance(bias, tf.Variable) else list(bias)
        return tf.nn.bias_add(tf.add_n(list(sums.values())), bias, name="weighted_sum")
