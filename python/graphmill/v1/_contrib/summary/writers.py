"""The writers, and which one summaries go to."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
import time
from collections.abc import Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._rnn.names import export_in
from graphmill.v1._summary.writer import FileWriter
from graphmill.v1._util.locks import ProcessLocks

public = export_in("contrib.summary")

_INITIALIZERS = "_SUMMARY_WRITER_V2"


class _Defaults(threading.local):
    writer: Any = None
    should_record: Any = False


defaults = _Defaults()


@contextlib.contextmanager
def default_of(name: str, value: Any) -> Iterator[Any]:
    """Changes one of the defaults within a block."""
    before = getattr(defaults, name)
    setattr(defaults, name, value)
    try:
        yield value
    finally:
        setattr(defaults, name, before)


@public
class SummaryWriter:
    """An event file, which is opened when it is first needed. Its methods return ops."""

    def __init__(self, logdir: Any, filename_suffix: str | None) -> None:
        self._open = functools.partial(FileWriter, filename_suffix=filename_suffix or ".v2")
        self._logdir = logdir
        self._file: Any = None
        self._lock = ProcessLocks()
        tf.add_to_collection(_INITIALIZERS, self.init())

    def _call(self, method: Callable[..., None], *inputs: Any) -> Any:
        """Returns an op that calls `method` with the FileWriter and the inputs' values."""

        def run(logdir: bytes, *values: Any) -> bool:
            with self._lock.own():
                self._file = self._file or self._open(logdir)
                method(self._file, *values)
            return True

        return tf.py_func(run, [self._logdir, *inputs], tf.bool).op

    def init(self) -> Any:
        """Opens the file."""
        return self._call(FileWriter.reopen)

    def flush(self) -> Any:
        """Does nothing more: each event is in the file once its op has run."""
        return self._call(FileWriter.flush)

    def close(self) -> Any:
        """Closes the file."""
        return self._call(FileWriter.close)

    def as_default(self) -> Any:
        """Returns a context in which summaries are made for this writer."""
        return default_of("writer", self)

    def set_as_default(self) -> None:
        """Makes this thread's summaries for this writer from now on."""
        defaults.writer = self


@public
def create_file_writer(
    logdir: Any,
    max_queue: Any = None,
    flush_millis: Any = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> SummaryWriter:
    """Returns a writer for a folder. Events are written at once, so `max_queue` and `flush_millis` change nothing."""
    with tf.name_scope(name, "create_file_writer"), tf.control_dependencies(None):
        return SummaryWriter(os.fspath(logdir) if isinstance(logdir, os.PathLike) else logdir, filename_suffix)


export_value(create_file_writer, "contrib.summary.create_summary_file_writer")


@public
def summary_writer_initializer_op() -> Any:
    """Returns the ops that open this graph's writers."""
    return tf.get_collection(_INITIALIZERS)


def _add_event(file: FileWriter, event: bytes) -> None:
    file.add_event(tf.Event.FromString(event))


@public
def initialize(graph: Any = None, session: Any = None) -> None:
    """Opens this graph's writers, and writes `graph` to the default one."""
    session = session or tf.get_default_session()
    if defaults.writer is None:
        raise RuntimeError("No default tf.contrib.summary.SummaryWriter found. Use `with writer.as_default():`.")
    if session is None:
        raise ValueError("initialize needs a session: pass one, or call it inside `with tf.Session():`.")
    session.run(summary_writer_initializer_op())
    if graph is not None:
        definition = graph.as_graph_def(add_shapes=True) if isinstance(graph, tf.Graph) else graph
        content = tf.placeholder(tf.string, [])
        event = tf.Event(wall_time=time.time(), graph_def=definition.SerializeToString())
        session.run(defaults.writer._call(_add_event, content), {content: event.SerializeToString()})


@public
def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    """Returns an op that flushes a writer, or the default one."""
    writer = writer or defaults.writer
    with tf.name_scope(name, "flush"):
        return tf.no_op() if writer is None else writer.flush()


@public
def eval_dir(model_dir: str, name: str | None = None) -> str:
    """Returns the folder of an evaluation's summaries."""
    return os.path.join(model_dir, f"eval_{name}" if name else "eval")
