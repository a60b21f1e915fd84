"""Conventions that many of TensorFlow's signatures share."""

from __future__ import annotations

from typing import Any


def pick_alias(new_name: str, new_value: Any, old_name: str, old_value: Any) -> Any:
    """Returns whichever of an argument and its older spelling was given."""
    if old_value is None:
        return new_value
    if new_value is not None:
        raise ValueError(f"'{old_name}' is the old name of '{new_name}'. Pass only one of them.")
    return old_value


def as_list(value: Any) -> list[Any]:
    """Returns the items of a list or tuple, or else a list of the one value."""
    return list(value) if isinstance(value, (list, tuple)) else [value]
