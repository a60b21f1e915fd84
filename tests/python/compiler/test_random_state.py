"""Random programs of reads, writes and control edges follow the rules of state, as a plain model states them.

A run's writes to a variable happen in the order of their creation, which here is also an order of dependency. A read
sees the state after the last write that it depends on, or else the state at the start of the run.
"""

import functools
from dataclasses import dataclass
from typing import Callable, Optional

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphmill.v1 as tf
from op_case import unoptimised_session

SHAPE = (3, 3)
ROWS = [2, 0, 2]


def add_to_rows(state, value):
    result = state.copy()
    np.add.at(result, ROWS, value)
    return result


def set_corner(state, value):
    result = state.copy()
    result[:2, 1:] = value[1:, :2]
    return result


def through_host_kernel(x):
    values, positions = tf.unique(tf.reshape(x, [-1]))
    return tf.reshape(tf.gather(values, positions), SHAPE)


def repeat(times, build):
    def body(i):
        with tf.control_dependencies([build()]):
            return i + 1

    return tf.while_loop(lambda i: i < times, body, [0]).op


FUNCTIONS = [
    (lambda x, _: tf.identity(x), lambda x, _: x),
    (lambda x, _: tf.transpose(x), lambda x, _: x.T),
    (lambda x, _: tf.reverse(x, [0]), lambda x, _: x[::-1]),
    (lambda x, _: tf.reshape(x, SHAPE), lambda x, _: x),
    (lambda x, _: through_host_kernel(x), lambda x, _: x),
    (lambda x, _: tf.gather(x, ROWS), lambda x, _: x[ROWS]),
    (tf.subtract, np.subtract),
    (tf.matmul, np.matmul),
]
WRITES = [
    (tf.assign, lambda _, value: value),
    (tf.assign_add, np.add),
    (lambda variable, value: tf.scatter_add(variable, ROWS, value), add_to_rows),
    (lambda variable, value: variable[:2, 1:].assign(value[1:, :2]), set_corner),
]


@dataclass(eq=False)
class Step:
    element: object  # What a session runs.
    behind: set  # The steps that it depends on, directly or not.
    compute: Callable  # From the values of its operands, and for a write first the state.
    operands: list  # Steps and variables.
    writes: Optional[tf.Variable] = None


class RandomProgram:
    def __init__(self, random, use_resource):
        self.random = random
        starts = np.arange(27, dtype=np.int64).reshape(3, *SHAPE)
        self.state = {tf.Variable(start, use_resource=use_resource): start for start in starts}
        self.flags = {tf.placeholder(tf.bool, []): random.choice((True, False)) for _ in range(2)}
        self.steps = []

    def operand(self):
        return self.random.choice([*self.state, *(step for step in self.steps if step.writes is None)])

    def tensor_of(self, operand):
        if isinstance(operand, Step):
            return operand.element
        # A reference variable is read by its consumer, and a resource variable by an op of its own.
        return tf.convert_to_tensor(operand)

    def grow(self):
        controls = self.random.sample(self.steps, min(len(self.steps), self.random.choice((0, 0, 1, 2))))
        with tf.control_dependencies([step.element for step in controls]):
            step = self.random.choice((self.function, self.write))()
        direct = [*controls, *(operand for operand in step.operands if isinstance(operand, Step))]
        step.behind = set(direct).union(*(earlier.behind for earlier in direct))
        self.steps.append(step)

    def function(self):
        ours, theirs = self.random.choice(FUNCTIONS)
        x = self.operand()
        y = self.operand() if ours in (tf.subtract, tf.matmul) else x
        if isinstance(y, Step) and not isinstance(x, Step):
            x, y = y, x
        second = self.tensor_of(y)
        if isinstance(x, Step) and not isinstance(y, Step):  # So that both kinds of variable are read after x.
            with tf.control_dependencies([x.element]):
                second = self.tensor_of(y)
        return Step(ours(self.tensor_of(x), second), set(), theirs, [x, y])

    def write(self):
        ours, theirs = self.random.choice(WRITES)
        variable, value = self.random.choice(list(self.state)), self.operand()
        tensor, place = self.tensor_of(value), self.random.choice(("plain", "plain", "branch", "loop"))
        if place == "plain":
            times, element = 1, ours(variable, tensor).op
        elif place == "branch":
            flag, times = self.random.choice(list(self.flags.items()))
            element = tf.cond(flag, lambda: tf.group(ours(variable, tensor)), tf.no_op)
        else:
            times, before_loop = self.random.choice((0, 2, 9)), tf.identity(tensor)
            element = repeat(times, lambda: ours(variable, before_loop))
        return Step(element, set(), lambda state, x: functools.reduce(theirs, [x] * times, state), [value], variable)

    def model_run(self, wanted):
        """Returns the value of each step that the wanted ones need, and moves the state on."""
        needed = set(wanted).union(*(step.behind for step in wanted))
        start, values = dict(self.state), {}

        def seen(operand, reader):
            if isinstance(operand, Step):
                return values[operand]
            writes = [step for step in self.steps if step.writes is operand and step in reader.behind]
            return values[writes[-1]] if writes else start[operand]

        for step in (step for step in self.steps if step in needed):
            operands = [seen(operand, step) for operand in step.operands]
            if step.writes is None:
                values[step] = step.compute(*operands)
            else:
                values[step] = self.state[step.writes] = step.compute(self.state[step.writes], *operands)
        return values


@pytest.mark.parametrize("use_resource", [False, True])
@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(random=st.randoms(use_true_random=True))
def test_random_program(use_resource, random):
    with tf.Graph().as_default():
        program = RandomProgram(random, use_resource)
        for _ in range(random.randrange(1, 14)):
            program.grow()
        with random.choice((tf.Session, unoptimised_session))() as session:
            session.run(tf.global_variables_initializer())
            for _ in range(3):
                wanted = random.sample(program.steps, random.randint(1, len(program.steps)))
                results = session.run([step.element for step in wanted], program.flags)
                values = program.model_run(wanted)
                for variable, state in program.state.items():
                    np.testing.assert_array_equal(session.run(variable), state)
                for step, result in zip(wanted, results):
                    if step.writes is None:
                        np.testing.assert_array_equal(result, values[step])
