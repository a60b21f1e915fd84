"""The stretches of time in a profile, and Chrome's trace format for them."""

from __future__ import annotations

import resource
import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from graphmill import _core

# A timeline keeps this many of the latest spans.
MOST_SPANS = 100_000


class Span(NamedTuple):
    """What a thread did for a while. Times are in nanoseconds, since 1970."""

    name: str
    op_type: str
    inputs: Sequence[str]
    thread: int
    start: int
    duration: int
    source: str = ""


_OTHER_ACTIVITIES = {"compile": ("_compile", "Compile"), "run": ("_run", "Session.run")}


def spans_of(profile: _core.Profile) -> list[Span]:
    """Returns a profile's spans, in the order in which they started."""
    epoch = time.time_ns() - profile.now()
    spans = []
    for op, activity, thread, start, duration in profile.spans():
        if op is None:
            name, op_type = _OTHER_ACTIVITIES.get(activity, ("_unknown", "unknown"))
            spans.append(Span(name, op_type, (), thread, epoch + start, duration))
        else:
            name, op_type, inputs, (file, line, *_) = op
            spans.append(Span(name, op_type, inputs, thread, epoch + start, duration, f"{file}:{line}" if file else ""))
    return sorted(spans, key=lambda span: (span.start, -span.duration))


def peak_memory() -> int:
    """Returns the most memory that this process has held, in bytes."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def process_event(process: int, name: str) -> dict[str, Any]:
    """Returns the event that names a group of rows."""
    return {"ph": "M", "name": "process_name", "pid": process, "args": {"name": name}}


def trace_events(spans: Iterable[Span], process: int, show_dataflow: bool, epoch: int = 0) -> list[dict[str, Any]]:
    """Returns an event for each span, and perhaps arrows from its inputs. Times count from `epoch`."""
    events: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for span in spans:
        place = {"pid": process, "tid": span.thread, "ts": (span.start - epoch) / 1000}
        details = {"name": span.name, "op": span.op_type, **({"source": span.source} if span.source else {})}
        details.update({f"input{position}": name for position, name in enumerate(span.inputs)})
        events.append(
            {"ph": "X", "cat": "Op", "name": span.op_type, **place, "dur": span.duration / 1000, "args": details}
        )
        for name in span.inputs if show_dataflow else ():
            if producer := latest.get(name.partition(":")[0]):
                arrow = {"cat": "DataFlow", "name": name, "id": f"{process}.{len(events)}"}
                events += [{"ph": "s", **arrow, **producer}, {"ph": "t", **arrow, **place}]
        latest[span.name] = place
    return events
