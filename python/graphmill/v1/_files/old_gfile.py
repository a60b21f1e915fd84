"""tf.gfile, which is tf.io.gfile with older names for functions and arguments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._files.gfile import FILE_IO, Listing, Path


@export("gfile.Exists", f"{FILE_IO}.file_exists")
def file_exists(filename: Path) -> bool:
    """Returns whether a file or directory has this name."""
    return gfile.exists(filename)


@export("gfile.IsDirectory", f"{FILE_IO}.is_directory")
def is_directory(dirname: Path) -> bool:
    """Returns whether a directory has this name."""
    return gfile.isdir(dirname)


@export("gfile.Stat", f"{FILE_IO}.stat")
def stat(filename: Path) -> _core.FileStatistics:
    """Returns an object with the file's `length`, `mtime_nsec` and `is_directory`."""
    return gfile.stat(filename)


@export("gfile.ListDirectory", f"{FILE_IO}.list_directory")
def list_directory(dirname: Path) -> list[str]:
    """Returns the sorted names in a directory."""
    return gfile.listdir(dirname)


@export("gfile.Glob", f"{FILE_IO}.get_matching_files")
def get_matching_files(filename: Path | Iterable[Path]) -> list[str]:
    """Returns the paths that match one or several patterns."""
    return gfile.glob(filename)


@export("gfile.Walk", f"{FILE_IO}.walk")
def walk(top: Path, in_order: bool = True) -> Iterator[Listing]:
    """Yields (directory, its directories, its files) for a whole tree; parents come first if `in_order`."""
    return gfile.walk(top, in_order)


@export("gfile.MkDir", f"{FILE_IO}.create_dir")
def create_dir(dirname: Path) -> None:
    """Makes a directory in an existing one."""
    gfile.mkdir(dirname)


@export("gfile.MakeDirs", f"{FILE_IO}.recursive_create_dir")
def recursive_create_dir(dirname: Path) -> None:
    """Makes a directory and its missing parents."""
    gfile.makedirs(dirname)


@export("gfile.Remove", f"{FILE_IO}.delete_file")
def delete_file(filename: Path) -> None:
    """Deletes a file."""
    gfile.remove(filename)


@export("gfile.DeleteRecursively", f"{FILE_IO}.delete_recursively")
def delete_recursively(dirname: Path) -> None:
    """Deletes a directory with all that is in it."""
    gfile.rmtree(dirname)


@export("gfile.Copy", f"{FILE_IO}.copy")
def copy(oldpath: Path, newpath: Path, overwrite: bool = False) -> None:
    """Copies a file."""
    gfile.copy(oldpath, newpath, overwrite)


@export("gfile.Rename", f"{FILE_IO}.rename")
def rename(oldname: Path, newname: Path, overwrite: bool = False) -> None:
    """Moves a file or directory."""
    gfile.rename(oldname, newname, overwrite)
