"""Runs libFuzzer targets under a cap on memory, and fails if one finds a fault.

Each target's corpus grows in BUILD/corpus. The input behind a finding is kept in BUILD/crashes: give it to the target,
as its only argument, to see the fault again.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGETS = sorted(path.stem.removesuffix("_fuzzer") for path in HERE.glob("*_fuzzer.cc"))
# An input has at most 16 KiB, so one large allocation means that a parser has believed a size that the file claims.
LIMITS = ["-max_len=16384", "-rss_limit_mb=2048", "-malloc_limit_mb=256", "-timeout=25"]
LINES_OF_A_FINDING = 80


def fuzz(target, build, minutes):
    """Returns whether the target ended without a finding."""
    options = [*LIMITS, f"-max_total_time={round(60 * minutes)}", f"-artifact_prefix={build}/crashes/{target}-"]
    log = build / f"{target}_fuzzer.log"
    with log.open("w") as output:
        command = [build / f"{target}_fuzzer", *options, build / "corpus" / target]
        environment = {**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1"}
        is_clean = subprocess.run(command, stdout=output, stderr=output, env=environment).returncode == 0
    lines = log.read_text(errors="replace").splitlines()
    if is_clean:
        print(f"{target}: no finding. {lines[-1]}", flush=True)
    else:
        print(f"{target} has a finding. {log} ends:", *lines[-LINES_OF_A_FINDING:], sep="\n", flush=True)
    return is_clean


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that was configured with GRAPHMILL_SANITIZE=address")
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=TARGETS)
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    programs = [f"{target}_fuzzer" for target in options.targets]
    subprocess.run(["cmake", "--build", options.build, f"-j{options.jobs}", "--target", *programs], check=True)
    subprocess.run([sys.executable, HERE / "write_seeds.py", options.build / "corpus", *options.targets], check=True)
    (options.build / "crashes").mkdir(exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda target: fuzz(target, options.build, options.minutes), options.targets))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
