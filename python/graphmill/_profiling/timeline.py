"""tensorflow.python.client.timeline."""

from __future__ import annotations

import json
import re
from typing import Any

from graphmill._profiling.spans import Span, process_event, trace_events

_LABEL = re.compile(r".* = (\S+?)\((.*)\)")


class Timeline:
    """Turns the `step_stats` of a traced run into a trace for ui.perfetto.dev or chrome://tracing.

    With the run's `graph`, each op also shows the line that made it.
    """

    def __init__(self, step_stats: Any, graph: Any = None) -> None:
        if not hasattr(step_stats, "dev_stats"):
            raise TypeError(f"Timeline takes run_metadata.step_stats, but got a {type(step_stats).__name__}.")
        self._step_stats = step_stats
        self._graph = graph

    def generate_chrome_trace_format(self, show_dataflow: bool = True, show_memory: bool = False) -> str:
        """Returns the trace as JSON, perhaps with arrows between ops, and with counters of peak memory."""
        events = [process_event(0, "Allocators")]
        for process, device in enumerate(self._step_stats.dev_stats, 1):
            events.append(process_event(process, f"{device.device} Compute"))
            events += trace_events(map(self._span_of, device.node_stats), process, show_dataflow)
            for entry in device.node_stats if show_memory else ():
                counter = {"ph": "C", "cat": "Memory", "pid": 0, "tid": 0, "ts": entry.all_start_micros}
                for use in entry.memory:
                    events.append({**counter, "name": use.allocator_name, "args": {use.allocator_name: use.peak_bytes}})
        return json.dumps({"traceEvents": events})

    def _span_of(self, entry: Any) -> Span:
        label = _LABEL.fullmatch(entry.timeline_label)
        return Span(
            name=entry.node_name,
            op_type=label[1] if label else "unknown",
            inputs=label[2].split(", ") if label and label[2] else (),
            thread=entry.thread_id,
            start=entry.all_start_nanos or entry.all_start_micros * 1000,
            duration=entry.all_end_rel_nanos or entry.all_end_rel_micros * 1000,
            source=self._source_of(entry.node_name),
        )

    def _source_of(self, name: str) -> str:
        node = None if self._graph is None else self._graph._core.find_node(name)
        frames = [] if node is None else self._graph._core.source_frames(node)
        return f"{frames[0][0]}:{frames[0][1]}" if frames else ""
