"""Runs a loop at two lengths, to show that its memory is constant, and that with a gradient its cost is linear."""

import argparse
import math
import resource
import sys
import time

import engines

LENGTHS = (1_000_000, 10_000_000)
REPEATS = 3
RATE, OFFSET = 1 - 1e-7, 1e-3


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(length, with_gradient):
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    count, rate = tf.placeholder(tf.int32, []), tf.placeholder(tf.float64, [4])
    start = tf.zeros([4], tf.float64)
    end = tf.while_loop(lambda _: True, lambda x: x * rate + OFFSET, [start], maximum_iterations=count)
    # The gradient by the rate needs every iteration's x.
    fetch = tf.gradients(end, rate)[0] if with_gradient else end
    seconds = []
    with tf.Session() as session:
        session.run(fetch, {count: 100, rate: [RATE] * 4})
        before = peak_megabytes()
        for _ in range(REPEATS):
            started = time.process_time()  # The loop runs on one thread, so other work on the machine need not count.
            result = session.run(fetch, {count: length, rate: [RATE] * 4})
            seconds.append(time.process_time() - started)
    total = (1 - RATE**length) / (1 - RATE)
    slope = (total - length * RATE ** (length - 1)) / (1 - RATE)
    assert math.isclose(result[0], OFFSET * (slope if with_gradient else total), rel_tol=1e-6)
    return {"seconds": min(seconds), "peak MB": peak_megabytes(), "added MB": peak_megabytes() - before}


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    for title, with_gradient in (("no gradient", False), ("gradient", True)):
        short, long = (engines.measure(engines.GRAPHMILL, "long_loops", length, with_gradient) for length in LENGTHS)
        print(f"{title:12}{LENGTHS[0]:>12,}{LENGTHS[1]:>12,}{'ratio':>10}")
        for figure in short:
            ratio = f"{long[figure] / short[figure]:9.1f}x" if short[figure] else ""
            print(f"  {figure:10}{short[figure]:12.3f}{long[figure]:12.3f}{ratio}")


if __name__ == "__main__":
    main()
