"""Normalising images over their batch, or over neighbouring channels."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import constant, convert_to_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

# TensorFlow raises a smaller epsilon to this on every device.
_LEAST_EPSILON = 1.001e-5


@export("nn.fused_batch_norm")
def fused_batch_norm(
    x: TensorLike,
    scale: TensorLike,
    offset: TensorLike,
    mean: TensorLike | None = None,
    variance: TensorLike | None = None,
    epsilon: float = 0.001,
    data_format: str = "NHWC",
    is_training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalises each channel of a batch of images, by its own moments in training and else by the given ones.

    Returns the result, the mean and the variance. The variance that training returns has Bessel's correction.
    """
    images = convert_to_tensor(x, name="input")
    gains = convert_to_tensor(scale, name="scale")
    if is_training and (mean is not None or variance is not None):
        raise ValueError("mean and variance must be None when is_training is true, since the batch gives them.")
    moments = [constant([], gains.dtype.base_dtype) if given is None else given for given in (mean, variance)]
    outputs = apply_op(
        "FusedBatchNorm" if images.dtype.base_dtype in (dtypes.float32, dtypes.float64) else "FusedBatchNormV2",
        images,
        gains,
        offset,
        *moments,
        epsilon=max(epsilon, _LEAST_EPSILON),
        data_format=data_format,
        is_training=is_training,
        name=name,
    )
    return outputs[0], outputs[1], outputs[2]


@export("nn.local_response_normalization", "nn.lrn")
def local_response_normalization(
    input: TensorLike,
    depth_radius: int = 5,
    bias: float = 1,
    alpha: float = 1,
    beta: float = 0.5,
    name: str | None = None,
) -> Tensor:
    """Divides by `(bias + alpha * s) ** beta`, where s sums the squares of the channels within `depth_radius`."""
    return apply_tensor_op("LRN", input, depth_radius=depth_radius, bias=bias, alpha=alpha, beta=beta, name=name)
