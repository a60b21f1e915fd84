"""Places boxes in rows, so that arrows point down and pass between the boxes."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from graphmill._picture.folding import Box

BOX_HEIGHT = 38
ROW_HEIGHT = 62
_GAP = 14
_MOST_IN_ROW = 5
_SWEEPS = 4


@dataclass(eq=False)
class Spot:
    """The place of a box, or of an arrow where it passes a row. `x` is its middle."""

    row: int
    width: float = 0
    x: float = 0
    above: list[Spot] = field(default_factory=list)
    below: list[Spot] = field(default_factory=list)


def _assign_rows(boxes: list[Box], arrows: list[tuple[Box, Box]]) -> dict[Box, int]:
    """The arrows follow the order of the boxes. A box with no input sits just above its first user."""
    rows: dict[Box, int] = {}
    counts: Counter[int] = Counter()
    late = [
        box for box in boxes if all(end is not box for _, end in arrows) and any(start is box for start, _ in arrows)
    ]
    for box in boxes:
        if box not in late:
            row = max((rows.get(start, 0) + 1 for start, end in arrows if end is box), default=0)
            while counts[row] >= _MOST_IN_ROW:
                row += 1
            rows[box] = row
            counts[row] += 1
    for box in late:
        row = min(rows[end] for start, end in arrows if start is box) - 1
        while counts[row] >= _MOST_IN_ROW:
            row -= 1
        rows[box] = row
        counts[row] += 1
    numbers = {row: number for number, row in enumerate(sorted(set(rows.values())))}
    return {box: numbers[row] for box, row in rows.items()}


def _settle(row: list[Spot], downwards: bool) -> None:
    """Moves each spot as near to the middle of its neighbours in the row before as the others let it."""
    wanted = {spot: fmean(other.x for other in (spot.above if downwards else spot.below) or [spot]) for spot in row}
    row.sort(key=wanted.__getitem__)
    edge = float("-inf")
    for spot in row:
        spot.x = max(wanted[spot], edge + spot.width / 2)
        edge = spot.x + spot.width / 2 + _GAP
    shift = fmean(wanted[spot] - spot.x for spot in row)
    for spot in row:
        spot.x += shift


def _close_gaps(spots: list[Spot]) -> None:
    """Starts the picture at 0, and takes out the empty columns between parts that no arrow holds together."""
    shift, right = -math.inf, -2.0 * _GAP
    for spot in sorted(spots, key=lambda spot: spot.x - spot.width / 2):
        shift = max(shift, spot.x - spot.width / 2 - right - 2 * _GAP)
        spot.x -= shift
        right = max(right, spot.x + spot.width / 2)


def lay_out(widths: dict[Box, float], arrows: list[tuple[Box, Box]]) -> tuple[dict[Box, Spot], list[list[Spot]]]:
    """Returns the spot of each box, and the route of each arrow. One against the boxes' order goes up."""
    order = {box: position for position, box in enumerate(widths)}
    downward = [(start, end) if order[start] < order[end] else (end, start) for start, end in arrows]
    spots = {box: Spot(row, widths[box]) for box, row in _assign_rows(list(widths), downward).items()}
    passes: dict[tuple[Box, int], Spot] = {}  # The arrows from one box share their way down.
    routes = []
    for arrow, (upper, lower) in zip(arrows, downward):
        between = range(spots[upper].row + 1, spots[lower].row)
        route = [spots[upper], *(passes.setdefault((upper, row), Spot(row)) for row in between), spots[lower]]
        for first, second in zip(route, route[1:]):
            first.below.append(second)
            second.above.append(first)
        routes.append(route if arrow[0] is upper else route[::-1])
    everything = [*spots.values(), *passes.values()]
    rows = [[spot for spot in everything if spot.row == row] for row in sorted({spot.row for spot in everything})]
    for sweep in range(2 * _SWEEPS + 1):
        for row in rows[:: -1 if sweep % 2 else 1]:
            _settle(row, downwards=sweep % 2 == 0)
    _close_gaps(everything)
    return spots, routes
