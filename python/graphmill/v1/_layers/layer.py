"""tf.layers.Layer: a layer whose variables come from `get_variable`, in a variable scope of its own."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Iterable
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.graph import get_default_graph, graph_of
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._layers.base import BaseLayer, default_layer_name, numbered_layer_name
from graphmill.v1._train.slots import without_partitioner
from graphmill.v1._variables.partitioned_variable import PartitionedVariable
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.store import Reuse


def _add_new_to_collection(key: str, items: Iterable[Any]) -> None:
    for item in items:
        collection = item.graph.get_collection_ref(key)
        if not any(item is known for known in collection):
            collection.append(item)


@export("layers.Layer", "python.layers.base.Layer")
class Layer(BaseLayer):
    """The base of tf.layers' classes and of RNN cells.

    Its variable scope is fixed at its first call, inside the scope that is open then. Its updates join UPDATE_OPS,
    and its losses REGULARIZATION_LOSSES. It lists only the weights that it added itself, not those of layers it holds.
    """

    def __init__(
        self,
        trainable: bool = True,
        name: str | VariableScope | None = None,
        dtype: DTypeLike | None = None,
        *,
        _scope: str | VariableScope | None = None,
        _reuse: Reuse = None,
        **kwargs: Any,
    ) -> None:
        if isinstance(name, VariableScope):
            self._base_name, name = name.name, None
        else:
            self._base_name = name or default_layer_name(self)
        super().__init__(trainable, name or numbered_layer_name(default_layer_name(self), 1), dtype, **kwargs)
        self._reuse = _reuse
        self._scope: Any = None
        if _scope:
            with tf.variable_scope(_scope) as self._scope:
                pass

    @property
    def scope_name(self) -> str:
        """The name of the variable scope that holds the layer's variables."""
        if self._scope is None:
            raise ValueError(f"Layer {self.name} has no variable scope until its first call.")
        return str(self._scope.name)

    @entry_point
    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Returns the layer's output. At the first call, the keyword `scope` chooses its variable scope."""
        known_updates = len(self._updates)
        with graph_of(nest.flatten(inputs)).as_default():
            self._set_scope(kwargs.pop("scope", None))
            with self._own_variable_scope() as scope:
                if "scope" in inspect.signature(self.call).parameters:
                    kwargs["scope"] = scope
                outputs = super().__call__(inputs, *args, **kwargs)
        _add_new_to_collection(GraphKeys.UPDATE_OPS, self.updates)
        if any(hasattr(leaf, "_keras_history") for leaf in nest.flatten(inputs)):
            from graphmill.v1._keras.engine.calls import adopt_call

            adopt_call(self, inputs, args, kwargs, outputs, self._updates[known_updates:])
        return outputs

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds tensors, or functions that build them, to `losses` and to REGULARIZATION_LOSSES."""
        known = len(self._losses)
        super().add_loss(losses, inputs)
        _add_new_to_collection(GraphKeys.REGULARIZATION_LOSSES, self._losses[known:])

    def get_weights(self) -> Any:
        """Returns the weights' values in the default session, or else in that of Keras."""
        return tf.keras.backend.batch_get_value(self.weights)

    def set_weights(self, weights: Any) -> None:
        """Sets the weights from arrays like those of `get_weights`."""
        from graphmill.v1._keras.engine.weights import assign_weights

        assign_weights(f"Layer {self.name}", self.weights, weights)

    def _set_scope(self, scope: str | VariableScope | None = None) -> None:
        if self._scope is not None:
            return
        if scope is None and self._reuse:
            scope = self._base_name
        with tf.variable_scope(scope, default_name=self._base_name) as self._scope:
            pass

    def _own_variable_scope(self) -> Any:
        return tf.variable_scope(self._scope, reuse=self.built or self._reuse, auxiliary_name_scope=False)

    def _parts(self) -> Iterable[Any]:
        return ()

    def _name_scope(self) -> str:
        return str(self._scope.original_name_scope)

    def _provide_variable(self, **request: Any) -> tuple[Any, bool]:
        self._set_scope()
        variables = get_default_graph().get_collection_ref(GraphKeys.GLOBAL_VARIABLES)
        known = len(variables)
        # A statistic is updated by assigning to it, which takes one whole variable.
        is_statistic = request["synchronization"] == tf.VariableSynchronization.ON_READ
        cutting = without_partitioner() if is_statistic else contextlib.nullcontext()
        with self._own_variable_scope(), name_scope(self._name_scope()), cutting:
            variable = tf.get_variable(**request)
        first = next(iter(variable)) if isinstance(variable, PartitionedVariable) else variable
        return variable, not any(first is earlier for earlier in variables[:known])


def apply_layer(layer_class: type[Layer], inputs: Any, name: Any, reuse: Reuse, **options: Any) -> Any:
    """Makes a layer and calls it once. Unlike with a class, a `name` is the variable scope as it stands."""
    return layer_class(name=name, _scope=name, _reuse=reuse, **options)(inputs)
