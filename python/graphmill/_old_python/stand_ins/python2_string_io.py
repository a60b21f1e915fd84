"""Python 2's StringIO, which served for both text and bytes."""

from __future__ import annotations

import io
from typing import Any


class _EitherBuffer:
    """Holds text or bytes, whichever is written first."""

    def __init__(self) -> None:
        self._buffer: Any = io.BytesIO()

    def write(self, data: Any) -> Any:
        if isinstance(data, str) and isinstance(self._buffer, io.BytesIO) and not self._buffer.tell():
            self._buffer = io.StringIO()
        return self._buffer.write(data)

    def getvalue(self) -> Any:
        return self._buffer.getvalue() or ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._buffer, name)

    def __iter__(self) -> Any:
        return iter(self._buffer)


def StringIO(buf: Any = None) -> Any:
    if buf is None:
        return _EitherBuffer()
    return io.StringIO(buf) if isinstance(buf, str) else io.BytesIO(buf)
