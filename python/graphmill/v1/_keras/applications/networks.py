"""VGG (Simonyan and Zisserman, 2014) and ResNet (He et al., 2015), with the layer names of the published weights."""

from __future__ import annotations

import functools
import string
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.applications.imagenet import (
    Design,
    channel_axis,
    pooled_top,
    publish_classifiers,
    published_files,
    relu,
)


def _vgg(depths: tuple[int, ...], x: Any) -> Any:
    layers = tf.keras.layers
    for block, (depth, filters) in enumerate(zip(depths, (64, 128, 256, 512, 512)), 1):
        for number in range(1, depth + 1):
            x = layers.Conv2D(filters, 3, padding="same", activation="relu", name=f"block{block}_conv{number}")(x)
        x = layers.MaxPool2D(name=f"block{block}_pool")(x)
    return x


def _vgg_top(x: Any, classes: int) -> Any:
    layers = tf.keras.layers
    x = layers.Flatten(name="flatten")(x)
    for name in ("fc1", "fc2"):
        x = layers.Dense(4096, "relu", name=name)(x)
    return layers.Dense(classes, "softmax", name="predictions")(x)


def _normalized(x: Any, filters: int, size: int, stride: int, names: tuple[str, str]) -> Any:
    options = {"strides": stride, "padding": "same" if size == 3 else "valid", "kernel_initializer": "he_normal"}
    x = tf.keras.layers.Conv2D(filters, size, name=names[0], **options)(x)
    return tf.keras.layers.BatchNormalization(channel_axis(), name=names[1])(x)


def _bottleneck(x: Any, filters: int, stride: int, label: str) -> Any:
    def branch(x: Any, filters: int, size: int, stride: int, name: str) -> Any:
        return _normalized(x, filters, size, stride, (f"res{label}_branch{name}", f"bn{label}_branch{name}"))

    y = relu(branch(x, filters, 1, stride, "2a"))
    y = relu(branch(y, filters, 3, 1, "2b"))
    y = branch(y, 4 * filters, 1, 1, "2c")
    shortcut = branch(x, 4 * filters, 1, stride, "1") if label.endswith("a") else x
    return relu(tf.keras.layers.add([y, shortcut]))


def _resnet50(x: Any) -> Any:
    layers = tf.keras.layers
    x = relu(_normalized(layers.ZeroPadding2D(3, name="conv1_pad")(x), 64, 7, 2, ("conv1", "bn_conv1")))
    x = layers.MaxPool2D(3, 2)(layers.ZeroPadding2D(1, name="pool1_pad")(x))
    for stage, (depth, filters) in enumerate(zip((3, 4, 6, 3), (64, 128, 256, 512)), 2):
        for letter in string.ascii_lowercase[:depth]:
            x = _bottleneck(x, filters, 2 if letter == "a" and stage > 2 else 1, f"{stage}{letter}")
    return x


for _name, _depths in (("vgg16", (2, 2, 3, 3, 3)), ("vgg19", (2, 2, 4, 4, 4))):
    _design = Design(_name, functools.partial(_vgg, _depths), _vgg_top, published_files("v0.1", _name))
    publish_classifiers(_name, "caffe", **{_name.upper(): _design.build})
_design = Design("resnet50", _resnet50, pooled_top("fc1000"), published_files("v0.2", "resnet50"))
publish_classifiers("resnet50", "caffe", ResNet50=_design.build)
