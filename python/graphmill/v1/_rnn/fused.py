"""Cells that take a whole sequence, of shape [time, batch, depth] or as a list of steps, in one call."""

from __future__ import annotations

import abc
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.layer import Layer
from graphmill.v1._rnn.cell import LSTMStateTuple, zero_state_tensors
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


@export_in("contrib.rnn", "contrib.rnn.python.ops.lstm_ops")
class LSTMBlockWrapper(Layer, abc.ABC):
    """The base of an LSTM over whole sequences, which sees to the first state and to the sequences' lengths."""

    @property
    @abc.abstractmethod
    def num_units(self) -> int:
        """The size of the output."""

    @abc.abstractmethod
    def _call_cell(
        self, inputs: Any, initial_cell_state: Any, initial_output: Any, dtype: DTypeLike, sequence_length: Any
    ) -> tuple[Any, Any]:
        """Returns the memories and the outputs after every step, each of shape [time, batch, num_units]."""

    def call(
        self, inputs: Any, initial_state: Any = None, dtype: DTypeLike | None = None, sequence_length: Any = None
    ) -> tuple[Any, Any]:
        """Returns the outputs, in the form of the inputs and zero past each sequence's end, and the last state."""
        steps = tf.stack(inputs) if isinstance(inputs, list) else inputs
        steps.shape.assert_has_rank(3)
        if initial_state is None:
            if dtype is None:
                raise ValueError("Without an initial_state, dtype is needed for the zero state.")
            initial_state = zero_state_tensors((self.num_units,) * 2, tf.shape(steps)[1], dtype)
        memory, output = initial_state
        lengths = None if sequence_length is None else tf.cast(sequence_length, tf.int32)
        memories, outputs = self._call_cell(steps, memory, output, dtype or memory.dtype, lengths)
        if lengths is None:
            state = LSTMStateTuple(memories[-1], outputs[-1])
        else:
            ends = tf.stack([lengths, tf.range(tf.shape(steps)[1])], 1)
            histories = (tf.concat([[memory], memories], 0), tf.concat([[output], outputs], 0))
            state = LSTMStateTuple(*(tf.gather_nd(history, ends) for history in histories))
            outputs *= tf.transpose(tf.sequence_mask(lengths, tf.shape(steps)[0], outputs.dtype))[..., None]
        return tf.unstack(outputs, len(inputs)) if isinstance(inputs, list) else outputs, state
