"""GFile: a Python file that raises TensorFlow's errors."""

from __future__ import annotations

import codecs
import io
import os
from typing import Any, BinaryIO, Callable, cast

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._files.gfile import FILE_IO, Path
from graphmill.v1._framework.errors import InvalidArgumentError, OutOfRangeError, PermissionDeniedError
from graphmill.v1._platform.compat import as_bytes

_MODES = ("r", "w", "a", "r+", "w+", "a+")


@export(f"{FILE_IO}.FileIO")
class FileIO:
    """A file that is opened by its first read or write. Text is UTF-8, and lines come without carriage returns.

    Reading and writing keep separate positions: the first write empties the file, unless the mode appends.
    """

    def __init__(self, name: Path, mode: str) -> None:
        self._access = mode.replace("b", "")
        if self._access not in _MODES:
            raise InvalidArgumentError(None, None, f"mode must be one of {_MODES}, with or without 'b', not {mode!r}.")
        self._name = name
        self._mode = mode
        self._reader: BinaryIO | None = None
        self._writer: BinaryIO | None = None

    @property
    def name(self) -> Path:
        """The path, as it was given."""
        return self._name

    @property
    def mode(self) -> str:
        """The mode, as it was given."""
        return self._mode

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return function(*arguments)
        except OSError as error:
            if error.errno is None:
                raise
            number = error.errno
        _core.fail_on_path(os.fsencode(self._name), number)

    def _open(self, mode: str, doing: str, is_allowed: bool) -> BinaryIO:
        if not is_allowed:
            message = f"File isn't open for {doing}: {os.fsdecode(self._name)} has mode {self._mode!r}."
            raise PermissionDeniedError(None, None, message)
        return cast(BinaryIO, self._call(open, _core.local_path(os.fsencode(self._name)), mode))

    def _can_read(self) -> bool:
        return self._access not in ("w", "a")

    def _source(self) -> BinaryIO:
        self.flush()
        if self._reader is None:
            self._reader = self._open("rb", "reading", self._can_read())
        return self._reader

    def _sink(self) -> BinaryIO:
        if self._writer is None:
            self._writer = self._open("ab" if "a" in self._access else "wb", "writing", self._access != "r")
        return self._writer

    def _decoded(self, data: bytes, raw_length: int) -> Any:
        """Returns what was just read as the mode wants it. Text gets the rest of its last character."""
        if "b" in self._mode:
            return data
        source = self._source()
        text, used = codecs.utf_8_decode(data, "strict", False)
        if used < len(data):
            more = self._call(source.read, 1)
            return self._decoded(data + more, raw_length + 1) if more else data.decode()
        if text.startswith("\ufeff") and source.seekable() and source.tell() == raw_length:
            return text[1:] or self.read(1)
        return text

    def read(self, n: int | None = -1) -> Any:
        """Returns the next `n` bytes, or all that are left: as bytes, or as text if the mode has no "b"."""
        data = self._call(self._source().read, -1 if n is None or n < 0 else n)
        return self._decoded(data, len(data))

    def readline(self) -> Any:
        """Returns the next line with its "\\n", or nothing at the end."""
        line = self._call(self._source().readline)
        return self._decoded(line.replace(b"\r", b""), len(line))

    def readlines(self) -> list[Any]:
        """Returns the lines that are left."""
        return list(self)

    def write(self, file_content: str | bytes) -> None:
        """Writes text or bytes, whatever the mode."""
        self._call(self._sink().write, as_bytes(file_content))

    def size(self) -> int:
        """Returns the file's length in bytes."""
        self.flush()
        return gfile.stat(self._name).length

    def seekable(self) -> bool:
        """Returns True."""
        return True

    def seek(self, offset: int | None = None, whence: int = io.SEEK_SET, position: int | None = None) -> None:
        """Moves where the next read starts. `position` is the old name of `offset`."""
        if offset is None and position is not None:
            offset = position
        elif offset is None or position is not None:
            raise TypeError("seek() takes either `offset` or `position`.")
        source, size = self._source(), self.size()
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: source.tell(), io.SEEK_END: size}
        if whence not in origins:
            raise InvalidArgumentError(None, None, f"whence must be 0, 1 or 2, not {whence!r}.")
        target = origins[whence] + offset
        if not 0 <= target <= size:
            message = f"Cannot seek to {target} in {os.fsdecode(self._name)}, which has {size} bytes."
            raise (InvalidArgumentError if target < 0 else OutOfRangeError)(None, None, message)
        source.seek(target)

    def tell(self) -> int:
        """Returns the position of the next read, or of the next write if the mode cannot read."""
        return (self._source() if self._can_read() else self._sink()).tell()

    def flush(self) -> None:
        """Hands what was written to the system."""
        if self._writer is not None:
            self._call(self._writer.flush)

    def close(self) -> None:
        """Closes the file. A later read or write opens it anew."""
        files, self._reader, self._writer = (self._reader, self._writer), None, None
        for file in filter(None, files):
            self._call(file.close)

    def __del__(self) -> None:
        if hasattr(self, "_writer"):  # Programs seldom close these, and Python's own files would warn.
            self.close()

    def __enter__(self) -> FileIO:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> FileIO:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    next = __next__


@export("gfile.GFile", "gfile.Open", "gfile.FastGFile", "io.gfile.GFile")
class GFile(FileIO):
    """A file that is opened by its first read or write. Text is UTF-8, and lines come without carriage returns."""

    def __init__(self, name: Path, mode: str = "r") -> None:
        super().__init__(name, mode)
