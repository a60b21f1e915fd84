"""Values that cannot be fed."""

from __future__ import annotations

import itertools
import math
import reprlib
from collections.abc import Iterator, Mapping, MappingView, Set
from typing import Any

import numpy as np

from graphmill.v1._framework.conversion import first_tensor_in, is_tensor
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._mistakes.names import fed_expression, name_of, session_name
from graphmill.v1._mistakes.wording import fix, here, made_at

_MOST_AXES = 5  # That are searched for uneven rows, or tried in every order.


def explain_refusal(tensor: Tensor, value: Any, cause: Exception | None) -> Exception:
    """Returns the error for a value that does not convert, as `cause` says, or else has the wrong shape or range."""
    dtype = tensor.dtype.base_dtype
    target = f"'{tensor.name}', which is {dtype.name} of shape {tensor.shape}"
    error_class: type[Exception] = ValueError
    if is_tensor(value):
        error_class = TypeError
        problem = f"The value of a feed cannot be a tf.Tensor object. {value!r} has no value to give to {target}."
        advice = _run_it_first(tensor, value, value)
    elif isinstance(value, (list, tuple, np.ndarray)) and (inner := _first_tensor(value)) is not None:
        problem = f"Cannot feed a list that holds {inner!r} to {target}: a tensor has no value until it is run."
        advice = _run_it_first(tensor, value, inner)
    elif isinstance(value, int) and dtype.is_integer and not dtype.min <= value <= dtype.max:
        error_class = TypeError
        problem = f"Cannot feed {value} to {target}: it is out of that type's range."
        advice = fix("declare a wider dtype", _declaration(tensor, "int64", tensor._shape_as_list()))
    elif cause is not None:
        error_class = next((kind for kind in (TypeError, OverflowError) if isinstance(cause, kind)), ValueError)
        reason, advice = _unconvertible(tensor, value, cause)
        problem = f"Cannot feed {_describe(value)} to {target}: {reason}"
    else:
        problem = f"Cannot feed value of shape {np.shape(value)} for Tensor '{tensor.name}', "
        problem += f"which has shape '{tensor.shape}'."
        advice = _not_an_array(tensor, value) or _fit_shape(tensor, value)
    return error_class(problem + made_at(tensor, "  declared at ") + here() + advice)


def explain_not_parts(key: Any, value: Any) -> str:
    """Returns the message for feeding a sparse or ragged tensor something other than its parts."""
    parts, name = key._components(), _name_of_feed(key, value)
    problem = f"The value for a {type(key).__name__} must be a tuple of {len(parts)}, but got {_describe(value)}."
    if not hasattr(key, "dense_shape"):
        advice = fix("feed its values and row splits", f"tf.ragged.constant_value({name})")
    elif hasattr(value, "tocoo"):
        advice = fix(
            "feed its indices, values and shape",
            f"coo = {name}.tocoo()",
            "(np.stack([coo.row, coo.col], 1), coo.data, coo.shape)",
        )
    else:
        advice = fix(
            "feed its indices, values and shape",
            f"(np.argwhere({name}), np.asarray({name})[np.nonzero({name})], np.shape({name}))",
        )
    return problem + made_at(parts[0], "  declared at ") + here() + advice


def _name_of_feed(key: Any, value: Any) -> str:
    return name_of(value, "") or fed_expression(name_of(key, ""), getattr(key, "name", "")) or "value"


def _first_tensor(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return first_tensor_in(value.ravel()) if value.dtype == object else None
    return first_tensor_in(value)


def _describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} and shape {value.shape}"
    return " ".join(reprlib.repr(value).split())


def _declaration(tensor: Tensor, dtype_name: str, sizes: list[int | None] | None) -> str:
    return f"{name_of(tensor, 'x')} = tf.placeholder(tf.{dtype_name}, {sizes})"


def _run_it_first(tensor: Tensor, value: Any, culprit: Any) -> str:
    key = name_of(tensor, repr(tensor.name))
    origin = made_at(culprit, "  the value is from ") if isinstance(culprit, Tensor) else ""
    return origin + fix(
        f"run it first, or build the model on it in place of {key}",
        f"feed_dict={{{key}: {session_name()}.run({_name_of_feed(tensor, value)})}}",
    )


def _not_an_array(tensor: Tensor, value: Any) -> str:
    """Returns the fix for an object that NumPy takes as one opaque item."""
    if value is None:
        return fix("the value is None. Look for a function without `return`, or a file that could not be read")
    name = _name_of_feed(tensor, value)
    if isinstance(value, Mapping):
        return fix("feed one entry of the dict to each placeholder", f"{name}[{next(iter(value), 'key')!r}]")
    if isinstance(value, (Iterator, Set, MappingView)):
        return fix(
            f"a {type(value).__name__} is not a sequence, so make a list of it, or feed its next()", f"list({name})"
        )
    if hasattr(value, "toarray"):
        return fix("make the sparse matrix dense, or use tf.sparse_placeholder", f"{name}.toarray()")
    return fix("call it, and feed the result", f"{name}()") if callable(value) else ""


def _unconvertible(tensor: Tensor, value: Any, cause: Exception) -> tuple[str, str]:
    name, dtype = _name_of_feed(tensor, value), tensor.dtype.base_dtype
    reason = " ".join(str(cause).split())
    if advice := _not_an_array(tensor, value):
        return reason, advice
    if uneven := _uneven_rows(value, name):
        return f"its rows differ in length. {uneven}", fix(
            "pad or cut the rows to one length",
            f"[list(row) + [0] * (max(map(len, {name})) - len(row)) for row in {name}]",
        )
    if dtype.name == "string":
        return reason, fix("feed text, or declare a dtype for numbers", f"np.asarray({name}).astype(str)")
    if isinstance(cause, OverflowError):
        return reason, fix("declare a wider dtype", _declaration(tensor, "int64", tensor._shape_as_list()))
    return reason, fix(
        "feed numbers only. Leave out a header or a column of text, or number the distinct strings",
        f"np.unique({name}, return_inverse=True)[1]",
    )


def _is_row(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _uneven_rows(value: Any, name: str) -> str:
    """Returns a sentence about the first two rows, at any depth, whose lengths differ."""
    level = [(name, value)]
    for _ in range(_MOST_AXES):
        lengths = [len(row) if _is_row(row) else None for _, row in level]
        for (path, _), length in zip(level, lengths):
            if length != lengths[0]:
                first, other = (
                    f"has {n} item{'s' * (n != 1)}" if n is not None else "is one value" for n in (lengths[0], length)
                )
                return f"{level[0][0]} {first}, but {path} {other}."
        if not level or lengths[0] is None:
            break
        level = [(f"{path}[{i}]", item) for path, row in level for i, item in enumerate(row)]
    return ""


def _fit_shape(tensor: Tensor, value: Any) -> str:
    """Returns the likeliest way to make the two shapes agree."""
    name, given, wanted = _name_of_feed(tensor, value), np.shape(value), tensor._shape_as_list() or []
    dtype_name = tensor.dtype.base_dtype.name

    def fits(shape: tuple[int, ...]) -> bool:
        return tensor.shape.is_compatible_with(shape)

    if given and fits((1, *given)) and not fits((*given, 1)):
        return fix("this is one example, so reshape it to a batch of one", f"np.expand_dims({name}, 0)")
    classes = wanted[-1] if wanted else None
    if classes and classes > 1 and _are_class_numbers(value, classes):
        for labels, expression in ((given, name), (given[:-1], f"np.squeeze({name}, -1)")):
            if labels and math.prod(labels) == math.prod(given) and fits((*labels, classes)):
                return fix(
                    "these look like class numbers, so make them one_hot rows", f"np.eye({classes})[{expression}]"
                )
    if len(given) > 1 and given[-1] > 1 and fits(given[:-1]) and np.isin(value, (0, 1)).all():
        return fix("these look like one_hot rows, so feed the class numbers", f"np.argmax({name}, -1)")
    if len(given) == len(wanted) <= _MOST_AXES:
        for axes in itertools.permutations(range(len(given))):
            if fits(tuple(given[axis] for axis in axes)):
                return fix("put the axes in the declared order", f"np.transpose({name}, {axes})")
    if (target := _reshaped(given, wanted)) is not None:
        return fix("reshape the value", f"np.reshape({name}, {target})")
    if len(given) == len(wanted) and given[1:] and fits((wanted[0] or 0, *given[1:])):
        return fix("let the batch have any size", _declaration(tensor, dtype_name, [None, *wanted[1:]]))
    return fix(
        "check that this value belongs to this key, or declare the shape that the data has",
        _declaration(tensor, dtype_name, [None, *given[1:]] if given else []),
    )


def _are_class_numbers(value: Any, classes: int) -> bool:
    array = np.asarray(value)
    return array.dtype.kind in "iu" and array.size > 0 and array.min() >= 0 and array.max() < classes


def _reshaped(given: tuple[int, ...], wanted: list[int | None]) -> tuple[int, ...] | None:
    """Returns a shape that fits and has as many elements, if it is plausible: no example is split or merged."""
    count, known = math.prod(given), math.prod(size for size in wanted if size is not None)
    if wanted.count(None) > 1:
        longer = (*given, *[1] * (len(wanted) - len(given)))
        return longer if len(longer) == len(wanted) and all(w in (None, n) for w, n in zip(wanted, longer)) else None
    if None not in wanted:
        is_plausible = count == known
    else:
        is_plausible = known > 0 and count % known == 0 and (len(given) < 2 or count // known in (1, *given))
        is_plausible = is_plausible and (len(given) != len(wanted) or given[0] == count // known)
    return tuple(-1 if size is None else size for size in wanted) if is_plausible else None
