"""Pickling as Python 2 programs use it: on files opened as text, and with files that Python 2 wrote."""

from __future__ import annotations

import io
import pickle
from typing import Any


def _binary(file: Any) -> Any:
    return file.buffer if isinstance(file, io.TextIOWrapper) else file


def dump(obj: Any, file: Any, protocol: int | None = None, **options: Any) -> None:
    pickle.dump(obj, _binary(file), protocol, **options)


def load(file: Any, *, encoding: str = "latin1", **options: Any) -> Any:
    """Latin-1 keeps every byte of an old string, and so of an old NumPy array."""
    return pickle.load(_binary(file), encoding=encoding, **options)


def loads(data: bytes, *, encoding: str = "latin1", **options: Any) -> Any:
    return pickle.loads(data, encoding=encoding, **options)
