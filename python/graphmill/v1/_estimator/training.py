"""An Estimator's training loop."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._estimator.config import RunConfig
from graphmill.v1._estimator.specs import EstimatorSpec


def _add_default_saver(config: RunConfig) -> None:
    saver = tf.train.Saver(
        sharded=True,
        max_to_keep=config.keep_checkpoint_max,
        keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
        defer_build=True,
        save_relative_paths=True,
    )
    tf.add_to_collection(tf.GraphKeys.SAVERS, saver)


def _watching_hooks(spec: EstimatorSpec, config: RunConfig) -> list[Any]:
    hooks = [tf.train.NanTensorHook(spec.loss)]
    if config.log_step_count_steps is not None:
        watched = {"loss": spec.loss, "step": tf.train.get_global_step()}
        hooks.append(tf.train.LoggingTensorHook(watched, every_n_iter=config.log_step_count_steps))
    return hooks


def _saving_hooks(spec: EstimatorSpec, config: RunConfig, others: Sequence[Any], listeners: Sequence[Any]) -> list[Any]:
    """Returns a hook that saves, unless one of the others does or the config wants none. The first gets `listeners`."""
    savers = [hook for hook in others if isinstance(hook, tf.train.CheckpointSaverHook)]
    if savers:
        savers[0]._listeners.extend(listener for listener in listeners if listener not in savers[0]._listeners)
        return []
    seconds, steps = config.save_checkpoints_secs or None, config.save_checkpoints_steps or None
    if seconds or steps:
        return [
            tf.train.CheckpointSaverHook(config.model_dir, seconds, steps, scaffold=spec.scaffold, listeners=listeners)
        ]
    if listeners:
        raise ValueError(
            "Nothing saves checkpoints for saving_listeners, or for train_and_evaluate, to act on. Set "
            "save_checkpoints_steps or save_checkpoints_secs in the RunConfig."
        )
    return []


def run_training(spec: EstimatorSpec, config: RunConfig, hooks: Sequence[Any], listeners: Sequence[Any]) -> Any:
    """Trains the default graph until a hook or the input stops it, and returns the last loss."""
    if not any(summary.op.name == "loss" for summary in tf.get_collection(tf.GraphKeys.SUMMARIES)):
        tf.summary.scalar("loss", spec.loss)
    tf.add_to_collection(tf.GraphKeys.LOSSES, spec.loss)
    if spec.scaffold.saver is None and not tf.get_collection(tf.GraphKeys.SAVERS):
        _add_default_saver(config)
    hooks = [*hooks, *_watching_hooks(spec, config), *spec.training_hooks]
    saving = _saving_hooks(spec, config, [*hooks, *spec.training_chief_hooks], listeners)
    loss = None
    with tf.train.MonitoredTrainingSession(
        config.master,
        checkpoint_dir=config.model_dir,
        scaffold=spec.scaffold,
        hooks=hooks,
        chief_only_hooks=[*saving, *spec.training_chief_hooks],
        save_checkpoint_secs=None,
        save_summaries_steps=config.save_summary_steps,
        config=config.session_config,
        log_step_count_steps=config.log_step_count_steps,
    ) as session:
        while not session.should_stop():
            _, loss = session.run([spec.train_op, spec.loss])
    if loss is None:
        tf.logging.warning("Training made no step: the input was empty, or a hook stopped it at once.")
    return loss
