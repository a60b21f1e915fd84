"""Evaluating checkpoints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._loops.hook import SessionRunContext, SessionRunHook, SessionRunValues
from graphmill.v1._loops.monitored_session import MonitoredSession
from graphmill.v1._loops.saving_hooks import writer_for
from graphmill.v1._loops.scaffold import ChiefSessionCreator
from graphmill.v1._loops.step_hooks import FinalOpsHook

_PROGRESS_LINES = 10


@entry_point
def get_or_create_eval_step() -> Any:
    """Returns the local variable that counts the runs of an evaluation."""
    steps = tf.get_collection(GraphKeys.EVAL_STEP)
    if len(steps) > 1:
        raise ValueError(f"The EVAL_STEP collection must have one member, but has {len(steps)}.")
    if steps:
        return steps[0]
    collections = [GraphKeys.LOCAL_VARIABLES, GraphKeys.EVAL_STEP]
    return tf.get_variable("eval_step", [], tf.int64, tf.zeros_initializer(), trainable=False, collections=collections)


class StopAfterNEvalsHook(SessionRunHook):
    """Stops an evaluation after `num_evals` runs. With None, only the end of the input stops it."""

    def __init__(self, num_evals: int | None, log_progress: bool = True) -> None:
        self._num_evals = num_evals
        self._log_progress = log_progress

    def begin(self) -> None:
        """Finds the count of runs."""
        self._eval_step = get_or_create_eval_step()

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Logs the progress, and stops at the end."""
        done, total = run_context.session.run(self._eval_step), self._num_evals
        if self._log_progress and (done == total or done % max((total or 0) // _PROGRESS_LINES, 1) == 0):
            tf.logging.info("Evaluation [%s]", done if total is None else f"{done}/{total}")
        if total is not None and done >= total:
            run_context.request_stop()


class SummaryAtEndHook(SessionRunHook):
    """Writes `summary_op`, by default all summaries, once an evaluation has ended."""

    def __init__(
        self, log_dir: Any = None, summary_writer: Any = None, summary_op: Any = None, feed_dict: Any = None
    ) -> None:
        if log_dir is None and summary_writer is None:
            raise ValueError("One of log_dir or summary_writer should be used.")
        self._log_dir = log_dir
        self._summary_writer = summary_writer
        self._given_op = summary_op
        self._feed_dict = feed_dict

    def begin(self) -> None:
        """Finds the summaries and the global step."""
        self._summary_op = tf.summary.merge_all() if self._given_op is None else self._given_op
        self._global_step = tf.train.get_or_create_global_step()

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Opens the event file."""
        self._summary_writer = writer_for(self._summary_writer, self._log_dir)

    def end(self, session: Any) -> None:
        """Writes and flushes."""
        if self._summary_op is not None:
            summary = session.run(self._summary_op, self._feed_dict)
            self._summary_writer.add_summary(summary, session.run(self._global_step))
        self._summary_writer.flush()


def _counted(eval_ops: Any) -> Any:
    step = get_or_create_eval_step()
    return None if eval_ops is None else [eval_ops, tf.assign_add(step, 1, use_locking=True)]


def _evaluate(creator: ChiefSessionCreator, ops: Any, feed_dict: Any, hooks: list[Any], final: FinalOpsHook) -> Any:
    with MonitoredSession(creator, [*hooks, final]) as session:
        while ops is not None and not session.should_stop():
            session.run(ops, feed_dict)
    return final.final_ops_values


@entry_point
def evaluate_once(
    checkpoint_path: Any,
    master: str = "",
    scaffold: Any = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    hooks: Iterable[Any] | None = None,
    config: Any = None,
) -> Any:
    """Restores a checkpoint, runs `eval_ops` until a hook or the input stops it, and returns `final_ops`' value."""
    creator = ChiefSessionCreator(scaffold, master, config, checkpoint_filename_with_path=checkpoint_path)
    final = FinalOpsHook(final_ops, final_ops_feed_dict)
    return _evaluate(creator, _counted(eval_ops), feed_dict, list(hooks or []), final)


@entry_point
def evaluate_repeatedly(
    checkpoint_dir: Any,
    master: str = "",
    scaffold: Any = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    eval_interval_secs: float = 60,
    hooks: Iterable[Any] | None = None,
    config: Any = None,
    max_number_of_evaluations: int | None = None,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Any:
    """Does what `evaluate_once` does for each new checkpoint in the directory, and returns the last result."""
    ops, hooks, final = _counted(eval_ops), list(hooks or []), FinalOpsHook(final_ops, final_ops_feed_dict)
    paths = tf.train.checkpoints_iterator(checkpoint_dir, eval_interval_secs, timeout, timeout_fn)
    for count, path in enumerate(paths, 1):
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_filename_with_path=path)
        _evaluate(creator, ops, feed_dict, hooks, final)
        if max_number_of_evaluations is not None and count >= max_number_of_evaluations:
            break
    return final.final_ops_values
