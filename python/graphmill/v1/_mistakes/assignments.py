"""A tensor treated as a variable."""

from __future__ import annotations

import reprlib
from typing import Any

from graphmill import _core
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._mistakes.names import name_of, session_name
from graphmill.v1._mistakes.wording import fix, here, made_at, tensor_lines

# The value that a variable would have after each method, for a tensor that is called {0}.
_NEW_VALUES = {
    "assign_add": "{0} + delta",
    "assign_sub": "{0} - delta",
    "scatter_update": "tf.tensor_scatter_nd_update({0}, tf.expand_dims(indices, -1), updates)",
    "scatter_add": "tf.tensor_scatter_nd_add({0}, tf.expand_dims(indices, -1), updates)",
    "scatter_sub": "tf.tensor_scatter_nd_sub({0}, tf.expand_dims(indices, -1), updates)",
    "scatter_nd_update": "tf.tensor_scatter_nd_update({0}, indices, updates)",
    "scatter_nd_add": "tf.tensor_scatter_nd_add({0}, indices, updates)",
    "scatter_nd_sub": "tf.tensor_scatter_nd_sub({0}, indices, updates)",
    "[i].assign": "tf.tensor_scatter_nd_update({0}, [[i]], [value])",
}


def not_a_variable(target: Any, opening: str, method: str) -> str:
    """For assign and its kin, which only variables have."""
    if not isinstance(target, Tensor):
        name = name_of(target, "value")
        advice = fix("make a variable of it", f"{name} = tf.Variable({name})")
        return f"{opening} Only a tf.Variable can be changed, and this is {reprlib.repr(target)}.{here()}{advice}"
    if method == "assign" and _is_slice_of_tensor(target):
        target, method = target.op.inputs[0], "[i].assign"
    name = name_of(target, "tensor")
    loop_state, variable = _core.assign_target(target)
    if loop_state is not None:
        return f"{opening} {_loop_state(target, method, loop_state, variable)}"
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


def _is_slice_of_tensor(target: Tensor) -> bool:
    """In `x[i].assign(value)`, it is x that the program takes for a variable."""
    return target.op.type == "StridedSlice" and _core.place_of(target) == _core.current_place()


def _loop_state(state: Tensor, method: str, merge: Any, variable: Any) -> str:
    cause = "The state of a tf.while_loop is a tensor that is passed from one iteration to the next"
    facts = made_at(merge.outputs[0], "  the loop is from ") + here()
    own_name = name_of(state, "state")
    returned = f"return new_value  # in place of {own_name}.assign(new_value)"
    if method in _NEW_VALUES:
        returned = f"return {_NEW_VALUES[method].format(own_name)}"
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
