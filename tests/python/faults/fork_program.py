"""Forks in the midst of things. test_forks.py runs one of these cases in each process."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading

import numpy as np

import graphmill.v1 as tf

Dataset = tf.data.Dataset
PATIENCE = 60
session = tf.Session()


def in_child(action):
    """The child exits as any program does, which closes and frees all that it has inherited."""
    child = os.fork()
    if child == 0:
        signal.alarm(PATIENCE)
        action()
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def in_background(action, *arguments):
    threading.Thread(target=action, args=arguments, daemon=True).start()


def refusal_of(fetch):
    try:
        for _ in range(1000):
            session.run(fetch)
    except (tf.errors.FailedPreconditionError, RuntimeError) as error:
        return str(error)
    raise AssertionError(f"{fetch} is not refused")


def use_a_new_session():
    with tf.Graph().as_default(), tf.Session() as own:
        element = Dataset.range(4).map(tf.square, 2).prefetch(1).make_one_shot_iterator().get_next()
        batch = tf.train.batch([element], 4)
        tf.train.start_queue_runners(own)
        assert own.run(batch).tolist() == [0, 1, 4, 9]


class Gate:
    """Holds the first thread that calls it."""

    def __init__(self):
        self.is_reached, self.is_open = threading.Event(), threading.Event()

    def __call__(self, value):
        if not self.is_reached.is_set():
            self.is_reached.set()
            self.is_open.wait()
        return value


def busy_threads():
    size = tf.placeholder(tf.int32, [])
    weights = tf.get_variable("weights", initializer=tf.zeros([256, 256]), use_resource=True)
    update = weights.assign_add(tf.ones([256, size]) @ tf.ones([size, 256]) / tf.cast(size, tf.float32) // 1)
    endless = tf.while_loop(lambda x: x > 0, lambda x: x * 1.0, [1.0])
    called = tf.py_func(np.negative, [size], tf.int32)
    session.run(weights.initializer)
    running = threading.Semaphore(0)

    def run_for_ever(fetch, feeds=True):
        for number in itertools.count():
            with contextlib.suppress(tf.errors.InvalidArgumentError):
                session.run(fetch, {size: 2 ** (number % 9)} if feeds else {})
            running.release()

    def check():
        before = session.run(weights)
        assert before.min() == before.max()
        assert (session.run(update, {size: 4}) == before + 1).all()
        assert session.run([called, size * 2], {size: 3}) == [-3, 6]
        use_a_new_session()
        session.close()

    for arguments in ([update], [update], [endless], [called], [called, False]):
        in_background(run_for_ever, *arguments)
    for _ in range(int(os.getenv("FORKS", "4"))):
        running.acquire()
        in_child(check)


def pool_of_workers():
    global evaluate
    x, factor = tf.placeholder(tf.float32), tf.Variable(2.0)
    total = tf.reduce_sum(tf.fill([1024, 1024], x * factor))  # Large enough for the team of threads.

    def evaluate(value):
        return session.run(total, {x: value}) / 2**20

    evaluate.__qualname__ = "evaluate"
    session.run(factor.initializer)
    assert evaluate(1) == 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(evaluate, range(4)) == [0, 2, 4, 6]


def datasets():
    gate = Gate()
    ahead = Dataset.range(99).map(tf.negative, 2).prefetch(2).make_initializable_iterator()
    unstarted = Dataset.range(99).prefetch(2).make_initializable_iterator()
    plain = Dataset.range(99).make_initializable_iterator()
    held = Dataset.range(99).map(lambda x: tf.py_func(gate, [x], tf.int64)).make_initializable_iterator()
    session.run([iterator.initializer for iterator in (ahead, unstarted, plain, held)])
    session.run([ahead.get_next(), plain.get_next()])
    in_background(session.run, held.get_next())
    gate.is_reached.wait()

    def check():
        assert session.run([plain.get_next(), unstarted.get_next()]) == [1, 0]
        for iterator in (ahead, held):
            assert "run the iterator's initializer in the child" in refusal_of(iterator.get_next())
            session.run(iterator.initializer)
            assert session.run(iterator.get_next()) == 0

    in_child(check)
    in_child(session.close)
    assert session.run(ahead.get_next()) == -1


def queues():
    number = tf.train.range_input_producer(5, shuffle=False, capacity=2).dequeue()
    names = tf.FIFOQueue(1, tf.string, shapes=[[]])
    line, give = tf.TextLineReader().read(names).value, names.enqueue(__file__)
    pairs = tf.FIFOQueue(1, tf.int32, shapes=[[]])
    tf.train.start_queue_runners(session)
    session.run(names.size())  # The parent has used it, however late the next thread starts.
    in_background(session.run, line)
    in_background(session.run, pairs.dequeue_many(3))
    session.run(pairs.enqueue_many([[1, 2]]))  # They fit only once that thread is waiting, and has taken one.
    assert session.run(number) == 0

    def check():
        assert "has too few elements. This process is a forked child" in refusal_of(number)
        assert [session.run(pairs.dequeue()) for _ in range(2)] == [1, 2]
        assert "is full. This process is a forked child" in refusal_of(give)
        assert session.run(line).decode().strip('"') == __doc__
        use_a_new_session()

    in_child(check)
    assert session.run(number) == 1


def open_files():
    records = tf.io.TFRecordWriter("records", "GZIP")
    records.write(b"before")
    events = tf.summary.FileWriter("events")
    cached = Dataset.range(3).cache("cache")
    element = cached.make_one_shot_iterator().get_next()
    assert session.run(element) == 0
    in_child(lambda: None)
    in_child(lambda: [session.run(element) for _ in range(2)] and events.add_summary(b"", 1))
    records.write(b"after")
    records.close()
    events.add_summary(b"", 2)
    with contextlib.suppress(tf.errors.OutOfRangeError):
        refusal_of(element)
    assert list(tf.io.tf_record_iterator("records", "GZIP")) == [b"before", b"after"]
    assert [event.step for event in tf.train.summary_iterator(*tf.gfile.Glob("events/*"))] == [0, 1, 2]
    assert len(list(tf.io.tf_record_iterator("cache.elements"))) == 3


def fork_as_runners_start():
    number = tf.train.range_input_producer(5).dequeue()
    for runner in tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS):
        runner.create_threads(session)

    def check():
        assert "This process is a forked child" in refusal_of(number)

    in_child(check)


def children_that_write():
    records = tf.io.TFRecordWriter("records")
    records.write(b"parent")
    events, summary = tf.summary.FileWriter("events"), tf.Summary(value=[{"tag": "long" * 5000}])

    def write():
        for step in range(500):
            events.add_summary(summary, step)
        with contextlib.suppress(tf.errors.FailedPreconditionError):
            records.write(b"child")
        records.close()

    children = [multiprocessing.get_context("fork").Process(target=write) for _ in range(2)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    records.close()
    assert list(tf.io.tf_record_iterator("records")) == [b"parent"]
    assert len(list(tf.train.summary_iterator(*tf.gfile.Glob("events/*")))) == 1001


def save_under_way():
    gate, variable = Gate(), tf.Variable(3)

    class Saver(tf.train.Saver):
        def export_meta_graph(self, *arguments, **options):
            gate(None)

    saver = Saver()
    session.run(variable.initializer)
    saving = threading.Thread(target=saver.save, args=[session, "run/parent"])
    saving.start()
    gate.is_reached.wait()
    in_child(lambda: saver.save(session, "run/child"))
    gate.is_open.set()
    saving.join()
    assert [tf.train.load_variable(f"run/{name}", "Variable") for name in ("parent", "child")] == [3, 3]


def thread_stuck_in_an_op():
    os.mkfifo("pipe")
    one = tf.constant(1)
    in_background(session.run, tf.read_file("pipe"))
    os.open("pipe", os.O_WRONLY)  # This returns once the op has opened it.

    def check():
        assert "open a new Session in the child" in refusal_of(one)
        use_a_new_session()
        session.close()

    in_child(check)
    assert session.run(one) == 1


def fork_inside_a_pipeline():
    def generate():
        with multiprocessing.get_context("fork").Pool(1) as pool:
            yield from pool.map(abs, [-1, -2])

    element = Dataset.from_generator(generate, tf.int32).batch(3).prefetch(1).make_one_shot_iterator().get_next()
    assert session.run(element).tolist() == [1, 2]


if __name__ == "__main__":
    globals()[sys.argv[1]]()
