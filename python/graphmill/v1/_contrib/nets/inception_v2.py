"""Inception v2, the network of the paper on batch normalization (Ioffe and Szegedy, 2015)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.nets import inception_parts as parts
from graphmill.v1._contrib.nets import public
from graphmill.v1._contrib.nets.inception_parts import Depth, Network, Step, conv, mixed, pool, single

slim = tf.contrib.slim
_public = public("inception", "inception_v2")


def _first_layer(net: Any, scaled: Depth) -> Any:
    multiplier = min(scaled(64) // 3, 8)
    return slim.separable_conv2d(
        net, scaled(64), 7, multiplier, stride=2, padding="SAME", scope="Conv2d_1a_7x7", **parts.small_weights(1.0)
    )


def _narrowing(depth: int) -> Step:
    return conv("Conv2d_0a_1x1", depth, 0.09)


def _module(name: str, *depths: int, pooling: str = "AvgPool_0a_3x3") -> tuple[str, Step]:
    return mixed(
        name,
        [conv("Conv2d_0a_1x1", depths[0])],
        [_narrowing(depths[1]), conv("Conv2d_0b_3x3", depths[2])],
        [_narrowing(depths[3]), conv("Conv2d_0b_3x3", depths[4]), conv("Conv2d_0c_3x3", depths[4])],
        [pool(pooling), conv("Conv2d_0b_1x1", depths[5], 0.1)],
    )


def _halving(name: str, *depths: int) -> tuple[str, Step]:
    return mixed(
        name,
        [_narrowing(depths[0]), conv("Conv2d_1a_3x3", depths[1], stride=2)],
        [_narrowing(depths[2]), conv("Conv2d_0b_3x3", depths[3]), conv("Conv2d_1a_3x3", depths[3], stride=2)],
        [pool("MaxPool_1a_3x3", stride=2)],
    )


_STAGES = [
    ("Conv2d_1a_7x7", _first_layer),
    single(pool, "MaxPool_2a_3x3", stride=2),
    single(conv, "Conv2d_2b_1x1", 64, 0.1),
    single(conv, "Conv2d_2c_3x3", 192),
    single(pool, "MaxPool_3a_3x3", stride=2),
    _module("Mixed_3b", 64, 64, 64, 64, 96, 32),
    _module("Mixed_3c", 64, 64, 96, 64, 96, 64),
    _halving("Mixed_4a", 128, 160, 64, 96),
    _module("Mixed_4b", 224, 64, 96, 96, 128, 128),
    _module("Mixed_4c", 192, 96, 128, 96, 128, 128),
    _module("Mixed_4d", 160, 128, 160, 128, 160, 96),
    _module("Mixed_4e", 96, 128, 192, 160, 192, 96),
    _halving("Mixed_5a", 128, 192, 192, 256),
    _module("Mixed_5b", 352, 192, 320, 160, 224, 128),
    _module("Mixed_5c", 352, 192, 320, 192, 224, 128, pooling="MaxPool_0a_3x3"),
]


@_public
def inception_v2_base(
    inputs: Any, final_endpoint: str = "Mixed_5c", min_depth: int = 16, depth_multiplier: float = 1.0, scope: Any = None
) -> Network:
    """Returns the features at an end point, and the end points up to it."""
    with tf.variable_scope(scope, "InceptionV2", [inputs]):
        return parts.build_up_to(final_endpoint, dict(_STAGES), inputs, parts.scaled_depth(depth_multiplier, min_depth))


@_public
def inception_v2(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Any = slim.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV2",
) -> Network:
    """Returns the logits and end points, for images of 224 by 224 or smaller."""
    with parts.network_scope(scope, "InceptionV2", inputs, reuse, is_training) as opened:
        net, end_points = inception_v2_base(inputs, "Mixed_5c", min_depth, depth_multiplier, opened)
        with tf.variable_scope("Logits"):
            net = slim.dropout(parts.pool_whole(net, 7), dropout_keep_prob, scope="Dropout_1b")
            logits = parts.logits_of(net, num_classes, "Conv2d_1c_1x1", spatial_squeeze)
        return parts.with_predictions(logits, end_points, prediction_fn)


vars(inception_v2)["default_image_size"] = 224


@_public
def inception_v2_arg_scope(weight_decay: float = 0.00004, batch_norm_var_collection: str = "moving_vars") -> Any:
    """Returns the defaults with which the network is trained."""
    return parts.training_defaults(weight_decay, batch_norm_var_collection)
