"""The built-in cells: the simple one, the GRU and the LSTM."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.arithmetic import in_train_phase
from graphmill.v1._keras.backend.creation import dropout as drop
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.layers.cells import AbstractRNNCell
from graphmill.v1._layers.arguments import known_size


class GatedCell(AbstractRNNCell):
    """A cell with a kernel, a recurrent kernel and a bias, each of which holds `_GATES` parts side by side."""

    _GATES = 1
    implementation = 1
    _masks: dict[str, Any] | None = None  # While a layer loops over the cell: the dropout that all steps share.
    output_size = property(lambda self: self.units)
    state_size = property(lambda self: self.units)

    def build(self, input_shape: Any) -> None:
        """Makes the weights."""
        width = self._GATES * self.units
        self.kernel = self._add_configured_weight("kernel", [known_size(input_shape, -1, f"Layer {self.name}"), width])
        self.recurrent_kernel = self._add_configured_weight("recurrent_kernel", [self.units, width], "recurrent")
        self.bias = self._add_bias() if self.use_bias else None
        self.built = True

    def _add_bias(self) -> Any:
        return self._add_configured_weight("bias", [self._GATES * self.units])

    def _dropped(self, x: Any, kind: str, training: Any) -> list[Any]:
        """Returns `x` after dropout: once for all gates, or once for each."""
        rate = getattr(self, kind)
        if not 0 < rate < 1:
            return [x]
        masks = {} if self._masks is None else self._masks
        if kind not in masks:
            ones, count = tf.ones_like(x), self._GATES if self.implementation == 1 else 1
            masks[kind] = [in_train_phase(lambda: drop(ones, rate), ones, training) for _ in range(count)]
        return [x * mask for mask in masks[kind]]

    def _multiply(self, x: Any, kernel: Any, is_recurrent: bool) -> Any:
        return tf.matmul(x, kernel)

    def _project(self, xs: list[Any], kernel: Any, is_recurrent: bool = False) -> Any:
        if len(xs) == 1:
            return self._multiply(xs[0], kernel, is_recurrent)
        parts = zip(xs, tf.split(kernel, len(xs), -1))
        return tf.concat([self._multiply(x, part, is_recurrent) for x, part in parts], -1)

    def _summed(self, inputs: Any, state: Any, training: Any) -> Any:
        total = self._project(self._dropped(inputs, "dropout", training), self.kernel)
        total += self._project(self._dropped(state, "recurrent_dropout", training), self.recurrent_kernel, True)
        return total + self.bias if self.use_bias else total


@builtin_layer()
class SimpleRNNCell(GatedCell):
    """Computes `activation(inputs @ kernel + state @ recurrent_kernel + bias)`."""

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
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
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        """Takes one step."""
        output = self.activation(self._summed(inputs, nest.flatten(states)[0], training))
        return output, [output] if nest.is_nested(states) else output


@builtin_layer()
class GRUCell(GatedCell):
    """A gated recurrent unit (Cho et al., 2014). With `reset_after`, the reset gate acts after the product."""

    _GATES = 3

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        reset_after: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _add_bias(self) -> Any:
        return self._add_configured_weight("bias", [2, 3 * self.units]) if self.reset_after else super()._add_bias()

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        """Takes one step."""
        state, gated = nest.flatten(states)[0], 2 * self.units
        olds = self._dropped(state, "recurrent_dropout", training)
        given = self._project(self._dropped(inputs, "dropout", training), self.kernel)
        biases = [0.0, 0.0] if not self.use_bias else tf.unstack(tf.reshape(self.bias, [-1, 3 * self.units]))
        given += biases[0]
        if self.reset_after:
            remembered = self._project(olds, self.recurrent_kernel) + biases[1]
        else:
            remembered = self._project(olds[:2], self.recurrent_kernel[:, :gated])
        keep, reset = tf.split(self.recurrent_activation(given[:, :gated] + remembered[:, :gated]), 2, -1)
        if self.reset_after:
            recalled = reset * remembered[:, gated:]
        else:
            recalled = tf.matmul(reset * olds[-1], self.recurrent_kernel[:, gated:])
        output = keep * state + (1 - keep) * self.activation(given[:, gated:] + recalled)
        return output, [output] if nest.is_nested(states) else output


@builtin_layer()
class LSTMCell(GatedCell):
    """A long short-term memory (Hochreiter and Schmidhuber, 1997). Its states are the output and the memory."""

    _GATES = 4
    state_size = property(lambda self: [self.units, self.units])

    def __init__(
        self,
        units: int,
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
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _add_bias(self, repeats: int = 1) -> Any:
        def with_open_forget_gate(shape: Any, dtype: Any) -> Any:
            before, after = (
                self.bias_initializer((shape[0] - 3 * self.units,)),
                self.bias_initializer((2 * self.units,)),
            )
            return tf.cast(tf.concat([before, tf.ones(self.units, before.dtype), after], 0), dtype)

        initializer = with_open_forget_gate if self.unit_forget_bias else self.bias_initializer
        shape = [4 * repeats * self.units]
        return self.add_weight("bias", shape, None, initializer, self.bias_regularizer, constraint=self.bias_constraint)

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        """Takes one step."""
        admit, keep, candidate, emit = tf.split(self._summed(inputs, states[0], training), 4, -1)
        gate = self.recurrent_activation
        memory = gate(keep) * states[1] + gate(admit) * self.activation(candidate)
        output = gate(emit) * self.activation(memory)
        return output, [output, memory]
