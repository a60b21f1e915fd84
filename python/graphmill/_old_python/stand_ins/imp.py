"""The parts of `imp` with which programs loaded their settings. Python 3.12 dropped the module."""

from __future__ import annotations

import importlib.util
import sys
from importlib import reload
from importlib.machinery import SourceFileLoader
from types import ModuleType
from types import ModuleType as new_module

__all__ = ["load_source", "new_module", "reload"]


def load_source(name: str, pathname: str) -> ModuleType:
    loader = SourceFileLoader(name, pathname)
    spec = importlib.util.spec_from_file_location(name, pathname, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
