"""Times saving and restoring 500 MB, in 50 variables, against TensorFlow 2."""

import os
import sys
import tempfile
import timeit

import engines

ROUNDS = 2
REPEATS = 3
VARIABLES = 50
SHAPE = [2500, 1000]


def measure():
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    variables = [tf.Variable(tf.random_uniform(SHAPE, seed=seed)) for seed in range(1, VARIABLES + 1)]
    total = tf.add_n([tf.reduce_sum(tf.cast(variable, tf.float64)) for variable in variables])
    saver = tf.train.Saver(max_to_keep=None)
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session, tf.Session() as other:
        session.run(tf.global_variables_initializer())
        prefix, steps = os.path.join(folder, "model"), iter(range(REPEATS))
        actions = {
            "save": lambda: saver.save(session, prefix, next(steps)),
            "save over the last": lambda: saver.save(session, prefix, REPEATS - 1),
            "restore": lambda: saver.restore(other, tf.train.latest_checkpoint(folder)),
        }
        # Each starts once the disk has caught up with the one before.
        seconds = {name: min(timeit.repeat(act, os.sync, number=1, repeat=REPEATS)) for name, act in actions.items()}
        return {"seconds": seconds, "is_same": bool(session.run(total) == other.run(total))}


def main():
    commands = [engines.GRAPHMILL, engines.peer_command(__doc__)]
    laps = [engines.measure(command, "checkpoints") for _ in range(ROUNDS) for command in commands]
    if not all(lap["is_same"] for lap in laps):
        sys.exit(f"An engine restored other values than it saved: {laps}")
    for name in laps[0]["seconds"]:
        ours, peers = (min(lap["seconds"][name] for lap in laps[first::2]) for first in (0, 1))
        print(f"{name}: graphmill {ours * 1e3:.0f} ms, TensorFlow {peers * 1e3:.0f} ms, lead {peers / ours:.2f}x")


if __name__ == "__main__":
    main()
