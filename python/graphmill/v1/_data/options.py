"""tf.data.Options. They tune TensorFlow's optimizer and threads, and none changes what a pipeline gives here."""

from __future__ import annotations

from typing import Any, ClassVar

from graphmill.v1._exports import export


class _Settings:
    _names: ClassVar[str] = ""  # Each is None until it is set.
    _groups: ClassVar[dict[str, type[_Settings]]] = {}

    def __init__(self) -> None:
        vars(self).update(dict.fromkeys(self._names.split()), **{name: kind() for name, kind in self._groups.items()})

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise AttributeError(f"{type(self).__name__} has no option '{name}'. It has {sorted(vars(self))}.")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    __hash__ = None  # type: ignore[assignment]

    def _merged(self, other: Any) -> Any:
        merged = type(self)()
        for name, ours in vars(self).items():
            theirs = getattr(other, name)
            if name in self._groups:
                setattr(merged, name, ours._merged(theirs))
            elif ours is None or theirs is None or ours == theirs:
                setattr(merged, name, theirs if ours is None else ours)
            else:
                raise ValueError(f"The option '{name}' is set to both {ours!r} and {theirs!r}.")
        return merged


@export("data.experimental.MapVectorizationOptions")
class MapVectorizationOptions(_Settings):
    """Whether TensorFlow may map over whole batches."""

    _names = "enabled use_choose_fastest"


@export("data.experimental.OptimizationOptions")
class OptimizationOptions(_Settings):
    """Which rewrites TensorFlow may apply to a pipeline."""

    _names = (
        "apply_default_optimizations autotune autotune_algorithm autotune_buffers autotune_cpu_budget filter_fusion "
        "filter_with_random_uniform_fusion hoist_random_uniform map_and_batch_fusion map_and_filter_fusion map_fusion "
        "map_parallelization noop_elimination parallel_batch shuffle_and_repeat_fusion"
    )
    _groups: ClassVar[dict[str, type[_Settings]]] = {"map_vectorization": MapVectorizationOptions}


@export("data.experimental.ThreadingOptions")
class ThreadingOptions(_Settings):
    """How many threads TensorFlow may give a pipeline."""

    _names = "max_intra_op_parallelism private_threadpool_size"


@export("data.experimental.DistributeOptions")
class DistributeOptions(_Settings):
    """How TensorFlow may share a pipeline among machines."""

    _names = "auto_shard num_devices"


@export("data.Options")
class Options(_Settings):
    """The settings that Dataset.with_options takes."""

    _names = "experimental_deterministic experimental_slack experimental_allow_stateful"
    _groups: ClassVar[dict[str, type[_Settings]]] = {
        "experimental_distribute": DistributeOptions,
        "experimental_optimization": OptimizationOptions,
        "experimental_threading": ThreadingOptions,
    }

    def merge(self, options: Options) -> Options:
        """Returns the settings of both. Raises ValueError if they contradict each other."""
        if not isinstance(options, Options):
            raise TypeError(f"Expected a tf.data.Options, but got {options!r}.")
        merged: Options = self._merged(options)
        return merged
