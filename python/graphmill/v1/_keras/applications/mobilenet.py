"""MobileNet (Howard et al., 2017) and MobileNetV2 (Sandler et al., 2018), with the names of the published weights."""

from __future__ import annotations

import functools
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.applications.imagenet import WEIGHTS_ORIGIN, Design, channel_axis, publish_classifiers
from graphmill.v1._keras.backend.shapes import int_shape

_V2_FILES = (
    "https://github.com/JonathanCMitchell/mobilenet_v2_keras/releases/download/v1.1/"
    "mobilenet_v2_weights_tf_dim_ordering_tf_kernels"
)
_DEFAULT_SIZE = 224
_V1_SIZES, _V2_SIZES = (128, 160, 192, 224), (96, 128, 160, 192, 224)
_V1_FILE_WIDTHS = {0.25: "2_5", 0.5: "5_0", 0.75: "7_5", 1.0: "1_0"}
_V2_WIDTHS = (0.35, 0.5, 0.75, 1.0, 1.3, 1.4)
# Each stage has its filters, its number of blocks, and the stride of the first.
_V1_STAGES = ((64, 1, 1), (128, 2, 2), (256, 2, 2), (512, 6, 2), (1024, 2, 2))
_V2_STAGES = ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
_EXPANSION = 6
_V2_MOMENTUM = 0.999


def _blocks(stages: Any) -> list[tuple[int, int]]:
    return [(filters, 1 if block else stride) for filters, depth, stride in stages for block in range(depth)]


def _convolution(filters: int, size: int, name: str, stride: int = 1, padding: str = "same") -> Any:
    return tf.keras.layers.Conv2D(filters, size, strides=stride, padding=padding, use_bias=False, name=name)


def _depthwise(stride: int, multiplier: int, name: str) -> Any:
    padding = "same" if stride == 1 else "valid"
    return tf.keras.layers.DepthwiseConv2D(3, stride, padding, multiplier, use_bias=False, name=name)


def _finished(x: Any, norm_name: str, relu_name: str | None, momentum: float = 0.99) -> Any:
    x = tf.keras.layers.BatchNormalization(channel_axis(), momentum, name=norm_name)(x)
    return x if relu_name is None else tf.keras.layers.ReLU(6.0, name=relu_name)(x)


def _v1(alpha: float, multiplier: int, x: Any) -> Any:
    def padded(x: Any, name: str) -> Any:
        return tf.keras.layers.ZeroPadding2D(((0, 1), (0, 1)), name=name)(x)

    def unit(x: Any, layer: Any) -> Any:
        return _finished(layer(x), f"{layer.name}_bn", f"{layer.name}_relu")

    x = unit(padded(x, "conv1_pad"), _convolution(int(32 * alpha), 3, "conv1", 2, "valid"))
    for block, (filters, stride) in enumerate(_blocks(_V1_STAGES), 1):
        x = unit(
            x if stride == 1 else padded(x, f"conv_pad_{block}"), _depthwise(stride, multiplier, f"conv_dw_{block}")
        )
        x = unit(x, _convolution(int(filters * alpha), 1, f"conv_pw_{block}"))
    return x


def _v1_top(dropout: float, x: Any, classes: int) -> Any:
    layers = tf.keras.layers
    x = layers.GlobalAvgPool2D()(x)
    channels = int_shape(x)[1]
    x = layers.Reshape((channels, 1, 1) if channel_axis() == 1 else (1, 1, channels), name="reshape_1")(x)
    x = layers.Conv2D(classes, 1, padding="same", name="conv_preds")(layers.Dropout(dropout, name="dropout")(x))
    return layers.Activation("softmax", name="act_softmax")(layers.Reshape((classes,), name="reshape_2")(x))


def _in_eights(filters: float) -> int:
    """Rounds to a multiple of 8, but never down by more than a tenth."""
    rounded = max(8, int(filters + 4) // 8 * 8)
    return rounded + 8 * (rounded < 0.9 * filters)


def _rows_and_columns(shape: Any) -> Any:
    return shape[1:] if channel_axis() == 1 else shape[:2]


def _padded_for_halving(x: Any, name: str) -> Any:
    sizes = _rows_and_columns(int_shape(x)[1:])
    return tf.keras.layers.ZeroPadding2D([((size or 0) % 2, 1) for size in sizes], name=name)(x)


def _inverted_residual(x: Any, filters: int, stride: int, block: int) -> Any:
    def unit(x: Any, layer: Any, is_linear: bool = False) -> Any:
        return _finished(layer(x), f"{layer.name}_BN", None if is_linear else f"{layer.name}_relu", _V2_MOMENTUM)

    channels, name = int_shape(x)[channel_axis()], f"block_{block}" if block else "expanded_conv"
    y = unit(x, _convolution(_EXPANSION * channels, 1, f"{name}_expand")) if block else x
    y = unit(y if stride == 1 else _padded_for_halving(y, f"{name}_pad"), _depthwise(stride, 1, f"{name}_depthwise"))
    y = unit(y, _convolution(filters, 1, f"{name}_project"), is_linear=True)
    return tf.keras.layers.add([x, y], name=f"{name}_add") if (channels, stride) == (filters, 1) else y


def _v2(alpha: float, x: Any) -> Any:
    x = _convolution(_in_eights(32 * alpha), 3, "Conv1", 2, "valid")(_padded_for_halving(x, "Conv1_pad"))
    x = _finished(x, "bn_Conv1", "Conv1_relu", _V2_MOMENTUM)
    for block, (filters, stride) in enumerate(_blocks(_V2_STAGES)):
        x = _inverted_residual(x, _in_eights(int(filters * alpha)), stride, block)
    x = _convolution(_in_eights(1280 * max(alpha, 1)), 1, "Conv_1", padding="valid")(x)
    return _finished(x, "Conv_1_bn", "out_relu", _V2_MOMENTUM)


def _v2_top(x: Any, classes: int) -> Any:
    return tf.keras.layers.Dense(classes, "softmax", name="Logits")(tf.keras.layers.GlobalAvgPool2D()(x))


def _size(input_shape: Any, include_top: bool, weights: Any, published: tuple[int, ...]) -> int | None:
    """Returns the size of image that the model and its weights are named after."""
    rows, columns = _rows_and_columns(input_shape) if input_shape else [_DEFAULT_SIZE if include_top else None] * 2
    return _DEFAULT_SIZE if weights == "imagenet" and (rows != columns or rows not in published) else rows


def MobileNet(
    input_shape: Any = None,
    alpha: float = 1.0,
    depth_multiplier: int = 1,
    dropout: float = 1e-3,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """Returns the model, with `alpha` times the filters. `weights` is "imagenet", None or a path."""
    if weights == "imagenet" and (alpha not in _V1_FILE_WIDTHS or depth_multiplier != 1):
        raise ValueError(f"ImageNet's weights need depth_multiplier=1 and an alpha among {list(_V1_FILE_WIDTHS)}.")
    size = _size(input_shape, include_top, weights, _V1_SIZES)
    files = [
        f"{WEIGHTS_ORIGIN}v0.6/mobilenet_{_V1_FILE_WIDTHS.get(alpha)}_{size}_tf{end}.h5" for end in ("", "_no_top")
    ]
    body, top = functools.partial(_v1, alpha, depth_multiplier), functools.partial(_v1_top, dropout)
    design = Design(f"mobilenet_{alpha:.2f}_{size}", body, top, files)
    return design.build(include_top, weights, input_tensor, input_shape, pooling, classes)


def MobileNetV2(
    input_shape: Any = None,
    alpha: float = 1.0,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
) -> Any:
    """Returns the model, with `alpha` times the filters. `weights` is "imagenet", None or a path."""
    if weights == "imagenet" and alpha not in _V2_WIDTHS:
        raise ValueError(f"ImageNet's weights need an alpha among {list(_V2_WIDTHS)}, not {alpha}.")
    size = _size(input_shape, include_top, weights, _V2_SIZES)
    files = [f"{_V2_FILES}_{float(alpha)}_{size}{end}.h5" for end in ("", "_no_top")]
    design = Design(f"mobilenetv2_{alpha:.2f}_{size}", functools.partial(_v2, alpha), _v2_top, files)
    return design.build(include_top, weights, input_tensor, input_shape, pooling, classes)


publish_classifiers("mobilenet", "tf", MobileNet=MobileNet)
publish_classifiers("mobilenet_v2", "tf", MobileNetV2=MobileNetV2)
