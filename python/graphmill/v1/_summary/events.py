"""Event files, one Event at a time."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from graphmill import _core
from graphmill.v1._files.gfile import Path
from graphmill.v1._framework.errors import DataLossError
from graphmill.v1._protos import messages


def serialized(message: Any, type_name: str) -> bytes:
    """Returns a message's bytes. It is known by name, since TensorBoard has its own classes for the same messages."""
    if getattr(getattr(message, "DESCRIPTOR", None), "name", None) != type_name:
        raise TypeError(f"Expected a {type_name} protocol buffer, but got {type(message).__name__}.")
    data: bytes = message.SerializeToString()
    return data


def summary_iterator(path: Path) -> Iterator[Any]:
    """Yields the Events of an event file, and raises DataLossError at one that is truncated or corrupt."""
    reader = _core.RecordReader(os.fsencode(path), "")
    offset = 0
    for record in iter(reader.read, None):
        try:
            event = messages.Event.FromString(record)
        except DecodeError:
            message = f"A record is not an Event (in '{os.fsdecode(path)}' at offset {offset})"
            raise DataLossError(None, None, message) from None
        offset = reader.offset()
        yield event


class EventsWriter:
    """Writes Events to a file whose name starts with `file_prefix`. Its first use makes the file."""

    def __init__(self, file_prefix: Path) -> None:
        self._prefix = os.fsencode(file_prefix)
        self._writer: _core.EventWriter | None = None

    def _started(self, suffix: bytes = b"") -> _core.EventWriter:
        if self._writer is None:
            self._writer = _core.EventWriter(self._prefix, suffix)
        return self._writer

    def InitWithSuffix(self, suffix: str | bytes) -> None:
        """Makes the file, with a name that ends in `suffix`."""
        self._started(os.fsencode(suffix))

    def FileName(self) -> bytes:
        """Returns the file's path."""
        return self._started().path()

    def WriteEvent(self, event: Any) -> None:
        """Appends an Event."""
        self._started().write(serialized(event, "Event"))

    def Flush(self) -> None:
        """Does nothing: each event is in the file once it is written."""

    def Close(self) -> None:
        """Closes the file. A later event starts another."""
        if self._writer is not None:
            self._writer.close()
