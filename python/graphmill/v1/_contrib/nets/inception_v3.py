"""Inception v3 (Szegedy et al., 2016). Where a layer's name is irregular, the checkpoints have it so."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.nets import inception_parts as parts
from graphmill.v1._contrib.nets import public
from graphmill.v1._contrib.nets.inception_parts import Depth, Network, Step, conv, mixed, pool, side_by_side, single

slim = tf.contrib.slim
_public = public("inception", "inception_v3")

_HALVING: dict[str, Any] = {"stride": 2, "padding": "VALID"}


def _first(depth: int) -> Step:
    return conv("Conv2d_0a_1x1", depth)


def _pooled(depth: int) -> list[Step]:
    return [pool("AvgPool_0a_3x3"), conv("Conv2d_0b_1x1", depth)]


def _module_of_35(
    name: str, pooled_depth: int, narrow: str = "Conv2d_0a_1x1", wide: str = "Conv2d_0b_5x5"
) -> tuple[str, Step]:
    return mixed(
        name,
        [_first(64)],
        [conv(narrow, 48), conv(wide, 64)],
        [_first(64), conv("Conv2d_0b_3x3", 96), conv("Conv2d_0c_3x3", 96)],
        _pooled(pooled_depth),
    )


def _module_of_17(name: str, depth: int) -> tuple[str, Step]:
    twice = [conv(layer, depth) for layer in ("Conv2d_0b_7x1", "Conv2d_0c_1x7", "Conv2d_0d_7x1")]
    return mixed(
        name,
        [_first(192)],
        [_first(depth), conv("Conv2d_0b_1x7", depth), conv("Conv2d_0c_7x1", 192)],
        [_first(depth), *twice, conv("Conv2d_0e_1x7", 192)],
        _pooled(192),
    )


def _module_of_8(name: str, upright: str) -> tuple[str, Step]:
    return mixed(
        name,
        [_first(320)],
        [_first(384), side_by_side(conv("Conv2d_0b_1x3", 384), conv(upright, 384))],
        [_first(448), conv("Conv2d_0b_3x3", 384), side_by_side(conv("Conv2d_0c_1x3", 384), conv("Conv2d_0d_3x1", 384))],
        _pooled(192),
    )


_STAGES = [
    single(conv, "Conv2d_1a_3x3", 32, **_HALVING),
    single(conv, "Conv2d_2a_3x3", 32, padding="VALID"),
    single(conv, "Conv2d_2b_3x3", 64),
    single(pool, "MaxPool_3a_3x3", **_HALVING),
    single(conv, "Conv2d_3b_1x1", 80, padding="VALID"),
    single(conv, "Conv2d_4a_3x3", 192, padding="VALID"),
    single(pool, "MaxPool_5a_3x3", **_HALVING),
    _module_of_35("Mixed_5b", 32),
    _module_of_35("Mixed_5c", 64, "Conv2d_0b_1x1", "Conv_1_0c_5x5"),
    _module_of_35("Mixed_5d", 64),
    mixed(
        "Mixed_6a",
        [conv("Conv2d_1a_1x1", 384, window=3, **_HALVING)],
        [_first(64), conv("Conv2d_0b_3x3", 96), conv("Conv2d_1a_1x1", 96, window=3, **_HALVING)],
        [pool("MaxPool_1a_3x3", **_HALVING)],
    ),
    _module_of_17("Mixed_6b", 128),
    _module_of_17("Mixed_6c", 160),
    _module_of_17("Mixed_6d", 160),
    _module_of_17("Mixed_6e", 192),
    mixed(
        "Mixed_7a",
        [_first(192), conv("Conv2d_1a_3x3", 320, **_HALVING)],
        [_first(192), conv("Conv2d_0b_1x7", 192), conv("Conv2d_0c_7x1", 192), conv("Conv2d_1a_3x3", 192, **_HALVING)],
        [pool("MaxPool_1a_3x3", **_HALVING)],
    ),
    _module_of_8("Mixed_7b", "Conv2d_0b_3x1"),
    _module_of_8("Mixed_7c", "Conv2d_0c_3x1"),
]


@_public
def inception_v3_base(
    inputs: Any, final_endpoint: str = "Mixed_7c", min_depth: int = 16, depth_multiplier: float = 1.0, scope: Any = None
) -> Network:
    """Returns the features at an end point, and the end points up to it."""
    with tf.variable_scope(scope, "InceptionV3", [inputs]):
        return parts.build_up_to(final_endpoint, dict(_STAGES), inputs, parts.scaled_depth(depth_multiplier, min_depth))


def _auxiliary_logits(net: Any, num_classes: int, scaled: Depth, spatial_squeeze: bool) -> Any:
    with tf.variable_scope("AuxLogits"), parts.same_size_layers():
        net = pool("AvgPool_1a_5x5", stride=3, padding="VALID")(net, scaled)
        net = conv("Conv2d_1b_1x1", 128)(net, scaled)
        height, width = parts.fitting_window(net, 5)
        net = conv(f"Conv2d_2a_{height}x{width}", 768, 0.01, padding="VALID")(net, scaled)
        return parts.logits_of(net, num_classes, "Conv2d_2b_1x1", spatial_squeeze, 0.001)


@_public
def inception_v3(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Any = slim.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV3",
) -> Network:
    """Returns the logits and end points, for images of 299 by 299 or smaller."""
    scaled = parts.scaled_depth(depth_multiplier, min_depth)
    with parts.network_scope(scope, "InceptionV3", inputs, reuse, is_training) as opened:
        net, end_points = inception_v3_base(inputs, "Mixed_7c", min_depth, depth_multiplier, opened)
        end_points["AuxLogits"] = _auxiliary_logits(end_points["Mixed_6e"], num_classes, scaled, spatial_squeeze)
        with tf.variable_scope("Logits"):
            net = slim.dropout(parts.pool_whole(net, 8), dropout_keep_prob, scope="Dropout_1b")
            end_points["PreLogits"] = net
            logits = parts.logits_of(net, num_classes, "Conv2d_1c_1x1", spatial_squeeze)
        return parts.with_predictions(logits, end_points, prediction_fn)


vars(inception_v3)["default_image_size"] = 299


@_public
def inception_v3_arg_scope(
    weight_decay: float = 0.00004,
    batch_norm_var_collection: str = "moving_vars",
    batch_norm_decay: float = 0.9997,
    batch_norm_epsilon: float = 0.001,
    updates_collections: Any = tf.GraphKeys.UPDATE_OPS,
    use_fused_batchnorm: bool = True,
) -> Any:
    """Returns the defaults with which the network is trained."""
    return parts.training_defaults(
        weight_decay,
        batch_norm_var_collection,
        decay=batch_norm_decay,
        epsilon=batch_norm_epsilon,
        updates_collections=updates_collections,
        fused=use_fused_batchnorm,
    )
