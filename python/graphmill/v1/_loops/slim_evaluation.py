"""slim.evaluation."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._loops import evaluation
from graphmill.v1._loops.scaffold import Scaffold
from graphmill.v1._loops.supervisor import USE_DEFAULT, is_default


def _hooks(num_evals: int, logdir: Any, summary_op: Any, feed_dict: Any, others: Iterable[Any] | None) -> list[Any]:
    hooks: list[Any] = [evaluation.StopAfterNEvalsHook(num_evals)]
    summary_op = tf.summary.merge_all() if is_default(summary_op) else summary_op
    if summary_op is not None:
        hooks.append(evaluation.SummaryAtEndHook(logdir, summary_op=summary_op, feed_dict=feed_dict))
    return [*hooks, *(others or [])]


def _saver(variables: Any) -> Any:
    return None if variables is None else tf.train.Saver(variables)


@entry_point
def evaluate_once(
    master: str,
    checkpoint_path: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = USE_DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    session_config: Any = None,
    hooks: Iterable[Any] | None = None,
) -> Any:
    """Restores a checkpoint, runs `eval_op` `num_evals` times, writes the summaries and returns `final_op`'s value."""
    hooks = _hooks(num_evals, logdir, summary_op, summary_op_feed_dict, hooks)
    scaffold = Scaffold(initial_op, initial_op_feed_dict, saver=_saver(variables_to_restore))
    return evaluation.evaluate_once(
        checkpoint_path,
        master,
        scaffold,
        eval_op,
        eval_op_feed_dict,
        final_op,
        final_op_feed_dict,
        hooks,
        session_config,
    )


@entry_point
def evaluation_loop(
    master: str,
    checkpoint_dir: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    init_fn: Callable[..., object] | None = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = USE_DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    eval_interval_secs: float = 60,
    max_number_of_evaluations: int | None = None,
    session_config: Any = None,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
    hooks: Iterable[Any] | None = None,
) -> Any:
    """Does what `evaluate_once` does for each new checkpoint in the directory, and returns the last result."""
    hooks = _hooks(num_evals, logdir, summary_op, summary_op_feed_dict, hooks)
    return evaluation.evaluate_repeatedly(
        checkpoint_dir,
        master,
        Scaffold(initial_op, initial_op_feed_dict, init_fn, saver=_saver(variables_to_restore)),
        eval_op,
        eval_op_feed_dict,
        final_op,
        final_op_feed_dict,
        eval_interval_secs,
        hooks,
        session_config,
        max_number_of_evaluations,
        timeout,
        timeout_fn,
    )
