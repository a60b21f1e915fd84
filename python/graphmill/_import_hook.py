"""Makes `tensorflow` a second name for `graphmill.v1`, in this process and in those that it starts."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

from graphmill._tracebacks import hide_own_frames
from graphmill._warnings import apply_strictness

_API = "graphmill.v1"
_PACKAGES = {
    "tensorflow": _API,
    "tensorflow_probability": f"{_API}._probability",
    "keras": f"{_API}.keras",
    "horovod": f"{_API}._hvd",
}
_TOOL_MAIN = os.path.join(os.path.dirname(__file__), "_tool_main.py")
_STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "_startup")


def find_namespace(name: str) -> ModuleType | None:
    """Returns the module that a name such as "tensorflow.nn" stands for."""
    package, *parts = name.split(".")
    importlib.import_module(_API)
    found: object = sys.modules[_PACKAGES[package]]
    for part in parts:
        found = None if part.startswith("_") else getattr(found, part, None)
    return found if isinstance(found, ModuleType) else None


def _explain_absence(name: str) -> None:
    """Gives the reason for a part that is left out. `from a import b` asks for it under the real name of `a`."""
    from graphmill._absent import reason_for

    if reason := reason_for(name):
        raise ModuleNotFoundError(f"graphmill does not support {name}.{reason}", name=name)


def _load_mpi() -> None:
    """Many programs train alone if importing Horovod raises ImportError."""
    from graphmill import _core

    try:
        _core.load_mpi()
    except RuntimeError as error:
        raise ImportError(str(error), name="horovod") from None


class TensorFlowFinder:
    """Finds and loads `tensorflow`, `tensorflow_probability`, `keras`, `horovod` and everything below them."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Returns the spec of a name in those packages. Asking about the top level alone loads nothing."""
        if name.startswith(f"{_API}.") and "._" not in name:
            _explain_absence(f"tensorflow{name.removeprefix(_API)}")
        if name.partition(".")[0] not in _PACKAGES:
            return None
        package, _, last = name.rpartition(".")
        if last == "__main__" and ".tools." in package and hasattr(find_namespace(package), "main"):
            return ModuleSpec(name, SourceFileLoader(name, _TOOL_MAIN), origin=_TOOL_MAIN)
        if name not in _PACKAGES and find_namespace(name) is None:
            # Returning None would let Python's own finder load our private modules again, under this name.
            _explain_absence(name)
            raise ModuleNotFoundError(f"No module named {name!r}: graphmill does not support it", name=name)
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]  # importlib.abc is slow to import.

    def create_module(self, spec: ModuleSpec) -> None:
        """Asks for a blank module, since Python would overwrite the spec of the real one."""

    def exec_module(self, module: ModuleType) -> None:
        """Puts the real module in the place of the blank one."""
        if module.__name__ == "horovod":
            _load_mpi()
        namespace = find_namespace(module.__name__)
        assert namespace is not None
        sys.modules[module.__name__] = namespace


_FINDER = TensorFlowFinder()


def install_in_this_process() -> None:
    """Puts the finder ahead of all others, so that it wins over an installed TensorFlow."""
    loaded = sys.modules.get("tensorflow")
    if loaded is not None and loaded.__name__ != _API:
        raise RuntimeError(
            "graphmill.install() must come before the first `import tensorflow`, but another TensorFlow is already "
            "loaded. Restart Python, or the notebook's kernel, and call it first."
        )
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
        hide_own_frames()
        apply_strictness()


def install() -> None:
    """Makes `import tensorflow` give graphmill, here and in the Python processes that this one starts.

    Raises:
        RuntimeError: If another TensorFlow has already been imported.
    """
    install_in_this_process()
    search_path = os.environ.get("PYTHONPATH", "")
    if _STARTUP_FOLDER not in search_path.split(os.pathsep):
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_STARTUP_FOLDER, search_path]))
