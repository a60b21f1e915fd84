"""The convolutional LSTM, and the layers whose weights are laid out for cuDNN."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.windows import conv2d
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.layers.gated_cells import GatedCell, GRUCell, LSTMCell
from graphmill.v1._keras.layers.recurrent import layer_of_cell
from graphmill.v1._layers.arguments import Layout, as_padding, as_sizes, known_size


@builtin_layer()
class ConvLSTM2DCell(LSTMCell):
    """An LSTM over images, whose products are convolutions (Shi et al., 2015)."""

    state_size = property(lambda self: [self._state_shape, self._state_shape])
    _state_shape = tf.TensorShape(None)

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: Any = None,
        dilation_rate: Any = 1,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(filters, **kwargs)
        self._keep(locals())
        self.padding, self._layout = as_padding(padding), Layout(data_format, 2)
        for name in ("kernel_size", "strides", "dilation_rate"):
            setattr(self, name, as_sizes(getattr(self, name), 2, name))

    def build(self, input_shape: Any) -> None:
        """Makes the weights."""
        channels, width = known_size(input_shape, self._layout.channel_axis, f"Layer {self.name}"), 4 * self.filters
        self.kernel = self._add_configured_weight("kernel", [*self.kernel_size, channels, width])
        shape = [*self.kernel_size, self.filters, width]
        self.recurrent_kernel = self._add_configured_weight("recurrent_kernel", shape, "recurrent")
        self.bias = self._add_bias() if self.use_bias else None
        spans = [(size - 1) * rate + 1 for size, rate in zip(self.kernel_size, self.dilation_rate)]
        self._state_shape = self._layout.shape_after_windows(
            input_shape, spans, self.strides, self.padding, self.filters
        )[1:]
        self.built = True

    def states_for(self, sequences: Any) -> Any:
        """Returns zeros that suit these images, whose sizes only a run may know."""
        first = self._channels(sequences[:, 0], last=True)
        state = self._channels(
            tf.zeros_like(self._multiply(first, self.kernel[..., : self.filters], False)), last=False
        )
        return [state, state]

    def _channels(self, x: Any, last: bool) -> Any:
        return tf.transpose(x, [0, 2, 3, 1] if last else [0, 3, 1, 2]) if self._layout.channels_first else x

    def _multiply(self, x: Any, kernel: Any, is_recurrent: bool) -> Any:
        if is_recurrent:
            return conv2d(x, kernel, 1, "same", "channels_last")
        return conv2d(x, kernel, self.strides, self.padding, "channels_last", self.dilation_rate)

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        """Takes one step."""
        inputs, *states = (self._channels(x, last=True) for x in (inputs, *states))
        states = [self._channels(x, last=False) for x in super().call(inputs, states, training)[1]]
        return states[0], states


class _CuDNNCell(GatedCell):
    """Computes on the CPU what cuDNN would, from weights that are laid out for it: transposed, with two biases."""

    def __init__(
        self,
        units: int,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        given = {name: value for name, value in locals().items() if name not in ("self", "kwargs", "__class__")}
        super().__init__(**given, recurrent_activation="sigmoid", **kwargs)

    def _multiply(self, x: Any, kernel: Any, is_recurrent: bool) -> Any:
        parts = [tf.reshape(part, [self.units, -1]) for part in tf.split(kernel, self._GATES, 1)]
        return tf.matmul(x, tf.concat(parts, 0), transpose_b=True)


class _CuDNNGRUCell(_CuDNNCell, GRUCell):
    """A GRU with sigmoid gates, whose weights are laid out for cuDNN."""

    def _add_bias(self) -> Any:
        self.reset_after = True
        return self._add_configured_weight("bias", [6 * self.units])


class _CuDNNLSTMCell(_CuDNNCell, LSTMCell):
    """An LSTM with sigmoid gates, whose weights are laid out for cuDNN."""

    def _add_bias(self, repeats: int = 2) -> Any:
        return super()._add_bias(repeats)

    def _summed(self, inputs: Any, state: Any, training: Any) -> Any:
        products = self._multiply(inputs, self.kernel, False) + self._multiply(state, self.recurrent_kernel, True)
        return products + tf.add(*tf.split(self.bias, 2))


layer_of_cell("ConvLSTM2D", ConvLSTM2DCell)
layer_of_cell("CuDNNGRU", _CuDNNGRUCell)
layer_of_cell("CuDNNLSTM", _CuDNNLSTMCell, unit_forget_bias=True)
