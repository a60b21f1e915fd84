"""Matrix products, contractions and norms."""

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import (
    COMPLEX,
    FLOATS,
    OpCase,
    Rejects,
    check_rows,
    normal,
)

DTYPES = (*FLOATS, np.int32, np.int64, *COMPLEX)
WIDE_FLOATS = (np.float32, np.float64)


def pair(a, b):
    return normal(*a), normal(*b)


def flipped(x):
    return np.swapaxes(x, -1, -2)


test_matmul = check_rows(
    [
        OpCase(
            tf.matmul,
            np.matmul,
            DTYPES,
            [pair((3, 4), (4, 5)), pair((2, 0), (0, 3)), pair((2, 3, 4), (4, 2)), pair((2, 1, 3, 4), (3, 4, 2))],
            [
                Rejects(pair((3, 4), (5, 2)), ValueError, "4 columns but . has 5 rows"),
                Rejects(pair((3, 4), (4,)), ValueError, "2 dimensions"),
                Rejects(pair((2, 3, 3), (3, 3, 3)), ValueError, "broadcast"),
            ],
        ),
        OpCase(
            lambda a, b: [
                tf.matmul(a, b, True),
                tf.matmul(a, b, False, True),
                tf.matmul(a, b, True, adjoint_b=True),
                tf.matmul(a, b, adjoint_a=True),
            ],
            lambda a, b: [flipped(a) @ b, a @ flipped(b), flipped(a) @ flipped(b).conj(), flipped(a).conj() @ b],
            WIDE_FLOATS + COMPLEX,
            [pair((3, 3), (3, 3)), pair((2, 3, 3), (2, 3, 3))],
            name="flips",
        ),
        OpCase(
            tf.batch_matmul,
            np.matmul,
            WIDE_FLOATS,
            [pair((2, 3, 4), (2, 4, 2))],
            [Rejects(pair((1, 3, 3), (2, 3, 3)), ValueError, "batch shape")],
        ),
        OpCase(tf.linalg.matvec, lambda a, b: np.einsum("...ij,...j", a, b), WIDE_FLOATS, [pair((2, 3, 4), (2, 4))]),
        OpCase(
            tf.cross,
            np.cross,
            (*FLOATS, np.int32),
            [pair((2, 3), (2, 3))],
            [Rejects(pair((2,), (2,)), ValueError, "must be 3")],
        ),
        OpCase(tf.trace, lambda x: np.trace(x, axis1=-2, axis2=-1), DTYPES, [normal(2, 3, 4), normal(2, 2)]),
    ]
)


def tensordot_row(axes, a, b):
    return OpCase(
        lambda x, y: tf.tensordot(x, y, axes),
        lambda x, y: np.tensordot(x, y, axes),
        WIDE_FLOATS,
        [pair(a, b)],
        name=str(axes),
    )


def einsum_row(equation, *shapes, rejects=()):
    return OpCase(
        lambda *inputs: tf.einsum(equation, *inputs),
        lambda *inputs: np.einsum(equation, *inputs),
        WIDE_FLOATS,
        [tuple(normal(*shape) for shape in shapes)],
        rejects,
        name=equation,
        needs="rank",
    )


test_tensordot = check_rows(
    [
        tensordot_row(0, (2,), (3, 2)),
        tensordot_row(1, (2, 3, 4), (4, 5)),
        tensordot_row(2, (3, 4), (3, 4)),
        tensordot_row((0, -1), (3, 2), (4, 3)),
        tensordot_row(([2, 0], [0, 1]), (2, 3, 4), (4, 2, 5)),
    ]
)

test_einsum = check_rows(
    [
        einsum_row(
            "ij,jk",
            (2, 3),
            (3, 4),
            rejects=[
                Rejects(pair((2, 3), (4, 2)), ValueError, "must match"),
                Rejects(pair((2,), (2, 2)), ValueError, "does not fit"),
            ],
        ),
        einsum_row("bij,bkj->bki", (2, 3, 4), (2, 5, 4)),
        einsum_row("bthd,hdo->bto", (2, 3, 2, 4), (2, 4, 5)),
        einsum_row("bi,ijk,bj->bk", (2, 3), (3, 4, 5), (2, 4)),
        einsum_row("i,j->ji", (2,), (3,)),
        einsum_row("ij,ij->i", (2, 3), (2, 3)),
        einsum_row("ij,k->", (2, 3), (4,)),
        einsum_row("iji->ij", (3, 2, 3)),
        einsum_row("...ij,...j", (2, 1, 3, 4), (5, 4)),
    ]
)


def norm_row(order, axis):
    numpy_order = None if order == "euclidean" else order
    return OpCase(
        lambda x: tf.norm(x, order, axis),
        lambda x: np.linalg.norm(x, numpy_order, axis),
        FLOATS,
        [normal(2, 3, 4)],
        name=f"{order}-{axis}",
    )


test_norms = check_rows(
    [
        norm_row("euclidean", None),
        *(norm_row(order, -1) for order in (1, 2, 3, np.inf)),
        *(norm_row(order, (2, 0)) for order in ("fro", 1, np.inf)),
        OpCase(
            lambda x: tf.nn.l2_normalize(x, 1),
            lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
            FLOATS,
            [normal(3, 4)],
            name="l2_normalize",
        ),
    ]
)


def test_tensordot_takes_axes_that_only_a_run_knows():
    a, b, axes = np.arange(6.0).reshape(2, 3), np.arange(8.0).reshape(4, 2), tf.placeholder(tf.int32, [2, None])
    assert np.array_equal(tf.Session().run(tf.tensordot(a, b, axes), {axes: [[0], [-1]]}), a.T @ b.T)


@pytest.mark.parametrize(
    ("equation", "message"), [("i;j", "not an einsum"), ("ij,jk", "2 operands"), ("ij->k", "Each letter")]
)
def test_einsum_explains_a_bad_equation(equation, message):
    with pytest.raises(ValueError, match=message):
        tf.einsum(equation, tf.ones([2, 2]))
