"""Times a loop that builds and runs a new assign on every step, against itself and against TensorFlow 2."""

import statistics
import time

import engines

STEPS = 5000
COMPARED_STEP = 1000
# Step 1,000 is taken as the median of this many steps that end there.
COMPARED_WINDOW = 50


def measure(steps):
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    variable = tf.Variable(0.0)
    times = []
    with tf.Session() as session:
        session.run(variable.initializer)
        for step in range(steps):
            start = time.perf_counter()
            value = session.run(tf.assign(variable, float(step)))
            times.append(time.perf_counter() - start)
            assert value == step
    return times


def main():
    peer = engines.peer_command(__doc__)
    times = engines.measure(engines.GRAPHMILL, "growing_graph", STEPS)
    first, last = statistics.mean(times[:500]), statistics.mean(times[-500:])
    print(f"first 500 steps {first * 1e6:.0f} us each, last 500 {last * 1e6:.0f} us, ratio {last / first:.2f}x")
    window = slice(COMPARED_STEP - COMPARED_WINDOW, COMPARED_STEP)
    ours = statistics.median(times[window])
    peers = statistics.median(engines.measure(peer, "growing_graph", COMPARED_STEP)[window])
    lead = peers / ours
    print(f"step {COMPARED_STEP}: graphmill {ours * 1e3:.3f} ms, TensorFlow {peers * 1e3:.1f} ms, lead {lead:.0f}x")


if __name__ == "__main__":
    main()
