"""Tells the program's own code from the libraries that are installed."""

from __future__ import annotations

import functools
import os
import sys
from types import FrameType

from graphmill._tracebacks import _PACKAGE_FOLDER

_LIBRARY_FOLDERS = (_PACKAGE_FOLDER, os.path.dirname(os.__file__) + os.sep, os.path.join(sys.prefix, "bin", ""))


@functools.cache
def is_own_path(path: str) -> bool:
    """Returns whether a file or folder belongs to the program."""
    path = os.path.join(os.path.abspath(path), "")
    return not path.startswith(_LIBRARY_FOLDERS) and {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_own_frame(frame: FrameType) -> bool:
    """Returns whether a frame runs the program's code, which a notebook's cells and `-c` count as."""
    path = frame.f_globals.get("__file__")
    return is_own_path(path) if isinstance(path, str) else frame.f_globals.get("__name__") == "__main__"


def may_see_removed_name(frame: FrameType) -> bool:
    """Returns False for a library that asks with hasattr or getattr, as they do to learn which version they have.

    An old library that simply uses the name could only fail without it.
    """
    if is_own_frame(frame):
        return True
    import opcode

    return "CALL" not in opcode.opname[frame.f_code.co_code[frame.f_lasti]]
