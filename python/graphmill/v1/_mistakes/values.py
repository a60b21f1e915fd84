"""A tensor used where Python or NumPy needs its value."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._mistakes.names import name_of, session_name
from graphmill.v1._mistakes.wording import fix, here, operand_lines, tensor_lines

_NO_VALUE = "A tensor is a step of the graph, and has a value only while a session runs it."

# NumPy's names for what TensorFlow calls otherwise.
_COUNTERPARTS = {
    **{name: f"reduce_{name}" for name in ("sum", "mean", "max", "min", "prod", "any", "all")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    "amax": "reduce_max",
    "amin": "reduce_min",
    "clip": "clip_by_value",
    "concatenate": "concat",
    "hstack": "concat",
    "vstack": "concat",
    "dot": "matmul",
    "std": "math.reduce_std",
    "var": "math.reduce_variance",
    "T": "transpose",
    "ndim": "rank",
}


def _explained(opening: str, tensor: Any, advice: str) -> str:
    return f"{opening} {_NO_VALUE}{tensor_lines(tensor)}{operand_lines(tensor)}{here()}{advice}"


def _ways_to_the_value(name: str, tensor: Any) -> list[str]:
    return [
        f"{session_name()}.run({name})  # the value, once the graph is built",
        f"graphmill.numpy_function(f, [{name}], tf.{tensor.dtype.base_dtype.name})  # f gets the value in each run",
    ]


def as_number(tensor: Any, opening: str) -> str:
    """For float(), int(), round(), a format and the functions of the math module."""
    name = name_of(tensor, "tensor")
    in_graph = f"tf.cast({name}, tf.float32)  # likewise tf.sqrt for math.sqrt, tf.round for round"
    advice = fix("compute with tf ops, or ask for the value", in_graph, *_ways_to_the_value(name, tensor))
    return _explained(opening, tensor, advice)


def as_index(tensor: Any, opening: str) -> str:
    """For range(), and a subscript of a list."""
    name = name_of(tensor, "tensor")
    advice = fix(
        "count and index in the graph, or ask for the value. A size that is known already is x.shape[i]",
        f"tf.range({name})  # with tf.map_fn or tf.while_loop for a loop over it",
        f"tf.gather(items, {name})  # for items[{name}]",
        f"tf.zeros([{name}, ...])  # for np.zeros; likewise tf.ones and tf.random_normal",
        *_ways_to_the_value(name, tensor),
    )
    return _explained(opening, tensor, advice)


def as_bool(tensor: Any, opening: str) -> str:
    """For `if`, `while`, `and`, `or`, `not`, max() and min()."""
    name = name_of(tensor, "condition")
    advice = fix(
        "let the graph choose. Use & | ~ for and, or, not; tf.maximum for max; tf.while_loop for while",
        f"tf.cond({name}, lambda: if_true, lambda: if_false)  # one choice",
        f"tf.where({name}, if_true, if_false)  # a choice for each element",
        f"if {name} is not None:  # to see whether it was given",
    )
    return _explained(opening, tensor, advice)


def as_iterable(tensor: Any, opening: str) -> str:
    """For `for`, unpacking, `in`, list() and sum()."""
    name = name_of(tensor, "tensor")
    if tensor.shape.ndims == 0:
        advice = fix("this one is a scalar, so it has no items. Where a list is expected, write", f"[{name}]")
        return _explained(opening, tensor, advice)
    unstack = f"tf.unstack({name})  # a list of its rows"
    if tensor.shape[0].value is None:
        unstack = f"tf.unstack({name}, num=n)  # a list of its rows, if there are always n"
    advice = fix(
        "take it apart in the graph, or ask for the value",
        unstack,
        f"tf.map_fn(lambda row: ..., {name})  # the same ops on each row",
        _ways_to_the_value(name, tensor)[0],
    )
    return _explained(opening, tensor, advice)


def as_sized(tensor: Any, opening: str) -> str:
    """For len()."""
    name = name_of(tensor, "tensor")
    if tensor.shape.ndims and (size := tensor.shape[0].value) is not None:
        return _explained(opening, tensor, fix("read the size from its shape", f"int({name}.shape[0])  # {size}"))
    return _explained(opening, tensor, fix("take the size as a tensor", f"tf.shape({name})[0]"))


def as_array(tensor: Any, opening: str, numpy_name: str = "") -> str:
    """For NumPy's functions and the methods of its arrays."""
    name = name_of(tensor, "tensor")
    counterpart = _COUNTERPARTS.get(numpy_name, numpy_name)
    if numpy_name == "astype":
        in_graph = f"tf.cast({name}, dtype)"
    elif numpy_name in ("flatten", "ravel"):
        in_graph = f"tf.reshape({name}, [-1])"
    elif counterpart == "concat":
        in_graph = f"tf.concat([{name}, ...], axis)"
    elif "." in counterpart or (counterpart and hasattr(tf, counterpart)):
        is_unary = isinstance(getattr(np, numpy_name, None), np.ufunc) or numpy_name in ("T", "ndim")
        in_graph = f"tf.{counterpart}({name}{'' if is_unary else ', ...'})"
    else:
        return _explained(opening, tensor, fix("use tf ops, or ask for the value", *_ways_to_the_value(name, tensor)))
    advice = fix("use the tf op, or ask for the value", in_graph, *_ways_to_the_value(name, tensor))
    return _explained(opening, tensor, advice)


def as_operation(tensor: Any, opening: str) -> str:
    """For `tensor.run()`."""
    advice = fix("fetch it", f"{session_name()}.run({name_of(tensor, 'tensor')})")
    return f"{opening} Only operations have it.{tensor_lines(tensor)}{here()}{advice}"


def explain_two_dtypes(x: Any, y: Any) -> str:
    """For a division of one dtype by another."""
    first, second = x.dtype.base_dtype, y.dtype.base_dtype
    odd, name, wanted = (x, "x", second) if second.is_floating and not first.is_floating else (y, "y", first)
    return f"x and y must have the same dtype, but '{x.name}' is {first.name} and '{y.name}' is {second.name}." + fix(
        "no dtype is converted by itself, so cast one", f"tf.cast({name_of(odd, name)}, tf.{wanted.name})"
    )
