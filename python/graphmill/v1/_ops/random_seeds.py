"""How a graph's seed and an op's seed become the two seeds of a random op."""

from __future__ import annotations

from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph

DEFAULT_GRAPH_SEED = 87654321
_SEED_MODULUS = 2**31 - 1


@export("set_random_seed", "random.set_random_seed")
def set_random_seed(seed: int | None) -> None:
    """Makes the random ops that are added to the default graph from now on repeat in every session."""
    get_default_graph().seed = seed


@export("get_seed", "random.get_seed")
def get_seed(op_seed: int | None) -> tuple[int | None, int | None]:
    """Returns the two seeds for the next random op, or two Nones if the system is to seed it."""
    graph = get_default_graph()
    if graph.seed is None and op_seed is None:
        return None, None
    first = DEFAULT_GRAPH_SEED if graph.seed is None else graph.seed
    second = graph.version if op_seed is None else op_seed
    seeds = first % _SEED_MODULUS, second % _SEED_MODULUS
    # An op reads two zeros as having no seed.
    return (0, _SEED_MODULUS) if seeds == (0, 0) else seeds
