"""Times the race's embedding workload with Adam, whose every step moves all the rows, against TensorFlow 2."""

import math
import statistics
import sys
import timeit

import engines
from race import inputs

ROUNDS = 2


def measure(steps):
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    weights, batch = inputs.load("embedding")
    users, items = (tf.Variable(table) for table in weights)
    user, liked, other = holders = [tf.placeholder(tf.int32, [None]) for _ in batch]
    margin = tf.nn.embedding_lookup(items, liked) - tf.nn.embedding_lookup(items, other)
    loss = tf.reduce_sum(tf.nn.softplus(-tf.reduce_sum(tf.nn.embedding_lookup(users, user) * margin, 1)))
    fetches, feeds = [loss, tf.train.AdamOptimizer().minimize(loss)], dict(zip(holders, batch))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        times = timeit.repeat(lambda: session.run(fetches, feeds), number=1, repeat=steps)
        return {"seconds": statistics.median(times), "loss": float(session.run(loss, feeds))}


def main():
    commands = [engines.GRAPHMILL, engines.peer_command(__doc__)]
    laps = [engines.measure(command, "embedding_adam", 50) for _ in range(ROUNDS) for command in commands]
    if not all(math.isclose(lap["loss"], laps[0]["loss"], rel_tol=1e-3) for lap in laps):
        sys.exit(f"The engines' losses disagree: {laps}")
    ours, peers = (min(lap["seconds"] for lap in laps[first::2]) for first in (0, 1))
    print(f"one step: graphmill {ours * 1e3:.2f} ms, TensorFlow {peers * 1e3:.2f} ms, lead {peers / ours:.2f}x")


if __name__ == "__main__":
    main()
