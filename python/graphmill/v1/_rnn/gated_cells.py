"""The cells and wrappers of tf.contrib.rnn in which one gate blends an old value with a new one."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._rnn.cell import RNNCell, known_depth, linear
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._rnn.wrappers import Activation
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.store import Reuse


def blend(share_of_first: Any, first: Any, second: Any) -> Any:
    """Interpolates between two tensors."""
    return share_of_first * first + (1 - share_of_first) * second


@export_in(*CONTRIB_CELLS)
class UGRNNCell(RNNCell):
    """The update gate RNN (Collins et al., 2017): a plain cell with one gate that keeps the state."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: Activation = tf.tanh,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units = num_units
        self._initializer = initializer
        self._forget_bias = forget_bias
        self._activation = activation

    @property
    def state_size(self) -> Any:
        """The number of units."""
        return self._num_units

    @property
    def output_size(self) -> Any:
        """The number of units."""
        return self._num_units

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        both = linear([inputs, state], 2 * self._num_units, True, kernel_initializer=self._initializer)
        retain, candidate = tf.split(both, 2, axis=1)
        output = blend(tf.sigmoid(retain + self._forget_bias), state, self._activation(candidate))
        return output, output


@export_in(*CONTRIB_CELLS)
class IntersectionRNNCell(UGRNNCell):
    """The +RNN (Collins et al., 2017), gated in depth too. `num_in_proj` lets it project inputs of another depth."""

    def __init__(
        self,
        num_units: int,
        num_in_proj: int | None = None,
        initializer: Any = None,
        forget_bias: float = 1.0,
        y_activation: Activation = tf.nn.relu,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(num_units, initializer, forget_bias, y_activation, reuse)
        self._num_input_proj = num_in_proj

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        units, depth = self._num_units, known_depth(inputs.shape, type(self).__name__)
        if depth != units:
            if not self._num_input_proj:
                raise ValueError(f"The inputs have depth {depth} but the cell has {units} units. Set num_in_proj.")
            with tf.variable_scope("in_projection"):
                inputs = linear(inputs, units, True, kernel_initializer=self._initializer)
        parts = linear([inputs, state], 4 * units, True, kernel_initializer=self._initializer)
        retain, new_state, carry, new_output = tf.split(parts, 4, axis=1)
        output = blend(tf.sigmoid(carry + self._forget_bias), inputs, self._activation(new_output))
        return output, blend(tf.sigmoid(retain + self._forget_bias), state, tf.tanh(new_state))


@export_in(*CONTRIB_CELLS)
class HighwayWrapper(RNNCell):
    """Mixes a cell's inputs into its outputs through learned gates (Srivastava et al., 2015)."""

    def __init__(self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0) -> None:
        super().__init__()
        self._cell = cell
        self._is_coupled = couple_carry_transform_gates
        self._carry_bias_init = carry_bias_init

    @property
    def state_size(self) -> Any:
        """That of the wrapped cell."""
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        """That of the wrapped cell."""
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: DTypeLike) -> Any:
        """Returns the wrapped cell's zero state."""
        return self._cell.zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns one step's output and new state. The gates' variables belong to the caller's scope."""
        outputs, new_state = self._cell(inputs, state, scope=scope)
        return nest.map_structure(self._mixed, inputs, outputs), new_state

    def _mixed(self, inputs: Any, outputs: Any) -> Any:
        inputs.shape.assert_is_compatible_with(outputs.shape)
        carry = self._gate("carry", inputs, self._carry_bias_init)
        transform = 1 - carry if self._is_coupled else self._gate("transform", inputs, -self._carry_bias_init)
        return inputs * carry + outputs * transform

    def _gate(self, name: str, inputs: Any, first_bias: float) -> Any:
        depth = known_depth(inputs.shape, type(self).__name__)
        kernel = tf.get_variable(f"{name}_w", [depth, depth], inputs.dtype)
        bias = tf.get_variable(f"{name}_b", [depth], inputs.dtype, tf.constant_initializer(first_bias))
        return tf.sigmoid(tf.nn.xw_plus_b(inputs, kernel, bias))
