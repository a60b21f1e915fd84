"""tf.Operation: a node of a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

from graphmill import _core
from graphmill.v1._exports import export
from graphmill.v1._framework.attrs import Attr, AttrKind, decode_attr
from graphmill.v1._framework.defaults import session_for
from graphmill.v1._framework.devices import device_name
from graphmill.v1._framework.dtypes import BY_ENUM
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point

if TYPE_CHECKING:
    from graphmill.v1._framework.graph import Graph

_REWIRE = (
    "make a copy that takes the other tensor:\n"
    "    tf.contrib.graph_editor.graph_replace(output, {old_input: new_input})\n"
    "    tf.import_graph_def(graph_def, input_map={old_input.name: new_input})"
)
_REORDER = "say what it waits for as you make it:\n    with tf.control_dependencies([earlier]):"


def _absent_editor(name: str, advice: str) -> property:
    """Returns what stands in the place of a private method by which TensorFlow changes an operation."""

    def refuse(_: Operation) -> NoReturn:
        raise AttributeError(
            f"graphmill does not support Operation.{name}: an operation never changes once it is made.\nFix: {advice}"
        )

    return property(entry_point(refuse))


@export("Operation")
class Operation:
    """A node of a graph, which takes tensors and makes others. Functions such as tf.matmul create them."""

    _variable: Any = None  # The tf.Variable that it declares, if any.
    _update_input = _absent_editor("_update_input", _REWIRE)
    _add_control_input = _absent_editor("_add_control_input", _REORDER)
    _add_control_inputs = _absent_editor("_add_control_inputs", _REORDER)

    def __init__(self, graph: Graph, node_id: int) -> None:
        self._graph = graph
        self._id = node_id
        dtypes = graph._core.output_dtypes(node_id)
        self._outputs = [Tensor(self, index, BY_ENUM[dtype]) for index, dtype in enumerate(dtypes)]

    @property
    def graph(self) -> Graph:
        """The graph that it belongs to."""
        return self._graph

    @property
    def name(self) -> str:
        """Its name, which is unique within its graph."""
        return self._graph._core.name(self._id)

    @property
    def type(self) -> str:
        """What it does, such as "MatMul"."""
        return self._graph._core.type(self._id)

    @property
    def device(self) -> str:
        """The device that was asked for it."""
        return self._graph._core.device(self._id)

    @property
    def inputs(self) -> list[Tensor]:
        """The tensors that it takes."""
        return [self._graph._tensor(key) for key in self._graph._core.inputs(self._id)]

    @property
    def control_inputs(self) -> list[Operation]:
        """The operations that run before it though it takes nothing from them."""
        return [self._graph._operation(node) for node in self._graph._core.control_inputs(self._id)]

    @property
    def outputs(self) -> list[Tensor]:
        """The tensors that it makes."""
        return list(self._outputs)

    @property
    def node_def(self) -> Any:
        """It as a NodeDef."""
        from graphmill.v1._protos import messages

        return messages.NodeDef.FromString(_core.export_node(self))

    @property
    def op_def(self) -> Any:
        """The OpDef of its type."""
        from graphmill.v1._protos import messages

        return messages.OpDef.FromString(_core.export_op(self.type))

    @property
    def traceback(self) -> list[tuple[str, int, str, str]]:
        """The last few calls that led to its creation, outermost first, as (file, line, function, text)."""
        return self._graph._core.source_frames(self._id)[::-1]

    def values(self) -> tuple[Tensor, ...]:
        """Returns the tensors that it makes."""
        return tuple(self._outputs)

    def get_attr(self, name: str) -> Any:
        """Returns an attribute's value. Strings are bytes; shapes, tensors and functions are protocol buffers."""
        attr = self._graph._core.attr(self._id, name)
        if attr is None:
            raise ValueError(f"The operation '{self.name}' has no attribute '{name}'. It has {list(self._attrs())}.")
        kind, is_list, _ = attr
        if kind not in (AttrKind.SHAPE, AttrKind.TENSOR, AttrKind.FUNC):
            return decode_attr(attr)
        value, field = self.node_def.attr[name], AttrKind(kind).name.lower()
        return list(getattr(value.list, field)) if is_list else getattr(value, field)

    def colocation_groups(self) -> list[bytes]:
        """Returns the groups of operations with which it shares a device."""
        attr = self._graph._core.attr(self._id, "_class")
        return [f"loc:@{self.name}".encode()] if attr is None else list(attr[2])

    @entry_point
    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Runs it, in `session` or else the default session."""
        session_for(self, session, "run").run(self, feed_dict)

    @property
    def _control_flow_context(self) -> _core.FlowContext | None:
        return self._graph._core.context(self._id)

    def _attrs(self) -> dict[str, Attr]:
        core = self._graph._core
        return {name: attr for name in core.attr_names(self._id) if (attr := core.attr(self._id, name)) is not None}

    def _origin(self) -> str:
        """Returns the last line of a message about it."""
        frames = self.traceback
        if not frames:
            return ""
        file, line, _, code = frames[-1]
        return f"\n  created at {file}:{line}: {code}"

    def _set_device(self, device: Any) -> None:
        self._graph._core.set_device(self._id, device_name(device))

    def __str__(self) -> str:
        return str(self.node_def)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"
