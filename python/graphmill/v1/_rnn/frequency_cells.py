"""LSTMs for speech that also recur along the frequencies within each step's features."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._rnn.cell import RNNCell, known_depth
from graphmill.v1._rnn.lstm_variants import joined_shards
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._variables.store import Reuse


class FrequencyLSTM(RNNCell):
    """What cells share that slide a window of `feature_size` over their inputs, in steps of `frequency_skip`."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = 1,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        if not feature_size or not frequency_skip:
            raise ValueError(
                f"{type(self).__name__} needs a feature_size and a frequency_skip, but got {feature_size} and "
                f"{frequency_skip}."
            )
        self._num_units = num_units
        self._use_peepholes = use_peepholes
        self._cell_clip = cell_clip
        self._initializer = initializer
        self._num_unit_shards = num_unit_shards
        self._forget_bias = forget_bias
        self._feature_size = feature_size
        self._frequency_skip = frequency_skip

    def _windows(self, inputs: Any, start: int, end: int) -> list[Any]:
        firsts = range(start, end - self._feature_size + 1, self._frequency_skip)
        return [tf.slice(inputs, [0, first], [-1, self._feature_size]) for first in firsts]

    def _gate_weights(self, kernel: str, bias: str, gates: int, dtype: Any) -> tuple[Any, Any]:
        rows, columns = self._feature_size + 2 * self._num_units, gates * self._num_units
        return (
            joined_shards(kernel, rows, columns, self._num_unit_shards, dtype, self._initializer),
            tf.get_variable(bias, [columns], dtype, tf.zeros_initializer()),
        )

    def _peephole(self, name: str, dtype: Any) -> Any:
        return tf.get_variable(name, [self._num_units], dtype, self._initializer)

    def _clipped(self, memory: Any) -> Any:
        return memory if self._cell_clip is None else tf.clip_by_value(memory, -self._cell_clip, self._cell_clip)

    def _state_parts(self, state: Any, count: int) -> list[Any]:
        return [tf.slice(state, [0, part * self._num_units], [-1, self._num_units]) for part in range(count)]


@export_in(*CONTRIB_CELLS)
class TimeFreqLSTMCell(FrequencyLSTM):
    """One LSTM for every window of frequencies, which also sees the output of the window below (Li et al., 2015).

    As in TensorFlow, its sizes are those of one window. With more windows, pass a state that is as many times as wide.
    """

    @property
    def state_size(self) -> Any:
        """The size of one window's memory and output together."""
        return 2 * self._num_units

    @property
    def output_size(self) -> Any:
        """The size of one window's output."""
        return self._num_units

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        dtype = inputs.dtype.base_dtype
        windows = self._windows(inputs, 0, known_depth(inputs.shape, type(self).__name__))
        kernel, bias = self._gate_weights("W", "B", 4, dtype)
        peepholes = {gate: self._peephole(f"W_{gate}_diag", dtype) for gate in "FIO" if self._use_peepholes}

        def opened(gate: str, values: Any, memory: Any) -> Any:
            return tf.sigmoid(values + peepholes[gate] * memory if peepholes else values)

        parts = self._state_parts(state, 2 * len(windows))
        output, new_parts = tf.zeros_like(parts[0]), []
        for window, memory, earlier in zip(windows, parts[::2], parts[1::2]):
            gates = tf.nn.xw_plus_b(tf.concat([window, earlier, output], 1), kernel, bias)
            admit, candidate, retain, reveal = tf.split(gates, 4, axis=1)
            kept = opened("F", retain + self._forget_bias, memory) * memory
            memory = self._clipped(kept + opened("I", admit, memory) * tf.tanh(candidate))
            output = opened("O", reveal, memory) * tf.tanh(memory)
            new_parts += [memory, output]
        return tf.concat(new_parts[1::2], 1), tf.concat(new_parts, 1)
