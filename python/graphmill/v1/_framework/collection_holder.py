"""The part of tf.Graph that keeps named lists of values."""

from __future__ import annotations

import re
from typing import Any

from graphmill import _core


class CollectionHolder:
    """A graph's collections."""

    _core: _core.Graph
    _collections: dict[Any, list[Any]]

    @property
    def collections(self) -> list[Any]:
        """The names of its collections."""
        return list(self._collections)

    def add_to_collection(self, name: Any, value: Any) -> None:
        """Appends a value to a collection."""
        self._check_not_finalized()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        """Appends a value once to each of these collections."""
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def get_collection_ref(self, name: Any) -> list[Any]:
        """Returns a collection itself, so that changes to the list change it."""
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """Returns a copy of a collection, or of those of its items whose names start with a match for `scope`."""
        items = self._collections.get(name, [])
        if scope is None:
            return list(items)
        pattern = re.compile(scope)
        return [item for item in items if hasattr(item, "name") and pattern.match(item.name)]

    def get_all_collection_keys(self) -> list[str]:
        """Returns those names of its collections that are strings."""
        return [name for name in self._collections if isinstance(name, str)]

    def clear_collection(self, name: Any) -> None:
        """Removes a collection."""
        self._check_not_finalized()
        self._collections.pop(name, None)

    def _check_not_finalized(self) -> None:
        if self._core.is_finalized():
            raise RuntimeError("Graph is finalized and cannot be modified.")
