"""tf.get_variable for a name that is taken, or that is not."""

from __future__ import annotations

import difflib
import re
from collections.abc import Mapping
from typing import Any

from graphmill import _core
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tensor import TensorOperators
from graphmill.v1._mistakes.names import lines_so_far, live_names, tensor_of, user_frames
from graphmill.v1._mistakes.wording import fix, here, made_at

_OPENS_SCOPE = re.compile(r"""variable_scope\(\s*(?:(["'])(?P<text>[\w./-]+)\1|(?P<name>[\w.]+)\s*[,)])""")


def _first_part(variable: Any) -> Any:
    return variable if isinstance(variable, TensorOperators) else next(iter(variable))


def first_made(variable: Any) -> str:
    """Returns a line that says where a variable, whole or partitioned, was made."""
    return made_at(_first_part(variable), "  first made at ")


def _text_named(name: str) -> str:
    return next((value for known, value in live_names() if known == name and type(value) is str), "")


def _scope_to_reuse(name: str) -> str:
    """Returns the scope that the program itself opens for a variable. Layers open the others."""
    for frame in user_frames():
        for line in reversed(lines_so_far(frame)):
            found = _OPENS_SCOPE.search(line)
            if found and f"/{found['text'] or _text_named(found['name'])}/" in f"/{name}":
                return str(found["name"] or f'"{found["text"]}"')
    return "tf.get_variable_scope()"


def explain_taken(name: str, variable: Any) -> str:
    """Returns the message for making a variable a second time."""
    is_rerun = _core.place_of(tensor_of(_first_part(variable))) == _core.current_place()
    rerun = "\nThe same line has run again. In a notebook, start the cell with tf.reset_default_graph()."
    return (
        f"Variable {name} already exists, disallowed without reuse.{first_made(variable)}{here()}"
        + (rerun if is_rerun else "")
        + fix(
            "say whether the two uses share their weights",
            f"with tf.variable_scope({_scope_to_reuse(name)}, reuse=tf.AUTO_REUSE):  # shared; or reuse=True",
            'with tf.variable_scope("another_name"):  # separate',
        )
    )


def explain_missing(name: str, variables: Mapping[str, Any]) -> str:
    """Returns the message for reusing a variable that has not been made."""
    message = (
        f"Variable {name} does not exist, or was not created with tf.get_variable(), and its scope has reuse=True."
    )
    graph, leaf = get_default_graph(), name.rpartition("/")[2]
    node = graph._core.find_node(name)
    if node is not None and (plain := graph._operation(node)._variable) is not None:
        return f"{message} One that tf.Variable makes cannot be shared by name.{made_at(plain)}{here()}" + fix(
            "make it with get_variable", f"tf.get_variable({leaf!r}, initializer=initial_value)"
        )
    if any(name.endswith(f"{known}/{leaf}") for known in variables):
        return f"{message} It is a slot that an optimizer or a moving average must make.{here()}" + fix(
            "do that outside the scope. reuse_variables() lasts until its block ends, so give it one",
            "with tf.variable_scope(tf.get_variable_scope(), reuse=True):",
        )
    namesakes = [known for known in variables if known.rpartition("/")[2] == leaf]
    for closest in difflib.get_close_matches(name, namesakes or variables, n=1, cutoff=0 if namesakes else 0.6):
        message += f" The closest name is {closest}.{made_at(_first_part(variables[closest]))}"
    return (
        message
        + here()
        + fix(
            "open the scope in which it was made, or let the first use make it",
            f"with tf.variable_scope({_scope_to_reuse(name)}, reuse=tf.AUTO_REUSE):",
        )
    )
