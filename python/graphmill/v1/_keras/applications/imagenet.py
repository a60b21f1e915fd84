"""What the classifiers share: their arguments, how images are prepared for them, and the names of the classes."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import floatx, image_data_format, normalize_data_format
from graphmill.v1._keras.names import export_in, keras_export
from graphmill.v1._keras.utilities.downloads import get_file
from graphmill.v1._layers.arguments import Layout

WEIGHTS_ORIGIN = "https://github.com/fchollet/deep-learning-models/releases/download/"
_CLASSES_ORIGIN = "https://storage.googleapis.com/download.tensorflow.org/data/imagenet_class_index.json"
_CLASSES = 1000
# For each mode: what is subtracted from each channel, and what the rest is divided by.
_STATISTICS = {
    "caffe": ([103.939, 116.779, 123.68], [1.0] * 3),
    "tf": ([127.5] * 3, [127.5] * 3),
    "torch": ([123.675, 116.28, 103.53], [58.395, 57.12, 57.375]),
}


@keras_export("applications.imagenet_utils")
def preprocess_input(x: Any, data_format: str | None = None, mode: str = "caffe") -> Any:
    """Prepares RGB images with values up to 255. "caffe" centres them as BGR, "tf" and "torch" also scale them."""
    is_first = normalize_data_format(data_format) == "channels_first"
    mean, scale = (np.array(each, floatx()).reshape([3, 1, 1] if is_first else [3]) for each in _STATISTICS[mode])
    images = x
    if mode == "caffe":
        images = x[..., ::-1, :, :] if is_first else x[..., ::-1]
    prepared = (images - mean) / scale
    if isinstance(x, np.ndarray) and x.dtype.kind == "f":  # Programs rely on this change in place.
        images[...] = prepared
    return prepared


@keras_export("applications.imagenet_utils")
def decode_predictions(preds: Any, top: int = 5) -> list[list[Any]]:
    """Returns for each row the likeliest classes, as (WordNet id, name, score)."""
    if np.ndim(preds) != 2 or np.shape(preds)[1] != _CLASSES:
        raise ValueError(f"decode_predictions takes [samples, {_CLASSES}] scores, but got shape {np.shape(preds)}.")
    names = json.loads(Path(get_file("imagenet_class_index.json", _CLASSES_ORIGIN, cache_subdir="models")).read_bytes())
    return [[(*names[str(at)], row[at]) for at in np.argsort(row)[::-1][:top]] for row in preds]


def channel_axis() -> int:
    """Returns where images have their channels."""
    return Layout(image_data_format(), 2).channel_axis


def _start(input_tensor: Any, input_shape: Any, size: int | None) -> Any:
    if hasattr(input_tensor, "_keras_history"):
        return input_tensor
    shape = input_shape or Layout(image_data_format(), 2).arrange(None, [size, size], 3)[1:]
    return tf.keras.Input(shape, tensor=input_tensor)


class Design(NamedTuple):
    """A classifier. `files` are the addresses of the published weights, with the top and without."""

    name: str
    body: Callable[[Any], Any]
    top: Callable[[Any, int], Any]
    files: Sequence[str]
    size: int = 224
    pool_name: str | None = None

    def build(
        self,
        include_top: bool = True,
        weights: Any = "imagenet",
        input_tensor: Any = None,
        input_shape: Any = None,
        pooling: str | None = None,
        classes: int = _CLASSES,
    ) -> Any:
        """Returns the model. `weights` is "imagenet", None or a path. `pooling` ("avg", "max") may end it."""
        if weights == "imagenet" and include_top and classes != _CLASSES:
            raise ValueError(f"ImageNet's top has {_CLASSES} classes. For {classes}, pass include_top=False.")
        start = _start(input_tensor, input_shape, self.size if include_top else None)
        x = self.body(start)
        if include_top:
            x = self.top(x, classes)
        elif pooling in ("avg", "max"):
            pool = tf.keras.layers.GlobalAvgPool2D if pooling == "avg" else tf.keras.layers.GlobalMaxPool2D
            x = pool(name=self.pool_name and self.pool_name.format(pooling))(x)
        model = tf.keras.Model(tf.keras.utils.get_source_inputs(start), x, name=self.name)
        if weights == "imagenet":
            address = self.files[not include_top]
            weights = get_file(Path(address).name, address, cache_subdir="models")
        if weights is not None:
            model.load_weights(weights)
        return model


def published_files(release: str, name: str, origin: str = WEIGHTS_ORIGIN) -> list[str]:
    """Returns the addresses of weights that are named in the usual way."""
    return [f"{origin}{release}/{name}_weights_tf_dim_ordering_tf_kernels{suffix}.h5" for suffix in ("", "_notop")]


def pooled_top(name: str) -> Callable[[Any, int], Any]:
    """Returns a top that averages the features, and ends in a dense layer of this name."""

    def top(x: Any, classes: int) -> Any:
        layers = tf.keras.layers
        return layers.Dense(classes, "softmax", name=name)(layers.GlobalAvgPool2D(name="avg_pool")(x))

    return top


def relu(x: Any, name: str | None = None) -> Any:
    """Applies a new layer that rectifies."""
    return tf.keras.layers.Activation("relu", name=name)(x)


def publish_classifiers(module: str, mode: str, **builders: Callable[..., Any]) -> None:
    """Publishes functions that build classifiers, in a module that prepares images in this mode."""
    export_in("applications", **builders)
    prepare = functools.partial(preprocess_input, mode=mode)
    export_in(f"applications.{module}", **builders, preprocess_input=prepare, decode_predictions=decode_predictions)
