"""Showing tensors' values while a graph runs."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.conversion import is_tensor
from graphmill.v1._framework.discarded import PRINT, needs_its_result
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

# No repr of a string holds this character as it is, so it can mark tensors' places in the repr of a structure.
_MARK = "\0"


@export("Print")
@needs_its_result(PRINT)
def Print(
    input_: TensorLike,
    data: Sequence[TensorLike],
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns `input_`. For `first_n` runs, writes `message` and `summarize` elements of each of `data` to stderr."""
    return apply_tensor_op("Print", input_, data, message=message, first_n=first_n, summarize=summarize, name=name)


@export("strings.format")
def string_format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Returns the template with a tensor for each placeholder, showing `summarize` entries at both ends of an axis."""
    tensors = [inputs] if is_tensor(inputs) else list(inputs)
    return apply_tensor_op(
        "StringFormat", tensors, template=template, placeholder=placeholder, summarize=summarize, name=name
    )


class _Place:
    """Stands for a tensor while Python lays out the structure around it."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __repr__(self) -> str:
        return f"{_MARK}{self._number:02}{_MARK}"


def _pieces(value: Any) -> list[Any]:
    """Returns the texts and tensors that show one argument of tf.print."""
    if isinstance(value, str):
        return [value]
    import pprint

    tensors: list[Any] = []

    def set_aside(item: Any) -> Any:
        if isinstance(item, IndexedSlices):
            return {"indices": set_aside(item.indices), "values": set_aside(item.values)}
        if not is_tensor(item):
            return item
        tensors.append(item)
        return _Place(len(tensors) - 1)

    laid_out = pprint.pformat(nest.map_structure(set_aside, value))
    return [tensors[int(part)] if position % 2 else part for position, part in enumerate(laid_out.split(_MARK))]


def _line(inputs: Sequence[Any], separator: str, summarize: int) -> Any:
    if len(inputs) == 1 and is_tensor(inputs[0]) and inputs[0].dtype == dtypes.string and inputs[0].shape.ndims == 0:
        return inputs[0]
    pieces = [piece for value in inputs for piece in (separator, *_pieces(value))][1:]
    all_text = "".join(piece for piece in pieces if isinstance(piece, str))
    placeholder = "{}"
    while placeholder in all_text:
        placeholder = "{_" + placeholder[1:]
    template = "".join(piece if isinstance(piece, str) else placeholder for piece in pieces)
    return string_format(template, [piece for piece in pieces if not isinstance(piece, str)], placeholder, summarize)


def _stream_name(stream: Any) -> str:
    if isinstance(stream, str) and stream.startswith("file://"):
        return stream
    streams = {
        "stderr": (None, sys.stderr, sys.__stderr__),
        "stdout": (sys.stdout, sys.__stdout__),
        "log(info)": (tf.logging.INFO, tf.logging.info),
        "log(warning)": (tf.logging.WARN, tf.logging.warning),
        "log(error)": (tf.logging.ERROR, tf.logging.error),
    }
    for name, forms in streams.items():
        if stream in forms:
            return name
    raise ValueError(
        "output_stream must be sys.stdout, sys.stderr, tf.logging.info, tf.logging.warning, tf.logging.error or "
        f"'file://PATH', but is {stream!r}."
    )


@export("print")
@needs_its_result(PRINT)
def print_(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
    **kwargs: Any,
) -> Operation:
    """Returns an operation that prints tensors and other values, also nested ones, by default to stderr.

    It shows `summarize` entries at both ends of each axis, or all of them for -1.
    """
    if kwargs:
        raise ValueError(f"tf.print takes output_stream, summarize, sep, end and name, but got {', '.join(kwargs)}.")
    stream = _stream_name(output_stream)
    with name_scope(name, "PrintV2", nest.flatten(inputs)) as scope:
        line = _line(inputs, sep, 3 if summarize is None else summarize)
        operation: Operation = apply_op("PrintV2", line, output_stream=stream, end=end, name=scope)
        return operation
