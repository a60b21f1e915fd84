"""Exports a model as a SavedModel for serving, and makes a model of such a folder again."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_graph import ObjectGraph
from graphmill.v1._exports import export
from graphmill.v1._files.whole_files import write_string_to_file
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.settings import set_learning_phase
from graphmill.v1._keras.engine.sequential import Sequential, clone_model
from graphmill.v1._keras.saving.files import WholeModelCheckpoint, model_from_json
from graphmill.v1._keras.serialization import CustomObjectScope
from graphmill.v1._saved_model.builder import undone_on_failure

_CONFIG, _WEIGHTS = Path("assets", "saved_model.json"), Path("variables", "variables")


def _copy_for_serving(model: Any, input_signature: Any) -> Any:
    if model._topology is None and not isinstance(model, Sequential):
        raise NotImplementedError(
            f"{type(model).__name__} is defined by its code, so it cannot be copied into a graph for serving. Call it "
            "on placeholders, and use tf.saved_model.simple_save."
        )
    set_learning_phase(0)
    inputs = None
    if input_signature is not None:
        specs = nest.flatten(input_signature)
        inputs = [tf.keras.Input(batch_shape=spec.shape.as_list(), dtype=spec.dtype, name=spec.name) for spec in specs]
    copy = clone_model(model, inputs)
    if copy._topology is None:
        copy.build(model._build_input_shape)
    return copy


@export("keras.experimental.export_saved_model")
def export_saved_model(
    model: Any,
    saved_model_path: Any,
    custom_objects: Any = None,
    as_text: bool = False,
    input_signature: Any = None,
    serving_only: bool = False,
) -> None:
    """Writes the graph that predicts under the tag "serve", the weights, and unless `serving_only` the config."""
    folder = Path(os.fsdecode(saved_model_path))
    weights = model.get_weights()
    with tf.Graph().as_default() as graph, tf.Session() as session, CustomObjectScope(custom_objects):
        copy = _copy_for_serving(model, input_signature)
        config = None if serving_only else model.to_json()
        copy.set_weights(weights)
        checkpoint = WholeModelCheckpoint(copy)
        objects = ObjectGraph(checkpoint, graph)
        saver = checkpoint._saver_for(objects.variables, objects.proto.SerializeToString())
        ends = dict(zip(copy.input_names, copy.inputs)), dict(zip(copy.output_names, copy.outputs))
        signatures = {"serving_default": tf.saved_model.predict_signature_def(*ends)}
        builder = tf.saved_model.Builder(str(folder))
        with undone_on_failure(str(folder)):
            builder.add_meta_graph_and_variables(session, [tf.saved_model.SERVING], signatures, saver=saver)
            builder.save(as_text)
            if config is not None:
                (folder / _CONFIG).parent.mkdir(exist_ok=True)
                write_string_to_file(folder / _CONFIG, config)


@export("keras.experimental.load_from_saved_model")
def load_from_saved_model(saved_model_path: Any, custom_objects: Any = None, safe_mode: bool = True) -> Any:
    """Returns the model that `export_saved_model` wrote, not compiled."""
    folder = Path(os.fsdecode(saved_model_path))
    model = model_from_json((folder / _CONFIG).read_bytes(), custom_objects, safe_mode)
    model.load_weights(folder / _WEIGHTS)
    return model
