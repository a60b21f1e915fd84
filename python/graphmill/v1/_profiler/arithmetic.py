"""How many floating-point operations an op stands for, by TensorFlow's conventions, so that figures compare."""

from __future__ import annotations

import math
from typing import Any, Callable, NamedTuple


class OpStats(NamedTuple):
    """One figure of an op. It is None for an op that has no rule."""

    statistic_type: str
    value: int | None


def _extents(tensor: Any) -> list[int]:
    tensor.shape.assert_is_fully_defined()
    return list(tensor.shape.as_list())


def _size(tensor: Any) -> int:
    return math.prod(_extents(tensor))


def _written(op: Any) -> int:
    return _size(op.outputs[0])


def _window(op: Any) -> int:
    return int(math.prod(op.get_attr("ksize")))


def _products(results: Any, kernel: Any, unsummed_axes: int = 1) -> int:
    """A multiplication and an addition for each result and each weight that it sums over."""
    return 2 * _size(results) * math.prod(_extents(kernel)[:-unsummed_axes])


# By op types, separated by spaces. Other ops count as nothing.
_RULES: dict[str, Callable[[Any], int]] = {
    "Add AssignAdd AssignSub BiasAdd Equal Greater GreaterEqual Less LessEqual Log Maximum Minimum Mul Neg NotEqual "
    "Pow RealDiv Reciprocal Square Sub": _written,
    "Rsqrt SquaredDifference": lambda op: 2 * _written(op),
    "RsqrtGrad": lambda op: 4 * _written(op),
    "Softmax": lambda op: 5 * _written(op),
    "L2Loss": lambda op: 3 * _size(op.inputs[0]) - 1,
    "AddN": lambda op: (len(op.inputs) - 1) * _written(op),
    "Mean": lambda op: _size(op.inputs[0]),
    "ArgMax ArgMin BiasAddGrad Sum": lambda op: _size(op.inputs[0]) - _written(op),
    "AvgPool MaxPool": lambda op: _window(op) * _written(op),
    "AvgPoolGrad": lambda op: 2 * _window(op) * _size(op.inputs[1]),
    "MaxPoolGrad": lambda op: (_window(op) + 1) * _size(op.inputs[1]),
    "MatMul": lambda op: 2 * _written(op) * _extents(op.inputs[0])[0 if op.get_attr("transpose_a") else 1],
    "Conv2D Conv3D Dilation2D": lambda op: _products(op.outputs[0], op.inputs[1]),
    "DepthwiseConv2dNative": lambda op: _products(op.outputs[0], op.inputs[1], unsummed_axes=2),
    "Conv2DBackpropInput": lambda op: _products(op.inputs[2], op.inputs[1]),
    "Conv2DBackpropFilter": lambda op: _products(op.inputs[2], op.outputs[0]),
}
_RULE_BY_TYPE = {op_type: rule for op_types, rule in _RULES.items() for op_type in op_types.split()}


def float_operations(op: Any) -> int | None:
    """Returns an op's count, or None if it depends on an extent that is unknown."""
    try:
        return _RULE_BY_TYPE[op.type](op) if op.type in _RULE_BY_TYPE else 0
    except ValueError:
        return None


def get_stats_for_node_def(graph: Any, node: Any, statistic_type: str) -> OpStats:
    """Returns the "flops" of the graph's op with this NodeDef. Raises ValueError if an extent is unknown."""
    rule = _RULE_BY_TYPE.get(node.op) if statistic_type == "flops" else None
    return OpStats(statistic_type, None if rule is None else rule(graph.get_operation_by_name(node.name)))
