"""The plain, GRU and LSTM cells. Subclasses in users' programs read their private attributes by these names."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.identifiers import ZEROS, FunctionOrName, as_activation, as_initializer
from graphmill.v1._layers.input_spec import InputSpec
from graphmill.v1._rnn.cell import LayerRNNCell, LSTMStateTuple, known_depth
from graphmill.v1._rnn.names import CORE_CELLS, export_in
from graphmill.v1._variables.store import Reuse


def joint_affine(inputs: Tensor, recurrent: Tensor, kernel: Any, bias: Any) -> Any:
    """Applies one kernel, whose first rows are for the inputs and whose last are for the recurrent values."""
    return tf.nn.bias_add(tf.matmul(tf.concat([inputs, recurrent], 1), kernel), bias)


def lstm_parts(state: Any) -> tuple[Any, Any]:
    """Returns c and h."""
    if isinstance(state, Tensor):
        raise TypeError(f"An LSTM's state is an LSTMStateTuple(c, h), but got the single tensor {state!r}.")
    memory, output = state
    return memory, output


class VectorCell(LayerRNNCell):
    """A cell of `num_units` units over batches of vectors. By default its state is its output."""

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName,
        reuse: Reuse,
        name: str | None,
        dtype: DTypeLike | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype, **kwargs)
        self._require_inexact()
        self.input_spec = InputSpec(ndim=2)
        self._num_units = num_units
        self._activation = (as_activation(activation) or tf.identity) if activation else tf.tanh

    @property
    def state_size(self) -> Any:
        """The number of units."""
        return self._num_units

    @property
    def output_size(self) -> Any:
        """The number of units."""
        return self._num_units

    def build(self, inputs_shape: Any) -> None:
        """Makes the variables for inputs of this shape."""
        self._require_inexact()
        depth = known_depth(inputs_shape, type(self).__name__)
        self._add_weights(depth)
        self.input_spec = InputSpec(ndim=2, axes={1: depth})
        self.built = True

    def _add_weights(self, input_depth: int) -> None:
        raise NotImplementedError

    def _require_inexact(self) -> None:
        if self.dtype is not None and not (tf.as_dtype(self.dtype).is_floating or tf.as_dtype(self.dtype).is_complex):
            raise ValueError(f"{type(self).__name__} computes in floating point, not in {self.dtype}. Use tf.cast.")


@export_in(*CORE_CELLS)
class BasicRNNCell(VectorCell):
    """output = new_state = activation([inputs, state] @ kernel + bias), with tanh by default."""

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)

    def _add_weights(self, input_depth: int) -> None:
        self._kernel = self.add_weight("kernel", [input_depth + self._num_units, self._num_units])
        self._bias = self.add_weight("bias", [self._num_units], initializer=ZEROS)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        output = self._activation(joint_affine(inputs, state, self._kernel, self._bias))
        return output, output


@export_in(*CORE_CELLS)
class GRUCell(VectorCell):
    """The gated recurrent unit (Cho et al., 2014). By default the gates' biases start at 1."""

    _WEIGHT_NAMES = ("gates/kernel", "gates/bias", "candidate/kernel", "candidate/bias")

    def __init__(
        self,
        num_units: int,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._kernel_initializer = as_initializer(kernel_initializer)
        self._bias_initializer = as_initializer(bias_initializer)

    def _add_weights(self, input_depth: int) -> None:
        rows, units = input_depth + self._num_units, self._num_units
        self._add_gate_weights(rows)
        kernel, bias = self._WEIGHT_NAMES[2:]
        self._candidate_kernel = self.add_weight(kernel, [rows, units], initializer=self._kernel_initializer)
        self._candidate_bias = self.add_weight(bias, [units], initializer=self._bias_initializer or ZEROS)

    def _add_gate_weights(self, rows: int) -> None:
        kernel, bias = self._WEIGHT_NAMES[:2]
        columns = 2 * self._num_units
        self._gate_kernel = self.add_weight(kernel, [rows, columns], initializer=self._kernel_initializer)
        self._gate_bias = self.add_weight(bias, [columns], initializer=self._bias_initializer or tf.ones_initializer())

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        gates = tf.sigmoid(joint_affine(inputs, state, self._gate_kernel, self._gate_bias))
        reset, update = tf.split(gates, 2, axis=1)
        candidate = self._activation(self._candidate(inputs, state, reset))
        output = update * state + (1 - update) * candidate
        return output, output

    def _candidate(self, inputs: Any, state: Any, reset: Tensor) -> Any:
        return joint_affine(inputs, reset * state, self._candidate_kernel, self._candidate_bias)


class LSTMBase(VectorCell):
    """What the LSTMs share. The kernel's columns are the input gate, the candidate, the forget and the output gate."""

    _forget_bias: float
    _state_is_tuple = True
    _use_peepholes = False
    _cell_clip: float | None = None
    _initializer: Any = None
    _num_unit_shards: int | None = None
    _PEEPHOLE_NAMES = ("w_f_diag", "w_i_diag", "w_o_diag")
    _w_f_diag: Any
    _w_i_diag: Any
    _w_o_diag: Any

    @property
    def state_size(self) -> Any:
        """The sizes of c and h, or their sum if the state is one matrix."""
        sizes = LSTMStateTuple(self._num_units, self.output_size)
        return sizes if self._state_is_tuple else sum(sizes)

    def _add_kernel(self, name: str, shape: list[int], shards: int | None) -> Any:
        partitioner = None if shards is None else tf.fixed_size_partitioner(shards)
        return self.add_weight(name, shape, initializer=self._initializer, partitioner=partitioner)

    def _add_weights(self, input_depth: int) -> None:
        units = self._num_units
        self._kernel = self._add_kernel("kernel", [input_depth + self.output_size, 4 * units], self._num_unit_shards)
        self._bias = self.add_weight("bias", [4 * units], initializer=ZEROS)
        if self._use_peepholes:
            for name in self._PEEPHOLE_NAMES:
                setattr(self, f"_{name}", self.add_weight(name, [units], initializer=self._initializer))

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        parts = state if self._state_is_tuple else tf.split(state, [self._num_units, self.output_size], axis=1)
        memory, output = lstm_parts(parts)
        gates = joint_affine(inputs, output, self._kernel, self._bias)
        admit, candidate, retain, reveal = tf.split(gates, 4, axis=1)
        retain += self._forget_bias
        if self._use_peepholes:
            retain += self._w_f_diag * memory
            admit += self._w_i_diag * memory
        memory = self._clipped(tf.sigmoid(retain) * memory + tf.sigmoid(admit) * self._activation(candidate))
        if self._use_peepholes:
            reveal += self._w_o_diag * memory
        output = self._projected(tf.sigmoid(reveal) * self._activation(memory))
        return output, LSTMStateTuple(memory, output) if self._state_is_tuple else tf.concat([memory, output], 1)

    def _clipped(self, memory: Tensor) -> Any:
        return memory if self._cell_clip is None else tf.clip_by_value(memory, -self._cell_clip, self._cell_clip)

    def _projected(self, output: Tensor) -> Any:
        return output


@export_in(*CORE_CELLS)
class BasicLSTMCell(LSTMBase):
    """A long short-term memory. `forget_bias` is added to the forget gate, so that it starts by remembering."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._forget_bias = forget_bias
        self._state_is_tuple = state_is_tuple


@export_in(*CORE_CELLS)
class LSTMCell(LSTMBase):
    """An LSTM with optional peepholes, a bound on its memory, and a projection of its output (Sak et al., 2014)."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int | None = None,
        num_proj_shards: int | None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: FunctionOrName = None,
        reuse: Reuse = None,
        name: str | None = None,
        dtype: DTypeLike | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._num_unit_shards = num_unit_shards
        self._num_proj_shards = num_proj_shards
        self._use_peepholes = use_peepholes
        self._cell_clip = cell_clip
        self._initializer = as_initializer(initializer)
        self._num_proj = num_proj
        self._proj_clip = proj_clip
        self._forget_bias = forget_bias
        self._state_is_tuple = state_is_tuple

    @property
    def output_size(self) -> Any:
        """The size of the projection if there is one, or else the number of units."""
        return self._num_proj or self._num_units

    def _add_weights(self, input_depth: int) -> None:
        super()._add_weights(input_depth)
        if self._num_proj:
            shape = [self._num_units, self._num_proj]
            self._proj_kernel = self._add_kernel("projection/kernel", shape, self._num_proj_shards)

    def _projected(self, output: Tensor) -> Any:
        if not self._num_proj:
            return output
        projected = tf.matmul(output, self._proj_kernel)
        return projected if self._proj_clip is None else tf.clip_by_value(projected, -self._proj_clip, self._proj_clip)
