import threading

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op


def test_nodes_that_the_engine_makes_have_one_object_each():
    x = tf.placeholder(tf.float32, [2])
    (gradient,) = tf.gradients(tf.square(x), x)
    graph = tf.get_default_graph()
    assert graph.get_tensor_by_name(gradient.name) is gradient
    assert any(op is gradient.op for op in graph.get_operations())
    assert gradient.op in gradient.op.inputs[0].consumers()


def test_an_op_remembers_the_users_lines():
    def layer():
        return tf.placeholder(tf.float32) + 1

    tensor = layer()
    lines = [(file, function, code) for file, _, function, code in tensor.op.traceback]
    assert lines[-2:] == [
        (__file__, "test_an_op_remembers_the_users_lines", "tensor = layer()"),
        (__file__, "layer", "return tf.placeholder(tf.float32) + 1"),
    ]


def test_blocks_belong_to_the_thread_that_opened_them():
    made = []
    with tf.name_scope("outer"), tf.control_dependencies([tf.no_op()]), tf.device("/cpu:0"):
        thread = threading.Thread(target=lambda: made.append(tf.no_op("other")))
        thread.start()
        thread.join()
    assert (made[0].name, made[0].control_inputs, made[0].device) == ("other", [], "")


def test_a_failure_leaves_every_block():
    def failing():
        with tf.name_scope("inner"):
            return tf.add(1, "a")

    with pytest.raises(TypeError, match="Add cannot take its input 'y'"):
        tf.cond(tf.constant(True), failing, failing)
    after = tf.constant(3, name="after")
    assert (after.name, tf.Session().run(after)) == ("after:0", 3)


def test_a_constant_is_a_copy():
    array = np.ones(1000, np.float32)
    constant = tf.constant(array)
    array[:] = 2
    tf.get_static_value(constant)[:] = 3
    assert tf.Session().run(constant).sum() == 1000


def test_a_tensor_whose_value_was_relied_on_cannot_be_fed():
    size = tf.constant(3)
    tf.get_static_value(size)
    with pytest.raises(ValueError, match="may not be fed"):
        tf.Session().run(size, {size: 4})


def test_partial_static_values():
    shape = tf.shape(tf.placeholder(tf.float32, [None, 2]))
    assert tf.get_static_value(shape, partial=True).tolist() == [None, 2]


@pytest.mark.parametrize("value", [2**40, [2**40], np.array([2**40])])
def test_a_preferred_dtype_never_truncates_integers(value):
    assert tf.convert_to_tensor(value, preferred_dtype=tf.int32).dtype is tf.int64


@pytest.mark.parametrize("shape", [[2**31, 2**31], [2**62, 2**62]])
def test_a_constant_too_large_to_allocate(shape):
    with pytest.raises(tf.errors.ResourceExhaustedError):
        tf.constant(0.0, shape=shape)


def test_a_size_beyond_64_bits():
    with pytest.raises(ValueError, match="64-bit"):
        tf.placeholder(tf.float32, [2**70])


def test_a_list_that_contains_itself():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="contain itself"):
        tf.convert_to_tensor(endless)


def test_attributes_are_checked_against_the_schema():
    with pytest.raises(TypeError, match="MatMul needs one bool for 'transpose_a', but got 'yes'"):
        apply_op("MatMul", [[1.0]], [[1.0]], transpose_a="yes")
    with pytest.raises(TypeError, match="MatMul has no attribute 'flip'"):
        apply_op("MatMul", [[1.0]], [[1.0]], flip=True)


def test_a_container_is_recorded():
    with tf.container("shared"):
        variable = tf.Variable(1.0)
    assert variable.op.get_attr("container") == b"shared"


def test_a_missing_name_suggests_a_scoped_one():
    with tf.name_scope("model"):
        tf.constant(1, name="logits")
    with pytest.raises(KeyError, match="Did you mean 'model/logits'"):
        tf.get_default_graph().get_tensor_by_name("logits:0")


def test_an_exception_in_a_gradient_rule_reaches_the_caller():
    @tf.RegisterGradient("RaisesZeroDivision")
    def rule(op, grad):
        return 1 / 0

    x = tf.constant(1.0)
    with tf.get_default_graph().gradient_override_map({"Identity": "RaisesZeroDivision"}):
        y = tf.identity(x)
    with pytest.raises(ZeroDivisionError):
        tf.gradients(y, x)
    assert tf.Session().run(tf.gradients(x * x, x)) == [2]
