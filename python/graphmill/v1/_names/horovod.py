"""Horovod's names, which load when they are first used. The import hook offers the namespace `_hvd` as `horovod`."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily

_TENSORFLOW = ("tensorflow",)
_KERAS = ("keras", "tensorflow.keras")

# A module, some of its names, and the namespaces that have them.
_NAMES = [
    ("job", "init shutdown rank size local_rank local_size mpi_threads_supported", _TENSORFLOW + _KERAS),
    ("collectives", "Compression", _TENSORFLOW + _KERAS),
    ("collectives", "allreduce allgather broadcast broadcast_variables broadcast_global_variables", _TENSORFLOW),
    ("collectives", "Average Sum", _TENSORFLOW),
    ("training", "DistributedOptimizer BroadcastGlobalVariablesHook", _TENSORFLOW),
    ("keras", "DistributedOptimizer allreduce allgather broadcast broadcast_global_variables load_model", _KERAS),
    (
        "callbacks",
        "BroadcastGlobalVariablesCallback MetricAverageCallback LearningRateScheduleCallback "
        "LearningRateWarmupCallback",
        ("keras.callbacks", "tensorflow.keras.callbacks"),
    ),
]


def _publish() -> None:
    for module, names, paths in _NAMES:
        for path in paths:
            export_listed_lazily(f"graphmill.v1._horovod.{module}", names, f"_hvd.{path}")


_publish()
