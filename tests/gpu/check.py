"""Checks the GPU back end on a real GPU, and times the race's workloads on it. It needs no network.

The op table is held to the same values as on the CPU, random programs to the CPU's results, and the conformance
programs to their recordings. It runs from a checkout, or from the bundle that `make gpu-bundle` writes.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUNDLED_PACKAGES = ROOT / "packages"
BYTES_PER_PROCESS = 2 << 30  # A CUDA context, with cuBLAS and cuDNN loaded.
RANDOM_PER_PROCESS = 150
CONFORMANCE_PER_PROCESS = 3
PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--maxfail=3", "-p", "no:cacheprovider"]
RACE = [sys.executable, "benchmarks/race/race.py", "--device", "gpu", "--rounds", "1", "--peer-python", sys.executable]
LARGE_WORKLOADS = ["transformer", "convnet", "resnet", "dcgan"]
# These were recorded with no GPU, and report whether there is one.
PROGRAMS_ABOUT_DEVICES = {"framework/internal_paths.py", "framework/unit_tests.py"}
SHARE_BEFORE_THE_RACE = 0.75
# It tries each of NVIDIA's libraries, since no stage is worth its time without them.
FIRST_CONTACT = """
import numpy as np, tensorflow as tf
from graphmill import _core
x = tf.placeholder(tf.float32, [8, 8, 8, 8])
results = tf.Session().run([x * x, x @ x, tf.nn.conv2d(x, x, 1, "VALID")], {x: np.full(x.shape, 2)})
assert [result.max() for result in results] == [4, 32, 2048], results
print(_core.list_gpus()[0].memory_bytes, _core.list_gpus()[0].name)
"""


def test_files(folder):
    return [[*PYTEST, str(path.relative_to(ROOT))] for path in sorted((ROOT / folder).glob("test_*.py"))]


def random_programs(options):
    script = [sys.executable, "tests/fuzz/random_programs.py", "--programs", str(RANDOM_PER_PROCESS)]
    return [[*script, "--seed", str(job * RANDOM_PER_PROCESS)] for job in range(options.jobs)]


def conformance_programs(_options):
    programs = ROOT / "tests/conformance/programs"
    commands = []
    for folder in sorted(path for path in programs.iterdir() if path.is_dir()):
        found = [
            path for path in folder.rglob("[!_]*.py") if str(path.relative_to(programs)) not in PROGRAMS_ABOUT_DEVICES
        ]
        names = sorted(str(path.relative_to(ROOT)) for path in found)
        for first in range(0, len(names), CONFORMANCE_PER_PROCESS):
            commands.append(
                [
                    sys.executable,
                    "tests/conformance/check.py",
                    "--jobs",
                    "1",
                    *names[first : first + CONFORMANCE_PER_PROCESS],
                ]
            )
    return commands


# Each gives the commands of a stage, which run side by side. Those that time something are a stage by themselves.
STAGES = {
    "gpu": lambda options: test_files("tests/gpu"),
    "ops": lambda options: test_files("tests/python/ops"),
    "random": random_programs,
    "conformance": conformance_programs,
    "race": lambda options: [[*RACE, "--engines", "graphmill,graphmill-cpu"]],
    "peers": lambda options: [[*RACE, "--engines", "graphmill,torch,torch-compile,jax"]],
    "large": lambda options: [
        [*RACE, "--engines", "graphmill,torch,torch-compile,jax", "--scale", "16", *LARGE_WORKLOADS]
    ],
}
USUAL_STAGES = ["gpu", "ops", "random", "conformance", "race"]


def environment_with_command(folder):
    """Some programs call `graphmill`, which a bundle has not installed."""
    command = Path(folder, "graphmill")
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m graphmill "$@"\n')
    command.chmod(0o755)
    environment = {
        **os.environ,
        "GRAPHMILL_DEVICE": "gpu",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONUNBUFFERED": "1",
    }
    environment["PATH"] = os.pathsep.join([folder, os.environ["PATH"]])
    if BUNDLED_PACKAGES.is_dir():
        environment["PYTHONPATH"] = str(BUNDLED_PACKAGES)
    return environment


def run(command, environment, deadline):
    """Returns whether a command passed in time, and its output."""
    seconds = round(deadline - time.monotonic())
    if seconds < 1:
        return False, "No time was left for it."
    # `timeout` also ends the processes that the command has started.
    done = subprocess.run(
        ["timeout", str(seconds), *command], cwd=ROOT, env=environment, text=True, errors="replace",
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    return done.returncode == 0, done.stdout.strip() + ("\nIt ran out of time." if done.returncode == 124 else "")


def run_stage(name, options, environment, deadline):
    start, commands = time.monotonic(), STAGES[name](options)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda command: run(command, environment, deadline), commands))
    for command, (has_passed, output) in zip(commands, outcomes):
        if not has_passed or len(commands) == 1:
            print(f"$ {shlex.join(command)}\n{output}")
    passes = sum(has_passed for has_passed, _ in outcomes)
    print(f"{name}: {passes} of {len(commands)} commands passed in {time.monotonic() - start:.0f} s", flush=True)
    return passes == len(commands) > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=USUAL_STAGES, help=f"among {', '.join(STAGES)}")
    parser.add_argument("--minutes", type=float, default=9.5, help="what has not passed by then has failed")
    parser.add_argument("--jobs", type=int, help="by default, as many as the cores and the GPU's memory allow")
    options = parser.parse_args()
    if unknown := set(options.stages) - STAGES.keys():
        parser.error(f"there is no stage {unknown.pop()!r}")
    deadline = time.monotonic() + 60 * options.minutes
    time_for_race = 60 * options.minutes * (1 - SHARE_BEFORE_THE_RACE) if "race" in options.stages else 0
    deadlines = {name: deadline - (0 if name == "race" else time_for_race) for name in options.stages}
    with tempfile.TemporaryDirectory() as folder:
        environment = environment_with_command(folder)
        has_gpu, answer = run(["graphmill", "run", "--device", "gpu", "-c", FIRST_CONTACT], environment, deadline)
        if not has_gpu:
            return answer
        memory, card = answer.splitlines()[-1].split(" ", 1)
        options.jobs = options.jobs or max(min(len(os.sched_getaffinity(0)), int(memory) // BYTES_PER_PROCESS), 1)
        print(f"{card}, {options.jobs} at a time", flush=True)
        failed = [name for name in options.stages if not run_stage(name, options, environment, deadlines[name])]
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
