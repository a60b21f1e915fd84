"""The three functions through which a GeneratorDataset drives a Python generator."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

import numpy as np

from graphmill.v1._data import nest
from graphmill.v1._data.functions import ElementFunction, trace
from graphmill.v1._data.specs import TensorSpec
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.callbacks import BadResultError, Results, add_callback_op, function_name
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import Array

_TICKET = TensorSpec([], dtypes.int64)


class _Passes:
    """The passes over a generator that are under way. The engine knows each by a ticket."""

    def __init__(self, generator: Callable[..., Iterable[Any]], spec: Any) -> None:
        self._generator = generator
        self._spec = spec
        # In plain Python values, since each element is checked against them.
        self._parts = [
            (
                part.dtype.as_datatype_enum,
                part.dtype.as_numpy_dtype,
                None if part.shape.ndims is None else part.shape.as_list(),
            )
            for part in nest.flatten(spec)
        ]
        self._tickets = itertools.count()
        self._open: dict[int, Iterator[Any]] = {}

    def begin(self, *args: Any) -> Results:
        ticket = next(self._tickets)
        self._open[ticket] = iter(self._generator(*args))
        return [(dtypes.int64.as_datatype_enum, np.array(ticket))]

    def advance(self, ticket: Any) -> Results:
        element = next(self._open[int(ticket)])
        try:
            values = nest.flatten_up_to(self._spec, element)
        except (TypeError, ValueError) as error:
            raise BadResultError(f"yielded an element that is not nested like output_types. {error}") from None
        return [(enum, _as_array(value, dtype, shape)) for value, (enum, dtype, shape) in zip(values, self._parts)]

    def finish(self, ticket: Any) -> Results:
        del self._open[int(ticket)]
        return [(dtypes.int64.as_datatype_enum, ticket)]


def _as_array(value: Any, dtype: Any, shape: list[int | None] | None) -> Array:
    try:
        array: Array = np.asarray(value, dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise BadResultError(f"yielded {value!r}, which is not one array of {np.dtype(dtype)}: {error}") from None
    if array.dtype.kind == "O" and not all(isinstance(item, (str, bytes)) for item in array.flat):
        raise BadResultError(f"yielded {value!r} where output_types says string.")
    if shape is not None and (
        len(shape) != array.ndim or any(want is not None and want != have for want, have in zip(shape, array.shape))
    ):
        raise BadResultError(f"yielded a component of shape {list(array.shape)} where output_shapes says {shape}.")
    return array


def generator_functions(
    generator: Callable[..., Iterable[Any]], spec: Any, args: Sequence[Tensor]
) -> list[ElementFunction]:
    """Returns the functions that begin a pass, take its next element, and finish it."""
    passes = _Passes(generator, spec)

    def add_step(step: Callable[..., Results], inputs: Sequence[Tensor], result: Any) -> Any:
        parts = nest.flatten(result)
        outputs = add_callback_op(
            "PyFunc", step, function_name(generator), inputs, [part.dtype for part in parts], None
        )
        for output, part in zip(outputs, parts):
            output.set_shape(part.shape)
        return nest.pack_sequence_as(result, outputs)

    return [
        trace(lambda: add_step(passes.begin, args, _TICKET), "from_generator", (), args),
        trace(lambda ticket: add_step(passes.advance, [ticket], spec), "from_generator", _TICKET, args),
        trace(lambda ticket: add_step(passes.finish, [ticket], _TICKET), "from_generator", _TICKET, args),
    ]
