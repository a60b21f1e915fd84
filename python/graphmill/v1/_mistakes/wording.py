"""The parts that messages are made of: a cause, the tensors and lines involved, and a fix."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphmill import _core
from graphmill.v1._mistakes.names import name_of, tensor_of

MOST_LINES = 20
FIX = "\nFix: "
HERE = "\n  at "
_MOST_OPERANDS = 2
_MOST_SEARCHED = 50


def made_at(value: Any, lead: str = "  made at ") -> str:
    """Returns a line that says where a tensor or variable was made, if that is known."""
    place = _core.place_of(tensor_of(value))
    return f"\n{lead}{place}" if place else ""


def here() -> str:
    """Returns a line that says where the program is now."""
    place = _core.current_place()
    return f"{HERE}{place}" if place else ""


def tensor_lines(value: Any) -> str:
    """Returns what a tensor or variable is and, unless that is the current line, where it was made."""
    name = name_of(value, "")
    sizes = ["..."] if value.shape.ndims is None else ["?" if size is None else size for size in value.shape.as_list()]
    facts = f"'{value.name}' {value.dtype.base_dtype.name}[{', '.join(map(str, sizes))}]"
    is_from_here = _core.place_of(tensor_of(value)) == _core.current_place()
    return f"\n  {name + ' = ' if name else ''}{facts}{'' if is_from_here else made_at(value, '    from ')}"


def operand_lines(value: Any) -> str:
    """For a tensor that the current line has made, as in `if loss > 1`, describes the earlier ones it comes from."""
    place = _core.current_place()
    tensor = tensor_of(value)
    if _core.place_of(tensor) != place:
        return ""
    reached, operands = [tensor], []
    for step in reached:
        if _core.place_of(step) != place:
            operands.append(step)
        elif len(reached) < _MOST_SEARCHED:
            reached += [source for source in step.op.inputs if source not in reached]
    return "".join(map(tensor_lines, operands[:_MOST_OPERANDS]))


def fix(advice: str, *code: str) -> str:
    """Returns the end of a message: what to do, and the code that does it."""
    return FIX + advice + (":" if code else ".") + "".join(f"\n    {line}" for line in code)


def listed(names: Sequence[str], most: int) -> str:
    """Returns names with commas between them, and a count for those beyond `most`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
