"""Runs the tests on a build that has a sanitizer, and fails if a test does or if any process reports a finding.

Usage:
  run.py build/address                                   all that `make sanitize` runs on that build
  run.py build/thread -m pytest -k queue tests/python    Python with these arguments
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

PYTEST = ["-m", "pytest", "-q", "-p", "interpreted_kernels"]
# Words in the names of the tests that start threads, or in those of their files. Open MPI has races of its own.
THREADED_WORDS = "thread queue dataset iterator py_func test_session micro_batches test_stopping test_forks"
# As in TensorFlow, a variable's elements race on purpose when one run updates them without `use_locking` while another
# uses them. That happens beside a Supervisor's threads in training_loops, and in the C++ test that is left out.
THREADED_PYTHON_TESTS = f"({' or '.join(THREADED_WORDS.split())}) and not horovod and not training_loops"
THREADED_CPP_TESTS = "*Parallel*:*Thread*:*Locking*-*FourThreadsTrainAndRead*"


def commands(build: Path, runtime: Path) -> list[list[str | Path]]:
    cpp_tests = [build / "graphmill_tests", "--gtest_brief=1"]
    if "tsan" in runtime.name:
        return [
            [*cpp_tests, f"--gtest_filter={THREADED_CPP_TESTS}"],
            [sys.executable, *PYTEST, "-k", THREADED_PYTHON_TESTS],
        ]
    return [
        cpp_tests,
        [sys.executable, *PYTEST],
        [sys.executable, "tests/fuzz/random_programs.py", "--seed=1000", "--programs=200"],
        [sys.executable, "tests/fuzz/wrong_arguments.py", "--seed=1", "--calls=20"],
    ]


def copy_package(build: Path) -> None:
    """Puts the Python source beside the build's own extension."""
    package = build / "python/graphmill"
    for stale in package.rglob("*.py"):
        stale.unlink()
    left_out = shutil.ignore_patterns("*.so", "__pycache__", "_native")
    shutil.copytree(ROOT / "python/graphmill", package, ignore=left_out, dirs_exist_ok=True)
    if not (package / "_native").exists():
        (package / "_native").symlink_to(ROOT / "python/graphmill/_native")
    subprocess.run([sys.executable, "-m", "compileall", "-q", package], check=True)


def environment(build: Path, runtime: Path, findings: Path, is_python: bool) -> dict[str, str]:
    # Findings go to files, since a test may hide a child's output, or expect it to fail.
    options = f"log_path='{findings}/process' allocator_may_return_null=1"
    variables = {
        # Python does not free everything at its exit, so only the C++ tests are checked for leaks.
        "ASAN_OPTIONS": f"{options} detect_leaks={int(not is_python)}",
        "UBSAN_OPTIONS": f"{options} print_stacktrace=1",
        "TSAN_OPTIONS": f"{options} die_after_fork=0",
    }
    if is_python:
        variables |= {"LD_PRELOAD": str(runtime), "PYTHONPATH": os.pathsep.join([str(build / "python"), str(HERE)])}
    return {**os.environ, **variables}


def require_own_extension(build: Path, variables: dict[str, str]) -> None:
    """Tests that met the ordinary extension would pass whatever it does."""
    command = [sys.executable, "-c", "from graphmill import _core; print(_core.__file__)"]
    loaded = subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    if not Path(loaded).is_relative_to(build):
        sys.exit(f"Python loads {loaded}, and not the extension in {build}.")


def main() -> int:
    if len(sys.argv) < 2 or not Path(sys.argv[1], "sanitizer.so").exists():
        sys.exit(__doc__)
    build, python_arguments = Path(sys.argv[1]).resolve(), sys.argv[2:]
    runtime, findings = (build / "sanitizer.so").resolve(), build / "findings"
    shutil.rmtree(findings, ignore_errors=True)
    findings.mkdir()
    copy_package(build)
    require_own_extension(build, environment(build, runtime, findings, is_python=True))
    failures = 0
    for command in [[sys.executable, *python_arguments]] if python_arguments else commands(build, runtime):
        variables = environment(build, runtime, findings, is_python=command[0] == sys.executable)
        failures += subprocess.run(command, cwd=ROOT, env=variables, check=False).returncode != 0
    logs = [path.read_text(errors="replace") for path in sorted(findings.iterdir())]
    reports = [log for log in logs if "SUMMARY:" in log]  # Others only say that a vast allocation was refused.
    print(*reports, f"{build.name}: {failures} commands failed, and {len(reports)} processes had findings.", sep="\n")
    return 1 if failures or reports else 0


if __name__ == "__main__":
    sys.exit(main())
