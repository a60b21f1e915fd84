"""How far two correct results of a step may lie apart."""

import math

import numpy as np
from program_runner import MOST_ELEMENTS
from program_steps import Kind

# Float results that are multiples of GRID and no larger than this had nothing to round, by the bytes of the type.
GRID, LARGEST = 1 / 64, {2: 16, 4: 2048, 8: 2048}
# What one rounding step may be off by, relative to the largest value that it meets.
ROUNDING = {2: 1e-2, 4: 1e-5, 8: 1e-12}
MOST_TOLERANCE = 0.05
_random = np.random.RandomState(0)
NOISE = _random.uniform(0.5, 1, 2 * MOST_ELEMENTS + 4000) * _random.choice([-1, 1], 2 * MOST_ELEMENTS + 4000)


def is_inexact(array):
    return array.dtype.kind in "fc"


def real_parts(array):
    return np.ravel(array).view(array.real.dtype)


def width_of(array):
    return array.real.dtype.itemsize


def is_on_grid(array):
    scaled = real_parts(array) * np.float64(1 / GRID)
    return not np.any(np.abs(np.rint(scaled) - scaled) > 0)  # NaN and infinities pass.


def tolerance_for(term, causes):
    """A rough bound: the operands' errors grow with the other operands, and as a random walk over a sum's terms."""
    kind = term.step.kind
    if not is_inexact(term.value) or (not causes and kind is Kind.EXACT):
        return 0
    width = min(width_of(each.value) for each in (term, *causes) if is_inexact(each.value))
    inherited = max((cause.tolerance for cause in causes), default=0)
    largest = max(1, *(each.magnitude for each in (term, *causes)))
    most_elements = max((cause.value.size for cause in causes), default=1)
    # TensorFlow sums float16 in float16.
    is_short = largest <= LARGEST[width] and (width > 2 or most_elements <= 16)
    may_be_exact = not inherited and kind not in (Kind.ROUNDS, Kind.UNKNOWN) and is_short
    if may_be_exact and all(each.is_on_grid for each in (term, *causes)):
        return 0
    summed = max(most_elements / max(term.value.size, 1), 1)
    return (inherited * min(largest, 4) + ROUNDING[width] * largest) * summed**0.5


def shaken(term, noise, is_rounded):
    """A value that differs from a term's as much as another correct one may, or as a rounding inside the next step."""
    parts = real_parts(term.value)
    noise = noise[: parts.size]
    moved = parts * (1 + noise * (ROUNDING[width_of(term.value)] / 4 if is_rounded else 0))
    if term.tolerance:
        moved = moved + noise * term.tolerance
    elif not term.has_signed_zeros:
        moved = np.where(parts == 0, np.copysign(0, noise), moved)
    return moved.astype(parts.dtype).view(term.value.dtype).reshape(term.value.shape)


def sensitivity(value, operands, evaluate):
    """How far a step's value moves when its operands are shaken each way. It is infinite where the value jumps."""
    operands = [term for term in operands if is_inexact(term.value)]
    furthest = 0
    for sign in (1, -1) if operands else ():
        noises = [sign * NOISE[97 * (i % 40) :][: 2 * term.value.size] for i, term in enumerate(operands)]
        other = evaluate({term: shaken(term, noise, is_inexact(value)) for term, noise in zip(operands, noises)})
        if other.shape != value.shape:
            return math.inf
        differs = (other != value) & ((other == other) | (value == value))
        if np.any(differs):
            distance = np.abs(other[differs] - value[differs]).max() if is_inexact(value) else math.inf
            furthest = max(furthest, float(distance) if np.isfinite(distance) else math.inf)
    return furthest
