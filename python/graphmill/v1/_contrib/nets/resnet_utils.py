"""What the two kinds of residual network share."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.nets import public
from graphmill.v1._slim.arg_scopes import add_arg_scope

slim = tf.contrib.slim
_public = public("resnet_utils")


@_public
class Block(NamedTuple):
    """A run of units: its scope, the function that builds one, and a dict of arguments for each."""

    scope: str
    unit_fn: Any
    args: Any


@_public
def subsample(inputs: Any, factor: int, scope: Any = None) -> Any:
    """Keeps every `factor`-th row and column."""
    return inputs if factor == 1 else slim.max_pool2d(inputs, 1, stride=factor, scope=scope)


@_public
def conv2d_same(inputs: Any, num_outputs: int, kernel_size: int, stride: int, rate: int = 1, scope: Any = None) -> Any:
    """Convolves with padding that does not depend on the input's size, as if at stride 1 and then subsampled."""
    if stride > 1:
        reach = (kernel_size - 1) * rate
        sides = [reach // 2, reach - reach // 2]
        inputs = tf.pad(inputs, [[0, 0], sides, sides, [0, 0]])
    padding = "VALID" if stride > 1 else "SAME"
    return slim.conv2d(inputs, num_outputs, kernel_size, stride=stride, rate=rate, padding=padding, scope=scope)


@_public
@add_arg_scope
def stack_blocks_dense(net: Any, blocks: Any, output_stride: Any = None, outputs_collections: Any = None) -> Any:
    """Applies the blocks. Once the strides multiply to `output_stride`, further ones dilate the kernels instead."""
    stride_so_far, rate = 1, 1
    for block in blocks:
        with tf.variable_scope(block.scope, "block", [net]) as scope:
            for number, unit in enumerate(block.args, 1):
                with tf.variable_scope(f"unit_{number}", values=[net]):
                    if stride_so_far == output_stride:
                        net = block.unit_fn(net, rate=rate, **{**unit, "stride": 1})
                        rate *= unit.get("stride", 1)
                    else:
                        net = block.unit_fn(net, rate=1, **unit)
                        stride_so_far *= unit.get("stride", 1)
            net = slim.utils.collect_named_outputs(outputs_collections, scope.name, net)
    if output_stride not in (None, stride_so_far):
        raise ValueError(f"The target output_stride cannot be reached: the blocks' strides give {stride_so_far}.")
    return net


@public("resnet_utils", "resnet_v1", "resnet_v2")
def resnet_arg_scope(
    weight_decay: float = 0.0001,
    batch_norm_decay: float = 0.997,
    batch_norm_epsilon: float = 1e-5,
    batch_norm_scale: bool = True,
) -> Any:
    """Returns the defaults with which residual networks are trained."""
    normalizing = {
        "decay": batch_norm_decay,
        "epsilon": batch_norm_epsilon,
        "scale": batch_norm_scale,
        "updates_collections": tf.GraphKeys.UPDATE_OPS,
    }
    with (
        slim.arg_scope(
            [slim.conv2d],
            weights_regularizer=slim.l2_regularizer(weight_decay),
            weights_initializer=slim.variance_scaling_initializer(),
            activation_fn=tf.nn.relu,
            normalizer_fn=slim.batch_norm,
            normalizer_params=normalizing,
        ),
        slim.arg_scope([slim.batch_norm], **normalizing),
        slim.arg_scope([slim.max_pool2d], padding="SAME"),
    ):
        return slim.current_arg_scope()
