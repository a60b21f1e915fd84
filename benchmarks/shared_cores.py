"""Runs workloads of the race alone and then in two processes at once, on the same cores."""

import json
import subprocess
import sys
from pathlib import Path

import engines

LAP = Path(__file__).parent / "race" / "lap.py"
WORKLOADS = ["mlp", "lstm", "transformer", "convnet", "resnet", "dcgan"]
SECONDS = 2


def step_times(workload, processes):
    command = [*engines.GRAPHMILL, LAP, "tensorflow_models", workload, str(SECONDS)]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(processes)]
    return [json.loads(process.communicate()[0])["step"] for process in running]


def main():
    for workload in sys.argv[1:] or WORKLOADS:
        (alone,) = step_times(workload, 1)
        kept = " and ".join(f"{alone / shared:.0%}" for shared in step_times(workload, 2))
        print(f"{workload}: {alone * 1e3:.1f} ms alone; side by side they keep {kept} of that speed")


if __name__ == "__main__":
    main()
