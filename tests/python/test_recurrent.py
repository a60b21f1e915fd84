"""What recurrent networks do beyond TensorFlow's recordings: their messages, their loops' ops and how they load."""

import subprocess
import sys

import numpy as np
import pytest

import graphmill.v1 as tf

cells = tf.nn.rnn_cell


class MisstatedCell(cells.BasicRNNCell):
    output_size = 5


def run_over_zeros(cell, **options):
    return tf.nn.dynamic_rnn(cell, tf.zeros([2, 4, 3]), dtype=tf.float32, **options)


@pytest.mark.parametrize(
    ("mistake", "error", "cause"),
    [
        (lambda: run_over_zeros(cells.GRUCell), TypeError, "is a class, not an instance"),
        (lambda: run_over_zeros(MisstatedCell(2)), ValueError, r"output_size .* \(2, 5\), but it gives \(2, 2\)"),
        (lambda: run_over_zeros(cells.MultiRNNCell([cells.GRUCell(2)] * 2)), ValueError, "size 3 along axis 1"),
        (lambda: run_over_zeros(cells.ResidualWrapper(cells.GRUCell(2))), ValueError, r"\(2, 3\) and \(2, 2\)"),
        (
            lambda: run_over_zeros(cells.LSTMCell(2), initial_state=(tf.zeros([2, 2]),) * 2),
            TypeError,
            "nested like its initial state",
        ),
        (
            lambda: tf.nn.dynamic_rnn(cells.GRUCell(2), (tf.zeros([2, 4, 3]), tf.zeros([2, 5, 3])), dtype=tf.float32),
            ValueError,
            "same number of steps, but have 4 and 5",
        ),
    ],
)
def test_a_mistake_names_its_cause(mistake, error, cause):
    with pytest.raises(error, match=cause):
        mistake()


def test_a_wrong_number_of_lengths_gives_both_sizes():
    lengths = tf.placeholder(tf.int32, [None])
    outputs, _ = run_over_zeros(cells.GRUCell(2), sequence_length=lengths)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"each of\W+2\W+examples, but has shape\W+3"):
            session.run(outputs, {lengths: [1, 2, 3]})


def test_sequences_of_no_steps_keep_the_initial_state():
    inputs = tf.placeholder(tf.float32, [2, None, 3])
    results = tf.nn.dynamic_rnn(cells.GRUCell(5), inputs, initial_state=tf.ones([2, 5]))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        outputs, state = session.run(results, {inputs: np.zeros([2, 0, 3])})
    assert outputs.shape == (2, 0, 5)
    np.testing.assert_array_equal(state, np.ones([2, 5]))


def test_sequence_lengths_add_no_branches_to_the_loop():
    run_over_zeros(cells.LSTMCell(2), sequence_length=[1, 3])
    switches = [op for op in tf.get_default_graph().get_operations() if op.type == "Switch"]
    assert {op.inputs[1].op.type for op in switches} == {"LoopCond"}


def test_recurrent_code_loads_at_its_first_use():
    program = (
        "import sys, graphmill.v1 as tf; loaded = lambda: 'graphmill.v1._rnn.cell' in sys.modules;"
        "tf.nn.relu, tf.nn.rnn_cell, tf.contrib.rnn; print(loaded()); tf.nn.dynamic_rnn; print(loaded())"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["False", "True"]


def test_the_core_cells_are_also_in_a_module_of_contrib():
    assert tf.contrib.rnn.rnn_cell.BasicLSTMCell is tf.nn.rnn_cell.BasicLSTMCell
