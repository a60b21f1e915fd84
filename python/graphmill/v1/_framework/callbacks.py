"""Python functions that a run calls, and what becomes of their exceptions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import _core
from graphmill.v1._framework import errors
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.tracebacks import drop_own_frames
from graphmill.v1._framework.typing import Array, TensorLike

# The engine copies each array into a tensor of the dtype whose number stands beside it.
Results = list[tuple[int, Array]]

_MOST_LINES = 20
_ERROR_CODES: dict[type[BaseException], int] = {
    ValueError: errors.INVALID_ARGUMENT,
    TypeError: errors.INVALID_ARGUMENT,
    StopIteration: errors.OUT_OF_RANGE,
    MemoryError: errors.RESOURCE_EXHAUSTED,
    NotImplementedError: errors.UNIMPLEMENTED,
}


class BadResultError(Exception):
    """A function returned what no tensor of its op can hold. The message reads on from the function's name."""

    def __init__(self, message: str, code: int = errors.INVALID_ARGUMENT) -> None:
        super().__init__(message)
        self.code = code


class _Callback:
    """What src/python/callbacks.cc calls."""

    def __init__(self, function: Callable[..., Results], name: str) -> None:
        self.function = function
        self._name = name
        self.registration = _core.CallbackRegistration(name, self)

    def summarize(self, cause: BaseException) -> tuple[int, bytes, bool]:
        """Returns the code and first line of the error for a call that failed, and whether to pass on the cause."""
        if isinstance(cause, BadResultError):
            what = str(cause)
        else:
            headline = str(cause).partition("\n")[0]
            what = f"raised {type(cause).__name__}" + (f": {headline}" if headline else ".")
        summary = f"{self._name} {what}".encode(errors="backslashreplace")
        return _error_code(cause), summary, not isinstance(cause, BadResultError)


def from_failed_call(code: int, message: str, origin: int, cause: BaseException) -> Exception:
    """Returns the exception for a C++ error that began as one of a callback's."""
    import traceback

    drop_own_frames(cause)
    # The failure of a nested run spells out its own cause. With the chain, each level would double the text.
    account = "".join(traceback.format_exception(type(cause), cause, cause.__traceback__, chain=False)).rstrip()
    lines, room = account.split("\n"), max(_MOST_LINES - message.count("\n") - 1, 3)
    if len(lines) > room:  # The whole of it is shown with the cause.
        lines[1 : len(lines) - room + 2] = ["  ..."]
    error = errors.from_engine(code, "\n".join([message, *lines]), origin)
    error.__cause__ = cause
    return error


def _error_code(cause: BaseException) -> int:
    if isinstance(cause, BadResultError):
        return cause.code
    return next((code for kind, code in _ERROR_CODES.items() if isinstance(cause, kind)), errors.UNKNOWN)


def function_name(function: object) -> str:
    """Returns what messages call a function."""
    return str(getattr(function, "__name__", f"the {type(function).__name__} object"))


def add_callback_op(
    op_type: str,
    function: Callable[..., Results],
    described_as: str,
    inputs: Sequence[TensorLike],
    dtypes: Sequence[DType],
    name: str | None,
) -> Any:
    """Adds an op that calls a function. Returns the list of its outputs, or a PyFunc itself if it has none."""
    callback = _Callback(function, described_as)
    graph_of(inputs)._functions.append(callback)
    return apply_op(op_type, inputs, name=name, token=callback.registration.token, Tout=list(dtypes))
