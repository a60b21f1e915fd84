"""Keras' defaults, and the learning phase, which tells layers such as Dropout whether the model is being trained."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.names import keras_export
from graphmill.v1._layers.arguments import as_data_format
from graphmill.v1._layers.base import layer_name_uses
from graphmill.v1._variables.graph_state import graph_state

_FLOAT_TYPES = ("float16", "float32", "float64")
_settings: dict[str, Any] = {"epsilon": 1e-7, "floatx": "float32", "data_format": "channels_last"}


@keras_export("backend")
def backend() -> str:
    """Returns "tensorflow", which programs test for."""
    return "tensorflow"


@keras_export("backend")
def epsilon() -> float:
    """Returns the small number that guards divisions and logarithms."""
    return float(_settings["epsilon"])


@keras_export("backend")
def set_epsilon(value: float) -> None:
    """Sets the small number that guards divisions and logarithms."""
    _settings["epsilon"] = value


@keras_export("backend")
def floatx() -> str:
    """Returns the name of the default dtype."""
    return str(_settings["floatx"])


@keras_export("backend")
def set_floatx(value: str) -> None:
    """Sets the default dtype."""
    if value not in _FLOAT_TYPES:
        raise ValueError(f"Unknown floatx type: {value!r}. Choose from {_FLOAT_TYPES}.")
    _settings["floatx"] = value


@keras_export("backend")
def image_data_format() -> str:
    """Returns the default layout of images: "channels_last" or "channels_first"."""
    return str(_settings["data_format"])


@keras_export("backend")
def set_image_data_format(data_format: str) -> None:
    """Sets the default layout of images."""
    _settings["data_format"] = as_data_format(data_format)


@keras_export("backend")
def normalize_data_format(value: str | None) -> str:
    """Returns the checked layout, or the default one for None."""
    return as_data_format(value or image_data_format())


@keras_export("backend")
def image_dim_ordering() -> str:
    """Returns the default layout under Keras 1's names: "tf" or "th"."""
    return "tf" if image_data_format() == "channels_last" else "th"


@keras_export("backend")
def set_image_dim_ordering(dim_ordering: str) -> None:
    """Sets the default layout by Keras 1's names."""
    set_image_data_format({"tf": "channels_last", "th": "channels_first"}.get(dim_ordering, dim_ordering))


def _uids() -> collections.Counter[str]:
    return graph_state(tf.get_default_graph(), "__keras_uids", collections.Counter)


@keras_export("backend")
def get_uid(prefix: str = "") -> int:
    """Returns 1, 2, 3 and so on, counting separately for each prefix and graph."""
    _uids()[prefix] += 1
    return _uids()[prefix]


@keras_export("backend")
def reset_uids() -> None:
    """Starts the numbers of `get_uid`, and those in layers' names, afresh."""
    _uids().clear()
    layer_name_uses().clear()


def phase_state() -> dict[str, Any]:
    """Returns the default graph's "placeholder" and "fixed" learning phase, as far as it has them."""
    return graph_state(tf.get_default_graph(), "__keras_learning_phase", dict)


@keras_export("backend")
def learning_phase() -> Any:
    """Returns the phase that was set, or else a bool tensor that is False unless it is fed."""
    state = phase_state()
    if "fixed" in state:
        return state["fixed"]
    if "placeholder" not in state:
        with tf.init_scope(), tf.get_default_graph().name_scope(None):
            state["placeholder"] = tf.placeholder_with_default(False, (), name="keras_learning_phase")
    return state["placeholder"]


@keras_export("backend")
def set_learning_phase(value: int) -> None:
    """Fixes the phase for the layers that are called from now on: 1 for training, 0 for testing."""
    if value not in (0, 1):
        raise ValueError(f"Expected learning phase to be 0 or 1, not {value!r}.")
    phase_state()["fixed"] = value


@keras_export("backend")
@contextlib.contextmanager
def learning_phase_scope(value: int) -> Iterator[None]:
    """Fixes the phase within a `with` block."""
    state = phase_state()
    outer = state.get("fixed")
    set_learning_phase(value)
    try:
        yield
    finally:
        del state["fixed"]
        if outer is not None:
            state["fixed"] = outer


def phase_or(training: Any) -> Any:
    """Returns `training` as a condition, or the learning phase if it is None."""
    training = learning_phase() if training is None else training
    return tf.cast(training, tf.bool) if isinstance(training, tf.Tensor) else training
