"""Finds out what kind of file a path is, and prints its description."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill._inspection import data_files, graph_files
from graphmill._terminal import printable

_CHECKPOINT_SUFFIX = re.compile(r"\.(index|data-\d{5}-of-\d{5})$")


def describe(path: str) -> dict[str, Any]:
    """Returns what a path holds. "kind" says which other keys there are."""
    if os.path.isdir(path):
        return _describe_folder(path)
    if os.path.basename(path) in ("checkpoint", "saved_model.pb", "saved_model.pbtxt") and os.path.isfile(path):
        return _describe_folder(os.path.dirname(path) or ".")
    if os.path.isfile(path) and not _CHECKPOINT_SUFFIX.search(path):
        if data_files.is_single_file_checkpoint(path):
            return data_files.describe_checkpoint(path)
        if (compression := data_files.compression_of_records(path)) is not None:
            return data_files.describe_records(path, compression)
        return graph_files.describe_graph_file(path)
    prefix = _CHECKPOINT_SUFFIX.sub("", path)
    if not os.path.exists(path) and not tf.train.checkpoint_exists(prefix):
        raise OSError(f"'{path}' is neither a file, a folder nor a checkpoint's prefix.")
    return data_files.describe_checkpoint(prefix)


def _describe_folder(folder: str) -> dict[str, Any]:
    if tf.saved_model.contains_saved_model(folder):
        return graph_files.describe_saved_model(folder)
    prefix = tf.train.latest_checkpoint(folder)
    if prefix is None:
        raise OSError(
            f"The folder '{folder}' has no saved_model.pb, and no `checkpoint` file that names a checkpoint which "
            "exists. Name one of its files instead."
        )
    return data_files.describe_checkpoint(prefix)


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value) and value:
        return ", ".join(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_cell, value))}]"
    return "?" if value is None else str(value)


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    cells = [list(map(_cell, row.values())) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for row in cells:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()


def _is_section(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _lines(description: dict[str, Any]) -> Iterator[str]:
    """Lists of flat dicts become tables, and other dicts sections."""
    for key, value in description.items():
        label = key.replace("_", " ")
        if not _is_section(value):
            yield f"{label}: {'none' if value == [] else _cell(value)}"
            continue
        yield f"{label}:"
        is_flat = not any(_is_section(field) for row in value for field in row.values())
        inner = _table(value) if is_flat else (line for row in value for line in _lines(row))
        yield from (f"  {line}" for line in inner)


def inspect(path: str, as_json: bool) -> int:
    """Prints what a path holds, and returns the exit status: 1 if it cannot be read to its end."""
    try:
        description = describe(path)
    except (OSError, ValueError, TypeError, tf.errors.OpError) as error:
        print(f"graphmill inspect: {printable(getattr(error, 'message', str(error)))}", file=sys.stderr)
        return 1
    print(json.dumps(description, indent=2) if as_json else "\n".join(map(printable, _lines(description))))
    return 1 if "error" in description else 0
