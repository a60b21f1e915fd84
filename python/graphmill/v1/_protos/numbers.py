"""Lets messages take the numbers that protobuf and NumPy took in TensorFlow 1.x's time."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np


def _number(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)) and value.size == 1:
        value = value.item()
    return int(value) if isinstance(value, bool) else value


def _numbers(values: Any) -> Any:
    return [_number(value) for value in values] if isinstance(values, (list, tuple, np.ndarray)) else values


# The fields that programs fill with labels and losses.
_FIELDS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "tensorflow.FloatList": ("value", _numbers),
    "tensorflow.Int64List": ("value", _numbers),
    "tensorflow.Summary.Value": ("simple_value", _number),
}


def accept_old_numbers(message_class: Any) -> None:
    """Makes the constructor take a bool, or an array of one element, for a number."""
    if message_class.DESCRIPTOR.full_name not in _FIELDS:
        return
    field, convert = _FIELDS[message_class.DESCRIPTOR.full_name]
    construct = message_class.__init__

    def construct_leniently(message: Any, **fields: Any) -> None:
        try:
            construct(message, **fields)  # Long lists of plain numbers are usual, so these are not looked at first.
        except TypeError:
            message.Clear()
            construct(message, **{**fields, field: convert(fields.get(field))})

    message_class.__init__ = construct_leniently
