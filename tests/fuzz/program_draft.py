"""A program that is run step by step as it is written, so that each value and its room for error are known."""

from __future__ import annotations

import dataclasses
import functools
import math
import re

import numpy as np
from open_results import is_avoided, is_settled, keeps_zero_signs
from program_runner import MOST_ELEMENTS, Program, as_plain_array
from program_steps import Kind
from program_tolerances import LARGEST, MOST_TOLERANCE, is_inexact, is_on_grid, sensitivity, tolerance_for

import graphmill.v1 as tf

REFUSALS = (tf.errors.OpError, ValueError, TypeError, LookupError, OverflowError)
NEEDS_NO_GRADIENT = {"Placeholder", "VariableV2", "VarHandleOp", "AssignVariableOp", "NoOp", "VarIsInitializedOp"}
NO_STEP = "t0"  # A step that uses it is dropped.


@dataclasses.dataclass(frozen=True)
class Step:
    name: str
    source: str
    kind: Kind = Kind.EXACT

    @functools.cached_property
    def operands(self):
        return re.findall(r"\b[tv]\d+\b(?![='])", self.source)

    @property
    def is_gradient(self):
        return "p.gradient" in self.source

    @property
    def is_access(self):
        return "p.read" in self.source

    @property
    def is_repeatable(self):
        return not self.is_access and "seed=" not in self.source


@dataclasses.dataclass(eq=False)
class Term:
    step: Step
    dtype: str
    value: np.ndarray
    op_types: frozenset  # Of the nodes that its step made.
    ancestors: frozenset
    tolerance: float = 0  # How far two correct results may lie apart.
    slope_jumps: bool = False  # Rounding may decide its gradient.
    has_signed_zeros: bool = False  # All correct results agree in the signs of their zeros.

    @functools.cached_property
    def is_finite(self):
        return not is_inexact(self.value) or bool(np.isfinite(self.value).all())

    @functools.cached_property
    def magnitude(self):
        """Of its finite elements."""
        if self.value.dtype.kind not in "fciu":
            return 0
        sizes = np.abs(self.value if is_inexact(self.value) else self.value.astype(float))
        return float(np.max(sizes, initial=0, where=self.is_finite or np.isfinite(sizes)))

    @functools.cached_property
    def is_on_grid(self):
        return not is_inexact(self.value) or is_on_grid(self.value)

    @property
    def is_tame(self):
        """Whether it may be an operand."""
        return self.magnitude <= LARGEST[8]


class Draft:
    """With a reference, it takes only steps that TensorFlow can run and must agree on."""

    def __init__(self, steps=(), reference=None):
        self.program = Program(tf)
        self.session = self.program.session()
        self.reference = reference
        self.terms = {}
        self.faulty = None  # A step that ended with an error that is never the program's fault.
        for step in steps:
            self.add(step)

    def add(self, step):
        """Returns whether the step is kept: it must run, and its result must be fit for comparing."""
        program = self.program
        before = program.last_access, dict(program.feeds), list(program.initializers)
        try:
            term = self.evaluate(step) if all(name in self.terms for name in step.operands) else None
        except tf.errors.InternalError:
            self.faulty = step
            return False
        except REFUSALS:
            term = None
        if term is None:
            program.last_access, program.feeds, program.initializers = before
            return False
        self.terms[step.name] = term
        if step.is_access:  # What is written stays in the variable.
            name = next(name for name in step.operands if name[0] == "v")
            self.terms[name] = dataclasses.replace(term, step=self.terms[name].step, ancestors=frozenset())
        return True

    def evaluate(self, step):
        operands = [self.terms[name] for name in dict.fromkeys(step.operands)]
        ancestors = frozenset(step.operands).union(*(operand.ancestors for operand in operands))
        causes = [term for name, term in self.terms.items() if name in ancestors] if step.is_gradient else operands
        is_blurred = any(cause.tolerance for cause in causes)
        is_finite = all(cause.is_finite for cause in causes)
        slope_jumps = any(cause.slope_jumps for cause in causes)
        slope_jumps |= is_blurred and (step.kind in (Kind.BENDS, Kind.UNKNOWN) or not is_finite)
        is_random = step.kind is Kind.UNKNOWN and not step.is_repeatable
        if (is_blurred and (step.kind is Kind.JUMPS or is_random)) or (step.is_gradient and slope_jumps):
            return None
        op_types = self.build(step, causes)
        if op_types is None:
            return None
        tensor = self.program.names[step.name]
        # An access to a variable repeats all the earlier ones.
        known = [term for term in self.terms.values() if not term.step.is_access] if step.is_access else causes
        value = self.value_of(step, {term: term.value for term in known})
        if value.size > MOST_ELEMENTS or value.ndim > 6:
            return None
        term = Term(step, tensor.dtype.base_dtype.name, value, op_types, ancestors, slope_jumps=slope_jumps)
        if is_avoided(term, causes, on_tensorflow=self.reference is not None):
            return None
        if not is_settled(term, causes):
            term.tolerance = tolerance_for(term, causes) + 2 * self.measured_error(term, causes)
        term.has_signed_zeros = not term.tolerance and keeps_zero_signs(term, causes)
        is_sharp = term.tolerance <= MOST_TOLERANCE * max(term.magnitude, 1)
        return term if is_sharp and (term.is_tame or step.kind is Kind.UNKNOWN or not causes) else None

    def build(self, step, causes):
        """Returns the types of the new nodes, or None if the reference could not run them."""
        graph, reference = self.program.graph._core, self.reference
        forward = {op for cause in causes if step.is_gradient for op in cause.op_types} - NEEDS_NO_GRADIENT
        if reference and not all(map(reference.has_gradient, forward)):
            return None
        first = graph.node_count()
        self.program.execute(f"{step.name} = {step.source}")
        nodes = range(first, graph.node_count())
        if reference and not all(reference.has_kernel(graph, node) for node in nodes):
            return None
        return frozenset(map(graph.type, nodes))

    def value_of(self, step, known):
        program = self.program
        tensor = program.names[step.name]
        if tensor in program.feeds or tensor in program.constants:
            return program.feeds.get(tensor, program.constants.get(tensor))
        if step.name[0] == "v":
            return program.constants[tensor.initial_value]
        if step.is_access or (step.is_gradient and program.initializers):
            self.session.run(program.initializers)
        feeds = {program.names[term.step.name]: value for term, value in known.items() if term.step.name[0] == "t"}
        value = as_plain_array(self.session.run(tensor, {**program.feeds, **feeds}), tensor)
        return value.astype(object) if tensor.dtype == tf.string else value

    def measured_error(self, term, causes):
        """The table does not say what a call does to an error, nor where one decides between NaN and infinity."""
        step = term.step
        if step.is_gradient and any(cause.step.kind is Kind.UNKNOWN for cause in causes):
            # Shaking an op's result apart from its operands would break the gradients that compare the two.
            causes = [cause for cause in causes if not cause.step.operands or not cause.step.is_repeatable]
        elif step.kind is not Kind.UNKNOWN:
            if not any(cause.tolerance for cause in causes) or all(each.is_finite for each in (term, *causes)):
                return 0
            if not step.is_repeatable or step.is_gradient:
                return math.inf
        elif not step.is_repeatable:
            return 0
        known = {cause: cause.value for cause in causes}
        return sensitivity(term.value, causes, lambda shaken: self.value_of(step, {**known, **shaken}))

    def steps(self):
        return [term.step for term in self.terms.values()] + ([self.faulty] if self.faulty else [])

    def fetch_lines(self, fetched):
        terms = [self.terms[name] for name in fetched if name in self.terms]
        lines = [
            f"p.fetch({term.step.name}, {term.tolerance:.2g}{', zero_signs=True' * term.has_signed_zeros})"
            for term in terms
        ]
        return lines + ([f"p.fetch({self.faulty.name}, 0)"] if self.faulty else [])

    def text(self, fetched):
        return "\n".join([f"{step.name} = {step.source}" for step in self.steps()] + self.fetch_lines(fetched))
