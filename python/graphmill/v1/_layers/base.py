"""What every layer shares: it builds its weights at its first call, and keeps its updates and losses."""

from __future__ import annotations

import collections
import copy
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.graph import Graph, get_default_graph, graph_of
from graphmill.v1._framework.scopes import init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import as_shape
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike
from graphmill.v1._layers.identifiers import FunctionOrName, as_initializer, as_regularizer
from graphmill.v1._layers.input_spec import check_inputs
from graphmill.v1._variables.graph_state import graph_state
from graphmill.v1._variables.options import VariableAggregation, VariableSynchronization, is_trainable
from graphmill.v1._variables.partitioned_variable import PartitionedVariable
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.variable import Variable

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z0-9])")


def default_layer_name(layer: object) -> str:
    """Returns the class's name in snake case, such as "conv2d_transpose" or "basic_lstm_cell"."""
    name = _WORD_START.sub("_", type(layer).__name__).lower()
    return f"private{name}" if name.startswith("_") else name


def layer_name_uses() -> collections.Counter[str]:
    """Returns how often each stem has named a layer in the default graph."""
    return graph_state(get_default_graph(), "__layer_names", collections.Counter)


def numbered_layer_name(stem: str, first: int = 0) -> str:
    """Appends to `stem` a number that starts at `first` in each graph and grows at each use. A 0 is left out."""
    uses = layer_name_uses()
    number = first + uses[stem]
    uses[stem] += 1
    return f"{stem}_{number}" if number else stem


def without_repeats(items: Iterable[Any]) -> list[Any]:
    """Returns each object once, in order."""
    return list({id(item): item for item in items}.values())


def held_in(value: Any) -> Iterator[Any]:
    """Yields what lies in nested lists, tuples and dicts."""
    if isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from held_in(item)
    else:
        yield value


def _arrays_to_tensors(inputs: Any) -> Any:
    plain = (np.ndarray, float, int)
    if not any(isinstance(leaf, plain) for leaf in nest.flatten(inputs)):
        return inputs
    return nest.map_structure(lambda leaf: tf.convert_to_tensor(leaf) if isinstance(leaf, plain) else leaf, inputs)


class BaseLayer:
    """A function of tensors that owns variables. A subclass makes them in `build` and computes in `call`.

    Layers and variables that are held in attributes, or in lists and dicts there, count as part of the layer.
    """

    def __init__(
        self,
        trainable: bool = True,
        name: str | None = None,
        dtype: DTypeLike | None = None,
        *,
        activity_regularizer: FunctionOrName = None,
        input_shape: ShapeLike | None = None,
        batch_input_shape: ShapeLike | None = None,
        batch_size: int | None = None,
    ) -> None:
        self.trainable = trainable
        self.built = False
        self.input_spec: Any = None
        self.activity_regularizer = as_regularizer(activity_regularizer)
        self._name = name or numbered_layer_name(default_layer_name(self))
        self._dtype = None if dtype is None else dtypes.as_dtype(dtype).base_dtype.name
        if batch_input_shape is None and input_shape is not None:
            batch_input_shape = [batch_size, *as_shape(input_shape).as_list()]
        self._batch_input_shape = batch_input_shape
        self._trainable_weights: list[Any] = []
        self._non_trainable_weights: list[Any] = []
        self._weights_by_name: dict[str, Any] = {}
        self._updates: list[Any] = []
        self._losses: list[Any] = []

    @property
    def name(self) -> str:
        """The name that was given, or one made from the class's."""
        return self._name

    @property
    def dtype(self) -> Any:
        """The name of the weights' dtype. Unless it was given, the first input decides it."""
        return self._dtype

    @property
    def trainable_weights(self) -> list[Any]:
        """The variables that training should change, with those of nested layers."""
        return without_repeats(self._weights_by_role()[0])

    @property
    def non_trainable_weights(self) -> list[Any]:
        """The other variables, with those of nested layers."""
        return without_repeats(self._weights_by_role()[1])

    @property
    def weights(self) -> list[Any]:
        """All variables, the trainable ones first."""
        return without_repeats(self.trainable_weights + self.non_trainable_weights)

    variables = weights
    trainable_variables = trainable_weights
    non_trainable_variables = non_trainable_weights

    @property
    def updates(self) -> list[Any]:
        """The ops that keep state such as moving averages up to date. A frozen layer has none."""
        if not self.trainable:
            return []
        return self._updates + [update for layer in self._nested_layers() for update in layer.updates]

    @property
    def losses(self) -> list[Any]:
        """The penalties on weights and activity, with those of nested layers."""
        return self._losses + [loss for layer in self._nested_layers() for loss in layer.losses]

    def build(self, input_shape: Any) -> None:
        """Makes the variables. The first call of the layer calls this with its inputs' shapes."""
        self.built = True

    if TYPE_CHECKING:
        call: Callable[..., Any]  # Each subclass chooses its own arguments.
    else:

        def call(self, inputs: Any, **kwargs: Any) -> Any:
            """Computes the layer's output."""
            return inputs

    @entry_point
    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Builds the layer if this is its first call, and returns its output."""
        with graph_of(nest.flatten(inputs)).as_default():
            inputs = _arrays_to_tensors(inputs)
            check_inputs(self.name, self.input_spec, inputs)
            with name_scope(self._name_scope()):
                self._build_once(inputs)
                outputs = self._finished(inputs, self.call(inputs, *args, **kwargs))
                self._penalise_activity(outputs)
        return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Calls the layer."""
        return self(inputs, *args, **kwargs)

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Returns the shape of the output for an input of this shape."""
        raise NotImplementedError(f"{type(self).__name__} does not define compute_output_shape.")

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: DTypeLike | None = None,
        initializer: Any = None,
        regularizer: FunctionOrName = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        partitioner: object = None,
        collections: Iterable[str] | None = None,
    ) -> Any:
        """Makes a variable of this layer. What `regularizer` returns for it joins the layer's losses."""
        trainable = is_trainable(trainable, synchronization)
        variable, is_new = self._provide_variable(
            name=name or "Variable",
            shape=as_shape(() if shape is None else shape),
            dtype=dtypes.as_dtype(dtype or self.dtype or dtypes.float32),
            initializer=as_initializer(initializer),
            trainable=trainable and self.trainable,
            constraint=constraint,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
            partitioner=partitioner,
            collections=collections,
        )
        (self._trainable_weights if trainable else self._non_trainable_weights).append(variable)
        self._weights_by_name[name or "Variable"] = variable
        parts = list(variable) if isinstance(variable, PartitionedVariable) else [variable]
        for part in parts if regularizer and is_new else ():
            with init_scope(), name_scope(self._name_scope()), name_scope(f"{name}/Regularizer"):
                self.add_loss(as_regularizer(regularizer)(part))
        return variable

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """The older name of `add_weight`."""
        return self.add_weight(*args, **kwargs)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Adds an op, a function that builds one, or a list of those, to `updates`. A frozen layer drops them."""
        if self._keeps_updates():
            built = (update() if callable(update) else update for update in as_list(updates))
            self._updates += [getattr(update, "op", update) for update in built]

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Adds a tensor, a function that builds one, or a list of those, to `losses`."""
        built = (loss() if callable(loss) else loss for loss in as_list(losses))
        self._losses += [tf.convert_to_tensor(loss) for loss in built if loss is not None]

    def count_params(self) -> int:
        """Returns the number of elements in all weights."""
        if not self.built:
            raise ValueError(f"Layer {self.name} has no weights to count until it is built or called.")
        return sum(weight.shape.num_elements() for weight in self.weights)

    def __deepcopy__(self, memo: dict[int, Any]) -> BaseLayer:
        # A copy lives in the same graph, so it shares whatever belongs to that graph.
        for value in held_in(vars(self)):
            if isinstance(value, (Graph, Tensor, Variable, PartitionedVariable, VariableScope, tf.Operation)):
                memo[id(value)] = value
        twin = memo[id(self)] = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def _name_scope(self) -> str:
        return self.name

    def _finished(self, inputs: Any, outputs: Any) -> Any:
        return outputs

    def _keeps_updates(self) -> bool:
        return self.trainable

    def _shape_for_build(self, tensor: Any) -> Any:
        return tensor.shape

    def _provide_variable(self, **request: Any) -> tuple[Any, bool]:
        """Returns the variable for these arguments of `get_variable`, and whether it has just been made."""
        raise NotImplementedError

    def _add_configured_weight(self, name: str, shape: Any, role: str | None = None, dtype: Any = None) -> Any:
        """Adds a weight as the attributes `<role>_initializer`, `_regularizer` and `_constraint` say."""
        options = {
            kind: getattr(self, f"{role or name}_{kind}") for kind in ("initializer", "regularizer", "constraint")
        }
        return self.add_weight(name, shape, dtype, **options)

    def _build_once(self, inputs: Any) -> None:
        if self.built:
            return
        leaves = nest.flatten(inputs)
        if self._dtype is None and leaves and hasattr(leaves[0], "dtype"):
            self._dtype = dtypes.as_dtype(leaves[0].dtype).base_dtype.name
        have_shapes = all(hasattr(leaf, "shape") for leaf in leaves)
        self.build(nest.map_structure(self._shape_for_build, inputs) if have_shapes else None)
        self.built = True

    def _penalise_activity(self, outputs: Any) -> None:
        if not self.activity_regularizer:
            return
        with name_scope("ActivityRegularizer"):
            for output in nest.flatten(outputs):
                penalty = self.activity_regularizer(output)
                if penalty is not None:
                    self.add_loss(self._activity_loss(penalty, output))

    def _activity_loss(self, penalty: Any, output: Any) -> Any:
        return penalty / tf.cast(tf.shape(output)[0], penalty.dtype)

    def _parts(self) -> Iterable[Any]:
        """Returns the values among which the nested layers, and variables made without `add_weight`, are sought."""
        return held_in(vars(self))

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        """Yields what a tf.train.Checkpoint may follow, under TensorFlow's names. The first name of a weight counts."""
        yield from vars(self).get("_weights_by_name", {}).items()
        books = ("_weights_by_name", "_trainable_weights", "_non_trainable_weights")
        yield from ((name, value) for name, value in vars(self).items() if name not in books)

    def _nested_layers(self) -> list[BaseLayer]:
        held = (value for value in self._parts() if isinstance(value, BaseLayer) and value is not self)
        # Cells that define their own __call__ often skip the base's __init__, and then keep no books.
        return without_repeats(layer for layer in held if hasattr(layer, "_updates"))

    def _weights_by_role(self) -> tuple[list[Any], list[Any]]:
        trained, fixed = list(self._trainable_weights), list(self._non_trainable_weights)
        added = {id(weight) for weight in trained + fixed}
        for value in self._parts():
            if isinstance(value, Variable) and id(value) not in added:
                (trained if value.trainable else fixed).append(value)
        for layer in self._nested_layers():
            trained += layer.trainable_weights
            fixed += layer.non_trainable_weights
        return (trained, fixed) if self.trainable else ([], trained + fixed)
