"""Fills the holes in a template from the table of steps."""

import re

DTYPES = ["float32"] * 14 + ["float64"] * 4 + ["int32"] * 3 + ["float16", "complex64", "complex128", "bool", "string"]
DTYPES += ["int64", "int16", "int8", "uint64", "uint32", "uint16", "uint8"]
# 17 leaves a vector tail, and 67 spans several tiles.
EXTENTS = (1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 8, 16, 17, 33, 67)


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

    def layers(self):
        """Two dense layers, which together are worth cutting into micro-batches."""
        first, bias, second = self.shaped(self.last, 16), self.shaped(16), self.shaped(16, self.last)
        return f"tf.matmul(tf.nn.relu(tf.matmul({self.x()}, {first}) + {bias}), {second})"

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
        return repr(self.random.choice(DTYPES))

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
