"""tf.Graph, and the default graph."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.attrs import Attr, plain_value
from graphmill.v1._framework.build_blocks import BuildBlocks
from graphmill.v1._framework.build_state import BuildState
from graphmill.v1._framework.collection_holder import CollectionHolder
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.defaults import pushed, stacks
from graphmill.v1._framework.dtypes import as_dtype
from graphmill.v1._framework.element_names import find_by_name, require_name
from graphmill.v1._framework.errors import NotFoundError
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.op_schema import find_schema
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import INDEX_BITS, Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike


@export("Graph")
class Graph(BuildBlocks, CollectionHolder):
    """A computation, as operations and the tensors that flow between them. It only grows."""

    def __init__(self) -> None:
        self._core = _core.Graph()
        self._state = BuildState()
        self._watch = _core.GraphWatch()
        self._warned_places: set[tuple[str, str, int]] = set()
        self._operations: dict[int, Operation] = {}  # Nodes that the engine makes get theirs when first asked for.
        self._collections: dict[Any, list[Any]] = {}
        self._unfeedable: set[Tensor] = set()
        self._unfetchable: set[int] = set()
        self._functions: list[object] = []  # Keeps alive the callbacks and gradient rules that its nodes name.
        self._function_variables: dict[str, list[Operation]] = {}  # Those that each traced function uses.
        self._leaks: dict[int, int] = {}  # From a node built outside all branches to what it takes from inside one.
        self._fruitless_attempts: dict[Tensor, Any] = {}  # By x, the latest differentiation that gave None for it.
        self._memory_caps: list[_core.MemoryCap] = []  # Of its open Sessions. Imports count against the latest.
        self._reset_at: str | None = None  # The line that replaced it as the default graph.
        self.seed: int | None = None

    @property
    def version(self) -> int:
        """A number that grows whenever an operation is added."""
        return self._core.node_count()

    @property
    def finalized(self) -> bool:
        """Whether it has been made read-only."""
        return self._core.is_finalized()

    @property
    def building_function(self) -> bool:
        """Whether it is the body of a function."""
        return False

    @property
    def graph_def_versions(self) -> Any:
        """The VersionDef that its GraphDef carries."""
        return Graph().as_graph_def().versions

    def finalize(self) -> None:
        """Makes it read-only, so that adding an operation by mistake raises RuntimeError."""
        self._core.finalize(True)

    def as_default(self) -> AbstractContextManager[Graph]:
        """Returns a context in which new operations go into this graph."""
        return pushed(stacks.graphs, self)

    def _repr_svg_(self) -> str:
        from graphmill._picture.drawing import as_svg

        return as_svg(self._core)

    def _repr_html_(self) -> str:
        from graphmill._picture.drawing import as_html

        return as_html(self._core)

    def as_graph_def(self, from_version: int | None = None, add_shapes: bool = False) -> Any:
        """Returns it as a GraphDef, of the operations added since `from_version` if that is given."""
        from graphmill.v1._protos import messages

        return messages.GraphDef.FromString(_core.export_graph(self._core, from_version or 0, bool(add_shapes)))

    def create_op(
        self,
        op_type: str,
        inputs: Sequence[Tensor],
        dtypes: Sequence[DTypeLike] | None = None,
        input_types: Sequence[DTypeLike] | None = None,
        name: str | None = None,
        attrs: Mapping[str, Any] | None = None,
        op_def: Any = None,
        compute_shapes: bool = True,
        compute_device: bool = True,
    ) -> Operation:
        """Adds an operation. `attrs` holds AttrValue messages or plain values; the op's schema decides its dtypes."""
        schema = find_schema(op_type)
        if schema is None:
            raise NotFoundError(None, None, f"There is no op of type '{op_type}'.")
        for position, tensor in enumerate(inputs):
            if not isinstance(tensor, Tensor):
                raise TypeError(f"Input {position} of {op_type} must be a Tensor, but got {tensor!r}.")
            self._adopt(tensor)
            if input_types is not None and not as_dtype(input_types[position]).is_compatible_with(tensor.dtype):
                raise TypeError(f"Input {position} of {op_type} must be {input_types[position]!r}, but is {tensor!r}.")
        encoded = {key: schema.encode_attr(key, plain_value(value)) for key, value in (attrs or {}).items()}
        full_name = self._state.prefix_for(self._core, name or op_type)[:-1]
        with self._state.changed(devices=self._state.devices if compute_device else ()):
            return self._add_operation(op_type, full_name, inputs, encoded)

    def get_operations(self) -> list[Operation]:
        """Returns its operations, in order of creation."""
        return [self._operation(node) for node in range(self.version)]

    @entry_point
    def get_operation_by_name(self, name: str) -> Operation:
        """Returns the operation of this name, or raises KeyError."""
        operation: Operation = self.as_graph_element(require_name(name), allow_tensor=False)
        return operation

    @entry_point
    def get_tensor_by_name(self, name: str) -> Tensor:
        """Returns the tensor of a name such as "logits:0", or raises KeyError."""
        tensor: Tensor = self.as_graph_element(require_name(name), allow_operation=False)
        return tensor

    @entry_point
    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        """Returns the tensor or operation of this graph that an object or a name stands for."""
        if not allow_tensor and not allow_operation:
            raise ValueError("allow_tensor and allow_operation cannot both be False.")
        if hasattr(obj, "_as_graph_element"):
            obj = obj._as_graph_element()
        if isinstance(obj, (str, bytes)):
            return find_by_name(self, obj if isinstance(obj, str) else obj.decode(), allow_tensor, allow_operation)
        if (allow_tensor and isinstance(obj, Tensor)) or (allow_operation and isinstance(obj, Operation)):
            self._require_own(obj)
            return obj
        wanted = " or ".join(["a Tensor"] * allow_tensor + ["an Operation"] * allow_operation)
        raise TypeError(f"Expected {wanted}, but got an object of type {type(obj).__name__}.")

    def prevent_feeding(self, tensor: Tensor) -> None:
        """Makes feeding a tensor an error."""
        self._unfeedable.add(tensor)

    def is_feedable(self, tensor: Tensor) -> bool:
        """Returns whether a tensor may be fed."""
        return tensor not in self._unfeedable

    def prevent_fetching(self, op: Operation) -> None:
        """Makes fetching an operation or its outputs an error."""
        self._unfetchable.add(self._as_operation(op)._id)

    def is_fetchable(self, tensor_or_op: Tensor | Operation) -> bool:
        """Returns whether it may be fetched. What is made inside a branch or a loop may not."""
        return self._as_operation(tensor_or_op)._id not in self._unfetchable

    def _add_operation(self, op_type: str, name: str, inputs: Sequence[Tensor], attrs: dict[str, Attr]) -> Operation:
        """Adds a node under a name that is free, within this thread's `with` blocks."""
        state = self._state
        blocks = state.control_blocks
        control_inputs = state.control_inputs([tensor._op._id for tensor in inputs]) if blocks else []
        if state.colocations or state.container or state.gradient_overrides:
            attrs = {**self._scope_attrs(op_type), **attrs}
        keys = [tensor._key for tensor in inputs]
        node = self._core.add_node(op_type, name, keys, control_inputs, attrs, "", state.context, ())
        for block in blocks:
            block.members.add(node)
        if self._unfetchable and state.context is None and self._core.context(node) is not None:
            for source in [tensor._op._id for tensor in inputs] + control_inputs:
                if source in self._leaks or source in self._unfetchable:
                    self._leaks[node] = self._leaks.get(source, source)
        op = self._operations.setdefault(node, Operation(self, node))
        if state.devices or state.colocations:
            state.place(op)
        return op

    def _build_scope(self) -> tuple[str, list[int], str, _core.FlowContext | None]:
        """Returns this thread's surroundings for the nodes that C++ makes."""
        state = self._state
        return state.name_prefix, state.control_inputs(()), state.named_device(), state.context

    @contextlib.contextmanager
    def _building_inside(self, context: _core.FlowContext) -> Iterator[None]:
        first_node = self.version
        with self._state.changed(context=context):
            yield
        # What init_scope has lifted out, such as a variable, has no context.
        self._unfetchable.update(node for node in range(first_node, self.version) if self._core.context(node))

    def _operation(self, node: int) -> Operation:
        return self._operations.get(node) or self._operations.setdefault(node, Operation(self, node))

    def _tensor(self, key: int) -> Tensor:
        node, index = divmod(key, 1 << INDEX_BITS)
        return self._operation(node)._outputs[index]

    def _as_operation(self, element: Any) -> Operation:
        found = self.as_graph_element(element.op if isinstance(element, IndexedSlices) else element)
        operation: Operation = found.op if isinstance(found, Tensor) else found
        return operation

    def _adopt(self, tensor: Tensor) -> Tensor:
        """Returns a tensor as this graph's operations may take it. A function's body captures those from outside."""
        self._require_own(tensor)
        return tensor

    def _outside_functions(self) -> AbstractContextManager[None]:
        """Returns a context in which new operations go into the graph that encloses all functions being traced."""
        return contextlib.nullcontext()

    def _require_own(self, element: Tensor | Operation, own: Tensor | Operation | None = None) -> None:
        if element._graph is not self:
            if self.building_function or element._graph.building_function:
                raise ValueError(
                    f"{element!r} belongs to another graph. A function such as that of Dataset.map has its own: it "
                    "can take tensors from the graph around it, but not operations, and gives back only its result."
                )
            from graphmill.v1._mistakes.graphs import explain_foreign

            raise ValueError(explain_foreign(element, self, own))

    def _unsafe_unfinalize(self) -> None:
        self._core.finalize(False)


_global_graph = Graph()


@export("get_default_graph")
def get_default_graph() -> Graph:
    """Returns the graph that new operations go into on this thread."""
    graphs = stacks.graphs
    return graphs[-1] if graphs else _global_graph


@export("reset_default_graph")
def reset_default_graph() -> None:
    """Replaces the global default graph with an empty one."""
    global _global_graph
    if stacks.graphs:
        raise AssertionError(
            "Cannot reset the default graph inside `with graph.as_default():` or `with tf.Session():`."
        )
    _global_graph._reset_at = _core.current_place()
    _global_graph = Graph()


def graph_of(values: Iterable[Any]) -> Graph:
    """Returns the one graph that the tensors, operations and variables among `values` are in, or else the default.

    While a function is traced it is always that function's body, which captures what comes from outside.
    """
    if stacks.graphs and stacks.graphs[-1].building_function:
        return stacks.graphs[-1]
    first = None
    for value in values:
        element = value
        if not isinstance(value, (Tensor, Operation)):
            if isinstance(value, CompositeTensor):
                element = value._components()[0]
            elif hasattr(value, "_as_graph_element"):
                element = value._as_graph_element()
            if not isinstance(element, (Tensor, Operation)):
                continue
        if first is None:
            first = element
        elif element._graph is not first._graph:
            first._graph._require_own(element, first)
    return get_default_graph() if first is None else first._graph
