"""Where ops run, what crosses between the host and the GPU, and what replays."""

import re
import threading

import numpy as np
import pytest

import graphmill.v1 as tf
from gpu_sessions import assert_same_on_both, counting, fed, quarters


def training_step(feeds):
    x, labels = fed(feeds, quarters(16, 8)), fed(feeds, quarters(16, 3, seed=1))
    hidden = tf.layers.dense(x, 12, tf.tanh, kernel_initializer=tf.glorot_uniform_initializer(1))
    y = tf.layers.dense(tf.nn.dropout(hidden, rate=0.1, seed=3), 3, kernel_initializer=tf.glorot_uniform_initializer(2))
    loss = tf.reduce_mean(tf.square(y - labels))
    return loss, tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.get_or_create_global_step())


def warm_counts(fetches, feeds):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(4):
            session.run(fetches, feeds)
        with counting() as growth:
            session.run(fetches, feeds)
    return growth


def placements(capfd, fetches, feeds=None, **settings):
    with tf.Session(config=tf.ConfigProto(log_device_placement=True, **settings)) as session:
        session.run(tf.global_variables_initializer())
        session.run(fetches, feeds)
    return dict(
        re.findall(r"^(\S+): \(\w+\): /job:localhost/replica:0/task:0/device:(\w+):0$", capfd.readouterr().err, re.M)
    )


def test_training_follows_the_cpu():
    feeds = {}
    assert_same_on_both([training_step(feeds), tf.global_variables()], feeds, steps=6, tolerance=1e-5)


def test_a_warm_step_is_one_graph_between_its_feeds_and_its_fetch():
    feeds = {}
    growth = warm_counts(training_step(feeds), feeds)
    # The third upload is the position of the dropout's stream.
    expected = {"uploads": 3, "replays": 1, "downloads": 1, "waits": 1}
    assert {name: count for name, count in growth.items() if count} == expected


def test_the_log_says_where_each_op_ran(capfd):
    feeds = {}
    weights = tf.Variable(quarters(4, 4), name="weights")
    counter = tf.Variable(0, name="counter")
    product = tf.matmul(fed(feeds, quarters(2, 4)), weights, name="product")
    with tf.device("/cpu:0"):
        table = tf.Variable(quarters(4), name="table")
        pinned = tf.add(product, table, name="pinned")
    with tf.device("/gpu:0"):
        words = tf.tile(tf.as_string(tf.square(pinned, name="squared"), name="words"), [1, 2], name="tiled")
    places = placements(capfd, [words, tf.assign_add(counter, 1, name="count")], feeds)
    assert {places[name] for name in ("weights", "product", "squared")} == {"GPU"}
    assert {places[name] for name in ("counter", "count", "table", "pinned", "words", "tiled")} == {"CPU"}


def test_a_table_on_the_host_is_looked_up_and_updated_there(capfd):
    feeds = {}
    with tf.device("/cpu:0"):
        table = tf.Variable(quarters(2000, 8), name="table")
    loss = tf.reduce_sum(tf.square(tf.nn.embedding_lookup(table, fed(feeds, np.arange(20)), name="lookup"), "squared"))
    places = placements(capfd, tf.train.AdamOptimizer().minimize(loss), feeds)
    assert {place for name, place in places.items() if name.startswith(("lookup", "Adam/update_table"))} == {"CPU"}
    assert "GPU" in {place for name, place in places.items() if name.startswith("gradients/squared")}


def test_a_session_may_be_kept_off_the_gpu(capfd):
    with counting() as growth:
        places = placements(capfd, tf.square(tf.Variable(2.0)), device_count={"GPU": 0})
    assert set(places.values()) == {"CPU"}
    assert not any(growth.values())


def test_another_gpu_needs_soft_placement(capfd):
    with tf.device("/gpu:1"):
        y = tf.square(tf.random_uniform([3]), name="y")
    with (
        tf.Session() as session,
        pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)GPU:1.*allow_soft_placement"),
    ):
        session.run(y)
    assert placements(capfd, y, allow_soft_placement=True)["y"] == "GPU"


def test_a_loop_counts_on_the_host_and_never_waits():
    count = tf.placeholder(tf.int32)
    feeds = {count: 31}
    x = fed(feeds, quarters(4, 4))
    _, y = tf.while_loop(lambda i, _: i < count - 1, lambda i, h: (i + 1, tf.tanh(tf.matmul(h, x))), [0, x])
    growth = warm_counts(y, feeds)
    assert (growth["waits"], growth["downloads"]) == (1, 1)
    assert growth["uploads"] <= 2  # x, as the weights and as the first state.
    assert growth["replays"] == 30


@pytest.mark.parametrize("declared", [[9, 9, 5], [None, None, 5]])
def test_a_recurrent_network_keeps_its_arrays_on_the_gpu(declared):
    x, lengths = tf.placeholder(tf.float32, declared), tf.placeholder(tf.int32, declared[:1])
    feeds = {x: quarters(9, 9, 5), lengths: [9, 4, 7] * 3}
    cell = tf.nn.rnn_cell.LSTMCell(6, initializer=tf.glorot_uniform_initializer(1))
    outputs, _ = tf.nn.dynamic_rnn(cell, x, lengths, dtype=tf.float32)
    loss = tf.reduce_sum(tf.square(outputs))
    step = [loss, tf.train.GradientDescentOptimizer(0.1).minimize(loss)]
    assert_same_on_both(step, feeds, steps=4, tolerance=1e-4)
    assert warm_counts(step, feeds)["downloads"] < 9  # Fewer than one for each step in time.


def test_data_decides_loops_branches_and_shapes():
    feeds = {}
    x = fed(feeds, quarters(20))
    count, halved = tf.while_loop(lambda _, h: tf.norm(h) > 0.01, lambda i, h: (i + 1, h / 2), [0, x])
    positive = tf.boolean_mask(x, x > 0)
    chosen = tf.cond(tf.reduce_sum(x) > 0, lambda: positive * 2, lambda: positive - 1)
    sized = tf.ones([tf.reduce_sum(tf.cast(x > 0, tf.int32))]) * chosen
    grown = tf.while_loop(lambda h: tf.size(h) < 100, lambda h: tf.concat([h, h + 1], 0), [x], [tf.TensorShape([None])])
    assert_same_on_both([count, halved, sized, grown], feeds, steps=3)


def test_gradients_of_an_array_add_up_on_the_gpu():
    feeds = {}
    x = fed(feeds, quarters(3, 4))
    array = tf.TensorArray(tf.float32, 4, clear_after_read=False, element_shape=[4]).unstack(x * 2)
    loss = tf.reduce_sum(array.read(0) * array.read(0) + array.read(1) + array.read(3)) + tf.reduce_sum(array.stack())
    assert_same_on_both(tf.gradients(loss, x), feeds, steps=3)


def test_numpy_needs_no_device():
    feeds, seen = {}, []
    weights = tf.Variable(quarters(5))

    def penalty(value):
        seen.append((type(value), value.dtype))
        return value * 3

    result = tf.py_func(penalty, [weights * fed(feeds, quarters(5, seed=1))], tf.float32) + weights
    assert_same_on_both([result, tf.assign_add(weights, result).op], feeds, steps=3)
    assert set(seen) == {(np.ndarray, np.dtype("float32"))}


def test_a_dataset_reads_and_writes_variables_of_the_gpu():
    scale, total = tf.Variable(quarters(3), use_resource=True), tf.Variable(tf.zeros([3]), use_resource=True)
    dataset = tf.data.Dataset.range(5).map(lambda i: total.assign_add(tf.to_float(i) * scale) + 0)
    iterator = tf.data.make_initializable_iterator(dataset)
    element, double = iterator.get_next(), total.assign(2 * total)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(iterator.initializer)
        expected = np.zeros(3)
        for i in range(5):
            expected += i * quarters(3)
            np.testing.assert_array_equal(session.run(element), expected)
            expected *= 2
            np.testing.assert_array_equal(session.run(double), expected)


def test_a_checkpoint_passes_through_the_host(tmp_path):
    large, small = tf.Variable(tf.random_uniform([300, 300], seed=1)), tf.Variable(tf.random_uniform([3], seed=2))
    saver, update = tf.train.Saver(), [tf.assign_add(large, large).op, tf.assign_add(small, small).op]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        values = session.run([large, small])
        path = saver.save(session, str(tmp_path / "model"))
    with tf.Session() as session:
        for _ in range(2):  # Into variables that have no value, and then over their values.
            saver.restore(session, path)
            with counting() as growth:
                session.run(update)
            assert growth["uploads"] == 0
            for actual, saved in zip(session.run([large, small]), values):
                np.testing.assert_array_equal(actual, 2 * saved)


def test_a_resize_does_not_leave_the_gpu():
    feeds = {}
    y = tf.image.resize_bilinear(fed(feeds, quarters(1, 4, 4, 2)) + 1, [8, 8]) * 2
    assert_same_on_both(y, feeds, tolerance=1e-6)
    assert warm_counts(y, feeds)["downloads"] <= 2  # The result, and the record of faults.


def test_threads_share_a_session():
    total = tf.Variable(tf.zeros([100]))
    amount = tf.placeholder(tf.float32, [100])
    add = tf.assign_add(total, amount * 2 + tf.reduce_sum(amount), use_locking=True).op
    with tf.Session() as session:
        session.run(total.initializer)

        def work(number):
            for _ in range(25):
                session.run(add, {amount: np.full(100, number)})

        threads = [threading.Thread(target=work, args=[number]) for number in range(1, 5)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        np.testing.assert_array_equal(session.run(total), np.full(100, 25 * 10 * 102))


def test_a_trace_times_each_op():
    feeds = {}
    loss, train = training_step(feeds)
    metadata = tf.RunMetadata()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(4):
            session.run([loss, train], feeds, tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE), metadata)
    assert "dense/MatMul" in {node.node_name for device in metadata.step_stats.dev_stats for node in device.node_stats}
