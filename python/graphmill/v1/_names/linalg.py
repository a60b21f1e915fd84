"""The names of decompositions, solvers and linear operators, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

# By module: each function is tf.linalg.NAME. After a colon comes its name at the top level.
_FUNCTIONS = {
    "decompositions": "adjoint cholesky:cholesky det:matrix_determinant eigh:self_adjoint_eig expm logdet logm lu "
    "eigvalsh:self_adjoint_eigvals qr:qr slogdet sqrtm:matrix_square_root svd:svd",
    "solvers": "cholesky_solve:cholesky_solve inv:matrix_inverse lstsq:matrix_solve_ls solve:matrix_solve "
    "triangular_solve:matrix_triangular_solve tridiagonal_matmul tridiagonal_solve",
}

for _module, _entries in _FUNCTIONS.items():
    for _entry in _entries.split():
        _name, *_older = _entry.split(":")
        _batched = [f"batch_{name}" for name in _older if name not in ("qr", "matrix_square_root")]  # Before 0.11.
        export_lazily(f"graphmill.v1._linalg.{_module}", _name, f"linalg.{_name}", *_older, *_batched)

# By module: what follows "LinearOperator" in the name of each class.
_OPERATORS = {
    "operator": [""],
    "dense_operators": ["FullMatrix", "LowerTriangular"],
    "derived_operators": ["Adjoint", "BlockDiag", "Composition", "Inversion", "Kronecker"],
    "diagonal_operators": ["Diag", "Identity", "ScaledIdentity", "Zeros"],
    "structured_operators": ["Circulant", "Circulant2D", "Circulant3D", "Householder", "LowRankUpdate", "Toeplitz"],
}

for _module, _kinds in _OPERATORS.items():
    for _kind in _kinds:
        _name = f"LinearOperator{_kind}"
        export_lazily(f"graphmill.v1._linalg.{_module}", _name, f"linalg.{_name}", f"contrib.linalg.{_name}")
export_lazily(
    "graphmill.v1._linalg.dense_operators", "LinearOperatorLowerTriangular", "contrib.linalg.LinearOperatorTriL"
)
