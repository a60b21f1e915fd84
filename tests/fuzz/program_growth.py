"""Grows a random program from the table of steps."""

import math
import re

from program_draft import MOST_ELEMENTS, Draft, Step
from program_steps import FAMILIES, FAMILY_WEIGHTS

DTYPES = ["float32"] * 12 + ["float64"] * 4 + ["int32"] * 3
DTYPES += ["float16", "int64", "int8", "uint8", "int16", "uint16", "bool", "complex64", "complex128", "string"]
# 17 leaves a vector tail, and 67 spans several tiles.
EXTENTS = (1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 8, 16, 17, 33, 67)
# These are split among threads, into blocks of rows and into micro-batches.
LARGE_SHAPES = ((190, 190), (4099, 24), (2048, 64), (300, 7, 33), (96, 12, 12, 16), (131, 9, 10, 3), (70001,))


class Holes:
    """Each method fills the hole of its name in a template, to suit the value x."""

    def __init__(self, growth, term):
        self.growth, self.random, self.term = growth, growth.random, term
        self.shape = list(term.value.shape)
        self.position = self.random.randrange(len(self.shape) or 1)
        self.index_count = self.random.choice((1, 3, 7))
        self.last = self.shape[-1] if self.shape else 1
        self.chosen_variable = None

    def fill(self, template):
        return re.sub(r"\{(\w+)\}", lambda hole: str(self.value_of(hole[1])), template)

    def value_of(self, hole):
        choices = {
            "1to2": (1, 2),
            "1to3": (1, 2, 3),
            "small": (0, 1, 1, -1, 2, 3),
            "sign": (1, -1),
            "rows_moved": (":", "::-1", ":1"),
            "seed": range(1, 100),
            "flag": (False, True),
            "count": (0, 1, 3, 11, "p.given(2)", "p.given(12)"),  # A loop changes gear after a few iterations.
            "padding": ("'SAME'", "'VALID'"),
            "pad_mode": ("'CONSTANT'", "'CONSTANT'", "'REFLECT'", "'SYMMETRIC'"),
            "predicate": ("p.given(0) > 0", "p.given(1) > 0", "tf.constant(True)"),
        }
        return self.random.choice(choices[hole]) if hole in choices else getattr(self, hole)()

    def shaped(self, *shape):
        return self.growth.operand(self.term.dtype, shape)

    def x(self):
        return self.term.step.name

    def same(self):
        return self.shaped(*self.shape)

    def broadcast(self):
        shape = [self.random.choice((extent, extent, extent, 1)) for extent in self.shape]
        return self.shaped(*shape[self.random.choice((0, 0, 1, len(shape))) :])

    def scalar(self):
        return self.shaped()

    def row(self):
        return self.shaped(self.last)

    def rows(self):
        return self.shaped(self.index_count, *self.shape[1:])

    def matrix(self):
        return self.shaped(*self.shape[: self.random.choice((0, -2))], self.last, self.random.choice(EXTENTS))

    def square(self):
        return self.shaped(self.last, self.last)

    def filter(self):
        return self.shaped(*self.random.choices((1, 2, 3, 3, 5), k=2), self.last, self.random.choice((1, 2, 16, 17)))

    def mask(self):
        return self.growth.operand("bool", tuple(self.shape[: self.random.choice((1, 9))]))

    def variable(self):
        self.chosen_variable = self.chosen_variable or self.growth.variable(self.term.dtype, tuple(self.shape))
        return self.chosen_variable

    def ancestor(self):
        return self.random.choice(sorted(name for name in self.term.ancestors if name[0] == "t") or [self.x()])

    def move(self):
        """The next value of one of a loop's two variables."""
        branch = "tf.cond(i < 2, lambda: a - b, lambda: b)"
        return self.fill(
            self.random.choice(("a", "b", "-b[::-1]", "b - a", "a + {same}", "{broadcast} - b", branch, branch))
        )

    def dtype(self):
        # A negative float has no defined value as an unsigned integer.
        return repr(self.random.choice([dtype for dtype in DTYPES if dtype[0] != "u" or "int" in self.term.dtype]))

    def axis(self):
        return self.position - self.random.choice((0, len(self.shape)))

    def axes(self):
        some = [axis for axis in range(len(self.shape)) if self.random.randrange(2)]
        return self.random.choice((None, -1, 0, some, some))

    def indices_below(self, extent, count):
        return f"p.indices({extent}, {count}, {self.value_of('seed')})"

    def indices(self):
        return self.indices_below((self.shape or [0])[self.position], self.index_count)

    def row_indices(self):
        return self.indices_below((self.shape or [0])[0], self.index_count)

    def segments(self):
        return self.indices_below(3, (self.shape or [0])[0])

    def other_shape(self):
        shape = self.shape
        return self.random.choice((shape[::-1], [-1], [-1, self.last], [*shape[:1], -1], [-1, 2], [*shape, 1]))

    def permutation(self):
        return self.random.sample(range(len(self.shape)), len(self.shape))

    def subscript(self):
        parts = (":", ":", "1:", ":-1", "::2", "::-1", "-2::-3", "0", "-1", "None", "p.given(1):", "p.given(0)")
        return ", ".join(self.random.choice(parts) for _ in range(self.position + 1))

    def multiples(self):
        return [self.random.choice((1, 1, 2, 3)) for _ in self.shape]

    def paddings(self):
        return [self.random.choices((0, 0, 1, 2), k=2) for _ in self.shape]


class Growth:
    def __init__(self, random):
        self.random = random
        self.draft = Draft()
        self.count = 0

    def name(self, letter):
        self.count += 1
        return f"{letter}{self.count}"

    def fitting(self, letter, dtype, shape):
        terms = self.draft.terms.items()
        return [name for name, term in terms if (name[0], term.dtype, term.value.shape) == (letter, dtype, shape)]

    def operand(self, dtype, shape):
        fitting = self.fitting("t", dtype, shape)
        return self.random.choice(fitting) if fitting and self.random.randrange(4) else self.source(dtype, shape)

    def source(self, dtype, shape):
        if math.prod(shape) > MOST_ELEMENTS:
            return "None"
        arguments = f"{dtype!r}, {list(shape)}, {self.random.randrange(100)}"
        declared = self.random.choice([list(shape)] * 3 + [[self.random.choice((n, None)) for n in shape]] * 3 + [None])
        source = self.random.choice([f"p.fed({arguments}, {declared})"] * 4 + [f"p.constant({arguments})", None])
        step = Step(self.name("t"), source or f"p.read({self.variable(dtype, shape)})")
        return step.name if self.draft.add(step) else self.source(dtype, shape)

    def variable(self, dtype, shape):
        fitting = self.fitting("v", dtype, shape)
        if fitting and self.random.randrange(4):
            return self.random.choice(fitting)
        arguments = f"{dtype!r}, {list(shape)}, {self.random.randrange(100)}, {self.random.random() < 0.6}"
        step = Step(self.name("v"), f"p.variable({arguments})")
        self.draft.add(step)
        return step.name

    def first_shape(self, large_share):
        if self.random.random() < large_share:
            return self.random.choice(LARGE_SHAPES)
        rank = self.random.choice((0, 1, 2, 2, 2, 2, 3, 3, 4, 4))
        extents = (0, 0, 1, 2, 3) if self.random.random() < 0.1 else EXTENTS[: -1 - rank] if rank > 2 else EXTENTS
        return tuple(self.random.choices(extents, k=rank))


def random_program(random, large_share):
    """Returns a draft, and the names to fetch from it."""
    growth = Growth(random)
    made = [growth.source(random.choice(DTYPES), growth.first_shape(large_share))]
    for _ in range(random.randrange(3, 30)):
        template, kind = random.choice(random.choices(FAMILIES, FAMILY_WEIGHTS)[0])
        x = growth.draft.terms[random.choice(made[-1:] * (2 * len(made)) + made)]
        step = Step(growth.name("t"), Holes(growth, x).fill(template), kind)
        if growth.draft.add(step):
            made.append(step.name)
    used = {name for term in growth.draft.terms.values() for name in term.step.operands}
    return growth.draft, [name for name in made if name not in used or random.random() < 0.1]
