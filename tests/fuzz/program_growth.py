"""Grows a random program from the table of steps and the catalogue of calls."""

import dataclasses
import math

from program_draft import NO_STEP, Draft, Step
from program_holes import DTYPES, EXTENTS, Holes
from program_reference import Reference
from program_runner import MOST_ELEMENTS, SEEDS
from program_splicing import add_spliced_step
from program_steps import FAMILIES, FAMILY_WEIGHTS, LARGE_FAMILY_WEIGHTS, Kind

QUANTIZED_DTYPES = ["qint8", "quint8", "qint16", "quint16", "qint32"]
# These are split among threads, into blocks of rows and into micro-batches.
LARGE_SHAPES = ((190, 190), (2051, 24), (1024, 48), (200, 7, 33), (48, 8, 8, 16), (131, 9, 10, 3), (70001,))


@dataclasses.dataclass(frozen=True)
class Recipe:
    """With a seed, this decides a program."""

    examples: list  # For each op type, a list of them.
    reference: "Reference | None" = None
    large_share: float = 0.05  # Of programs that start from a large tensor.
    special_share: float = 0.2  # Of programs whose inputs hold NaN, infinities and negative zeros.
    # Of a program's steps that are calls from the catalogue. Long runs of the table's steps fuse well.
    call_shares: tuple = (0, 0.15, 0.3, 0.6)


class Growth:
    def __init__(self, random, recipe):
        self.random = random
        self.draft = Draft(reference=recipe.reference)
        self.has_special_numbers = random.random() < recipe.special_share
        self.count = 0

    def add(self, source, kind, letter="t"):
        """Returns the new step's name, or None if it is dropped."""
        self.count += 1
        step = Step(f"{letter}{self.count}", source, kind)
        return step.name if self.draft.add(step) else None

    def fitting(self, letter, dtype, shape):
        terms = self.draft.terms.items()
        alike = [name for name, term in terms if (name[0], term.dtype, term.value.shape) == (letter, dtype, shape)]
        return [name for name in alike if self.draft.terms[name].is_tame]

    def operand(self, dtype, shape):
        fitting = self.fitting("t", dtype, shape)
        return self.random.choice(fitting) if fitting and self.random.randrange(4) else self.source(dtype, shape)

    def content(self, dtype, shape):
        sign = -1 if self.has_special_numbers and self.random.random() < 0.4 else 1
        return f"{dtype!r}, {list(shape)}, {sign * self.random.randrange(SEEDS)}"

    def declared(self, shape):
        partial = [self.random.choice((extent, None)) for extent in shape]
        return self.random.choice([list(shape)] * 3 + [partial] * 3 + [None])

    def source(self, dtype, shape):
        if math.prod(shape) > MOST_ELEMENTS:
            return NO_STEP
        content = self.content(dtype, shape)
        source = self.random.choice([f"p.fed({content}, {self.declared(shape)})"] * 6 + [f"p.constant({content})"] * 2)
        if self.random.random() < 0.1:
            source = f"p.read({self.variable(dtype, shape)})"
        return self.add(source, Kind.EXACT) or self.add(f"p.constant({content})", Kind.EXACT) or NO_STEP

    def variable(self, dtype, shape):
        fitting = self.fitting("v", dtype, shape)
        if fitting and self.random.randrange(4):
            return self.random.choice(fitting)
        return (
            self.add(f"p.variable({self.content(dtype, shape)}, {self.random.random() < 0.6})", Kind.EXACT, "v")
            or NO_STEP
        )

    def small_shape(self):
        rank = self.random.choice((0, 1, 2, 2, 2, 2, 3, 3, 4, 4))
        extents = (0, 0, 1, 2, 3) if self.random.random() < 0.1 else EXTENTS[: -1 - rank] if rank > 2 else EXTENTS
        return tuple(self.random.choices(extents, k=rank))


def random_program(random, recipe):
    """Returns a draft, and the names to fetch from it."""
    growth = Growth(random, recipe)
    terms = growth.draft.terms
    is_large = random.random() < recipe.large_share
    dtype = random.choice(QUANTIZED_DTYPES if random.random() < 0.01 else DTYPES + ["float32"] * 20 * is_large)
    made = [growth.source(dtype, random.choice(LARGE_SHAPES) if is_large else growth.small_shape())]
    if made[0] not in terms:
        return growth.draft, []
    call_share = random.choice(recipe.call_shares[:2] if is_large else recipe.call_shares)
    for _ in range(random.randrange(3, 26)):
        tame = [name for name in made if terms[name].is_tame]
        x = terms[random.choice(tame[-1:] * (2 * len(tame)) + tame)]
        if random.random() < call_share:
            name = add_spliced_step(growth, random.choice(random.choice(recipe.examples)), x)
        else:
            family = random.choices(FAMILIES, LARGE_FAMILY_WEIGHTS if is_large else FAMILY_WEIGHTS)[0]
            template, kind = random.choice(family)
            name = growth.add(Holes(growth, x).fill(template), kind)
        made += [name] if name else []
    used = {name for step in needed_steps(growth.draft.steps(), made) for name in step.operands}
    # What a gradient is taken of need not be computed, and a call is there to be checked.
    return growth.draft, [
        name
        for name in made
        if name not in used or random.random() < (0.5 if terms[name].step.kind is Kind.UNKNOWN else 0.1)
    ]


def needed_steps(steps, names):
    needed = set(names)
    for step in reversed(steps):
        if step.name in needed:
            needed.update(step.operands)
    return [step for step in steps if step.name in needed]
