"""Cells that are made of other cells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._rnn.cell import RNNCell, assert_like_rnncell, linear
from graphmill.v1._rnn.names import CONTRIB_WRAPPERS, CORE_CELLS, export_in
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.store import Reuse

Activation = Callable[[Tensor], Tensor]


@export_in(*CORE_CELLS)
class MultiRNNCell(RNNCell):
    """A stack of cells, each fed the output of the one before. Its state is the tuple of theirs, or one matrix."""

    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not cells:
            raise ValueError("MultiRNNCell needs at least one cell.")
        if not nest.is_nested(cells):
            raise TypeError(f"cells must be a list or tuple of cells, but is {cells!r}.")
        if len({id(cell) for cell in cells}) < len(cells):
            tf.logging.warning(
                "MultiRNNCell was given one cell object several times, as `[cell] * n` does, so those layers share "
                "their weights. For separate weights, make a new cell for each layer."
            )
        if not state_is_tuple and any(nest.is_nested(cell.state_size) for cell in cells):
            sizes = [cell.state_size for cell in cells]
            raise ValueError(f"With state_is_tuple=False each cell's state must be one matrix, but they are {sizes}.")
        self._cells = cells
        self._state_is_tuple = state_is_tuple

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        yield from ((f"cell-{index}", cell) for index, cell in enumerate(self._cells))
        yield from super()._checkpoint_children()

    @property
    def state_size(self) -> Any:
        """The cells' state sizes, or their sum if the state is one matrix."""
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._state_is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        """That of the last cell."""
        return self._cells[-1].output_size

    def zero_state(self, batch_size: Any, dtype: DTypeLike) -> Any:
        """Returns the cells' zero states."""
        with name_scope(f"{type(self).__name__}ZeroState"):
            if self._state_is_tuple:
                return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
            return super().zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns the last cell's output, and the new states of all."""
        if not self._state_is_tuple:
            state = tf.split(state, [cell.state_size for cell in self._cells], axis=1)
        if not nest.is_nested(state):
            raise ValueError(f"The state must be a tuple with one item per cell, {len(self._cells)}, not {state!r}.")
        new_states = []
        for index, cell in enumerate(self._cells):
            with tf.variable_scope(f"cell_{index}"):
                inputs, new_state = cell(inputs, state[index])
            new_states.append(new_state)
        return inputs, tuple(new_states) if self._state_is_tuple else tf.concat(new_states, 1)


class CellWrapper(RNNCell):
    """A cell around one other, with the same state and output unless a subclass says otherwise."""

    def __init__(self, cell: Any, reuse: Reuse = None) -> None:
        super().__init__(_reuse=reuse)
        assert_like_rnncell("cell", cell)
        self._cell = cell

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        yield "cell", self._cell
        yield from super()._checkpoint_children()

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
        with name_scope(f"{type(self).__name__}ZeroState"):
            return self._cell.zero_state(batch_size, dtype)


def _add_like_shaped(inputs: Any, output: Any) -> Any:
    if not inputs.shape.is_compatible_with(output.shape):
        raise ValueError(
            f"ResidualWrapper adds a cell's input to its output, but their shapes are {inputs.shape} and "
            f"{output.shape}; the two must match."
        )
    return inputs + output


@export_in(*CORE_CELLS)
class ResidualWrapper(CellWrapper):
    """Adds a cell's inputs to its outputs, or combines them with `residual_fn(inputs, outputs)`."""

    def __init__(self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None) -> None:
        super().__init__(cell)
        self._residual_fn = residual_fn

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns one step's output and new state."""
        outputs, new_state = self._cell(inputs, state, scope=scope)
        if self._residual_fn is None:
            return nest.map_structure(_add_like_shaped, inputs, outputs), new_state
        return self._residual_fn(inputs, outputs), new_state


@export_in(*CORE_CELLS)
class DeviceWrapper(CellWrapper):
    """Builds a cell's ops under `tf.device(device)`."""

    def __init__(self, cell: Any, device: Any) -> None:
        super().__init__(cell)
        self._device = device

    def zero_state(self, batch_size: Any, dtype: DTypeLike) -> Any:
        """Returns the wrapped cell's zero state."""
        with tf.device(self._device):
            return super().zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns one step's output and new state."""
        with tf.device(self._device):
            return self._cell(inputs, state, scope=scope)


def require_positive(**sizes: int) -> None:
    """Raises ValueError for the first size that is not."""
    for name, size in sizes.items():
        if size < 1:
            raise ValueError(f"{name} must be at least 1, but is {size}.")


@export_in(*CONTRIB_WRAPPERS)
class OutputProjectionWrapper(CellWrapper):
    """Passes a cell's output through a dense layer."""

    def __init__(self, cell: Any, output_size: int, activation: Activation | None = None, reuse: Reuse = None) -> None:
        super().__init__(cell, reuse)
        require_positive(output_size=output_size)
        self._output_size = output_size
        self._activation = activation

    @property
    def output_size(self) -> Any:
        """The size of the projection."""
        return self._output_size

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        """Returns one step's output and new state."""
        output, new_state = self._cell(inputs, state)
        projected = linear(output, self._output_size, bias=True)
        return self._activation(projected) if self._activation else projected, new_state


@export_in(*CONTRIB_WRAPPERS)
class InputProjectionWrapper(CellWrapper):
    """Passes a cell's input through a dense layer. `input_size` has no effect: the inputs tell their size."""

    def __init__(
        self,
        cell: Any,
        num_proj: int,
        activation: Activation | None = None,
        input_size: int | None = None,
        reuse: Reuse = None,
    ) -> None:
        super().__init__(cell, reuse)
        self._num_proj = num_proj
        self._activation = activation

    def call(self, inputs: Any, state: Any) -> Any:
        """Returns one step's output and new state."""
        projected = linear(inputs, self._num_proj, bias=True)
        return self._cell(self._activation(projected) if self._activation else projected, state)


@export_in(*CONTRIB_WRAPPERS)
class EmbeddingWrapper(CellWrapper):
    """Feeds a cell the embeddings of integer inputs. By default they start uniform, with variance 1."""

    def __init__(
        self, cell: Any, embedding_classes: int, embedding_size: int, initializer: Any = None, reuse: Reuse = None
    ) -> None:
        super().__init__(cell, reuse)
        require_positive(embedding_classes=embedding_classes, embedding_size=embedding_size)
        self._embedding_classes = embedding_classes
        self._embedding_size = embedding_size
        self._initializer = initializer

    def call(self, inputs: Any, state: Any) -> Any:
        """Returns one step's output and new state."""
        initializer = self._initializer or tf.get_variable_scope().initializer
        table = tf.get_variable(
            "embedding",
            [self._embedding_classes, self._embedding_size],
            nest.flatten(state)[0].dtype,
            initializer or tf.random_uniform_initializer(-(3**0.5), 3**0.5),
        )
        return self._cell(tf.nn.embedding_lookup(table, tf.reshape(inputs, [-1])), state)


@export_in("contrib.rnn", "contrib.rnn.python.ops.rnn_cell")
class CompiledWrapper(CellWrapper):
    """Asks TensorFlow to compile a cell with XLA. graphmill compiles every cell, so this one computes as it is."""

    def __init__(self, cell: Any, compile_stateful: bool = False) -> None:
        super().__init__(cell)

    def __call__(self, inputs: Any, state: Any, scope: str | VariableScope | None = None) -> Any:
        """Returns the wrapped cell's output and new state."""
        return self._cell(inputs, state, scope=scope)
