"""A quick run of tests/fuzz/random_programs.py. The tests that a longer run prints belong here too."""

import re

import numpy as np
import program_runner
import pytest
from call_catalogue import collect_examples
from op_coverage import is_numeric
from program_comparison import disagreement
from program_growth import Recipe
from random_programs import Tally, try_programs

import graphmill.v1 as tf


@pytest.fixture(scope="module")
def examples():
    return list(collect_examples(is_quick=True).values())


def test_every_way_of_running_agrees(examples):
    tally = Tally()
    assert not "\n".join(try_programs(range(200), Recipe(examples), tally))
    assert len(tally.op_types) > 250
    assert tally.with_non_finite > 10


@pytest.mark.parametrize(
    ("op_type", "spoil"),
    [
        ("MatMul", lambda result: result[None]),
        ("Neg", lambda result: result + np.zeros_like(result)),  # That loses the sign of a zero.
    ],
)
def test_a_fault_is_found_and_shrunk_to_a_test(monkeypatch, op_type, spoil):
    def run_wrongly_on_two_threads(program, session):
        is_shared = session._config.intra_op_parallelism_threads == 2
        pairs = zip(program.fetches, run(program, session))
        return [np.asarray(spoil(result)) if is_shared and x.op.type == op_type else result for x, result in pairs]

    run = program_runner.Program.run
    monkeypatch.setattr(program_runner.Program, "run", run_wrongly_on_two_threads)
    test = next(try_programs(range(500), Recipe([], large_share=0, call_shares=(0,)), Tally()))
    assert "2 threads" in test
    assert len(re.findall(r"t\d+ = ", test)) <= 4
    compile(test, "pasted", "exec")


def test_numeric_ops_are_told_by_their_schemas():
    assert all(map(is_numeric, ["Add", "Where", "RandomUniform", "QuantizedAdd", "ApplyAdam", "ResourceApplyAdam"]))
    assert not any(map(is_numeric, ["NoOp", "AsString", "DecodeRaw", "QueueSizeV2", "TensorListLength", "MapDataset"]))


def test_an_infinity_and_a_nan_pass_through_a_loop_that_writes_a_variable():
    program = """
    t1 = p.fed('float32', [17], -3, [None])
    v2 = p.variable('float32', [17], -5, True)
    t3 = p.read(v2, lambda: p.loop(11, lambda i, a: [p.read_in_loop(v2, a * 0)], t1))
    p.fetch(t3, 0, zero_signs=True)
    """
    assert not disagreement(program)


@pytest.mark.parametrize(
    ("op_type", "expected"), [("TanhGrad", 0.3125 - 1.875j), ("SigmoidGrad", 0.5 - 0.375j), ("SqrtGrad", 1.6 - 1.2j)]
)
def test_complex_gradient_ops_conjugate_as_in_tensorflow(op_type, expected):
    y = 0.25 + 0.25j if op_type == "SigmoidGrad" else 0.5 + 0.25j
    result = getattr(tf.raw_ops, op_type)(y=tf.constant(y), dy=tf.constant(1 - 2j))
    assert tf.Session().run(result) == pytest.approx(expected)


def test_a_gradient_that_equals_its_seed_is_another_tensor():
    x = tf.constant(3.0)
    (gradient,) = tf.gradients(x, x, x)
    assert tf.Session().run(tf.gradients(gradient - x, gradient)) == [1]


@pytest.mark.parametrize(("padding", "expected"), [("VALID", [0, 3, 3, 0]), ("SAME", [0, 4, 6, 0])])
def test_each_tied_maximum_of_a_volume_gets_the_gradient(padding, expected):
    x = tf.reshape([0.0, 1.0, 1.0, -1.0], [1, 1, 1, 4, 1])
    pooled = tf.nn.max_pool3d(x, [1, 1, 1, 3, 1], [1] * 5, padding)
    weights = tf.reshape([1.0, 2.0] if padding == "VALID" else [1.0, 1.0, 2.0, 3.0], pooled.shape)
    assert tf.Session().run(tf.gradients(pooled, x, weights)[0]).ravel().tolist() == expected


def test_the_gradient_of_a_quotient_does_not_depend_on_the_quotient():
    y = tf.constant(2.0)
    quotient = 3 / y
    assert tf.gradients(tf.gradients(quotient, y, 1.0), quotient) == [None]
