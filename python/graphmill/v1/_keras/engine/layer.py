"""keras.layers.Layer: the shared base of layers, with masks, configs and a record of its calls."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._keras.backend.session import batch_get_value, track
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.backend.shapes import int_shape
from graphmill.v1._keras.engine.calls import Effect, Node, inside, nodes_of, open_calls, record_effect, tensors_in
from graphmill.v1._keras.engine.connections import Connections, masks_of
from graphmill.v1._keras.engine.weights import assign_weights, make_weight
from graphmill.v1._keras.names import export_in, is_standalone, keras_export
from graphmill.v1._keras.serialization import serialize_keras_object
from graphmill.v1._keras.weight_options import CONSTRAINTS, INITIALIZERS, REGULARIZERS
from graphmill.v1._layers.base import BaseLayer, default_layer_name, numbered_layer_name
from graphmill.v1._layers.input_spec import InputSpec

export_in("layers", InputSpec=InputSpec)


def map_shapes(function: Any, shapes: Any) -> Any:
    """Applies a function to a shape, or to each in a list or dict. A shape may itself be a tuple or list."""
    if isinstance(shapes, Mapping):
        return {key: map_shapes(function, shape) for key, shape in shapes.items()}
    if isinstance(shapes, (list, tuple)) and any(isinstance(item, (list, tuple, tf.TensorShape)) for item in shapes):
        return [map_shapes(function, shape) for shape in shapes]
    return function(tf.TensorShape(shapes))


def parameters_of(function: Any) -> list[str]:
    """Returns the names of the arguments that can be given by name."""
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]


def _setter(attribute: str) -> Any:
    return lambda layer, value: setattr(layer, attribute, value)


@keras_export("layers")
class Layer(BaseLayer, Connections):
    """The base of Keras' layers. A subclass makes its weights in `build` and computes in `call`."""

    supports_masking = False
    stateful: Any = False
    _CONFIG_ARGUMENTS: Sequence[str] = ()
    _SUMS_ACTIVITY = False  # Whether the penalty on a wrapped layer's output is not divided by the batch's size.

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...  # The attributes that `_keep` sets.

    def __init__(
        self,
        trainable: bool = True,
        name: str | None = None,
        dtype: Any = None,
        *,
        weights: Any = None,
        input_dim: int | None = None,
        activity_regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        if input_dim is not None:
            kwargs.setdefault("input_shape", (input_dim,))
        self._standing_effects: list[Effect] = []
        self._initial_weights = weights
        self._trainable = trainable
        name = name or numbered_layer_name(default_layer_name(self), int(is_standalone()))
        super().__init__(trainable, name, dtype, activity_regularizer=REGULARIZERS.get(activity_regularizer), **kwargs)

    def _set_trainable(self, trainable: bool) -> None:
        if hasattr(self, "_updates") and not is_standalone():
            for layer in self._nested_layers():
                layer.trainable = trainable
        self._trainable = trainable

    # Programs for standalone Keras assign to all of these.
    trainable: Any = property(lambda self: self._trainable, _set_trainable)
    name: Any = property(lambda self: self._name, _setter("_name"))
    trainable_weights: Any = property(vars(BaseLayer)["trainable_weights"].fget, _setter("_trainable_weights"))
    non_trainable_weights: Any = property(
        vars(BaseLayer)["non_trainable_weights"].fget, _setter("_non_trainable_weights")
    )
    batch_input_shape: Any = property(lambda self: self._batch_input_shape, _setter("_batch_input_shape"))

    @entry_point
    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Builds the layer if this is its first call, and returns its output."""
        parameters = parameters_of(self.call)[1:]
        if len(args) <= len(parameters):
            args, kwargs = (), {**dict(zip(parameters, args)), **kwargs}
        node = Node(self, inputs, args, kwargs)
        node.training = kwargs.get("training")
        if node.training is None and open_calls():
            node.training = open_calls()[-1].training
        if node.training is not None and "training" in parameters and not args:
            kwargs["training"] = node.training
        node.mask = kwargs.get("mask")
        if node.mask is None and tensors_in(masks_of(inputs)):
            node.mask = masks_of(inputs)
            kwargs.update({"mask": node.mask} if "mask" in parameters and not args else {})
        with inside([*open_calls(), node]):
            outputs = super().__call__(inputs, *args, **kwargs)
        node.finish(outputs)
        self._after_call()
        return outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Returns the mask of the output, which is False at the steps to skip."""
        return mask if self.supports_masking else None

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Returns the shape of the output for an input of this shape, which it learns by trying."""
        with tf.name_scope(self.name if not self.built else "output_shape"), inside([Node(self, None)]):
            inputs = map_shapes(lambda shape: tf.placeholder(self.dtype or floatx(), shape), input_shape)
            self._build_once(inputs)
            books = [(layer, list(layer._updates), list(layer._losses)) for layer in self._all_layers()]
            outputs = self.call(inputs)
            for layer, updates, losses in books:
                layer._updates, layer._losses = updates, losses
        return nest.map_structure(self._shape_for_build, outputs)

    def add_weight(  # type: ignore[override]
        self,
        name: Any = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Makes a variable of this layer. What `regularizer` returns for it joins the layer's losses."""
        if isinstance(name, (tuple, list)):  # Keras 1 took the shape first.
            name, shape = shape, name
        dtype = dtype or (floatx() if is_standalone() else self.dtype or floatx())
        initializer, regularizer = INITIALIZERS.get(initializer), REGULARIZERS.get(regularizer)
        with inside([]):
            return super().add_weight(
                name, shape, dtype, initializer, regularizer, trainable, CONSTRAINTS.get(constraint), **kwargs
            )

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds a tensor, a function that builds one, or a list of those, to what training minimises."""
        known = len(self._losses)
        super().add_loss(losses)
        for loss in self._losses[known:]:
            record_effect(self, "loss", loss)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Adds what each step of training must run: an op, a variable with its new value, or a list of those."""
        known = len(self._updates)
        is_pair = isinstance(updates, tuple) and isinstance(updates[0], tf.Variable)
        steps = [updates] if is_pair else as_list(updates)
        super().add_update([tf.assign(*step) if isinstance(step, tuple) else step for step in steps])
        for update in self._updates[known:]:
            record_effect(self, "update", update)

    def add_metric(self, value: Any, aggregation: str | None = None, name: str | None = None) -> None:
        """Has a model report the mean of a tensor, or the result of calling a Metric."""
        metric = getattr(value, "_metric_obj", None)
        if metric is None and (aggregation not in ("mean", None) or not name):
            raise ValueError("Give add_metric a name, and aggregation='mean'.")
        record_effect(self, "metric", (name or metric.name, value))  # type: ignore[union-attr]

    def get_updates_for(self, inputs: Any) -> list[Any]:
        """Returns the updates of the calls on these inputs, or for None those that belong to no call."""
        return self._effects_for("update", inputs)

    def get_losses_for(self, inputs: Any) -> list[Any]:
        """Returns the losses of the calls on these inputs, or for None those that belong to no call."""
        return self._effects_for("loss", inputs)

    def get_weights(self) -> list[Any]:
        """Returns the weights' values."""
        return batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Sets the weights from arrays like those of `get_weights`."""
        assign_weights(f"Layer {self.name}", self.weights, weights)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal layer. A subclass adds its own."""
        config = {"name": self.name, "trainable": self.trainable, "dtype": self.dtype}
        if self._batch_input_shape is not None:
            config["batch_input_shape"] = tuple(self._batch_input_shape)
        return config | {name: serialize_keras_object(getattr(self, name)) for name in self._CONFIG_ARGUMENTS}

    @classmethod
    def from_config(cls, config: Any) -> Any:
        """Makes a layer from the result of `get_config`."""
        return cls(**config)

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Makes an attribute of each of a constructor's `locals()`."""
        vars(self).update(
            {key: value for key, value in arguments.items() if key not in ("self", "kwargs", "__class__")}
        )

    def _all_layers(self) -> Iterator[Any]:
        pending: list[Any] = [self]
        seen = {id(self)}
        for layer in pending:  # The list grows meanwhile.
            yield layer
            fresh = [nested for nested in layer._nested_layers() if id(nested) not in seen]
            seen.update(map(id, fresh))
            pending += fresh

    def _effects_of_no_call(self) -> list[Effect]:
        effects: list[Effect] = []
        for layer in self._all_layers():
            is_keras = isinstance(layer, Layer)
            effects += layer._standing_effects if is_keras else [Effect("loss", loss, [layer]) for loss in layer.losses]
        return effects

    def _effects_for(self, kind: str, inputs: Any) -> list[Any]:
        given = set(map(id, tensors_in(inputs)))
        calls = (node for node in nodes_of(self) if given & set(map(id, node.input_tensors)))
        effects = self._effects_of_no_call() if inputs is None else [each for node in calls for each in node.effects]
        return [effect.value for effect in effects if effect.kind == kind and effect.is_active()]

    def _finished(self, inputs: Any, outputs: Any) -> Any:
        node = open_calls()[-1]
        outputs = self._distinct_from(node.input_tensors, outputs)
        self._annotate(inputs, outputs, node.mask)
        return outputs

    @staticmethod
    def _distinct_from(inputs: Sequence[Any], outputs: Any) -> Any:
        """Copies an output that is also an input, since a tensor has only one history."""

        def distinct(output: Any) -> Any:
            if not isinstance(output, tf.Variable) and not any(output is given for given in inputs):
                return output
            if isinstance(output, tf.SparseTensor):
                return tf.SparseTensor(output.indices, output.values, output.dense_shape)
            copied = tf.identity(output)
            copied._keras_mask = getattr(output, "_keras_mask", None)
            return copied

        return nest.map_structure(distinct, outputs)

    def _annotate(self, inputs: Any, outputs: Any, mask: Any) -> None:
        """Gives the outputs their masks, and the shapes that the layer claims for them."""
        tensors = tensors_in(outputs)
        if self.supports_masking or type(self).compute_mask is not Layer.compute_mask:
            masks = nest.flatten(self.compute_mask(inputs, mask))
            for tensor, output_mask in zip(tensors, masks if len(masks) == len(tensors) else masks[:1] * len(tensors)):
                tensor._keras_mask = output_mask
        claimed: list[Any] = []
        if not all(tensor.shape[1:].is_fully_defined() for tensor in tensors) and self._claims_shapes():
            map_shapes(claimed.append, self.compute_output_shape(nest.map_structure(int_shape, inputs)))
        for tensor, shape in zip(tensors, claimed):
            if tensor.shape.is_compatible_with(shape):
                tensor.set_shape(shape)

    def _claims_shapes(self) -> bool:
        return is_standalone() and not type(self).compute_output_shape.__module__.startswith("graphmill.")

    def _after_call(self) -> None:
        if not open_calls():
            track(weight for weight in self.weights if isinstance(weight, tf.Variable))  # Whoever made them.
        if self._initial_weights is not None:
            weights, self._initial_weights = self._initial_weights, None
            self.set_weights(weights)

    def _build_once(self, inputs: Any) -> None:
        with inside([]):
            super()._build_once(inputs)

    def _activity_loss(self, penalty: Any, output: Any) -> Any:
        is_summed = is_standalone() or any(node.outbound_layer._SUMS_ACTIVITY for node in open_calls()[-2:-1])
        return penalty if is_summed else super()._activity_loss(penalty, output)

    def _keeps_updates(self) -> bool:
        return True  # The layer may be thawed later.

    def _shape_for_build(self, tensor: Any) -> Any:
        return int_shape(tensor) if is_standalone() else tensor.shape

    def _provide_variable(self, **request: Any) -> tuple[Any, bool]:
        return make_weight(**request), True
