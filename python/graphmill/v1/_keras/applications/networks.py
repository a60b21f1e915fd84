"""VGG (Simonyan and Zisserman, 2014) and ResNet (He et al., 2015), with the layer names of the published weights."""

from __future__ import annotations

import functools
import string
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.applications.imagenet import channel_axis, publish_classifier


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


def _relu(x: Any) -> Any:
    return tf.keras.layers.Activation("relu")(x)


def _bottleneck(x: Any, filters: int, stride: int, label: str) -> Any:
    def branch(x: Any, filters: int, size: int, stride: int, name: str) -> Any:
        return _normalized(x, filters, size, stride, (f"res{label}_branch{name}", f"bn{label}_branch{name}"))

    y = _relu(branch(x, filters, 1, stride, "2a"))
    y = _relu(branch(y, filters, 3, 1, "2b"))
    y = branch(y, 4 * filters, 1, 1, "2c")
    shortcut = branch(x, 4 * filters, 1, stride, "1") if label.endswith("a") else x
    return _relu(tf.keras.layers.add([y, shortcut]))


def _resnet50(x: Any) -> Any:
    layers = tf.keras.layers
    x = _relu(_normalized(layers.ZeroPadding2D(3, name="conv1_pad")(x), 64, 7, 2, ("conv1", "bn_conv1")))
    x = layers.MaxPool2D(3, 2)(layers.ZeroPadding2D(1, name="pool1_pad")(x))
    for stage, (depth, filters) in enumerate(zip((3, 4, 6, 3), (64, 128, 256, 512)), 2):
        for letter in string.ascii_lowercase[:depth]:
            x = _bottleneck(x, filters, 2 if letter == "a" and stage > 2 else 1, f"{stage}{letter}")
    return x


def _resnet_top(x: Any, classes: int) -> Any:
    layers = tf.keras.layers
    return layers.Dense(classes, "softmax", name="fc1000")(layers.GlobalAvgPool2D(name="avg_pool")(x))


def _files(release: str, name: str) -> list[str]:
    return [f"{release}/{name}_weights_tf_dim_ordering_tf_kernels{suffix}.h5" for suffix in ("", "_notop")]


publish_classifier("VGG16", functools.partial(_vgg, (2, 2, 3, 3, 3)), _vgg_top, _files("v0.1", "vgg16"))
publish_classifier("VGG19", functools.partial(_vgg, (2, 2, 4, 4, 4)), _vgg_top, _files("v0.1", "vgg19"))
publish_classifier("ResNet50", _resnet50, _resnet_top, _files("v0.2", "resnet50"))
