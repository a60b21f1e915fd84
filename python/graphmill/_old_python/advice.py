"""Recognises the errors that code for Python 2, or for an early TensorFlow, meets today."""

from __future__ import annotations

import ast
import re
import sys
import tokenize

from graphmill._old_python.python2_names import BUILTINS, METHODS, MODULE_NAMES, MODULES


def _parses_as_python2(path: str) -> bool:
    from graphmill._old_python.translation import translate

    try:
        with tokenize.open(path) as file:
            source = file.read()
        translated = translate(source, path)
        ast.parse(translated)
    except (OSError, SyntaxError, ValueError):
        return False
    return translated.rstrip() != source.rstrip()


def _looks_like_python2(error: BaseException) -> bool:
    """Returns whether `--python2` would get a program past this error."""
    quoted = re.findall(r"'([\w.]+)'", str(error))
    if isinstance(error, SyntaxError):
        return error.filename is not None and _parses_as_python2(error.filename)
    if isinstance(error, ModuleNotFoundError):
        return error.name in MODULES
    if isinstance(error, NameError):
        return type(error) is NameError and bool(quoted) and quoted[0] in BUILTINS
    if isinstance(error, ImportError) and len(quoted) >= 2:
        return quoted[0] in MODULE_NAMES.get(quoted[1], ())
    if isinstance(error, AttributeError) and len(quoted) >= 2:
        return quoted[1] in METHODS or quoted[1] in MODULE_NAMES.get(quoted[0], ())
    return False


def advice_for(error: BaseException, is_python2: bool) -> str:
    """Returns what to print below an uncaught error, or an empty string."""
    if "graphmill.v1._flags" in sys.modules and re.search(r"\b(Boolean)?Flag\b", str(error)):
        return (
            "Since TensorFlow 1.5, FLAGS.__flags holds Flag objects in place of values.\n"
            "Fix: if the program wants the values, write FLAGS.flag_values_dict() there."
        )
    if not is_python2 and _looks_like_python2(error):
        return "This looks like Python 2. Run it with `graphmill run --python2`."
    return ""
