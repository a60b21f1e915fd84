#!/usr/bin/env python3
"""Runs TensorFlow 1.x programs on an engine and compares their reports with the reference's.

  check.py [PATH...]                         every program under PATH (default: programs/), on `graphmill run`
  check.py --with 'COMMAND' [PATH...]        on another engine
  check.py --record --with PYTHON [PATH...]  writes NAME.expected beside each NAME.py

A program with no NAME.expected holds its own assertions and passes by exiting 0.
Each program runs in a new empty folder. Files whose names start with `_` are support modules.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


class Mismatch(Exception):
    pass


def run(command: list[str], program: Path, timeout: float) -> tuple[str, list[str]]:
    """Returns the program's reports, and the first line of each TrapWarning that it printed."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, ".probe")
        out.touch()
        path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
        env = dict(os.environ, PROBE_OUT=str(out), PYTHONPATH=path, PYTHONDONTWRITEBYTECODE="1")
        try:
            done = subprocess.run(
                [*command, str(program)],
                cwd=scratch,
                env=env,
                timeout=timeout,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except subprocess.TimeoutExpired:
            raise Mismatch(f"no end after {timeout:g} s") from None
        except FileNotFoundError:
            raise Mismatch(f"no command {command[0]!r}") from None
        if done.returncode != 0:
            last = " | ".join(done.stderr.strip().splitlines()[-2:])
            raise Mismatch(f"exit {done.returncode}: {last[:400]}")
        return out.read_text(), [line for line in done.stderr.splitlines() if ": TrapWarning: " in line]


def close(want: float, got: float, rtol: float, atol: float) -> bool:
    if not isinstance(want, float):
        return want == got
    if not math.isfinite(want):
        return want == got or (math.isnan(want) and math.isnan(got))
    return abs(want - got) <= atol + rtol * abs(want)


def compare(want: Any, got: Any, rtol: float, atol: float, where: str) -> None:
    if isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        for i, (w, g) in enumerate(zip(want, got)):
            compare(w, g, rtol, atol, f"{where}[{i}]")
    elif isinstance(want, dict) and isinstance(got, dict) and want.keys() == got.keys():
        for key in want:
            if key == "data" and "dtype" in want:
                for i, (w, g) in enumerate(zip(want[key], got[key])):
                    if not close(w, g, rtol, atol):
                        raise Mismatch(f"{where}: element {i} is {g!r}, expected {w!r}")
            else:
                compare(want[key], got[key], rtol, atol, f"{where}.{key}")
    elif want != got:
        raise Mismatch(f"{where} is {str(got)[:150]}, expected {str(want)[:150]}")


def judge(expected: str, actual: str) -> None:
    wants = [json.loads(line) for line in expected.splitlines()]
    gots = [json.loads(line) for line in actual.splitlines()]
    compare([e["name"] for e in wants], [e["name"] for e in gots], 0, 0, "the list of reports")
    for want, got in zip(wants, gots):
        if "value" in want:
            compare(want["value"], got["value"], want["rtol"], want["atol"], want["name"])
            continue
        wanted, raised = (want["raises"] or ["nothing"])[0], got["raises"] or ["nothing"]
        if wanted not in raised:
            raise Mismatch(f"{want['name']} raised {raised[0]}, expected {wanted}")


def attempt(
    command: list[str], program: Path, timeout: float, record: bool = False, traps: int | None = None
) -> str | None:
    """Returns what is wrong with a program's run, or None if it passes. `traps` says how many warnings it must give."""
    expected = program.with_suffix(".expected")
    try:
        reports, warned = run(command, program, timeout)
        if traps is not None and len(warned) != traps:
            raise Mismatch(f"expected {traps} TrapWarnings, but got {warned}")
        if record and reports:
            expected.write_text(reports)
        elif expected.exists():
            judge(expected.read_text(), reports)
        elif reports:
            raise Mismatch("it reports values but has no .expected file")
    except Mismatch as mismatch:
        return f"FAIL {program.parent.name}/{program.name}: {mismatch}"
    return None


def find_programs(paths: list[Path]) -> list[Path]:
    found = [p for path in paths for p in (sorted(path.rglob("*.py")) if path.is_dir() else [path])]
    return [p.resolve() for p in found if not p.name.startswith("_")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[HERE / "programs"])
    parser.add_argument("--with", dest="command", default="graphmill run", type=shlex.split)
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--timeout", type=float, default=120)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    programs = find_programs(args.paths)
    if not programs:
        parser.error("no programs there")

    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = pool.map(lambda program: attempt(args.command, program, args.timeout, args.record), programs)
        failures = [line for line in verdicts if line]
    print("\n".join([*failures, f"{len(programs) - len(failures)} passed, {len(failures)} failed"]))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
