"""Saves and loads whole models, their configs, and their weights."""

from __future__ import annotations

import contextlib
import io
import json
import os
import warnings
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_checkpoint import Checkpoint
from graphmill.v1._checkpoints.restore_status import RestoreStatus
from graphmill.v1._files.whole_files import write_string_to_file
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._keras.backend.session import get_session
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.names import VERSION, is_standalone, keras_export
from graphmill.v1._keras.saving import hdf5
from graphmill.v1._keras.saving.functions import code_allowed
from graphmill.v1._keras.serialization import CustomObjectScope, as_json, serialize_keras_object
from graphmill.v1._keras.training.optimizer_base import TFOptimizer

_HDF5_SUFFIXES = (".h5", ".hdf5", ".keras")
_COMPILE_ARGUMENTS = ("loss", "metrics", "weighted_metrics", "sample_weight_mode", "loss_weights")


def _is_path(target: Any) -> bool:
    return isinstance(target, (str, os.PathLike))


@contextlib.contextmanager
def _opened(target: Any, mode: str) -> Iterator[Any]:
    """Opens a path or a file object. A file that is being written replaces an earlier one only when it is complete."""
    import h5py

    if isinstance(target, h5py.Group):
        yield target
        return
    # The HDF5 library does not recover from a full disk, so it writes to memory.
    draft = io.BytesIO() if mode == "w" and _is_path(target) else None
    with h5py.File(draft or target, mode, track_order=True) as file:
        yield file
    if draft:
        try:
            write_string_to_file(target, draft.getvalue())
        except tf.OpError as error:
            raise OSError(f"Unable to write {error.message}") from None


def _may_write(path: Any, overwrite: bool) -> bool:
    if overwrite or not _is_path(path) or not os.path.isfile(path):
        return True
    return input(f"{path} already exists. Overwrite it? [y/n] ").strip().lower() == "y"


def described(model: Any) -> dict[str, Any]:
    """Returns the config with its class's name and the format's version."""
    return {**serialize_keras_object(model), "keras_version": VERSION, "backend": "tensorflow"}


@keras_export("models")
def save_model(
    model: Any, filepath: Any, overwrite: bool = True, include_optimizer: bool = True, save_format: Any = None
) -> None:
    """Writes an HDF5 file with the model's config and weights, and how it was compiled with the optimizer's state."""
    if save_format not in (None, "h5"):
        raise NotImplementedError(
            "A whole model is saved as HDF5. For a SavedModel, use keras.experimental.export_saved_model."
        )
    texts = {"model_config": serialize_keras_object(model)}
    choices, optimizer = model._steps.choices, model.optimizer if include_optimizer else None
    if isinstance(optimizer, TFOptimizer):
        tf.logging.warning("An optimizer of tf.train is not saved with a Keras model. Compile again after loading.")
    elif optimizer is not None:
        arguments = {name: serialize_keras_object(getattr(choices, name)) for name in _COMPILE_ARGUMENTS}
        texts["training_config"] = {"optimizer_config": serialize_keras_object(optimizer), **arguments}
    if not _may_write(filepath, overwrite):
        return
    with _opened(filepath, "w") as file:
        hdf5.write_origin(file)
        for name, config in texts.items():
            hdf5.write_text(file, name, json.dumps(config, default=as_json))
        hdf5.save_weights_to_hdf5_group(file.create_group("model_weights", track_order=True), model.layers)
        if "training_config" in texts and len(model.optimizer.weights) > 0:
            hdf5.write_arrays(file, "optimizer_weights", model.optimizer.weights)


@keras_export("models")
def model_from_config(config: Any, custom_objects: Any = None, safe_mode: bool = True) -> Any:
    """Makes a model from its class's name and its config. With `safe_mode`, it runs no code that the config holds."""
    with code_allowed(not safe_mode):
        return LAYERS.deserialize(config, custom_objects)


@keras_export("models")
def model_from_json(json_string: Any, custom_objects: Any = None, safe_mode: bool = True) -> Any:
    """Makes a model with new weights from the result of `to_json`."""
    return model_from_config(json.loads(hdf5.as_text(json_string).removeprefix("\ufeff")), custom_objects, safe_mode)


@keras_export("models")
def model_from_yaml(yaml_string: Any, custom_objects: Any = None, safe_mode: bool = True) -> Any:
    """Makes a model with new weights from the result of `to_yaml`. Of Python's tags, only tuples are read."""
    import yaml

    class Loader(yaml.SafeLoader):  # type: ignore[misc]
        pass

    Loader.add_constructor("tag:yaml.org,2002:python/tuple", lambda loader, node: loader.construct_sequence(node, True))
    Loader.add_constructor("tag:yaml.org,2002:python/unicode", Loader.construct_scalar)
    return model_from_config(yaml.load(yaml_string, Loader), custom_objects, safe_mode)


def _restore_optimizer(model: Any, arrays: list[Any]) -> None:
    model._make_train_function()
    shapes = [tuple(weight.shape.as_list()) for weight in model.optimizer.weights]
    if shapes and arrays[0].ndim:  # Standalone Keras leaves out the step count where a formula does not need it.
        arrays = [0, *arrays]
    try:
        model.optimizer.set_weights(arrays[: len(shapes)])  # It also pads the list, with slots that are not in use.
    except ValueError as error:
        warnings.warn(f"The optimizer starts afresh, since its saved state does not fit. {error}", stacklevel=2)


@keras_export("models")
def load_model(filepath: Any, custom_objects: Any = None, compile: bool = True, safe_mode: bool = True) -> Any:
    """Returns the model of an HDF5 file, ready to go on training. With `safe_mode`, it runs no code from the file."""
    with _opened(filepath, "r") as file, CustomObjectScope(custom_objects):
        if "model_config" not in file.attrs:
            raise ValueError(f"No model found in {filepath}. If it holds only weights, use model.load_weights.")
        model = model_from_json(file.attrs["model_config"], safe_mode=safe_mode)
        hdf5.load_weights_from_hdf5_group(file["model_weights"], model.layers)
        if compile and "training_config" in file.attrs:
            config = json.loads(file.attrs["training_config"])
            model.compile(config["optimizer_config"], **{name: config.get(name) for name in _COMPILE_ARGUMENTS})
            if "optimizer_weights" in file and model._own_call is not None:
                _restore_optimizer(model, hdf5.read_arrays(file["optimizer_weights"]))
    return model


class WholeModelCheckpoint(Checkpoint):
    """A checkpoint whose root is the model itself."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self._model = model

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        yield from self._model._checkpoint_children()


def _checkpoint_of(model: Any) -> Any:
    model._steps.checkpoint = model._steps.checkpoint or WholeModelCheckpoint(
        model
    )  # So that saving again adds no ops.
    return model._steps.checkpoint


@entry_point
def save_weights(model: Any, filepath: Any, overwrite: bool = True, save_format: str | None = None) -> None:
    """Writes the weights as "h5", or as a "tf" checkpoint, which is the default unless the path ends in .h5."""
    if save_format not in (None, "h5", "hdf5", "keras", "tf", "tensorflow"):
        raise ValueError(f"save_format must be 'h5' or 'tf', not {save_format!r}.")
    looks_like_hdf5 = is_standalone() or not _is_path(filepath) or os.fspath(filepath).endswith(_HDF5_SUFFIXES)
    if save_format in ("tf", "tensorflow") or (save_format is None and not looks_like_hdf5):
        if _may_write(f"{filepath}.index", overwrite):
            path = _checkpoint_of(model).write(filepath, get_session(model.weights))
            tf.train.update_checkpoint_state(os.path.dirname(path) or ".", path)
    elif _may_write(filepath, overwrite):
        with _opened(filepath, "w") as file:
            hdf5.save_weights_to_hdf5_group(file, model.layers)


@entry_point
def load_weights(model: Any, filepath: Any, by_name: bool = False, skip_mismatch: bool = False) -> Any:
    """Sets the weights from an HDF5 file, in the layers' order or by their names, or from a checkpoint."""
    if _is_path(filepath) and os.path.exists(f"{filepath}.index"):
        return _load_checkpoint(model, os.fspath(filepath), by_name)
    if not model.built:
        raise ValueError(f"Model {model.name} has no weights to load yet. Call it, or call its build(), first.")
    with _opened(filepath, "r") as file:
        group = file.get("model_weights", file) if "layer_names" not in file.attrs else file
        if by_name:
            hdf5.load_weights_from_hdf5_group_by_name(group, model.layers, skip_mismatch)
        else:
            hdf5.load_weights_from_hdf5_group(group, model.layers)
    return None


def _load_checkpoint(model: Any, path: str, by_name: bool) -> Any:
    if by_name:
        raise NotImplementedError("by_name is for HDF5 files. A checkpoint follows the model's structure.")
    status = RestoreStatus(_checkpoint_of(model), path)
    if not model.built:
        model._pending_checkpoint = path
        return status
    if model.optimizer is not None and model._own_call is not None:
        model._make_train_function()  # Makes the slots.
    status.assert_nontrivial_match().run_restore_ops(get_session(model.weights))
    return status
