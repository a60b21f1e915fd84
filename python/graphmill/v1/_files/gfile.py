"""Files and directories by name: tf.io.gfile."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Callable, Union

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.errors import AlreadyExistsError, FailedPreconditionError, NotFoundError

Path = Union[str, bytes, "os.PathLike[str]"]
Listing = tuple[str, list[str], list[str]]

FILE_IO = "python.lib.io.file_io"


def refuse_to_overwrite(path: Path) -> None:
    """Raises AlreadyExistsError if something has this name."""
    if exists(path):
        raise AlreadyExistsError(
            None, None, f"file already exists: {os.fsdecode(path)}. Pass overwrite=True to replace it."
        )


@export("io.gfile.exists", f"{FILE_IO}.file_exists_v2")
def exists(path: Path) -> bool:
    """Returns whether a file or directory has this name."""
    return _core.path_exists(os.fsencode(path))


@export("io.gfile.isdir", f"{FILE_IO}.is_directory_v2")
def isdir(path: Path) -> bool:
    """Returns whether a directory has this name."""
    return _core.is_directory(os.fsencode(path))


@export("io.gfile.stat", f"{FILE_IO}.stat_v2")
def stat(path: Path) -> _core.FileStatistics:
    """Returns an object with the file's `length`, `mtime_nsec` and `is_directory`."""
    return _core.file_status(os.fsencode(path))


@export("io.gfile.listdir", f"{FILE_IO}.list_directory_v2")
def listdir(path: Path) -> list[str]:
    """Returns the sorted names in a directory."""
    if not isdir(path):
        raise NotFoundError(None, None, f"Could not find directory {os.fsdecode(path)}")
    return [os.fsdecode(name) for name in _core.list_directory(os.fsencode(path))]


@export("io.gfile.glob", f"{FILE_IO}.get_matching_files_v2")
def glob(pattern: Path | Iterable[Path]) -> list[str]:
    """Returns the sorted paths that match a pattern with *, ? and [], or those of each of several patterns in turn."""
    patterns = [pattern] if isinstance(pattern, (str, bytes, os.PathLike)) else pattern
    return [os.fsdecode(path) for each in patterns for path in _core.matching_paths(os.fsencode(each))]


@export("io.gfile.walk", f"{FILE_IO}.walk_v2")
def walk(top: Path, topdown: bool = True, onerror: Callable[[Exception], object] | None = None) -> Iterator[Listing]:
    """Yields (directory, its directories, its files) for a whole tree. A missing directory goes to `onerror`."""
    top = os.fsdecode(top)
    try:
        names = listdir(top)
    except NotFoundError as error:
        if onerror is not None:
            onerror(error)
        return
    directories: list[str] = []
    files: list[str] = []
    for name in names:
        (directories if isdir(os.path.join(top, name)) else files).append(name)
    if topdown:
        yield top, directories, files
    for name in directories:
        yield from walk(os.path.join(top, name), topdown, onerror)
    if not topdown:
        yield top, directories, files


@export("io.gfile.mkdir", f"{FILE_IO}.create_dir_v2")
def mkdir(path: Path) -> None:
    """Makes a directory in an existing one, unless the name is taken."""
    if path and not exists(path):
        _core.make_directory(os.fsencode(path))


@export("io.gfile.makedirs", f"{FILE_IO}.recursive_create_dir_v2")
def makedirs(path: Path) -> None:
    """Makes a directory and its missing parents, unless the name is taken."""
    if not exists(path):
        _core.make_directories(os.fsencode(path))


@export("io.gfile.remove", f"{FILE_IO}.delete_file_v2")
def remove(path: Path) -> None:
    """Deletes a file."""
    _core.remove_file(os.fsencode(path))


@export("io.gfile.rmtree", f"{FILE_IO}.delete_recursively_v2")
def rmtree(path: Path) -> None:
    """Deletes a directory with all that is in it. It does not follow links."""
    if not stat(path).is_directory:
        raise FailedPreconditionError(None, None, f"{os.fsdecode(path)}; Not a directory")
    _core.remove_tree(os.fsencode(path))


@export("io.gfile.copy", f"{FILE_IO}.copy_v2")
def copy(src: Path, dst: Path, overwrite: bool = False) -> None:
    """Copies a file."""
    if not overwrite:
        refuse_to_overwrite(dst)
    _core.copy_file(os.fsencode(src), os.fsencode(dst))


@export("io.gfile.rename", f"{FILE_IO}.rename_v2")
def rename(src: Path, dst: Path, overwrite: bool = False) -> None:
    """Moves a file or directory within one file system."""
    if not overwrite:
        refuse_to_overwrite(dst)
    _core.rename_path(os.fsencode(src), os.fsencode(dst))
