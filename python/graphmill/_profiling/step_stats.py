"""Puts the times of one run into its RunMetadata."""

from __future__ import annotations

from typing import Any

from graphmill import _core
from graphmill._profiling.spans import peak_memory, spans_of

_DEVICE = "/job:localhost/replica:0/task:0/device:CPU:0"


def fill_step_stats(step_stats: Any, profile: _core.Profile) -> None:
    """Replaces what a StepStats holds. As in TensorFlow, an entry named _SOURCE marks the start of the run."""
    step_stats.Clear()
    device = step_stats.dev_stats.add(device=_DEVICE)
    for span in spans_of(profile):
        if span.name == "_run":  # Programs add up the entries, so none may cover others.
            span = span._replace(name="_SOURCE", op_type="NoOp", duration=0)
        entry = device.node_stats.add(
            node_name=span.name,
            timeline_label=f"{span.name} = {span.op_type}({', '.join(span.inputs)})",
            thread_id=span.thread,
            all_start_micros=span.start // 1000,
            all_start_nanos=span.start,
            op_end_rel_micros=round(span.duration / 1000),
            op_end_rel_nanos=span.duration,
            all_end_rel_micros=round(span.duration / 1000),
            all_end_rel_nanos=span.duration,
        )
        if span.name == "_SOURCE":
            entry.memory.add(allocator_name="process", peak_bytes=peak_memory())
