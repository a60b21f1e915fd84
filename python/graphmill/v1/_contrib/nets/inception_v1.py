"""Inception v1, or GoogLeNet (Szegedy et al., 2015)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.nets import inception_parts as parts
from graphmill.v1._contrib.nets import public
from graphmill.v1._contrib.nets.inception_parts import Network, Step, conv, mixed, pool, single

slim = tf.contrib.slim
_public = public("inception", "inception_v1")


def _module(name: str, *depths: int, third: str = "Conv2d_0b_3x3") -> tuple[str, Step]:
    return mixed(
        name,
        [conv("Conv2d_0a_1x1", depths[0])],
        [conv("Conv2d_0a_1x1", depths[1]), conv("Conv2d_0b_3x3", depths[2])],
        [conv("Conv2d_0a_1x1", depths[3]), conv(third, depths[4])],
        [pool("MaxPool_0a_3x3"), conv("Conv2d_0b_1x1", depths[5])],
    )


_STAGES = [
    single(conv, "Conv2d_1a_7x7", 64, stride=2),
    single(pool, "MaxPool_2a_3x3", stride=2),
    single(conv, "Conv2d_2b_1x1", 64),
    single(conv, "Conv2d_2c_3x3", 192),
    single(pool, "MaxPool_3a_3x3", stride=2),
    _module("Mixed_3b", 64, 96, 128, 16, 32, 32),
    _module("Mixed_3c", 128, 128, 192, 32, 96, 64),
    single(pool, "MaxPool_4a_3x3", stride=2),
    _module("Mixed_4b", 192, 96, 208, 16, 48, 64),
    _module("Mixed_4c", 160, 112, 224, 24, 64, 64),
    _module("Mixed_4d", 128, 128, 256, 24, 64, 64),
    _module("Mixed_4e", 112, 144, 288, 32, 64, 64),
    _module("Mixed_4f", 256, 160, 320, 32, 128, 128),
    single(pool, "MaxPool_5a_2x2", stride=2),
    _module("Mixed_5b", 256, 160, 320, 32, 128, 128, third="Conv2d_0a_3x3"),
    _module("Mixed_5c", 384, 192, 384, 48, 128, 128),
]


@_public
def inception_v1_base(inputs: Any, final_endpoint: str = "Mixed_5c", scope: Any = "InceptionV1") -> Network:
    """Returns the features at an end point, and the end points up to it."""
    with tf.variable_scope(scope, "InceptionV1", [inputs]), slim.arg_scope([slim.conv2d], **parts.small_weights(0.01)):
        return parts.build_up_to(final_endpoint, dict(_STAGES), inputs, int)


@_public
def inception_v1(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    prediction_fn: Any = slim.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV1",
) -> Network:
    """Returns the logits and end points, for images of 224 by 224."""
    with parts.network_scope(scope, "InceptionV1", inputs, reuse, is_training) as opened:
        net, end_points = inception_v1_base(inputs, scope=opened)
        with tf.variable_scope("Logits"):
            net = slim.avg_pool2d(net, 7, stride=1, scope="MaxPool_0a_7x7")
            net = slim.dropout(net, dropout_keep_prob, scope="Dropout_0b")
            logits = parts.logits_of(net, num_classes, "Conv2d_0c_1x1", spatial_squeeze)
            return parts.with_predictions(logits, end_points, prediction_fn)


vars(inception_v1)["default_image_size"] = 224


@_public
def inception_v1_arg_scope(
    weight_decay: float = 0.00004, use_batch_norm: bool = True, batch_norm_var_collection: str = "moving_vars"
) -> Any:
    """Returns the defaults with which the network is trained."""
    return parts.training_defaults(weight_decay, batch_norm_var_collection, use_batch_norm)
