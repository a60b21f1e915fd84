"""Reads which names a file binds in each scope, and which it uses. The order of statements plays no part."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Union

from tree_sitter import Node

from graphmill._check.sources import Code, text_of

_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "expression_list", "tuple", "list")
_WRAPPERS = ("list_splat_pattern", "dictionary_splat_pattern", "as_pattern_target", "parenthesized_expression")
# By kind of node: the field that it binds, and the one that holds the value, if the value is bound as it is.
_BINDERS = {
    "assignment": ("left", "right"),
    "named_expression": ("name", "value"),
    "for_statement": ("left", None),
    "for_in_clause": ("left", None),
    "as_pattern": ("alias", None),
}


@dataclass(eq=False)
class Scope:
    """A module, class, function or comprehension."""

    module: Module
    parent: Scope | None = None
    is_class: bool = False
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)

    def bind(self, name: str, binding: Binding) -> None:
        """Adds one of the things that a name may stand for."""
        owner = self.module.scope if name in self.globals else self
        owner.bindings.setdefault(name, []).append(binding)

    def owner_of(self, name: str) -> Scope | None:
        """Returns the scope in which Python would find a name."""
        scope: Scope | None = self
        while scope is not None and (name not in scope.bindings or (scope.is_class and scope is not self)):
            scope = scope.parent
        return scope

    def enclosing_class(self) -> Scope | None:
        """Returns the class that `self` would be an instance of."""
        scope: Scope | None = self
        while scope is not None and not scope.is_class:
            scope = scope.parent
        return scope


class Expression(NamedTuple):
    """A piece of code, with what it takes to make sense of it."""

    node: Node
    scope: Scope
    cell: int | None = None


# A dotted name that is imported, an expression, or something unknown.
Binding = Union[str, Expression, None]


class Module:
    """The scopes of one file. The cells of a notebook share theirs."""

    def __init__(self, path: str, codes: list[Code]) -> None:
        self.path = path
        self.scope = Scope(self)
        self.star_imports: list[str] = []
        self.imports: list[tuple[str, Expression]] = []
        self.uses: list[Expression] = []  # Names, attributes and calls.
        self.assigned_attributes: list[Expression] = []
        self.functions: set[str] = set()
        for code in codes:
            pending = [Expression(code.root, self.scope, code.cell)]
            while pending:
                here = pending.pop()
                pending += reversed([Expression(node, scope, code.cell) for node, scope in self._visit(here)])

    def _visit(self, here: Expression) -> Iterator[tuple[Node, Scope]]:
        """Notes what a node binds or uses, and yields those of its parts that are still to be read."""
        node, scope, _ = here
        kind, parts = node.type, node.named_children
        if kind in ("import_statement", "import_from_statement"):
            self._read_import(here)
            return
        if kind in ("function_definition", "class_definition", "lambda"):
            yield from self._read_definition(node, scope)
            return
        if kind in ("identifier", "attribute", "call"):
            self.uses.append(here)
        if kind == "global_statement":
            scope.globals.update(map(text_of, parts))
        if kind in ("global_statement", "nonlocal_statement", "future_import_statement"):
            parts = []
        elif kind in _COMPREHENSIONS:
            scope = Scope(self, scope)
        elif kind == "attribute":
            parts = parts[:1]
        elif kind == "keyword_argument":
            parts = parts[1:]
        elif kind in _BINDERS and (target := node.child_by_field_name(_BINDERS[kind][0])):
            value = node.child_by_field_name(_BINDERS[kind][1] or "")
            parts = [*self._bind(target, value, scope), *(part for part in parts if part != target)]
        yield from ((part, scope) for part in parts)

    def _bind(self, target: Node, value: Node | None, scope: Scope) -> Iterator[Node]:
        """Yields the parts of the target that are read rather than bound."""
        binding = None if value is None else Expression(value, scope)
        if target.type == "identifier":
            scope.bind(text_of(target), binding)
        elif target.type == "attribute":
            self.assigned_attributes.append(Expression(target, scope))
            if text_of(target.named_children[0]) == "self" and (owner := scope.enclosing_class()):
                owner.bind(text_of(target), binding)
            yield target.named_children[0]
        elif target.type in _SEQUENCES + _WRAPPERS:
            targets = target.named_children
            values = value.named_children if value is not None and value.type in _SEQUENCES else []
            for position, part in enumerate(targets):
                yield from self._bind(part, values[position] if len(values) == len(targets) else None, scope)
        else:
            yield target

    def _read_definition(self, node: Node, outer: Scope) -> Iterator[tuple[Node, Scope]]:
        inner = Scope(self, outer, is_class=node.type == "class_definition")
        if name := node.child_by_field_name("name"):
            outer.bind(text_of(name), None)
            self.functions.add(text_of(name))
        parameters = node.child_by_field_name("parameters")
        for parameter in parameters.named_children if parameters else []:
            has_parts = parameter.type in ("default_parameter", "typed_parameter", "typed_default_parameter")
            target, *evaluated = parameter.named_children if has_parts else [parameter]
            evaluated += self._bind(target, None, inner)
            yield from ((part, outer) for part in evaluated)
        for part in node.named_children:
            if part not in (name, parameters):
                yield part, inner if part == node.child_by_field_name("body") else outer

    def _read_import(self, here: Expression) -> None:
        node, scope, cell = here
        source = _dotted(node.child_by_field_name("module_name"))
        if any(child.type == "wildcard_import" for child in node.children):
            self.star_imports.append(source)
            self.imports.append((source, here))
        for item in node.children_by_field_name("name"):
            alias = text_of(item.child_by_field_name("alias"))
            name = _dotted(item.child_by_field_name("name") or item)
            full_name = f"{source}.{name}" if source.strip(".") else source + name
            self.imports.append((full_name, Expression(item, scope, cell)))
            if alias or source:
                scope.bind(alias or name, full_name)
            else:
                package = name.partition(".")[0]
                scope.bind(package, package)


def _dotted(node: Node | None) -> str:
    return "".join(text_of(node).replace("\\", "").split())
