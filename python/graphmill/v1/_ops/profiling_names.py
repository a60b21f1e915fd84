"""The names of timelines, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

export_lazily("graphmill._profiling.timeline", "Timeline", "python.client.timeline.Timeline")
export_lazily("graphmill.v1._loops.tracing", "ProfilerHook", "train.ProfilerHook", "contrib.hooks.ProfilerHook")
