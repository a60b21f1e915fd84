"""The cells of tf.contrib.rnn whose units do not feed each other: each unit sees the inputs and its own past."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName
from graphmill.v1._rnn.cell import LSTMStateTuple
from graphmill.v1._rnn.cells import VectorCell, lstm_parts
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._variables.store import Reuse


@export_in(*CONTRIB_CELLS)
class SRUCell(VectorCell):
    """The simple recurrent unit (Lei et al., 2017), whose gates depend on the inputs alone."""

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        name: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, kwargs.pop("dtype", None), **kwargs)

    def _add_weights(self, input_depth: int) -> None:
        self._kernel = self.add_weight("kernel", [input_depth, 4 * self._num_units])
        self._bias = self.add_weight("bias", [2 * self._num_units], initializer=ZEROS)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        units = self._num_units
        candidate, gates, shortcut = tf.split(tf.matmul(inputs, self._kernel), [units, 2 * units, units], axis=1)
        retain, reveal = tf.split(tf.sigmoid(tf.nn.bias_add(gates, self._bias)), 2, axis=1)
        memory = retain * state + (1 - retain) * candidate
        return reveal * self._activation(memory) + (1 - reveal) * shortcut, memory


class _IndependentCell(VectorCell):
    """A cell whose recurrent weights are one number for each unit and gate."""

    _kernel_initializer: Any = None
    _bias_initializer: Any = None

    def _add_map(self, prefix: str, kernel_name: str, depth: int, gates: int, bias: Any = ZEROS) -> list[Any]:
        width = gates * self._num_units
        return [
            self.add_weight(prefix + kernel_name, [depth, width], initializer=self._kernel_initializer),
            self.add_weight(f"{prefix}kernel_u", [1, width], initializer=tf.random_uniform_initializer(-1, 1)),
            self.add_weight(f"{prefix}bias", [width], initializer=self._bias_initializer or bias),
        ]

    def _apply_map(self, weights: list[Any], inputs: Any, recurrent: Any) -> Any:
        kernel, own_weights, bias = weights
        for_each_gate = tf.tile(recurrent, [1, int(bias.shape[0]) // self._num_units])
        return tf.nn.bias_add(tf.matmul(inputs, kernel) + for_each_gate * own_weights, bias)


@export_in(*CONTRIB_CELLS)
class IndRNNCell(_IndependentCell):
    """The independently recurrent cell (Li et al., 2018)."""

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)

    def _add_weights(self, input_depth: int) -> None:
        self._map = self._add_map("", "kernel_w", input_depth, 1)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        output = self._activation(self._apply_map(self._map, inputs, state))
        return output, output


@export_in(*CONTRIB_CELLS)
class IndyGRUCell(_IndependentCell):
    """A GRU with independent units."""

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)
        self._kernel_initializer = kernel_initializer
        self._bias_initializer = bias_initializer

    def _add_weights(self, input_depth: int) -> None:
        self._gates = self._add_map("gates/", "kernel_w", input_depth, 2, bias=tf.ones_initializer())
        self._candidate = self._add_map("candidate/", "kernel", input_depth, 1)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        reset, retain = tf.split(tf.sigmoid(self._apply_map(self._gates, inputs, state)), 2, axis=1)
        candidate = self._activation(self._apply_map(self._candidate, inputs, reset * state))
        output = retain * state + (1 - retain) * candidate
        return output, output


@export_in(*CONTRIB_CELLS)
class IndyLSTMCell(_IndependentCell):
    """An LSTM with independent units (Gonnet and Deselaers, 2019)."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype)
        self._forget_bias = forget_bias
        self._kernel_initializer = kernel_initializer
        self._bias_initializer = bias_initializer

    @property
    def state_size(self) -> Any:
        """The sizes of c and h."""
        return LSTMStateTuple(self._num_units, self._num_units)

    def _add_weights(self, input_depth: int) -> None:
        self._map = self._add_map("", "kernel_w", input_depth, 4)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        memory, output = lstm_parts(state)
        admit, candidate, retain, reveal = tf.split(self._apply_map(self._map, inputs, output), 4, axis=1)
        memory = memory * tf.sigmoid(retain + self._forget_bias) + tf.sigmoid(admit) * self._activation(candidate)
        output = self._activation(memory) * tf.sigmoid(reveal)
        return output, LSTMStateTuple(memory, output)
