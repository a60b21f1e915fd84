"""tf.sysconfig, which says how to build a library of ops, and tf.load_op_library, which loads one."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from types import ModuleType
from typing import TypeVar, Union

import graphmill
from graphmill import _core
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._protos import messages
from graphmill.v1._raw.wrappers import functions_of

_Path = Union[str, bytes, "os.PathLike[str]"]
_Function = TypeVar("_Function")

# The compiler's own default. A library may be built with either value.
CXX11_ABI_FLAG = 1
MONOLITHIC_BUILD = 0

_NATIVE = Path(graphmill.__file__).resolve().with_name("_native")
_modules: dict[tuple[str, ...], ModuleType] = {}


def get_include() -> str:
    """Returns the folder with graphmill/custom_op.h and the headers that stand in for TensorFlow's."""
    return str(_NATIVE / "include")


def get_lib() -> str:
    """Returns the folder in which a linker finds -ltensorflow_framework."""
    return str(_NATIVE / "lib")


def get_compile_flags() -> list[str]:
    """Returns the compiler's flags for a library of ops."""
    return [f"-I{get_include()}", f"-D_GLIBCXX_USE_CXX11_ABI={CXX11_ABI_FLAG}"]


def get_link_flags() -> list[str]:
    """Returns the linker's flags for a library of ops."""
    return [f"-L{get_lib()}", "-l:libtensorflow_framework.so.1"]


@entry_point
def load_op_library(library_filename: _Path) -> ModuleType:
    """Registers a library's ops, and returns a module with a function for each, such as `zero_out` for ZeroOut."""
    op_types = tuple(_core.load_op_library(os.fsencode(library_filename), [f"-I{get_include()}"]))
    if op_types not in _modules:
        module = _modules[op_types] = ModuleType(Path(os.fsdecode(library_filename)).stem)
        vars(module)["OP_LIST"] = messages.OpList(op=map(messages.OpDef.FromString, map(_core.export_op, op_types)))
        for op_type in op_types:
            vars(module).update(functions_of(op_type))
    return _modules[op_types]


@entry_point
def load_library(library_location: _Path) -> None:
    """Registers the ops of a library, or of each library in a folder."""
    location = Path(os.fsdecode(library_location)).absolute()
    if not location.exists():
        raise FileNotFoundError(errno.ENOENT, "There is no such library or folder", str(location))
    for path in sorted(location.iterdir()) if location.is_dir() else [location]:
        if path == location or ".so" in path.suffixes:
            load_op_library(path)


class RegisterShape:
    """Decorates an op's shape function in Python. As in TensorFlow 1.14, only the one in C++ is ever called."""

    def __init__(self, op_type: str) -> None:
        if not isinstance(op_type, str):
            raise TypeError(f"op_type must be a string, but got {op_type!r}.")

    def __call__(self, f: _Function) -> _Function:
        """Returns the function."""
        return f
