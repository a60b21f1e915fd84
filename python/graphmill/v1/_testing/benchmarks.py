"""tf.test.Benchmark: methods that time something and print the result."""

from __future__ import annotations

import re
import statistics
import sys
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any

from graphmill import v1 as tf


class Benchmark:
    """The base of classes whose `benchmark*` methods run under `--benchmarks=PATTERN`."""

    @classmethod
    def is_abstract(cls) -> bool:
        """Returns whether the class is only a base for others, and is not run."""
        return cls is Benchmark

    def evaluate(self, tensors: Any) -> Any:
        """Runs fetches in the default session, or else in a new one."""
        return (tf.get_default_session() or tf.Session()).run(tensors)

    def report_benchmark(
        self,
        iters: int | None = None,
        cpu_time: float | None = None,
        wall_time: float | None = None,
        throughput: float | None = None,
        extras: dict[str, Any] | None = None,
        name: str | None = None,
        metrics: list[dict[str, Any]] | None = None,
    ) -> None:
        """Prints the figures that are given. The name defaults to that of the benchmark's method."""
        figures = {"iters": iters, "cpu_time": cpu_time, "wall_time": wall_time, "throughput": throughput}
        figures.update(extras or {})
        figures.update({metric["name"]: metric["value"] for metric in metrics or ()})
        listed = ", ".join(f"{key}: {value}" for key, value in figures.items() if value is not None)
        print(f"Benchmark [{type(self).__name__}.{name or self._calling_method()}] {listed}")

    def run_op_benchmark(
        self,
        sess: Any,
        op_or_tensor: Any,
        feed_dict: Any = None,
        burn_iters: int = 2,
        min_iters: int = 10,
        store_trace: bool = False,
        store_memory_usage: bool = True,
        name: str | None = None,
        extras: dict[str, Any] | None = None,
        mbs: float = 0,
    ) -> dict[str, Any]:
        """Reports and returns the median time of a run, and `mbs` divided by it. It records no use of memory."""
        if store_trace:
            raise ValueError("run_op_benchmark cannot store a trace. Leave store_trace out.")
        durations = []
        for _ in range(burn_iters + min_iters):
            start = time.perf_counter()
            sess.run(op_or_tensor, feed_dict)
            durations.append(time.perf_counter() - start)
        median = statistics.median(durations[burn_iters:])
        figures: dict[str, Any] = {"iters": min_iters, "wall_time": median, "throughput": mbs / median}
        figures.update(extras=extras or {}, name=name)
        self.report_benchmark(**figures)
        return figures

    def _calling_method(self) -> str:
        frame: FrameType | None = sys._getframe()
        outermost = ""
        while frame is not None:
            if frame.f_locals.get("self") is self and not outermost.startswith("benchmark"):
                outermost = frame.f_code.co_name
            frame = frame.f_back
        return outermost


def _descendants(base: type[Benchmark]) -> Iterator[type[Benchmark]]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)


def run_benchmarks(pattern: str) -> None:
    """Runs each benchmark that has the pattern in its "module.Class.method". "all" runs every one."""
    chosen = [
        (kind, method)
        for kind in dict.fromkeys(_descendants(Benchmark))
        for method in dir(kind)
        if method.startswith("benchmark") and not kind.is_abstract()
        if pattern == "all" or re.search(pattern, f"{kind.__module__}.{kind.__name__}.{method}")
    ]
    if not chosen:
        raise ValueError(f"No benchmark matches the pattern '{pattern}'.")
    for kind, method in chosen:
        getattr(kind(), method)()


def benchmark_config() -> Any:
    """Returns a ConfigProto under which no op is dropped for having no reader."""
    config = tf.ConfigProto()
    rewrites = config.graph_options.rewrite_options
    rewrites.dependency_optimization = rewrites.OFF
    return config
