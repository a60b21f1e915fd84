"""tf.train.Supervisor: the older training helper, which saves and summarises from threads of its own."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._loops import log_files, services
from graphmill.v1._loops.scaffold import Scaffold
from graphmill.v1._loops.session_manager import SessionManager
from graphmill.v1._queues.coordinator import Coordinator, LooperThread

USE_DEFAULT: Any = 0


def is_default(value: Any) -> bool:
    """Returns whether an argument asks for the default, as None asks for nothing."""
    return isinstance(value, int) and value == USE_DEFAULT


def _part(given: Any, key: str, make: Callable[[], Any]) -> Any:
    if not is_default(given):
        return given
    return (tf.get_collection(key) or [Scaffold.get_or_default(key, key, make)])[0]


def _default_global_step() -> Any:
    with contextlib.suppress(TypeError):  # Something else may be named global_step.
        return tf.train.get_global_step()
    return None


class Supervisor:
    """Makes a session that resumes from `logdir`, and threads that write checkpoints and summaries there.

    An op left at USE_DEFAULT is taken from its collection or made; None does without it. The graph is finalised.
    """

    USE_DEFAULT = USE_DEFAULT

    def __init__(
        self,
        graph: Any = None,
        ready_op: Any = USE_DEFAULT,
        ready_for_local_init_op: Any = USE_DEFAULT,
        is_chief: bool = True,
        init_op: Any = USE_DEFAULT,
        init_feed_dict: Any = None,
        local_init_op: Any = USE_DEFAULT,
        logdir: Any = None,
        summary_op: Any = USE_DEFAULT,
        saver: Any = USE_DEFAULT,
        global_step: Any = USE_DEFAULT,
        save_summaries_secs: float | None = 120,
        save_model_secs: float | None = 600,
        recovery_wait_secs: float = 30,
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        session_manager: SessionManager | None = None,
        summary_writer: Any = USE_DEFAULT,
        init_fn: Callable[[Any], object] | None = None,
        local_init_run_options: Any = None,
    ) -> None:
        self._graph = graph or tf.get_default_graph()
        with self._graph.as_default():
            self.ready_op = _part(ready_op, GraphKeys.READY_OP, tf.report_uninitialized_variables)
            ready_key = GraphKeys.READY_FOR_LOCAL_INIT_OP
            self.ready_for_local_init_op = _part(ready_for_local_init_op, ready_key, lambda: None)
            self.init_op = _part(init_op, GraphKeys.INIT_OP, tf.global_variables_initializer)
            local_init_op = _part(local_init_op, GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op)
            self.saver = _part(saver, GraphKeys.SAVERS, lambda: tf.train.Saver() if tf.global_variables() else None)
            self.summary_op = _part(summary_op, GraphKeys.SUMMARY_OP, tf.summary.merge_all)
            self.global_step = _default_global_step() if is_default(global_step) else global_step
        self.is_chief = is_chief
        self.init_feed_dict = init_feed_dict
        self.coord = Coordinator()
        self.save_summaries_secs = save_summaries_secs if is_chief else None
        self.save_model_secs = save_model_secs if is_chief else None
        self._logdir = os.fspath(logdir) if is_chief and logdir else None
        self.save_path = self._logdir and os.path.join(self._logdir, checkpoint_basename)
        if is_default(summary_writer):
            summary_writer = self._logdir and tf.summary.FileWriter(self._logdir)
        self.summary_writer = summary_writer if is_chief else None
        self.session_manager = session_manager or SessionManager(
            local_init_op,
            self.ready_op,
            self.ready_for_local_init_op,
            self._graph,
            recovery_wait_secs,
            local_init_run_options,
        )
        self._init_fn = init_fn
        self._stop_grace_secs = stop_grace_secs
        self._graph.finalize()

    def prepare_or_wait_for_session(
        self,
        master: str = "",
        config: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        start_standard_services: bool = True,
    ) -> Any:
        """Returns a session that is restored or initialised. The standard services include the queue runners."""
        self.coord.clear_stop()
        if self.summary_writer is not None:
            self.summary_writer.reopen()
        if self.is_chief:
            sess = self.session_manager.prepare_session(
                master,
                init_op=self.init_op,
                saver=self.saver,
                checkpoint_dir=self._logdir,
                wait_for_checkpoint=wait_for_checkpoint,
                max_wait_secs=max_wait_secs,
                config=config,
                init_feed_dict=self.init_feed_dict,
                init_fn=self._init_fn,
            )
            log_files.write_graph(self._graph, self.saver, self._logdir, self.summary_writer)
        else:
            sess = self.session_manager.wait_for_session(master, config=config, max_wait_secs=max_wait_secs)
        if start_standard_services:
            self.start_queue_runners(sess)
            if self.is_chief:
                self.start_standard_services(sess)
        return sess

    @contextlib.contextmanager
    def managed_session(
        self,
        master: str = "",
        config: Any = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Any]:
        """Returns a context with a ready session. Leaving it stops the threads, and raises the first error of any."""
        with contextlib.ExitStack() as block:
            closing = block.enter_context(contextlib.ExitStack())  # The session outlives the threads that use it.
            block.callback(self.stop, close_summary_writer=close_summary_writer)
            sess = self.prepare_or_wait_for_session(master, config, start_standard_services=start_standard_services)
            closing.callback(sess.close)
            try:
                yield sess
            except Exception as error:
                self.request_stop(error)

    def start_standard_services(self, sess: Any) -> list[LooperThread]:
        """Starts and returns the threads that write summaries, the pace and checkpoints. They need a logdir."""
        if not self.is_chief:
            raise RuntimeError("Only the chief can start the standard services, since only it writes files.")
        if not self._logdir:
            return []
        threads = []
        has_writer, has_step = self.summary_writer is not None, self.global_step is not None
        if has_writer and has_step:
            log_files.log_start(self.summary_writer, sess.run(self.global_step))
        if self.save_summaries_secs and has_writer and self.summary_op is not None:
            threads.append(self.loop(self.save_summaries_secs, services.save_summaries, (self, sess)))
        if self.save_summaries_secs and has_writer and has_step:
            threads.append(self.loop(self.save_summaries_secs, services.pace_meter(self, sess)))
        if self.save_model_secs and self.saver is not None:
            threads.append(self.loop(self.save_model_secs, services.save_checkpoint, (self, sess)))
        return threads

    def start_queue_runners(self, sess: Any, queue_runners: Iterable[Any] | None = None) -> list[threading.Thread]:
        """Starts these runners, or else the graph's, and returns their threads."""
        runners = self._graph.get_collection(GraphKeys.QUEUE_RUNNERS) if queue_runners is None else queue_runners
        return [thread for runner in runners for thread in runner.create_threads(sess, self.coord, True, True)]

    def loop(
        self, timer_interval_secs: float | None, target: Callable[..., object], args: Any = None, kwargs: Any = None
    ) -> LooperThread:
        """Starts a thread that calls `target` at an interval until the supervisor stops."""
        return LooperThread.loop(self.coord, timer_interval_secs, target, args, kwargs)

    def stop(
        self,
        threads: Iterable[threading.Thread] | None = None,
        close_summary_writer: bool = True,
        ignore_live_threads: bool = False,
    ) -> None:
        """Stops and joins its threads and these, and raises the first error of any. The session stays open."""
        self.coord.request_stop()
        try:
            self.coord.join(threads, self._stop_grace_secs, ignore_live_threads)
        finally:
            if close_summary_writer and self.summary_writer is not None:
                self.summary_writer.reopen()  # A program may stop twice.
                self.summary_writer.add_session_log(tf.SessionLog(status=tf.SessionLog.STOP))
                self.summary_writer.close()

    def request_stop(self, ex: Any = None) -> None:
        """Asks the threads to stop. `stop` raises `ex`."""
        self.coord.request_stop(ex)

    def should_stop(self) -> bool:
        """Returns whether a stop has been requested."""
        return self.coord.should_stop()

    def stop_on_exception(self) -> contextlib.AbstractContextManager[None]:
        """Returns a context that turns any exception into a request to stop."""
        return self.coord.stop_on_exception()

    def wait_for_stop(self) -> None:
        """Waits for a request to stop."""
        self.coord.wait_for_stop()

    def summary_computed(self, sess: Any, summary: Any, global_step: int | None = None) -> None:
        """Writes a summary that the program has run itself, by default at the current global step."""
        if self.summary_writer is None:
            raise RuntimeError("Writing a summary requires a summary writer. Give the Supervisor a logdir.")
        if global_step is None and self.global_step is not None:
            global_step = sess.run(self.global_step)
        self.summary_writer.add_summary(summary, global_step)

    # The names of TensorFlow 0.x.
    PrepareSession = prepare_or_wait_for_session
    StartQueueRunners = start_queue_runners
    StartStandardServices = start_standard_services
    Stop = stop
    RequestStop = request_stop
    Loop = loop
    ShouldStop = should_stop
    StopOnException = stop_on_exception
    WaitForStop = wait_for_stop
    SummaryComputed = summary_computed
