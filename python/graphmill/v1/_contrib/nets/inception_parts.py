"""The layers from which tables describe the Inception networks, and what those networks share."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, Callable

from graphmill import v1 as tf

slim = tf.contrib.slim

Network = tuple[Any, dict[str, Any]]
Depth = Callable[[int], int]  # From a layer's nominal depth to the one that is built.
Step = Callable[[Any, Depth], Any]


def small_weights(stddev: float | None) -> dict[str, Any]:
    """Returns the options of a layer whose weights start with this deviation, or none for None."""
    return {} if stddev is None else {"weights_initializer": tf.truncated_normal_initializer(0.0, stddev)}


def _window(name: str) -> list[int]:
    """Reads the size from the end of a name such as "Conv2d_0b_1x7"."""
    return [int(side) for side in name.rpartition("_")[2].split("x")]


def conv(name: str, depth: int, stddev: float | None = None, window: int | None = None, **options: Any) -> Step:
    """A convolution. Its name ends with its window, unless that is given."""
    return lambda net, scaled: slim.conv2d(
        net, scaled(depth), window or _window(name), scope=name, **small_weights(stddev), **options
    )


def pool(name: str, **options: Any) -> Step:
    """A pooling layer, with a name such as "MaxPool_0a_3x3"."""
    layer = slim.max_pool2d if name.startswith("Max") else slim.avg_pool2d
    return lambda net, _: layer(net, _window(name), scope=name, **options)


def side_by_side(*steps: Step) -> Step:
    """Joins the channels of several layers of one input."""
    return lambda net, scaled: tf.concat([step(net, scaled) for step in steps], 3)


def mixed(name: str, *branches: list[Step]) -> tuple[str, Step]:
    """An end point that joins the channels of several chains of layers."""

    def build(net: Any, scaled: Depth) -> Any:
        with tf.variable_scope(name):
            ends = []
            for number, branch in enumerate(branches):
                with tf.variable_scope(f"Branch_{number}"):
                    end = net
                    for step in branch:
                        end = step(end, scaled)
                ends.append(end)
            return tf.concat(ends, 3)

    return name, build


def single(kind: Callable[..., Step], name: str, *args: Any, **options: Any) -> tuple[str, Step]:
    """An end point of one layer."""
    return name, kind(name, *args, **options)


def scaled_depth(multiplier: float, least: int) -> Depth:
    """Returns the function that thins a network."""
    if multiplier <= 0:
        raise ValueError(f"depth_multiplier is not greater than zero: it is {multiplier}.")
    return lambda depth: max(int(depth * multiplier), least)


def same_size_layers() -> Any:
    """Returns the context in which layers keep their input's height and width."""
    return slim.arg_scope([slim.conv2d, slim.max_pool2d, slim.avg_pool2d], stride=1, padding="SAME")


def build_up_to(final_endpoint: str, stages: Mapping[str, Step], net: Any, scaled: Depth) -> Network:
    """Applies the stages up to and including one, and returns its output and the end points."""
    if final_endpoint not in stages:
        raise ValueError(f"Unknown final endpoint {final_endpoint}. The end points are {list(stages)}.")
    end_points = {}
    with same_size_layers():
        for name, step in stages.items():
            net = end_points[name] = step(net, scaled)
            if name == final_endpoint:
                break
    return net, end_points


@contextlib.contextmanager
def network_scope(scope: Any, default_name: str, inputs: Any, reuse: Any, is_training: Any) -> Iterator[Any]:
    """Opens a whole network's variable scope and mode."""
    mode = slim.arg_scope([slim.batch_norm, slim.dropout], is_training=is_training)
    with tf.variable_scope(scope, default_name, [inputs], reuse=reuse) as opened, mode:
        yield opened


def fitting_window(net: Any, side: int) -> list[int]:
    """Returns a square window, cut down to the input's size if that is known."""
    sizes = net.shape.as_list()[1:3]
    return [side, side] if None in sizes else [min(size, side) for size in sizes]


def pool_whole(net: Any, side: int) -> Any:
    """Averages the last features."""
    height, width = fitting_window(net, side)
    return slim.avg_pool2d(net, [height, width], padding="VALID", scope=f"AvgPool_1a_{height}x{width}")


def logits_of(net: Any, num_classes: int, name: str, spatial_squeeze: bool, stddev: float | None = None) -> Any:
    """Adds the linear layer that scores the classes."""
    net = slim.conv2d(net, num_classes, 1, activation_fn=None, normalizer_fn=None, scope=name, **small_weights(stddev))
    return tf.squeeze(net, [1, 2], name="SpatialSqueeze") if spatial_squeeze else net


def with_predictions(logits: Any, end_points: dict[str, Any], prediction_fn: Any) -> Network:
    """Adds the last two end points."""
    return logits, {**end_points, "Logits": logits, "Predictions": prediction_fn(logits, scope="Predictions")}


def training_defaults(weight_decay: float, collection: str, use_batch_norm: bool = True, **normalizing: Any) -> Any:
    """Returns an arg scope. `collection` gets the moving statistics, and the other keywords go to `batch_norm`."""
    normalizing = {
        "decay": 0.9997,
        "epsilon": 0.001,
        "updates_collections": tf.GraphKeys.UPDATE_OPS,
        "variables_collections": {"moving_mean": [collection], "moving_variance": [collection]},
        **normalizing,
    }
    decaying = slim.arg_scope(
        [slim.conv2d, slim.fully_connected], weights_regularizer=slim.l2_regularizer(weight_decay)
    )
    convolving = slim.arg_scope(
        [slim.conv2d],
        weights_initializer=slim.variance_scaling_initializer(),
        activation_fn=tf.nn.relu,
        normalizer_fn=slim.batch_norm if use_batch_norm else None,
        normalizer_params=normalizing if use_batch_norm else {},
    )
    with decaying, convolving as defaults:
        return defaults
