"""tf.data.Iterator: where a dataset's elements enter a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphmill.v1._checkpoints.saveables import Resource, SaveableObject
from graphmill.v1._data import experimental, nest, specs
from graphmill.v1._data.described import Described
from graphmill.v1._data.saving import IteratorSaveable
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.attrs import AttrKind
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.function_graph import FunctionGraph, copy_upstream
from graphmill.v1._framework.graph import graph_of
from graphmill.v1._framework.op_schema import find_schema
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike

if TYPE_CHECKING:
    from graphmill.v1._data.dataset import Dataset

_COLLECTION = "iterators"
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
# Their results do not depend on what a session has done before.
_REPEATABLE = ("Dataset", "DatasetV2", "Assert", "MatchingFiles", "ReadFile")


@export("data.Iterator", "contrib.data.Iterator")
class Iterator(Described, Resource):
    """A place in a dataset, which each session keeps for itself. Datasets and the static methods make one."""

    _checkpoint_attribute = "POSITION"  # TensorFlow's own state has another name, so neither mistakes the other's.

    def __init__(
        self,
        iterator_resource: Tensor,
        initializer: Operation | None,
        output_types: Any,
        output_shapes: Any,
        output_classes: Any,
    ) -> None:
        self._iterator_resource = iterator_resource
        self._initializer = initializer
        self._spec = specs.from_outline(output_types, output_shapes, output_classes)
        self._string_handle = apply_tensor_op("IteratorToStringHandle", iterator_resource)
        iterator_resource.graph.add_to_collection(_COLLECTION, iterator_resource)

    @staticmethod
    @entry_point
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None, output_classes: Any = None
    ) -> Iterator:
        """Returns an iterator that `make_initializer` can point at any dataset with such elements."""
        attrs = specs.element_attrs(specs.from_outline(output_types, output_shapes, output_classes))
        resource = apply_tensor_op("IteratorV2", shared_name=shared_name, **attrs)
        return Iterator(resource, None, output_types, output_shapes, output_classes)

    @staticmethod
    @entry_point
    def from_string_handle(
        string_handle: TensorLike, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        """Returns an iterator that stands, in each run, for the one whose `string_handle()` it is fed."""
        attrs = specs.element_attrs(specs.from_outline(output_types, output_shapes, output_classes))
        resource = apply_tensor_op("IteratorFromStringHandleV2", convert(string_handle, dtypes.string), **attrs)
        return Iterator(resource, None, output_types, output_shapes, output_classes)

    @staticmethod
    def from_dataset(dataset: Dataset, shared_name: str | None = None) -> Iterator:
        """Is the older spelling of make_initializable_iterator."""
        return make_initializable_iterator(dataset, shared_name)

    @property
    def initializer(self) -> Operation:
        """The operation that starts its dataset afresh."""
        if self._initializer is None:
            raise ValueError(
                "Iterator does not have an initializer. Get one from dataset.make_initializable_iterator(), or call "
                "iterator.make_initializer(dataset)."
            )
        return self._initializer

    @entry_point
    def make_initializer(self, dataset: Dataset, name: str | None = None) -> Operation:
        """Returns an operation that points it at the start of a dataset."""
        if not nest.are_alike(self._spec, dataset._spec):
            raise ValueError(
                f"The iterator's elements are nested as {self._spec}, but the dataset's as {dataset._spec}."
            )
        pairs = zip(nest.flatten(self._spec), nest.flatten(dataset._spec))
        if not all(_accepts(ours, theirs) for ours, theirs in pairs):
            raise TypeError(
                f"The iterator's elements are {self._spec}, which does not fit the dataset's {dataset._spec}."
            )
        with name_scope(name, "make_initializer", [self._iterator_resource]) as scope:
            op: Operation = apply_op("MakeIterator", dataset._variant_tensor, self._iterator_resource, name=scope)
        return op

    @entry_point
    def get_next(self, name: str | None = None) -> Any:
        """Returns tensors that hold the next element in each run. At the end, a run raises OutOfRangeError."""
        carriers = apply_op("IteratorGetNext", self._iterator_resource, name=name, **specs.element_attrs(self._spec))
        return specs.unpacked(self._spec, carriers)

    def string_handle(self, name: str | None = None) -> Tensor:
        """Returns a string that stands for it within a session."""
        if name is None:
            return self._string_handle
        return apply_tensor_op("IteratorToStringHandle", self._iterator_resource, name=name)

    def _saveable_under(self, key: str) -> SaveableObject:
        return IteratorSaveable(self._iterator_resource, self._initializer, key)


@export(*experimental("make_saveable_from_iterator"))
def make_saveable_from_iterator(iterator: Iterator) -> SaveableObject:
    """Returns what lets a Saver keep an iterator's position. Add it to GraphKeys.SAVEABLE_OBJECTS or a `var_list`."""
    return iterator._saveable_under(f"{iterator._iterator_resource.name}-state")


def _accepts(ours: Any, theirs: Any) -> bool:
    return ours._loosened(theirs) is not None and (
        isinstance(ours, specs.HolderSpec) or ours.is_compatible_with(theirs)
    )


@export("data.make_initializable_iterator")
def make_initializable_iterator(dataset: Dataset, shared_name: str | None = None) -> Iterator:
    """Returns an iterator that starts, or starts again, when its `initializer` is run."""
    with graph_of([dataset._variant_tensor]).as_default():
        resource = apply_tensor_op("IteratorV2", shared_name=shared_name, **specs.element_attrs(dataset._spec))
        initializer = apply_op("MakeIterator", dataset._variant_tensor, resource)
        return Iterator(resource, initializer, dataset.output_types, dataset.output_shapes, dataset.output_classes)


@export("data.make_one_shot_iterator")
def make_one_shot_iterator(dataset: Dataset) -> Iterator:
    """Returns an iterator that needs no initializing, and goes through the dataset once in each session."""
    graph = graph_of([dataset._variant_tensor])
    body = FunctionGraph(graph)
    copy = copy_upstream(dataset._variant_tensor, body, _require_no_state, {}, follows_controls=False)
    factory = body.finish("make_dataset", [copy])
    with graph.as_default():
        resource = apply_tensor_op("OneShotIterator", dataset_factory=factory, **specs.element_attrs(dataset._spec))
        return Iterator(resource, None, dataset.output_types, dataset.output_shapes, dataset.output_classes)


def _require_no_state(op: Operation) -> None:
    schema = find_schema(op.type)
    if op.type in _VARIABLES:
        has_state = not getattr(op._variable, "_is_made_in_function", False)
    else:
        has_state = op.type == "Placeholder" or (
            schema is not None and schema.is_stateful and not op.type.endswith(_REPEATABLE)
        )
    if has_state:
        raise ValueError(
            f"Failed to create a one-shot iterator for a dataset that depends on the {op.type} '{op.name}'. Use "
            f"make_initializable_iterator(), and run its initializer once that has its value.{op._origin()}"
        )
    for attr in schema.attrs.values() if schema is not None else ():
        if attr.kind == AttrKind.FUNC:
            for variable in op.graph._function_variables.get(op._attrs()[attr.name][2], ()):
                _require_no_state(variable)


@export(*experimental("Optional"))
class Optional(specs.Holder):
    """An element, or nothing. Which of them shows only in a run."""

    def __init__(self, variant_tensor: Tensor, value_structure: Any) -> None:
        self._variant_tensor = variant_tensor
        self._spec = value_structure

    @staticmethod
    def from_value(value: Any) -> Optional:
        """Returns one that holds `value`."""
        element = specs.normalized(value)
        return Optional(apply_tensor_op("OptionalFromValue", specs.carriers_of(element)), specs.spec_of(element))

    @staticmethod
    def none_from_structure(value_structure: Any) -> Optional:
        """Returns one that holds nothing."""
        return Optional(apply_tensor_op("OptionalNone"), value_structure)

    @property
    def value_structure(self) -> Any:
        """The spec of each component of its value."""
        return self._spec

    def has_value(self, name: str | None = None) -> Tensor:
        """Returns a scalar that says whether it holds a value."""
        return apply_tensor_op("OptionalHasValue", self._variant_tensor, name=name)

    def get_value(self, name: str | None = None) -> Any:
        """Returns its value. A run that needs this when there is none raises InvalidArgumentError."""
        carriers = apply_op("OptionalGetValue", self._variant_tensor, name=name, **specs.element_attrs(self._spec))
        return specs.unpacked(self._spec, carriers)

    def _own_spec(self) -> specs.HolderSpec:
        return OptionalSpec(self._spec)


@export("data.experimental.OptionalStructure")
class OptionalSpec(specs.HolderSpec):
    """The kind of a component that is an Optional."""

    def _unpack(self, carrier: Tensor) -> Optional:
        return Optional(carrier, self._element_spec)


@export(*experimental("get_next_as_optional"))
def get_next_as_optional(iterator: Iterator) -> Optional:
    """Returns an iterator's next element as an Optional, which is empty at the end."""
    attrs = specs.element_attrs(iterator._spec)
    return Optional(apply_tensor_op("IteratorGetNextAsOptional", iterator._iterator_resource, **attrs), iterator._spec)
