"""Random graphs give NumPy's results, optimised or not, and may overwrite the variables that they read.

Elements are small whole numbers, so that every order of summation gives the same bits and no tolerance is needed.
"""

from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmill.v1 as tf
from op_case import unoptimised_session
from same_arrays import assert_same_array

# 17 leaves a vector tail, 67 x 67 spans several tiles, and 190 x 190 is split among threads and into blocks of rows.
SMALL_EXTENTS = (0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 17, 17, 67)
LARGE_EXTENTS = (190,)
LARGEST_SIZE = 40_000
LARGEST_ELEMENT = 9
# Each takes two tensors or two arrays of one shape.
LOOP_MOVES = (
    lambda a, _: a,
    lambda a, _: a[::-1] if len(a.shape) else -a,
    lambda a, b: (a - b) % LARGEST_ELEMENT,
    lambda a, b: (a * b + 1) % LARGEST_ELEMENT,
)


class Term(NamedTuple):
    tensor: tf.Tensor
    array: np.ndarray


class RandomGraph:
    """Grows a graph and its expected values side by side. Each step takes a term and returns a new one."""

    def __init__(self, random, dtype):
        self.random = random
        self.dtype = dtype
        self.elements = np.random.default_rng(random.randrange(100))
        self.extents = random.choice((SMALL_EXTENTS, SMALL_EXTENTS, LARGE_EXTENTS))
        self.feeds = {}
        self.variables = {}
        self.terms = []
        self.terms.append(self.source(self.shape()))

    def shape(self):
        shape = tuple(self.random.choice(self.extents) for _ in range(self.random.choice((2, 2, 2, 1, 3, 0))))
        return shape if np.prod(shape) <= LARGEST_SIZE else shape[1:]

    def fed(self, array):
        tensor = tf.placeholder(array.dtype, self.random.choice((array.shape, [None] * array.ndim)))
        self.feeds[tensor] = array
        return tensor

    def given(self, value):
        array = np.asarray(value, np.int32)
        return self.random.choice((tf.constant, self.fed))(array)

    def source(self, shape):
        array = np.asarray(self.elements.integers(-3, 4, shape), self.dtype)
        kind = self.random.choice(("reference", "resource", "fed", "constant", "splat"))
        if kind == "splat":
            element = self.random.randrange(3)
            return Term(tf.fill(shape, self.dtype(element)), np.full(shape, element, self.dtype))
        if kind in ("fed", "constant"):
            return Term(self.fed(array) if kind == "fed" else tf.constant(array), array)
        variable = tf.Variable(array, use_resource=kind == "resource")
        self.variables[variable] = array
        return Term(tf.identity(variable), array)

    def shaped(self, shape):
        fitting = [term for term in self.terms if term.array.shape == shape]
        if fitting and self.random.randrange(4):
            return self.random.choice(fitting)
        self.terms.append(self.source(shape))
        return self.terms[-1]

    def axis(self, x):
        return self.random.randrange(x.array.ndim)

    def unary(self, x):
        ours, theirs = self.random.choice(((tf.negative, np.negative), (tf.abs, np.abs), (tf.square, np.square)))
        return ours(x.tensor), theirs(x.array)

    def binary(self, x):
        shape = tuple(self.random.choice((extent, extent, extent, 1)) for extent in x.array.shape)
        y = self.shaped(shape[self.random.choice((0, 0, 1)) :])
        ours, theirs = self.random.choice(
            ((tf.add, np.add), (tf.subtract, np.subtract), (tf.multiply, np.multiply), (tf.maximum, np.maximum))
        )
        return ours(y.tensor, x.tensor), theirs(y.array, x.array)

    def select(self, x):
        y = self.shaped(x.array.shape)
        return tf.where(x.tensor > 0, y.tensor, x.tensor), np.where(x.array > 0, y.array, x.array)

    def cast(self, x):
        other = self.random.choice((tf.int8, tf.int32, tf.float16, tf.float32, tf.float64))
        return tf.cast(tf.cast(x.tensor, other), self.dtype), x.array

    def reshape(self, x):
        shape = self.random.choice((x.array.shape[::-1], (x.array.size,), (1, x.array.size)))
        return tf.reshape(x.tensor, self.given(shape)), x.array.reshape(shape)

    def transpose(self, x):
        return tf.transpose(x.tensor), x.array.T

    def slice(self, x):
        start, step = self.random.randrange(-2, 3), self.random.choice((1, 1, 2, -1))
        before = (np.s_[:],) * self.axis(x)
        return x.tensor[(*before, np.s_[self.given(start) :: step])], x.array[(*before, np.s_[start::step])]

    def reverse(self, x):
        axis = self.axis(x)
        return tf.reverse(x.tensor, [axis]), np.flip(x.array, axis)

    def concat(self, x):
        y, axis = self.shaped(x.array.shape), self.axis(x)
        return tf.concat([x.tensor, y.tensor], axis), np.concatenate([x.array, y.array], axis)

    def pad(self, x):
        widths = [(self.random.randrange(2), self.random.randrange(2)) for _ in x.array.shape]
        return tf.pad(x.tensor, widths), np.pad(x.array, widths)

    def reduce(self, x, keepdims=False):
        axis = self.random.choice((self.axis(x), -1, None))
        ours, theirs = self.random.choice(((tf.reduce_sum, np.sum), (tf.reduce_max, np.max))[: 1 + bool(x.array.size)])
        return ours(x.tensor, axis, keepdims), theirs(x.array, axis, keepdims=keepdims)

    def centre(self, x):
        totals, expected = self.reduce(x, keepdims=True)
        return x.tensor - totals, x.array - expected

    def scan(self, x):
        axis = self.axis(x)
        return tf.cumsum(x.tensor, axis), np.cumsum(x.array, axis)

    def matmul(self, x):
        if x.array.ndim != 2 or max(x.array.shape) ** 2 > LARGEST_SIZE:
            return self.binary(x)
        y = self.shaped((x.array.shape[1], self.random.choice(x.array.shape)))
        return tf.matmul(x.tensor, y.tensor), x.array @ y.array

    def indices(self, extent):
        return self.elements.integers(0, max(extent, 1), self.random.choice((1, 3, extent)) if extent else 0)

    def gather(self, x):
        axis = self.axis(x)
        indices = self.indices(x.array.shape[axis])
        return tf.gather(x.tensor, self.given(indices), axis=axis), np.take(x.array, indices, axis)

    def scatter(self, x):
        if x.array.size == 0:
            return self.unary(x)
        indices = self.indices(len(x.array))
        updates = self.shaped(indices.shape + x.array.shape[1:])
        result = x.array.copy()
        np.add.at(result, indices, updates.array)
        return tf.tensor_scatter_add(x.tensor, self.given(indices[:, None]), updates.tensor), result

    def cond(self, x):
        y, z = self.shaped(x.array.shape), self.random.choice(self.terms)
        tensor = tf.cond(tf.reduce_sum(z.tensor) > 0, lambda: x.tensor - y.tensor, lambda: y.tensor)
        return tensor, x.array - y.array if z.array.sum() > 0 else y.array

    def loop(self, x):
        """Carries three values, which each iteration mixes with each other and with one from outside."""
        start, outside = [x, self.shaped(x.array.shape), x], self.shaped(x.array.shape)
        moves = [(self.random.choice(LOOP_MOVES), *self.random.choices(range(4), k=2)) for _ in start]
        count = self.random.choice((0, 1, 3, 11))  # A loop changes gear after a few iterations.

        def advance(values):
            return [move(values[a], values[b]) for move, a, b in moves]

        arrays = [term.array for term in start]
        for _ in range(count):
            arrays = advance([*arrays, outside.array])
        for term in (*start, outside):
            term.tensor.set_shape([None] * x.array.ndim)
        bound = self.given(count)
        _, *tensors = tf.while_loop(
            lambda i, *_: i < bound,
            lambda i, *values: [i + 1, *advance([*values, outside.tensor])],
            [0, *(term.tensor for term in start)],
            [tf.TensorShape([])] + [tf.TensorShape([None] * x.array.ndim)] * 3,
        )
        self.terms.append(Term(tensors[0], np.asarray(arrays[0], self.dtype)))
        return tensors[1], arrays[1]

    def unique(self, x):
        return tf.unique(tf.reshape(x.tensor, [-1])).y, np.array(list(dict.fromkeys(x.array.flat)))

    def mask(self, x):
        return tf.gather_nd(x.tensor, tf.where(x.tensor > 0)), x.array[x.array > 0]

    FOR_ANY_RANK = (binary, binary, binary, unary, select, cast, reshape, transpose, matmul, matmul, cond, loop, unique)
    FOR_AXES = (slice, reverse, concat, pad, reduce, centre, centre, scan, gather, scatter, scatter, mask)

    def grow(self):
        x = self.random.choice(self.terms[-3:] + self.terms)
        tensor, array = self.random.choice(self.FOR_ANY_RANK + (self.FOR_AXES if x.array.ndim else ()))(self, x)
        array = np.asarray(array, self.dtype)
        if np.abs(array).max(initial=0) > LARGEST_ELEMENT:
            tensor, array = tensor % LARGEST_ELEMENT, np.asarray(array % LARGEST_ELEMENT, self.dtype)
        if array.size <= LARGEST_SIZE:
            self.terms.append(Term(tensor, array + self.dtype(0)))


def assert_same(actual, expected):
    for value, array in zip(actual, expected):
        assert_same_array(value, array)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(random=st.randoms(use_true_random=True))
def test_random_graph(dtype, random):
    with tf.Graph().as_default():
        graph = RandomGraph(random, dtype)
        for _ in range(random.randrange(1, 25)):
            graph.grow()
        fetched = [graph.terms[-1], *random.choices(graph.terms, k=random.randrange(3))]
        assigned = {variable: graph.shaped(array.shape) for variable, array in list(graph.variables.items())}
        updates = [variable.assign(term.tensor, read_value=False) for variable, term in assigned.items()]
        originals = [array.copy() for array in graph.feeds.values()]
        for session in (tf.Session(), unoptimised_session()):
            with session:
                for _ in range(2):  # The second run meets a used arena.
                    session.run(tf.global_variables_initializer())
                    results, _ = session.run(([term.tensor for term in fetched], updates), graph.feeds)
                    assert_same(session.run(list(assigned)), [term.array for term in assigned.values()])
                    session.run(tf.global_variables_initializer())
                    assert_same(results, [term.array for term in fetched])
                    assert_same(graph.feeds.values(), originals)
