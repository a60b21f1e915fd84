"""Loads what the tables of old names refer to."""

from __future__ import annotations

import functools
import importlib
from typing import Any


@functools.cache
def load(replacement: str) -> Any:
    """Returns "module:attribute", or a module. A leading dot means one of our stand-ins."""
    module_name, _, attribute = replacement.partition(":")
    module = importlib.import_module(module_name, "graphmill._old_python.stand_ins")
    return functools.reduce(getattr, attribute.split("."), module) if attribute else module


def lookup(sources: str, module_name: str, name: str) -> Any:
    """Returns a name of a module that is gone, from the first of the modules in `sources` that has it."""
    modules = [] if name.startswith("__") and name != "__all__" else [load(source) for source in sources.split()]
    if name == "__all__":
        return [known for module in modules for known in dir(module) if not known.startswith("_")]
    for module in modules:
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"module '{module_name}' has no attribute '{name}'")
