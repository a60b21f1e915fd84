"""contrib.layers.optimize_loss: a whole training step, with its summaries, from a loss and an optimizer's name."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._slim.names import layers_export
from graphmill.v1._slim.summaries import gradient_values
from graphmill.v1._slim.training import GradientPairs, after, after_updates, multiplied

OPTIMIZER_CLS_NAMES = {
    "Adagrad": tf.train.AdagradOptimizer,
    "Adam": tf.train.AdamOptimizer,
    "Ftrl": tf.train.FtrlOptimizer,
    "Momentum": functools.partial(tf.train.MomentumOptimizer, momentum=0.9),
    "RMSProp": tf.train.RMSPropOptimizer,
    "SGD": tf.train.GradientDescentOptimizer,
}
export_value(OPTIMIZER_CLS_NAMES, "contrib.layers.OPTIMIZER_CLS_NAMES", "contrib.slim.OPTIMIZER_CLS_NAMES")

OPTIMIZER_SUMMARIES = ["learning_rate", "loss", "gradients", "gradient_norm", "global_gradient_norm"]
export_value(OPTIMIZER_SUMMARIES, "contrib.layers.OPTIMIZER_SUMMARIES", "contrib.slim.OPTIMIZER_SUMMARIES")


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


def _summarize_global_norm(name: str, gradients: GradientPairs, wanted: set[str]) -> None:
    if wanted & {"global_gradient_norm", "gradient_norm"}:
        tf.summary.scalar(f"global_norm/{name}", tf.global_norm([gradient for gradient, _ in gradients]))


def _summarize_step(loss: Any, gradients: GradientPairs, wanted: set[str]) -> None:
    if "loss" in wanted:
        tf.summary.scalar("loss", loss)
    for variable, values in gradient_values(gradients):
        if "gradients" in wanted:
            tf.summary.histogram(f"gradients/{variable.name}", values)
        if "gradient_norm" in wanted:
            tf.summary.scalar(f"gradient_norm/{variable.name}", tf.global_norm([values]))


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
    `summaries` picks from OPTIMIZER_SUMMARIES; by default the loss, a decayed learning rate and the global norm.
    """
    wanted = {"loss", "learning_rate", "global_gradient_norm"} if summaries is None else set(summaries)
    if not wanted.issubset(OPTIMIZER_SUMMARIES):
        raise ValueError(f"summaries must be a list of some of {OPTIMIZER_SUMMARIES}, not {summaries!r}.")
    loss = tf.convert_to_tensor(loss)
    if not loss.shape.is_compatible_with([]):
        raise ValueError(f"The loss must be a scalar, but '{loss.name}' has shape {loss.shape}.")
    if global_step is None:
        global_step = tf.train.get_global_step()
    else:
        tf.train.assert_global_step(global_step)
    with tf.variable_scope(name, "OptimizeLoss", [loss, global_step]):
        loss = after_updates(update_ops, loss)
        rate = _learning_rate(learning_rate, learning_rate_decay_fn, global_step)
        if "learning_rate" in wanted and rate is not None and learning_rate_decay_fn is not None:
            tf.summary.scalar("learning_rate", rate)
        optimizer = _as_optimizer(optimizer, rate)
        gradients = optimizer.compute_gradients(
            loss, variables, colocate_gradients_with_ops=colocate_gradients_with_ops
        )
        if gradient_noise_scale is not None:
            gradients = [(_with_noise(gradient, gradient_noise_scale), variable) for gradient, variable in gradients]
        factors = gradient_multipliers or {}
        gradients = [
            (multiplied(gradient, factors.get(variable, factors.get(variable.name))), variable)
            for gradient, variable in gradients
        ]
        _summarize_global_norm("gradient_norm", gradients, wanted)
        gradients = list(_clipped(gradients, clip_gradients))
        _summarize_step(loss, gradients, wanted)
        if clip_gradients is not None:
            _summarize_global_norm("clipped_gradient_norm", gradients, wanted)
        step = optimizer.apply_gradients(
            gradients, global_step=global_step if increment_global_step else None, name="train"
        )
        return after([step], loss)
