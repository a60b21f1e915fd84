"""The distribution function of the beta distribution, and the quantiles of the normal one."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("betainc", "math.betainc")
def betainc(a: TensorLike, b: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the regularised incomplete beta function. Inputs are scalars or of one shape; only x has a gradient."""
    return apply_tensor_op("Betainc", a, b, x, name=name)


@export("math.ndtri")
def ndtri(x: TensorLike, name: str | None = None) -> Tensor:
    """Returns the point at which the cdf of the standard normal distribution is x."""
    return apply_tensor_op("Ndtri", x, name=name)
