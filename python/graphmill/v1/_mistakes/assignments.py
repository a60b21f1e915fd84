"""A tensor treated as a variable."""

from __future__ import annotations

import reprlib
from typing import Any

from graphmill import _core
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._mistakes.names import name_of, session_name
from graphmill.v1._mistakes.wording import fix, here, made_at, tensor_lines


def not_a_variable(target: Any, opening: str) -> str:
    """For assign and its kin, which only variables have."""
    if not isinstance(target, Tensor):
        name = name_of(target, "value")
        advice = fix("make a variable of it", f"{name} = tf.Variable({name})")
        return f"{opening} Only a tf.Variable can be changed, and this is {reprlib.repr(target)}.{here()}{advice}"
    name = name_of(target, "tensor")
    loop_state, variable = _core.assign_target(target)
    if loop_state is not None:
        return f"{opening} {_loop_state(target, loop_state, variable)}"
    if target.op.type == "Placeholder":
        cause = "A placeholder gets its value from each run, and only a tf.Variable keeps one."
        advice = fix(
            "feed it, or make a variable in its place",
            f"{session_name()}.run(..., feed_dict={{{name}: value}})",
            f"{name} = tf.Variable(initial_value, trainable=False)",
        )
    elif variable is not None:
        source = variable.outputs[0]
        cause = (
            f"This is not the tf.Variable '{variable.name}', but a tensor computed from it. "
            "`v = v + 1` and `v += 1` leave the variable as it is, and give its name to a new tensor."
        )
        advice = made_at(source, "  the variable is from ") + fix(
            "keep the variable under a name of its own, and assign to that",
            f"update = {name_of(source, 'variable')}.assign(new_value)",
        )
    else:
        cause = "A tensor never changes; only a tf.Variable does."
        advice = fix("make it a variable, and run its initializer", f"{name} = tf.Variable({name}, trainable=False)")
    return f"{opening} {cause}{tensor_lines(target)}{here()}{advice}"


def _loop_state(state: Tensor, merge: Any, variable: Any) -> str:
    cause = "The state of a tf.while_loop is a tensor that is passed from one iteration to the next"
    facts = made_at(merge.outputs[0], "  the loop is from ") + here()
    returned = f"return new_value  # in place of {name_of(state, 'state')}.assign(new_value)"
    if variable is None:
        return f"{cause}, not a tf.Variable.{facts}{fix('return the new value from the body', returned)}"
    source = variable.outputs[0]
    name = name_of(source, "variable")
    return (
        f"{cause}. This one began as a copy of the tf.Variable '{variable.name}', but is not that variable."
        f"{made_at(source, '  the variable is from ')}{facts}"
        + fix(
            "return the new value from the body, and assign the loop's result",
            returned,
            f"update = {name}.assign(tf.while_loop(...))",
        )
        + "\nOr leave the variable out of loop_vars, and have the body wait for each change:"
        f"\n    with tf.control_dependencies([{name}.assign(new_value)]):\n        return i + 1"
    )


def item_assignment(target: Any, opening: str) -> str:
    """For `x[i] = value`."""
    name = name_of(target, "x")
    if isinstance(target, Tensor):
        cause = "A tensor never changes."
        advice = fix(
            "build a new tensor, or keep the values in a tf.Variable and use its [i].assign(value)",
            f"{name} = tf.tensor_scatter_nd_update({name}, [[i]], [value])",
            f"{name} = tf.where(mask, values, {name})",
        )
    else:
        cause = "A variable changes only when a session runs an op that changes it."
        advice = fix("build that op, and run it", f"{session_name()}.run({name}[i].assign(value))")
    return f"{opening} {cause}{tensor_lines(target)}{here()}{advice}"
