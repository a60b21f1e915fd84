"""The profile of a whole program, which `graphmill run --profile` asks for through the environment."""

from __future__ import annotations

import atexit
import os
import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graphmill import _core

# Its value is the path of the trace to write, or empty.
REQUEST = "_GRAPHMILL_PROFILE"


class _ProgramProfile:
    """Loads the engine only once the program does, since it may first want to set up the environment."""

    def __init__(self, trace_path: str) -> None:
        self.process = os.getpid()
        self._trace_path = trace_path
        self._folder = os.getcwd()
        self._start = time.perf_counter_ns()
        self._profiles: list[_core.Profile] = []

    def engine_profile(self) -> _core.Profile:
        from graphmill import _core
        from graphmill._profiling.spans import MOST_SPANS

        if not self._profiles:  # If two threads get here, both use the first.
            self._profiles.append(_core.Profile(MOST_SPANS if self._trace_path else 0))
        return self._profiles[0]

    def finish(self) -> None:
        if os.getpid() != self.process:
            return
        elapsed = time.perf_counter_ns() - self._start
        from graphmill._profiling.report import report
        from graphmill._terminal import printable

        lines = ["", *report(self.engine_profile(), elapsed, self._folder)]
        if self._trace_path:
            lines += ["", self._write_trace()]
        print("\n".join(map(printable, lines)), file=sys.__stderr__)

    def _write_trace(self) -> str:
        import json

        from graphmill._profiling.spans import process_event, spans_of, trace_events

        spans = spans_of(self.engine_profile())
        events = trace_events(spans, 1, show_dataflow=False, epoch=spans[0].start if spans else 0)
        try:
            with open(self._trace_path, "w", encoding="utf-8") as file:
                file.write(json.dumps({"traceEvents": [process_event(1, "graphmill"), *events]}))
        except OSError as error:
            return f"Cannot write the trace to {self._trace_path}: {error.strerror}."
        part = f"the last {len(spans):,} events of " if self.engine_profile().dropped_spans() else ""
        return f"Wrote {part}the trace to {self._trace_path}. Open it in ui.perfetto.dev or chrome://tracing."


_program: _ProgramProfile | None = None


def start_if_requested() -> None:
    """Arranges for a report at exit. The processes that this one starts do not inherit the request."""
    global _program
    if REQUEST in os.environ:
        _program = _ProgramProfile(os.environ.pop(REQUEST))
        atexit.register(_program.finish)


def current_profile() -> _core.Profile | None:
    """Returns the profile that a new session should report to, if any."""
    return _program.engine_profile() if _program is not None and _program.process == os.getpid() else None
