"""How a summary gets its tag, and joins collections."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any, Optional

from graphmill.v1._exports import export, export_value
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor

Collections = Optional[Iterable[str]]

_NOT_IN_A_NAME = re.compile(r"[^\w./-]")


@export("python.ops.summary_op_util.clean_tag")
def clean_tag(name: str | None) -> str | None:
    """Returns the name with "_" for each character that no op's name may have, and with no leading slash."""
    return None if name is None else _NOT_IN_A_NAME.sub("_", name).lstrip("/")


@contextlib.contextmanager
def summary_scope(
    name: str | None, family: str | None = None, default_name: str | None = None, values: Iterable[Any] | None = None
) -> Iterator[tuple[str, str]]:
    """Opens the name scope of one summary, and gives its tag and that scope."""
    name, family = clean_tag(name), clean_tag(family)
    if name is not None and family is not None:
        name = f"{family}/{name}"
    with name_scope(name, default_name, values or ()) as scope:
        # TensorBoard groups by the start of a tag, which an outer scope would otherwise be.
        yield (scope if family is None else f"{family}/{scope}").rstrip("/"), scope


export_value(summary_scope, "python.ops.summary_op_util.summary_scope")


@export("python.ops.summary_op_util.collect")
def collect(
    val: Tensor, collections: Collections, default_collections: Iterable[str] = (GraphKeys.SUMMARIES,)
) -> Tensor:
    """Adds a summary to `collections`, or if that is None to the default ones, and returns it."""
    for key in default_collections if collections is None else collections:
        val.graph.add_to_collection(key, val)
    return val
