"""Lets an initial value read other variables, even in the run that initialises those.

The ops between such a read and the initial value are copied, and the copies read the other variable's
`initialized_value()`: its value if it has one, and otherwise the value that it is about to get.
"""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.graph import Graph
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._variables.graph_state import graph_state

_READS = frozenset({"Identity", "ReadVariableOp", "ResourceGather"})
# A loop has cycles, which cannot be copied op by op.
_OPAQUE = frozenset({"Exit", "RefExit"})


class InitialValues:
    """The initial values of one graph's variables."""

    def __init__(self) -> None:
        self._by_variable: dict[Operation, Tensor] = {}
        self._guards: set[Operation] = set()

    @staticmethod
    def of(graph: Graph) -> InitialValues:
        """Returns the graph's own."""
        return graph_state(graph, "__initial_values", InitialValues)

    def record(self, variable: Operation, initial_value: Tensor) -> Tensor:
        """Notes a new variable's initial value, and returns the form of it that is safe to assign."""
        safe_value = self._with_guarded_reads(initial_value) if self._by_variable else initial_value
        self._by_variable[variable] = safe_value
        return safe_value

    def record_imported(self, variable: Operation, assigned: Tensor) -> None:
        """Notes what an imported variable's initializer assigns."""
        self._by_variable[variable] = assigned

    def guarded_value(self, variable: Operation) -> Tensor:
        """Returns the variable's value if it has one, and its initial value if not."""
        source = variable.outputs[0]
        initial_value = self._by_variable[variable]

        def read() -> Tensor:
            if variable.type == "VarHandleOp":
                return apply_tensor_op("ReadVariableOp", source, dtype=initial_value.dtype.base_dtype)
            return apply_tensor_op("Identity", source, name="read")

        query = "VarIsInitializedOp" if variable.type == "VarHandleOp" else "IsVariableInitialized"
        value: Tensor = tf.cond(apply_tensor_op(query, source), read, lambda: initial_value)
        self._guards.add(value.op)
        return value

    def _read_variable(self, op: Operation) -> Operation | None:
        # A read with control inputs has been put in order by its author.
        if op.type not in _READS or op.control_inputs or op.outputs[0].dtype == dtypes.resource:
            return None
        source = _before_switches(op.inputs[0])[0].op
        return source if source in self._by_variable else None

    def _sources(self, op: Operation) -> list[Operation]:
        if op.type in _OPAQUE or op in self._guards:
            return []
        return [tensor.op for tensor in op.inputs] + list(op.control_inputs)

    def _with_guarded_reads(self, value: Tensor) -> Tensor:
        replacements: dict[Operation, Operation] = {}
        pending = [value.op]
        while pending:
            op = pending[-1]
            unvisited = [source for source in self._sources(op) if source not in replacements]
            if unvisited:
                pending.extend(unvisited)
            elif pending.pop() not in replacements:
                replacements[op] = self._replacement(op, replacements)
        return replacements[value.op].outputs[value.value_index]

    def _replacement(self, op: Operation, replacements: dict[Operation, Operation]) -> Operation:
        variable = self._read_variable(op)
        if variable is None and all(replacements[source] is source for source in self._sources(op)):
            return op
        inputs = [replacements[tensor.op].outputs[tensor.value_index] for tensor in op.inputs]
        if variable is None:
            return _copy(op, inputs, [replacements[control] for control in op.control_inputs])
        value = self.guarded_value(variable)
        for switched in _before_switches(inputs[0])[1:]:
            value = apply_op("Switch", value, switched.op.inputs[1])[switched.value_index]
        if op.type == "ResourceGather":
            return apply_tensor_op("GatherV2", value, inputs[1], 0).op
        return apply_tensor_op("Identity", value).op


def _before_switches(tensor: Tensor) -> list[Tensor]:
    """Returns the tensor as it is at the top level, and then within each branch on the way to it."""
    path = [tensor]
    while path[-1].op.type in ("Switch", "RefSwitch"):
        path.append(path[-1].op.inputs[0])
    return path[::-1]


def _copy(op: Operation, inputs: list[Tensor], control_inputs: list[Operation]) -> Operation:
    graph = op.graph
    with graph.control_dependencies(control_inputs):
        return graph._add_operation(op.type, graph.unique_name(op.name), inputs, op._attrs())
