"""What a check reports."""

from __future__ import annotations

from typing import Literal, NamedTuple

Kind = Literal["tensorflow", "python2", "removed", "syntax", "unreadable"]


class Finding(NamedTuple):
    """One obstacle. In a notebook, cells count from 1 and `line` counts within the cell."""

    file: str
    cell: int | None
    line: int | None
    kind: Kind
    name: str | None
    message: str
    handled_by: str | None = None  # The command under which it is no obstacle.

    def place(self) -> str:
        """Returns "train.py:12", or "notes.ipynb:cell 3:2"."""
        parts = [self.file, self.cell and f"cell {self.cell}", self.line]
        return ":".join(str(part) for part in parts if part)
