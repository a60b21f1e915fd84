"""The layers that apply another: at each step of a sequence, or in both directions."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._keras.engine.builtin import builtin_layer
from graphmill.v1._keras.engine.configs import LAYERS
from graphmill.v1._keras.engine.layer import Layer, parameters_of
from graphmill.v1._keras.layers.recurrent import split_inputs, with_extra_inputs
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._keras.serialization import serialize_keras_object
from graphmill.v1._layers.arguments import sizes_of
from graphmill.v1._layers.base import held_in

_MERGES: dict[str | None, Any] = {
    "concat": lambda a, b: tf.concat([a, b], -1),
    "sum": tf.add,
    "mul": tf.multiply,
    "ave": lambda a, b: (a + b) / 2,
    None: lambda a, b: [a, b],
}


def _as_layer(layer: Any) -> Any:
    return LAYERS.deserialize(layer) if isinstance(layer, dict) else layer


@builtin_layer()
class Wrapper(Layer):
    """The base of layers that hold another as `layer`."""

    def __init__(self, layer: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.layer = _as_layer(layer)

    def build(self, input_shape: Any = None) -> None:
        """Makes the inner layer's weights, if it is given the shape of that layer's input."""
        if input_shape is not None and not self.layer.built:
            self.layer.build(input_shape)
            self.layer.built = True
        self.built = True


@builtin_layer()
class TimeDistributed(Wrapper):
    """Applies a layer to each step of [batch, time, ...]."""

    supports_masking = True
    _SUMS_ACTIVITY = True

    def build(self, input_shape: Any = None) -> None:
        """Makes the inner layer's weights."""
        sizes = tf.TensorShape(input_shape).as_list()
        if len(sizes) < 3:
            raise ValueError(f"Layer {self.name} needs [batch, time, ...], but its input has shape {tuple(sizes)}.")
        self.layer._dtype = self.layer.dtype or self.dtype
        super().build(type(input_shape)([None, *sizes[2:]]))

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        """Returns the layer's output."""
        batch, time, *_ = sizes_of(inputs)

        def fold(x: Any) -> Any:
            return tf.reshape(x, [-1, *sizes_of(x)[2:]])

        def unfold(x: Any) -> Any:
            return tf.reshape(x, [batch, time, *sizes_of(x)[1:]])

        steps = fold(inputs)
        if mask is not None and mask.shape.ndims > 2:
            steps._keras_mask = fold(mask)
        takes_training = training is not None and "training" in parameters_of(self.layer.call)
        folded = self.layer(steps, **({"training": training} if takes_training else {}))
        inner_mask = getattr(folded, "_keras_mask", None)
        self._output_mask = mask if mask is not None and mask.shape.ndims == 2 else None
        if inner_mask is not None:
            self._output_mask = unfold(inner_mask)
        elif mask is not None and mask.shape.ndims > 2:
            self._output_mask = tf.reduce_any(mask, list(range(2, mask.shape.ndims)))
        return nest.map_structure(unfold, folded)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns the inner layer's mask in the latest call, or else that of the steps."""
        return getattr(self, "_output_mask", mask)


@builtin_layer()
class Bidirectional(Wrapper):
    """Runs a recurrent layer forwards and a twin backwards. `merge_mode` is "concat", "sum", "mul", "ave" or None."""

    _CONFIG_ARGUMENTS = ("layer", "merge_mode")
    _num_constants = 0

    def __init__(
        self,
        layer: Any,
        merge_mode: str | None = "concat",
        weights: Any = None,
        backward_layer: Any = None,
        **kwargs: Any,
    ) -> None:
        if merge_mode not in _MERGES:
            raise ValueError(f"Invalid merge mode: {merge_mode!r}. Choose from {list(_MERGES)}.")
        self._num_constants = kwargs.pop("num_constants", 0)
        super().__init__(layer, weights=weights, **kwargs)
        config = self.layer.get_config()
        twin_config = {**config, "go_backwards": not config["go_backwards"]}
        self._backward_config = backward_layer and serialize_keras_object(backward_layer)
        self.forward_layer = type(self.layer).from_config(config)
        self.backward_layer = _as_layer(backward_layer) or type(self.layer).from_config(twin_config)
        self.merge_mode, self.stateful = merge_mode, self.layer.stateful
        self.return_sequences, self.return_state = self.layer.return_sequences, self.layer.return_state
        for direction, twin in (("forward", self.forward_layer), ("backward", self.backward_layer)):
            twin.name = f"{direction}_{twin.name}"
            twin.zero_output_for_mask = self.return_sequences and not is_standalone()

    def __call__(self, inputs: Any, initial_state: Any = None, constants: Any = None, **kwargs: Any) -> Any:
        """Returns the merged outputs. `initial_state` lists the forward states, and then the backward ones."""
        return super().__call__(with_extra_inputs(self, inputs, initial_state, constants), **kwargs)

    def build(self, input_shape: Any = None) -> None:
        """Makes the weights of both directions."""
        for twin in (self.forward_layer, self.backward_layer):
            twin._num_constants, twin._dtype = self._num_constants, twin.dtype or self.dtype
            with tf.name_scope(twin.name):
                twin.build(input_shape)
        self.built = True

    def call(
        self, inputs: Any, training: Any = None, mask: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        """Returns the layer's output."""
        inputs, states, constants = split_inputs(self, inputs, initial_state, constants)
        half, options = len(states or ()) // 2, {"training": training, "mask": nest.flatten(mask)[0]}
        forward, *forward_states = as_list(self.forward_layer(inputs, states and states[:half], constants, **options))
        backward, *backward_states = as_list(
            self.backward_layer(inputs, states and states[half:], constants, **options)
        )
        if self.return_sequences:
            backward = tf.reverse(backward, [0 if self.layer.time_major else 1])
        output = _MERGES[self.merge_mode](forward, backward)
        return [*as_list(output), *forward_states, *backward_states] if self.return_state else output

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Only sequences of outputs have masks."""
        masks = [nest.flatten(mask)[0] if self.return_sequences else None] * (1 if self.merge_mode else 2)
        masks += [None] * (2 * len(self.forward_layer.states)) if self.return_state else []
        return masks if len(masks) > 1 else masks[0]

    def reset_states(self) -> None:
        """Zeroes the states of both directions."""
        self.forward_layer.reset_states()
        self.backward_layer.reset_states()

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer."""
        extras = {"backward_layer": self._backward_config, "num_constants": self._num_constants}
        return super().get_config() | {key: value for key, value in extras.items() if value}

    def _parts(self) -> Any:
        return held_in([value for name, value in vars(self).items() if name != "layer"])
