"""slim.learning.train."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Mapping
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._loops.scaffold import Scaffold
from graphmill.v1._loops.step_hooks import wait_for_step
from graphmill.v1._loops.supervisor import USE_DEFAULT, Supervisor, is_default
from graphmill.v1._loops.tracing import full_trace, write_timeline


@entry_point
def train_step(sess: Any, train_op: Any, global_step: Any, train_step_kwargs: Mapping[str, Any]) -> tuple[Any, bool]:
    """Takes a step, and returns the loss and whether to stop.

    The dict may hold `should_log` and `should_stop` ops, and a `should_trace` op with a `logdir` for the traces.
    """
    start = time.perf_counter()
    if "should_trace" in train_step_kwargs and sess.run(train_step_kwargs["should_trace"]):
        loss = _traced_step(sess, train_op, global_step, train_step_kwargs)
    else:
        loss = sess.run(train_op)
    seconds = time.perf_counter() - start
    if "should_log" in train_step_kwargs and sess.run(train_step_kwargs["should_log"]):
        tf.logging.info("global step %d: loss = %.4f (%.3f sec/step)", sess.run(global_step), loss, seconds)
    return loss, "should_stop" in train_step_kwargs and bool(sess.run(train_step_kwargs["should_stop"]))


def _traced_step(sess: Any, train_op: Any, global_step: Any, train_step_kwargs: Mapping[str, Any]) -> Any:
    if "logdir" not in train_step_kwargs:
        raise ValueError("train_step_kwargs has should_trace, so it also needs a logdir for the traces.")
    run_metadata = tf.RunMetadata()
    loss = sess.run(train_op, options=full_trace(), run_metadata=run_metadata)
    step = sess.run(global_step)
    write_timeline(os.path.join(train_step_kwargs["logdir"], f"tf_trace-{step}.json"), run_metadata)
    if "summary_writer" in train_step_kwargs:
        train_step_kwargs["summary_writer"].add_run_metadata(run_metadata, f"run_metadata-{step}")
    return loss


def _step_conditions(global_step: Any, number_of_steps: int | None, log_every_n_steps: int) -> dict[str, Any]:
    with tf.name_scope("train_step"):
        conditions = {"should_stop": global_step >= number_of_steps if number_of_steps else tf.constant(False)}
        if log_every_n_steps > 0:
            conditions["should_log"] = tf.equal(global_step % log_every_n_steps, 0)
        return conditions


@entry_point
def train(
    train_op: Any,
    logdir: Any,
    train_step_fn: Callable[..., tuple[Any, bool]] = train_step,
    train_step_kwargs: Any = USE_DEFAULT,
    log_every_n_steps: int = 1,
    graph: Any = None,
    master: str = "",
    is_chief: bool = True,
    global_step: Any = None,
    number_of_steps: int | None = None,
    init_op: Any = USE_DEFAULT,
    init_feed_dict: Any = None,
    local_init_op: Any = USE_DEFAULT,
    init_fn: Callable[[Any], object] | None = None,
    ready_op: Any = USE_DEFAULT,
    summary_op: Any = USE_DEFAULT,
    save_summaries_secs: float = 600,
    summary_writer: Any = USE_DEFAULT,
    startup_delay_steps: int = 0,
    saver: Any = None,
    save_interval_secs: float = 600,
    sync_optimizer: Any = None,
    session_config: Any = None,
    session_wrapper: Callable[[Any], Any] | None = None,
    trace_every_n_steps: int | None = None,
    ignore_live_threads: bool = False,
) -> Any:
    """Trains under a Supervisor until the global step reaches `number_of_steps`, saves, and returns the last loss."""
    if train_op is None:
        raise ValueError("train_op cannot be None.")
    if logdir is None and (saver is not None or not (summary_op is None or is_default(summary_op))):
        raise ValueError("A saver or summary_op needs a logdir to write into.")
    if number_of_steps is not None and number_of_steps <= 0:
        raise ValueError(f"number_of_steps must be None or positive, but is {number_of_steps}.")
    if trace_every_n_steps is not None and (logdir is None or trace_every_n_steps <= 0):
        raise ValueError(
            f"trace_every_n_steps must be positive and needs a logdir, but got {trace_every_n_steps} and {logdir}."
        )
    if sync_optimizer is not None:
        raise NotImplementedError("graphmill's slim.learning.train has no sync_optimizer.")
    graph = graph or tf.get_default_graph()
    with graph.as_default():
        global_step = tf.train.get_or_create_global_step() if global_step is None else global_step
        saver = saver or tf.train.Saver()
        with tf.name_scope("init_ops"):
            init_op = tf.global_variables_initializer() if is_default(init_op) else init_op
            local_init_op = Scaffold.default_local_init_op() if is_default(local_init_op) else local_init_op
        if is_default(train_step_kwargs):
            train_step_kwargs = _step_conditions(global_step, number_of_steps, log_every_n_steps)
            if is_chief and trace_every_n_steps is not None:
                train_step_kwargs.update(should_trace=tf.equal(global_step % trace_every_n_steps, 0), logdir=logdir)
    supervisor = Supervisor(
        graph,
        ready_op=ready_op,
        is_chief=is_chief,
        init_op=init_op,
        init_feed_dict=init_feed_dict,
        local_init_op=local_init_op,
        logdir=logdir,
        summary_op=summary_op,
        saver=saver,
        global_step=global_step,
        save_summaries_secs=save_summaries_secs,
        save_model_secs=save_interval_secs,
        summary_writer=summary_writer,
        init_fn=init_fn,
    )
    if supervisor.summary_writer is not None:
        train_step_kwargs["summary_writer"] = supervisor.summary_writer

    def take_steps(sess: Any) -> Any:
        loss, should_stop = None, False
        if is_chief:
            supervisor.start_standard_services(sess)
        elif startup_delay_steps > 0:
            wait_for_step(sess, global_step, min(startup_delay_steps, number_of_steps or startup_delay_steps))
        supervisor.start_queue_runners(sess)
        with contextlib.suppress(tf.errors.OutOfRangeError):
            while not should_stop and not supervisor.should_stop():
                loss, should_stop = train_step_fn(sess, train_op, global_step, train_step_kwargs)
        return loss

    while True:
        with contextlib.suppress(tf.errors.AbortedError):
            return _supervised(supervisor, take_steps, master, session_config, session_wrapper, ignore_live_threads)


def _supervised(
    supervisor: Supervisor,
    take_steps: Callable[[Any], Any],
    master: str,
    config: Any,
    wrap: Callable[[Any], Any] | None,
    ignore_live_threads: bool,
) -> Any:
    """Trains in one session. The last save waits for the threads, one of which may be saving too."""
    with contextlib.closing(
        supervisor.prepare_or_wait_for_session(master, config, start_standard_services=False)
    ) as sess:
        has_finished = False
        try:
            loss = take_steps(sess if wrap is None else wrap(sess))
            has_finished = True
        except Exception as error:
            supervisor.request_stop(error)
            raise
        finally:
            try:
                supervisor.stop(ignore_live_threads=ignore_live_threads)
            finally:
                if has_finished and supervisor.save_path:
                    tf.logging.info("Finished training! Saving model to disk.")
                    supervisor.saver.save(sess, supervisor.save_path, global_step=supervisor.global_step)
        return loss
