"""Each operator does what its dense matrix, which NumPy builds, would do."""

import numpy as np
import pytest
import scipy.linalg

import graphmill.v1 as tf

linalg = tf.linalg
RANDOM = np.random.default_rng(0)


def draw(*shape):
    return RANDOM.normal(size=shape) + 1j * RANDOM.normal(size=shape)


def flip(x):
    return np.conj(np.swapaxes(x, -1, -2))


A, B, SMALL, WIDE = draw(2, 4, 4), draw(4, 4), draw(2, 2, 2), draw(4, 6)
U, V, D, ROW = draw(2, 4, 2), draw(4, 2), draw(2, 4), draw(2, 4)
DIAGONALS = D[..., None] * np.eye(4)
AXIS = D[..., None]


def full(t, x):
    return linalg.LinearOperatorFullMatrix(t(x), is_square=x.shape[-1] == x.shape[-2] or None)


def convolution(spectrum):
    """The matrix of a circular convolution, column by column."""
    impulses = np.eye(spectrum.size).reshape(-1, *spectrum.shape)
    return np.stack([np.fft.ifftn(np.fft.fftn(impulse) * spectrum).ravel() for impulse in impulses], 1)


class Doubling(linalg.LinearOperator):
    def _shape(self):
        return tf.TensorShape([4, 4])

    def _matmul(self, x, adjoint=False, adjoint_arg=False):
        return 2 * (linalg.adjoint(x) if adjoint_arg else x)


# Each builds an operator from `t`, which turns an array into a tensor.
CASES = {
    "full": (lambda t: full(t, A), A),
    "wide": (lambda t: full(t, WIDE), WIDE),
    "triangular": (lambda t: tf.contrib.linalg.LinearOperatorTriL(t(A)), np.tril(A)),
    "diagonal": (lambda t: linalg.LinearOperatorDiag(t(D)), DIAGONALS),
    "identity": (lambda t: linalg.LinearOperatorIdentity(t(4), t([2]), tf.complex128), np.stack([np.eye(4)] * 2)),
    "scaled": (lambda t: linalg.LinearOperatorScaledIdentity(t(4), t(D[:, 0])), D[:, :1, None] * np.eye(4)),
    "zeros": (
        lambda t: linalg.LinearOperatorZeros(t(4), 6, [2], tf.complex128, is_self_adjoint=False, is_square=False),
        np.zeros((2, 4, 6)),
    ),
    "adjoint": (lambda t: full(t, A).H, flip(A)),
    "inverse": (lambda t: full(t, A).inverse(), np.linalg.inv(A)),
    "composition": (lambda t: full(t, B).matmul(full(t, A), adjoint_arg=True), B @ flip(A)),
    "through_wide": (lambda t: full(t, WIDE).matmul(full(t, flip(WIDE))), WIDE @ flip(WIDE)),
    "solved": (
        lambda t: linalg.LinearOperatorDiag(t(D)).solve(linalg.LinearOperatorDiag(t(ROW))),
        (ROW / D)[..., None] * np.eye(4),
    ),
    "blocks": (
        lambda t: linalg.LinearOperatorBlockDiag([full(t, SMALL), full(t, B)]),
        np.stack([scipy.linalg.block_diag(each, B) for each in SMALL]),
    ),
    "kronecker": (
        lambda t: linalg.LinearOperatorKronecker([full(t, SMALL), full(t, B[:3, :3])]),
        np.stack([np.kron(each, B[:3, :3]) for each in SMALL]),
    ),
    "oblong_kronecker": (lambda t: linalg.LinearOperatorKronecker([full(t, V), full(t, WIDE)]), np.kron(V, WIDE)),
    "update": (
        lambda t: linalg.LinearOperatorLowRankUpdate(full(t, B), t(U), t(D[0, :2]), t(V)),
        B + U * D[0, :2] @ flip(V),
    ),
    "plain_update": (lambda t: linalg.LinearOperatorLowRankUpdate(full(t, A), t(V)), A + V @ flip(V)),
    "reflection": (
        lambda t: linalg.LinearOperatorHouseholder(t(D)),
        np.eye(4) - 2 * AXIS @ flip(AXIS) / (flip(AXIS) @ AXIS),
    ),
    "toeplitz": (
        lambda t: linalg.LinearOperatorToeplitz(t(D), t(ROW)),
        np.stack([scipy.linalg.toeplitz(column, row) for column, row in zip(D, ROW)]),
    ),
    "circulant": (lambda t: linalg.LinearOperatorCirculant(t(D), tf.complex128), np.stack([*map(convolution, D)])),
    "circulant_2d": (lambda t: linalg.LinearOperatorCirculant2D(t(V), tf.complex128), convolution(V)),
    "circulant_3d": (lambda t: linalg.LinearOperatorCirculant3D(t(SMALL), tf.complex128), convolution(SMALL)),
    "cholesky": (
        lambda t: linalg.LinearOperatorFullMatrix(t(A @ flip(A)), None, True, True).cholesky(),
        np.linalg.cholesky(A @ flip(A)),
    ),
    "subclass": (lambda t: Doubling(tf.complex128), 2 * np.eye(4)),
}


def hidden(value):
    return tf.placeholder_with_default(value, None)


@pytest.mark.parametrize("to_tensor", [tf.constant, hidden])
@pytest.mark.parametrize("name", CASES)
def test_an_operator_acts_like_its_matrix(name, to_tensor):
    build, matrix = CASES[name]
    operator = build(to_tensor)
    rows, columns = matrix.shape[-2:]
    x, y = draw(3, 1, columns, 2), draw(2, rows)
    pairs = [
        (operator.shape_tensor(), matrix.shape),
        (operator.to_dense(), matrix),
        (operator.matmul(x), matrix @ x),
        (operator.matmul(y, adjoint=True, adjoint_arg=True), flip(matrix) @ flip(y)),
        (operator.matvec(x[0, 0, :, 0]), matrix @ x[0, 0, :, 0]),
        (operator.trace(), np.trace(matrix, axis1=-2, axis2=-1)),
        (operator.add_to_tensor(1), matrix + 1),
    ]
    if rows == columns:
        pairs += [
            (operator.solve(x), np.linalg.inv(matrix) @ x),
            (operator.solve(y, adjoint=True, adjoint_arg=True), np.linalg.inv(flip(matrix)) @ flip(y)),
            (operator.solvevec(y[0]), np.linalg.inv(matrix) @ y[0]),
            (operator.determinant(), np.linalg.det(matrix)),
            (operator.log_abs_determinant(), np.linalg.slogdet(matrix)[1]),
        ]
    with tf.Session() as session:
        results = session.run([tensor for tensor, _ in pairs])
    for index, (result, (tensor, expected)) in enumerate(zip(results, pairs)):
        assert np.shape(result) == np.shape(expected), index
        assert to_tensor is hidden or tensor.shape == np.shape(expected), index
        np.testing.assert_allclose(result, expected, rtol=1e-9, atol=1e-9, err_msg=str(index))


@pytest.mark.parametrize(
    ("kind", "method", "good", "bad"),
    [
        ("FullMatrix", "assert_non_singular", [[1.0, 2], [2, 1]], [[1.0, 2], [2, 4]]),
        ("FullMatrix", "assert_self_adjoint", [[1.0, 2], [2, 1]], [[1.0, 2], [3, 1]]),
        ("FullMatrix", "assert_positive_definite", [[2.0, 1], [0, 2]], [[1.0, 2], [2, 1]]),
        ("LowerTriangular", "assert_non_singular", [[1.0, 0], [2, 1]], [[1.0, 2], [2, 0]]),
        ("Diag", "assert_positive_definite", [1.0, 2], [1.0, -2]),
        ("Circulant", "assert_hermitian_spectrum", [1.0, 2, 2], [1.0, 2, 3]),
        ("Circulant", "assert_non_singular", [1.0, 2], [1.0, 0]),
    ],
)
def test_assertions(kind, method, good, bad):
    part = tf.placeholder(tf.float32)
    check = getattr(getattr(linalg, f"LinearOperator{kind}")(part), method)()
    with tf.Session() as session:
        session.run(check, {part: good})
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"The (operator|spectrum) is"):
            session.run(check, {part: bad})


def test_hints_follow_from_the_form_and_mistakes_are_named():
    positive = linalg.LinearOperatorDiag([1.0, 2], is_positive_definite=True)
    blocks = linalg.LinearOperatorBlockDiag([positive, positive])
    product = linalg.LinearOperatorComposition([positive, positive])
    assert (blocks.is_non_singular, blocks.is_self_adjoint, blocks.is_positive_definite) == (True, True, True)
    assert (product.is_non_singular, product.is_self_adjoint, product.is_positive_definite) == (True, None, None)
    with pytest.raises(ValueError, match="is_self_adjoint is False"):
        linalg.LinearOperatorDiag([1.0], is_self_adjoint=False)
    with pytest.raises(ValueError, match="does not fit"):
        positive.matvec([1.0, 2, 3])
    with pytest.raises(TypeError, match="acts on float32"):
        positive.matvec(np.ones(2))
    with pytest.raises(NotImplementedError, match="needs a square operator"):
        full(tf.constant, WIDE).determinant()
