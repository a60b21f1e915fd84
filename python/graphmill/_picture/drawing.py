"""Writes the picture as SVG, and as HTML in which each scope opens to a picture of its own. Neither has a script."""

from __future__ import annotations

import html
from collections.abc import Iterator

from graphmill import _core
from graphmill._picture.folding import VARIABLES, Box, Ops, fold
from graphmill._picture.layout import BOX_HEIGHT, ROW_HEIGHT, Spot, lay_out
from graphmill._terminal import printable
from graphmill.v1._framework.tensor import INDEX_BITS

_MARGIN = 12
_LETTER_WIDTH = 7.3  # Of the monospace font, at 12 pixels.
_LONGEST_LABEL = 30
_LONGEST_TOOLTIP = 200
_MOST_OPENED_SCOPES = 40
_MOST_HTML = 500_000  # In characters. No more scopes are opened after that.
_INK = "#1f2933"
_ARROW = "#7b8794"
_FILLS = {"op": "#ffffff", "scope": "#e1ecf9", "input": "#e0f5e4", "variable": "#fdf0d5", "upkeep": "#eef0f2"}


def _escaped(text: str, longest: int) -> str:
    text = printable(text)
    return html.escape(text if len(text) <= longest else "\N{HORIZONTAL ELLIPSIS}" + text[1 - longest :])


def _count(ops: list[int]) -> str:
    return f"{len(ops):,} op{'' if len(ops) == 1 else 's'}"


class _Label:
    """What a box says, and its colour."""

    def __init__(self, ops: Ops, box: Box, prefix: str) -> None:
        first_type = ops.types[box.nodes[0]]
        is_variable = any(ops.types[node] in VARIABLES and ops.names[node] == box.name for node in box.nodes)
        self.title = box.name.removeprefix(prefix)
        self.kind = "variable" if is_variable else "scope" if len(box.nodes) > 1 else "op"
        self.detail = "Variable" if is_variable else _count(box.nodes)
        own = next((node for node in box.nodes if ops.names[node] == box.name or len(box.nodes) == 1), None)
        key = box.output
        if own is not None and not is_variable and sum(ops.types[node] != "Const" for node in box.nodes) <= 1:
            self.kind, self.detail = "input" if first_type.startswith("Placeholder") else "op", ops.types[own]
            key = own << INDEX_BITS if key is None and ops.graph.output_dtypes(own) else key
        self.is_scope = self.kind == "scope"
        self.kind = "upkeep" if box.is_upkeep else self.kind
        if key is not None and (shape := ops.graph.shape(key)):
            self.detail += f" [{', '.join('?' if size is None else str(size) for size in shape)}]"
        letters = max(len(printable(self.title)), 0.85 * len(printable(self.detail)))
        self.width = _LETTER_WIDTH * min(letters, _LONGEST_LABEL) + 20


def _draw_box(box: Box, label: _Label, middle: float, top: float) -> str:
    return (
        f'<g transform="translate({middle:.0f} {top:.0f})"><title>{_escaped(box.name, _LONGEST_TOOLTIP)}</title>'
        f'<rect x="{-label.width / 2:.0f}" width="{label.width:.0f}" height="{BOX_HEIGHT}" '
        f'rx="{16 if label.kind in ("op", "input") else 4}" fill="{_FILLS[label.kind]}" stroke="{_ARROW}"/>'
        f'<text y="16">{_escaped(label.title, _LONGEST_LABEL)}</text>'
        f'<text y="30" font-size="10" opacity=".7">{_escaped(label.detail, _LONGEST_LABEL + 5)}</text></g>'
    )


def _draw_arrow(route: list[Spot]) -> str:
    direction = 1 if route[0].row < route[-1].row else -1

    def edge(spot: Spot, side: int) -> float:
        return spot.row * ROW_HEIGHT + BOX_HEIGHT / 2 * (1 + side * direction)

    def towards(spot: Spot, other: Spot) -> float:
        reach = max(spot.width / 2 - 16, 0)
        return spot.x + max(-reach, min(reach, (other.x - spot.x) / 2))

    steps: list[str] = []
    for start, end in zip(route, route[1:]):
        x0, y0, x1, y1 = towards(start, end), edge(start, 1), towards(end, start), edge(end, -1)
        middle = (y0 + y1) / 2
        steps.append(
            f"{'L' if steps else 'M'}{x0:.0f} {y0:.0f}C{x0:.0f} {middle:.0f} {x1:.0f} {middle:.0f} {x1:.0f} {y1:.0f}"
        )
    dashes = "" if direction > 0 else ' stroke-dasharray="4 3"'
    return (
        f'<path d="{"".join(steps)}" fill="none" stroke="{_ARROW}"{dashes}/>'
        f'<path d="M{x1:.0f} {y1:.0f}l-4 {-6 * direction}h8z" fill="{_ARROW}"/>'
    )


def _draw(ops: Ops, nodes: list[int], prefix: str) -> tuple[str, list[Box]]:
    """Returns the SVG of some ops, with the model on the left and its upkeep in a column beside it, and its boxes."""
    boxes, arrows = fold(ops, nodes, prefix)
    labels = {box: _Label(ops, box, prefix) for box in boxes}
    spots, routes = lay_out({box: labels[box].width for box in boxes if not box.is_upkeep}, arrows)
    parts = [*map(_draw_arrow, routes)]
    parts += [_draw_box(box, labels[box], spot.x, spot.row * ROW_HEIGHT) for box, spot in spots.items()]
    everything = [*spots.values(), *(spot for route in routes for spot in route)]
    width = max((spot.x + spot.width / 2 for spot in everything), default=0)
    height = max((spot.row * ROW_HEIGHT + BOX_HEIGHT for spot in everything), default=0)
    if upkeep := [box for box in boxes if box.is_upkeep]:
        column = max(140, *(labels[box].width for box in upkeep))
        middle, pitch = width + 36 + column / 2, BOX_HEIGHT + 8
        parts.append(f'<text x="{middle:.0f}" y="10" font-size="10" opacity=".7">training and upkeep</text>')
        parts += [_draw_box(box, labels[box], middle, 18 + row * pitch) for row, box in enumerate(upkeep)]
        width, height = middle + column / 2, max(height, 10 + len(upkeep) * pitch)
    if not boxes:
        parts, width, height = ['<text x="60" y="12">an empty graph</text>'], 120, 16
    width, height = round(width) + 2 * _MARGIN, height + 2 * _MARGIN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'style="max-width:100%;height:auto" font-family="monospace" font-size="12" text-anchor="middle" fill="{_INK}">'
        f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>'
        f'<g transform="translate({_MARGIN} {_MARGIN})">{"".join(parts)}</g></svg>'
    )
    return svg, boxes


def as_svg(graph: _core.Graph) -> str:
    """Returns the top level of a graph."""
    ops = Ops(graph)
    return _draw(ops, list(range(len(ops.names))), "")[0]


def as_html(graph: _core.Graph) -> str:
    """Returns the top level of a graph, and below it the scopes, closed. Outer scopes come first within the limits."""
    ops = Ops(graph)
    root = Box("", list(range(len(ops.names))))
    pictures: dict[Box, tuple[str, list[Box]]] = {}
    pending, size = [root], 0
    for box in pending:
        if len(pictures) > _MOST_OPENED_SCOPES or size > _MOST_HTML:
            break
        svg, inner = pictures[box] = _draw(ops, box.nodes, box.name and f"{box.name}/")
        size += len(svg)
        pending += [part for part in inner if not part.is_series and _Label(ops, part, "").is_scope]

    def section(box: Box) -> Iterator[str]:
        svg, inner = pictures[box]
        yield svg
        for part in filter(pictures.__contains__, inner):
            summary = f"{_escaped(part.name, _LONGEST_TOOLTIP)} ({_count(part.nodes)})"
            yield f'<details style="margin-left:1em"><summary style="display:list-item">{summary}</summary>'
            yield from section(part)
            yield "</details>"

    return f'<div style="font-family:monospace">{"".join(section(root))}</div>'
