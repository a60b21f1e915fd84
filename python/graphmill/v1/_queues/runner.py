"""The threads that fill queues."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._queues.coordinator import Coordinator
from graphmill.v1._util.locks import ProcessLocks

_lock = ProcessLocks()
_runners: weakref.WeakSet[QueueRunner] = weakref.WeakSet()


class RunnerThread(threading.Thread):
    """A thread of a queue runner."""


@dataclasses.dataclass
class Progress:
    """How a runner is doing in one session."""

    live_threads: int
    has_started: bool = False
    failure: str = ""  # As text, since an exception would keep the session alive.


def runners_of(graph: Any) -> list[QueueRunner]:
    """Returns the graph's runners, whether or not a collection holds them."""
    with _lock.own():
        return sorted((runner for runner in _runners if runner._graph is graph), key=lambda runner: runner.name)


def _in_scope(name: str, scope: str | None) -> str:
    return f"{scope.rstrip('/')}/{name}" if scope else name


class QueueRunner:
    """Runs each enqueue op again and again in a thread of its own.

    An error of `queue_closed_exception_types`, by default OutOfRangeError, ends a thread; the last closes the queue.
    """

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Sequence[Any] | None = None,
        close_op: Any = None,
        cancel_op: Any = None,
        queue_closed_exception_types: tuple[type[Exception], ...] | None = None,
        queue_runner_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        closing_types = queue_closed_exception_types
        if queue_runner_def is not None:
            if queue is not None or enqueue_ops:
                raise ValueError("Give either queue_runner_def, or a queue and its enqueue_ops.")
            proto = queue_runner_def
            names = [proto.queue_name, proto.close_op_name, proto.cancel_op_name, *proto.enqueue_op_name]
            find = tf.get_default_graph().as_graph_element
            queue, close_op, cancel_op, *enqueue_ops = (find(_in_scope(name, import_scope)) for name in names)
            codes = proto.queue_closed_exception_types
            closing_types = tuple(map(tf.errors.exception_type_from_error_code, codes)) or None
        elif queue is None or not enqueue_ops:
            raise ValueError("Must provide queue and enqueue_ops.")
        if closing_types is None:
            closing_types = (tf.errors.OutOfRangeError,)
        is_tuple = isinstance(closing_types, tuple) and closing_types
        if not is_tuple or not all(issubclass(kind, tf.OpError) for kind in closing_types):
            raise TypeError(f"queue_closed_exception_types must be a tuple of tf.errors, not {closing_types!r}.")
        self._queue = queue
        self._enqueue_ops = list(enqueue_ops)
        self._close_op = queue.close() if close_op is None else close_op
        self._cancel_op = queue.close(cancel_pending_enqueues=True) if cancel_op is None else cancel_op
        self._queue_closed_exception_types = closing_types
        self._exceptions_raised: list[Exception] = []
        self._graph = self._close_op.graph
        self._progress: weakref.WeakKeyDictionary[Any, Progress] = weakref.WeakKeyDictionary()
        with _lock.own():
            _runners.add(self)

    @property
    def queue(self) -> Any:
        """The queue that it fills; for an imported runner, that queue's operation."""
        return self._queue

    @property
    def enqueue_ops(self) -> list[Any]:
        """What its threads run."""
        return self._enqueue_ops

    @property
    def close_op(self) -> Any:
        """What runs when the input has ended."""
        return self._close_op

    @property
    def cancel_op(self) -> Any:
        """What runs when the coordinator stops."""
        return self._cancel_op

    @property
    def queue_closed_exception_types(self) -> tuple[type[Exception], ...]:
        """The errors that mean the end of the input."""
        return self._queue_closed_exception_types

    @property
    def exceptions_raised(self) -> list[Exception]:
        """The other errors of its threads, if they have no coordinator."""
        return self._exceptions_raised

    @property
    def name(self) -> str:
        """The name of its queue."""
        return str(self._queue.name)

    def create_threads(
        self, sess: Any, coord: Coordinator | None = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        """Returns a thread for each enqueue op, and one that cancels them when `coord` stops.

        While such threads are running for this session, it returns no more.
        """
        with _lock.own():
            if sess in self._progress and self._progress[sess].live_threads > 0:
                return []
            progress = self._progress[sess] = Progress(len(self._enqueue_ops))
            self._exceptions_raised = []
        if isinstance(sess, (tf.Session, tf.InteractiveSession)):
            # A child that is forked from now on finds the queue, and so knows that it has lost its threads.
            with contextlib.suppress(tf.OpError, RuntimeError, ValueError):  # The threads will meet it, and report it.
                sess.run([handle.op for handle in getattr(self._close_op, "inputs", ())])
        threads: list[threading.Thread] = [
            RunnerThread(
                target=self._fill,
                args=(sess, op, coord, progress),
                name=f"QueueRunnerThread-{self.name}-{getattr(op, 'name', index)}",
            )
            for index, op in enumerate(self._enqueue_ops)
        ]
        if coord is not None:
            name = f"QueueRunnerThread-{self.name}-close_on_stop"
            threads.append(RunnerThread(target=self._cancel_on_stop, args=(sess, coord), name=name))
        for thread in threads:
            if coord is not None:
                coord.register_thread(thread)
            if daemon:
                thread.daemon = True
            if start:
                thread.start()
        return threads

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Returns a QueueRunnerDef with names relative to `export_scope`, or None if it lies outside that."""
        from graphmill.v1._protos import messages

        prefix = _in_scope("", export_scope)
        if not self.name.startswith(prefix):
            return None
        return messages.QueueRunnerDef(
            queue_name=self.name.removeprefix(prefix),
            enqueue_op_name=[op.name.removeprefix(prefix) for op in self._enqueue_ops],
            close_op_name=self._close_op.name.removeprefix(prefix),
            cancel_op_name=self._cancel_op.name.removeprefix(prefix),
            queue_closed_exception_types=map(
                tf.errors.error_code_from_exception_type, self._queue_closed_exception_types
            ),
        )

    @staticmethod
    def from_proto(queue_runner_def: Any, import_scope: str | None = None) -> QueueRunner:
        """Returns the runner that a QueueRunnerDef describes, from the default graph's operations."""
        return QueueRunner(queue_runner_def=queue_runner_def, import_scope=import_scope)

    def _fill(self, sess: Any, enqueue_op: Any, coord: Coordinator | None, progress: Progress) -> None:
        progress.has_started = True
        has_input_ended = False
        try:
            while coord is None or not coord.should_stop():
                sess.run(enqueue_op)
        except self._queue_closed_exception_types:
            has_input_ended = True
        except Exception as error:
            # Closing the session, or stopping the coordinator, is how a program ends these threads.
            if getattr(sess, "_closed", False) or (coord is not None and coord.should_stop()):
                return
            progress.failure = progress.failure or f"{type(error).__name__}: {error}"
            if coord is None:
                self._exceptions_raised.append(error)
                raise
            coord.request_stop(error)
        finally:
            with _lock.own():
                progress.live_threads -= 1
                is_last = progress.live_threads == 0
        if has_input_ended and is_last:
            _close(sess, self._close_op)

    def _cancel_on_stop(self, sess: Any, coord: Coordinator) -> None:
        coord.wait_for_stop()
        _close(sess, self._cancel_op)


def _close(sess: Any, close_op: Any) -> None:
    try:
        sess.run(close_op)
    except (tf.errors.CancelledError, RuntimeError) as error:  # The queue or the session is closed already.
        tf.logging.debug("The queue needs no closing: %s", error)


@entry_point
def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """Adds a runner to the collection that `start_queue_runners` starts."""
    tf.add_to_collection(collection, qr)


@entry_point
def start_queue_runners(
    sess: Any = None,
    coord: Coordinator | None = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Starts the threads of every runner in the graph's collection, and returns them."""
    sess = tf.get_default_session() if sess is None else sess
    if sess is None:
        raise ValueError("Cannot start queue runners: there is no default session. Pass one as sess=.")
    if isinstance(sess, (tf.train.MonitoredSession, tf.train.SingularMonitoredSession)):
        return []  # It has started them itself.
    if not hasattr(sess, "run") or not hasattr(sess, "graph"):
        raise TypeError(f"sess must be a tf.Session, but is {sess!r}. A coordinator goes in as coord=.")
    runners = sess.graph.get_collection(collection)
    return [thread for runner in runners for thread in runner.create_threads(sess, coord, daemon=daemon, start=start)]
