"""Publishes names under tf.keras, and the module paths of standalone Keras that lead to them."""

from __future__ import annotations

import sys
from typing import Any, Callable, TypeVar

from graphmill.v1._exports import alias_namespace, export, export_listed_lazily, export_value, namespace

_Published = TypeVar("_Published")

# By the public namespaces that hold their names: modules that programs import.
_MODULES = {
    ("layers",): "layers.advanced_activations layers.convolutional layers.core layers.cudnn_recurrent "
    "layers.embeddings layers.local layers.merge layers.noise layers.normalization layers.pooling layers.recurrent "
    "layers.wrappers layers.convolutional_recurrent legacy.layers",
    ("layers", "models", "utils"): "engine engine.base_layer engine.input_layer engine.input_spec engine.network "
    "engine.saving engine.sequential engine.topology engine.training",
    ("utils",): "utils.data_utils utils.generic_utils utils.io_utils utils.layer_utils utils.np_utils utils.vis_utils",
    ("backend",): "backend.common backend.tensorflow_backend",
    ("models",): "saving saving.hdf5_format",
    ("losses",): "objectives",
    ("initializers",): "initializations",
    ("applications.mobilenet_v2",): "applications.mobilenetv2",
}


def keras_export(module: str, *names: str) -> Callable[[_Published], _Published]:
    """Returns a decorator that publishes a function or class in a module of Keras, under its own name and `names`."""

    def publish(value: Any) -> Any:
        return export(*(f"keras.{module}.{name}" for name in (value.__name__, *names)))(value)

    return publish


def export_in(module: str, **values: object) -> None:
    """Publishes values in a module of Keras."""
    for name, value in values.items():
        export_value(value, f"keras.{module}.{name}")


def is_standalone() -> bool:
    """Whether the program has imported `keras`, and so expects the defaults of standalone Keras 2.2."""
    return sys.modules.get("keras") is namespace("keras")


VERSION = "2.2.4-tf"


def _publish() -> None:
    for sources, modules in _MODULES.items():
        for module in modules.split():
            alias_namespace(f"keras.{module}", *(f"keras.{source}" for source in sources))
    export_listed_lazily(
        "graphmill.v1._internals.layer_sizes",
        "conv_output_length convert_data_format normalize_data_format normalize_padding normalize_tuple",
        "keras.utils.conv_utils",
    )
    # What `from keras.layers import *` brings along, and programs rely on.
    for module in ("activations", "constraints", "initializers", "regularizers"):
        export_value(namespace(f"keras.{module}"), f"keras.layers.{module}")
    export_value(namespace("keras.backend"), "keras.layers.K")
    export_value(namespace("keras"), "keras.api.keras", "keras.python.keras")  # As under tf.contrib.keras.


_publish()
