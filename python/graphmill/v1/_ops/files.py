"""Ops on whole files, and the namespaces of files and records, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export, publish_package_lazily
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

publish_package_lazily(
    "_files",
    "gfile",
    "io",
    "io.gfile",
    "python_io",
    "resource_loader",
    "python.lib.io.file_io",
    "python.pywrap_tensorflow",
)


@export("read_file", "io.read_file")
def read_file(filename: TensorLike, name: str | None = None) -> Tensor:
    """Returns a file's bytes as a string scalar."""
    return apply_tensor_op("ReadFile", filename, name=name)


@export("write_file", "io.write_file")
def write_file(filename: TensorLike, contents: TensorLike, name: str | None = None) -> Operation:
    """Returns an operation that writes a file, and makes its directory if that is missing."""
    operation: Operation = apply_op("WriteFile", filename, contents, name=name)
    return operation


@export("matching_files", "io.matching_files")
def matching_files(pattern: TensorLike, name: str | None = None) -> Tensor:
    """Returns the sorted paths that match a glob pattern, or each of a vector of them."""
    return apply_tensor_op("MatchingFiles", pattern, name=name)
