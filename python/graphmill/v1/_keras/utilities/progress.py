"""Keras' progress bar, whose lines programs and people know."""

from __future__ import annotations

import datetime
import sys
import time
from collections.abc import Iterable
from typing import Any

import numpy as np

from graphmill.v1._keras.names import keras_export


def _duration(seconds: float) -> str:
    if seconds >= 1 or seconds == 0:
        return f"{seconds:.0f}s"
    return f"{seconds * 1e3:.0f}ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f}us"


def _remaining(seconds: float) -> str:
    return f"{int(seconds)}s" if seconds <= 60 else str(datetime.timedelta(seconds=int(seconds))).removeprefix("0:")


@keras_export("utils")
class Progbar:
    """Shows progress towards `target`, which may be None, with the means of named values.

    `verbose` is 0 for silence, 1 for a moving bar, and 2 for one line at the end. Values that `stateful_metrics`
    names are shown as they come.
    """

    def __init__(
        self,
        target: int | None,
        width: int = 30,
        verbose: int = 1,
        interval: float = 0.05,
        stateful_metrics: Iterable[str] | None = None,
        unit_name: str = "step",
    ) -> None:
        self.target, self.width, self.verbose, self.interval = target, width, verbose, interval
        self.stateful_metrics, self.unit_name = set(stateful_metrics or ()), unit_name
        self._sums: dict[str, tuple[Any, int]] = {}
        self._seen_so_far = self._line_length = 0
        self._start, self._last_shown = time.monotonic(), -float("inf")

    def add(self, n: int, values: Any = None) -> None:
        """Advances by `n`."""
        self.update(self._seen_so_far + n, values)

    def update(self, current: int, values: Any = None) -> None:
        """Moves to `current`. `values` are pairs of a name and its value since the last update."""
        advance, self._seen_so_far = max(current - self._seen_so_far, 1), current
        for name, value in values or ():
            total, count = (0, 0) if name in self.stateful_metrics else self._sums.get(name, (0, 0))
            self._sums[name] = total + value * advance, count + advance
        now, is_done = time.monotonic(), self.target is not None and current >= self.target
        if self.verbose == 1 and (is_done or now - self._last_shown >= self.interval):
            line = self._bar(current) + self._timing(current, now - self._start, is_done) + self._values()
            sys.stdout.write("\r" + line.ljust(self._line_length) + "\n" * is_done)
            sys.stdout.flush()
            self._line_length, self._last_shown = len(line), now
        elif self.verbose == 2 and is_done:
            print(f"{current}/{self.target} - {now - self._start:.0f}s{self._values()}", flush=True)

    def _bar(self, current: int) -> str:
        if not self.target:
            return f"{current:7d}/Unknown"
        filled = min(int(self.width * current / self.target), self.width)
        bar = "=" * filled if current >= self.target else ("=" * (filled - 1) + ">")[:filled]
        return f"{current:{len(str(self.target))}}/{self.target} [{bar.ljust(self.width, '.')}]"

    def _timing(self, current: int, elapsed: float, is_done: bool) -> str:
        each = elapsed / current if current else 0.0
        if self.target and not is_done:
            return f" - ETA: {_remaining(each * (self.target - current))}"
        return f" - {elapsed:.0f}s {_duration(each)}/{self.unit_name}"

    def _values(self) -> str:
        means = {name: float(np.mean(total / count)) for name, (total, count) in self._sums.items()}
        return "".join(f" - {name}: {mean:{'.4f' if abs(mean) > 1e-3 else '.4e'}}" for name, mean in means.items())
