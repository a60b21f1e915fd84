"""Cells that take a whole sequence, of shape [time, batch, depth] or as a list of steps, in one call."""

from __future__ import annotations

import abc
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._rnn.names import export_in


@export_in("contrib.rnn")
class FusedRNNCell(abc.ABC):
    """The interface of a cell over whole sequences."""

    @abc.abstractmethod
    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: DTypeLike | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        """Returns the outputs, in the form of the inputs, and the last state."""


@export_in("contrib.rnn")
class FusedRNNCellAdaptor(FusedRNNCell):
    """Runs an ordinary cell over whole sequences, unrolled or in a loop."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell = cell
        self._use_dynamic_rnn = use_dynamic_rnn

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: DTypeLike | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        """Returns the outputs, in the form of the inputs, and the last state."""
        options = {"initial_state": initial_state, "dtype": dtype, "sequence_length": sequence_length, "scope": scope}
        is_list = isinstance(inputs, list)
        if self._use_dynamic_rnn:
            joined = tf.stack(inputs) if is_list else inputs
            outputs, state = tf.nn.dynamic_rnn(self._cell, joined, time_major=True, **options)
            return tf.unstack(outputs) if is_list else outputs, state
        steps, state = tf.nn.static_rnn(self._cell, inputs if is_list else tf.unstack(inputs), **options)
        return steps if is_list else tf.stack(steps), state


def _reversed_in_time(sequence: Any, lengths: Any) -> Any:
    if isinstance(sequence, list):
        return tf.unstack(_reversed_in_time(tf.stack(sequence), lengths))
    if lengths is None:
        return tf.reverse(sequence, [0])
    return tf.reverse_sequence(sequence, lengths, seq_axis=0, batch_axis=1)


@export_in("contrib.rnn")
class TimeReversedFusedRNN(FusedRNNCell):
    """Runs a fused cell from the end of each sequence to its start."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self,
        inputs: Any,
        initial_state: Any = None,
        dtype: DTypeLike | None = None,
        sequence_length: Any = None,
        scope: Any = None,
    ) -> tuple[Any, Any]:
        """Returns the outputs, in the inputs' order of time, and the state after the first step."""
        backwards = _reversed_in_time(inputs, sequence_length)
        outputs, state = self._cell(
            backwards, initial_state=initial_state, dtype=dtype, sequence_length=sequence_length, scope=scope
        )
        return _reversed_in_time(outputs, sequence_length), state
