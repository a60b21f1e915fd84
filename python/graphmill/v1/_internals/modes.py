"""The questions with which a library asks how it is being run. It is always in a graph, on the processor."""

from __future__ import annotations

import contextlib
from typing import Any

from graphmill import v1 as tf


def is_off(graph: Any = None) -> bool:
    """Returns False: eager execution, TensorFlow 2's behaviour and XLA are never on."""
    return False


def in_graph_mode() -> bool:
    """Returns True: ops always build a graph."""
    return True


def graph_mode() -> contextlib.nullcontext[None]:
    """Returns a block in which ops build a graph, as they do outside it."""
    return contextlib.nullcontext()


def inside_function() -> bool:
    """Returns whether new operations go into the body of a function, such as that of `Dataset.map`."""
    return bool(tf.get_default_graph().building_function)
