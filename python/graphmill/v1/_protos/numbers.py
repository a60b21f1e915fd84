"""Lets messages take the numbers that protobuf and NumPy took in TensorFlow 1.x's time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

import numpy as np


def _number(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)) and value.size == 1:
        value = value.item()
    return int(value) if isinstance(value, bool) else value


def _numbers(values: Any) -> Any:
    return [_number(value) for value in values] if isinstance(values, (list, tuple, np.ndarray)) else values


def _with_plain_value(fields: Any) -> Any:
    if isinstance(fields, Mapping) and "simple_value" in fields:
        return {**fields, "simple_value": _number(fields["simple_value"])}
    return fields


def _summary_values(values: Any) -> Any:
    return [_with_plain_value(value) for value in values] if isinstance(values, (list, tuple)) else values


class _SummaryValues(Sequence[Any]):
    """Stands for a Summary's `value`, since protobuf's own `add` goes past the constructor of what it adds."""

    def __init__(self, values: Any) -> None:
        self._values = values

    def add(self, **fields: Any) -> Any:
        """Appends a Summary.Value with these fields, and returns it."""
        return self._values.add(**_with_plain_value(fields))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_values"), name)

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Any]:
        yield from self._values

    def __getitem__(self, key: Any) -> Any:
        return self._values[key]

    def __delitem__(self, key: Any) -> None:
        del self._values[key]

    def __eq__(self, other: object) -> bool:
        return bool(self._values == (other._values if isinstance(other, _SummaryValues) else other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(self._values)


# The fields that programs fill with labels and losses.
_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "tensorflow.FloatList": ("value", _numbers),
    "tensorflow.Int64List": ("value", _numbers),
    "tensorflow.Summary": ("value", _summary_values),
    "tensorflow.Summary.Value": ("simple_value", _number),
}


def _convert_in_constructor(message_class: Any, field: str, convert: Callable[[Any], Any]) -> None:
    construct = message_class.__init__

    def construct_leniently(message: Any, **fields: Any) -> None:
        if getattr(fields.get(field), "ndim", 0) > 1:  # Protobuf 4 would silently take none of it.
            fields[field] = convert(fields[field])
        try:
            construct(message, **fields)  # Long lists of plain numbers are usual, so these are not looked at first.
        except TypeError:
            message.Clear()
            construct(message, **{**fields, field: convert(fields.get(field))})

    message_class.__init__ = construct_leniently


def _convert_in_assignments(message_class: Any, field: str) -> None:
    assign = message_class.__setattr__

    def assign_leniently(message: Any, name: str, value: Any) -> None:
        assign(message, name, _number(value) if name == field else value)

    message_class.__setattr__ = assign_leniently


def _convert_in_add(summary_class: Any) -> None:
    look_up = summary_class.__getattribute__

    def look_up_leniently(summary: Any, name: str) -> Any:
        found = look_up(summary, name)
        return _SummaryValues(found) if name == "value" else found

    summary_class.__getattribute__ = look_up_leniently


def accept_old_numbers(message_class: Any) -> None:
    """Makes a message take a bool, or an array of one element, for a number."""
    name = message_class.DESCRIPTOR.full_name
    if name in _FIELDS:
        _convert_in_constructor(message_class, *_FIELDS[name])
    if name == "tensorflow.Summary":
        _convert_in_add(message_class)
    if name == "tensorflow.Summary.Value":
        _convert_in_assignments(message_class, "simple_value")
