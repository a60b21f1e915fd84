"""Finds a project's Python files and notebooks, and parses their code."""

from __future__ import annotations

import importlib.util
import json
import os
import re
from collections.abc import Iterator
from typing import Any, Callable, NamedTuple

import tree_sitter
import tree_sitter_python
from tree_sitter import Node

# Unlike Python's own parser, it reads Python 2 as well, and goes on after an error.
_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))

_OTHERS_FOLDERS = {"__pycache__", "site-packages", "node_modules"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_MAGICS_AROUND_PYTHON = {"time", "timeit", "capture", "prun"}
_TIMING_MAGIC = re.compile(r"^([ \t]*)%(?:time|timeit|prun)[ \t]+(?:-\w[ \t]*\d*[ \t]+)*", re.MULTILINE)
_IPYTHON_LINE = re.compile(
    r"""^([ \t]*(?:[\w, ]+=[ \t]*)?)
        (?: (?:%%?[A-Za-z]|!(?!=)|\?)(?:.*\\\n)*.*  # A magic or a shell command, perhaps on several lines.
          | [\w.]+\?\??[ \t]*$                      # A call for help.
          | (?:pip|conda|cd|ls)[ ]+[\w~/.-].*       # A magic without its sign.
        )""",
    re.MULTILINE | re.VERBOSE,
)


class Code(NamedTuple):
    """A file's code, or one cell's."""

    cell: int | None
    text: str
    root: Node


def text_of(node: Node | None) -> str:
    """Returns the source of a node."""
    return "" if node is None else (node.text or b"").decode()


def line_of(node: Node) -> int:
    """Returns the line on which a node starts."""
    return node.start_point[0] + 1


def descendants(root: Node) -> Iterator[Node]:
    """Yields a node and all below it, in the order of the source."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def find_files(path: str, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """Yields a file's own path, or those in a folder, but for hidden folders and virtual environments."""
    if not os.path.isdir(path):
        yield path
        return
    for folder, folders, files in os.walk(path, onerror=on_error):
        folders[:] = sorted(name for name in folders if _is_projects(os.path.join(folder, name)))
        for name in sorted(files):
            file = os.path.normpath(os.path.join(folder, name))
            if name.lower().endswith((".py", ".ipynb")) and not name.startswith(".") and os.path.isfile(file):
                yield file


def _is_projects(folder: str) -> bool:
    name = os.path.basename(folder)
    is_environment = any(os.path.exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS)
    return not (name.startswith(".") or name in _OTHERS_FOLDERS or is_environment)


def read_code(path: str) -> list[Code]:
    """Returns the code in a file. Raises OSError, SyntaxError or ValueError if it cannot be read."""
    with open(path, "rb") as file:
        content = file.read()
    if not path.lower().endswith(".ipynb"):
        return [_parse(None, importlib.util.decode_source(content))]
    try:
        return [_parse(number, _as_python(source)) for number, source in _code_cells(json.loads(content))]
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("its JSON is not that of a notebook") from None


def _parse(cell: int | None, text: str) -> Code:
    return Code(cell, text, _PARSER.parse(text.encode()).root_node)


def _code_cells(notebook: Any) -> Iterator[tuple[int, str]]:
    language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
    sheets = notebook.get("worksheets", [notebook])  # Notebooks from before 2015 have those.
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        if cell["cell_type"] == "code" and language.lower().startswith("python"):
            yield number, "".join(cell.get("source", cell.get("input", ""))).replace("\r\n", "\n")


def _as_python(cell: str) -> str:
    """Blanks out IPython's own syntax, and keeps the numbers of the lines."""
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _MAGICS_AROUND_PYTHON:
        return ""
    if not _parse(None, cell).root.has_error:
        return cell
    cell = _TIMING_MAGIC.sub(r"\1", cell)
    return _IPYTHON_LINE.sub(lambda line: f"{line[1]}None" + "\n" * line[0].count("\n"), cell)
