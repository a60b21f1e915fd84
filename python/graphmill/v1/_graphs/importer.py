"""tf.import_graph_def."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._platform.compat import as_text


def serialized_graph(graph_def: Any) -> bytes:
    """Returns the bytes of a GraphDef, whichever package's class it has."""
    if type(graph_def).__name__ != "GraphDef":
        hint = " Pass its .graph_def." if hasattr(graph_def, "graph_def") else ""
        raise TypeError(f"graph_def must be a GraphDef proto, not {type(graph_def).__name__}.{hint}")
    data: bytes = graph_def.SerializeToString()
    return data


@export("graph_util.import_graph_def")
def import_graph_def(
    graph_def: Any,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Iterable[str] | None = None,
    name: str | None = None,
    op_dict: object = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Adds the nodes of a GraphDef to the default graph, within the name scope `name`, by default "import".

    `input_map` gives tensors to use in place of the GraphDef's. Returns the tensors ("y:0") and operations ("y") that
    `return_elements` names. An op that graphmill lacks is imported too, and fails only a run that needs it.
    """
    del op_dict  # TensorFlow does not use it either.
    data = serialized_graph(graph_def)
    if input_map is not None and not (isinstance(input_map, Mapping) and _are_names(input_map)):
        raise TypeError(f"input_map must be a dictionary from tensors' names to tensors, but got {input_map!r}.")
    wanted = [] if return_elements is None else list(return_elements)
    if not _are_names(wanted):
        raise TypeError(f"return_elements must be a list of strings, but got {return_elements!r}.")
    producer_ops = b"" if producer_op_list is None else producer_op_list.SerializeToString()

    graph = get_default_graph()
    with name_scope(name, "import"), graph._state.changed(devices=()):
        mapped = _as_tensors(graph, input_map or {})
        first_node = graph.version
        requests = [element if ":" in element else f"^{element}" for element in map(as_text, wanted)]
        add_nodes = functools.partial(_core.import_graph, graph, data, producer_ops, mapped, requests)
        found: list[Any] = graph._memory_caps[-1].call(add_nodes) if graph._memory_caps else add_nodes()
    if graph._state.devices or graph._state.colocations:
        for node in range(first_node, graph.version):
            graph._state.place(graph._operation(node))
    return None if return_elements is None else found


def _are_names(values: Iterable[object]) -> bool:
    return all(isinstance(value, (str, bytes)) for value in values)


def _as_tensors(graph: Graph, input_map: Mapping[str, Any]) -> dict[str, Tensor]:
    if not all(isinstance(value, Tensor) for value in input_map.values()):
        with name_scope("_inputs" if graph.get_name_scope() else "inputs"):
            input_map = {key: convert_to_tensor(value) for key, value in input_map.items()}
    return {as_text(key): graph._adopt(tensor) for key, tensor in input_map.items()}
