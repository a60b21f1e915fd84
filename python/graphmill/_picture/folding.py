"""Folds the ops of a graph, or of one scope, into a few boxes with arrows between them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from graphmill import _core
from graphmill.v1._framework.tensor import INDEX_BITS

MOST_BOXES = 48
_MOST_ARROWS = 120
_ROOMY = 30  # A scope that holds most of a model is opened if that leaves no more boxes than this.
_PARTS_OF_A_LAYER = ("kernel", "weights", "while")  # A scope with one of these stays closed all the same.

VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_UPKEEP_TYPE = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]|Save|Restore|MergeSummary|VarIsInit|IsVariableInit")
_GRADIENT_NAME = re.compile(r"_grad(_\d+)?/")
_SERIAL_NUMBER = re.compile(r"_?\d+$")


@dataclass(eq=False)
class Box:
    """An op, a scope, or a series of them."""

    name: str
    nodes: list[int] = field(default_factory=list)
    is_series: bool = False
    is_upkeep: bool = False  # It trains, saves or initialises the model, and would have arrows from everywhere.
    output: int | None = None  # The key of the last tensor that it gives to the rest of the model.


class Ops:
    """What the picture needs of a graph, read once."""

    def __init__(self, graph: _core.Graph) -> None:
        self.graph = graph
        nodes = range(graph.node_count())
        self.names = [graph.name(node) for node in nodes]
        self.types = [graph.type(node) for node in nodes]
        self.inputs = [graph.inputs(node) for node in nodes]

    def split(self, nodes: list[int], prefix: str) -> list[Box]:
        """Groups ops by the part of their names that follows a prefix. A scope's own op keeps its name."""
        boxes: dict[str, Box] = {}
        for node in nodes:
            end = self.names[node].find("/", len(prefix))
            name = self.names[node][:end] if end >= 0 else self.names[node]
            if name not in boxes:
                boxes[name] = Box(name)
            boxes[name].nodes.append(node)
        shown = [box for box in boxes.values() if len(box.nodes) > 1 or self.types[box.nodes[0]] != "Const"]
        for box in shown:
            box.is_upkeep = self._is_upkeep(box)
        return shown or list(boxes.values())

    def _is_upkeep(self, box: Box) -> bool:
        types = {self.types[node] for node in box.nodes}
        gradients = sum(bool(_GRADIENT_NAME.search(self.names[node])) for node in box.nodes)
        holds_model = not types.isdisjoint(VARIABLES) and not types.isdisjoint(("MatMul", "Conv2D"))
        looks_after = 2 * gradients > len(box.nodes) or types == {"NoOp"} or any(map(_UPKEEP_TYPE.match, types))
        return looks_after and not holds_model

    def arrows(self, boxes: list[Box]) -> dict[tuple[Box, Box], int]:
        """Returns the last tensor that passes between each two boxes."""
        box_of = {node: box for box in boxes for node in box.nodes}
        arrows = {}
        for node in sorted(box_of):
            for key in self.inputs[node]:
                source = box_of.get(key >> INDEX_BITS)
                if source is not None and source is not box_of[node]:
                    arrows[source, box_of[node]] = key
        return arrows


def _open_dominant_scopes(ops: Ops, boxes: list[Box]) -> list[Box]:
    while boxes:
        model = [box for box in boxes if not box.is_upkeep] or boxes
        largest = max(model, key=lambda box: len(box.nodes))
        parts = ops.split(largest.nodes, f"{largest.name}/")
        is_dominant = len(largest.nodes) > 0.6 * sum(len(box.nodes) for box in model)
        has_scopes = any(len(part.nodes) > 1 for part in parts)
        is_layer = any(part.name.rpartition("/")[2] in _PARTS_OF_A_LAYER for part in parts)
        if not is_dominant or not has_scopes or is_layer or (len(boxes) + len(parts) > _ROOMY and len(model) > 1):
            break
        boxes = [box for box in boxes if box is not largest] + parts
    return boxes


def _merged(name: str, boxes: list[Box]) -> Box:
    if len(boxes) == 1:
        return boxes[0]
    nodes = sorted(node for box in boxes for node in box.nodes)
    return Box(name, nodes, is_series=True, is_upkeep=all(box.is_upkeep for box in boxes))


def _limit(boxes: list[Box]) -> list[Box]:
    """Folds series such as add, add_1 and add_2, the longest first, and then whatever is still too much."""
    series: dict[str, list[Box]] = {}
    for box in boxes:
        series.setdefault(_SERIAL_NUMBER.sub("", box.name), []).append(box)
    excess, boxes = len(boxes) - MOST_BOXES, []
    for stem, members in sorted(series.items(), key=lambda item: -len(item[1])):
        boxes += [_merged(f"{stem} \N{MULTIPLICATION SIGN} {len(members):,}", members)] if excess > 0 else members
        excess -= len(members) - 1
    if len(boxes) > MOST_BOXES:
        boxes.sort(key=lambda box: -len(box.nodes))
        rest = boxes[MOST_BOXES - 1 :]
        boxes[MOST_BOXES - 1 :] = [_merged(f"{len(rest):,} more", rest)]
    return boxes


def fold(ops: Ops, nodes: list[int], prefix: str) -> tuple[list[Box], list[tuple[Box, Box]]]:
    """Returns the boxes in the order in which data reaches them, and the arrows between those of the model."""
    boxes = _limit(_open_dominant_scopes(ops, ops.split(nodes, prefix)))
    if sum(box.is_upkeep for box in boxes) > 0.75 * len(boxes):  # The inside of an optimizer or of the gradients.
        for box in boxes:
            box.is_upkeep = False
    arrows = ops.arrows(boxes)
    for _, box in arrows:  # What works only on gradients, such as their clipping, belongs with them.
        box.is_upkeep = box.is_upkeep or all(source.is_upkeep for source, user in arrows if user is box)
    in_model = {pair: key for pair, key in arrows.items() if not pair[0].is_upkeep and not pair[1].is_upkeep}
    degrees = Counter(box for pair in in_model for box in pair)
    for box in {box for pair in arrows for box in pair if not degrees[box]}:
        box.is_upkeep = box.is_upkeep or bool(in_model)  # Such as an optimizer's own variables.
    for (source, _), key in in_model.items():
        source.output = max(key, source.output or 0)
    boxes.sort(key=lambda box: box.nodes[0] if box.output is None and box.is_upkeep else _finish_of(box))
    return boxes, list(in_model)[:_MOST_ARROWS]


def _finish_of(box: Box) -> int:
    return box.nodes[-1] if box.output is None else box.output >> INDEX_BITS
