"""Special functions."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.sparse_tensor import also_on_sparse_values
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("erf", "math.erf")
@also_on_sparse_values
def erf(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the error function of x."""
    return apply_tensor_op("Erf", x, name=name)


@export("erfc", "math.erfc")
def erfc(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 - erf(x), accurately for large x."""
    return apply_tensor_op("Erfc", x, name=name)


@export("lgamma", "math.lgamma")
def lgamma(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the logarithm of the magnitude of the gamma function."""
    return apply_tensor_op("Lgamma", x, name=name)


@export("digamma", "math.digamma")
def digamma(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the derivative of lgamma."""
    return apply_tensor_op("Digamma", x, name=name)


@export("polygamma", "math.polygamma")
def polygamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the a-th derivative of digamma at x."""
    return apply_tensor_op("Polygamma", a, x, name=name)


@export("zeta", "math.zeta")
def zeta(x: TensorLike, q: TensorLike, name: str | None = None) -> Tensor:
    """Returns the Hurwitz zeta function: the sum of (q + n) ** -x over n = 0, 1, ..."""
    return apply_tensor_op("Zeta", x, q, name=name)


@export("igamma", "math.igamma")
def igamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the regularised lower incomplete gamma function."""
    return apply_tensor_op("Igamma", a, x, name=name)


@export("igammac", "math.igammac")
def igammac(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns 1 - igamma(a, x), accurately for large x."""
    return apply_tensor_op("Igammac", a, x, name=name)


@export("math.bessel_i0e")
def bessel_i0e(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns bessel_i0(x) * exp(-|x|), which does not overflow."""
    return apply_tensor_op("BesselI0e", x, name=name)


@export("math.bessel_i0")
def bessel_i0(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the modified Bessel function of the first kind and order 0."""
    with name_scope(name, "bessel_i0", [x]):
        return apply_tensor_op("Mul", tf.exp(tf.abs(x)), bessel_i0e(x), name="mul")


@export("math.bessel_i1e")
def bessel_i1e(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns bessel_i1(x) * exp(-|x|), which does not overflow."""
    return apply_tensor_op("BesselI1e", x, name=name)


@export("math.bessel_i1")
def bessel_i1(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the modified Bessel function of the first kind and order 1."""
    with name_scope(name, "bessel_i1", [x]):
        return apply_tensor_op("Mul", tf.exp(tf.abs(x)), bessel_i1e(x), name="mul")


@export("lbeta", "math.lbeta")
def lbeta(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the logarithm of the magnitude of the multivariate beta function, over the last axis."""
    with name_scope(name, "lbeta", [x]):
        x = convert_to_tensor(x, name="x")
        return apply_tensor_op("Sub", tf.reduce_sum(lgamma(x), -1), lgamma(tf.reduce_sum(x, -1)), name="sub")


@export("math.nextafter")
def nextafter(x1: TensorLike, x2: TensorLike, name: str | None = None) -> Tensor:
    """Returns the float next to x1 in the direction of x2."""
    return apply_tensor_op("NextAfter", x1, x2, name=name)
