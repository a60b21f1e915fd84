"""AlexNet, OverFeat and VGG: plain stacks of convolutions, whose dense layers are convolutions too."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.nets import public
from graphmill.v1._exports import export_value

slim = tf.contrib.slim

Network = tuple[Any, dict[str, Any]]


def _arg_scope(weight_decay: float, biases_initializer: Any, pools: Sequence[Any]) -> Any:
    with (
        slim.arg_scope(
            [slim.conv2d, slim.fully_connected],
            activation_fn=tf.nn.relu,
            weights_regularizer=slim.l2_regularizer(weight_decay),
            biases_initializer=biases_initializer,
        ),
        slim.arg_scope([slim.conv2d], padding="SAME"),
        slim.arg_scope(pools, padding="VALID") as defaults,
    ):
        return defaults


@public("alexnet")
def alexnet_v2_arg_scope(weight_decay: float = 0.0005) -> Any:
    """Returns the defaults with which AlexNet is trained."""
    return _arg_scope(weight_decay, tf.constant_initializer(0.1), [slim.max_pool2d])


@public("overfeat")
def overfeat_arg_scope(weight_decay: float = 0.0005) -> Any:
    """Returns the defaults with which OverFeat is trained."""
    return _arg_scope(weight_decay, tf.zeros_initializer(), [slim.max_pool2d])


@public("vgg")
def vgg_arg_scope(weight_decay: float = 0.0005) -> Any:
    """Returns the defaults with which the VGG networks are trained."""
    return _arg_scope(weight_decay, tf.zeros_initializer(), [])


class _Stack:
    """Builds one network, and gathers its end points."""

    def __init__(self, num_classes: int, is_training: Any, keep_prob: Any, spatial_squeeze: bool) -> None:
        self._num_classes, self._spatial_squeeze = num_classes, spatial_squeeze
        self._dropout = {"keep_prob": keep_prob, "is_training": is_training}
        self._collection = ""

    @contextlib.contextmanager
    def scope(self, scope: Any, default_name: str, inputs: Any) -> Iterator[None]:
        with tf.variable_scope(scope, default_name, [inputs]) as opened:
            self._collection = f"{opened.original_name_scope}_end_points"
            with slim.arg_scope([slim.conv2d, slim.max_pool2d], outputs_collections=self._collection):
                yield

    def classify(self, net: Any, first_depth: int, side: int, **last_options: Any) -> Network:
        """Adds the three dense layers, the first of which sees `side` by `side` positions."""
        net = slim.conv2d(net, first_depth, side, padding="VALID", scope="fc6")
        net = slim.conv2d(slim.dropout(net, scope="dropout6", **self._dropout), 4096, 1, scope="fc7")
        net = slim.dropout(net, scope="dropout7", **self._dropout)
        net = slim.conv2d(
            net, self._num_classes, 1, activation_fn=None, normalizer_fn=None, scope="fc8", **last_options
        )
        end_points = slim.utils.convert_collection_to_dict(self._collection)
        if self._spatial_squeeze:
            net = tf.squeeze(net, [1, 2], name="fc8/squeezed")
            end_points[f"{tf.get_variable_scope().name}/fc8"] = net
        return net, end_points

    def classify_from_small_weights(self, net: Any, first_depth: int, side: int) -> Network:
        with slim.arg_scope(
            [slim.conv2d],
            weights_initializer=tf.truncated_normal_initializer(0.0, 0.005),
            biases_initializer=tf.constant_initializer(0.1),
        ):
            return self.classify(net, first_depth, side, biases_initializer=tf.zeros_initializer())


def _five_convolutions(inputs: Any, depths: Sequence[int], pool_side: int, **second_options: Any) -> Any:
    net = slim.conv2d(inputs, 64, 11, 4, padding="VALID", scope="conv1")
    net = slim.max_pool2d(net, pool_side, 2, scope="pool1")
    net = slim.conv2d(net, depths[0], 5, scope="conv2", **second_options)
    net = slim.max_pool2d(net, pool_side, 2, scope="pool2")
    for number, depth in enumerate(depths[1:], 3):
        net = slim.conv2d(net, depth, 3, scope=f"conv{number}")
    return slim.max_pool2d(net, pool_side, 2, scope="pool5")


@public("alexnet")
def alexnet_v2(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.5,
    spatial_squeeze: bool = True,
    scope: Any = "alexnet_v2",
) -> Network:
    """Returns the logits and end points of AlexNet as in Krizhevsky (2014), for images of 224 by 224."""
    stack = _Stack(num_classes, is_training, dropout_keep_prob, spatial_squeeze)
    with stack.scope(scope, "alexnet_v2", inputs):
        return stack.classify_from_small_weights(_five_convolutions(inputs, [192, 384, 384, 256], 3), 4096, 5)


@public("overfeat")
def overfeat(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.5,
    spatial_squeeze: bool = True,
    scope: Any = "overfeat",
) -> Network:
    """Returns the logits and end points of OverFeat (Sermanet et al., 2014), for images of 231 by 231."""
    stack = _Stack(num_classes, is_training, dropout_keep_prob, spatial_squeeze)
    with stack.scope(scope, "overfeat", inputs):
        net = _five_convolutions(inputs, [256, 512, 1024, 1024], 2, padding="VALID")
        return stack.classify_from_small_weights(net, 3072, 6)


def _publish_vgg(name: str, repeats: Sequence[int], *other_names: str) -> None:
    def vgg(
        inputs: Any,
        num_classes: int = 1000,
        is_training: Any = True,
        dropout_keep_prob: Any = 0.5,
        spatial_squeeze: bool = True,
        scope: Any = name,
    ) -> Network:
        """Returns the logits and end points of a network of Simonyan and Zisserman (2015), for 224 by 224."""
        stack = _Stack(num_classes, is_training, dropout_keep_prob, spatial_squeeze)
        with stack.scope(scope, name, inputs):
            net = inputs
            for number, (count, depth) in enumerate(zip(repeats, (64, 128, 256, 512, 512)), 1):
                net = slim.repeat(net, count, slim.conv2d, depth, 3, scope=f"conv{number}")
                net = slim.max_pool2d(net, 2, scope=f"pool{number}")
            return stack.classify(net, 4096, 7)

    vgg.__name__ = name
    vars(vgg)["default_image_size"] = 224
    export_value(vgg, *(f"contrib.slim.nets.vgg.{each}" for each in (name, *other_names)))


_publish_vgg("vgg_a", (1, 1, 2, 2, 2))
_publish_vgg("vgg_16", (2, 2, 3, 3, 3), "vgg_d")
_publish_vgg("vgg_19", (2, 2, 4, 4, 4), "vgg_e")
vars(alexnet_v2)["default_image_size"] = 224
