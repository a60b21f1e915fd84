"""Objects that cannot be fetched."""

from __future__ import annotations

import re
import reprlib
from typing import Any

import numpy as np

from graphmill.v1._framework.graph import Graph
from graphmill.v1._mistakes.gradients import explain_none
from graphmill.v1._mistakes.names import lines_so_far, name_of, session_name, user_frames
from graphmill.v1._mistakes.wording import fix, here


def explain_unfetchable(graph: Graph, fetch: Any) -> str:
    """Returns the message for a fetch that is no part of a graph."""
    shown = " ".join(reprlib.repr(fetch.item() if isinstance(fetch, np.generic) else fetch).split())
    return (
        f"Fetch argument {shown} has invalid type {type(fetch)}: a fetch is a tensor, an operation or the name of one."
        f"{here()}{_likely_cause(graph, fetch)}"
    )


def _likely_cause(graph: Graph, fetch: Any) -> str:
    if fetch is None:
        return explain_none(graph) or (
            "\nNone is what a function without `return` gives, tf.summary.merge_all() before there is a summary, and a "
            "run of an operation."
            + fix("do not keep an operation's result under its name", f"{session_name()}.run(train_op)")
        )
    name = name_of(fetch, "fetch")
    if hasattr(fetch, "get_next"):
        return fix("fetch the iterator's next element", f"element = {name}.get_next()")
    if hasattr(fetch, "element_spec"):
        return fix("fetch the next element of an iterator", f"element = {name}.make_one_shot_iterator().get_next()")
    if hasattr(fetch, "minimize"):
        return fix("fetch the op that takes a step", f"train_op = {name}.minimize(loss)")
    if callable(fetch):
        return fix(
            "call it, and fetch the result", f"{getattr(fetch, '__name__', name) if name == 'fetch' else name}()"
        )
    if isinstance(fetch, (np.ndarray, np.generic, int, float, bytes)):
        return _shadowed(name)
    return fix("fetch the tensors that it holds, in a list or a dict")


def _shadowed(name: str) -> str:
    """`loss = sess.run(loss)` works once, and fails in the next step."""
    word = re.compile(rf"(?<![\w.]){re.escape(name)}\b")
    for frame in user_frames():
        lines = lines_so_far(frame)
        for number in reversed(range(len(lines))):
            targets, _, call = lines[number].strip().partition("=")
            if word.search(targets) and "(" not in targets and re.search(r"\.(run|eval)\(", call):
                renamed = word.sub(lambda found: f"{found[0]}_value", targets)
                return (
                    f"\n{name} was a tensor until {frame.f_code.co_filename}:{number + 1} gave that name to its value."
                    + fix("give the value a name of its own", f"{renamed}={call}")
                )
    return fix(
        "this is a value already, so use it as it is. If `x = sess.run(x)` has replaced a tensor, rename the value"
    )
