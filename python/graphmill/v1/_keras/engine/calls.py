"""What is remembered of each call of a layer: its tensors, and the losses, updates and metrics that it added."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.session import track


class History(NamedTuple):
    """Where a tensor comes from. It is the tensor's `_keras_history`."""

    layer: Any
    node_index: int
    tensor_index: int


@dataclasses.dataclass(eq=False)
class Effect:
    """A "loss", an "update" or a "metric", with the layers that were being called when it was added."""

    kind: str
    value: Any
    owners: Sequence[Any]

    def is_active(self) -> bool:
        """An update rests while a layer around it is frozen, unless it carries an RNN's state."""
        is_state = getattr(self.owners[-1], "stateful", False)
        return self.kind != "update" or is_state or all(owner.trainable for owner in self.owners)


def tensors_in(structure: Any) -> list[Any]:
    """Returns the dense and sparse tensors in a nested structure."""
    return [leaf for leaf in nest.flatten(structure) if isinstance(leaf, (tf.Tensor, tf.SparseTensor))]


def nodes_of(layer: Any) -> list[Node]:
    """Returns the calls of a layer so far. Those of tf.layers have a list only once a model has met them."""
    nodes: list[Node] = vars(layer).setdefault("_inbound_nodes", [])
    return nodes


class Node:
    """One call of a layer."""

    def __init__(self, layer: Any, inputs: Any, args: Sequence[Any] = (), arguments: Any = None) -> None:
        self.outbound_layer = layer
        self.inputs, self.args, self.arguments = inputs, list(args), dict(arguments or {})
        self.outputs: Any = None
        self.effects: list[Effect] = []
        self.training: Any = None
        self.mask: Any = None

    @property
    def input_tensors(self) -> list[Any]:
        """The tensors among the inputs and the other arguments."""
        return tensors_in([self.inputs, self.args, self.arguments])

    @property
    def output_tensors(self) -> list[Any]:
        """The tensors among the outputs."""
        return tensors_in(self.outputs)

    @property
    def inbound_layers(self) -> list[Any]:
        """The layers that made the inputs."""
        return [x._keras_history.layer for x in self.input_tensors if hasattr(x, "_keras_history")]

    def finish(self, outputs: Any) -> None:
        """Joins the layer's nodes, and marks the outputs as coming from here."""
        self.outputs = outputs
        nodes = nodes_of(self.outbound_layer)
        for index, tensor in enumerate(self.output_tensors):
            tensor._keras_history = History(self.outbound_layer, len(nodes), index)
            tensor._keras_shape = None if tensor.shape.ndims is None else tuple(tensor.shape.as_list())
        nodes.append(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Node:
        return self


class _OpenCalls(threading.local):
    def __init__(self) -> None:
        self.nodes: list[Node] = []


_open = _OpenCalls()


def open_calls() -> list[Node]:
    """Returns the calls that this thread is inside of, outermost first."""
    return _open.nodes


@contextlib.contextmanager
def inside(nodes: list[Node]) -> Iterator[None]:
    """Makes these the open calls, within a `with` block."""
    outer, _open.nodes = _open.nodes, nodes
    try:
        yield
    finally:
        _open.nodes = outer


def record_effect(layer: Any, kind: str, value: Any) -> None:
    """Books an effect with all open calls. Outside any call it belongs to the layer, whatever its inputs."""
    effect = Effect(kind, value, [*(node.outbound_layer for node in open_calls()), layer])
    for effects in [node.effects for node in open_calls()] or [layer._standing_effects]:
        effects.append(effect)


def adopt_call(layer: Any, inputs: Any, args: Any, arguments: Any, outputs: Any, updates: Sequence[Any]) -> None:
    """Makes a finished call of one of tf.layers' classes part of the graph of Keras' layers."""
    track(layer.weights)
    node = Node(layer, inputs, args, arguments)
    with inside([*open_calls(), node]):
        for update in updates:
            record_effect(layer, "update", update)
    if not any(output is given for output in tensors_in(outputs) for given in node.input_tensors):
        node.finish(outputs)
