"""The threads of input pipelines: that they overlap, and that no way of leaving them hangs or crashes."""

import gc
import itertools
import subprocess
import sys
import threading

import pytest

import graphmill.v1 as tf

Dataset = tf.data.Dataset
PATIENCE = 60


def test_parallel_calls_overlap_and_keep_their_order():
    together = threading.Barrier(3, timeout=PATIENCE)

    def meet(x):
        together.wait()
        return x

    dataset = Dataset.range(9).map(lambda x: tf.py_func(meet, [x], tf.int64), num_parallel_calls=3).batch(9)
    with tf.Session() as session:
        assert session.run(dataset.make_one_shot_iterator().get_next()).tolist() == list(range(9))


def test_threads_that_share_an_iterator_get_each_element_once():
    element = Dataset.range(2000).map(tf.identity, 2).prefetch(3).make_one_shot_iterator().get_next()
    taken = []
    with tf.Session() as session:
        threads = [
            threading.Thread(target=lambda: taken.extend([session.run(element) for _ in range(500)])) for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert sorted(taken) == list(range(2000))


@pytest.mark.parametrize("ending", ["close", "drop", "initialize"])
def test_a_generator_is_finished_with_its_pass(ending):
    finished = threading.Event()

    def count():
        try:
            yield from itertools.count()
        finally:
            finished.set()

    iterator = Dataset.from_generator(count, tf.int64).map(tf.square, 2).prefetch(2).make_initializable_iterator()
    session = tf.Session()
    session.run(iterator.initializer)
    assert session.run(iterator.get_next()) == 0
    if ending == "close":
        session.close()
    elif ending == "initialize":
        session.run(iterator.initializer)
    else:
        del session
        gc.collect()
    assert finished.wait(PATIENCE)


@pytest.mark.parametrize("ahead", [0, 1])
def test_a_timeout_stops_a_pipeline_that_never_gives_an_element(ahead):
    nothing = (
        Dataset.range(2).repeat().filter(lambda x: x < 0).prefetch(ahead).apply(tf.data.experimental.ignore_errors())
    )
    with tf.Session() as session, pytest.raises(tf.errors.DeadlineExceededError):
        session.run(nothing.make_one_shot_iterator().get_next(), options=tf.RunOptions(timeout_in_ms=30))


PROLOGUE = """
import itertools, os, signal, threading, time
import graphmill.v1 as tf
def pipeline(generator):
    dataset = tf.data.Dataset.from_generator(generator, tf.int64)
    dataset = dataset.map(lambda x: tf.py_func(lambda x: x, [x], tf.int64), 4).prefetch(10**9)
    return dataset.make_one_shot_iterator().get_next()
"""
EXITS = {
    "busy threads and a daemon that reads": """
element, session = pipeline(itertools.count), tf.Session()
session.run(element)
threading.Thread(target=lambda: [session.run(element) for _ in itertools.count()], daemon=True).start()
""",
    "Ctrl-C while a generator is stuck": """
def stuck():
    os.kill(os.getpid(), signal.SIGINT)
    yield time.sleep(1000)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with tf.Session() as session:
        session.run(pipeline(stuck))
except KeyboardInterrupt:
    pass
""",
}


@pytest.mark.parametrize("name", EXITS)
def test_python_exits_cleanly(name):
    process = subprocess.run(
        [sys.executable, "-c", PROLOGUE + EXITS[name]], capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert (process.returncode, process.stderr) == (0, "")
