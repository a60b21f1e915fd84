"""Waiting on queues: what ends a wait, what a run does first, and what it says when nobody fills the queue."""

import subprocess
import sys
import threading
import time
import warnings

import numpy as np
import pytest

import graphmill
import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op

BRIEFLY = tf.RunOptions(timeout_in_ms=30)


@pytest.fixture
def sess():
    with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=20_000)) as session:
        yield session


def numbers(capacity):
    return tf.FIFOQueue(capacity, tf.int32, [[]])


def in_thread(action):
    """Returns a function that joins the thread, and gives its result or its exception."""
    outcome = []

    def attempt():
        try:
            outcome.append(action())
        except tf.OpError as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt)
    thread.start()
    return lambda: thread.join() or outcome[0]


def wait_for_size(sess, queue, size):
    measure = queue.size()
    while sess.run(measure) != size:
        time.sleep(0.001)


@pytest.mark.parametrize("dequeue_is_older", [False, True])
@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("is_awaited", [False, True])
def test_one_run_gives_and_takes(sess, dequeue_is_older, is_full, is_awaited):
    queue = numbers(1)
    older = queue.dequeue()
    give = queue.enqueue(2)
    take = older if dequeue_is_older else queue.dequeue()
    if is_full:
        sess.run(queue.enqueue(1))
    if is_awaited:
        with tf.control_dependencies([give]):
            give = tf.constant(0) + 1
    assert sess.run([take, give])[0] == (1 if is_full else 2)
    assert sess.run(queue.size()) == int(is_full)


def test_a_batch_larger_than_the_queue_passes_through_it(sess):
    queue = numbers(2)
    assert list(sess.run([queue.dequeue_many(5), queue.enqueue_many([np.arange(5, dtype=np.int32)])])[0]) == [*range(5)]


def test_a_chain_of_queues_runs_from_its_source(sess):
    queues = [numbers(1) for _ in range(4)]
    taken = [queue.dequeue() for queue in reversed(queues)][::-1]
    moves = [queue.enqueue(value + 1) for queue, value in zip(queues, [tf.constant(0), *taken])]
    assert sess.run([taken[-1], moves])[0] == 4


def test_loops_and_branches_take_what_the_run_gives(sess):
    queue = numbers(1)
    total = tf.while_loop(lambda i, _: i < 9, lambda i, so_far: (i + 1, so_far + queue.dequeue()), [0, 0])[1]
    assert sess.run([total, queue.enqueue_many([list(range(9))])])[0] == 36

    def relay(i):
        taken = queue.dequeue()
        with tf.control_dependencies([tf.cond(i >= 0, lambda: queue.enqueue(i + 1), tf.no_op)]):
            return tf.identity(taken)

    assert sess.run(tf.while_loop(lambda i: i < 20, relay, [0])) == 20


def test_a_queue_keeps_its_own_copy(sess):
    queue, variable, fed = tf.FIFOQueue(2, tf.int32), tf.Variable([1, 2]), tf.placeholder(tf.int32)
    array = np.array([3, 4], np.int32)
    sess.run(variable.initializer)
    sess.run(queue.enqueue(variable))
    sess.run([queue.enqueue(fed), variable.assign_add([5, 5])], {fed: array})
    array[:] = 0
    assert [list(sess.run(queue.dequeue())) for _ in range(2)] == [[1, 2], [3, 4]]


def test_a_timeout_loses_nothing_and_leaves_nothing_behind(sess):
    queue = numbers(2)
    with pytest.raises(tf.errors.DeadlineExceededError):
        sess.run(queue.enqueue_many([[1, 2, 3]]), options=BRIEFLY)
    with pytest.raises(tf.errors.DeadlineExceededError, match="holds 2 elements"):
        sess.run(queue.dequeue_many(3), options=BRIEFLY)
    assert list(sess.run(queue.dequeue_many(2))) == [1, 2]
    assert sess.run(queue.size()) == 0


@pytest.mark.parametrize("cancels", [False, True])
def test_closing_lets_a_waiting_enqueue_finish_unless_it_cancels(sess, cancels):
    queue = numbers(1)
    give = queue.enqueue_many([[1, 2]])
    outcome = in_thread(lambda: sess.run(give))
    wait_for_size(sess, queue, 1)
    sess.run(queue.close(cancels))
    assert list(sess.run(queue.dequeue_up_to(5))) == ([1] if cancels else [1, 2])
    assert isinstance(outcome(), tf.errors.CancelledError) == cancels


def test_closing_the_session_ends_a_wait(sess):
    queue = numbers(1)
    sess.run(queue.enqueue(1))
    take = queue.dequeue_many(2)
    outcome = in_thread(lambda: sess.run(take))
    wait_for_size(sess, queue, 0)
    sess.close()
    assert isinstance(outcome(), tf.errors.CancelledError)


def test_many_threads_pass_each_element_once(sess):
    queue = tf.RandomShuffleQueue(7, 3, tf.int32, [[]])
    gives = [queue.enqueue_many([tf.range(start, start + 500)]) for start in (0, 500, 1000)]
    take = queue.dequeue_many(5)
    givers = [in_thread(lambda give=give: sess.run(give)) for give in gives]
    takers = [in_thread(lambda: [sess.run(take) for _ in range(100)]) for _ in range(3)]
    assert [giver() for giver in givers] == [None] * 3
    sess.run(queue.close())
    assert sorted(np.ravel([taker() for taker in takers])) == list(range(1500))


def test_older_string_handles(sess):
    handle = apply_op("FIFOQueue", component_types=[tf.string], shapes=[[]])
    names, reader = tf.QueueBase([tf.string], [[]], None, handle), tf.ReaderBase(apply_op("IdentityReader"))
    newer = tf.FIFOQueue(1, tf.string)
    reads = [reader.read(names).value, reader.read(newer).value]
    assert sess.run([reads, names.enqueue("a"), newer.enqueue("b")])[0] == [b"a", b"b"]


def test_a_damaged_file_gives_its_sound_records_and_is_then_left(sess, tmp_path):
    paths = [tmp_path / "damaged", tmp_path / "sound"]
    for path in paths:
        with tf.python_io.TFRecordWriter(str(path)) as writer:
            writer.write(b"first")
            writer.write(b"second")
    paths[0].write_bytes(paths[0].read_bytes()[:-3])
    names = tf.FIFOQueue(2, tf.string)
    sess.run(names.enqueue_many([list(map(str, paths))]))
    read = tf.TFRecordReader().read_up_to(names, 9).values
    assert list(sess.run(read)) == [b"first"]
    with pytest.raises(tf.errors.DataLossError, match="damaged"):
        sess.run(read)
    assert list(sess.run(read)) == [b"first", b"second"]


def test_a_timeout_names_what_should_fill_the_queue(sess):
    queue = numbers(1)
    queue.enqueue(1, name="give")
    with pytest.raises(tf.errors.DeadlineExceededError, match=r"No queue runner fills it.*'give'"):
        sess.run(queue.dequeue(), options=BRIEFLY)
    with pytest.raises(tf.errors.DeadlineExceededError, match="Run its `put` first"):
        sess.run(tf.contrib.staging.StagingArea([tf.int32]).get(), options=BRIEFLY)
    with pytest.raises(tf.errors.DeadlineExceededError, match="start_queue_runners"):
        sess.run(tf.TextLineReader().read(tf.train.string_input_producer(["a"])), options=BRIEFLY)


def test_an_early_end_of_input_names_the_thread_that_failed(sess):
    batch = tf.train.batch([tf.train.range_input_producer(3, num_epochs=1).dequeue()], 2)
    coord = tf.train.Coordinator()
    tf.train.start_queue_runners(sess, coord)
    with pytest.raises(tf.errors.OutOfRangeError, match=r"(?s)fills 'input_producer' failed.*epochs"):
        sess.run(batch)
    with pytest.raises(tf.errors.FailedPreconditionError):
        coord.join()


def test_a_slow_thread_is_no_cause_for_a_warning(sess):
    queue = numbers(1)
    give = queue.enqueue(1)
    tf.train.add_queue_runner(tf.train.QueueRunner(queue, [give]))
    outcome = in_thread(lambda: time.sleep(2.3) or sess.run(give))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert sess.run(queue.dequeue()) == 1
    outcome()


def test_a_list_that_is_cut_short_warns():
    with pytest.warns(graphmill.TrapWarning, match="the rest are dropped"):
        tf.FIFOQueue(1, tf.int32).enqueue([1, 2])


def test_a_coordinator_raises_its_first_error_and_names_stragglers():
    coord, release = tf.train.Coordinator(), threading.Event()
    tf.train.LooperThread.loop(coord, None, {}.pop, ["missing"])
    with pytest.raises(KeyError):
        coord.join()
    coord.clear_stop()
    straggler = threading.Thread(target=release.wait, name="straggler")
    straggler.start()
    coord.request_stop(tf.errors.OutOfRangeError(None, None, "the end"))
    with pytest.raises(RuntimeError, match="straggler"):
        coord.join([straggler], stop_grace_period_secs=0.01)
    release.set()


ENDLESS_WAIT = """
import os, signal, warnings
import graphmill.v1 as tf

def interrupt(message, *details):
    print(message)
    os.kill(os.getpid(), signal.SIGINT)

warnings.showwarning = interrupt
sess = tf.Session()
busy = tf.train.batch([tf.py_func(lambda: 1.5, [], tf.float64)], 2, num_threads=3, capacity=10**6, shapes=[[]])
full = tf.train.range_input_producer(5)
tf.train.start_queue_runners(sess)
try:
    sess.run(tf.train.range_input_producer(5).dequeue())
except KeyboardInterrupt:
    print("interrupted")
"""


def test_an_endless_wait_warns_ends_on_ctrl_c_and_python_exits_with_threads_alive():
    result = subprocess.run([sys.executable, "-c", ENDLESS_WAIT], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    assert "once the whole input pipeline is built" in result.stdout
    assert result.stdout.endswith("interrupted\n")
