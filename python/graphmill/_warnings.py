"""The warning for programs that run, but do what nobody meant."""

from __future__ import annotations

import os
import warnings

TYPE_CHECKING = False  # The command starts sooner without `typing`.
if TYPE_CHECKING:
    from typing import Any


class TrapWarning(UserWarning):
    """The program behaves as it does on TensorFlow, and that is almost surely a mistake."""

    __module__ = "graphmill"


def _is_strict() -> bool:
    return os.environ.get("GRAPHMILL_STRICT") == "1"


def apply_strictness() -> None:
    """Under `graphmill run --strict`, adds the filter that makes each TrapWarning an error."""
    if _is_strict():
        warnings.simplefilter("error", TrapWarning)


def issue(message: str, file: str, line: int, module: str, registry: dict[Any, Any] | None = None) -> None:
    """Issues a TrapWarning at a line."""
    if _is_strict():
        # Many programs begin by ignoring all warnings. Only a filter that names this class may overrule --strict.
        filters: Any = warnings.filters
        filters.sort(key=lambda entry: entry[2] is not TrapWarning)
    warnings.warn_explicit(message, TrapWarning, file, line, module, registry)
