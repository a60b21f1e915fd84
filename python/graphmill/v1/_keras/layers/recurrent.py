"""The layer that runs a cell over sequences, and the built-in layers that bring their own cell."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.creation import zeros
from graphmill.v1._keras.backend.recurrence import rnn
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.engine.layer import Layer
from graphmill.v1._keras.engine.weights import assign_weights
from graphmill.v1._keras.layers.cells import StackedRNNCells, build_cell, step_cell, zero_states
from graphmill.v1._keras.layers.gated_cells import GatedCell, GRUCell, LSTMCell, SimpleRNNCell
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._layers.base import held_in

_LOOP_OPTIONS = ("return_sequences", "return_state", "go_backwards", "stateful", "unroll", "time_major")


def with_extra_inputs(layer: Any, inputs: Any, initial_state: Any, constants: Any) -> Any:
    """Returns [sequences, *states, *constants], which is how configs list what a recurrent layer was called with."""
    if constants is not None:
        layer._num_constants = len(nest.flatten(constants))
    extras = [x for given in (initial_state, constants) if given is not None for x in nest.flatten(given)]
    return [inputs, *extras] if extras else inputs


def split_inputs(layer: Any, inputs: Any, initial_state: Any, constants: Any) -> tuple[Any, Any, Any]:
    """Undoes `with_extra_inputs`."""
    if not isinstance(inputs, list):
        return inputs, initial_state, constants
    end = len(inputs) - layer._num_constants
    return inputs[0], inputs[1:end] or initial_state, inputs[end:] or constants


@builtin_layer()
class RNN(Layer):
    """Runs a cell, or a stack of them, over [batch, time, ...]. A `stateful` one starts where the last batch ended."""

    _CONFIG_ARGUMENTS = ("cell", *_LOOP_OPTIONS)
    _num_constants = 0

    def __init__(
        self,
        cell: Any,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        time_major: bool = False,
        zero_output_for_mask: bool = False,
        **kwargs: Any,
    ) -> None:
        cell = StackedRNNCells(cell) if isinstance(cell, (list, tuple)) else cell
        cell = LAYERS.deserialize(cell) if isinstance(cell, dict) else cell
        if not hasattr(type(cell), "state_size") and not hasattr(cell, "state_size"):
            raise ValueError(f"A cell needs a `state_size` and a `call`, which {cell!r} lacks.")
        self._num_constants = kwargs.pop("num_constants", 0)
        if kwargs.get("input_dim") or kwargs.get("input_length"):
            kwargs.setdefault("input_shape", (kwargs.get("input_length"), kwargs.get("input_dim")))
        super().__init__(**{key: value for key, value in kwargs.items() if key not in ("input_dim", "input_length")})
        self._keep(locals())
        self.states: Any = [None]

    def __call__(self, inputs: Any, initial_state: Any = None, constants: Any = None, **kwargs: Any) -> Any:
        """Returns the last output or all, followed by the last states if `return_state` is set."""
        return super().__call__(with_extra_inputs(self, inputs, initial_state, constants), **kwargs)

    def build(self, input_shape: Any) -> None:
        """Makes the cell's weights, and the variables of the states if the layer is stateful."""
        is_list = isinstance(input_shape, list) and not isinstance(input_shape[-1], (int, type(None)))
        shape, _, constant_shapes = split_inputs(self, input_shape if is_list else tuple(input_shape), None, None)
        sizes = tf.TensorShape(shape).as_list()
        if len(sizes) < 3:
            raise ValueError(
                f"Input 0 of layer {self.name} is incompatible with the layer: it must be [batch, time, features], "
                f"but has shape {tuple(sizes)}. If a recurrent layer made it, give that return_sequences=True."
            )
        del sizes[0 if self.time_major else 1]
        step_shape = tuple(sizes) if is_standalone() else tf.TensorShape(sizes)
        if isinstance(self.cell, Layer):
            self.cell._dtype = self.cell.dtype or self.dtype
        build_cell(self.cell, [step_shape, *constant_shapes] if constant_shapes and is_standalone() else step_shape)
        state_sizes = nest.flatten(self.cell.state_size)
        if self.stateful and sizes[0] is None:
            raise ValueError(f"The stateful layer {self.name} needs to know its batch size. Give a batch_input_shape.")
        with tf.init_scope():
            shapes = [[sizes[0], *tf.TensorShape(size).as_list()] for size in state_sizes]
            self.states = [zeros(shape, self.dtype or floatx()) if self.stateful else None for shape in shapes]
        self.built = True

    def get_initial_state(self, inputs: Any) -> list[Any]:
        """Returns the cell's initial states for a batch of sequences."""
        if hasattr(self.cell, "states_for"):
            return list(self.cell.states_for(inputs))
        batch_size = tf.shape(inputs)[int(self.time_major)]
        if hasattr(self.cell, "get_initial_state"):
            return nest.flatten(self.cell.get_initial_state(inputs=None, batch_size=batch_size, dtype=inputs.dtype))
        return nest.flatten(zero_states(self.cell.state_size, batch_size, inputs.dtype))

    def call(
        self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        """Returns the layer's output."""
        inputs, states, constants = split_inputs(self, inputs, initial_state, constants)
        if states is None:
            states = list(map(tf.identity, self.states)) if self.stateful else self.get_initial_state(inputs)
        if len(nest.flatten(states)) != len(self.states):
            raise ValueError(f"Layer {self.name} has {len(self.states)} states, but got {len(nest.flatten(states))}.")

        def step(x: Any, old: Any) -> Any:
            return step_cell(self.cell, x, list(old), training=training, constants=constants)

        cells = [layer for layer in self._all_layers() if isinstance(layer, GatedCell)]
        try:
            for cell in cells:
                cell._masks = {}
            last, outputs, states = rnn(
                step,
                inputs,
                nest.flatten(states),
                self.go_backwards,
                nest.flatten(mask)[0],
                unroll=self.unroll,
                time_major=self.time_major,
                zero_output_for_mask=self.zero_output_for_mask,
            )
        finally:
            for cell in cells:
                cell._masks = None
        if self.stateful:
            self.add_update(list(zip(self.states, states)))
        output = outputs if self.return_sequences else last
        return [output, *states] if self.return_state else output

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Only a sequence of outputs has a mask."""
        output_mask = nest.flatten(mask)[0] if self.return_sequences else None
        return [output_mask, *[None] * len(self.states)] if self.return_state else output_mask

    def reset_states(self, states: Any = None) -> None:
        """Sets a stateful layer's states to these arrays, or to zero."""
        if not self.stateful:
            raise AttributeError(f"Layer {self.name} is not stateful.")
        arrays = [np.zeros(state.shape.as_list()) for state in self.states] if states is None else nest.flatten(states)
        assign_weights(f"The state of layer {self.name}", self.states, arrays)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer."""
        config = super().get_config()
        if is_standalone() and not self.time_major:
            del config["time_major"]
        return config | ({"num_constants": self._num_constants} if self._num_constants else {})

    def _parts(self) -> Any:
        return held_in([value for name, value in vars(self).items() if name != "states"])

    def _checkpoint_children(self) -> Any:
        return ((name, value) for name, value in super()._checkpoint_children() if name != "states")


def _attribute_of_cell(name: str) -> property:
    return property(lambda layer: getattr(layer.cell, name))


def layer_of_cell(name: str, cell_class: Any, **more_defaults: Any) -> None:
    """Publishes a layer that takes a cell's arguments and RNN's, and whose attributes include the cell's."""
    first, *parameters, last = inspect.signature(cell_class.__init__).parameters.values()
    parameters += [inspect.Parameter(key, first.KEYWORD_ONLY, default=value) for key, value in more_defaults.items()]
    options = [each.name for each in parameters]

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        given = {**dict(zip(options, args)), **kwargs}
        cell = cell_class(**{key: given.pop(key) for key in options}, dtype=given.get("dtype"))
        given.pop("implementation", None)  # Old configs give it to every layer.
        RNN.__init__(self, cell, **given)

    vars(__init__)["__signature__"] = inspect.Signature([first, *parameters, last])
    members: dict[str, Any] = {option: _attribute_of_cell(option) for option in options}
    members["_CONFIG_ARGUMENTS"] = (*_LOOP_OPTIONS, *options, "activity_regularizer")
    builtin_layer()(type(name, (RNN,), {**members, "__init__": __init__, "__doc__": cell_class.__doc__}))


layer_of_cell("SimpleRNN", SimpleRNNCell)
layer_of_cell("GRU", GRUCell)
layer_of_cell("LSTM", LSTMCell)
