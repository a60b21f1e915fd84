"""Times a sparse matrix times a dense one, alone and with the dense one's gradient, against TensorFlow 2."""

import math
import statistics
import sys
import timeit

import numpy as np

import engines

ROUNDS = 2
# Rows, columns, entries, the dense matrix's width, and whether the entries are sorted.
CASES = {
    "Cora's features": (2708, 1433, 49216, 16, True),
    "Cora's graph": (2708, 2708, 13264, 16, True),
    "Cora's graph, 7 wide, unsorted": (2708, 2708, 13264, 7, False),
    "Pubmed's features": (19717, 500, 988031, 64, True),
    "large graph": (50000, 50000, 500000, 128, True),
    "large graph, unsorted": (50000, 50000, 500000, 128, False),
}


def median_seconds(action):
    once = min(timeit.repeat(action, number=1, repeat=2))
    return statistics.median(timeit.repeat(action, number=1, repeat=max(5, int(0.1 / once))))


def measure_case(tf, rows, columns, entries, width, is_sorted):
    random = np.random.RandomState(0)
    offsets = random.randint(rows * columns, size=entries)
    indices = np.stack(np.divmod(np.sort(offsets) if is_sorted else offsets, columns), 1)
    a = tf.sparse_placeholder(tf.float32)
    b = tf.Variable(np.float32(random.rand(columns, width)))
    feeds = {a: (indices, np.float32(random.rand(entries)), (rows, columns))}
    product = tf.sparse_tensor_dense_matmul(a, b)
    fetches = {"product": product, "gradient": tf.gradients(product, b, product)[0]}
    with tf.Session() as session:
        session.run(b.initializer)
        times = {name: median_seconds(lambda x=x: session.run(x, feeds)) for name, x in fetches.items()}
        return {**times, "total": float(session.run(fetches["gradient"], feeds).sum(dtype=np.float64))}


def measure():
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    return {name: measure_case(tf, *case) for name, case in CASES.items()}


def main():
    commands = [engines.GRAPHMILL, engines.peer_command(__doc__)]
    laps = [engines.measure(command, "sparse_matmul") for _ in range(ROUNDS) for command in commands]
    for case in CASES:
        if not all(math.isclose(lap[case]["total"], laps[0][case]["total"], rel_tol=1e-4) for lap in laps):
            sys.exit(f"The engines' results disagree for {case}.")
        for part in ("product", "gradient"):
            ours, peers = (min(lap[case][part] for lap in laps[first::2]) for first in (0, 1))
            print(
                f"{case}, {part}: graphmill {ours * 1e3:.3f} ms, TensorFlow {peers * 1e3:.3f} ms, {peers / ours:.1f}x"
            )


if __name__ == "__main__":
    main()
