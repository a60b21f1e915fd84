"""The further cells of tf.contrib.rnn: layer-normalised, searched and convolutional LSTMs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._rnn.cell import LSTMStateTuple, RNNCell, linear
from graphmill.v1._rnn.cells import VectorCell, lstm_parts
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._variables.store import Reuse

_VARIANCE_EPSILON = 1e-12


@export_in(*CONTRIB_CELLS)
class LayerNormBasicLSTMCell(RNNCell):
    """An LSTM that normalises its gates and memory (Ba et al., 2016), with dropout on the candidate.

    `input_size` has no effect, as in TensorFlow: the inputs tell their size.
    """

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: int | None = None,
        activation: Callable[[Tensor], Tensor] = tf.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: TensorLike = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units = num_units
        self._forget_bias = forget_bias
        self._activation = activation
        self._layer_norm = layer_norm
        self._norm_gain = norm_gain
        self._norm_shift = norm_shift
        self._keep_prob = dropout_keep_prob
        self._seed = dropout_prob_seed

    @property
    def state_size(self) -> Any:
        """The sizes of c and h."""
        return LSTMStateTuple(self._num_units, self._num_units)

    @property
    def output_size(self) -> Any:
        """The number of units."""
        return self._num_units

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        memory, output = lstm_parts(state)
        gates = linear([inputs, output], 4 * self._num_units, bias=False)
        if not self._layer_norm:
            gates = tf.nn.bias_add(gates, tf.get_variable("bias", [4 * self._num_units], gates.dtype))
        scopes = "input", "transform", "forget", "output"
        admit, candidate, retain, reveal = map(self._normalised, tf.split(gates, 4, axis=1), scopes)
        update = tf.nn.dropout(self._activation(candidate), self._keep_prob, seed=self._seed)
        memory = self._normalised(memory * tf.sigmoid(retain + self._forget_bias) + tf.sigmoid(admit) * update, "state")
        output = self._activation(memory) * tf.sigmoid(reveal)
        return output, LSTMStateTuple(memory, output)

    def _normalised(self, values: Tensor, scope: str) -> Any:
        if not self._layer_norm:
            return values
        with tf.variable_scope(scope):
            gain, shift = (
                tf.get_variable(name, [self._num_units], values.dtype, tf.constant_initializer(start))
                for name, start in (("gamma", self._norm_gain), ("beta", self._norm_shift))
            )
            mean, variance = tf.nn.moments(values, [1], keep_dims=True)
            return tf.nn.batch_normalization(values, mean, variance, shift, gain, _VARIANCE_EPSILON)


@export_in(*CONTRIB_CELLS)
class NASCell(VectorCell):
    """The cell that Zoph and Le (2017) found by searching: a tree of eight gates, with an LSTM's state."""

    _GATE_COUNT = 8

    def __init__(
        self, num_units: int, num_proj: int | None = None, use_bias: bool = False, reuse: Reuse = None, **kwargs: Any
    ) -> None:
        super().__init__(num_units, None, reuse, kwargs.pop("name", None), kwargs.pop("dtype", None), **kwargs)
        self._num_proj = num_proj
        self._use_bias = use_bias

    @property
    def state_size(self) -> Any:
        """The sizes of c and h."""
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> Any:
        """The size of the projection if there is one, or else the number of units."""
        return self._num_proj or self._num_units

    def _add_weights(self, input_depth: int) -> None:
        columns = self._GATE_COUNT * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, columns])
        self.kernel = self.add_weight("kernel", [input_depth, columns])
        if self._use_bias:
            self.bias = self.add_weight("bias", [columns], initializer=ZEROS)
        if self._num_proj:
            self.projection_weights = self.add_weight("projection_weights", [self._num_units, self._num_proj])

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        memory, output = lstm_parts(state)
        recurrent = tf.matmul(output, self.recurrent_kernel)
        if self._use_bias:
            recurrent = tf.nn.bias_add(recurrent, self.bias)
        x = tf.split(tf.matmul(inputs, self.kernel), self._GATE_COUNT, axis=1)
        h = tf.split(recurrent, self._GATE_COUNT, axis=1)
        first = tf.tanh(tf.sigmoid(x[0] + h[0]) * tf.nn.relu(x[1] + h[1]))
        second = tf.tanh(tf.sigmoid(x[2] + h[2]) + tf.nn.relu(x[3] * h[3]))
        third = tf.tanh(tf.tanh(x[4] + h[4]) * tf.sigmoid(x[5] + h[5]))
        fourth = tf.sigmoid(tf.tanh(x[6] + h[6]) + tf.sigmoid(x[7] + h[7]))
        memory = tf.tanh(first + memory) * second
        output = tf.tanh(memory * tf.tanh(third + fourth))
        if self._num_proj:
            output = tf.matmul(output, self.projection_weights)
        return output, LSTMStateTuple(memory, output)


@export_in(*CONTRIB_CELLS)
class ConvLSTMCell(RNNCell):
    """An LSTM over images or volumes, whose gates are convolutions (Shi et al., 2015).

    `input_shape` leaves out the batch. With `skip_connection` the inputs are appended to the output's channels.
    `initializers` has no effect, as in TensorFlow.
    """

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Sequence[int],
        output_channels: int,
        kernel_shape: Sequence[int],
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: str | None = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        if len(input_shape) != conv_ndims + 1:
            raise ValueError(f"input_shape must be {conv_ndims} extents and the channels, but is {input_shape}.")
        self._input_shape = list(input_shape)
        self._output_channels = output_channels
        self._kernel_shape = list(kernel_shape)
        self._use_bias = use_bias
        self._skip_connection = skip_connection
        self._forget_bias = forget_bias

    @property
    def state_size(self) -> Any:
        """The shapes of c and h."""
        shape = TensorShape([*self._input_shape[:-1], self._output_channels])
        return LSTMStateTuple(shape, shape)

    @property
    def output_size(self) -> Any:
        """The input's shape with the output's channels."""
        *extents, channels = self._input_shape
        return TensorShape([*extents, self._output_channels + (channels if self._skip_connection else 0)])

    def call(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        memory, output = lstm_parts(state)
        joined, channels = tf.concat([inputs, output], -1), 4 * self._output_channels
        kernel = tf.get_variable("kernel", [*self._kernel_shape, joined.shape[-1], channels], joined.dtype)
        gates = tf.nn.convolution(joined, kernel, "SAME")
        if self._use_bias:
            gates += tf.get_variable("biases", [channels], joined.dtype, ZEROS)
        admit, candidate, retain, reveal = tf.split(gates, 4, axis=-1)
        memory = tf.sigmoid(retain + self._forget_bias) * memory + tf.sigmoid(admit) * tf.tanh(candidate)
        output = tf.tanh(memory) * tf.sigmoid(reveal)
        if self._skip_connection:
            output = tf.concat([output, inputs], -1)
        return output, LSTMStateTuple(memory, output)


@export_in(*CONTRIB_CELLS)
class Conv1DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell in one dimension."""

    def __init__(self, name: str | None = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=1, name=name, **kwargs)


@export_in(*CONTRIB_CELLS)
class Conv2DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell in two dimensions."""

    def __init__(self, name: str | None = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=2, name=name, **kwargs)


@export_in(*CONTRIB_CELLS)
class Conv3DLSTMCell(ConvLSTMCell):
    """A ConvLSTMCell in three dimensions."""

    def __init__(self, name: str | None = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=3, name=name, **kwargs)
