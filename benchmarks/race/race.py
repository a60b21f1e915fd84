#!/usr/bin/env python3
"""Times the same workloads on graphmill and its peers, side by side, and checks that their losses agree.

  race.py [WORKLOAD...] [--engines graphmill,tf2,jax] [--metric step|first|memory] [--scale FACTOR]
       [--at-least RATIO] [--each-at-least RATIO] [--device gpu] [--peer-python PYTHON]

step: median seconds for one step fed from NumPy. first: seconds from the start of the process to the first
result. memory: peak resident MB. Each is the best of --rounds turns, taken in rotation. `lead` is the best
peer's figure over graphmill's. Each peer has an environment of its own, with its Python at
$PEERS/NAME/bin/python, where NAME is tf1, tf2, jax or torch. On a GPU, every engine computes in full float32,
and the engine graphmill-cpu stays on the processor.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
PEERS = Path(os.environ.get("PEERS", Path.home() / ".cache/graphmill-peers"))
WORKLOADS = [
    *("policy", "latent", "mlp", "pinn", "embedding"),
    *("loop", "likelihood", "lstm"),
    *("transformer", "convnet", "resnet", "dcgan"),
]
ONEDNN = {"TF_ENABLE_ONEDNN_OPTS": "1"}
XLA = {"TF_XLA_FLAGS": "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"}
ENGINES = {
    "graphmill": ([sys.executable, "-m", "graphmill", "run"], "tensorflow_models", {}),
    "tf1": ([PEERS / "tf1/bin/python"], "tensorflow_models", {}),
    "tf2": ([PEERS / "tf2/bin/python"], "tensorflow_models", {}),
    "tf2-onednn": ([PEERS / "tf2/bin/python"], "tensorflow_models", ONEDNN),
    "tf2-xla": ([PEERS / "tf2/bin/python"], "tensorflow_models", XLA),
    "jax": ([PEERS / "jax/bin/python"], "jax_models", {}),
    "torch": ([PEERS / "torch/bin/python"], "torch_models", {}),
    "torch-compile": ([PEERS / "torch/bin/python"], "torch_models", {"RACE_COMPILE": "1", "CXX": "g++"}),
}
ON_REQUEST = {"graphmill-cpu": (*ENGINES["graphmill"][:2], {"GRAPHMILL_DEVICE": "cpu"})}
DEVICES = {
    "cpu": {"GRAPHMILL_DEVICE": "cpu"},
    "gpu": {
        "GRAPHMILL_DEVICE": "gpu",
        "RACE_DEVICE": "cuda",
        "JAX_PLATFORMS": "cuda",
        "JAX_DEFAULT_MATMUL_PRECISION": "highest",
        "NVIDIA_TF32_OVERRIDE": "0",
    },
}


def lap(engine: str, workload: str, args: argparse.Namespace) -> dict | None:
    command, module, settings = (ENGINES | ON_REQUEST)[engine]
    if args.peer_python and not engine.startswith("graphmill"):
        command = [args.peer_python]
    # The OPENBLAS_ settings of some machines hold a current OpenBLAS to old instructions.
    env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    env.update(DEVICES[args.device] | settings, PYTHONDONTWRITEBYTECODE="1", RACE_SCALE=str(args.scale))
    try:
        done = subprocess.run(
            [*command, HERE / "lap.py", module, workload, str(args.seconds), str(time.time())],
            text=True,
            timeout=300,
            capture_output=True,
            check=True,
            env=env,
        )
    except (OSError, subprocess.SubprocessError) as error:
        print(f"{engine} failed on {workload}: {str(getattr(error, 'stderr', None) or error)[-300:]}", file=sys.stderr)
        return None
    return json.loads(done.stdout.splitlines()[-1])


def agree(a: list[float], b: list[float]) -> bool:
    """The same first loss, and the same change in it over five steps."""
    return math.isclose(a[0], b[0], rel_tol=1e-3) and math.isclose(
        a[-1] - a[0], b[-1] - b[0], rel_tol=0.1, abs_tol=1e-5 * abs(a[0])
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS)
    parser.add_argument("--engines", type=lambda text: text.split(","), default=list(ENGINES))
    parser.add_argument("--metric", choices=["step", "first", "memory"], default="step")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=1.0)
    parser.add_argument("--at-least", type=float, default=0.0, help="fail if the geometric mean lead is lower")
    parser.add_argument("--each-at-least", type=float, default=0.0, help="fail if any workload's lead is lower")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies batch sizes; loop and latent have none")
    parser.add_argument("--device", choices=list(DEVICES), default="cpu")
    parser.add_argument("--peer-python", help="one Python that has all the peers, in place of those in $PEERS")
    parser.add_argument("--json", type=Path, help="also append every lap to this file")
    args = parser.parse_args()
    unit, factor = {"step": ("us", 1e6), "first": ("ms", 1e3), "memory": ("MB", 1)}[args.metric]

    print(f"{args.metric + ', ' + unit:12}" + "".join(f"{e:>14}" for e in [*args.engines, "lead"]))
    leads, faults = [], 0
    for workload in args.workloads:
        laps = [(e, lap(e, workload, args)) for _ in range(args.rounds) for e in args.engines]
        finished = [(e, result) for e, result in laps if result]
        faults += len(laps) - len(finished)
        best: dict[str, float] = {}
        for engine, result in finished:
            best[engine] = min(best.get(engine, math.inf), result[args.metric] * factor)
            if not agree(finished[0][1]["losses"], result["losses"]):
                faults += 1
                print(f"{workload}: {engine} gives {result['losses']}, {finished[0][0]} {finished[0][1]['losses']}")
            if args.json:
                with args.json.open("a") as out:
                    out.write(json.dumps({"workload": workload, "engine": engine, **result}) + "\n")
        row = f"{workload:12}" + "".join(f"{best.get(e, math.nan):14.1f}" for e in args.engines)
        if "graphmill" in best and len(best) > 1:
            leads.append(min(v for e, v in best.items() if e != "graphmill") / best["graphmill"])
            row += f"{leads[-1]:13.2f}x"
        print(row, flush=True)
    lead, least = geometric_mean(leads) if leads else 0.0, min(leads, default=0.0)
    print(f"lead {lead:.2f}x (geometric mean), least {least:.2f}x, {faults} failed or disagreed")
    return 1 if faults or lead < args.at_least or least < args.each_at_least else 0


if __name__ == "__main__":
    sys.exit(main())
