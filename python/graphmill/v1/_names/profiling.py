"""The names of timelines and of tf.profiler, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, export_lazily, export_listed_lazily

export_lazily("graphmill._profiling.timeline", "Timeline", "python.client.timeline.Timeline")
export_lazily("graphmill.v1._loops.tracing", "ProfilerHook", "train.ProfilerHook", "contrib.hooks.ProfilerHook")

export_lazily("graphmill.v1._profiler.counts", "profile", "profiler.profile")
export_lazily("graphmill.v1._profiler.options", "ProfileOptionBuilder", "profiler.ProfileOptionBuilder")
export_listed_lazily("graphmill.v1._profiler.counts", "print_model_analysis", "contrib.tfprof.model_analyzer")
export_listed_lazily(
    "graphmill.v1._profiler.options",
    "FLOAT_OPS_OPTIONS=ARITHMETIC_OPTIONS TRAINABLE_VARS_PARAMS_STAT_OPTIONS=PARAMETER_OPTIONS",
    "contrib.tfprof.model_analyzer",
)
for _module in ("model_analyzer", "option_builder", "profiler"):
    alias_namespace(f"python.profiler.{_module}", "profiler")
