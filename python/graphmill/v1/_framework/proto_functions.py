"""How the items of a collection are stored in a MetaGraph, and how their names change with its scope."""

from __future__ import annotations

import re
from typing import Any, Callable, NamedTuple

from graphmill.v1._exports import export


class ProtoFunctions(NamedTuple):
    """A message class, and the conversions of a collection's items to and from it."""

    proto_type: Any
    to_proto: Callable[..., Any] | None
    from_proto: Callable[..., Any] | None


registered: dict[str, ProtoFunctions] = {}

_NAME = re.compile(r"(\^|loc:@|)(.*)", re.DOTALL)


@export("python.framework.ops.register_proto_function")
def register_proto_function(
    collection_name: str,
    proto_type: Any = None,
    to_proto: Callable[..., Any] | None = None,
    from_proto: Callable[..., Any] | None = None,
) -> None:
    """Stores a collection's items as `to_proto(item, export_scope)`, for `from_proto(proto, import_scope)`."""
    if not all(function is None or callable(function) for function in (to_proto, from_proto)):
        raise TypeError("to_proto and from_proto must be functions.")
    if collection_name in registered:
        raise KeyError(f"The collection '{collection_name}' has proto functions already.")
    registered[collection_name] = ProtoFunctions(proto_type, to_proto, from_proto)


@export("python.framework.ops.strip_name_scope")
def strip_name_scope(name: str, export_scope: str | None) -> str:
    """Returns a node's, tensor's or control input's name without a scope that it starts with."""
    if not export_scope:
        return name
    return _NAME.sub(lambda match: match[1] + match[2].removeprefix(export_scope.rstrip("/") + "/"), name, count=1)


@export("python.framework.ops.prepend_name_scope")
def prepend_name_scope(name: str, import_scope: str | None) -> str:
    """Returns a node's, tensor's or control input's name within a scope."""
    if not import_scope:
        return name
    return _NAME.sub(lambda match: f"{match[1]}{import_scope.rstrip('/')}/{match[2]}", name, count=1)


def is_in_scope(name: str, scope: str | None) -> bool:
    """Returns whether a name lies within a scope. All lie within none."""
    return not scope or name.startswith(scope.rstrip("/") + "/")
