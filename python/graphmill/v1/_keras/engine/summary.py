"""The table that `model.summary()` prints."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.shapes import count_params, int_shape
from graphmill.v1._keras.engine.calls import nodes_of
from graphmill.v1._keras.engine.inputs import InputLayer
from graphmill.v1._keras.names import is_standalone, keras_export


def _sources(node: Any) -> list[str]:
    if isinstance(node.outbound_layer, InputLayer):
        return []
    histories = [tensor._keras_history for tensor in node.input_tensors if hasattr(tensor, "_keras_history")]
    return [f"{layer.name}[{node_index}][{tensor_index}]" for layer, node_index, tensor_index in histories]


def _output_shape(layer: Any, nodes: list[Any]) -> str:
    shapes = {str(nest.map_structure(int_shape, node.outputs)) for node in nodes}
    if len(shapes) != 1:
        return "multiple"
    is_listed = isinstance(layer, InputLayer) and not is_standalone()
    return f"[{shapes.pop()}]" if is_listed else shapes.pop()


@keras_export("utils")
def print_summary(model: Any, line_length: int | None = None, positions: Any = None, print_fn: Any = None) -> None:
    """Prints a table of a model's layers. `positions` are the ends of the columns, in characters or as shares."""
    show = print_fn or print
    own = set(model._topology.nodes) if model._topology else set()
    calls = {layer: [node for node in nodes_of(layer) if node in own] for layer in model.layers}
    sources = {layer: [source for node in nodes for source in _sources(node)] for layer, nodes in calls.items()}
    is_chain = sum(map(len, sources.values())) <= len(own) and all(len(names) < 2 for names in sources.values())
    is_chain = is_chain and (not own or len(model.inputs) == len(model.outputs) == 1)
    width = line_length or (65 if is_chain else 98)
    ends = positions or ([0.45, 0.85, 1.0] if is_chain else [0.33, 0.55, 0.67, 1.0])
    ends = [int(width * end) for end in ends] if ends[-1] <= 1 else ends

    def show_row(*fields: Any) -> None:
        line = ""
        for field, end in zip(fields, ends):
            line = f"{line[:-1]} {field}" if line else str(field)
            line = line[:end].ljust(end)
        show(line)

    if not is_standalone():
        show(f'Model: "{model.name}"')
    show("_" * width)
    show_row("Layer (type)", "Output Shape", "Param #", "Connected to")
    for position, (layer, nodes) in enumerate(calls.items()):
        show(("_" if position else "=") * width)
        first, *others = sources[layer] or [""]
        count = sum(map(count_params, layer.weights))
        show_row(f"{layer.name} ({type(layer).__name__})", _output_shape(layer, nodes), count, first)
        for source in others:
            show_row("", "", "", source)
    show("=" * width)
    trained, fixed = (sum(map(count_params, each)) for each in (model.trainable_weights, model.non_trainable_weights))
    show(f"Total params: {trained + fixed:,}")
    show(f"Trainable params: {trained:,}")
    show(f"Non-trainable params: {fixed:,}")
    show("_" * width)
