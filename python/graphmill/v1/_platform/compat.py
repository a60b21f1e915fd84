"""Conversions between bytes and text: tf.compat."""

from __future__ import annotations

import numbers
import os
from typing import Any

import numpy as np

from graphmill.v1._exports import export, export_value

export_value((bytes, str), "compat.bytes_or_text_types")
export_value((numbers.Integral, np.integer), "compat.integral_types")
export_value((numbers.Real, np.integer, np.floating), "compat.real_types")
export_value((numbers.Complex, np.number), "compat.complex_types")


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
