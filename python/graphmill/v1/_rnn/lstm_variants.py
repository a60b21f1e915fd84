"""The LSTMs of tf.contrib.rnn with coupled gates, with groups of units, and with a time gate."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._rnn.cell import LSTMStateTuple, RNNCell, known_depth, linear
from graphmill.v1._rnn.cells import lstm_parts
from graphmill.v1._rnn.gated_cells import blend
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._rnn.wrappers import Activation
from graphmill.v1._variables.store import Reuse


class _ProjectedLSTM(RNNCell):
    """An LSTM whose output may be narrower than its memory."""

    def __init__(self, num_units: int, num_proj: int | None, reuse: Reuse) -> None:
        super().__init__(_reuse=reuse)
        self._num_units = num_units
        self._num_proj = num_proj

    @property
    def state_size(self) -> Any:
        """The sizes of c and h."""
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> Any:
        """The size of the projection, or else the number of units."""
        return self._num_proj or self._num_units


def joined_shards(name: str, rows: int, columns: int, shards: int, dtype: Any, initializer: Any) -> Any:
    """Returns a matrix whose rows are spread over several variables."""
    if not 1 <= shards <= rows:
        raise ValueError(f"The {rows} rows of {name} cannot be spread over {shards} shards.")
    heights = [len(range(shard, rows, shards)) for shard in range(shards)]
    parts = [tf.get_variable(f"{name}_{i}", [height, columns], dtype, initializer) for i, height in enumerate(heights)]
    return tf.concat(parts, 0)


@export_in(*CONTRIB_CELLS)
class CoupledInputForgetGateLSTMCell(_ProjectedLSTM):
    """An LSTM that admits as much as it forgets (Greff et al., 2015)."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Activation = tf.tanh,
        reuse: Reuse = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(num_units, num_proj, reuse)
        self._use_peepholes = use_peepholes
        self._initializer = initializer
        self._proj_clip = proj_clip
        self._num_unit_shards = num_unit_shards
        self._num_proj_shards = num_proj_shards
        self._forget_bias = forget_bias
        self._state_is_tuple = state_is_tuple
        self._activation = activation
        self._layer_norm = layer_norm
        self._norm_gain = norm_gain
        self._norm_shift = norm_shift

    @property
    def state_size(self) -> Any:
        """The sizes of c and h, or their sum if the state is one matrix."""
        sizes = super().state_size
        return sizes if self._state_is_tuple else sum(sizes)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        units, dtype = self._num_units, inputs.dtype.base_dtype
        memory, output = lstm_parts(state if self._state_is_tuple else tf.split(state, [units, self.output_size], 1))
        depth = known_depth(inputs.shape, type(self).__name__) + self.output_size
        kernel = joined_shards("W", depth, 3 * units, self._num_unit_shards, dtype, self._initializer)
        bias = tf.get_variable("B", [3 * units], dtype, tf.zeros_initializer())
        gates = tf.matmul(tf.concat([inputs, output], 1), kernel)
        parts = tf.split(gates if self._layer_norm else tf.nn.bias_add(gates, bias), 3, axis=1)
        candidate, retain, reveal = map(self._normalised, parts, ("transform", "forget", "output"))
        if self._use_peepholes:
            retain += tf.get_variable("W_F_diag", [units], dtype, self._initializer) * memory
            output_peephole = tf.get_variable("W_O_diag", [units], dtype, self._initializer)
        memory = blend(tf.sigmoid(retain + self._forget_bias), memory, self._activation(candidate))
        memory = self._normalised(memory, "state")
        if self._use_peepholes:
            reveal += output_peephole * memory
        output = self._projected(tf.sigmoid(reveal) * self._activation(memory))
        return output, LSTMStateTuple(memory, output) if self._state_is_tuple else tf.concat([memory, output], 1)

    def _normalised(self, values: Any, scope: str) -> Any:
        if not self._layer_norm:
            return values
        with tf.variable_scope(scope):
            for name, value in (("gamma", self._norm_gain), ("beta", self._norm_shift)):
                tf.get_variable(name, [self._num_units], values.dtype, tf.constant_initializer(value))
        return tf.contrib.layers.layer_norm(values, reuse=True, scope=scope)

    def _projected(self, output: Any) -> Any:
        if self._num_proj is None:
            return output
        shards = self._num_proj_shards
        kernel = joined_shards("W_P", self._num_units, self._num_proj, shards, output.dtype, self._initializer)
        output = tf.matmul(output, kernel)
        return output if self._proj_clip is None else tf.clip_by_value(output, -self._proj_clip, self._proj_clip)


@export_in(*CONTRIB_CELLS)
class GLSTMCell(_ProjectedLSTM):
    """An LSTM whose units fall into groups, each with its share of the inputs (Kuchaiev and Ginsburg, 2017)."""

    def __init__(
        self,
        num_units: int,
        initializer: Any = None,
        num_proj: int | None = None,
        number_of_groups: int = 1,
        forget_bias: float = 1.0,
        activation: Activation = tf.tanh,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(num_units, num_proj, reuse)
        if num_units % number_of_groups or self.output_size % number_of_groups:
            raise ValueError(f"{number_of_groups} groups must divide num_units={num_units} and num_proj={num_proj}.")
        self._initializer = initializer
        self._number_of_groups = number_of_groups
        self._forget_bias = forget_bias
        self._activation = activation

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        memory, output = lstm_parts(state)
        groups, units = self._number_of_groups, self._num_units
        by_group = []
        for index, shares in enumerate(zip(tf.split(inputs, groups, axis=1), tf.split(output, groups, axis=1))):
            with tf.variable_scope(f"group{index}"):
                gates = linear(shares, 4 * units // groups, False, kernel_initializer=self._initializer)
            by_group.append(tf.split(gates, 4, axis=1))
        admit, candidate, retain, reveal = (
            tf.concat(parts, 1) + tf.get_variable(f"bias_{letter}", [units], output.dtype, tf.zeros_initializer())
            for letter, parts in zip("ijfo", zip(*by_group))
        )
        memory = tf.sigmoid(retain + self._forget_bias) * memory + tf.sigmoid(admit) * tf.tanh(candidate)
        output = tf.sigmoid(reveal) * self._activation(memory)
        if self._num_proj is not None:
            with tf.variable_scope("projection"):
                output = linear(output, self._num_proj, False)
        return output, LSTMStateTuple(memory, output)


@export_in(*CONTRIB_CELLS)
class PhasedLSTMCell(_ProjectedLSTM):
    """An LSTM whose units each change during a part of their own period (Neil et al., 2016).

    Its inputs are a pair: times of shape [batch, 1], and features.
    """

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        leak: float = 0.001,
        ratio_on: float = 0.1,
        trainable_ratio_on: bool = True,
        period_init_min: float = 1.0,
        period_init_max: float = 1000.0,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(num_units, None, reuse)
        self._use_peepholes = use_peepholes
        self._leak = leak
        self._ratio_on = ratio_on
        self._trainable_ratio_on = trainable_ratio_on
        self._log_period_range = math.log(period_init_min), math.log(period_init_max)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        (time, features), (memory, output) = inputs, lstm_parts(state)
        admit, retain = tf.split(tf.sigmoid(self._map("mask_gates", [features, output], memory, 2)), 2, axis=1)
        new_memory = retain * memory + admit * tf.tanh(self._map("new_input", [features, output]))
        new_output = tf.tanh(new_memory) * tf.sigmoid(self._map("output_gate", [features, output], new_memory))
        openness = self._time_gate(time)
        output = blend(openness, new_output, output)
        return output, LSTMStateTuple(blend(openness, new_memory, memory), output)

    def _map(self, scope: str, sources: list[Any], peeped: Any = None, gates: int = 1) -> Any:
        peepholes = [peeped] if self._use_peepholes and peeped is not None else []
        with tf.variable_scope(scope):
            return linear(sources + peepholes, gates * self._num_units, True)

    def _time_gate(self, time: Any) -> Any:
        shape = [self._num_units]

        def first_periods(shape: Any, dtype: Any, partition_info: object = None) -> Any:
            return tf.exp(tf.random_uniform(shape, *self._log_period_range, dtype=dtype))

        def first_phases(shape: Any, dtype: Any, partition_info: object = None) -> Any:
            return tf.random_uniform(shape, dtype=dtype) * period.initialized_value()

        period = tf.get_variable("period", shape, tf.float32, first_periods)
        phase = tf.get_variable("phase", shape, tf.float32, first_phases)
        first_ratios = tf.constant_initializer(self._ratio_on)
        ratio_on = tf.get_variable("ratio_on", shape, tf.float32, first_ratios, trainable=self._trainable_ratio_on)
        # The cycle is found in the times' own dtype, since float32 cannot resolve large times.
        length = tf.cast(period, time.dtype)
        elapsed = time - tf.cast(phase, time.dtype)
        cycle = tf.cast((elapsed - tf.stop_gradient(elapsed - elapsed % length)) / length, tf.float32)
        rising = 2 * cycle / ratio_on
        return tf.where(cycle < ratio_on / 2, rising, tf.where(cycle < ratio_on, 2 - rising, self._leak * cycle))
