"""Runs the program's own modules and scripts as Python 2. It neither reads nor writes bytecode files for them."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib.util
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import machinery
from types import CodeType, ModuleType
from typing import Any

from graphmill._old_python import patches, python2_names
from graphmill._old_python.own_code import is_own_frame, is_own_path
from graphmill._old_python.replacements import load, lookup
from graphmill._old_python.restoring import when_imported


@functools.cache
def _renamed_module(name: str) -> ModuleType:
    module = ModuleType(name)
    vars(module)["__getattr__"] = functools.partial(lookup, python2_names.MODULES[name], name)
    return module


def _has_sibling(package: str | None, name: str) -> bool:
    folders = getattr(sys.modules.get(package or ""), "__path__", None)
    spec = machinery.PathFinder.find_spec(f"{package}.{name.partition('.')[0]}", folders) if folders else None
    # A folder without __init__.py was no package.
    return spec is not None and spec.origin is not None


def _import(
    implicit_relative: bool, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    if level <= 0:
        level = int(implicit_relative and _has_sibling((globals or {}).get("__package__"), name))
    if level == 0 and name in python2_names.MODULES and importlib.util.find_spec(name) is None:
        return _renamed_module(name)
    return builtins.__import__(name, globals, locals, fromlist, level)


def execute(path: str, namespace: dict[str, Any]) -> None:
    """Runs a file of the program in a namespace, with Python 2's builtins unless it can only be Python 3."""
    from graphmill._old_python import semantics, translation

    with open(path, "rb") as file:
        source = importlib.util.decode_source(file.read())
    if translation.is_python3(source):
        exec(compile(source, path, "exec", dont_inherit=True), namespace)
        return
    with warnings.catch_warnings():
        # Python 2 did not mind "\d" or `x is 1`.
        warnings.simplefilter("ignore")
        tree = semantics.with_python2_meaning(ast.parse(translation.translate(source, path), path))
        code = compile(tree, path, "exec", dont_inherit=True)
    namespace["__builtins__"] = {
        **vars(builtins),
        **{name: load(new) for name, new in {**python2_names.BUILTINS, **python2_names.CHANGED_BUILTINS}.items()},
        "__import__": functools.partial(_import, "absolute_import" not in semantics.futures_of(tree)),
        semantics.OPERATORS: load(".python2_operators"),
        semantics.ATTRIBUTES: load(".python2_methods"),
    }
    exec(code, namespace)


class _Loader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Returns code that calls `execute`, since a frame's builtins are fixed before its first line runs."""
        # A script has no spec, and multiprocessing goes by that.
        prelude = "__spec__ = __package__ = None; " if fullname == "__main__" else ""
        call = f"__import__({__name__!r}, fromlist=['execute']).execute({self.path!r}, globals())"
        return compile(prelude + call, __file__, "exec", dont_inherit=True)


class _ScriptFinder:
    """Python offers a script's path to the path hooks, in case it is an archive with a __main__ module in it."""

    def __init__(self, path: str) -> None:
        self._path = path

    def find_spec(self, name: str, target: ModuleType | None = None) -> machinery.ModuleSpec | None:
        if name != "__main__":
            return None
        sys.path[sys.path.index(self._path)] = os.path.dirname(os.path.realpath(self._path))
        return importlib.util.spec_from_file_location(name, self._path, loader=_Loader(name, self._path))


def _find_in_own_folder(path: str) -> machinery.FileFinder:
    if not os.path.isdir(path or ".") or not is_own_path(path):
        raise ImportError("not a folder of the program", path=path)
    loaders: Sequence[Any] = [(machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_Loader, [".py"])]
    return machinery.FileFinder(path, *loaders)


def _find_own_script(path: str) -> Any:
    if not os.path.isfile(path) or not is_own_path(path):
        raise ImportError("not a script of the program", path=path)
    return _ScriptFinder(path)


def translate_own_modules() -> None:
    """From now on, the main script and the modules outside the installed libraries are Python 2."""
    sys.path_hooks[:] = [_find_in_own_folder, *sys.path_hooks, _find_own_script]
    sys.path_importer_cache.clear()
    for module, names in python2_names.MODULE_NAMES.items():
        when_imported(module, functools.partial(patches.add_to_module, names=names, may_see=is_own_frame))
    for module, names in python2_names.CHANGED_MODULE_NAMES.items():
        when_imported(module, functools.partial(patches.change_for_own_code, names=names, starred={}))
