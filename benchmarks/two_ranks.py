"""Trains the race's `convnet` on one MPI rank and on two, each with one thread and a batch of its own."""

import argparse
import json
import statistics
import sys
import time
from pathlib import Path

import engines

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-x", "OMP_NUM_THREADS=1"]
ON_THIS_MACHINE = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
WARM_UP_STEPS = 5


def distributed_adam(loss):
    import horovod.tensorflow as hvd
    import tensorflow as tf

    return loss, hvd.DistributedOptimizer(tf.train.AdamOptimizer(1e-4)).minimize(loss)


def run_rank(steps):
    sys.path.append(str(Path(__file__).parent / "race"))
    import horovod.tensorflow as hvd

    import tensorflow_models
    from graphmill import _core

    hvd.init()
    tensorflow_models.adam = distributed_adam
    step = tensorflow_models.prepare("convnet")
    for _ in range(WARM_UP_STEPS):
        step()
    start = time.perf_counter()
    for _ in range(steps):
        step()
    seconds = (time.perf_counter() - start) / steps
    sent, buffers = (total // (WARM_UP_STEPS + steps) for total in _core.job_traffic())
    if hvd.rank() == 0:
        print(json.dumps({"seconds": seconds, "bytes": sent, "buffers": buffers}))


def measure(ranks, steps):
    engine = [*MPIRUN, *ON_THIS_MACHINE, "-np", str(ranks), *engines.GRAPHMILL]
    return json.loads(engines.run(engine, "-c", f"import two_ranks; two_ranks.run_rank({steps})").splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=60, help="timed steps in each job")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of jobs, of which the median counts")
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        one, two = measure(1, options.steps), measure(2, options.steps)
        ratios.append(2 * one["seconds"] / two["seconds"])
        print(f"a step takes {one['seconds'] * 1e3:.1f} ms on one rank and {two['seconds'] * 1e3:.1f} ms on two")
    print(f"two ranks reach {statistics.median(ratios):.2f}x the throughput of one")
    print(f"each brings {two['bytes']:,} bytes a step, in {two['buffers']} buffer(s)")


if __name__ == "__main__":
    main()
