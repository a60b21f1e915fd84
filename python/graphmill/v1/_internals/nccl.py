"""Reductions over the copies that a program keeps for each of its devices."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf


def _for_each_device(combine: Callable[[Any, Any], Any], tensors: Sequence[Any]) -> list[Any]:
    if not tensors:
        raise ValueError("A reduction over devices needs at least one tensor.")
    combined = functools.reduce(combine, tensors)
    copies = []
    for tensor in tensors:
        with tf.device(tensor.device):
            copies.append(tf.identity(combined))
    return copies


def all_sum(tensors: Sequence[Any]) -> list[Any]:
    """Returns the elementwise sum of the tensors, once for each."""
    return _for_each_device(tf.add, tensors)


def all_prod(tensors: Sequence[Any]) -> list[Any]:
    """Returns the elementwise product of the tensors, once for each."""
    return _for_each_device(tf.multiply, tensors)


def all_min(tensors: Sequence[Any]) -> list[Any]:
    """Returns the elementwise minimum of the tensors, once for each."""
    return _for_each_device(tf.minimum, tensors)


def all_max(tensors: Sequence[Any]) -> list[Any]:
    """Returns the elementwise maximum of the tensors, once for each."""
    return _for_each_device(tf.maximum, tensors)
