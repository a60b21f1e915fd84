"""Checks every collective on three ranks, in one job, since starting one takes a second."""

import tempfile

import horovod.tensorflow as hvd
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from graphmill import _core

with pytest.raises(ValueError, match=r"call hvd\.init"):
    hvd.rank()
hvd.init()
rank = hvd.rank()
assert (hvd.size(), hvd.local_size(), hvd.local_rank()) == (3, 3, rank)
assert hvd.mpi_threads_supported()


def check_sums(run):
    for dtype in (np.int32, np.int64, np.float16, np.float32, np.float64):
        base = np.arange(35, dtype=dtype).reshape(5, 7)
        total = run(hvd.allreduce(base * dtype(rank + 1), average=False))
        assert total.dtype == dtype
        assert_array_equal(total, 6 * base)
    assert run([hvd.allreduce(float(rank)), hvd.allreduce(rank, op=hvd.Sum)]) == [1, 3]
    with pytest.raises(ValueError, match="got both"):
        hvd.allreduce(1.0, True, op=hvd.Sum)
    assert run(hvd.allreduce(tf.zeros([0, 2]))).shape == (0, 2)
    assert run(hvd.allreduce(tf.constant(1.0001), compression=hvd.Compression.fp16)) == 1
    slices = run(hvd.allreduce(tf.IndexedSlices(tf.fill([rank, 1], 3.0 * rank), tf.range(rank), tf.constant([4, 1]))))
    assert (slices.values.tolist(), slices.indices.tolist()) == ([[1], [2], [2]], [0, 0, 1])


def check_a_sum_of_several_messages(run):
    count = 2**24 + 5
    total = hvd.allreduce(tf.range(count) + rank, average=False)
    assert run(tf.reduce_all(tf.equal(total, 3 * tf.range(count) + 3)))


def check_gathering_and_broadcasting(run):
    gathered = hvd.allgather(tf.fill([rank, 2], rank))
    assert gathered.shape.as_list() == [None, 2]
    assert run(gathered).tolist() == [[1, 1], [2, 2], [2, 2]]
    assert run(hvd.allgather([rank == 1])).tolist() == [False, True, False]
    assert run(hvd.broadcast([rank, 7], 2)).tolist() == [2, 7]
    variables = [tf.Variable(np.uint8([rank] * 3)), tf.Variable(float(rank), use_resource=True)]
    run(tf.global_variables_initializer())
    run(hvd.broadcast_variables(variables[:: 1 if rank else -1], 1))
    assert [value.tolist() for value in run(variables)] == [[1, 1, 1], 1]
    with pytest.raises(tf.errors.InvalidArgumentError, match="root_rank is 3, but the job's ranks go from 0 to 2"):
        run(hvd.broadcast(1, 3))
    with pytest.raises(ValueError, match="at least 1"):
        hvd.allgather(1)


def check_gradients(run):
    """Rank r weighs the result by r + 1, so the ranks' losses together weigh it by 6."""
    x, rows = tf.ones([2]), tf.ones([rank + 1])
    assert run(tf.gradients(hvd.allreduce(x) * (rank + 1), x))[0].tolist() == [2, 2]
    assert run(tf.gradients(hvd.broadcast(x, 1) * (rank + 1), x))[0].tolist() == [6 * (rank == 1)] * 2
    gradient = run(tf.gradients(hvd.allgather(rows) * tf.range(6.0) * (rank + 1), rows))[0]
    assert gradient.tolist() == [[0], [6, 12], [18, 24, 30]][rank]


def check_that_fetches_do_not_decide_the_order(run):
    late = tf.string_to_number(tf.as_string(tf.constant(1.0) * rank))
    looped = tf.while_loop(lambda x: x < 20, lambda x: hvd.allreduce(x, average=False), [1.0])
    fetches = [hvd.allreduce(late), looped, hvd.allreduce(10.0 * rank), hvd.broadcast(rank, 2)]
    extra = [tf.summary.scalar("late", late)] if rank == 0 else []
    assert run([extra, fetches[rank:] + fetches[:rank]])[1] == np.roll([1, 27, 10, 2], -rank).tolist()


def check_disagreements(run):
    cases = [
        (hvd.allreduce(tf.ones([3, 2] if rank == 2 else [2, 3]), name="a"), r"0: .*\[2, 3\]\n  rank 2: .*\[3, 2\]"),
        (hvd.allreduce(1 if rank else 1.0, False, name="b"), r"0: .*float32\[\]\n  rank 1: .*int32\[\]"),
        (hvd.allgather(tf.ones([1, rank + 1]), name="c"), r"0: .*\[\?, 1\]\n  rank 1: .*\[\?, 2\]"),
        (hvd.broadcast(1, rank, name="d"), "'d' from rank 0\n  rank 1: .*'d' from rank 1"),
        ((hvd.allgather if rank else hvd.allreduce)([1.0], name="e"), "Allreduce 'e'\n  rank 1: HorovodAllgather"),
    ]
    for tensor, message in cases:
        with pytest.raises(tf.errors.FailedPreconditionError, match=message):
            run(tensor)
    weights = tf.Variable(tf.ones([rank + 1]), name="weights")
    step = hvd.DistributedOptimizer(tf.train.GradientDescentOptimizer(1)).minimize(tf.reduce_sum(weights))
    run(weights.initializer)
    with pytest.raises(tf.errors.FailedPreconditionError, match=r"the gradient for 'weights:0' of float32\[2\]"):
        run(step)
    assert run(weights).tolist() == [1] * (rank + 1)
    assert run(hvd.allreduce(1, average=False)) == 3


def check_the_optimizer(run):
    dense = [tf.Variable(tf.ones([32])) for _ in range(10)]
    tables, unused = [tf.Variable(tf.ones([4, 8])) for _ in range(2)], tf.Variable(0.0)
    loss = rank * (tf.reduce_sum(dense) + sum(tf.reduce_sum(tf.gather(table, [rank])) for table in tables))
    run(tf.global_variables_initializer())
    for options, traffic in [
        ({}, (10 * 128 + 2 * (32 + 4), 2)),
        ({"sparse_as_dense": True}, (12 * 128, 1)),
        ({"sparse_as_dense": True, "compression": hvd.Compression.fp16}, (12 * 64, 1)),
    ]:
        optimizer = hvd.DistributedOptimizer(tf.train.AdamOptimizer(), **options)
        pairs = optimizer.compute_gradients(loss, tf.trainable_variables()[:: 1 if rank else -1])
        gradients = {variable: gradient for gradient, variable in pairs}
        assert gradients[unused] is None
        assert isinstance(gradients[tables[0]], tf.IndexedSlices) == (not options)
        before = _core.job_traffic()
        means = run([tf.convert_to_tensor(gradients[variable]) for variable in (dense[3], tables[1])])
        assert tuple(np.subtract(_core.job_traffic(), before)) == traffic
        assert_array_equal(means[0], np.ones(32))
        assert_allclose(means[1][:, 0], [0, 1 / 3, 2 / 3, 0])
    summing = hvd.DistributedOptimizer(tf.train.AdamOptimizer(), op=hvd.Sum)
    assert_array_equal(run(summing.compute_gradients(loss, dense)[0][0]), np.full(32, 3))
    optimizer.apply_gradients(pairs)
    assert optimizer.get_slot_names() == ["m", "v"]
    assert optimizer.get_slot(dense[0], "m") in optimizer.variables()


def check_an_estimator(run):
    def model(features, mode):
        loss = tf.square(tf.get_variable("x", initializer=float(rank)) - features)
        optimizer = hvd.DistributedOptimizer(tf.train.GradientDescentOptimizer(0.25))
        return tf.estimator.EstimatorSpec(
            mode, loss=loss, train_op=optimizer.minimize(loss, tf.train.get_global_step())
        )

    with tempfile.TemporaryDirectory() as folder:
        estimator = tf.estimator.Estimator(model, folder)
        estimator.train(lambda: tf.constant(4.0 * rank), [hvd.BroadcastGlobalVariablesHook(0)], steps=2)
        assert estimator.get_variable_value("x") == 3  # It halves the way from 0 to the mean, 4, twice.


for name, check in list(globals().items()):
    if name.startswith("check_"):
        with tf.Graph().as_default(), tf.Session() as session:
            check(session.run)

if rank != 1:
    with pytest.raises(tf.errors.UnknownError, match="rank 1 has ended"):
        tf.Session().run(hvd.allreduce(1.0))
hvd.shutdown()
print("checked")
