"""Times building, differentiating and running chains of 10,000 and 100,000 ops, to show that the cost is linear."""

import argparse
import math
import time

import engines

LENGTHS = (10_000, 100_000)
FACTOR, OFFSET = 0.99999, 0.001


def measure(length):
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    started = time.perf_counter()
    start = end = tf.placeholder(tf.float64, [4])
    for _ in range(length // 2):
        end = end * FACTOR + OFFSET
    built = time.perf_counter()
    (gradient,) = tf.gradients(end, start)
    differentiated = time.perf_counter()
    with tf.Session() as session:
        _, slopes = session.run([end, gradient], {start: [1, 2, 3, 4]})
    ran = time.perf_counter()
    assert math.isclose(slopes[0], FACTOR ** (length // 2), rel_tol=1e-9)
    return {
        "build": built - started,
        "gradient": differentiated - built,
        "run": ran - differentiated,
        "all": ran - started,
    }


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    short, long = (engines.measure(engines.GRAPHMILL, "long_chain", length) for length in LENGTHS)
    print(f"{'seconds':10}{LENGTHS[0]:>10,}{LENGTHS[1]:>10,}{'ratio':>10}")
    for stage in short:
        print(f"{stage:10}{short[stage]:10.3f}{long[stage]:10.3f}{long[stage] / short[stage]:9.1f}x")


if __name__ == "__main__":
    main()
