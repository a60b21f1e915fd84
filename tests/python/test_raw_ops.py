"""The functions that are made from the op registry, and the ops that TensorFlow 1.14 can no longer run."""

import inspect

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill import _core

gen = tf.python.ops.gen_array_ops


def run(fetches, feeds=None):
    with tf.Session() as sess:
        return sess.run(fetches, feeds)


def test_every_op_has_a_function():
    public = [op_type for op_type in _core.op_types() if not op_type.startswith("_")]
    assert tf.raw_ops.__all__ == public
    for op_type in public:
        assert list(inspect.signature(getattr(tf.raw_ops, op_type)).parameters)[-1] == "name"


def test_arguments_come_in_tensorflows_order():
    names = list(inspect.signature(gen._max_pool_grad).parameters)
    assert names == ["orig_input", "orig_output", "grad", "ksize", "strides", "padding", "data_format", "name"]


def test_a_renamed_argument_has_both_names():
    assert run([gen._sum([[1, 2]], axis=1), gen._sum([[1, 2]], reduction_indices=1)]) == [3, 3]


def test_unknown_names_are_refused():
    with pytest.raises(AttributeError, match="does not support"):
        tf.raw_ops.NoSuchOp  # noqa: B018
    with pytest.raises(TypeError, match=r"MatMul\(a, b, .*transposed"):
        tf.raw_ops.MatMul(a=[[1.0]], b=[[1.0]], transposed=True)


def test_tile_grad_sums_the_copies():
    np.testing.assert_array_equal(run(gen.tile_grad([[1, 2, 3, 4], [5, 6, 7, 8]], [2, 2])), [[16, 20]])
    with pytest.raises(ValueError, match="does not divide"):
        gen.tile_grad([1, 2, 3], [2])


def test_quantized_relu_x_cuts_at_both_ends():
    features = tf.constant([0, 100, 150, 255], tf.quint8)
    np.testing.assert_array_equal(run(tf.nn.quantized_relu_x(features, 20.0, -120.0, 135.0)[0]), [120, 120, 140, 140])


def test_the_first_tensor_arrays_pack_and_have_gradients():
    rows = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    array = gen.tensor_array(2, tf.float32, clear_after_read=False)
    flow = gen.tensor_array_unpack(array, rows, 0.0)
    np.testing.assert_array_equal(run(gen.tensor_array_pack(array, flow, tf.float32)), [[1, 2], [3, 4]])
    flow = gen.tensor_array_scatter(array, [1, 0], rows, 0.0)
    (gradient,) = tf.gradients(gen.tensor_array_read(array, 0, flow, tf.float32) ** 2, rows)
    np.testing.assert_array_equal(run(gradient), [[0, 0], [6, 8]])


def test_a_string_handle_enters_a_loop_and_ends_with_its_run():
    stack = gen._stack(tf.int32)
    count = tf.while_loop(lambda i: i < 3, lambda i: gen.stack_push(stack, i) + 1, [0])
    with tf.control_dependencies([count]):
        top = gen.stack_pop(stack, tf.int32)
    assert run(top) == 2
    with pytest.raises(tf.errors.InvalidArgumentError, match="not the handle of a stack"):
        run(top, {stack: run(stack)})


def test_parallel_concat_joins_rows_and_refuses_scalars():
    value = tf.placeholder(tf.int32)
    joined = gen.parallel_concat([value, value + 1], [2, 2])
    np.testing.assert_array_equal(run(joined, {value: [[1, 5]]}), [[1, 5], [2, 6]])
    with pytest.raises(tf.errors.InvalidArgumentError, match="at least 1 dimension"):
        run(joined, {value: 1})
