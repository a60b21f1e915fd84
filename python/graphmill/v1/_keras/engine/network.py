"""A layer that is made of layers: either a graph of their calls, or a subclass that calls them itself."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.session import batch_get_value
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine import configs
from graphmill.v1._keras.engine.calls import Effect, Node, inside, nodes_of, record_effect, tensors_in
from graphmill.v1._keras.engine.inputs import InputLayer
from graphmill.v1._keras.engine.layer import Layer, map_shapes
from graphmill.v1._keras.engine.summary import print_summary
from graphmill.v1._keras.engine.topology import Topology, comes_from_a_layer, node_behind, replay
from graphmill.v1._keras.engine.weights import assign_weights
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.serialization import CustomObjectScope
from graphmill.v1._layers.base import held_in, without_repeats


def _distinct_names(tensors: Iterable[Any]) -> list[str]:
    uses: collections.Counter[str] = collections.Counter()
    names = []
    for tensor in tensors:
        name = tensor._keras_history.layer.name
        names.append(f"{name}_{uses[name]}" if uses[name] else name)
        uses[name] += 1
    return names


@keras_export("models", "Container")
class Network(Layer):
    """Takes `inputs` and `outputs`, or neither if a subclass defines `call`."""

    _is_being_called = False

    def __init__(self, inputs: Any = None, outputs: Any = None, name: str | None = None, **kwargs: Any) -> None:
        inputs, outputs = kwargs.pop("input", inputs), kwargs.pop("output", outputs)  # Keras 1's names.
        super().__init__(name=name, **kwargs)
        self._layers: list[Any] = []
        self._topology: Topology | None = None
        self._own_call: Node | None = None  # Leads from the model's own inputs to its outputs.
        self.inputs: Any = None
        self.outputs: Any = None
        if (inputs is None) != (outputs is None):
            raise ValueError("A model needs both `inputs` and `outputs`, or neither if it defines `call`.")
        if inputs is not None:
            self._connect(inputs, outputs)

    def _connect(self, inputs: Any, outputs: Any) -> None:
        self.inputs, self.outputs = nest.flatten(inputs), nest.flatten(outputs)
        for tensor in self.inputs:
            if not isinstance(getattr(tensor, "_keras_history", [None])[0], InputLayer):
                raise ValueError(f"Input tensors to a model must come from keras.Input, but it got {tensor!r}.")
        for tensor in self.outputs:
            if not tensors_in(tensor) or node_behind(tensor) is None:
                raise ValueError(f"Output tensors to a model must be computed from its inputs, but it got {tensor!r}.")
        self._topology = Topology(self.inputs, self.outputs)
        self._layers = self._topology.layers
        for name, count in collections.Counter(layer.name for layer in self._layers).items():
            if count > 1:
                raise ValueError(f'The name "{name}" is used {count} times in the model. Each layer needs its own.')
        self.input_names, self.output_names = _distinct_names(self.inputs), _distinct_names(self.outputs)
        call = Node(self, inputs)
        call.outputs = self.outputs[0] if isinstance(outputs, list) and len(outputs) == 1 else outputs
        call.effects = [effect for node in self._topology.nodes for effect in node.effects]
        nodes_of(self)[: 0 if self._own_call is None else 1] = [call]
        self._own_call, self.built = call, True

    @property
    def layers(self) -> list[Any]:
        """The layers, from the inputs to the outputs, or else in the order of the attributes that hold them."""
        if self._topology is None:
            return self._nested_layers()
        return self._layers if is_standalone() else list(self._layers)  # Standalone programs pop from it.

    @property
    def weights(self) -> list[Any]:
        """All variables, layer by layer."""
        return super().weights if is_standalone() else self._weights_by_layer()

    variables = weights

    @property
    def stateful(self) -> bool:
        """Whether a layer carries its state from one batch to the next."""
        return any(getattr(layer, "stateful", False) for layer in self.layers)

    @property
    def losses(self) -> list[Any]:
        """The penalties on weights, and those that calls of this model have added."""
        return [effect.value for effect in self._effects_with(nodes_of(self)) if effect.kind == "loss"]

    @property
    def updates(self) -> list[Any]:
        """The ops that keep the layers' state up to date in calls of this model."""
        return [effect.value for effect in self._effects_with(nodes_of(self)) if effect.kind == "update"]

    @property
    def state_updates(self) -> list[Any]:
        """The updates of stateful RNNs, which run in prediction too."""
        effects = self._effects_with(nodes_of(self))
        return [effect.value for effect in effects if effect.kind == "update" and effect.owners[-1].stateful]

    def _effects_with(self, calls: Iterable[Node]) -> list[Effect]:
        """Returns what holds for these calls of the model."""
        effects = [*self._effects_of_no_call(), *(effect for call in calls for effect in call.effects)]
        # A nested model's own effects belong to its own inputs. A call of it has repeated them on ours.
        repeated = [effect for layer in self._all_layers() if layer is not self for effect in _ends_of(layer)]
        effects = [
            Effect(each.kind, each.value, [self, *each.owners])
            for each in without_repeats(effects)
            if each not in repeated
        ]
        return [effect for effect in effects if effect.is_active()]

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        """Returns the layer with this name, or at this position."""
        layers = self.layers
        found = layers[index:][:1] if index is not None else [layer for layer in layers if layer.name == name]
        if not found:
            wanted = name if index is None else index
            raise ValueError(f"No such layer: {wanted}. The model has {[layer.name for layer in layers]}.")
        return found[0]

    def get_weights(self) -> list[Any]:
        """Returns the weights' values, layer by layer."""
        return batch_get_value(self._weights_by_layer())

    def set_weights(self, weights: Any) -> None:
        """Sets the weights from arrays like those of `get_weights`."""
        assign_weights(f"Model {self.name}", self._weights_by_layer(), weights)

    def _weights_by_layer(self) -> list[Any]:
        return without_repeats(
            [weight for layer in self._nested_layers() for weight in layer.weights] + super().weights
        )

    def reset_states(self) -> None:
        """Zeroes the states of stateful RNNs."""
        for layer in self.layers:
            if getattr(layer, "stateful", False):
                layer.reset_states()

    def build(self, input_shape: Any) -> None:
        """Makes the weights of a subclassed model for inputs of this shape."""
        if self._topology is None and not self._is_being_called:
            with inside([Node(self, None)]):
                self.call(map_shapes(lambda shape: tf.placeholder(floatx(), shape), input_shape))
        self.built = True

    def _build_once(self, inputs: Any) -> None:
        self._is_being_called = True  # The call that follows will build the layers.
        try:
            super()._build_once(inputs)
        finally:
            self._is_being_called = False

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        """Calls the layers on other inputs."""
        if self._topology is None or self._own_call is None:
            raise NotImplementedError(f"{type(self).__name__} has no `inputs` and `outputs`, so it must define `call`.")
        by_name = isinstance(inputs, dict) and not isinstance(self._own_call.inputs, dict)
        given = [inputs[name] for name in self.input_names] if by_name else nest.flatten(inputs)
        if len(given) != len(self.inputs):
            raise ValueError(f"Model {self.name} takes {len(self.inputs)} inputs, but got {len(given)}.")
        for tensor, input_mask in zip(given, nest.flatten(mask)):
            if input_mask is not None:
                tensor._keras_mask = input_mask
        ends = _ends_of(self)
        topology = (
            Topology(self.inputs, self.outputs + tensors_in([end.value for end in ends])) if ends else self._topology
        )
        translate = replay(topology, self.inputs, given, lambda layer: layer, training)
        for end in ends:
            record_effect(self, end.kind, translate(end.value))
        return translate(self._own_call.outputs)

    def summary(self, line_length: int | None = None, positions: Any = None, print_fn: Any = None) -> None:
        """Prints a table of the layers, with their output shapes and numbers of weights."""
        if not self.built:
            raise ValueError("This model has not yet been built. Give its first layer an input_shape, or call build().")
        print_summary(self, line_length, positions, print_fn)

    def get_config(self) -> dict[str, Any]:
        """Returns the layers' configs and how they are connected."""
        if self._topology is None:
            raise NotImplementedError(f"{type(self).__name__} is defined by its code. Save it with save_weights.")
        return configs.describe_graph(self)

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        """Makes a model with new weights from the result of `get_config`."""
        with CustomObjectScope(custom_objects):
            inputs, outputs = configs.rebuild_graph(config)
        return cls(inputs=inputs, outputs=outputs, name=config.get("name"))

    def _parts(self) -> Iterable[Any]:
        return held_in([self._layers, vars(self)])

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        with_weights = 0
        for position, layer in enumerate(self._layers):
            if layer.weights:
                yield f"layer_with_weights-{with_weights}", layer
                with_weights += 1
            yield f"layer-{position}", layer
        yield from ((name, value) for name, value in super()._checkpoint_children() if name != "_layers")


def _ends_of(layer: Any) -> list[Effect]:
    """Returns the losses and metrics that a program added to a finished model, from its layers' outputs."""
    if not isinstance(layer, Network) or layer._topology is None:
        return []
    effects = (effect for effect in layer._standing_effects if effect.kind != "update")
    return [effect for effect in effects if any(map(comes_from_a_layer, tensors_in(effect.value)))]
