"""Leaves alone the code that a program has provided an alternative for."""

from __future__ import annotations

import re
from collections import defaultdict

from tree_sitter import Node

from graphmill._check.findings import Finding
from graphmill._check.sources import text_of

_TESTS_VERSION = re.compile(r"sys\.version|version_info|python_version|__version__|\bVERSION\b|PY[23]|\bhasattr\b")
_CATCHES_ABSENCE = re.compile(r"\b(Import|ModuleNotFound|Attribute|Name)Error\b")
_CATCHES_ALL = re.compile(r"except\s*(:|(Base)?Exception\b)")
# A longer `try` that catches everything is there for something else.
_MOST_LINES_OF_A_PROBE = 3


def _is_probe(statement: Node) -> bool:
    body, *clauses = (part for part in statement.named_children if part.type != "comment")
    heads = [text_of(clause).partition("\n")[0] for clause in clauses if clause.type == "except_clause"]
    is_short = body.end_point[0] - body.start_point[0] < _MOST_LINES_OF_A_PROBE
    is_short = is_short or all(part.type.startswith("import") for part in body.named_children)
    return any(_CATCHES_ABSENCE.search(head) or (is_short and _CATCHES_ALL.match(head)) for head in heads)


def _is_choice(node: Node, arm: Node) -> bool:
    if node.type == "try_statement":
        return arm.type in ("block", "except_clause") and _is_probe(node)
    if node.type in ("if_statement", "conditional_expression"):
        condition = node.child_by_field_name("condition") or node.named_children[1]
        return arm != condition and bool(_TESTS_VERSION.search(text_of(condition)))
    return False


def _choice_around(node: Node) -> tuple[Node, Node] | None:
    while node.parent is not None:
        if _is_choice(node.parent, node):
            return node.parent, node
        node = node.parent
    return None


def unguarded(found: list[tuple[Node, Finding]]) -> list[Finding]:
    """Drops the findings in one arm of a test for a version or a name, unless another arm has some too."""
    kept = []
    arms_by_choice: dict[int, dict[int, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for node, finding in found:
        if around := _choice_around(node):
            arms_by_choice[around[0].id][around[1].id].append(finding)
        else:
            kept.append(finding)
    for arms in arms_by_choice.values():
        kept += [finding for findings in arms.values() for finding in findings if len(arms) > 1]
    return kept
