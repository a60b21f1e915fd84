"""NetworkX as it was when it gave matrices, for which `*` is a matrix product and a row has two dimensions."""

from __future__ import annotations

from typing import Any

import networkx as nx
import numpy as np
import scipy.sparse

node = property(lambda graph: graph.nodes)


def adjacency_matrix(*args: Any, **kwargs: Any) -> Any:
    return scipy.sparse.csr_matrix(nx.adjacency_matrix(*args, **kwargs))


def to_scipy_sparse_matrix(*args: Any, **kwargs: Any) -> Any:
    array = nx.to_scipy_sparse_array(*args, **kwargs)
    return getattr(scipy.sparse, f"{array.format}_matrix")(array)


def to_numpy_matrix(*args: Any, **kwargs: Any) -> Any:
    return np.asmatrix(nx.to_numpy_array(*args, **kwargs))


def connected_component_subgraphs(graph: Any, copy: bool = True) -> Any:
    parts = map(graph.subgraph, nx.connected_components(graph))
    return (part.copy() if copy else part for part in parts)


def nodes_iter(graph: Any, data: Any = False) -> Any:
    return iter(graph.nodes(data))


def edges_iter(graph: Any, *args: Any, **kwargs: Any) -> Any:
    return iter(graph.edges(*args, **kwargs))


def selfloop_edges(graph: Any, *args: Any, **kwargs: Any) -> Any:
    return list(nx.selfloop_edges(graph, *args, **kwargs))
