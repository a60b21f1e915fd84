"""Warns of a name or a dtype that has landed in tf.Variable's second argument, which is `trainable`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.tracebacks import code_at, users_frame
from graphmill.v1._framework.traps import warn_once

if TYPE_CHECKING:
    from graphmill.v1._variables.variable import Variable


def check_trainable(variable: Variable, trainable: object) -> None:
    """Warns unless `trainable` can be meant as a truth value, or changes nothing."""
    if isinstance(trainable, str) and trainable.lower() == "false":
        _warn(variable, "Any string but the empty one counts as True, so it is trainable.", trainable, "False")
    elif isinstance(trainable, (str, bytes)) and trainable and str(trainable).lower() != "true":
        _warn(variable, f"It is named '{variable.op.name}' instead.", trainable, f"name={trainable!r}")
    elif isinstance(trainable, DType) and trainable.base_dtype is not variable.dtype.base_dtype:
        _warn(variable, f"Its dtype is {variable.dtype.base_dtype.name} instead.", trainable, f"dtype={trainable!r}")


def _warn(variable: Variable, effect: str, given: object, argument: str) -> None:
    frame = users_frame()
    file, line = frame.f_code.co_filename, frame.f_lineno
    code = code_at(file, line)
    literal = rf"""["']{re.escape(given)}["']""" if isinstance(given, str) else re.escape(repr(given))
    fix, count = re.subn(rf"(?<=,)\s*{literal}(?=\s*\))", lambda _: f" {argument}", code)
    if count != 1:
        fix = f"tf.Variable(initial_value, {argument if '=' in argument else 'trainable=False'})"
    message = (
        f"tf.Variable's second argument is `trainable`, but it was given {given!r}. {effect}"
        f"\n  made at {file}:{line}: {code}\nFix:\n    {fix}"
    )
    warn_once(variable.graph, "misplaced argument", message)
