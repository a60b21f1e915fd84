"""Files that hold one protocol buffer, in binary or as text."""

from __future__ import annotations

import os
from typing import Any, Callable, Union

from google.protobuf import text_format

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._files import gfile
from graphmill.v1._files.whole_files import atomic_write_string_to_file
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._protos import messages

Path = Union[str, bytes, "os.PathLike[str]"]


@entry_point
def write_graph(graph_or_graph_def: Any, logdir: Path, name: Path, as_text: bool = True) -> str:
    """Writes a Graph, a GraphDef or another protocol buffer to the file `name` in `logdir`, and returns its path."""
    message = graph_or_graph_def.as_graph_def() if isinstance(graph_or_graph_def, Graph) else graph_or_graph_def
    path = os.path.join(os.fsdecode(logdir), os.fsdecode(name))
    write_message(message, path, as_text)
    return path


def write_message(message: Any, path: Path, as_text: bool) -> None:
    """Writes a file whole or not at all, and makes its folder."""
    if folder := os.path.dirname(path):
        gfile.makedirs(folder)
    contents = text_format.MessageToString(message) if as_text else message.SerializeToString(deterministic=True)
    atomic_write_string_to_file(path, contents)


def _read(reader: Callable[[str], bytes], message_class: Any, path: Path) -> Any:
    if not gfile.exists(path):
        raise OSError(f"File {os.fsdecode(path)} does not exist.")
    return message_class.FromString(reader(os.fsdecode(path)))


def read_graph_def(path: Path) -> Any:
    """Returns the GraphDef in a file."""
    return _read(_core.read_graph_def, messages.GraphDef, path)


def read_saver_def(path: Path) -> Any:
    """Returns the SaverDef in a file."""
    return _read(_core.read_saver_def, messages.SaverDef, path)


@export("python.framework.meta_graph.read_meta_graph_file")
def read_meta_graph_file(filename: Path) -> Any:
    """Returns the MetaGraphDef in a file, binary or text. Raises DataLossError if it is cut short or damaged."""
    return _read(_core.read_meta_graph_def, messages.MetaGraphDef, filename)
