"""Functions that turn a loss into a training step, which runs the update ops too and returns the loss."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._slim.names import layers_export

GradientPairs = Sequence[tuple[Any, Any]]

OPTIMIZER_CLS_NAMES = {
    "Adagrad": tf.train.AdagradOptimizer,
    "Adam": tf.train.AdamOptimizer,
    "Ftrl": tf.train.FtrlOptimizer,
    "Momentum": functools.partial(tf.train.MomentumOptimizer, momentum=0.9),
    "RMSProp": tf.train.RMSPropOptimizer,
    "SGD": tf.train.GradientDescentOptimizer,
}
export_value(OPTIMIZER_CLS_NAMES, "contrib.layers.OPTIMIZER_CLS_NAMES", "contrib.slim.OPTIMIZER_CLS_NAMES")

# Stands for the graph's global step, since None means that no step is counted.
_GRAPHS_STEP = 0


def _after(dependencies: Iterable[Any], tensor: Any) -> Any:
    with tf.control_dependencies(list(dependencies)):
        return tf.identity(tensor, name="control_dependency")


def _after_updates(update_ops: Iterable[Any] | None, loss: Any) -> Any:
    updates = tf.get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else list(update_ops)
    return _after(updates, loss) if updates else loss


def _changed(gradient: Any, change: Callable[[Any], Any]) -> Any:
    """Applies a function to a dense gradient, or to the rows that a sparse one has."""
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(change(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else change(gradient)


def _refuse_summaries(argument: str, wanted: object) -> None:
    if wanted:
        raise NotImplementedError(f"graphmill does not write summaries, but `{argument}` asks for them.")


@export("contrib.slim.learning.clip_gradient_norms", "contrib.training.clip_gradient_norms")
def clip_gradient_norms(gradients_to_variables: GradientPairs, max_norm: Any) -> GradientPairs:
    """Limits the norm of each gradient by itself."""
    clip = functools.partial(tf.clip_by_norm, clip_norm=max_norm)
    return [(_changed(gradient, clip), variable) for gradient, variable in gradients_to_variables]


def _multiplied(gradient: Any, factor: Any) -> Any:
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
        scaled.append((_multiplied(gradient, factor), variable))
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
    _refuse_summaries("summarize_gradients", summarize_gradients)
    if isinstance(global_step, int) and global_step == _GRAPHS_STEP:
        global_step = tf.train.get_or_create_global_step()
    total_loss = _after_updates(update_ops, total_loss)
    gradients = optimizer.compute_gradients(
        total_loss,
        variables_to_train,
        gate_gradients=gate_gradients,
        aggregation_method=aggregation_method,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
    )
    step = optimizer.apply_gradients(
        transform_grads_fn(gradients) if transform_grads_fn else gradients, global_step=global_step
    )
    with tf.name_scope("train_op"):
        if check_numerics:
            total_loss = tf.check_numerics(total_loss, "LossTensor is inf or nan")
        train_op = _after([step], total_loss)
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


def _learning_rate(learning_rate: Any, decay: Callable[[Any, Any], Any] | None, global_step: Any) -> Any:
    if learning_rate is None:
        return None
    if isinstance(learning_rate, float) and learning_rate >= 0:
        initializer = tf.constant_initializer(learning_rate)
        learning_rate = tf.get_variable("learning_rate", [], initializer=initializer, trainable=False)
    elif not tf.is_tensor(learning_rate) or learning_rate.shape.ndims != 0:
        raise ValueError(f"learning_rate must be a float of at least 0 or a scalar tensor, not {learning_rate!r}.")
    if decay is None:
        return learning_rate
    if global_step is None:
        raise ValueError("learning_rate_decay_fn needs a global_step.")
    return decay(learning_rate, global_step)


def _as_optimizer(optimizer: Any, rate: Any) -> Any:
    made = OPTIMIZER_CLS_NAMES.get(optimizer) if isinstance(optimizer, str) else optimizer
    if rate is None and isinstance(optimizer, (str, type)):
        raise ValueError(f"The optimizer {optimizer!r} needs a learning_rate.")
    if callable(made):
        made = made() if rate is None else made(rate)
    if not isinstance(made, tf.train.Optimizer):
        raise ValueError(
            f"optimizer must be an Optimizer, a class or function that makes one, or one of "
            f"{list(OPTIMIZER_CLS_NAMES)}, not {optimizer!r}."
        )
    return made


def _with_noise(gradient: Any, scale: Any) -> Any:
    if gradient is None:
        return None
    dense = tf.convert_to_tensor(gradient)
    return dense + tf.truncated_normal(tf.shape(dense), dtype=dense.dtype) * scale


def _clipped(gradients: GradientPairs, clip: Any) -> Any:
    if clip is None or callable(clip):
        return gradients if clip is None else clip(gradients)
    if not isinstance(clip, float):
        raise ValueError(f"clip_gradients must be a float or a function, not {clip!r}.")
    clipped, _ = tf.clip_by_global_norm([gradient for gradient, _ in gradients], clip)
    return list(zip(clipped, [variable for _, variable in gradients]))


@layers_export("optimizers")
def optimize_loss(
    loss: Any,
    global_step: Any,
    learning_rate: Any,
    optimizer: Any,
    gradient_noise_scale: Any = None,
    gradient_multipliers: Mapping[Any, Any] | None = None,
    clip_gradients: Any = None,
    learning_rate_decay_fn: Callable[[Any, Any], Any] | None = None,
    update_ops: Iterable[Any] | None = None,
    variables: Sequence[Any] | None = None,
    name: str | None = None,
    summaries: Sequence[str] | None = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Any:
    """Returns the loss as a tensor that first runs `update_ops`, by default UPDATE_OPS, and one training step.

    The gradients get truncated normal noise, then their multipliers, and then a limit on their global norm.
    """
    _refuse_summaries("summaries", summaries)
    loss = tf.convert_to_tensor(loss)
    if not loss.shape.is_compatible_with([]):
        raise ValueError(f"The loss must be a scalar, but '{loss.name}' has shape {loss.shape}.")
    if global_step is None:
        global_step = tf.train.get_global_step()
    else:
        tf.train.assert_global_step(global_step)
    with tf.variable_scope(name, "OptimizeLoss", [loss, global_step]):
        loss = _after_updates(update_ops, loss)
        optimizer = _as_optimizer(optimizer, _learning_rate(learning_rate, learning_rate_decay_fn, global_step))
        gradients = optimizer.compute_gradients(
            loss, variables, colocate_gradients_with_ops=colocate_gradients_with_ops
        )
        if gradient_noise_scale is not None:
            gradients = [(_with_noise(gradient, gradient_noise_scale), variable) for gradient, variable in gradients]
        factors = gradient_multipliers or {}
        gradients = [
            (_multiplied(gradient, factors.get(variable, factors.get(variable.name))), variable)
            for gradient, variable in gradients
        ]
        step = optimizer.apply_gradients(
            _clipped(gradients, clip_gradients),
            global_step=global_step if increment_global_step else None,
            name="train",
        )
        return _after([step], loss)
