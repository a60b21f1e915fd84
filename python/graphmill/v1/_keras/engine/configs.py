"""Describes a graph of layers in plain lists and dicts, and builds it again from them.

A tensor is written [layer's name, number of the call, number of the output].
"""

from __future__ import annotations

import collections
from typing import Any

from graphmill.v1._exports import namespace
from graphmill.v1._framework import nest
from graphmill.v1._keras.engine.calls import nodes_of, tensors_in
from graphmill.v1._keras.engine.inputs import InputLayer
from graphmill.v1._keras.serialization import Family


class _Layers(Family):
    def members(self) -> dict[str, Any]:
        models = vars(namespace("keras.models"))
        return {**super().members(), **{name: models[name] for name in ("Model", "Sequential")}}


LAYERS = _Layers("layers", "layer")


def describe_graph(model: Any) -> dict[str, Any]:
    """Returns the config of a model that has `inputs` and `outputs`."""
    own = set(model._topology.nodes)
    calls = {layer: [node for node in nodes_of(layer) if node in own] for layer in model._topology.layers}

    def reference(tensor: Any) -> Any:
        if not tensors_in(tensor):
            return tensor
        if not hasattr(tensor, "_keras_history"):
            raise TypeError(f"A config cannot describe {tensor!r}, which no layer made. Save only the weights.")
        layer, node_index, tensor_index = tensor._keras_history
        first = int(hasattr(layer, "_topology"))  # A model's call 0 is the one on its own inputs.
        return [layer.name, first + calls[layer].index(nodes_of(layer)[node_index]), tensor_index]

    def describe_call(node: Any) -> list[Any]:
        arguments = nest.map_structure(reference, node.arguments)
        return [[*reference(tensor), arguments] for tensor in nest.flatten(node.inputs)]

    layers = [
        {
            "name": layer.name,
            "class_name": type(layer).__name__,
            "config": layer.get_config(),
            "inbound_nodes": [] if isinstance(layer, InputLayer) else list(map(describe_call, nodes)),
        }
        for layer, nodes in calls.items()
    ]
    ends = {"input_layers": list(map(reference, model.inputs)), "output_layers": list(map(reference, model.outputs))}
    return {"name": model.name, "layers": layers, **ends}


def _is_reference(value: Any) -> bool:
    return isinstance(value, list) and len(value) in (3, 4) and list(map(type, value[:3])) == [str, int, int]


def _references_in(value: Any) -> list[Any]:
    if _is_reference(value):
        return [value, *_references_in(value[3:])]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [found for item in items for found in _references_in(item)]


def rebuild_graph(config: Any) -> tuple[Any, Any]:
    """Makes and calls the layers of a config, and returns the model's inputs and outputs."""
    layers = {entry["name"]: LAYERS.deserialize(entry) for entry in config["layers"]}
    pending = {entry["name"]: collections.deque(entry["inbound_nodes"]) for entry in config["layers"]}
    results = {name: [[layer.output]] if isinstance(layer, InputLayer) else [] for name, layer in layers.items()}
    # Versions of Keras differ in the number that they give to the first call of a nested model.
    first: dict[str, int] = {}
    for name, call, *_ in _references_in([config["output_layers"], *map(list, pending.values())]):
        first[name] = min(first.get(name, call), call)

    def is_ready(value: Any) -> bool:
        return all(call - first[name] < len(results[name]) for name, call, *_ in _references_in(value))

    def resolve(value: Any) -> Any:
        if _is_reference(value):
            return results[value[0]][value[1] - first.get(value[0], 0)][value[2]]
        if isinstance(value, dict):
            return {key: resolve(item) for key, item in value.items()}
        return list(map(resolve, value)) if isinstance(value, list) else value

    while any(pending.values()):
        made = sum(map(len, results.values()))
        for name, calls in pending.items():
            while calls and is_ready(calls[0]):
                call = calls.popleft()
                inputs, (_, _, _, *arguments) = resolve(call), _references_in(call)[0]
                inputs = inputs[0] if isinstance(inputs, list) and len(inputs) == 1 else inputs
                results[name].append(tensors_in(layers[name](inputs, **resolve(arguments[0] if arguments else {}))))
        if made == sum(map(len, results.values())):
            stuck = [name for name, calls in pending.items() if calls]
            raise ValueError(f"The config is damaged: the inputs of the layers {stuck} are never computed.")
    return resolve(config["input_layers"]), resolve(config["output_layers"])
