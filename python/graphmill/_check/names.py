"""Finds the TensorFlow names that graphmill lacks, and the names that Python and libraries have removed."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from types import ModuleType
from typing import Optional

from tree_sitter import Node

from graphmill._check.findings import Finding, Kind
from graphmill._check.guards import unguarded
from graphmill._check.project import Project
from graphmill._check.removals import REMOVALS, RUN_PYTHON2, STILL_THERE_WITH, Removal, find_removal
from graphmill._check.scopes import Expression, Module
from graphmill._check.sources import line_of, text_of
from graphmill._import_hook import find_namespace

_SHORT_NAMES = {"tensorflow": "tf", "tensorflow_probability": "tfp"}

_Verdict = tuple[Kind, str, str, Optional[str]]  # The fields of a Finding after its place.


@functools.cache
def _is_supported(name: str) -> bool:
    package, *parts = name.split(".")
    value: object = find_namespace(package)
    for part in parts:
        if not isinstance(value, (ModuleType, type)):
            return True  # What an object holds, such as the flags in FLAGS, is up to the program.
        if not hasattr(value, part):
            return False
        value = getattr(value, part)
    return True


def _removal_verdict(removal: Removal) -> _Verdict:
    name = removal.name.removeprefix("builtins.")
    is_python2 = removal.restored_by == RUN_PYTHON2
    message = f"{name} {'is Python 2' if is_python2 else 'has been removed'}"
    message += f": use {removal.advice}" if removal.advice else ""
    return "python2" if is_python2 else "removed", name, message, removal.restored_by


def _passes(use: Node, keyword: str, position: int) -> bool:
    """Whether a name is called with an argument, or not called here at all."""
    if use.parent is None or use.parent.type != "call":
        return True
    arguments = use.parent.named_children[-1].named_children
    return len(arguments) > position or any(
        text_of(given.child_by_field_name("name")) == keyword for given in arguments
    )


def _verdict(name: str, use: Node, project: Project) -> _Verdict | None:
    if any(f"{name}.".startswith(f"{patched}.") for patched in project.patched_names):
        return None
    package, dot, rest = name.partition(".")
    if package in _SHORT_NAMES:
        short_name = _SHORT_NAMES[package] + dot + rest
        return None if _is_supported(name) else ("tensorflow", short_name, f"graphmill lacks {short_name}", None)
    removal = find_removal(name)
    if removal is None:
        return None
    if removal.name in STILL_THERE_WITH and _passes(use, *STILL_THERE_WITH[removal.name]):
        return None
    return _removal_verdict(removal)


def _common_verdict(names: set[str], use: Node, project: Project) -> _Verdict | None:
    """A name that is bound in several ways is at fault only if none of them works."""
    verdicts = [_verdict(name, use, project) for name in sorted(names)]
    return verdicts[0] if verdicts and all(verdicts) else None


def _method_verdict(use: Expression, project: Project) -> _Verdict | None:
    """Types are unknown, so a method counts only if its name is one that the project gives to nothing."""
    node = use.node
    if node.type != "attribute" or node.parent is None or node.parent.type != "call":
        return None
    method = text_of(node.child_by_field_name("attribute"))
    if f".{method}" not in REMOVALS or method in project.functions or project.meanings(node, use.scope):
        return None
    return _removal_verdict(REMOVALS[f".{method}"])


def _verdicts(module: Module, project: Project) -> Iterator[tuple[Expression, _Verdict | None]]:
    for name, use in module.imports:
        yield use, _common_verdict(project.imported(name, module), use.node, project)
    for use in module.uses:
        is_start_of_longer_name = use.node.parent is not None and use.node.parent.type == "attribute"
        if not is_start_of_longer_name:
            meanings = project.meanings(use.node, use.scope)
            yield use, _common_verdict(meanings, use.node, project) or _method_verdict(use, project)


def check_names(module: Module, project: Project) -> list[Finding]:
    """Returns the uses of names that would fail."""
    found = []
    for (node, _, cell), verdict in _verdicts(module, project):
        if verdict is not None:
            line = line_of(node.child_by_field_name("attribute") or node)
            found.append((node, Finding(module.path, cell, line, *verdict)))
    return unguarded(found)
