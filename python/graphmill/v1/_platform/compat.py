"""tf.compat: conversions between bytes and text, and the date up to which new ops may be used."""

from __future__ import annotations

import contextlib
import numbers
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphmill.v1._exports import export, export_value

export_value((bytes, str), "compat.bytes_or_text_types")
export_value((numbers.Integral, np.integer), "compat.integral_types")
export_value((numbers.Real, np.integer, np.floating), "compat.real_types")
export_value((numbers.Complex, np.number), "compat.complex_types")

_horizons = [(2019, 9, 1)]  # About when TensorFlow 1.15 was made.


@export("compat.as_bytes")
def as_bytes(bytes_or_text: bytes | bytearray | str, encoding: str = "utf-8") -> bytes:
    """Returns bytes as they are, and text encoded."""
    if isinstance(bytes_or_text, str):
        return bytes_or_text.encode(encoding)
    if isinstance(bytes_or_text, (bytes, bytearray)):
        return bytes(bytes_or_text)
    raise TypeError(f"as_bytes takes bytes or text, but got {bytes_or_text!r}.")


@export("compat.as_text", "compat.as_str")
def as_text(bytes_or_text: bytes | str, encoding: str = "utf-8") -> str:
    """Returns text as it is, and bytes decoded."""
    if isinstance(bytes_or_text, str):
        return bytes_or_text
    if isinstance(bytes_or_text, bytes):
        return bytes_or_text.decode(encoding)
    raise TypeError(f"as_text takes bytes or text, but got {bytes_or_text!r}.")


@export("compat.as_str_any")
def as_str_any(value: object) -> str:
    """Returns `str(value)`, except that bytes are decoded."""
    return as_text(value) if isinstance(value, bytes) else str(value)


@export("compat.path_to_str")
def path_to_str(path: Any) -> Any:
    """Returns a path object as text, and any other value as it is."""
    return os.fsdecode(path) if isinstance(path, os.PathLike) else path


@export("compat.forward_compatible")
def forward_compatible(year: int, month: int, day: int) -> bool:
    """Returns whether a date lies before the horizon, so that a library may use the ops that were added by then."""
    return (year, month, day) < _horizons[-1]


@export("compat.forward_compatibility_horizon")
@contextlib.contextmanager
def forward_compatibility_horizon(year: int, month: int, day: int) -> Iterator[None]:
    """Moves the horizon of `forward_compatible` for the length of a `with` block."""
    _horizons.append((year, month, day))
    try:
        yield
    finally:
        _horizons.pop()
