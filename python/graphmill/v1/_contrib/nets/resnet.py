"""Residual networks. Version 1 activates after each sum (He et al., 2015), and version 2 before each unit (2016)."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.nets.resnet_utils import Block, conv2d_same, stack_blocks_dense, subsample
from graphmill.v1._exports import export_value, namespace
from graphmill.v1._slim.arg_scopes import add_arg_scope

slim = tf.contrib.slim

# By the number of layers: the number of units in each block.
_UNITS = {50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3), 200: (3, 24, 36, 3)}
_ROOT_STRIDE = 4
_LINEAR = {"activation_fn": None, "normalizer_fn": None}


def _sum_of_paths(inputs: Any, source: Any, depths: tuple[int, int], stride: int, rate: int, last: Any) -> Any:
    """Adds a shortcut to three convolutions of `source`. `last` has the options of each path's last layer."""
    depth, narrow_depth = depths
    if depth == slim.utils.last_dimension(inputs.shape, min_rank=4):
        shortcut = subsample(inputs, stride, "shortcut")
    else:
        shortcut = slim.conv2d(source, depth, 1, stride=stride, scope="shortcut", **last)
    residual = slim.conv2d(source, narrow_depth, 1, stride=1, scope="conv1")
    residual = conv2d_same(residual, narrow_depth, 3, stride, rate=rate, scope="conv2")
    return shortcut + slim.conv2d(residual, depth, 1, stride=1, scope="conv3", **last)


@add_arg_scope
def bottleneck_v1(
    inputs: Any,
    depth: int,
    depth_bottleneck: int,
    stride: int,
    rate: int = 1,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    """A unit that normalizes after each convolution."""
    with tf.variable_scope(scope, "bottleneck_v1", [inputs]) as opened:
        total = _sum_of_paths(inputs, inputs, (depth, depth_bottleneck), stride, rate, {"activation_fn": None})
        return slim.utils.collect_named_outputs(outputs_collections, opened.name, tf.nn.relu(total))


@add_arg_scope
def bottleneck_v2(
    inputs: Any,
    depth: int,
    depth_bottleneck: int,
    stride: int,
    rate: int = 1,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Any:
    """A unit that normalizes before each convolution."""
    with tf.variable_scope(scope, "bottleneck_v2", [inputs]) as opened:
        activated = slim.batch_norm(inputs, activation_fn=tf.nn.relu, scope="preact")
        total = _sum_of_paths(inputs, activated, (depth, depth_bottleneck), stride, rate, _LINEAR)
        return slim.utils.collect_named_outputs(outputs_collections, opened.name, total)


_BOTTLENECKS = {1: bottleneck_v1, 2: bottleneck_v2}


def _block(version: int, scope: str, base_depth: int, num_units: int, stride: int) -> Block:
    """Returns a block of bottlenecks, of which the last has the stride."""
    depths = {"depth": base_depth * 4, "depth_bottleneck": base_depth}
    return Block(
        scope, _BOTTLENECKS[version], [{**depths, "stride": each} for each in [1] * (num_units - 1) + [stride]]
    )


def _root(version: int, inputs: Any) -> Any:
    with slim.arg_scope([slim.conv2d], **(_LINEAR if version == 2 else {})):
        net = conv2d_same(inputs, 64, 7, stride=2, scope="conv1")
    return slim.max_pool2d(net, 3, stride=2, scope="pool1")


def _resnet(
    version: int,
    inputs: Any,
    blocks: Any,
    num_classes: int | None = None,
    is_training: Any = True,
    global_pool: bool = True,
    output_stride: int | None = None,
    include_root_block: bool = True,
    reuse: Any = None,
    scope: Any = None,
) -> tuple[Any, dict[str, Any]]:
    """Returns the [batch, height, width, depth] logits, or features without `num_classes`, and the end points."""
    if include_root_block and output_stride is not None:
        if output_stride % _ROOT_STRIDE:
            raise ValueError(f"The output_stride needs to be a multiple of 4, but is {output_stride}.")
        output_stride //= _ROOT_STRIDE
    with tf.variable_scope(scope, f"resnet_v{version}", [inputs], reuse=reuse) as opened:
        collection = f"{opened.original_name_scope}_end_points"
        collected = slim.arg_scope(
            [slim.conv2d, _BOTTLENECKS[version], stack_blocks_dense], outputs_collections=collection
        )
        mode = contextlib.nullcontext()
        if is_training is not None:
            mode = slim.arg_scope([slim.batch_norm], is_training=is_training)
        with collected, mode:
            net = stack_blocks_dense(_root(version, inputs) if include_root_block else inputs, blocks, output_stride)
            if version == 2:
                net = slim.batch_norm(net, activation_fn=tf.nn.relu, scope="postnorm")
            if global_pool:
                net = tf.reduce_mean(net, [1, 2], name="pool5", keepdims=True)
            if num_classes is None:
                return net, slim.utils.convert_collection_to_dict(collection)
            net = slim.conv2d(net, num_classes, 1, scope="logits", **_LINEAR)
            end_points = slim.utils.convert_collection_to_dict(collection)
            end_points["predictions"] = slim.softmax(net, scope="predictions")
            return net, end_points


def _sized(version: int, layers: int) -> Any:
    name = f"resnet_v{version}_{layers}"

    def network(
        inputs: Any,
        num_classes: int | None = None,
        is_training: Any = True,
        global_pool: bool = True,
        output_stride: int | None = None,
        reuse: Any = None,
        scope: Any = name,
    ) -> tuple[Any, dict[str, Any]]:
        """Returns the outputs and end points of the standard network with this many layers."""
        blocks = [
            _block(version, f"block{index + 1}", 64 << index, units, stride)
            for index, (units, stride) in enumerate(zip(_UNITS[layers], (2, 2, 2, 1)))
        ]
        return _resnet(
            version, inputs, blocks, num_classes, is_training, global_pool, output_stride, True, reuse, scope
        )

    network.__name__ = name
    return network


def _publish(version: int) -> None:
    name = f"resnet_v{version}"
    general = functools.partial(_resnet, version)
    vars(general)["default_image_size"] = 224
    members = {
        name: general,
        f"{name}_block": functools.partial(_block, version),
        "bottleneck": _BOTTLENECKS[version],
        "resnet_utils": namespace("contrib.slim.nets.resnet_utils"),
        **{f"{name}_{layers}": _sized(version, layers) for layers in _UNITS},
    }
    for member, value in members.items():
        export_value(value, f"contrib.slim.nets.{name}.{member}")


_publish(1)
_publish(2)
