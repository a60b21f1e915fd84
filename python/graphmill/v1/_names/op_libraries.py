"""The names for building and loading custom ops, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily

_LIBRARIES = "graphmill.v1._raw.libraries"
_CONSTANTS = "CXX11_ABI_FLAG MONOLITHIC_BUILD"

for _path in ("", "python.framework.load_library"):
    export_listed_lazily(_LIBRARIES, "load_op_library load_library", _path)
export_listed_lazily(_LIBRARIES, _CONSTANTS, "")
export_listed_lazily(_LIBRARIES, f"get_include get_lib get_compile_flags get_link_flags {_CONSTANTS}", "sysconfig")
export_listed_lazily(_LIBRARIES, "RegisterShape", "python.framework.ops")
