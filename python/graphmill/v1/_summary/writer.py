"""FileWriter, which logs summaries and graphs for TensorBoard."""

from __future__ import annotations

import os
import time
import warnings
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._files.gfile import Path
from graphmill.v1._framework.graph import Graph
from graphmill.v1._protos import messages
from graphmill.v1._summary.events import serialized
from graphmill.v1._util.locks import ProcessLocks

_files_by_session: WeakKeyDictionary[Any, dict[str, _core.EventWriter]] = WeakKeyDictionary()


def _summary_bytes(summary: Any) -> bytes:
    if isinstance(summary, bytes):
        return summary
    if not hasattr(summary, "value") or tf.is_tensor(summary):
        # The class is the one that TensorFlow happens to raise.
        raise AttributeError(
            f"add_summary takes a tf.Summary, or the bytes that sess.run(summary) returns, but got {summary!r}."
        )
    return serialized(summary, "Summary")


def _meta_graph_of(graph: Any) -> Any:
    if isinstance(graph, Graph):
        return tf.train.export_meta_graph(graph=graph)
    return messages.MetaGraphDef(graph_def=messages.GraphDef.FromString(graph.SerializeToString()))


@export("summary.FileWriter")
class FileWriter:
    """Writes a new event file in `logdir`, which it makes if need be. `graph` goes into the file first.

    Every event is in the file when the call that adds it returns, so `max_queue` and `flush_secs` change nothing.
    The writers that are given one `session` and one directory share a file.
    """

    def __init__(
        self,
        logdir: Path,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        self._logdir = os.fsdecode(logdir)
        gfile.makedirs(self._logdir)
        shared = {} if session is None else _files_by_session.setdefault(session, {})
        if self._logdir not in shared:
            prefix = os.fsencode(os.path.join(self._logdir, "events"))
            shared[self._logdir] = _core.EventWriter(prefix, os.fsencode(filename_suffix or ""))
        self._events = shared[self._logdir]
        self._is_closed = False
        self._described_tags: set[str] = set()
        self._run_tags: set[str] = set()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)
            self.add_meta_graph(_meta_graph_of(graph_def if graph is None else graph))

    def _add(self, step: Any, **contents: Any) -> None:
        self.add_event(messages.Event(wall_time=time.time(), step=None if step is None else int(step), **contents))

    def get_logdir(self) -> str:
        """Returns the directory of the event file."""
        return self._logdir

    def add_event(self, event: Any) -> None:
        """Appends an Event."""
        if self._is_closed:
            warnings.warn(
                f"The FileWriter of {self._logdir} was closed, so it drops events until reopen() is called.",
                stacklevel=2,
            )
        else:
            self._events.write(serialized(event, "Event"))

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Appends a Summary, or the bytes that running a summary op gave."""
        summary = messages.Summary.FromString(_summary_bytes(summary))
        for value in summary.value:
            # TensorBoard keeps the first metadata of each tag.
            if value.tag in self._described_tags:
                value.ClearField("metadata")
            elif value.HasField("metadata"):
                self._described_tags.add(value.tag)
        self._add(global_step, summary=summary)

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Appends a Graph, with its shapes, or a GraphDef. `graph_def` is the old name of `graph`."""
        if graph is not None and graph_def is not None:
            raise ValueError("add_graph takes `graph` or `graph_def`, but got both.")
        given = graph_def if graph is None else graph
        definition = given.as_graph_def(add_shapes=True) if isinstance(given, Graph) else given
        self._add(global_step, graph_def=serialized(definition, "GraphDef"))

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        """Appends a MetaGraphDef."""
        self._add(global_step, meta_graph_def=serialized(meta_graph_def, "MetaGraphDef"))

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """Appends the RunMetadata of one run, under a tag that this writer has not had."""
        if tag in self._run_tags:
            raise ValueError(f"The tag {tag!r} already names a run's metadata. Put the step in the tag.")
        self._add(
            global_step, tagged_run_metadata={"tag": tag, "run_metadata": serialized(run_metadata, "RunMetadata")}
        )
        self._run_tags.add(tag)

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        """Appends a SessionLog."""
        self._add(global_step, session_log=messages.SessionLog.FromString(serialized(session_log, "SessionLog")))

    def flush(self) -> None:
        """Does nothing: each event is in the file once it is added."""

    def close(self) -> None:
        """Closes the file."""
        self._is_closed = True
        self._events.close()

    def reopen(self) -> None:
        """Lets a closed writer go on, in a new file."""
        if self._is_closed:
            self._is_closed = False
            self._described_tags.clear()

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@export("summary.FileWriterCache")
class FileWriterCache:
    """Keeps one FileWriter for each directory."""

    _writers: ClassVar[dict[str, FileWriter]] = {}
    _lock = ProcessLocks()

    @classmethod
    def get(cls, logdir: Path) -> FileWriter:
        """Returns the directory's writer. A new one starts with the default graph."""
        key = os.fsdecode(logdir)
        with cls._lock.own():
            if key not in cls._writers:
                cls._writers[key] = FileWriter(key, tf.get_default_graph())
            return cls._writers[key]

    @classmethod
    def clear(cls) -> None:
        """Closes and forgets all the writers."""
        with cls._lock.own():
            for writer in cls._writers.values():
                writer.close()
            cls._writers.clear()
