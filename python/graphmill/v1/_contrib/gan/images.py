"""Shows images side by side, and passes them through a stored classifier."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.gan import public
from graphmill.v1._exports import export_value

_INCEPTION_SIZE = 299

export_value(_INCEPTION_SIZE, "contrib.gan.eval.INCEPTION_DEFAULT_IMAGE_SIZE")


@public
def image_grid(
    input_tensor: Any, grid_shape: Sequence[int], image_shape: Sequence[int] = (32, 32), num_channels: int = 3
) -> Any:
    """Returns a batch of one image, in which the given ones lie in rows and columns. They may be flattened."""
    (rows, columns), (height, width) = grid_shape, image_shape
    images = tf.convert_to_tensor(input_tensor)
    each = [height * width * num_channels] if images.shape.ndims == 2 else [height, width, num_channels]
    if not images.shape.is_compatible_with([rows * columns, *each]):
        raise ValueError(f"This grid needs images of shape {[rows * columns, *each]}, but they have {images.shape}.")
    tiles = tf.reshape(images, [rows, columns, height, width, num_channels])
    return tf.reshape(tf.transpose(tiles, [0, 2, 1, 3, 4]), [1, rows * height, columns * width, num_channels])


@public
def image_reshaper(images: Any, num_cols: int | None = None) -> Any:
    """Like `image_grid`, for any number of images. The grid is about square, and zeros fill its last row."""
    images = tf.convert_to_tensor(images)
    count, height, width, channels = images.shape.with_rank(4).as_list()
    columns = min(num_cols or math.ceil(math.sqrt(count)), count)
    rows = math.ceil(count / columns)
    filled = tf.pad(images, [[0, rows * columns - count], [0, 0], [0, 0], [0, 0]])
    return image_grid(filled, (rows, columns), (height, width), channels)


@public
def preprocess_image(
    images: Any, height: int = _INCEPTION_SIZE, width: int = _INCEPTION_SIZE, scope: str | None = None
) -> Any:
    """Resizes an image or a batch, and moves its values from [0, 255] to [-1, 1)."""
    with tf.name_scope(scope, "preprocess", [images]):
        images = tf.convert_to_tensor(images)
        floats = images if images.dtype.is_floating else tf.cast(images, tf.float32)
        return (tf.image.resize_images(floats, [height, width]) - 128.0) / 128.0


@public
def get_graph_def_from_disk(filename: str) -> Any:
    """Reads a binary GraphDef."""
    with tf.gfile.GFile(filename, "rb") as file:
        return tf.GraphDef.FromString(file.read())


@public
def run_image_classifier(
    tensor: Any, graph_def: Any, input_tensor: str, output_tensor: Any, scope: str = "RunClassifier"
) -> Any:
    """Imports a graph with `tensor` in place of the named input, and returns the named output or outputs."""
    outputs = tf.import_graph_def(graph_def, {input_tensor: tensor}, tf.nest.flatten(output_tensor), name=scope)
    return tf.nest.pack_sequence_as(output_tensor, outputs)


@public
def run_inception(
    images: Any,
    graph_def: Any = None,
    default_graph_def_fn: Callable[[], Any] | None = None,
    image_size: int = _INCEPTION_SIZE,
    input_tensor: str = "Mul:0",
    output_tensor: Any = "logits:0",
) -> Any:
    """Returns the named outputs of a stored Inception network, each as a matrix."""
    if graph_def is None:
        if default_graph_def_fn is None:
            raise ValueError(
                "run_inception downloads no network.\nFix: pass graph_def=get_graph_def_from_disk(path), with the "
                "path of inceptionv1_for_inception_score.pb."
            )
        graph_def = default_graph_def_fn()
    images = tf.ensure_shape(images, [None, image_size, image_size, None])
    outputs = run_image_classifier(images, graph_def, input_tensor, output_tensor)
    return tf.nest.map_structure(lambda each: each if each.shape.ndims == 2 else tf.layers.flatten(each), outputs)
