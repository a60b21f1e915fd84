"""Errors that arise on the GPU, and its memory."""

import numpy as np
import pytest

import graphmill.v1 as tf
from gpu_sessions import counting, cpu_session, fed, quarters, run_program
from graphmill import _core

GOOD = np.arange(1, 301) % 7 + 1


def with_faults(value):
    spoiled = GOOD.copy()
    spoiled[[40, 290]] = value
    return spoiled


@pytest.mark.parametrize(
    ("use", "bad"),
    [
        (lambda x: tf.gather(tf.range(8, dtype=tf.int64), x), 8),
        (lambda x: tf.gather(tf.range(8, dtype=tf.int64), x), -1),
        (lambda x: tf.unsorted_segment_sum(x, x, 8), 2**40),
        (lambda x: 100 // x, 0),
        (lambda x: 100 % tf.cast(x, tf.int32), 0),
        (lambda x: 2**x, -3),
        (lambda x: tf.scatter_div(tf.Variable(tf.ones([300], tf.int64)), tf.range(300), x), 0),
        (lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=x, logits=tf.zeros([300, 8])), 9),
    ],
)
def test_a_fault_reads_as_on_the_cpu_and_the_session_goes_on(use, bad):
    x = tf.placeholder(tf.int64, [300])
    y = use(x)
    outcomes = []
    for session in (cpu_session(), tf.Session()):
        with session:
            session.run(tf.global_variables_initializer())
            for _ in range(3):  # So the fault arises in a replay.
                session.run(y, {x: GOOD})
            with pytest.raises(tf.errors.InvalidArgumentError) as caught:
                session.run(y, {x: with_faults(bad)})
            outcomes.append((caught.value.message, session.run(y, {x: GOOD})))
    assert outcomes[1][0] == outcomes[0][0]
    np.testing.assert_allclose(outcomes[1][1], outcomes[0][1], rtol=1e-6)


@pytest.mark.parametrize("update", [lambda v, rows: v + rows, lambda v, rows: tf.matmul(rows, rows)])
def test_a_failed_step_changes_no_variable(update):
    weights = tf.Variable(quarters(4, 4))
    indices = tf.placeholder(tf.int32, [4])
    step = tf.assign(weights, update(weights, tf.gather(quarters(6, 4, seed=1), indices))).op
    with tf.Session() as session:
        session.run(weights.initializer)
        for _ in range(3):
            session.run(step, {indices: [0, 1, 2, 3]})
        before = session.run(weights)
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"indices\[2\] = 6"):
            session.run(step, {indices: [3, 4, 6, 5]})
        np.testing.assert_array_equal(session.run(weights), before)


@pytest.mark.parametrize("update", [lambda v, x: v // x, lambda v, x: v + 100 // x])
def test_a_division_by_zero_changes_no_variable(update):
    counts, x = tf.Variable(GOOD), tf.placeholder(tf.int64, [300])
    with tf.Session() as session:
        session.run(counts.initializer)
        with pytest.raises(tf.errors.InvalidArgumentError, match="division by zero"):
            session.run(tf.assign(counts, update(counts, x)).op, {x: with_faults(0)})
        np.testing.assert_array_equal(session.run(counts), GOOD)


def test_running_out_of_memory_names_the_largest_tensors():
    weights = tf.Variable(quarters(1000), name="weights")
    rows = tf.placeholder(tf.int32, [])
    outer = tf.multiply(tf.to_float(tf.range(rows))[:, None], weights, name="outer")
    step = tf.assign_add(weights, tf.cumsum(outer, name="running")[-1]).op
    too_many = _core.list_gpus()[0].memory_bytes // 4000 + 1
    with tf.Session() as session:
        session.run(weights.initializer)
        with pytest.raises(tf.errors.ResourceExhaustedError, match="out of memory on the GPU") as caught:
            session.run(step, {rows: too_many})
        listed = caught.value.message.partition("The largest tensors")[2]
        assert f"{too_many * 4000} bytes: float32[{too_many}, 1000] in Mul 'outer'" in listed
        assert "outer = tf.multiply(" in listed
        assert listed.index("'running'") < listed.index("4000 bytes: float32[1000] in VariableV2 'weights'")
        session.run(step, {rows: 3})
        np.testing.assert_array_equal(session.run(weights), 4 * quarters(1000))


def test_memory_stays_level_and_a_closed_session_holds_none():
    feeds = {}
    weights = tf.Variable(quarters(8, 8))
    x = tf.placeholder(tf.float32, [None, 8])
    step = tf.assign_sub(weights, tf.matmul(x, x, transpose_a=True) * fed(feeds, np.float32(0.5)))
    with tf.Session() as session:  # cuBLAS takes its workspace.
        session.run(weights.initializer)
        session.run(step, {x: quarters(3, 8), **feeds})
    with counting() as over_all, tf.Session() as session:
        session.run(weights.initializer)
        for _ in range(2):
            with counting() as over_a_pass:
                for rows in range(1, 20):
                    session.run(step, {x: quarters(rows, 8), **feeds})
        assert over_a_pass["bytes_in_use"] == over_a_pass["compilations"] == 0
    assert over_all["bytes_in_use"] == 0


def test_all_shapes_share_one_copy_of_a_frozen_weight():
    x = tf.placeholder(tf.float32, [None, 1])
    weights = quarters(1, 50_000)
    y = tf.reduce_sum(x * weights)
    with tf.Session() as session, counting() as growth:
        for rows in range(1, 5):
            assert session.run(y, {x: np.ones([rows, 1])}) == rows * weights.sum()
    assert weights.nbytes <= growth["bytes_in_use"] < 2 * weights.nbytes


def test_check_numerics_finds_the_op():
    done = run_program(
        "x = tf.placeholder(tf.float32, [3])\n"
        "tf.Session().run(tf.reduce_sum(tf.log(x - 2, name='culprit') * 2), {x: [3, 1, 4]})",
        "--check-numerics",
    )
    assert done.returncode == 1
    assert "Log 'culprit'" in done.stderr
