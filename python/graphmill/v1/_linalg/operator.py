"""The base of linear operators: batches of matrices that are known by what they do, and need not be stored."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import extent_of
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import DTypeLike, TensorLike


def broadcast_batches(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Gives two batches of matrices the same leading axes, as the solvers need."""
    if a.shape[:-2].is_fully_defined() and a.shape[:-2] == b.shape[:-2]:
        return a, b
    zeros_a, zeros_b = (tf.reduce_sum(tf.zeros_like(x), [-2, -1], keepdims=True) for x in (a, b))
    return a + zeros_b, b + zeros_a


def adjoint_if(wanted: bool, x: Tensor) -> Any:
    """Returns the matrices' adjoints, or the matrices."""
    return tf.linalg.adjoint(x) if wanted else x


class LinearOperator(abc.ABC):
    """A subclass gives `_shape` and `_matmul`. Whatever else it does not override goes through the dense matrix.

    The hints `is_*` are promises, which are not checked: True, False, or None for unknown.
    """

    def __init__(
        self,
        dtype: DTypeLike,
        graph_parents: Sequence[Any] | None = None,
        is_non_singular: bool | None = None,
        is_self_adjoint: bool | None = None,
        is_positive_definite: bool | None = None,
        is_square: bool | None = None,
        name: str | None = None,
    ) -> None:
        if is_positive_definite and is_non_singular is False:
            raise ValueError("A positive definite matrix is non-singular, but is_non_singular is False.")
        is_non_singular = True if is_positive_definite else is_non_singular
        if (is_non_singular or is_self_adjoint) and is_square is False:
            raise ValueError("A non-singular or self-adjoint matrix is square, but is_square is False.")
        self._dtype = dtypes.as_dtype(dtype).base_dtype
        self._graph_parents = list(graph_parents or [])
        self._is_non_singular = is_non_singular
        self._is_self_adjoint = is_self_adjoint
        self._is_positive_definite = is_positive_definite
        self._is_square = True if is_non_singular or is_self_adjoint else is_square
        self._name = name or type(self).__name__

    dtype = property(lambda self: self._dtype, doc="The dtype of the tensors that it acts on.")
    name = property(lambda self: self._name, doc="The scope of the ops that it makes.")
    graph_parents = property(lambda self: self._graph_parents, doc="The tensors that define it.")
    is_non_singular = property(lambda self: self._is_non_singular, doc="The hint that it has an inverse.")
    is_self_adjoint = property(lambda self: self._is_self_adjoint, doc="The hint that it equals its adjoint.")
    is_positive_definite = property(lambda self: self._is_positive_definite, doc="The hint that Re(x^H A x) > 0.")
    shape = property(lambda self: self._shape(), doc="What is known of [..., rows, columns] before a run.")
    batch_shape = property(lambda self: self.shape[:-2], doc="The shape without its last two axes.")
    tensor_rank = property(lambda self: self.shape.ndims, doc="The length of the shape, or None.")
    range_dimension = property(lambda self: tf.Dimension(self.shape[-2]), doc="The number of rows.")
    domain_dimension = property(lambda self: tf.Dimension(self.shape[-1]), doc="The number of columns.")
    H = property(lambda self: self.adjoint(), doc="The adjoint operator.")

    @property
    def is_square(self) -> bool | None:
        """The hint, or else what the static shape shows."""
        shown: bool | None = self.range_dimension == self.domain_dimension
        if self._is_square is False and shown:
            raise ValueError(f"is_square is False, but {self.name} has the shape {self.shape}.")
        return shown if self._is_square is None else self._is_square

    @contextlib.contextmanager
    def _name_scope(self, name: str | None = None) -> Iterator[str]:
        with name_scope(self.name), name_scope(name) as scope:
            yield scope

    def _require_square(self, action: str) -> None:
        if self.is_square is False:
            raise NotImplementedError(f"{action} needs a square operator, but {self.name} has the shape {self.shape}.")

    def _operand(self, x: TensorLike, axis: int, dimension: Any) -> Tensor:
        """Converts an argument whose `axis` meets one of the operator's dimensions."""
        tensor = convert_to_tensor(x, name="x")
        if tensor.dtype.base_dtype != self.dtype:
            raise TypeError(f"{self.name} acts on {self.dtype.name}, but got {tensor}.")
        if not dimension.is_compatible_with(tensor.shape.with_rank_at_least(-axis)[axis]):
            raise ValueError(f"{self.name} has the shape {self.shape}, which does not fit {tensor}.")
        return tensor

    @abc.abstractmethod
    def _shape(self) -> TensorShape: ...

    @abc.abstractmethod
    def _matmul(self, x: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any: ...

    def _shape_tensor(self) -> Any:
        raise NotImplementedError(f"{self.name} has the open shape {self.shape}, and so must define _shape_tensor.")

    def _matvec(self, x: Tensor, adjoint: bool = False) -> Any:
        return self.matmul(x[..., None], adjoint)[..., 0]

    def _solvevec(self, rhs: Tensor, adjoint: bool = False) -> Any:
        return self.solve(rhs[..., None], adjoint)[..., 0]

    def _solve(self, rhs: Tensor, adjoint: bool = False, adjoint_arg: bool = False) -> Any:
        return tf.linalg.solve(*broadcast_batches(self.to_dense(), adjoint_if(adjoint_arg, rhs)), adjoint)

    def _to_dense(self) -> Any:
        return self.matmul(tf.eye(self.domain_dimension_tensor(), None, self.batch_shape_tensor(), self.dtype))

    def _determinant(self) -> Any:
        return tf.linalg.det(self.to_dense())

    def _log_abs_determinant(self) -> Any:
        return tf.linalg.slogdet(self.to_dense()).log_abs_determinant

    def _diag_part(self) -> Any:
        return tf.matrix_diag_part(self.to_dense())

    def _trace(self) -> Any:
        return tf.reduce_sum(self.diag_part(), -1)

    def _add_to_tensor(self, x: Tensor) -> Any:
        return self.to_dense() + x

    def _assert_non_singular(self) -> Any:
        values = tf.svd(self.to_dense(), compute_uv=False)
        rounding = np.finfo(values.dtype.as_numpy_dtype).eps * tf.cast(
            tf.maximum(extent_of(values, -1), 100), values.dtype
        )
        return tf.assert_greater(values[..., -1], values[..., 0] * rounding, message="The operator is singular.")

    def _assert_self_adjoint(self) -> Any:
        dense = self.to_dense()
        return tf.assert_equal(dense, tf.linalg.adjoint(dense), message="The operator is not self-adjoint.")

    def _assert_positive_definite(self) -> Any:
        dense = self.to_dense()
        least = tf.real(tf.linalg.eigvalsh(dense + tf.linalg.adjoint(dense)))[..., 0]
        return tf.assert_positive(least, message="The operator is not positive definite.")

    def shape_tensor(self, name: str = "shape_tensor") -> Any:
        """Returns [..., rows, columns] as an int32 vector."""
        with self._name_scope(name):
            return tf.constant(self.shape.as_list()) if self.shape.is_fully_defined() else self._shape_tensor()

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Any:
        """Returns the shape without its last two axes."""
        return self.shape_tensor(name)[:-2]

    def tensor_rank_tensor(self, name: str = "tensor_rank_tensor") -> Any:
        """Returns the length of the shape."""
        return tf.size(self.shape_tensor(name))

    def range_dimension_tensor(self, name: str = "range_dimension_tensor") -> Any:
        """Returns the number of rows."""
        return self.shape_tensor(name)[-2]

    def domain_dimension_tensor(self, name: str = "domain_dimension_tensor") -> Any:
        """Returns the number of columns."""
        return self.shape_tensor(name)[-1]

    def matmul(self, x: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "matmul") -> Any:
        """Multiplies matrices, or composes with another operator. Batch axes broadcast."""
        with self._name_scope(name):
            if isinstance(x, LinearOperator):
                return (self.H if adjoint else self)._compose(x.H if adjoint_arg else x)
            dimension = self.range_dimension if adjoint else self.domain_dimension
            x = self._operand(x, -1 if adjoint_arg else -2, dimension)
            return self._matmul(x, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def matvec(self, x: TensorLike, adjoint: bool = False, name: str = "matvec") -> Any:
        """Multiplies vectors."""
        with self._name_scope(name):
            dimension = self.range_dimension if adjoint else self.domain_dimension
            return self._matvec(self._operand(x, -1, dimension), adjoint=adjoint)

    def solve(self, rhs: Any, adjoint: bool = False, adjoint_arg: bool = False, name: str = "solve") -> Any:
        """Multiplies matrices, or another operator, by the inverse."""
        self._require_square("solve")
        if self.is_non_singular is False:
            raise NotImplementedError(f"solve needs a non-singular operator, which {self.name} is not.")
        if isinstance(rhs, LinearOperator):
            return self.inverse().matmul(rhs, adjoint, adjoint_arg, name)
        with self._name_scope(name):
            rhs = self._operand(rhs, -1 if adjoint_arg else -2, self.range_dimension)
            return self._solve(rhs, adjoint=adjoint, adjoint_arg=adjoint_arg)

    def solvevec(self, rhs: TensorLike, adjoint: bool = False, name: str = "solve") -> Any:
        """Multiplies vectors by the inverse."""
        with self._name_scope(name):
            return self._solvevec(self._operand(rhs, -1, self.range_dimension), adjoint=adjoint)

    def determinant(self, name: str = "det") -> Any:
        """Returns each matrix's determinant."""
        self._require_square("determinant")
        with self._name_scope(name):
            return self._determinant()

    def log_abs_determinant(self, name: str = "log_abs_det") -> Any:
        """Returns the logarithm of each determinant's magnitude, in the operator's dtype."""
        self._require_square("log_abs_determinant")
        with self._name_scope(name):
            return self._log_abs_determinant()

    def to_dense(self, name: str = "to_dense") -> Any:
        """Returns the matrices as a tensor."""
        with self._name_scope(name):
            return self._to_dense()

    def diag_part(self, name: str = "diag_part") -> Any:
        """Returns each matrix's diagonal."""
        with self._name_scope(name):
            return self._diag_part()

    def trace(self, name: str = "trace") -> Any:
        """Returns the sum of each diagonal."""
        with self._name_scope(name):
            return self._trace()

    def add_to_tensor(self, x: TensorLike, name: str = "add_to_tensor") -> Any:
        """Returns the matrices plus `x`."""
        with self._name_scope(name):
            return self._add_to_tensor(convert_to_tensor(x, self.dtype, name="x"))

    def assert_non_singular(self, name: str = "assert_non_singular") -> Any:
        """Returns an op that fails if a matrix is singular."""
        with self._name_scope(name):
            return self._assert_non_singular()

    def assert_positive_definite(self, name: str = "assert_positive_definite") -> Any:
        """Returns an op that fails unless Re(x^H A x) is positive for every x but zero."""
        with self._name_scope(name):
            return self._assert_positive_definite()

    def assert_self_adjoint(self, name: str = "assert_self_adjoint") -> Any:
        """Returns an op that fails unless each matrix is exactly its adjoint."""
        with self._name_scope(name):
            return self._assert_self_adjoint()

    def _compose(self, right: LinearOperator) -> Any:
        return tf.linalg.LinearOperatorComposition([self, right])

    def _inverse(self) -> Any:
        return tf.linalg.LinearOperatorInversion(self)

    def _cholesky(self) -> Any:
        factor = tf.cholesky(self.to_dense())
        return tf.linalg.LinearOperatorLowerTriangular(factor, is_non_singular=True, is_self_adjoint=False)

    def adjoint(self, name: str = "adjoint") -> Any:
        """Returns the adjoint operator."""
        with self._name_scope(name):
            return self if self.is_self_adjoint else tf.linalg.LinearOperatorAdjoint(self)

    def inverse(self, name: str = "inverse") -> Any:
        """Returns the inverse operator."""
        if self.is_square is False or self.is_non_singular is False:
            raise ValueError(f"{self.name} has no inverse, since it is singular or not square.")
        with self._name_scope(name):
            return self._inverse()

    def cholesky(self, name: str = "cholesky") -> Any:
        """Returns the operator of the Cholesky factor."""
        if not (self.is_self_adjoint and self.is_positive_definite):
            raise ValueError("cholesky needs an operator with the hints is_self_adjoint and is_positive_definite.")
        with self._name_scope(name):
            return self._cholesky()
