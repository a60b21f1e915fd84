"""Stacks of recurrent layers whose variables are named and laid out as in cuDNN models' checkpoints."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._framework import nest
from graphmill.v1._layers.layer import Layer
from graphmill.v1._rnn.names import export_in
from graphmill.v1._rnn.steps import transpose_batch_time

_public = export_in("contrib.cudnn_rnn")

for _name, _value in {
    "RNN_UNIDIRECTION": "unidirectional",
    "RNN_BIDIRECTION": "bidirectional",
    "INPUT_LINEAR_MODE": "linear_input",
    "LSTM": "lstm",
    "GRU": "gru",
    "RNN_RELU": "rnn_relu",
    "RNN_TANH": "rnn_tanh",
}.items():
    export_value(_value, f"contrib.cudnn_rnn.CUDNN_{_name}")

# By direction: the scope of each of a layer's cells.
_SCOPES = {
    "unidirectional": ["rnn/multi_rnn_cell/cell_{}"],
    "bidirectional": [f"stack_bidirectional_rnn/cell_{{}}/bidirectional_rnn/{way}" for way in ("fw", "bw")],
}


class _CudnnRNN(Layer):
    _STATE_PARTS = 1

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_mode: str = "linear_input",
        direction: str = "unidirectional",
        dropout: float = 0.0,
        seed: int | None = None,
        dtype: Any = tf.float32,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype, name=name)
        if direction not in _SCOPES:
            raise ValueError(f"Invalid direction: {direction!r}. It must be one of {list(_SCOPES)}.")
        if input_mode != "linear_input":
            raise ValueError(f"graphmill supports only input_mode='linear_input', not {input_mode!r}.")
        self.num_layers, self.num_units = num_layers, num_units
        self.input_mode, self.direction = input_mode, direction
        self.num_dirs = len(_SCOPES[direction])
        self._dropout, self._seed = dropout, seed
        self._initializers = {
            "kernel": kernel_initializer or tf.glorot_uniform_initializer(seed),
            "bias": bias_initializer or tf.zeros_initializer(),
        }
        self._cells = [self._new_cell() for _ in range(num_layers * self.num_dirs)]

    def _new_cell(self) -> Any:
        raise NotImplementedError

    def state_shape(self, batch_size: Any) -> tuple[list[Any], ...]:
        """Returns the shape of each part of the state."""
        return tuple([len(self._cells), batch_size, self.num_units] for _ in range(self._STATE_PARTS))

    def _get_variable(self, getter: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        variable = getter(name, *args, **{**kwargs, "initializer": self._initializers[name.rpartition("/")[2]]})
        if not any(variable is known for known in self._trainable_weights):
            self._trainable_weights.append(variable)
        return variable

    def _run_cell(self, number: int, inputs: Any, initial_state: Any, lengths: Any) -> tuple[Any, list[Any]]:
        """Returns one cell's time-major outputs, and its last state in cuDNN's order: h, and then c."""
        layer, is_backward = divmod(number, self.num_dirs)

        def in_own_order(steps: Any) -> Any:
            if not is_backward:
                return steps
            return tf.reverse(steps, [0]) if lengths is None else tf.reverse_sequence(steps, lengths, 0, 1)

        cell, state = self._cells[number], None
        if initial_state is not None:
            state = nest.pack_sequence_as(cell.state_size, [part[number] for part in reversed(initial_state)])
        outputs, state = tf.nn.dynamic_rnn(
            cell,
            in_own_order(inputs),
            lengths,
            state,
            inputs.dtype,
            time_major=True,
            scope=_SCOPES[self.direction][is_backward].format(layer),
        )
        return in_own_order(outputs), nest.flatten(state)[::-1]

    def call(
        self,
        inputs: Any,
        initial_state: Any = None,
        sequence_lengths: Any = None,
        time_major: bool = True,
        training: Any = True,
    ) -> tuple[Any, tuple[Any, ...]]:
        """Returns the last layer's outputs, and a tuple of [layers * directions, batch, units] states."""
        if initial_state is not None:
            if not isinstance(initial_state, tuple) or len(initial_state) != self._STATE_PARTS:
                raise ValueError(f"initial_state must be a tuple of {self._STATE_PARTS} tensors, not {initial_state}.")
            initial_state = [
                part if time_major else transpose_batch_time(part) for part in map(tf.identity, initial_state)
            ]
        steps = inputs if time_major else transpose_batch_time(inputs)
        states: list[Any] = []
        with tf.variable_scope(tf.get_variable_scope(), custom_getter=self._get_variable):
            for first in range(0, len(self._cells), self.num_dirs):
                if first and self._dropout:
                    seed = None if self._seed is None else self._seed + first
                    steps = tf.layers.dropout(steps, self._dropout, seed=seed, training=training)
                outputs, last_states = zip(
                    *(
                        self._run_cell(first + way, steps, initial_state, sequence_lengths)
                        for way in range(self.num_dirs)
                    )
                )
                steps = tf.concat(outputs, 2)
                states.extend(last_states)
        stacked = tuple(tf.stack(parts, 0 if time_major else 1) for parts in zip(*states))
        return (steps if time_major else transpose_batch_time(steps)), stacked


@_public
class CudnnLSTM(_CudnnRNN):
    """A stack of LSTMs. The state is (h, c)."""

    _STATE_PARTS = 2
    rnn_mode = "lstm"

    def _new_cell(self) -> Any:
        return tf.contrib.cudnn_rnn.CudnnCompatibleLSTMCell(self.num_units)


@_public
class CudnnGRU(_CudnnRNN):
    """A stack of GRUs."""

    rnn_mode = "gru"

    def _new_cell(self) -> Any:
        return tf.contrib.cudnn_rnn.CudnnCompatibleGRUCell(self.num_units)


@_public
class CudnnRNNTanh(_CudnnRNN):
    """A stack of plain recurrent layers with tanh."""

    rnn_mode = "rnn_tanh"

    def _new_cell(self) -> Any:
        return tf.nn.rnn_cell.BasicRNNCell(self.num_units, tf.tanh)


@_public
class CudnnRNNRelu(_CudnnRNN):
    """A stack of plain recurrent layers with ReLU."""

    rnn_mode = "rnn_relu"

    def _new_cell(self) -> Any:
        return tf.nn.rnn_cell.BasicRNNCell(self.num_units, tf.nn.relu)
