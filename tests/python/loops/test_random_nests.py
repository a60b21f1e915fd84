"""Random nests of loops and branches over three registers, against the same program unrolled."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graphmill.v1 as tf
from flows import InGraph, Unrolled, assert_levels_match, derivatives, session

examples = settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))

FORMULAS = {
    "copy": lambda m, a, b, w, i: a,
    "outer": lambda m, a, b, w, i: w,
    "mix": lambda m, a, b, w, i: m.sin(a + 0.5 * b),
    "scale": lambda m, a, b, w, i: m.tanh(a * w),
    "product": lambda m, a, b, w, i: m.tanh(m.matmul(a, w)),
    "row": lambda m, a, b, w, i: m.cos(b) * a[i % 2],
    "invariant": lambda m, a, b, w, i: m.sin(w * w),
}
START = list(0.7 * np.random.RandomState(0).randn(4, 2, 2))

register = st.integers(0, 2)
assignment = st.tuples(st.just("set"), register, st.sampled_from(sorted(FORMULAS)), register, register)


def blocks(depth, simple):
    statements = [simple]
    if depth > 0:
        inner = blocks(depth - 1, simple)
        counts = st.sampled_from([0, 1, 2, "counter", 6] + [11] * (depth > 2))
        statements.append(st.tuples(st.just("loop"), counts, inner))
        statements.append(st.tuples(st.just("if"), st.integers(1, 4), st.integers(0, 2), inner, inner))
    return st.lists(st.one_of(statements), min_size=1, max_size=2)


def execute(block, flow, perform, i, state):
    """`perform(statement, i, state)` gives the state after a simple statement; i counts the innermost loop."""

    def nested(inner, counter, values):
        return tuple(execute(inner, flow, perform, counter, values))

    for statement in block:
        state = execute_one(statement, flow, perform, nested, i, state)
    return state


def execute_one(statement, flow, perform, nested, i, state):
    if statement[0] == "loop":
        _, count, body = statement
        return flow.loop(i % 4 if count == "counter" else count, lambda k, *s: nested(body, k, s), *state)
    if statement[0] == "if":
        _, period, threshold, first, second = statement
        return flow.branch(i % period < threshold, lambda: nested(first, i, state), lambda: nested(second, i, state))
    return perform(statement, i, state)


def assigner(module, w):
    def perform(statement, i, state):
        _, target, formula, first, second = statement
        state = list(state)
        state[target] = FORMULAS[formula](module, state[first], state[second], w, i)
        return state

    return perform


def build_with_derivatives(block, flow, i):
    inputs = [tf.placeholder_with_default(value, value.shape) for value in START]
    return derivatives(execute(block, flow, assigner(tf, inputs[3]), i, inputs[:3]), inputs, order=2)


@examples
@given(blocks(3, assignment), st.booleans())
def test_values_and_derivatives(block, optimize):
    with tf.Graph().as_default():
        expected = session().run(build_with_derivatives(block, Unrolled, 3))
    with tf.Graph().as_default():
        levels = build_with_derivatives(block, InGraph, tf.placeholder_with_default(3, []))
        runner = session(optimize)
        assert_levels_match([runner.run(levels[0])], [execute(block, Unrolled, assigner(np, START[3]), 3, START[:3])])
        assert_levels_match([runner.run(levels[1])], [expected[1]])
        assert_levels_match(runner.run(levels), expected)


MODULUS = 1009
access = st.tuples(st.sampled_from(["load", "store", "add"]), register, st.integers(0, 1))


def access_in_python(memory):
    def perform(statement, i, state):
        action, index, cell = statement
        state = list(state)
        if action == "load":
            state[index] = (3 * state[index] + memory[cell] + i) % MODULUS
        else:
            memory[cell] = state[index] + (memory[cell] if action == "add" else 0)
        return state

    return perform


def access_in_graph(variables):
    def perform(statement, i, state):
        action, index, cell = statement
        state = list(state)
        with tf.control_dependencies(state):
            if action == "load":
                done = state[index] = (3 * state[index] + variables[cell] + i) % MODULUS
            else:
                done = (variables[cell].assign_add if action == "add" else variables[cell].assign)(state[index])
        with tf.control_dependencies([done]):
            return [tf.identity(value) for value in state]

    return perform


@examples
@given(blocks(3, access), st.booleans())
def test_reads_and_writes_in_order(block, optimize):
    memory = [5, 7]
    with tf.Graph().as_default():
        variables = [tf.Variable(5), tf.Variable(7, use_resource=True)]
        i = tf.placeholder(tf.int32, [])
        results = execute(block, InGraph, access_in_graph(variables), i, [tf.constant(k) for k in (1, 2, 3)])
        runner = session(optimize)
        for start in (3, 2):
            expected = execute(block, Unrolled, access_in_python(memory), start, [1, 2, 3])
            assert list(runner.run(results, {i: start})) == list(expected)
            assert runner.run(variables) == memory
