"""Replaces attributes for the length of a test."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any
from unittest import mock

__all__ = ["StubOutForTesting", "mock"]


class StubOutForTesting:
    """Replaces attributes, and puts them back when asked to or at the end of its `with` block."""

    def __init__(self) -> None:
        self._plain = contextlib.ExitStack()
        self._smart = contextlib.ExitStack()

    def Set(self, parent: Any, child_name: str, new_child: Any) -> None:
        """Replaces an attribute of this very object."""
        self._plain.enter_context(mock.patch.object(parent, child_name, new_child))

    def SmartSet(self, obj: Any, attr_name: str, new_attr: Any) -> None:
        """Replaces an attribute where it is defined, which for an instance may be its class."""
        is_own = inspect.ismodule(obj) or inspect.isclass(obj) or attr_name in vars(obj)
        self._smart.enter_context(mock.patch.object(obj if is_own else type(obj), attr_name, new_attr))

    def UnsetAll(self) -> None:
        """Undoes every `Set`."""
        self._plain.close()

    def SmartUnsetAll(self) -> None:
        """Undoes every `SmartSet`."""
        self._smart.close()

    def CleanUp(self) -> None:
        """Undoes everything."""
        self.SmartUnsetAll()
        self.UnsetAll()

    def __enter__(self) -> StubOutForTesting:
        return self

    def __exit__(self, *exception: object) -> None:
        self.CleanUp()
