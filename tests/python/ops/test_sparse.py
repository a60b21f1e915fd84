import numpy as np
import pytest
import scipy.sparse
import scipy.special

import graphmill.v1 as tf
from op_case import FLOATS, OpCase, Rejects, check_rows, normal, uniform

INDICES = np.array([[2, 1], [0, 2], [0, 0], [2, 3]])
OTHER_INDICES = np.array([[0, 2], [1, 1]])
SHAPE = (3, 4)
REALS = [np.float32, np.float64]
INEXACT = [*FLOATS, np.complex128]
INVALID = tf.errors.InvalidArgumentError


def sparse(values, indices=INDICES):
    return tf.SparseTensor(indices, values, SHAPE)


def dense(values, indices=INDICES, filler=0):
    result = np.full(SHAPE, filler, values.dtype)
    result[tuple(indices.T)] = values
    return result


def to_dense(x):
    return tf.sparse.to_dense(tf.sparse.reorder(x))


def at_entries(matrix):
    return np.broadcast_to(matrix, SHAPE)[tuple(INDICES.T)]


def adjoint_if(flag, matrix):
    return matrix.conj().T if flag else matrix


def matmul_row(adjoint_a, adjoint_b):
    inner = SHAPE[0 if adjoint_a else 1]
    return OpCase(
        lambda v, b: tf.sparse.matmul(sparse(v), b, adjoint_a, adjoint_b),
        reference=lambda v, b: adjoint_if(adjoint_a, dense(v)) @ adjoint_if(adjoint_b, b),
        dtypes=[*INEXACT, np.int32],
        samples=[(normal(4), normal(n, inner) if adjoint_b else normal(inner, n)) for n in (0, 2)],
        rejects=[Rejects((normal(4), normal(5, 5)), ValueError, f"a has {inner} .* but b has 5")],
        name=f"matmul_{adjoint_a}_{adjoint_b}",
    )


def row(name, function, reference, samples, dtypes=REALS, **options):
    return OpCase(function, reference=reference, dtypes=dtypes, samples=samples, name=name, **options)


test_sparse = check_rows(
    [
        *(matmul_row(adjoint_a, adjoint_b) for adjoint_a in (False, True) for adjoint_b in (False, True)),
        row("reorder", lambda v: to_dense(sparse(v)), dense, [normal(4)]),
        row("transpose", lambda v: to_dense(tf.sparse.transpose(sparse(v))), lambda v: dense(v).T, [normal(4)]),
        row(
            "slice",
            lambda v: to_dense(tf.sparse.slice(sparse(v), [0, 1], [9, 2])),
            lambda v: dense(v)[:, 1:3],
            [normal(4)],
            dynamic_shape=True,
        ),
        row(
            "add",
            lambda v, w: to_dense(tf.sparse.add(sparse(v), sparse(w, OTHER_INDICES))),
            lambda v, w: dense(v) + dense(w, OTHER_INDICES),
            [(normal(4), normal(2))],
            INEXACT,
        ),
        row(
            "add_dense",
            lambda v, b: tf.sparse.add(sparse(v), b),
            lambda v, b: dense(v) + b,
            [(normal(4), normal(*SHAPE))],
            rejects=[Rejects((normal(4), normal(3, 5)), ValueError, "dense shape")],
        ),
        row(
            "times",
            lambda v, b: (sparse(v) * b).values,
            lambda v, b: v * at_entries(b),
            [(normal(4), normal(*shape)) for shape in [(), (4,), (3, 1), SHAPE]],
            INEXACT,
            rejects=[Rejects((normal(4), normal(3)), ValueError, "must broadcast")],
        ),
        row(
            "over",
            lambda v, b: (sparse(v) / b).values,
            lambda v, b: v / at_entries(b),
            [(normal(4), uniform(1, 2, 3, 1))],
        ),
        row(
            "reduce_sum",
            lambda v: tf.sparse.reduce_sum(sparse(v), -1),
            lambda v: dense(v).sum(-1),
            [normal(4)],
            INEXACT,
        ),
        row("reduce_all", lambda v: tf.sparse.reduce_sum(sparse(v)), np.sum, [normal(4)]),
        row(
            "softmax",
            lambda v: tf.sparse.softmax(sparse(v)).values,
            lambda v: at_entries(scipy.special.softmax(dense(v, filler=-np.inf), axis=1)),
            [normal(4)],
        ),
        row(
            "fill_empty_rows",
            lambda v, filler: tf.sparse.fill_empty_rows(sparse(v), filler)[0].values,
            lambda v, filler: np.array([v[1], v[2], filler, v[0], v[3]]),
            [(normal(4), normal())],
            dynamic_shape=True,
        ),
    ]
)


@pytest.mark.parametrize("order", ["rows", "columns", "none", "nearly"])
@pytest.mark.parametrize("dtype", REALS)
def test_large_products_in_every_order_and_width(order, dtype):
    rng = np.random.RandomState(0)
    rows, columns = np.sort(rng.randint(0, 300, 9000)), rng.randint(0, 200, 9000)
    values = rng.randint(-4, 5, 9000).astype(dtype)  # Whole numbers add up exactly in any order.
    shuffle = {"columns": np.argsort(columns), "none": rng.permutation(9000)}.get(order, np.arange(9000))
    if order == "nearly":
        shuffle[[1, -2]] = shuffle[[-2, 1]]
    a = tf.SparseTensor(np.stack([rows, columns], 1)[shuffle], values[shuffle], [300, 200])
    b = tf.placeholder(dtype)
    matrix = scipy.sparse.coo_matrix((values, (rows, columns)), (300, 200))
    with tf.Session() as sess:
        for adjoint in (False, True):
            product = tf.sparse.matmul(a, b, adjoint_a=adjoint)
            for width in (1, 7, 16, 247, 1400):  # The last outgrows the cache.
                fed = rng.randint(-4, 5, (300 if adjoint else 200, width)).astype(dtype)
                np.testing.assert_array_equal(sess.run(product, {b: fed}), adjoint_if(adjoint, matrix) @ fed)


@pytest.mark.parametrize("bad_row", [-1, 3, 2**63 - 1, -(2**63)])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.sparse.matmul(x, tf.ones([4, 2])),
        lambda x: tf.sparse.matmul(x, tf.ones([3, 2]), adjoint_a=True),
        lambda x: tf.sparse.add(x, x),
        lambda x: tf.sparse.add(x, tf.ones(SHAPE)),
        lambda x: tf.sparse.concat(0, [x, x]),
        lambda x: tf.sparse.fill_empty_rows(x, 0.0),
        lambda x: tf.sparse.reduce_max(x, 1),
        lambda x: tf.sparse.reshape(x, [-1]),
        lambda x: tf.sparse.slice(x, [1, 1], [1, 1]),
        lambda x: tf.sparse.split(sp_input=x, num_split=2, axis=0),
        lambda x: tf.edit_distance(x, x),
        lambda x: x * tf.ones(SHAPE),
        tf.sparse.softmax,
    ],
)
def test_an_index_out_of_range_is_named(function, bad_row):
    x = tf.sparse_placeholder(tf.float32)
    with tf.Session() as sess, pytest.raises(INVALID, match=f"{bad_row}.*axis 0 has size 3"):
        sess.run(function(x), {x: ([[0, 0], [bad_row, 1]], [1, 2], SHAPE)})
