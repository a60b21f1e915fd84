"""Adds up a graph's parameters and arithmetic, by scope or by op type."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._profiler.arithmetic import float_operations
from graphmill.v1._profiler.options import PARAMETER_OPTIONS, TRAINABLE, completed

_ROOT = "_TFProfRoot"
_VARIABLE_TYPES = ("Variable", "VariableV2", "VarHandleOp")
_FILE_OUTPUT = "file:outfile="
_TOTALS = {"params": "total_parameters", "float_ops": "total_float_ops"}


@dataclasses.dataclass
class Counts:
    """The figures of a scope, an op or an op type. The totals include what lies below it."""

    name: str
    parameters: int = 0
    float_ops: int = 0
    total_parameters: int = 0
    total_float_ops: int = 0
    children: list[Counts] = dataclasses.field(default_factory=list)


def _matches(patterns: list[str], *names: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns for name in names)


def _gather(graph: Any, by_type: bool, options: dict[str, Any]) -> Counts:
    trainable = {variable.op.name for variable in graph.get_collection(tf.GraphKeys.TRAINABLE_VARIABLES)}
    nodes = {"": Counts(_ROOT)}

    def node_for(name: str) -> Counts:
        if name not in nodes:
            nodes[name] = Counts(name)
            node_for(name.rpartition("/")[0]).children.append(nodes[name])
        return nodes[name]

    uncounted = 0
    for op in graph.get_operations():
        if _matches(options["account_type_regexes"], op.type, *([TRAINABLE] if op.name in trainable else [])):
            node, operations = node_for(op.type if by_type else op.name), float_operations(op)
            node.float_ops += operations or 0
            uncounted += operations is None
            if op.type in _VARIABLE_TYPES:
                node.parameters += tf.TensorShape(op.get_attr("shape")).num_elements() or 0
    if uncounted and "float_ops" in options["select"]:
        tf.logging.warning("The count leaves out %d ops whose shapes are not fully known.", uncounted)
    return nodes[""]


def _shown(node: Counts, options: dict[str, Any], depth: int, has_started: bool) -> list[Counts]:
    """Fills in the node's totals. Returns it if it is shown, or else what is shown below it."""
    has_started = has_started or (depth > 0 and _matches(options["start_name_regexes"], node.name))
    is_last = depth >= options["max_depth"] or _matches(options["trim_name_regexes"], node.name)
    below = [shown for child in node.children for shown in _shown(child, options, depth + 1, has_started)]
    below = [] if is_last else below
    counted = below if options["account_displayed_op_only"] else node.children
    node.total_parameters = node.parameters + sum(child.total_parameters for child in counted)
    node.total_float_ops = node.float_ops + sum(child.total_float_ops for child in counted)
    below.sort(key=lambda child: child.name)
    if options["order_by"] in _TOTALS:
        below.sort(key=lambda child: -getattr(child, _TOTALS[options["order_by"]]))
    node.children = below
    is_chosen = (
        has_started
        and _matches(options["show_name_regexes"], node.name)
        and not _matches(options["hide_name_regexes"], node.name)
        and node.total_parameters >= options["min_params"]
        and node.total_float_ops >= options["min_float_ops"]
    )
    return [node] if is_chosen or depth == 0 else below


def _lines(node: Counts, columns: list[str], indent: str = "") -> Iterator[str]:
    figures = ", ".join(f"{getattr(node, _TOTALS[column]):,} {column}" for column in columns)
    yield f"{indent}{node.name} ({figures})\n"
    for child in node.children:
        yield from _lines(child, columns, f"{indent}  ")


def profile(
    graph: Any = None, run_meta: Any = None, op_log: Any = None, cmd: str = "scope", options: Any = 0
) -> Counts:
    """Reports and returns a graph's counts, by "scope" or by "op" type. By default it counts trainable parameters."""
    if cmd not in ("scope", "graph", "op"):
        raise ValueError(f"cmd must be 'scope', 'graph' or 'op', not {cmd!r}.")
    if op_log is not None:
        raise ValueError("tf.profiler takes no op_log: it reads all that it counts from the graph.")
    options = completed(options or PARAMETER_OPTIONS)
    (root,) = _shown(_gather(graph or tf.get_default_graph(), cmd == "op", options), options, 0, False)
    report, output = "".join(_lines(root, options["select"])), options["output"]
    if options.get("dump_to_file") or output.startswith(_FILE_OUTPUT):
        Path(options.get("dump_to_file") or output.removeprefix(_FILE_OUTPUT)).write_text(report, encoding="utf-8")
    elif output == "stdout":
        print(report, end="")
    elif output not in ("none", ""):
        raise ValueError(f"The output must be 'stdout', 'none' or '{_FILE_OUTPUT}PATH', not {output!r}.")
    return root


def print_model_analysis(
    graph: Any, run_meta: Any = None, op_log: Any = None, tfprof_cmd: str = "scope", tfprof_options: Any = 0
) -> Counts:
    """The older name of `profile`."""
    return profile(graph, run_meta, op_log, tfprof_cmd, tfprof_options)
