"""Pictures of models, through pydot and Graphviz."""

from __future__ import annotations

import os
from typing import Any

from graphmill.v1._keras.engine.calls import nodes_of
from graphmill.v1._keras.names import keras_export


def _quoted(lines: list[str]) -> str:
    """Returns a label in which the lines are plain text, whatever they hold."""
    return '"' + "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"') for line in lines) + '"'


@keras_export("utils")
def model_to_dot(model: Any, show_shapes: bool = False, show_layer_names: bool = True, rankdir: str = "TB") -> Any:
    """Returns a pydot graph with a box for each layer. `rankdir` is "TB" for downwards or "LR" for rightwards."""
    import pydot

    if model._topology is None:
        raise ValueError(f"Model {model.name} has no graph of layers to draw. Build it from keras.Input.")
    dot = pydot.Dot(rankdir=rankdir)
    numbers = {layer: str(number) for number, layer in enumerate(model._topology.layers)}
    for layer, number in numbers.items():
        lines = [f"{layer.name}: {type(layer).__name__}" if show_layer_names else type(layer).__name__]
        if show_shapes:
            call = nodes_of(layer)[0]
            for side, tensors in (("input", call.input_tensors), ("output", call.output_tensors)):
                lines.append(f"{side}: {', '.join(str(tensor.shape) for tensor in tensors)}")
        dot.add_node(pydot.Node(number, label=_quoted(lines), shape="box"))
    for node in model._topology.nodes:
        for source in () if model._topology.is_start(node) else node.inbound_layers:
            dot.add_edge(pydot.Edge(numbers[source], numbers[node.outbound_layer]))
    return dot


@keras_export("utils")
def plot_model(
    model: Any,
    to_file: Any = "model.png",
    show_shapes: bool = False,
    show_layer_names: bool = True,
    rankdir: str = "TB",
) -> None:
    """Draws the model into a file, whose suffix chooses the format. Only .dot works without Graphviz."""
    suffix = os.path.splitext(to_file)[1][1:] or "png"
    dot = model_to_dot(model, show_shapes, show_layer_names, rankdir)
    dot.write(to_file, format="raw" if suffix == "dot" else suffix, encoding="utf-8")
