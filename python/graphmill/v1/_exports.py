"""Publishes functions, classes and values under their TensorFlow names, such as "linalg.matmul"."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, Callable, TypeVar, cast

from graphmill._absent import reason_for
from graphmill.v1._framework.tracebacks import entry_point

_Published = TypeVar("_Published")

_ROOT = "graphmill.v1"
_UNWRAPPED_PACKAGES = (f"{_ROOT}._platform", f"{_ROOT}._logging")  # They build nothing, and logging counts frames.


class _Namespace:
    """Fills one module, such as tf.nn, and answers for the names that are not in it."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        self._lazy_sources: dict[str, tuple[str, str]] = {}
        self.lazy_packages: list[str] = []
        self.borrowed_paths: list[str] = []
        self.generator: tuple[str, str] | None = None
        vars(module).update(__getattr__=self._load, __dir__=self._names)

    def add(self, name: str, value: object) -> None:
        self._require_free(name)
        setattr(self.module, name, value)
        if isinstance(value, ModuleType):
            sys.modules[f"{self.module.__name__}.{name}"] = value

    def add_lazily(self, name: str, module_name: str, attribute: str) -> None:
        self._require_free(name)
        self._lazy_sources[name] = (module_name, attribute)

    def _public_name(self, name: str) -> str:
        path = f"tf{self.module.__name__.removeprefix(_ROOT)}.{name}"
        return path.replace("tf._probability.", "tfp.").replace("tf._hvd.", "horovod.")

    def _require_free(self, name: str) -> None:
        if name in vars(self.module) or name in self._lazy_sources:
            raise ValueError(f"{self._public_name(name)} is published twice.")

    def _names(self) -> list[str]:
        publish_packages(*self.lazy_packages)
        borrowed = (name for lender in self._lenders() for name in dir(lender))
        return sorted({*vars(self.module), *self._lazy_sources, *borrowed, *self._generated()})

    def _generated(self) -> Mapping[str, object]:
        if self.generator is None:
            return {}
        module_name, attribute = self.generator
        return cast("Mapping[str, object]", getattr(importlib.import_module(module_name), attribute))

    def _lenders(self) -> list[ModuleType]:
        return [_namespaces[path].module for path in self.borrowed_paths if path in _namespaces]

    def _borrow(self, name: str) -> Any:
        for lender in [] if name.startswith("_") else self._lenders():
            if hasattr(lender, name):
                return getattr(lender, name)
        public_name = self._public_name(name)
        reason = "" if name.startswith("_") else reason_for(public_name)
        raise AttributeError(f"graphmill does not support {public_name}.{reason}")

    def _load(self, name: str) -> Any:
        if name == "__all__":
            return [known for known in self._names() if not known.startswith("_")]
        if not name.startswith("_") and name not in self._lazy_sources:
            publish_packages(*self.lazy_packages)
            if name in vars(self.module):
                return vars(self.module)[name]
        if name not in self._lazy_sources:
            generated = {} if name.startswith("__") else self._generated()
            value = generated[name] if name in generated else self._borrow(name)
        else:
            module_name, attribute = self._lazy_sources[name]
            value = getattr(importlib.import_module(module_name), attribute)
        setattr(self.module, name, value)
        return value


_namespaces = {"": _Namespace(sys.modules[_ROOT])}


def _namespace_at(path: str) -> _Namespace:
    if path not in _namespaces:
        module = ModuleType(f"{_ROOT}.{path}", f"TensorFlow 1.x's tf.{path}.")
        module.__spec__ = ModuleSpec(module.__name__, None, is_package=True)
        module.__path__ = []
        parent, _, name = path.rpartition(".")
        _namespace_at(parent).add(name, module)
        _namespaces[path] = _Namespace(module)
    return _namespaces[path]


def namespace(path: str) -> ModuleType:
    """Returns the module of a namespace such as "train", or of the top level for ""."""
    return _namespace_at(path).module


def export_value(value: object, *names: str) -> None:
    """Publishes a value under each of the names."""
    for dotted_name in names:
        path, _, name = dotted_name.rpartition(".")
        _namespace_at(path).add(name, value)


def export(*names: str) -> Callable[[_Published], _Published]:
    """Returns a decorator that publishes a function or class under each of the names."""

    def publish(value: _Published) -> _Published:
        if isinstance(value, FunctionType) and not value.__module__.startswith(_UNWRAPPED_PACKAGES):
            value = cast(_Published, entry_point(value))
        export_value(value, *names)
        return value

    return publish


def export_lazily(module_name: str, attribute: str, *names: str) -> None:
    """Publishes an attribute of a module that is not imported until one of the names is used."""
    for dotted_name in names:
        path, _, name = dotted_name.rpartition(".")
        _namespace_at(path).add_lazily(name, module_name, attribute)


def export_listed_lazily(module_name: str, entries: str, path: str) -> None:
    """Like `export_lazily`, for names that are separated by spaces. `public=own` has another name in its module."""
    for entry in entries.split():
        name, _, attribute = entry.partition("=")
        _namespace_at(path).add_lazily(name, module_name, attribute or name)


def export_messages(path: str, names: str) -> None:
    """Publishes protocol buffers, whose names are separated by spaces, in a namespace, without loading protobuf."""
    export_listed_lazily(f"{_ROOT}._protos.messages", names, path)


def publish_package_lazily(package: str, *paths: str) -> None:
    """Puts off `publish_packages(package)` until one of these namespaces, which it fills, is looked into."""
    for path in paths:
        _namespace_at(path).lazy_packages.append(package)


def export_mapping_lazily(module_name: str, attribute: str, *paths: str) -> None:
    """Makes namespaces answer from a mapping, an attribute of a module that is not imported until then."""
    for path in paths:
        _namespace_at(path).generator = (module_name, attribute)


def alias_namespace(path: str, *sources: str) -> None:
    """Makes a namespace answer, for names that it lacks, with those of the first of these others that has them."""
    _namespace_at(path).borrowed_paths.extend(sources)


def publish_packages(*packages: str) -> None:
    """Imports every module under these packages of graphmill.v1, which runs their exports."""
    root = os.path.dirname(__file__)
    for package in packages:
        for folder, _, files in sorted(os.walk(os.path.join(root, package))):
            prefix = os.path.relpath(folder, root).replace(os.sep, ".")
            for stem, suffix in map(os.path.splitext, sorted(files)):
                if suffix == ".py" and stem.isidentifier() and stem != "__init__":
                    importlib.import_module(f"{_ROOT}.{prefix}.{stem}")
