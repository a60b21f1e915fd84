"""Decompositions, solvers and matrix functions. Factors with an arbitrary sign or phase are multiplied out."""

import numpy as np
import pytest
import scipy.linalg

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, normal, values

DTYPES = (np.float64, np.float32, np.complex128)
Refused = tf.errors.InvalidArgumentError
SQUARES = [normal(2, 3, 3)]
NOT_SQUARE = Rejects(normal(2, 3), ValueError, "square matrices")
SINGULAR = values([np.eye(2), [[1, 2], [2, 4]]])
SYSTEMS = [(normal(2, 3, 3), normal(2, 3, 2))]
OBLONGS = [normal(2, 4, 2), normal(2, 3)]


def flip(x):
    return tf.linalg.adjoint(x) if isinstance(x, tf.Tensor) else np.conj(np.swapaxes(x, -1, -2))


def dominant(x):
    """A well-conditioned matrix whose eigenvalues have positive real parts."""
    return x * 0.25 + np.eye(3, dtype=tf.as_dtype(x.dtype).as_numpy_dtype)


def positive(x):
    return dominant(x) @ flip(dominant(x))


def each(function):
    return lambda *batches: np.stack([function(*members) for members in zip(*batches)]).astype(batches[0].dtype)


def row(name, function, reference, samples=SQUARES, rejects=(), dtypes=DTYPES, **options):
    return OpCase(function, reference, dtypes, samples, rejects, name=name, **options)


def refusals(function, *rejects):
    return OpCase(function, None, DTYPES, rejects=rejects, name=f"bad_{function.__name__}")


def triangular_row(lower, adjoint):
    def reference(a, b):
        triangle = (np.tril if lower else np.triu)(dominant(a))
        return np.linalg.solve(flip(triangle) if adjoint else triangle, b)

    return row(
        f"triangular_{lower}_{adjoint}",
        lambda a, b: tf.linalg.triangular_solve(dominant(a), b, lower, adjoint),
        reference,
        SYSTEMS,
    )


def ridge_solution(a, b):
    return np.linalg.solve(flip(a) @ a + np.eye(a.shape[-1], dtype=a.dtype) / 2, flip(a) @ b)


def tridiagonal(diagonals):
    return np.diag(diagonals[0, :-1], 1) + np.diag(diagonals[1]) + np.diag(diagonals[2, 1:], -1)


LEAST_SQUARES = [(normal(2, 5, 2), normal(2, 5, 1)), (normal(2, 4), normal(2, 3))]
TRIDIAGONAL_SYSTEMS = [(normal(2, 3, 4), normal(2, 4, 2)), (normal(1, 3, 1), normal(1, 1, 1))]

test_solvers = check_rows(
    [
        row(
            "inv",
            lambda x: [tf.linalg.inv(dominant(x)), tf.matrix_inverse(dominant(x), adjoint=True)],
            lambda x: [np.linalg.inv(dominant(x)), np.linalg.inv(flip(dominant(x)))],
            [*SQUARES, normal(0, 3, 3)],
        ),
        row(
            "solve",
            lambda a, b: [tf.linalg.solve(dominant(a), b), tf.matrix_solve(dominant(a), b, adjoint=True)],
            lambda a, b: [np.linalg.solve(dominant(a), b), np.linalg.solve(flip(dominant(a)), b)],
            SYSTEMS,
        ),
        triangular_row(lower=True, adjoint=True),
        triangular_row(lower=False, adjoint=False),
        row(
            "cholesky_solve",
            lambda a, b: tf.cholesky_solve(tf.cholesky(positive(a)), b),
            lambda a, b: np.linalg.solve(positive(a), b),
            SYSTEMS,
            gradient=False,
        ),
        row("ridge", lambda a, b: tf.linalg.lstsq(a, b, 0.5), ridge_solution, LEAST_SQUARES, dtypes=[np.float64]),
        row(
            "raw_ridge",
            lambda a, b: tf.raw_ops.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0.5),
            ridge_solution,
            LEAST_SQUARES,
            gradient=False,
        ),
        row(
            "pseudoinverse",
            lambda a, b: tf.matrix_solve_ls(a, b, fast=False),
            lambda a, b: np.linalg.pinv(a) @ b,
            LEAST_SQUARES,
            dtypes=[np.complex128],
        ),
        row(
            "deficient_rank",
            lambda a, b: tf.matrix_solve_ls(a, b, fast=False),
            lambda a, b: np.linalg.pinv(a, 1e-6) @ b,
            [(SINGULAR, normal(2, 2, 1))],
            gradient=False,
        ),
        row(
            "tridiagonal",
            lambda d, b: [tf.linalg.tridiagonal_solve(d, b), tf.linalg.tridiagonal_matmul(d, b)],
            lambda d, b: [np.linalg.solve(each(tridiagonal)(d), b), each(tridiagonal)(d) @ b],
            TRIDIAGONAL_SYSTEMS,
            dtypes=[np.complex128],
        ),
        row(
            "determinants",
            lambda x: [tf.linalg.det(x), *tf.linalg.slogdet(x)],
            lambda x: [np.linalg.det(x), *(part.astype(x.dtype) for part in np.linalg.slogdet(x))],
            [*SQUARES, normal(2, 0, 0)],
        ),
        row("logdet", lambda x: tf.linalg.logdet(positive(x)), lambda x: np.linalg.slogdet(positive(x))[1]),
        refusals(tf.linalg.inv, NOT_SQUARE, Rejects(SINGULAR, Refused, r"at \[1\] in the batch is not invertible")),
        refusals(
            tf.linalg.solve,
            Rejects((normal(3, 3), normal(2, 1)), ValueError, "3 rows but rhs has 2"),
            Rejects((normal(2, 3, 3), normal(3, 1)), ValueError, "do not broadcast"),
        ),
        refusals(tf.linalg.triangular_solve, Rejects((values([[0]]), normal(1, 1)), Refused, "diagonal holds zero")),
        refusals(
            tf.linalg.tridiagonal_solve,
            Rejects((values(np.zeros((3, 2))), normal(2, 1)), Refused, "not invertible"),
            Rejects((normal(2, 2), normal(2, 1)), ValueError, r"\[..., 3, rows\]"),
        ),
    ]
)


def svd_products(s, u, v):
    """The first column of a factor loses its phase in a product with itself, and so does a pair of them."""
    return [s, u[..., :1] @ flip(u[..., :1]), v[..., 1:2] @ flip(v[..., 1:2]), u[..., :2] @ flip(v[..., :2])]


def numpy_svd(x):
    u, s, v = np.linalg.svd(x)
    return s, u, flip(v)


def eigen_products(eigenvalues, vectors):
    return [eigenvalues, vectors[..., :1] @ flip(vectors[..., :1])]


def numpy_eigh(x):
    eigenvalues, vectors = np.linalg.eigh(x.astype(np.result_type(x, np.float64)))
    return eigenvalues.astype(x.dtype), vectors.astype(x.dtype)


def qr_products(q, r):
    return [q[..., :1] @ flip(q[..., :1]), q[..., 1:2] @ r[..., 1:2, :], flip(r[..., :1, :]) @ r[..., :1, :]]


def null_projector(u):
    return u[..., 2:] @ flip(u[..., 2:])


def lu_product(x):
    packed, order = tf.linalg.lu(x)
    upper = tf.linalg.band_part(packed, 0, -1)
    return tf.gather((packed - upper + tf.eye(3, dtype=x.dtype)) @ upper, tf.invert_permutation(order))


test_decompositions = check_rows(
    [
        row("cholesky", lambda x: tf.cholesky(positive(x)), lambda x: np.linalg.cholesky(positive(x))),
        row("lu", lu_product, lambda x: x, [normal(3, 3), values([[1, 2, 3], [7, 1, 1], [2, 9, 1]])], gradient=False),
        row("qr", lambda x: qr_products(*tf.qr(x)), lambda x: qr_products(*np.linalg.qr(x)), OBLONGS),
        row("eigh", lambda x: eigen_products(*tf.linalg.eigh(x)), lambda x: eigen_products(*numpy_eigh(x))),
        row("eigvalsh", tf.self_adjoint_eigvals, lambda x: numpy_eigh(x)[0], dtypes=[np.float64, np.float16]),
        row("svd", lambda x: svd_products(*tf.svd(x)), lambda x: svd_products(*numpy_svd(x)), OBLONGS),
        row(
            "full_svd",
            lambda x: null_projector(tf.svd(x, full_matrices=True)[1]),
            lambda x: null_projector(numpy_svd(x)[1]),
            OBLONGS[:1],
            dtypes=[np.complex128],
        ),
        row(
            "singular_values", lambda x: tf.batch_svd(x, compute_uv=False), lambda x: numpy_svd(x)[0], [normal(20, 18)]
        ),
        row(
            "spectral_norm",
            lambda x: tf.norm(x, 2, axis=(-1, 0), keepdims=True),
            lambda x: np.linalg.norm(x, 2, axis=(-1, 0), keepdims=True),
            [normal(3, 2, 4)],
            dtypes=[np.float64],
        ),
        row("expm", tf.linalg.expm, each(scipy.linalg.expm)),
        row("sqrtm", lambda x: tf.linalg.sqrtm(dominant(x)), lambda x: each(scipy.linalg.sqrtm)(dominant(x))),
        row("logm", tf.linalg.logm, each(scipy.linalg.logm), dtypes=[np.complex128]),
        refusals(tf.cholesky, NOT_SQUARE, Rejects(SINGULAR, Refused, "not positive definite")),
        refusals(tf.linalg.eigh, Rejects(values(np.full((2, 2), np.nan)), Refused, "NaN")),
        refusals(tf.svd, Rejects(normal(3), ValueError, "at least 2")),
    ]
)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_iterations_end_on_numbers_that_are_not_finite(bad):
    x = tf.constant(np.where(np.eye(20), bad, 1))
    results = [tf.svd(x)[0], tf.linalg.expm(x), tf.linalg.sqrtm(x), tf.linalg.logm(tf.cast(x, tf.complex128))]
    with tf.Session() as session:
        assert all(np.isnan(result).all() for result in session.run(results))
