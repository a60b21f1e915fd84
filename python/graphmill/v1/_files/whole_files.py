"""The functions of tensorflow.python.lib.io.file_io that work on a whole file, and tf.resource_loader."""

from __future__ import annotations

import os
import sys
import zlib
from typing import Any

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._files.file_objects import FileIO
from graphmill.v1._files.gfile import FILE_IO, Path, refuse_to_overwrite
from graphmill.v1._platform.compat import as_bytes

_BLOCK_SIZE = 16 << 20


@export(f"{FILE_IO}.read_file_to_string")
def read_file_to_string(filename: Path, binary_mode: bool = False) -> Any:
    """Returns a file's text, or with `binary_mode` its bytes."""
    with FileIO(filename, "rb" if binary_mode else "r") as file:
        return file.read()


@export(f"{FILE_IO}.write_string_to_file")
def write_string_to_file(filename: Path, file_content: str | bytes) -> None:
    """Writes a file. A failure leaves an earlier one as it was."""
    _core.write_file(os.fsencode(filename), as_bytes(file_content))


@export(f"{FILE_IO}.atomic_write_string_to_file")
def atomic_write_string_to_file(filename: Path, contents: str | bytes, overwrite: bool = True) -> None:
    """Writes a file so that nobody ever sees a part of it, even after a crash."""
    if not overwrite:
        refuse_to_overwrite(filename)
    _core.write_file_atomically(os.fsencode(filename), as_bytes(contents))


@export(f"{FILE_IO}.filecmp")
def filecmp(filename_a: Path, filename_b: Path) -> bool:
    """Returns whether two files hold the same bytes."""
    with FileIO(filename_a, "rb") as a, FileIO(filename_b, "rb") as b:
        blocks = iter(lambda: a.read(_BLOCK_SIZE), b"")
        return a.size() == b.size() and all(block == b.read(_BLOCK_SIZE) for block in blocks)


@export(f"{FILE_IO}.file_crc32")
def file_crc32(filename: Path, block_size: int = _BLOCK_SIZE) -> str:
    """Returns a file's CRC-32 in hexadecimal."""
    checksum = 0
    with FileIO(filename, "rb") as file:
        while block := file.read(block_size):
            checksum = zlib.crc32(block, checksum)
    return hex(checksum)


def _callers_directory() -> str:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("graphmill.v1."):
        frame = frame.f_back
    return os.path.dirname(frame.f_code.co_filename)


@export("resource_loader.get_data_files_path")
def get_data_files_path() -> str:
    """Returns the directory of the file that calls this."""
    return _callers_directory()


@export("resource_loader.get_path_to_datafile")
def get_path_to_datafile(path: str) -> str:
    """Returns `path`, taken from the directory of the file that calls this."""
    return os.path.join(_callers_directory(), path)


@export("resource_loader.readahead_file_path")
def readahead_file_path(path: str, readahead: str = "128M") -> str:
    """Returns `path`: the system reads ahead by itself."""
    return path
