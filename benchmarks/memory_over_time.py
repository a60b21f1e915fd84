"""Repeats steps, and the making and dropping of graphs and Sessions, and fails if memory grows. Needs glibc."""

import argparse
import contextlib
import ctypes
import gc
import itertools
import os
import sys
import tempfile

import numpy as np

import engines
import graphmill.v1 as tf

# Memory is read after each. Garbage is collected then too, or the holes that it leaves in the heap would count.
STRETCHES = 10
WARM_UP = 2  # The stretches in which bounded caches fill.
MOST_GROWTH = 1.02


def training_step():
    x, y = tf.placeholder(tf.float32, [None, 4]), tf.placeholder(tf.int32, [None])
    loss = tf.losses.sparse_softmax_cross_entropy(y, tf.layers.dense(tf.nn.dropout(x, 0.9), 3))
    return {"step": tf.train.AdamOptimizer().minimize(loss), "loss": loss}, x, y


def started_session():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def training():
    fetches, x, y = training_step()
    session = started_session()
    return lambda i: session.run(fetches, {x: np.full([2, 4], i % 7, np.float32), y: [0, i % 3]})


def strings():
    line = tf.placeholder(tf.string, [1])
    words = tf.string_split(tf.strings.regex_replace(line, "a+", "b")).values
    fetches, session = [tf.strings.reduce_join(words), tf.string_to_hash_bucket_fast(words, 9)], tf.Session()
    return lambda i: session.run(fetches, {line: [f"a line too long to be stored inline, number {i}"]})


def py_func():
    x = tf.placeholder(tf.float32)
    results, session = tf.py_func(lambda x: (x + 1, str(x.shape)), [x], [tf.float32, tf.string]), tf.Session()
    return lambda i: session.run(results, {x: [i, i]})


def queues():
    text, queue = tf.placeholder(tf.string, []), tf.RandomShuffleQueue(8, 0, tf.string, shapes=[[]])
    fetches, session = [queue.enqueue(text), queue.dequeue_many(1)], tf.Session()
    return lambda i: session.run(fetches, {text: f"a text too long to be stored inline, number {i}"})


def datasets():
    dataset = tf.data.Dataset.range(200).shuffle(8).map(tf.as_string, 2).batch(2).prefetch(2)
    iterator, session = dataset.make_initializable_iterator(), tf.Session()
    element = iterator.get_next()
    return lambda i: session.run(element if i % 100 else iterator.initializer)


def changing_shapes():
    x, size = tf.placeholder(tf.float32, [None]), tf.placeholder(tf.int32, [2])
    total, session = tf.reduce_sum(tf.tanh(x)) + tf.cast(tf.size(tf.zeros(size)), tf.float32), tf.Session()
    return lambda i: session.run(total, {x: np.ones(i % 101, np.float32), size: divmod(i, 1000)})


def failing_runs():
    index = tf.placeholder(tf.int32, [])
    faults = [tf.gather([1.0], index), tf.py_func(lambda x: {}[int(x)], [index], tf.int32), tf.placeholder(tf.bool)]
    session = tf.Session()

    def step(i):
        with contextlib.suppress(tf.OpError, ValueError):
            session.run(faults[i % 4 % 3], {index: [i] if i % 4 == 3 else i + 1})
            raise AssertionError("The run has not failed.")

    return step


def model_with_gradients(session):
    fetches, x, y = training_step()
    session.run(tf.global_variables_initializer())
    session.run(fetches, {x: np.ones([2, 4]), y: [0, 1]})


def model_with_loop(session):
    x = tf.constant([1.0, 2.0])
    session.run(tf.gradients(tf.scan(lambda a, b: tf.cond(a > b, lambda: a, lambda: a * b), x), x))


def model_with_callbacks(session):
    dataset = tf.data.Dataset.from_generator(lambda: itertools.repeat(1), tf.int32).map(tf.square).prefetch(1)
    element = dataset.make_one_shot_iterator().get_next()
    session.run(tf.py_func(lambda x: x + len(session.graph.get_operations()), [element], tf.int32, stateful=True))


def model_with_saver(session):
    session.run(tf.Variable([1.0]).initializer)
    saver = tf.train.Saver()
    saver.restore(session, saver.save(session, "model"))


def graphs_and_sessions():
    models = [model_with_gradients, model_with_loop, model_with_callbacks, model_with_saver]

    def step(i):
        with tf.Graph().as_default():
            session = tf.Session()
            models[i // 2 % len(models)](session)
        if i % 2:
            session.close()

    return step


STEPS = [training, strings, py_func, queues, datasets, changing_shapes, failing_runs]
CASES = {case.__name__: 1_000_000 for case in STEPS} | {graphs_and_sessions.__name__: 10_000}


def resident_megabytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    with open("/proc/self/statm") as figures:
        resident, from_files = map(int, figures.read().split()[1:3])
    return (resident - from_files) * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure(name, count):
    step, sizes = globals()[name](), []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for stretch in range(STRETCHES):
            for i in range(count * stretch // STRETCHES, count * (stretch + 1) // STRETCHES):
                step(i)
            sizes.append(resident_megabytes())
    return sizes[WARM_UP - 1], sizes[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of repeats")
    options = parser.parse_args()
    growing = []
    for name in options.cases:
        count = int(CASES[name] * options.scale)
        warm, last = engines.measure([sys.executable], "memory_over_time", name, count)
        print(
            f"{name:20}{count:>10,} times: {warm:7.2f} MB warm, {last:7.2f} MB at the end, {last / warm:.3f}x",
            flush=True,
        )
        if last > warm * MOST_GROWTH:
            growing.append(name)
    if growing:
        sys.exit(f"Memory grows in {', '.join(growing)}.")


if __name__ == "__main__":
    main()
