"""Ctrl-C, closing and exiting, while runs are under way that would never end."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphmill.v1 as tf

Dataset = tf.data.Dataset
PATIENCE = 60
NEVER = 10**15


def first_of(dataset):
    return dataset.make_one_shot_iterator().get_next()


def forever():
    return tf.while_loop(lambda x: x > 0, lambda x: x * 1.0, [1.0])


def zeros():
    return Dataset.from_tensors(0).repeat()


ENDLESS = {
    "loop": forever,
    "loop of callbacks": lambda: tf.while_loop(
        lambda x: x > 0, lambda x: tf.py_func(abs, [x], tf.int32), [1], [tf.TensorShape(None)]
    ),
    "dequeue": lambda: tf.FIFOQueue(1, tf.int32).dequeue(),
    "enqueue": lambda: tf.FIFOQueue(1, tf.int32, shapes=[[]]).enqueue_many([[1, 2]]),
    "reader": lambda: tf.TextLineReader().read(tf.FIFOQueue(1, tf.string)),
    "filter": lambda: first_of(zeros().filter(lambda x: x > 0)),
    "skip": lambda: first_of(zeros().skip(NEVER)),
    "shard": lambda: first_of(zeros().shard(NEVER, NEVER - 1)),
    "reduce": lambda: zeros().reduce(0, tf.add),
    "flat_map": lambda: first_of(zeros().flat_map(lambda _: Dataset.range(0))),
    "prefetch": lambda: first_of(zeros().filter(lambda x: x > 0).prefetch(1)),
    "parallel map": lambda: first_of(zeros().map(lambda _: forever(), 2)),
    "ignore_errors": lambda: first_of(zeros().map(lambda _: forever()).apply(tf.data.experimental.ignore_errors())),
}


def once_begun(name, action):
    with tf.control_dependencies([tf.py_func(action, [], [])]):
        return ENDLESS[name]()


@pytest.fixture
def ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, usual)


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_run_and_the_session_goes_on(name, ctrl_c):
    count = tf.Variable(0)
    with tf.Session() as session:
        session.run(count.initializer)
        for expected in (1, 2):
            # The signal must stop the run whenever it comes. The delay only makes a late one likely.
            endless = once_begun(name, threading.Timer(0.03, ctrl_c).start)
            with pytest.raises(KeyboardInterrupt):
                session.run(endless)
            assert session.run(count.assign_add(1)) == expected


def test_ctrl_c_in_a_callback_that_waits(ctrl_c):
    with tf.Session() as session:
        with pytest.raises(KeyboardInterrupt):
            session.run(tf.py_func(lambda: ctrl_c() or threading.Event().wait(PATIENCE), [], []))
        assert session.run(tf.py_func(abs, [-1], tf.int32)) == 1


def test_an_interrupted_wait_for_a_dataset_loses_no_element(ctrl_c):
    may_go_on = threading.Event()

    def generate():
        yield 0
        ctrl_c()
        may_go_on.wait(PATIENCE)
        yield 1

    element = first_of(Dataset.from_generator(generate, tf.int32).batch(2).prefetch(1))
    with tf.Session() as session:
        with pytest.raises(KeyboardInterrupt):
            session.run(element)
        may_go_on.set()
        assert session.run(element).tolist() == [0, 1]


def test_closing_cancels_the_runs_of_other_threads():
    begun = threading.Semaphore(0)
    fetches = [once_begun(name, begun.release) for name in ENDLESS]
    with ThreadPoolExecutor(len(fetches)) as pool, tf.Session() as session:
        runs = [pool.submit(session.run, fetch) for fetch in fetches]
        assert all(begun.acquire(timeout=PATIENCE) for _ in runs)
    assert [type(run.exception()) for run in runs] == [tf.errors.CancelledError] * len(runs)


def test_closing_amid_training_steps_gives_only_the_errors_of_a_closed_session():
    weights = tf.Variable(tf.ones([64, 64]), use_resource=True)
    step = tf.train.AdamOptimizer().minimize(
        tf.reduce_sum(first_of(Dataset.from_tensors(tf.ones([64, 64])).repeat().prefetch(1)) @ weights)
    )
    initializer = tf.global_variables_initializer()

    def train(session, has_stepped):
        while True:
            session.run(step)
            has_stepped.release()

    with ThreadPoolExecutor(3) as pool:
        for _ in range(20):
            has_stepped = threading.Semaphore(0)
            with tf.Session() as session:
                session.run(initializer)
                runs = [pool.submit(train, session, has_stepped) for _ in range(3)]
                assert all(has_stepped.acquire(timeout=PATIENCE) for _ in range(5))
            for run in runs:
                assert isinstance(run.exception(), (tf.errors.CancelledError, RuntimeError)), run.exception()


BUSY_PROGRAM = """
import itertools, os, signal, sys, threading
import graphmill.v1 as tf

numbers = tf.data.Dataset.from_generator(itertools.count, tf.float32, []).map(tf.sqrt, 2).prefetch(10**6)
batch = tf.train.batch([numbers.make_one_shot_iterator().get_next()], 4, num_threads=2, capacity=10**6)
summary = tf.summary.scalar("mean", tf.reduce_mean(batch))
session, writer, has_written = tf.Session(), tf.summary.FileWriter("."), threading.Event()

def write_summaries():
    while True:
        writer.add_summary(session.run(summary))
        has_written.set()

tf.train.start_queue_runners(session, tf.train.Coordinator())
threading.Thread(target=write_summaries, daemon=True).start()
has_written.wait()
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


@pytest.mark.parametrize(
    ("ending", "status", "last_words"),
    [
        ("", 0, []),
        ("sys.exit(3)", 3, []),
        ("raise KeyError(1)", 1, ["KeyError: 1"]),
        ("os.kill(os.getpid(), signal.SIGINT); threading.Event().wait()", -signal.SIGINT, ["KeyboardInterrupt"]),
    ],
)
def test_a_program_exits_with_its_own_status_while_threads_are_busy(ending, status, last_words, tmp_path):
    command = [sys.executable, "-c", BUSY_PROGRAM + ending]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1:]) == (status, last_words), done.stderr
    assert len(list(tf.train.summary_iterator(*tmp_path.iterdir()))) > 1


# The C library's own exit handlers run when Python is gone. This one sleeps, while a thread is still in its loop.
LATE_CALLBACK_PROGRAM = """
import ctypes, threading
import graphmill.v1 as tf

libc, has_begun = ctypes.CDLL(None), threading.Event()
libc.__cxa_atexit(libc.sleep, ctypes.c_void_p(3), ctypes.c_void_p(1))  # With no owner, TSan drops the argument.
starving = tf.FIFOQueue(1, tf.int32)
with tf.control_dependencies([tf.py_func(has_begun.set, [], [])]):
    element = starving.dequeue()
threading.Thread(target=tf.Session().run, args=[element], daemon=True).start()
has_begun.wait()
"""


def test_a_thread_that_wants_python_after_its_end_does_not_crash_the_exit():
    command = [sys.executable, "-c", LATE_CALLBACK_PROGRAM]
    assert subprocess.run(command, timeout=PATIENCE, check=False).returncode == 0
