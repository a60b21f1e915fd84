"""tf.contrib.framework's functions on graphs, names, devices and callbacks."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export, export_value
from graphmill.v1._framework import nest
from graphmill.v1._framework.graph import Graph, graph_of
from graphmill.v1._layers.decisions import known_truth
from graphmill.v1._slim.names import framework_export
from graphmill.v1._util.nest_paths import flatten_up_to

# What marks a name as that of a control input or of a node to be placed with.
_MARK = r"^(\^|loc:@)?"

export_value(tf.convert_to_tensor_or_sparse_tensor, "contrib.framework.convert_to_tensor_or_sparse_tensor")


@export("contrib.framework.prepend_name_scope")
def prepend_name_scope(name: str, import_scope: str | None) -> str:
    """Returns a node's or an input's name inside a scope."""
    if not import_scope:
        return name
    return re.sub(_MARK, lambda mark: f"{mark[0]}{import_scope.removesuffix('/')}/", name, count=1)


@export("contrib.framework.strip_name_scope")
def strip_name_scope(name: str, export_scope: str | None) -> str:
    """Returns a node's or an input's name without a scope that it starts with."""
    if not export_scope:
        return name
    return re.sub(f"{_MARK}{re.escape(export_scope.removesuffix('/'))}/+", r"\1", name, count=1)


@export("contrib.framework.get_graph_from_inputs")
def get_graph_from_inputs(op_input_list: Iterable[Any], graph: Graph | None = None) -> Graph:
    """Returns the one graph that all the tensors and ops among the inputs are from, or else the default graph."""
    inputs = list(op_input_list)
    with (graph or graph_of(inputs)).as_default() as found:
        strangers = [value for value in inputs if getattr(value, "graph", found) is not found]
    if strangers:
        raise ValueError(f"{strangers[0]!r} is from another graph than the other inputs, or than the given graph.")
    return found


@export("contrib.framework.get_placeholders")
def get_placeholders(graph: Graph) -> list[Any]:
    """Returns the graph's placeholders, in the order in which they were made."""
    if not isinstance(graph, Graph):
        raise TypeError(f"get_placeholders needs a Graph, not {graph!r}.")
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


@export("contrib.framework.smart_case")
def smart_case(
    pred_fn_pairs: Any, default: Callable[[], Any] | None = None, exclusive: bool = False, name: str = "smart_case"
) -> Any:
    """Like `tf.case`, but builds no branch that a known predicate rules out."""
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, Mapping) else pred_fn_pairs)
    if default is None and pairs:
        default = pairs[-1][1]
    truths = [known_truth(pred) for pred, _ in pairs]
    open_pairs = [pair for pair, truth in zip(pairs, truths) if truth is not False]
    if True in truths and not (exclusive and len(open_pairs) > 1):
        first = truths.index(True)
        open_pairs = [pair for pair, truth in zip(pairs[:first], truths) if truth is None]
        default = pairs[first][1]
    if open_pairs or default is None:
        return tf.case([(tf.convert_to_tensor(pred), fn) for pred, fn in open_pairs], default, exclusive, name=name)
    with tf.name_scope(name):
        return default()


@export("contrib.framework.py_func")
def py_func(
    func: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    output_types: Any = None,
    output_shapes: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Like `tf.py_func`, with nested arguments and results. The types and shapes may be functions of the arguments."""
    if not isinstance(args, (list, tuple)) or not isinstance(kwargs or {}, Mapping):
        raise TypeError(f"args must be a list or tuple and kwargs a dict, but they are {args!r} and {kwargs!r}.")
    arguments = (args, kwargs or {})
    types, shapes = (each(*args, **arguments[1]) if callable(each) else each for each in (output_types, output_shapes))

    def flat_func(*values: Any) -> list[Any]:
        positional, named = nest.pack_sequence_as(arguments, values)
        return flatten_up_to(types, func(*positional, **named), check_types=False)

    results = tf.py_func(flat_func, nest.flatten(arguments), nest.flatten(types), stateful, name)
    if shapes is not None:
        for result, shape in zip(results, flatten_up_to(types, shapes)):
            result.set_shape(shape)
    return nest.pack_sequence_as(types, results)


@framework_export("variables")
def zero_initializer(ref: Any, use_locking: bool = True, name: str = "zero_initializer") -> Any:
    """Sets a variable that has no value yet to zeros. A run raises InvalidArgumentError if it has one."""
    is_unset = tf.logical_not(tf.is_variable_initialized(ref))
    with tf.control_dependencies([tf.Assert(is_unset, [f"{ref.name} is already initialized."])]):
        return tf.assign(ref, tf.zeros(ref.shape, ref.dtype.base_dtype), use_locking=use_locking, name=name)


@framework_export("variables")
def assert_or_get_global_step(graph: Graph | None = None, global_step_tensor: Any = None) -> Any:
    """Returns the given global step after checking it, or else the graph's, if that has one."""
    if global_step_tensor is None:
        return tf.train.get_global_step(graph)
    tf.train.assert_global_step(global_step_tensor)
    return global_step_tensor


@framework_export("variables")
class VariableDeviceChooser:
    """A device function that deals variables out to the tasks of a job in turn."""

    def __init__(
        self,
        num_tasks: int = 0,
        job_name: str = "ps",
        device_type: str = "CPU",
        device_index: int = 0,
        replica: int | None = None,
    ) -> None:
        place = "" if replica is None else f"/replica:{replica}"
        places = [f"/job:{job_name}{place}/task:{task}" for task in range(num_tasks)] or [place]
        self._devices = itertools.cycle(f"{each}/device:{device_type}:{device_index}" for each in places)

    def __call__(self, op: Any) -> str:
        """Returns the next device's name."""
        return next(self._devices)
