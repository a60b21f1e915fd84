"""Works out the full names that a project's expressions stand for, through its imports and aliases."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable
from pathlib import PurePath

from tree_sitter import Node

from graphmill._check.removals import REMOVALS
from graphmill._check.scopes import Binding, Expression, Module, Scope
from graphmill._check.sources import text_of

# `from these import *` may bring back any of Python 2's built-in names.
_BRIDGES = ("six", "past", "future", "functools", "importlib", "imp")
_LIBRARIES = {"tensorflow_probability", *(name.partition(".")[0] for name in REMOVALS)}
_MOST_MEANINGS = 16


class Project:
    """Modules that may import each other. A name has several meanings if it is bound more than once."""

    def __init__(self, modules: list[Module]) -> None:
        self.modules = modules
        self._by_stem = {_stem_of(module.path): module for module in modules if module.path.endswith(".py")}
        self._folders = {str(folder) for stem in self._by_stem for folder in PurePath(stem).parents}
        self._meanings: dict[tuple[Scope, str], set[str]] = {}
        self.functions = {name for module in modules for name in module.functions}
        self.patched_names = {  # Such as "numpy.float", after `np.float = float`.
            f"{owner}.{text_of(target.named_children[-1])}"
            for module in modules
            for target, scope, _ in module.assigned_attributes
            for owner in self.meanings(target.named_children[0], scope)
        }

    def meanings(self, node: Node, scope: Scope) -> set[str]:
        """Returns the full names outside the project, such as "numpy.float", that an expression may stand for."""
        return {name for name in self._all_meanings(node, scope) if not os.path.isabs(name)}

    def _all_meanings(self, node: Node, scope: Scope) -> set[str]:
        attributes: list[str] = []
        while node.type == "attribute" and not (text_of(node.named_children[0]) == "self" and scope.enclosing_class()):
            attributes.insert(0, text_of(node.child_by_field_name("attribute")))
            node = node.named_children[0]
        names = self._meanings_of_start(node, scope)
        for attribute in attributes:
            names = self._attribute_of(names, attribute)
        return names

    def imported(self, name: str, module: Module) -> set[str]:
        """Returns what importing a dotted name gives. A module of the project goes by its absolute path."""
        first, *rest = name.lstrip(".").split(".")
        dots = len(name) - len(name.lstrip("."))
        folder = os.path.dirname(os.path.abspath(module.path))
        if dots:
            names = self._attribute_of({os.path.normpath(os.path.join(folder, *[os.pardir] * (dots - 1)))}, first)
        else:
            names = {self._find_own(first, folder) or first}
        for attribute in rest:
            names = self._attribute_of(names, attribute)
        return names

    def _find_own(self, name: str, folder: str) -> str | None:
        """Programs run from their own folder or from one above it. A plain folder does not hide a library."""
        stems = (str(above / name) for above in PurePath(folder, name).parents)
        is_library = name in _LIBRARIES
        own = (stem for stem in stems if stem in self._by_stem or (not is_library and stem in self._folders))
        return None if name == "tensorflow" else next(own, None)

    def _attribute_of(self, owners: Iterable[str], attribute: str) -> set[str]:
        names = set()
        for owner in owners:
            if not os.path.isabs(owner):
                names.add(f"{owner}.{attribute}")
                continue
            stem = os.path.join(owner, attribute) if attribute else owner
            if stem in self._by_stem or stem in self._folders:
                names.add(stem)
            elif owner in self._by_stem:
                names |= self._exported(self._by_stem[owner], attribute) or set()
        return names

    def _meanings_of_start(self, node: Node, scope: Scope) -> set[str]:
        kind, parts = node.type, node.named_children
        if kind == "identifier":
            return self._variable(text_of(node), scope)
        if kind == "attribute" and (owner := scope.enclosing_class()):
            return self._bound(owner, text_of(node)) or self._bound(owner, text_of(parts[-1]))
        if kind in ("parenthesized_expression", "assignment") and parts:
            return self._all_meanings(parts[-1], scope)
        if kind == "conditional_expression":
            return self._all_meanings(parts[0], scope) | self._all_meanings(parts[-1], scope)
        return self._looked_up(node, scope) if kind == "call" else set()

    def _looked_up(self, call: Node, scope: Scope) -> set[str]:
        """Follows getattr(module, "name") and import_module("name")."""
        function, arguments = call.named_children[0], call.named_children[-1].named_children
        if not arguments or arguments[-1].type != "string":
            return set()
        name = text_of(arguments[-1])[1:-1]
        if not all(part.isidentifier() for part in name.split(".")):
            return set()
        if len(arguments) == 2 and text_of(function) == "getattr":
            return self._attribute_of(self._all_meanings(arguments[0], scope), name)
        if len(arguments) == 1 and text_of(function).endswith(("import_module", "__import__")):
            return self.imported(name, scope.module)
        return set()

    def _variable(self, name: str, scope: Scope) -> set[str]:
        if owner := scope.owner_of(name):
            return self._bound(owner, name)
        if (names := self._exported(scope.module, name)) is not None:
            return names
        starred = self._starred_libraries(scope.module, set())
        if hasattr(builtins, name) or f"builtins.{name}" in REMOVALS:
            is_bridged = any(library.partition(".")[0] in _BRIDGES for library in starred)
            return set() if is_bridged else {f"builtins.{name}"}
        return {f"{library}.{name}" for library in starred}

    def _starred(self, module: Module) -> set[str]:
        if (module.scope, "*") not in self._meanings:
            names = self._meanings[module.scope, "*"] = set()
            names.update(*[self.imported(source, module) for source in module.star_imports])
        return self._meanings[module.scope, "*"]

    def _starred_libraries(self, module: Module, seen: set[Module]) -> set[str]:
        seen.add(module)
        libraries = {name for name in self._starred(module) if not os.path.isabs(name)}
        for stem in self._starred(module) & self._by_stem.keys():
            if self._by_stem[stem] not in seen:
                libraries |= self._starred_libraries(self._by_stem[stem], seen)
        return libraries

    def _exported(self, module: Module, name: str) -> set[str] | None:
        """Returns the meanings of a module's global, or None if neither it nor a module that it stars has one."""
        reached = [module]
        for other in reached:
            if name in other.scope.bindings:
                return self._bound(other.scope, name)
            starred = (self._by_stem[stem] for stem in sorted(self._starred(other) & self._by_stem.keys()))
            reached += [lender for lender in starred if lender not in reached]
        return None

    def _bound(self, scope: Scope, name: str) -> set[str]:
        if (scope, name) not in self._meanings:
            names = self._meanings[scope, name] = set()  # In `tf = tf.compat.v1`, the name has its meanings so far.
            for binding in scope.bindings.get(name, []):
                if len(names) < _MOST_MEANINGS:
                    names |= self._meanings_of_binding(binding, scope.module)
        return set(self._meanings[scope, name])

    def _meanings_of_binding(self, binding: Binding, module: Module) -> set[str]:
        if isinstance(binding, Expression):
            return self._all_meanings(binding.node, binding.scope)
        return set() if binding is None else self.imported(binding, module)


def _stem_of(path: str) -> str:
    stem = os.path.abspath(path).removesuffix(".py")
    return os.path.dirname(stem) if os.path.basename(stem) == "__init__" else stem
