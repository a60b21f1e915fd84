"""Words a profile's totals."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from graphmill import _core
from graphmill._profiling.spans import peak_memory

_MOST_LINES = 20
_MOST_OP_TYPES = 3
_LONGEST_CODE = 70
_ACTIVITIES = {
    "kernel": "compiled kernels",
    "host": "host kernels and py_func",
    "wait": "waiting for input",
    "compile": "compiling",
    "run": "feeds, fetches and dispatch",
}


class _Line(NamedTuple):
    file: str
    number: int
    code: str
    mark: str


class _Threads:
    """The totals of the main thread, or of all others."""

    def __init__(self) -> None:
        self.runs = 0
        self.activities: Counter[str] = Counter()
        self.lines: dict[_Line, Counter[str]] = defaultdict(Counter)  # By op type.

    def busy(self) -> int:
        return sum(self.activities.values())


def _row(nanoseconds: int, whole: int, text: str) -> str:
    amount = f"{nanoseconds / 1e9:.2f} s " if nanoseconds >= 1e9 else f"{nanoseconds / 1e6:.1f} ms"
    return f"{amount:>10} {nanoseconds / max(whole, 1):6.1%}  {text}"


def _describe(line: _Line, op_types: Counter[str]) -> str:
    place = f"{line.file}:{line.number}" if line.file else "(no line)"
    code = line.code if len(line.code) <= _LONGEST_CODE else line.code[: _LONGEST_CODE - 3] + "..."
    types = [op_type for op_type, _ in op_types.most_common(_MOST_OP_TYPES)]
    if len(op_types) > _MOST_OP_TYPES:
        types.append("...")
    return f"{place}{line.mark}  {code}  [{', '.join(types)}]"


def _line_rows(threads: _Threads) -> Iterator[str]:
    times = Counter({line: sum(op_types.values()) for line, op_types in threads.lines.items()})
    whole, ranked = sum(times.values()), times.most_common()
    for line, nanoseconds in ranked[:_MOST_LINES]:
        yield _row(nanoseconds, whole, _describe(line, threads.lines[line]))
    if rest := ranked[_MOST_LINES:]:
        yield _row(sum(nanoseconds for _, nanoseconds in rest), whole, f"{len(rest)} more")


def _activity_rows(threads: _Threads, whole: int) -> Iterator[str]:
    for activity, label in _ACTIVITIES.items():
        if threads.activities[activity] or activity == "compile":
            yield _row(threads.activities[activity], whole, label)


def report(profile: _core.Profile, elapsed: int, folder: str) -> Iterator[str]:
    """Yields the lines of the report on a program that started in `folder`, `elapsed` nanoseconds ago."""
    main, others = _Threads(), _Threads()
    for (file, number, code, op_type, is_gradient), activity, is_main, duration, count in profile.totals():
        threads = main if is_main else others
        threads.activities[activity] += duration
        threads.runs += count if activity == "run" else 0
        # A thread that fills a queue waits whenever it is ahead, which costs nothing.
        if op_type and (is_main or activity != "wait"):
            mark = " (waiting for input)" if activity == "wait" else " (gradient)" if is_gradient else ""
            threads.lines[_Line(file.removeprefix(folder + os.sep), number, code, mark)][op_type] += duration
    yield (
        f"graphmill profile: {elapsed / 1e9:.2f} s, {main.runs + others.runs:,} calls of Session.run, "
        f"peak memory {peak_memory() / 2**20:,.0f} MiB"
    )
    yield from _activity_rows(main, elapsed)
    yield _row(elapsed - main.busy(), elapsed, "outside Session.run")
    if main.lines:
        yield from ("", "Ops by line:", *_line_rows(main))
    if others.busy():
        yield from ("", "Meanwhile, on other threads:", *_activity_rows(others, others.busy()))
    if others.lines:
        yield from ("", "Their ops by line:", *_line_rows(others))
