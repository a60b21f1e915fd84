"""tf.py_func: NumPy code in the middle of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, errors
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.callbacks import BadResultError, Results, add_callback_op, function_name
from graphmill.v1._framework.typing import Array, DTypeLike, TensorLike


@export("py_func")
def py_func(
    func: Callable[..., Any],
    inp: Sequence[TensorLike],
    Tout: DTypeLike | Sequence[DTypeLike],
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Adds an op that calls `func` with copies of the tensors `inp` as NumPy arrays.

    `func` must return exactly the dtypes `Tout`. The result is a tensor, or a list if `Tout` is one, of unknown shape
    and without a gradient; graphmill.numpy_function gives it both.
    """
    if not callable(func):
        raise TypeError(f"py_func needs a function first, but got {func!r}.")
    if not isinstance(inp, (list, tuple)):
        raise TypeError(f"inp must be a list of tensors, but got {inp!r}. For one tensor, write [x].")
    promised = [dtypes.as_dtype(dtype).base_dtype for dtype in as_list(Tout)]

    def call(*arrays: Any) -> Results:
        returned = func(*arrays)
        return [] if returned is None else [_typed(result) for result in as_list(returned)]

    op_type = "PyFunc" if stateful else "PyFuncStateless"
    outputs = add_callback_op(op_type, call, function_name(func), inp, promised, name)
    return outputs if isinstance(Tout, (list, tuple)) else outputs[0]


@export("numpy_function")
def numpy_function(
    func: Callable[..., Any], inp: Sequence[TensorLike], Tout: DTypeLike | Sequence[DTypeLike], name: str | None = None
) -> Any:
    """Does what a stateful tf.py_func does."""
    return py_func(func, inp, Tout, name=name)


def _typed(result: Any) -> tuple[int, Array]:
    array = _as_array(result)
    if array.dtype.kind in "SU":
        array = _padded_bytes(array) if isinstance(result, np.ndarray) else np.array(result, dtype=object)
    if array.dtype.kind == "O":
        for element in array.flat:
            if not isinstance(element, (str, bytes)):
                raise _unsupported(f"a {type(element).__name__} object")
        return dtypes.string.as_datatype_enum, array
    try:
        return dtypes.as_dtype(array.dtype).as_datatype_enum, array
    except TypeError:
        raise _unsupported(f"an array of {array.dtype}") from None


def _as_array(result: Any) -> Array:
    try:
        return np.asarray(result)
    except (TypeError, ValueError, NotImplementedError) as error:
        raise _unsupported(f"a {type(result).__name__} that is not one array ({error})") from None


def _padded_bytes(text: Array) -> Array:
    """Keeps the zeros that fill out each element of a fixed-width array, as TensorFlow does."""
    encoded = np.asarray(np.char.encode(text, "utf-8"), dtype=bytes) if text.dtype.kind == "U" else text
    return encoded.view(np.dtype((np.void, encoded.itemsize))).astype(object)


def _unsupported(what: str) -> BadResultError:
    return BadResultError(f"returned {what}, but a tensor holds only numbers, bools or strings.", errors.UNIMPLEMENTED)
