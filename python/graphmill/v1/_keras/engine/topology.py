"""Finds the calls of layers that lead from a model's inputs to its outputs, and puts the layers in Keras' order."""

from __future__ import annotations

import collections
from collections.abc import Iterator, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.engine.calls import History, Node, nodes_of, tensors_in
from graphmill.v1._keras.engine.inputs import InputLayer, TensorFlowOpLayer
from graphmill.v1._keras.engine.layer import parameters_of
from graphmill.v1._keras.names import keras_export


def _has_history(tensor: Any) -> bool:
    return hasattr(tensor, "_keras_history")


def comes_from_a_layer(tensor: Any) -> bool:
    """Whether a layer's output is among all that a tensor is computed from."""
    pending, seen = [tensor], {id(tensor)}
    while pending:
        current = pending.pop()
        if _has_history(current):
            return True
        fresh = [x for x in current.op.inputs if id(x) not in seen] if isinstance(current, tf.Tensor) else []
        seen.update(map(id, fresh))
        pending += fresh
    return False


def node_behind(tensor: Any) -> Node | None:
    """Returns the call that made a tensor, or None for one that depends on no layer, such as a constant."""
    if not _has_history(tensor):
        if not comes_from_a_layer(tensor):
            return None
        TensorFlowOpLayer(tensor.op)
    history: History = tensor._keras_history
    return nodes_of(history.layer)[history.node_index]


class Topology:
    """The calls between inputs and outputs: `nodes` in an order in which they can run, and their `layers`."""

    def __init__(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        self._starts = {id(tensor) for tensor in inputs}
        self._sources: dict[Node, list[Node]] = {}  # In the order in which the search meets them.
        self.nodes: list[Node] = []
        self._search(self._nodes_behind(outputs))
        unused = [node for node in self._nodes_behind(inputs) if node not in self._sources]
        self._sources = {**{node: [] for node in unused}, **self._sources}
        self.nodes[:0] = unused
        self.layers = self._layers_by_depth()

    @staticmethod
    def _nodes_behind(tensors: Sequence[Any]) -> list[Node]:
        return [node for node in map(node_behind, tensors) if node is not None]

    def is_start(self, node: Node) -> bool:
        """Whether this node provides an input of the model."""
        return any(id(tensor) in self._starts for tensor in node.output_tensors)

    def _search(self, ends: list[Node]) -> None:
        path: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(ends))]
        while path:
            node = next((source for source in path[-1][1] if source not in self._sources), None)
            if node is None:
                finished = path.pop()[0]
                self.nodes += [finished] if finished else []
                continue
            is_input = isinstance(node.outbound_layer, InputLayer)
            if is_input and self._starts and not self.is_start(node):
                raise ValueError(
                    f"Graph disconnected: the outputs depend on the input {node.outbound_layer.name}, which is not "
                    "among the model's inputs. Add it to them, or check that no layer was called on the wrong tensor."
                )
            self._sources[node] = [] if is_input or self.is_start(node) else self._nodes_behind(node.input_tensors)
            path.append((node, iter(self._sources[node])))

    def _layers_by_depth(self) -> list[Any]:
        """Files list weights in this order: farthest from the outputs first, and then as the search met them."""
        node_depths: dict[Node, int] = collections.defaultdict(int)
        depths = {node.outbound_layer: 0 for node in self._sources}
        for node in reversed(self.nodes):
            depth = depths[node.outbound_layer] = max(node_depths[node], depths[node.outbound_layer])
            for source in self._sources[node]:
                node_depths[source] = max(node_depths[source], depth + 1)
        return sorted(depths, key=lambda layer: -depths[layer])


def replay(topology: Topology, old: Any, new: Any, layer_for: Callable[[Any], Any], training: Any = None) -> Any:
    """Repeats the calls on new inputs, and returns a function that gives the new tensors for the old."""
    replaced = {id(before): after for before, after in zip(old, new)}

    def translate(structure: Any) -> Any:
        return nest.map_structure(lambda leaf: replaced.get(id(leaf), leaf), structure)

    for node in topology.nodes:
        if not topology.is_start(node):
            layer, arguments = layer_for(node.outbound_layer), translate(node.arguments)
            if training is not None and arguments.get("training") is None and "training" in parameters_of(layer.call):
                arguments["training"] = training
            outputs = layer(translate(node.inputs), *translate(node.args), **arguments)
            replaced.update(zip(map(id, node.output_tensors), tensors_in(outputs)))
    return translate


@keras_export("utils")
def get_source_inputs(tensor: Any) -> Any:
    """Returns the inputs that a tensor was computed from."""
    if not _has_history(tensor):
        return tensor
    return [node.outputs for node in Topology([], [tensor]).nodes if isinstance(node.outbound_layer, InputLayer)]
