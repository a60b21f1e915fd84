"""Weights in an HDF5 group: a subgroup for each layer, and attributes that list the names in order."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphmill.v1._keras.backend.session import batch_get_value, batch_set_value
from graphmill.v1._keras.engine.weights import paired_with_values
from graphmill.v1._keras.names import VERSION, keras_export
from graphmill.v1._keras.saving.conversions import converted
from graphmill.v1._layers.base import without_repeats


def write_text(group: Any, name: str, text: str | Sequence[str]) -> None:
    """Sets an attribute to bytes of a fixed length, which every version of Keras and h5py reads alike."""
    group.attrs[name] = np.array(text.encode() if isinstance(text, str) else [each.encode() for each in text], "S")


def as_text(value: Any) -> str:
    """Returns an attribute's text."""
    return value.decode() if isinstance(value, bytes) else str(value)


def _read_names(group: Any, name: str) -> list[str]:
    # Keras splits a long list into name0, name1 and so on.
    numbered = itertools.takewhile(group.attrs.__contains__, (f"{name}{number}" for number in itertools.count()))
    return [as_text(value) for key in ([name] if name in group.attrs else numbered) for value in group.attrs[key]]


def _stored_weights(layer: Any) -> list[Any]:
    return without_repeats(layer.trainable_weights + layer.non_trainable_weights)


def write_arrays(parent: Any, name: str, weights: Sequence[Any]) -> None:
    """Makes a group of the weights' values."""
    group = parent.create_group(name, track_order=True)  # Which lifts the limit on an attribute's size.
    names: list[str] = []
    for weight, value in zip(weights, batch_get_value(weights)):
        names.append(f"{weight.name}_{len(names)}" if weight.name in names else weight.name)
        group[names[-1]] = value
    write_text(group, "weight_names", names)


def read_arrays(group: Any) -> list[Any]:
    """Returns the arrays of a group, in order."""
    return [np.asarray(group[name]) for name in _read_names(group, "weight_names")]


def write_origin(group: Any) -> None:
    """Notes the format's version."""
    write_text(group, "backend", "tensorflow")
    write_text(group, "keras_version", VERSION)


@keras_export("models")
def save_weights_to_hdf5_group(group: Any, layers: Sequence[Any]) -> None:
    """Writes the layers' weights."""
    write_origin(group)
    write_text(group, "layer_names", [layer.name for layer in layers])
    for layer in sorted(layers, key=lambda layer: layer.name):  # So that "a" is made before "a/b".
        write_arrays(group, layer.name, _stored_weights(layer))


def _stored_layers(group: Any) -> dict[str, list[Any]]:
    names = _read_names(group, "layer_names")
    if not names and "layer_names" not in group.attrs:
        raise ValueError(f"{group.file.filename} holds no weights of a Keras model. It has {list(group)}.")
    return {name: arrays for name in names if (arrays := read_arrays(group[name]))}


def _pairs(group: Any, layer: Any, name: str, arrays: list[Any]) -> list[tuple[Any, Any]]:
    if as_text(group.attrs.get("backend", "")) == "theano" and hasattr(layer, "kernel_size"):
        arrays[0] = np.flip(arrays[0], tuple(range(arrays[0].ndim - 2)))  # Theano mirrors its kernels.
    owner = f"Layer {layer.name}, which is {name} in {group.file.filename},"
    return paired_with_values(owner, _stored_weights(layer), converted(layer, arrays))


@keras_export("models")
def load_weights_from_hdf5_group(f: Any, layers: Sequence[Any]) -> None:
    """Gives the layers that have weights those of the file, in order. Nothing changes unless all fit."""
    stored, layers = _stored_layers(f), [layer for layer in layers if layer.weights]
    if len(stored) != len(layers):
        raise ValueError(
            f"You are trying to load a weight file containing {len(stored)} layers into a model with {len(layers)} "
            f"layers.\n  file:  {list(stored)}\n  model: {[layer.name for layer in layers]}\n"
            "To load only the layers whose names agree, pass by_name=True."
        )
    batch_set_value([pair for layer, entry in zip(layers, stored.items()) for pair in _pairs(f, layer, *entry)])


@keras_export("models")
def load_weights_from_hdf5_group_by_name(f: Any, layers: Sequence[Any], skip_mismatch: bool = False) -> None:
    """Gives each layer the weights that the file has under its name, if any."""
    stored, pairs = _stored_layers(f), []
    for layer in (layer for layer in layers if layer.name in stored):
        try:
            pairs += _pairs(f, layer, layer.name, stored[layer.name])
        except ValueError as error:
            if not skip_mismatch:
                raise
            warnings.warn(f"Skipping a layer. {error}", stacklevel=2)
    batch_set_value(pairs)
