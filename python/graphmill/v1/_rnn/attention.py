"""AttentionCellWrapper."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._rnn.cell import RNNCell, assert_like_rnncell, known_depth, linear
from graphmill.v1._rnn.names import CONTRIB_CELLS, export_in
from graphmill.v1._rnn.wrappers import require_positive
from graphmill.v1._variables.store import Reuse


@export_in(*CONTRIB_CELLS)
class AttentionCellWrapper(RNNCell):
    """Lets a cell attend to the last `attn_length` outputs (Cheng et al., 2016).

    The state is the cell's own, the last result of attention, and the window of outputs, flattened.
    """

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: int | None = None,
        attn_vec_size: int | None = None,
        input_size: int | None = None,
        state_is_tuple: bool = True,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        require_positive(attn_length=attn_length)
        if not state_is_tuple and nest.is_nested(cell.state_size):
            raise ValueError(f"With state_is_tuple=False the cell's state must be one matrix, not {cell.state_size}.")
        self._cell = cell
        self._attn_length = attn_length
        self._attn_size = cell.output_size if attn_size is None else attn_size
        self._attn_vec_size = self._attn_size if attn_vec_size is None else attn_vec_size
        self._input_size = input_size
        self._state_is_tuple = state_is_tuple

    @property
    def state_size(self) -> Any:
        """The sizes of the state's three parts, or their sum if it is one matrix."""
        return self._part_sizes() if self._state_is_tuple else sum(self._part_sizes())

    @property
    def output_size(self) -> Any:
        """`attn_size`, which is the cell's output size by default."""
        return self._attn_size

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        cell_state, context, window = state if self._state_is_tuple else tf.split(state, self._part_sizes(), axis=1)
        depth = self._input_size or known_depth(inputs.shape, type(self).__name__)
        cell_output, cell_state = self._cell(linear([inputs, context], depth, bias=True), cell_state)
        with tf.variable_scope("attention"):
            context = self._attend(nest.flatten(cell_state), window)
        with tf.variable_scope("attn_output_projection"):
            output = linear([cell_output, context], self._attn_size, bias=True)
        new_state = cell_state, context, tf.concat([window[:, self._attn_size :], output], 1)
        return output, new_state if self._state_is_tuple else tf.concat(new_state, 1)

    def _part_sizes(self) -> tuple[Any, int, int]:
        return self._cell.state_size, self._attn_size, self._attn_size * self._attn_length

    def _attend(self, query: list[Tensor], window: Tensor) -> Any:
        length, size, key_size = self._attn_length, self._attn_size, self._attn_vec_size
        key_kernel = tf.get_variable("attn_w", [1, 1, size, key_size], window.dtype)
        score_weights = tf.get_variable("attn_v", [key_size], window.dtype)
        keys = tf.matmul(tf.reshape(window, [-1, size]), tf.reshape(key_kernel, [size, key_size]))
        matches = tf.reshape(keys, [-1, length, key_size]) + tf.expand_dims(linear(query, key_size, bias=True), 1)
        shares = tf.nn.softmax(tf.reduce_sum(score_weights * tf.tanh(matches), 2))
        return tf.reduce_sum(tf.expand_dims(shares, 2) * tf.reshape(window, [-1, length, size]), 1)
