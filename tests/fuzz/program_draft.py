"""A program that is run step by step as it is written, so that each value and its room for error are known."""

from __future__ import annotations

import dataclasses
import re

import numpy as np
from program_runner import Program
from program_steps import Kind

import graphmill.v1 as tf

MOST_ELEMENTS = 400_000
# Float results that are multiples of GRID and no larger than this had nothing to round, by the bytes of the type.
GRID, LARGEST = 1 / 64, {2: 16, 4: 2048, 8: 2048}
# What one rounding step may be off by, relative to the largest value that it meets.
ROUNDING = {2: 1e-2, 4: 1e-5, 8: 1e-12}
MOST_TOLERANCE = 0.05
REFUSALS = (tf.errors.OpError, ValueError, TypeError, LookupError)


@dataclasses.dataclass(frozen=True)
class Step:
    name: str
    source: str
    kind: Kind = Kind.EXACT

    @property
    def operands(self):
        return re.findall(r"\b[tv]\d+\b", self.source)


@dataclasses.dataclass
class Term:
    step: Step
    dtype: str
    value: np.ndarray
    ancestors: frozenset = frozenset()
    tolerance: float = 0  # How far two correct results may lie apart.
    slope_jumps: bool = False  # Rounding may decide its gradient.

    @property
    def magnitude(self):
        return float(np.abs(self.value).max(initial=0)) if self.value.dtype.kind in "fciu" else 0


class Draft:
    def __init__(self, steps=()):
        self.program = Program(tf)
        self.session = self.program.session()
        self.terms = {}
        self.known = {}
        self.faulty = None  # A step that ended with an error that is never the program's fault.
        for step in steps:
            self.add(step)

    def add(self, step):
        """Returns whether the step is kept: it must run, and its result must be fit for comparing."""
        last_access = self.program.last_access
        try:
            term = self.evaluate(step)
        except tf.errors.InternalError:
            term, self.faulty = None, step
        except REFUSALS:
            term = None
        if term is None:
            self.program.last_access = last_access
            return False
        self.terms[step.name] = term
        if step.name.startswith("t"):
            self.known[self.program.names[step.name]] = term.value
        if "p.read" in step.source:  # What is written stays in the variable.
            variable = self.terms[step.operands[0]]
            variable.tolerance, variable.value = term.tolerance, term.value
        return True

    def evaluate(self, step):
        if not set(step.operands) <= set(self.terms):
            return None
        operands = [self.terms[name] for name in step.operands]
        ancestors = frozenset(step.operands).union(*(operand.ancestors for operand in operands))
        is_gradient = "p.gradient" in step.source
        causes = [self.terms[name] for name in ancestors] if is_gradient else operands
        is_blurred = any(cause.tolerance for cause in causes)
        slope_jumps = any(cause.slope_jumps for cause in causes) or (is_blurred and step.kind is Kind.BENDS)
        if (is_blurred and step.kind is Kind.JUMPS) or (is_gradient and slope_jumps):
            return None
        self.program.execute(f"{step.name} = {step.source}")
        tensor = self.program.names[step.name]
        self.session.run(self.program.initializers)
        value = np.asarray(self.session.run(tensor, {**self.program.feeds, **self.known}))
        if tensor.dtype == tf.string:
            value = value.astype(object)
        term = Term(step, tensor.dtype.base_dtype.name, value, ancestors, 0, slope_jumps)
        if value.size > MOST_ELEMENTS or value.ndim > 5 or not term.magnitude <= LARGEST[8]:
            return None
        term.tolerance = tolerance_for(term, causes)
        return term if term.tolerance <= MOST_TOLERANCE * max(term.magnitude, 1) else None

    def text(self, fetched):
        steps = [term.step for term in self.terms.values()] + ([self.faulty] if self.faulty else [])
        lines = [f"{step.name} = {step.source}" for step in steps]
        lines += [f"p.fetch({name}, {self.terms[name].tolerance:.2g})" for name in fetched if name in self.terms]
        return "\n".join(lines + ([f"p.fetch({self.faulty.name}, 0)"] if self.faulty else []))


def tolerance_for(term, causes):
    """A rough bound: the operands' errors grow with the other operands, and as a random walk over a sum's terms."""
    if term.value.dtype.kind not in "fc":
        return 0
    width = min(np.finfo(each.value.dtype).bits // 8 for each in (term, *causes) if each.value.dtype.kind in "fc")
    inherited = max((cause.tolerance for cause in causes), default=0)
    largest = max(1, *(each.magnitude for each in (term, *causes)))
    most_elements = max((cause.value.size for cause in causes), default=1)
    is_on_grid = np.array_equal(np.round(term.value.astype(complex) / GRID) * GRID, term.value)
    # TensorFlow sums float16 in float16.
    is_short = largest <= LARGEST[width] and (width > 2 or most_elements <= 16)
    if not inherited and term.step.kind is not Kind.ROUNDS and is_on_grid and is_short:
        return 0
    summed = max(most_elements / max(term.value.size, 1), 1)
    return (inherited * min(largest, 4) + ROUNDING[width] * largest) * summed**0.5
