"""keras.Sequential, and copying models."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._keras.engine.calls import nodes_of
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.engine.inputs import Input, InputLayer, TensorFlowOpLayer
from graphmill.v1._keras.engine.layer import parameters_of
from graphmill.v1._keras.engine.model import Model
from graphmill.v1._keras.engine.topology import get_source_inputs, replay
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.serialization import serialize_keras_object
from graphmill.v1._layers.base import BaseLayer


def _has_branches(layer: Any) -> bool:
    """Whether this is Keras 1's Merge of several models, which brings its inputs along."""
    return getattr(layer, "_has_branches", False)


def _input_for(layer: Any) -> Any:
    """Returns a new input for a first layer, or None if it does not know its input's shape."""
    source = layer
    while getattr(source, "_layers", None):
        source = source._layers[0]
    if source._batch_input_shape is None:
        return None
    return Input(batch_shape=source._batch_input_shape, dtype=source.dtype, name=f"{layer.name}_input")


@export("keras.Sequential", "keras.models.Sequential")
class Sequential(Model):
    """A chain of layers. Weights are made at first use, or at once if the first layer has an `input_shape`."""

    def __init__(self, layers: Iterable[Any] | None = None, name: str | None = None) -> None:
        super().__init__(name=name)
        self._chain: list[Any] = []
        self._build_input_shape: Any = None
        for layer in layers or ():
            self.add(layer)

    @property
    def layers(self) -> list[Any]:
        """The layers that were added, without an InputLayer."""
        return list(self._chain)

    def add(self, layer: Any) -> None:
        """Appends a layer."""
        layer = layer._keras_history.layer if hasattr(layer, "_keras_history") else layer
        if not isinstance(layer, BaseLayer):
            raise TypeError(f"The added layer must be an instance of class Layer, not {layer!r}.")
        if isinstance(layer, InputLayer):
            self._connect(layer.output, layer.output)
            return
        if _has_branches(layer) and not self._chain:
            merged = nodes_of(layer)[0].outputs
            self._connect(get_source_inputs(merged), merged)
            self._chain.append(layer)
            return
        start = None if self._chain or self._topology else _input_for(layer)
        if start is not None:
            self._connect(start, start)
        if self._topology is not None:
            self._extend(layer)
        else:
            self._layers.append(layer)
        self._chain.append(layer)

    def _extend(self, layer: Any) -> None:
        output = layer(self.outputs[0])
        if len(nest.flatten(output)) != 1:
            raise TypeError(f"Layer {layer.name} has several outputs, so it needs keras.Model and not Sequential.")
        self._connect(self.input, output)

    def pop(self) -> None:
        """Removes the last layer."""
        if not self._chain:
            raise TypeError("There are no layers in the model.")
        self._chain.pop()
        if self._topology is None:
            self._layers.pop()
        else:
            self._connect(self.input, self._topology.nodes[-1].inputs)

    def build(self, input_shape: Any = None) -> None:
        """Makes the weights for inputs of this shape, which includes the batch axis."""
        if self._topology is None and not self._is_being_called:
            if input_shape is None:
                raise ValueError("Give build() the input's shape, or the first layer an input_shape.")
            self._build_input_shape = tf.TensorShape(input_shape).as_list()
            start = Input(batch_shape=self._build_input_shape, name=f"{self.name}_input")
            self._connect(start, start)
            for layer in self._chain:
                self._extend(layer)
        self.built = True

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        """Calls each layer on the output of the one before."""
        if self._topology is not None:
            return super().call(inputs, training, mask)
        if self._build_input_shape is None and getattr(getattr(inputs, "shape", None), "ndims", None):
            self._build_input_shape = [None, *inputs.shape.as_list()[1:]]
        for layer in self._chain:
            offered = {"training": training, "mask": mask}
            accepted = parameters_of(layer.call)
            inputs = layer(
                inputs, **{key: value for key, value in offered.items() if key in accepted and value is not None}
            )
            mask = None  # From here on, tensors carry their own.
        return inputs

    def predict_proba(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        """Another name for `predict`."""
        return self.predict(x, batch_size, verbose)

    def predict_classes(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        """Returns the likeliest class for each sample. A single output means class 1 above one half."""
        scores = self.predict(x, batch_size, verbose)
        return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(np.int32)

    def get_config(self) -> dict[str, Any]:
        """Returns the layers' configs."""
        config = {"name": self.name, "layers": serialize_keras_object(self._chain)}
        if self._build_input_shape is not None:
            config["build_input_shape"] = self._build_input_shape
        elif self._topology is not None and self._chain:
            start = self._layers[0]
            first = config["layers"][0]["config"]
            if "layers" not in first and "batch_input_shape" not in first:
                first["batch_input_shape"] = tuple(start._batch_input_shape)
        return config

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        """Makes a model with new weights from the result of `get_config`."""
        config = {"layers": config} if isinstance(config, list) else config  # As before Keras 2.2.3.
        model = cls(name=config.get("name"))
        for entry in config["layers"]:
            model.add(LAYERS.deserialize(entry, custom_objects))
        if config.get("build_input_shape"):
            model.build(config["build_input_shape"])
        return model


def _copy_of(layer: Any) -> Any:
    return layer if isinstance(layer, TensorFlowOpLayer) else type(layer).from_config(layer.get_config())


@keras_export("models")
def clone_model(model: Any, input_tensors: Any = None, clone_function: Any = None) -> Any:
    """Returns a model like this one with new weights, on new inputs or on `input_tensors`."""
    clone = clone_function or _copy_of
    if model._topology is None and not isinstance(model, Sequential):
        raise ValueError(f"{type(model).__name__} is defined by its code, so make another by calling the class.")
    if isinstance(model, Sequential) and any(map(_has_branches, model.layers)):
        if input_tensors is not None:
            raise ValueError("A model that starts with a Merge of models cannot be cloned onto other inputs.")
        inputs = []
    elif input_tensors is None:
        inputs = [_copy_of(x._keras_history.layer).output for x in model.inputs] if model._topology else []
    else:
        inputs = [x if hasattr(x, "_keras_history") else Input(tensor=x) for x in nest.flatten(input_tensors)]
    if isinstance(model, Sequential):
        return Sequential([*inputs, *map(clone, model.layers)], model.name)
    twins = {layer: clone(layer) for layer in model._topology.layers if not isinstance(layer, InputLayer)}
    translate = replay(model._topology, model.inputs, inputs, twins.__getitem__)
    call = nodes_of(model)[0]
    return Model(translate(call.inputs), translate(call.outputs), model.name)
