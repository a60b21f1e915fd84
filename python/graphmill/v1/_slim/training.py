"""Functions that turn a loss into a training step, which runs the update ops too and returns the loss."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._slim.summaries import add_gradients_summaries

GradientPairs = Sequence[tuple[Any, Any]]

# Stands for the graph's global step, since None means that no step is counted.
_GRAPHS_STEP = 0


def after(dependencies: Iterable[Any], tensor: Any) -> Any:
    """Returns the tensor's value once the dependencies have run."""
    with tf.control_dependencies(list(dependencies)):
        return tf.identity(tensor, name="control_dependency")


def after_updates(update_ops: Iterable[Any] | None, loss: Any) -> Any:
    """Returns the loss once `update_ops`, by default UPDATE_OPS, have run."""
    updates = tf.get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else list(update_ops)
    return after(updates, loss) if updates else loss


def _changed(gradient: Any, change: Callable[[Any], Any]) -> Any:
    """Applies a function to a dense gradient, or to the rows that a sparse one has."""
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(change(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else change(gradient)


@export("contrib.slim.learning.clip_gradient_norms", "contrib.training.clip_gradient_norms")
def clip_gradient_norms(gradients_to_variables: GradientPairs, max_norm: Any) -> GradientPairs:
    """Limits the norm of each gradient by itself."""
    clip = functools.partial(tf.clip_by_norm, clip_norm=max_norm)
    return [(_changed(gradient, clip), variable) for gradient, variable in gradients_to_variables]


@export("contrib.training.clip_gradient_norms_fn")
def clip_gradient_norms_fn(max_norm: Any) -> Any:
    """Returns `clip_gradient_norms` as a `transform_grads_fn` for `create_train_op`."""
    return functools.partial(clip_gradient_norms, max_norm=max_norm)


def multiplied(gradient: Any, factor: Any) -> Any:
    """Returns a dense or sparse gradient times the factor, if there is one."""
    return gradient if factor is None else _changed(gradient, lambda values: values * tf.cast(factor, values.dtype))


@export("contrib.slim.learning.multiply_gradients", "contrib.training.multiply_gradients")
def multiply_gradients(grads_and_vars: GradientPairs, gradient_multipliers: Mapping[Any, Any]) -> GradientPairs:
    """Scales the gradients of the variables that the dict holds, as themselves or by their op's name."""
    if not isinstance(gradient_multipliers, Mapping) or not gradient_multipliers:
        raise ValueError(f"gradient_multipliers must be a dict with at least one item, not {gradient_multipliers!r}.")
    scaled = []
    for gradient, variable in grads_and_vars:
        factor = gradient_multipliers.get(variable, gradient_multipliers.get(variable.op.name))
        if factor is not None and gradient is None:
            raise ValueError(f"{variable.op.name} has a gradient multiplier, but the loss does not depend on it.")
        scaled.append((multiplied(gradient, factor), variable))
    return scaled


@export("contrib.training.create_train_op")
def create_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = _GRAPHS_STEP,
    update_ops: Iterable[Any] | None = None,
    variables_to_train: Sequence[Any] | None = None,
    transform_grads_fn: Callable[[GradientPairs], GradientPairs] | None = None,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    check_numerics: bool = True,
) -> Any:
    """Returns the loss as a tensor that first runs `update_ops`, by default UPDATE_OPS, and one step of `optimizer`."""
    if isinstance(global_step, int) and global_step == _GRAPHS_STEP:
        global_step = tf.train.get_or_create_global_step()
    total_loss = after_updates(update_ops, total_loss)
    gradients = optimizer.compute_gradients(
        total_loss,
        variables_to_train,
        gate_gradients=gate_gradients,
        aggregation_method=aggregation_method,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
    )
    if transform_grads_fn:
        gradients = list(transform_grads_fn(gradients))
    if summarize_gradients:
        with tf.name_scope("summarize_grads"):
            add_gradients_summaries(gradients)
    step = optimizer.apply_gradients(gradients, global_step=global_step)
    with tf.name_scope("train_op"):
        if check_numerics:
            total_loss = tf.check_numerics(total_loss, "LossTensor is inf or nan")
        train_op = after([step], total_loss)
    tf.add_to_collection(GraphKeys.TRAIN_OP, train_op)
    return train_op


@export("contrib.slim.learning.create_train_op")
def create_slim_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = _GRAPHS_STEP,
    update_ops: Iterable[Any] | None = None,
    variables_to_train: Sequence[Any] | None = None,
    clip_gradient_norm: float = 0,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    gradient_multipliers: Mapping[Any, Any] | None = None,
    check_numerics: bool = True,
) -> Any:
    """Like tf.contrib.training's `create_train_op`. It can scale gradients, and then limit the norm of each."""

    def transform(gradients: GradientPairs) -> GradientPairs:
        if gradient_multipliers:
            gradients = multiply_gradients(gradients, gradient_multipliers)
        return clip_gradient_norms(gradients, clip_gradient_norm) if clip_gradient_norm > 0 else gradients

    return create_train_op(
        total_loss,
        optimizer,
        global_step,
        update_ops,
        variables_to_train,
        transform,
        summarize_gradients,
        gate_gradients,
        aggregation_method,
        colocate_gradients_with_ops,
        check_numerics,
    )
