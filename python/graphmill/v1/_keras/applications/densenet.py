"""DenseNet (Huang et al., 2017), with the layer names of the published weights."""

from __future__ import annotations

import functools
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

_ORIGIN = "https://github.com/keras-team/keras-applications/releases/download/"
_DEPTHS = {121: (6, 12, 24, 16), 169: (6, 12, 32, 32), 201: (6, 12, 48, 32)}
_GROWTH = 32


def _activated(x: Any, prefix: str) -> Any:
    x = tf.keras.layers.BatchNormalization(channel_axis(), epsilon=1.001e-5, name=f"{prefix}bn")(x)
    return relu(x, f"{prefix}relu")


def _grown(x: Any, name: str) -> Any:
    layers = tf.keras.layers
    y = layers.Conv2D(4 * _GROWTH, 1, use_bias=False, name=f"{name}_1_conv")(_activated(x, f"{name}_0_"))
    y = layers.Conv2D(_GROWTH, 3, padding="same", use_bias=False, name=f"{name}_2_conv")(_activated(y, f"{name}_1_"))
    return layers.concatenate([x, y], channel_axis(), name=f"{name}_concat")


def _halved(x: Any, name: str) -> Any:
    layers, channels = tf.keras.layers, int(x.shape[channel_axis()])
    x = layers.Conv2D(channels // 2, 1, use_bias=False, name=f"{name}_conv")(_activated(x, f"{name}_"))
    return layers.AvgPool2D(name=f"{name}_pool")(x)


def _densenet(depths: tuple[int, ...], x: Any) -> Any:
    layers = tf.keras.layers
    x = layers.Conv2D(64, 7, strides=2, use_bias=False, name="conv1/conv")(layers.ZeroPadding2D(3)(x))
    x = layers.MaxPool2D(3, 2, name="pool1")(layers.ZeroPadding2D(1)(_activated(x, "conv1/")))
    for stage, depth in enumerate(depths, 2):
        x = _halved(x, f"pool{stage - 1}") if stage > 2 else x
        for block in range(1, depth + 1):
            x = _grown(x, f"conv{stage}_block{block}")
    return _activated(x, "")


def _design(count: int) -> Design:
    name, body = f"densenet{count}", functools.partial(_densenet, _DEPTHS[count])
    return Design(name, body, pooled_top("fc1000"), published_files("densenet", name, _ORIGIN), pool_name="{}_pool")


publish_classifiers("densenet", "torch", **{f"DenseNet{count}": _design(count).build for count in _DEPTHS})
