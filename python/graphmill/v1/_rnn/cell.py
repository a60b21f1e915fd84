"""RNNCell, the base of all cells, and what cells' authors share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.conversion import constant_value
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.layer import Layer
from graphmill.v1._rnn.names import CELL_INTERNALS, CORE_CELLS, export_in
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.store import Getter
from graphmill.v1._variables.variable import Variable


@export_in(*CORE_CELLS)
class LSTMStateTuple(NamedTuple):
    """An LSTM's state: its memory `c` and its last output `h`."""

    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        """The dtype of both parts."""
        if self.c.dtype != self.h.dtype:
            raise TypeError(f"An LSTM's state has one dtype, but c is {self.c.dtype!r} and h is {self.h.dtype!r}.")
        return self.c.dtype


def static_shape_of_size(size: Any) -> TensorShape:
    """Returns what is known of one leaf of a `state_size` or `output_size`: a number, a shape or a tensor."""
    if not isinstance(size, TensorOperators):
        return as_shape(size)
    extents = constant_value(tf.convert_to_tensor(size))
    return TensorShape(None if extents is None else extents.reshape(-1).tolist())


def _as_extents(size: Any) -> Any:
    if isinstance(size, TensorOperators):
        return tf.reshape(tf.cast(size, tf.int32), [-1])
    shape = as_shape(size)
    if not shape.is_fully_defined():
        raise ValueError(f"A zero state needs a known batch size and state size, but one is {size}. Use tf.shape.")
    return tf.constant(shape.as_list(), tf.int32)


def zero_state_tensors(state_size: Any, batch_size: Any, dtype: DTypeLike) -> Any:
    """Returns zeros of shape [batch_size] + size for each size in `state_size`, nested alike."""
    batch = _as_extents(batch_size)
    return nest.map_structure(lambda size: tf.zeros(tf.concat([batch, _as_extents(size)], 0), dtype), state_size)


def _has_attribute(cell: object, name: str) -> bool:
    # Asking the class first leaves properties unevaluated.
    return hasattr(type(cell), name) or hasattr(cell, name)


@export_in(*CELL_INTERNALS)
def assert_like_rnncell(cell_name: str, cell: Any) -> None:
    """Raises TypeError unless `cell` can be called, and has a state size, an output size and an initial state."""
    faults = [f"has no {name}" for name in ("output_size", "state_size") if not _has_attribute(cell, name)]
    if not _has_attribute(cell, "zero_state") and not _has_attribute(cell, "get_initial_state"):
        faults.append("has neither zero_state nor get_initial_state")
    if not callable(cell):
        faults.append("cannot be called")
    if isinstance(cell, type):
        faults = ["is a class, not an instance of one"]
    if faults:
        raise TypeError(f"{cell_name} must be an RNNCell, but {cell!r} {', '.join(faults)}.")


def known_depth(shape: Any, owner: str) -> int:
    """Returns the number of columns in a batch of vectors, which decides the size of some weights."""
    matrix = as_shape(shape)
    depth = matrix[1].value if matrix.ndims == 2 else None
    if depth is None:
        raise ValueError(f"{owner} needs inputs of shape [batch, depth] with a known depth, but got {matrix}.")
    return int(depth)


def linear(
    args: Tensor | Sequence[Tensor],
    output_size: int,
    bias: bool,
    bias_initializer: Any = None,
    kernel_initializer: Any = None,
) -> Any:
    """Joins matrices side by side, and maps them with the variables "kernel" and "bias" of the current scope."""
    parts = nest.flatten(args)
    if args is None or not parts:
        raise ValueError("A linear map needs at least one tensor in args.")
    depth = sum(known_depth(part.shape, "A linear map") for part in parts)
    dtype = parts[0].dtype.base_dtype
    kernel = tf.get_variable("kernel", [depth, output_size], dtype, kernel_initializer)
    product = tf.matmul(parts[0] if len(parts) == 1 else tf.concat(parts, 1), kernel)
    if not bias:
        return product
    offsets = tf.get_variable("bias", [output_size], dtype, bias_initializer or tf.zeros_initializer())
    return tf.nn.bias_add(product, offsets)


@export_in(*CORE_CELLS, "contrib.rnn.python.ops.core_rnn_cell")
class RNNCell(Layer):
    """One step of a recurrent network: `output, new_state = cell(inputs, state)`.

    A subclass defines `state_size` and `output_size`, and either `call` or `__call__`. Variables that `call` gets from
    `tf.get_variable` are made at the first step and shared by the later ones.
    """

    @property
    def state_size(self) -> Any:
        """The state's shape without the batch: a number, a TensorShape, or a nested tuple of those."""
        raise NotImplementedError(f"{type(self).__name__} does not define state_size.")

    @property
    def output_size(self) -> Any:
        """The output's shape without the batch: a number, a TensorShape, or a nested tuple of those."""
        raise NotImplementedError(f"{type(self).__name__} does not define output_size.")

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns one step's output and new state. At the first call, `scope` chooses the variable scope."""
        outer = tf.get_variable_scope() if scope is None else scope
        with tf.variable_scope(outer, custom_getter=self._keep_as_weight) as opened:
            return super().__call__(inputs, state, scope=None if scope is None else opened)

    def zero_state(self, batch_size: Any, dtype: DTypeLike) -> Any:
        """Returns a state of zeros."""
        with name_scope(f"{type(self).__name__}ZeroState"):
            return zero_state_tensors(self.state_size, batch_size, dtype)

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: DTypeLike | None = None) -> Any:
        """Returns the state to start from, for a batch like `inputs` or of this size and dtype."""
        if inputs is not None:
            batch = tf.convert_to_tensor(inputs, name="inputs")
            stated = TensorShape([None]) if batch_size is None else static_shape_of_size(batch_size)
            if not batch.shape[:1].is_compatible_with(stated):
                raise ValueError(f"batch_size is {batch_size}, but inputs has shape {batch.shape}.")
            if dtype is not None and batch.dtype.base_dtype != dtype:
                raise ValueError(f"dtype is {tf.as_dtype(dtype).name}, but inputs is {batch.dtype.base_dtype.name}.")
            batch_size, dtype = batch.shape[0].value or tf.shape(batch)[0], batch.dtype.base_dtype
        if batch_size is None or dtype is None:
            raise ValueError("get_initial_state needs either inputs, or both batch_size and dtype.")
        return self.zero_state(batch_size, dtype)

    def _keep_as_weight(self, getter: Getter, *args: Any, **kwargs: Any) -> Any:
        variable = getter(*args, **kwargs)
        if isinstance(variable, Variable):
            weights = self._trainable_weights if variable.trainable else self._non_trainable_weights
            if not any(variable is weight for weight in weights):
                weights.append(variable)
        return variable


@export_in("contrib.rnn", *CELL_INTERNALS)
class LayerRNNCell(RNNCell):
    """A cell that makes its variables in `build`, with `add_variable`, as other layers do."""

    def __call__(
        self, inputs: Any, state: Any, scope: str | VariableScope | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        """Returns one step's output and new state. At the first call, `scope` chooses the variable scope."""
        return Layer.__call__(self, inputs, state, *args, scope=scope, **kwargs)
