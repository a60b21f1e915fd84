"""The cells of recurrent layers: each takes one step's input and the states, and returns an output and new states."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.engine.layer import Layer, parameters_of
from graphmill.v1._keras.names import keras_export
from graphmill.v1._layers.layer import Layer as ScopedLayer


def zero_states(state_size: Any, batch_size: Any, dtype: Any) -> Any:
    """Returns zeros for each of the sizes."""
    return nest.map_structure(lambda size: tf.zeros([batch_size, *tf.TensorShape(size).as_list()], dtype), state_size)


def build_cell(cell: Any, shape: Any) -> None:
    """Makes a Keras cell's weights in the open name scope. Cells of tf.nn make theirs when they are called."""
    if isinstance(cell, Layer) and not cell.built:
        cell._dtype = cell.dtype or floatx()
        cell.build(shape)
        cell.built = True


def step_cell(cell: Any, inputs: Any, states: Any, **options: Any) -> tuple[Any, list[Any]]:
    """Takes one step from a flat list of states. The cell gets those options that it takes."""
    sizes = cell.state_size
    if isinstance(cell, ScopedLayer):
        output, new = cell(inputs, nest.pack_sequence_as(sizes, list(states)))
    else:
        taken = {key: value for key, value in options.items() if value is not None and key in parameters_of(cell.call)}
        is_nested = nest.is_nested(cell.state_size)
        output, new = cell.call(
            inputs, nest.pack_sequence_as(cell.state_size, states) if is_nested else states, **taken
        )
    return output, nest.flatten(new)


@keras_export("layers")
class AbstractRNNCell(Layer):
    """A subclass defines `state_size`, `build` and `call(inputs, states)`."""

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        """Returns zeros."""
        if inputs is not None:
            batch_size, dtype = tf.shape(inputs)[0], inputs.dtype
        return zero_states(self.state_size, batch_size, dtype)


@builtin_layer()
class StackedRNNCells(AbstractRNNCell):
    """Cells that act as one, each taking the output of the one before."""

    state_size = property(lambda self: tuple(cell.state_size for cell in self.cells))

    def __init__(self, cells: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cells = [LAYERS.deserialize(cell) if isinstance(cell, dict) else cell for cell in cells]

    @property
    def output_size(self) -> Any:
        """The last cell's."""
        return _output_size(self.cells[-1])

    def build(self, input_shape: Any) -> None:
        """Makes the cells' weights."""
        for cell in self.cells:
            build_cell(cell, input_shape)
            input_shape = self._shape_like(input_shape, [None, *tf.TensorShape(_output_size(cell)).as_list()])
        self.built = True

    @staticmethod
    def _shape_like(example: Any, sizes: list[Any]) -> Any:
        return tf.TensorShape(sizes) if isinstance(example, tf.TensorShape) else tuple(sizes)

    def call(self, inputs: Any, states: Any, constants: Any = None, training: Any = None) -> Any:
        """Takes one step."""
        new_states = []
        for cell, own in zip(self.cells, states):
            inputs, new = step_cell(cell, inputs, nest.flatten(own), constants=constants, training=training)
            new_states += new
        return inputs, nest.pack_sequence_as(self.state_size, new_states)


def _output_size(cell: Any) -> Any:
    return getattr(cell, "output_size", None) or nest.flatten(cell.state_size)[0]
