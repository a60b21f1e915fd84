"""The Python functions of Lambda layers in configs. Code from a config runs only if the user allows it."""

from __future__ import annotations

import base64
import contextlib
import contextvars
import importlib.util
import json
import marshal
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.serialization import as_json, get_custom_objects

ALLOW_CODE = "GRAPHMILL_ALLOW_MODEL_CODE"

_is_allowed = contextvars.ContextVar("code_is_allowed", default=False)
_described_here: dict[str, Any] = {}  # This process's own functions, by their descriptions.


@contextlib.contextmanager
def code_allowed(is_allowed: bool) -> Iterator[None]:
    """Lets configs bring code, within a `with` block."""
    token = _is_allowed.set(is_allowed or _is_allowed.get())
    try:
        yield
    finally:
        _is_allowed.reset(token)


def _library_function(name: str) -> Any:
    modules = (tf.keras.backend, tf.math, tf.nn)
    return next((getattr(module, name) for module in modules if name[0] != "_" and hasattr(module, name)), None)


def _key(description: Any) -> str:
    return json.dumps(description, default=as_json)


def describe_function(function: Any) -> tuple[Any, str, str | None]:
    """Returns what stands for a function in a config, the kind of that, and the function's module."""
    if not callable(function):
        return function, "raw", None
    name = getattr(function, "__name__", type(function).__name__)
    if not isinstance(function, types.FunctionType) or _library_function(name) is function:
        _described_here[_key(name)] = function
        return name, "function", None
    # As in a .pyc file, the first bytes tell which Python wrote the code.
    code = base64.b64encode(importlib.util.MAGIC_NUMBER + marshal.dumps(function.__code__)).decode()
    closure = tuple(cell.cell_contents for cell in function.__closure__ or ()) or None
    description = (code, function.__defaults__, closure)
    with contextlib.suppress(TypeError):  # Whoever writes the config as JSON will say what cannot be.
        _described_here[_key(description)] = function
    return _Description(description, function), "lambda", function.__module__


class _Description(tuple[Any, ...]):
    """A function's code, defaults and closure. Until it has been through a file, it also holds the function."""

    function: Any

    def __new__(cls, parts: Any, function: Any = None) -> _Description:
        description = super().__new__(cls, parts)
        description.function = function
        return description


def restore_function(description: Any, kind: str, module: str | None, stand_in: str) -> Any:
    """Returns the function that `describe_function` described, unless a custom object is named `stand_in`."""
    custom = get_custom_objects()
    if kind == "raw":
        return description
    known = custom.get(stand_in) or getattr(description, "function", None) or _described_here.get(_key(description))
    if known is None and kind == "function":
        known = custom.get(description) or _library_function(description)
    if known is not None:
        return known
    advice = f"Give the function yourself, with custom_objects={{{stand_in!r}: function}}."
    if kind == "function":
        raise ValueError(f"Unknown function in a Lambda layer: {description}. {advice}")
    text, defaults, closure = description
    code = base64.b64decode(text) if text.isascii() and text.isprintable() else b""
    if not code.startswith(importlib.util.MAGIC_NUMBER):
        raise ValueError(f"The Lambda layer's code was compiled by another Python, so this one cannot run it. {advice}")
    if not _is_allowed.get() and os.environ.get(ALLOW_CODE) != "1":
        raise ValueError(
            f"The model holds Python code for a Lambda layer, and loading would run it. {advice} Or, if you trust the "
            f"file, load it with safe_mode=False or set {ALLOW_CODE}=1."
        )
    names = {"K": tf.keras.backend, "tf": tf, **getattr(sys.modules.get(module or ""), "__dict__", {}), **custom}
    compiled = marshal.loads(code.removeprefix(importlib.util.MAGIC_NUMBER))
    return types.FunctionType(compiled, names, None, tuple(defaults or ()), tuple(map(types.CellType, closure or ())))
