"""Activations, softmax and the dense layers that are made of them."""

from __future__ import annotations

import numbers

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


@export("nn.relu")
def relu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `max(features, 0)`."""
    return apply_tensor_op("Relu", features, name=name)


@export("nn.relu6")
def relu6(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `min(max(features, 0), 6)`."""
    return apply_tensor_op("Relu6", features, name=name)


@export("nn.leaky_relu")
def leaky_relu(features: TensorLike, alpha: TensorLike = 0.2, name: str | None = None) -> Tensor:
    """Returns `max(features, alpha * features)`. Integers become float32."""
    with name_scope(name, "LeakyRelu", [features, alpha]) as scope:
        x = convert_to_tensor(features, name="features")
        if x.dtype.is_integer:
            x = tf.cast(x, dtypes.float32)
        if isinstance(alpha, numbers.Real):
            return apply_tensor_op("LeakyRelu", x, alpha=float(alpha), name=scope)
        return apply_tensor_op("Maximum", x * alpha, x, name=scope)


@export("nn.crelu")
def crelu(features: TensorLike, name: str | None = None, axis: TensorLike = -1) -> Tensor:
    """Joins the positive and the negative parts of `features` along an axis, which doubles in size."""
    with name_scope(name, "CRelu", [features]) as scope:
        x = convert_to_tensor(features, name="features")
        return relu(tf.concat([x, -x], axis, name=scope))


@export("nn.elu")
def elu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `exp(features) - 1` where `features` is negative, and `features` elsewhere."""
    return apply_tensor_op("Elu", features, name=name)


@export("nn.selu")
def selu(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns an `elu` that is scaled to keep the mean and variance of a standard normal input."""
    return apply_tensor_op("Selu", features, name=name)


@export("math.softplus", "nn.softplus")
def softplus(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `log(exp(features) + 1)`, without overflow."""
    return apply_tensor_op("Softplus", features, name=name)


@export("math.softsign", "nn.softsign")
def softsign(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `features / (abs(features) + 1)`."""
    return apply_tensor_op("Softsign", features, name=name)


@export("nn.swish")
def swish(features: TensorLike, name: str | None = None) -> Tensor:
    """Returns `features * sigmoid(features)`."""
    with name_scope(name, "swish", [features]) as scope:
        x = convert_to_tensor(features, name="features")
        return apply_tensor_op("Mul", x, tf.sigmoid(x), name=scope)


def swap_with_last_axis(x: Tensor, axis: TensorLike | None, name: str | None = None) -> Tensor:
    """Exchanges an axis with the last one. Doing so twice restores `x`."""
    rank = x.shape.ndims
    if axis is None or (isinstance(axis, numbers.Integral) and int(axis) == -1):
        return x
    if rank is None or not isinstance(axis, numbers.Integral):
        positions = tf.range(tf.rank(x))
        chosen = tf.cast(axis, dtypes.int32)
        chosen += tf.where(chosen < 0, tf.rank(x), 0)
        last = tf.rank(x) - 1
        moves = tf.one_hot(chosen, last + 1, dtype=dtypes.int32) - tf.one_hot(last, last + 1, dtype=dtypes.int32)
        return apply_tensor_op("Transpose", x, positions + moves * (last - chosen), name=name)
    index = int(axis)
    if not -rank <= index < rank:
        message = f"axis must be in the range [{-rank}, {rank}) for a tensor of shape {x.shape}, but is {index}."
        raise tf.errors.InvalidArgumentError(None, None, message)
    if index == rank - 1:
        return x
    order = list(range(rank))
    order[index], order[-1] = order[-1], order[index]
    return apply_tensor_op("Transpose", x, order, name=name)


def _along_axis(op_type: str, logits: TensorLike, axis: TensorLike | None, name: str | None) -> Tensor:
    x = convert_to_tensor(logits)
    swapped = swap_with_last_axis(x, axis)
    if swapped is x:
        return apply_tensor_op(op_type, x, name=name)
    result = swap_with_last_axis(apply_tensor_op(op_type, swapped), axis, name)
    result.set_shape(x.shape)
    return result


@export("math.softmax", "nn.softmax")
def softmax(
    logits: TensorLike, axis: TensorLike | None = None, name: str | None = None, dim: TensorLike | None = None
) -> Tensor:
    """Returns `exp(logits)` scaled to sum to one along an axis, by default the last."""
    return _along_axis("Softmax", logits, pick_alias("axis", axis, "dim", dim), name)


@export("math.log_softmax", "nn.log_softmax")
def log_softmax(
    logits: TensorLike, axis: TensorLike | None = None, name: str | None = None, dim: TensorLike | None = None
) -> Tensor:
    """Returns the logarithm of `softmax`, which stays finite where that underflows."""
    return _along_axis("LogSoftmax", logits, pick_alias("axis", axis, "dim", dim), name)


@export("nn.bias_add")
def bias_add(value: TensorLike, bias: TensorLike, data_format: str | None = None, name: str | None = None) -> Tensor:
    """Adds a vector along the channel axis: the second for formats such as "NCHW", otherwise the last."""
    if data_format is None or (data_format.startswith("N") and data_format.endswith("C")):
        layout = "NHWC"
    elif data_format.startswith("NC"):
        layout = "NCHW"
    else:
        raise ValueError(f"data_format must have the form 'N...C' or 'NC...', but is {data_format!r}.")
    with name_scope(name, "BiasAdd", [value, bias]) as scope:
        x = convert_to_tensor(value, name="input")
        biases = convert_to_tensor(bias, dtype=x.dtype.base_dtype, name="bias")
        return apply_tensor_op("BiasAdd", x, biases, data_format=layout, name=scope)


@export("nn.xw_plus_b")
def xw_plus_b(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    """Returns `matmul(x, weights) + biases`."""
    with name_scope(name, "xw_plus_b", [x, weights, biases]) as scope:
        return bias_add(tf.matmul(x, weights), biases, name=scope)


@export("nn.relu_layer")
def relu_layer(x: TensorLike, weights: TensorLike, biases: TensorLike, name: str | None = None) -> Tensor:
    """Returns `relu(matmul(x, weights) + biases)`."""
    with name_scope(name, "relu_layer", [x, weights, biases]) as scope:
        return relu(bias_add(tf.matmul(x, weights), biases), name=scope)
