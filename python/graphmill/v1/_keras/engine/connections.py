"""The tensors, masks and shapes at each call of a layer."""

from __future__ import annotations

from typing import Any

from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.shapes import int_shape
from graphmill.v1._keras.engine.calls import Node, nodes_of


def masks_of(tensors: Any) -> Any:
    """Returns the mask of each tensor, or None for one without."""
    return nest.map_structure(lambda tensor: getattr(tensor, "_keras_mask", None), tensors)


def _alone_if_single(tensors: Any) -> Any:
    return tensors[0] if isinstance(tensors, list) and len(tensors) == 1 else tensors


class Connections:
    """The part of a layer that tells what it was called with. Each call is a node; properties describe the first."""

    name: Any

    @property
    def inbound_nodes(self) -> list[Node]:
        """The calls so far."""
        return nodes_of(self)

    def _node_at(self, node_index: int) -> Node:
        nodes = nodes_of(self)
        if not nodes:
            raise AttributeError(f"Layer {self.name} has never been called, so it has no input or output yet.")
        if node_index >= len(nodes):
            raise ValueError(f"Layer {self.name} has no node {node_index}: it has been called {len(nodes)} times.")
        return nodes[node_index]

    def get_input_at(self, node_index: int) -> Any:
        """Returns the input of a call."""
        return _alone_if_single(self._node_at(node_index).inputs)

    def get_output_at(self, node_index: int) -> Any:
        """Returns the output of a call."""
        return _alone_if_single(self._node_at(node_index).outputs)

    def get_input_shape_at(self, node_index: int) -> Any:
        """Returns the shape of a call's input."""
        return nest.map_structure(int_shape, self.get_input_at(node_index))

    def get_output_shape_at(self, node_index: int) -> Any:
        """Returns the shape of a call's output."""
        return nest.map_structure(int_shape, self.get_output_at(node_index))

    def get_input_mask_at(self, node_index: int) -> Any:
        """Returns the mask of a call's input."""
        return masks_of(self.get_input_at(node_index))

    def get_output_mask_at(self, node_index: int) -> Any:
        """Returns the mask of a call's output."""
        return masks_of(self.get_output_at(node_index))

    input = property(lambda self: self.get_input_at(0))
    output = property(lambda self: self.get_output_at(0))
    input_shape = property(lambda self: self.get_input_shape_at(0))
    output_shape = property(lambda self: self.get_output_shape_at(0))
    input_mask = property(lambda self: self.get_input_mask_at(0))
    output_mask = property(lambda self: self.get_output_mask_at(0))
