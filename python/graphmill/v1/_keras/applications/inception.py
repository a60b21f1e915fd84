"""Inception v3 (Szegedy et al., 2015) and Xception (Chollet, 2016).

Many of their layers are named by number, so the order in which they are made is that of the published weights.
"""

from __future__ import annotations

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

_SIZE = 299
_ROW, _COLUMN = (1, 7), (7, 1)


def _convolved(x: Any, *steps: tuple[int, Any], stride: int = 1, padding: str = "same") -> Any:
    """Applies a convolution with batch normalization for each pair of filters and size."""
    layers = tf.keras.layers
    for filters, size in steps:
        x = layers.Conv2D(filters, size, strides=stride, padding=padding, use_bias=False)(x)
        x = relu(layers.BatchNormalization(channel_axis(), scale=False)(x))
    return x


def _shrunk(x: Any, filters: int) -> Any:
    return _convolved(x, (filters, 3), stride=2, padding="valid")


def _smoothed(x: Any, filters: int) -> Any:
    return _convolved(tf.keras.layers.AvgPool2D(3, 1, "same")(x), (filters, 1))


def _joined(name: str | None, *branches: Any) -> Any:
    return tf.keras.layers.concatenate(list(branches), channel_axis(), name=name)


def _forked(x: Any, name: str | None) -> Any:
    return _joined(name, _convolved(x, (384, (1, 3))), _convolved(x, (384, (3, 1))))


def _inception(x: Any) -> Any:
    def pooled(x: Any) -> Any:
        return tf.keras.layers.MaxPool2D(3, 2)(x)

    x = pooled(_convolved(_convolved(_shrunk(x, 32), (32, 3), padding="valid"), (64, 3)))
    x = pooled(_convolved(x, (80, 1), (192, 3), padding="valid"))
    for number, filters in enumerate((32, 64, 64)):
        branches = [[(64, 1)], [(48, 1), (64, 5)], [(64, 1), (96, 3), (96, 3)]]
        x = _joined(f"mixed{number}", *[_convolved(x, *steps) for steps in branches], _smoothed(x, filters))
    x = _joined("mixed3", _shrunk(x, 384), _shrunk(_convolved(x, (64, 1), (96, 3)), 96), pooled(x))
    for number, n in enumerate((128, 160, 160, 192), 4):
        near = _convolved(x, (192, 1))
        middle = _convolved(x, (n, 1), (n, _ROW), (192, _COLUMN))
        far = _convolved(x, (n, 1), (n, _COLUMN), (n, _ROW), (n, _COLUMN), (192, _ROW))
        x = _joined(f"mixed{number}", near, middle, far, _smoothed(x, 192))
    near = _shrunk(_convolved(x, (192, 1)), 320)
    far = _shrunk(_convolved(x, (192, 1), (192, _ROW), (192, _COLUMN)), 192)
    x = _joined("mixed8", near, far, pooled(x))
    for number in range(2):
        near = _convolved(x, (320, 1))
        middle = _forked(_convolved(x, (384, 1)), f"mixed9_{number}")
        far = _forked(_convolved(x, (448, 1), (384, 3)), None)
        x = _joined(f"mixed{9 + number}", near, middle, far, _smoothed(x, 192))
    return x


def _normalized(x: Any, convolution: Any) -> Any:
    return tf.keras.layers.BatchNormalization(channel_axis(), name=f"{convolution.name}_bn")(convolution(x))


def _separable(x: Any, filters: int, name: str) -> Any:
    return _normalized(x, tf.keras.layers.SeparableConv2D(filters, 3, padding="same", use_bias=False, name=name))


def _residual_block(x: Any, block: int, widths: tuple[int, ...]) -> Any:
    """A block of two convolutions halves the image, and one of three keeps its size."""
    layers, shortcut, halves = tf.keras.layers, x, len(widths) == 2
    if halves:
        shortcut = layers.Conv2D(widths[-1], 1, strides=2, padding="same", use_bias=False)(x)
        shortcut = layers.BatchNormalization(channel_axis())(shortcut)
    for number, filters in enumerate(widths, 1):
        name = f"block{block}_sepconv{number}"
        x = _separable(x if (block, number) == (2, 1) else relu(x, f"{name}_act"), filters, name)
    x = layers.MaxPool2D(3, 2, "same", name=f"block{block}_pool")(x) if halves else x
    return layers.add([x, shortcut])


def _xception(x: Any) -> Any:
    for name, filters, stride in (("block1_conv1", 32, 2), ("block1_conv2", 64, 1)):
        convolution = tf.keras.layers.Conv2D(filters, 3, strides=stride, use_bias=False, name=name)
        x = relu(_normalized(x, convolution), f"{name}_act")
    for block, widths in enumerate([(128, 128), (256, 256), (728, 728), *[(728, 728, 728)] * 8, (728, 1024)], 2):
        x = _residual_block(x, block, widths)
    for name, filters in (("block14_sepconv1", 1536), ("block14_sepconv2", 2048)):
        x = relu(_separable(x, filters, name), f"{name}_act")
    return x


for _title, _name, _body, _release in (
    ("InceptionV3", "inception_v3", _inception, "v0.5"),
    ("Xception", "xception", _xception, "v0.4"),
):
    _design = Design(_name, _body, pooled_top("predictions"), published_files(_release, _name), _SIZE)
    publish_classifiers(_name, "tf", **{_title: _design.build})
