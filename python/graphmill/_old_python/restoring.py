"""Applies the tables of removed names to each module as it is imported, so that start-up imports none of them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable

from graphmill._old_python import patches
from graphmill._old_python.own_code import may_see_removed_name
from graphmill._old_python.removed_names import CHANGED, MOVED_MODULES, OLD_ARGUMENTS, REMOVED, WRAPPED
from graphmill._old_python.replacements import load, lookup

_Patch = Callable[[ModuleType], None]

_patches: dict[str, list[_Patch]] = {}


class _PatchingLoader:
    """Stands for a module's own loader until the module runs."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for patch in _patches[module.__spec__.name]:
            patch(module)


class _Finder:
    """Watches for the modules that have patches, and makes those that are gone."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if target is not None or (name not in _patches and name not in MOVED_MODULES):
            return None
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        specs = (finder.find_spec(name, path) for finder in finders)
        spec = next(filter(None, specs), None)
        if spec is None and name in MOVED_MODULES:
            spec = ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if spec is not None and spec.loader is not None and name in _patches:
            spec.loader = _PatchingLoader(spec.loader)  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Asks for a blank module."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = functools.partial(lookup, MOVED_MODULES[module.__name__], module.__name__)


def when_imported(module_name: str, patch: _Patch) -> None:
    """Calls `patch` with a module once it has been imported, which may be now."""
    _patches.setdefault(module_name, []).append(patch)
    if module_name in sys.modules:
        patch(sys.modules[module_name])


def _restore(owner_path: str, module: ModuleType) -> None:
    class_name = owner_path.partition(":")[2]
    owner: Any = getattr(module, class_name, None) if class_name else module
    if owner is None:
        return
    removed = REMOVED.get(owner_path, {})
    if class_name:
        patches.add_to_class(owner, removed)
    elif removed:
        patches.add_to_module(module, removed, may_see_removed_name)
    if owner_path in CHANGED:
        starred = {name: new for name, new in removed.items() if name not in vars(module) and ":" in new}
        patches.change_for_own_code(module, CHANGED[owner_path], starred)
    for name, decorator in WRAPPED.get(owner_path, {}).items():
        patches.wrap_method(owner, name, load(decorator))
    for name, old_arguments in OLD_ARGUMENTS.get(owner_path, {}).items():
        if hasattr(owner, name):
            patches.accept_old_arguments(owner, name, old_arguments)


def _allow_submodules(module: ModuleType) -> None:
    vars(module).setdefault("__path__", [])


def _print_plain_numbers(numpy: ModuleType) -> None:
    """NumPy 2 prints a list of its numbers as [np.float32(1.0)], which programs write to files and cannot read back."""
    if not numpy.__version__.startswith("1."):
        numpy.set_printoptions(legacy="1.25")


def restore_removed_names() -> None:
    """From now on, the modules in the tables have their old names."""
    sys.meta_path.insert(0, _Finder())
    for owner_path in {**REMOVED, **CHANGED, **WRAPPED, **OLD_ARGUMENTS}:
        when_imported(owner_path.partition(":")[0], functools.partial(_restore, owner_path))
    when_imported("numpy", _print_plain_numbers)
    for name in MOVED_MODULES:
        parent = name.rpartition(".")[0]
        if parent in MOVED_MODULES:
            when_imported(parent, _allow_submodules)
