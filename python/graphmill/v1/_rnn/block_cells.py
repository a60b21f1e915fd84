"""Cells that TensorFlow runs as single kernels, or that share cuDNN's weights. Here the compiler fuses plain ops."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._layers.identifiers import ZEROS
from graphmill.v1._layers.layer import Layer
from graphmill.v1._rnn.cell import LSTMStateTuple
from graphmill.v1._rnn.cells import GRUCell, LSTMBase
from graphmill.v1._rnn.dynamic import dynamic_rnn
from graphmill.v1._rnn.names import export_in
from graphmill.v1._variables.store import Reuse


@export_in("contrib.rnn", "contrib.rnn.python.ops.lstm_ops")
class LSTMBlockCell(LSTMBase):
    """An LSTM whose variables are named like LSTMCell's. A `cell_clip` that is not positive sets no bound."""

    _PEEPHOLE_NAMES = ("w_i_diag", "w_f_diag", "w_o_diag")

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: DTypeLike | None = None,
        reuse: Reuse = None,
        name: str | None = "lstm_cell",
    ) -> None:
        super().__init__(num_units, None, reuse, name, dtype)
        self._forget_bias = forget_bias
        self._cell_clip = cell_clip if cell_clip is not None and cell_clip > 0 else None
        self._use_peepholes = use_peephole

    def _clipped(self, memory: Tensor) -> Any:
        if self._cell_clip is None:
            return memory
        # The gradient of TensorFlow's kernel passes the bound as if it were not there.
        return tf.stop_gradient(super()._clipped(memory)) + (memory - tf.stop_gradient(memory))


@export_in("contrib.rnn", "contrib.rnn.python.ops.lstm_ops")
class LSTMBlockFusedCell(Layer):
    """A layer that runs an LSTMBlockCell over whole sequences."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Reuse = None,
        dtype: DTypeLike | None = None,
        name: str | None = "lstm_fused_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype)
        self._cell = LSTMBlockCell(num_units, forget_bias, cell_clip, use_peephole, dtype, name=self.name)

    @property
    def num_units(self) -> int:
        """The size of the output."""
        return self._cell._num_units

    def call(
        self,
        inputs: Tensor,
        initial_state: Any = None,
        dtype: DTypeLike | None = None,
        sequence_length: TensorLike | None = None,
    ) -> tuple[Any, Any]:
        """Returns the outputs for inputs of shape [time, batch, depth], and the last state, as `dynamic_rnn` does."""
        self._cell._set_scope(tf.get_variable_scope())
        start = None if initial_state is None else LSTMStateTuple(*initial_state)
        lengths = None if sequence_length is None else tf.convert_to_tensor(sequence_length)
        outputs, state = dynamic_rnn(self._cell, inputs, lengths, start, dtype, time_major=True)
        if lengths is not None:
            for part in state:
                part.set_shape([lengths.shape[0], self.num_units])
        return outputs, state


@export_in("contrib.rnn", "contrib.rnn.python.ops.gru_ops")
class GRUBlockCell(GRUCell):
    """A GRU with variables named w_ru, b_ru, w_c and b_c. `cell_size` is the older name of `num_units`."""

    _WEIGHT_NAMES = ("w_ru", "b_ru", "w_c", "b_c")

    def __init__(
        self,
        num_units: int | None = None,
        cell_size: int | None = None,
        reuse: Reuse = None,
        name: str | None = "gru_cell",
    ) -> None:
        units = pick_alias("num_units", num_units, "cell_size", cell_size)
        if units is None:
            raise ValueError(f"{type(self).__name__} needs num_units.")
        super().__init__(units, reuse=reuse, name=name)


@export_in("contrib.rnn", "contrib.rnn.python.ops.gru_ops")
class GRUBlockCellV2(GRUBlockCell):
    """A GRUBlockCell whose variables are named like GRUCell's."""

    _WEIGHT_NAMES = GRUCell._WEIGHT_NAMES


@export_in("contrib.cudnn_rnn")
class CudnnCompatibleLSTMCell(LSTMBlockCell):
    """An LSTM that computes as cuDNN's does, with no bias added to the forget gate."""

    def __init__(self, num_units: int, reuse: Reuse = None) -> None:
        super().__init__(num_units, forget_bias=0.0, reuse=reuse, name="cudnn_compatible_lstm_cell")


@export_in("contrib.cudnn_rnn")
class CudnnCompatibleGRUCell(GRUCell):
    """A GRU that computes as cuDNN's does: the reset gate acts after the state has been projected."""

    def __init__(self, num_units: int, reuse: Reuse = None, kernel_initializer: Any = None) -> None:
        super().__init__(num_units, reuse=reuse, kernel_initializer=kernel_initializer)

    def _add_weights(self, input_depth: int) -> None:
        units = self._num_units
        self._add_gate_weights(input_depth + units)
        depths = {"candidate/input_projection": input_depth, "candidate/hidden_projection": units}
        self._candidate_kernels = [
            self.add_weight(f"{scope}/kernel", [depth, units], initializer=self._kernel_initializer)
            for scope, depth in depths.items()
        ]
        self._candidate_biases = [self.add_weight(f"{scope}/bias", [units], initializer=ZEROS) for scope in depths]

    def _candidate(self, inputs: Any, state: Any, reset: Tensor) -> Any:
        from_inputs, from_state = (
            tf.nn.bias_add(tf.matmul(values, kernel), bias)
            for values, kernel, bias in zip((inputs, state), self._candidate_kernels, self._candidate_biases)
        )
        return from_inputs + reset * from_state
