"""The graph into which a Python function is traced, such as the one given to Dataset.map."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Callable, NamedTuple

from graphmill import _core
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.attrs import Attr, AttrKind, encode_attr
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.op_schema import find_schema
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike, ShapeLike

_SHARED_COLLECTIONS = (GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES, GraphKeys.TRAINABLE_VARIABLES)

_function_numbers = itertools.count()


class TracedFunction(NamedTuple):
    """A function in a graph's library. A node takes it as an attribute, and its captures as inputs."""

    name: str
    captures: list[Tensor]


class FunctionGraph(Graph):
    """A function's body. Tensors from outside become further arguments, and resource variables are shared by name.

    Its effects, such as assignments, happen on every call and in the order in which they were written.
    """

    def __init__(self, outer: Graph) -> None:
        super().__init__()
        self.outer_graph = outer
        self.seed = outer.seed
        self._functions = outer._functions
        self._function_variables = outer._function_variables
        self._collections = {key: list(items) for key, items in outer._collections.items()}
        self._arguments: list[Tensor] = []
        self._captures: dict[Tensor, Tensor] = {}  # From the outer graph's tensors to placeholders.
        self._handles: dict[Tensor, Tensor] = {}  # From variables' handles to their copies here.
        self._effects: list[Operation] = []
        self._loop_depth = 0

    @property
    def building_function(self) -> bool:
        """Whether it is the body of a function."""
        return True

    def get_collection_ref(self, name: Any) -> list[Any]:
        """Returns a collection. Those that hold variables and their scopes are the outer graph's."""
        if _is_shared(name):
            return self.outer_graph.get_collection_ref(name)
        return super().get_collection_ref(name)

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """Returns a copy of a collection, or of those of its items whose names start with a match for `scope`."""
        return self.outer_graph.get_collection(name, scope) if _is_shared(name) else super().get_collection(name, scope)

    def add_to_collection(self, name: Any, value: Any) -> None:
        """Appends a value to a collection. What was built outside, such as a table's initializer, is listed there."""
        if getattr(value, "graph", self) is not self and not _is_shared(name):
            self.outer_graph.add_to_collection(name, value)
        super().add_to_collection(name, value)

    def colocate_with(self, op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:  # type: ignore[override]
        """Does nothing, since a function runs wherever its caller does."""
        return contextlib.nullcontext()

    def add_argument(self, dtype: DTypeLike, shape: ShapeLike) -> Tensor:
        """Returns the tensor that stands for the function's next argument."""
        self._arguments.append(self._placeholder(f"args_{len(self._arguments)}", dtype, shape))
        return self._arguments[-1]

    def finish(self, name: str, results: Iterable[Tensor]) -> TracedFunction:
        """Adds the function to the outer graph's library, under `name` and a number."""
        unique_name = f"{re.sub(r'[^A-Za-z0-9_]', '', name)}_{next(_function_numbers)}"
        outputs = [self._adopt(result) for result in results]
        arguments = [*self._arguments, *self._captures.values()]
        _core.add_traced_function(self.outer_graph._core, unique_name, self._core, arguments, outputs, self._effects)
        self._function_variables[unique_name] = [handle.op for handle in self._handles]
        if isinstance(self.outer_graph, FunctionGraph):
            for handle in self._handles:
                self.outer_graph._adopt(handle)
        return TracedFunction(unique_name, list(self._captures))

    def lift(self, tensor: Tensor, purpose: str) -> Tensor:
        """Returns a copy, outside all functions, of a tensor that does not depend on their arguments."""

        def refuse_arguments(op: Operation) -> None:
            if op.type == "Placeholder":
                raise ValueError(f"{purpose} cannot depend on '{op.name}', an argument of the enclosing function.")

        known = {inner.op: outer for outer, inner in {**self._captures, **self._handles}.items()}
        lifted = copy_upstream(tensor, self.outer_graph, refuse_arguments, known)
        return lifted.graph.lift(lifted, purpose) if isinstance(lifted.graph, FunctionGraph) else lifted

    def _adopt(self, tensor: Tensor) -> Tensor:
        if tensor._graph is self:
            return tensor
        if tensor.op.type == "VarHandleOp":
            return self._copy_handle(tensor)
        outer = self.outer_graph._adopt(tensor)
        if outer not in self._captures:
            self._captures[outer] = self._placeholder(outer.op.name.rpartition("/")[2], outer.dtype, outer.shape)
        return self._captures[outer]

    def _copy_handle(self, handle: Tensor) -> Tensor:
        if handle not in self._handles:
            root: Graph = self
            while isinstance(root, FunctionGraph):
                root = root.outer_graph
            root._require_own(handle)
            self._handles[handle] = self._operation(_core.copy_node(self._core, handle.op, [], [])).outputs[0]
        return self._handles[handle]

    def _placeholder(self, name: str, dtype: DTypeLike, shape: ShapeLike) -> Tensor:
        attrs = {"dtype": encode_attr(AttrKind.TYPE, False, dtype), "shape": encode_attr(AttrKind.SHAPE, False, shape)}
        free_name = self._core.unique_name(name.lstrip("_-") or "captured", True)
        return self._operation(self._core.add_node("Placeholder", free_name, [], [], attrs, "", None, ())).outputs[0]

    def _add_operation(self, op_type: str, name: str, inputs: Sequence[Tensor], attrs: dict[str, Attr]) -> Operation:
        schema = find_schema(op_type)
        if schema is not None and inputs and schema.inputs[0].is_ref and inputs[0].graph is not self:
            raise TypeError(
                f"A function such as that of Dataset.map cannot apply {op_type} to '{inputs[0].name}', since it sees "
                "only a copy of a reference variable. Make the variable with use_resource=True."
            )
        inputs = [self._adopt(tensor) for tensor in inputs]
        # Ops that take a handle, and callbacks, may see what earlier effects have done.
        is_ordered = op_type == "PyFunc" or any(tensor.dtype is dtypes.resource for tensor in inputs)
        earlier = [op for op in self._effects if op._control_flow_context is None][-1:] if is_ordered else []
        with self.control_dependencies(earlier):
            op = super()._add_operation(op_type, name, inputs, attrs)
        if not self._loop_depth and (op_type == "PyFunc" or (inputs and not op.outputs)):
            self._effects.append(op)
        return op

    def _as_operation(self, element: Any) -> Operation:
        return super()._as_operation(self._adopt(element) if isinstance(element, Tensor) else element)

    @contextlib.contextmanager
    def _building_inside(self, context: _core.FlowContext) -> Iterator[None]:
        self._loop_depth += context.is_loop()
        try:
            with super()._building_inside(context):
                yield
        finally:
            self._loop_depth -= context.is_loop()

    @contextlib.contextmanager
    def _outside_functions(self) -> Iterator[None]:
        outer = self.outer_graph
        with outer.as_default(), outer._state.changed(name_prefix=self._state.name_prefix), outer._outside_functions():
            yield


def _is_shared(collection: Any) -> bool:
    return isinstance(collection, tuple) or collection in _SHARED_COLLECTIONS


def copy_upstream(
    tensor: Tensor,
    target: Graph,
    check: Callable[[Operation], None],
    known: dict[Operation, Tensor],
    follows_controls: bool = True,
) -> Tensor:
    """Copies what a tensor depends on into another graph. `check` may refuse an op, and `known` ones are replaced."""
    copies: dict[Operation, Operation] = {}

    def copy_of(original: Tensor) -> Tensor:
        return known[original.op] if original.op in known else copies[original.op].outputs[original.value_index]

    pending = [tensor.op]
    while pending:
        op = pending[-1]
        if op in copies or op in known:
            pending.pop()
            continue
        if op.type in ("Exit", "Enter"):
            raise ValueError(f"'{op.name}' is part of a while_loop, which cannot be copied to another graph.")
        check(op)
        control_inputs = op.control_inputs if follows_controls else []
        sources = [source.op for source in op.inputs] + control_inputs
        missing = [source for source in sources if source not in copies and source not in known]
        pending.extend(missing)
        if not missing:
            controls = [copies[control]._id for control in control_inputs if control in copies]
            inputs = [target._adopt(copy_of(source)) for source in op.inputs]
            copies[op] = target._operation(_core.copy_node(target._core, op, inputs, controls))
    return copy_of(tensor)
