"""What variables do beyond the recorded conformance programs: defined answers, extensions and messages."""

import gc
import weakref

import numpy as np
import pytest

import graphmill.v1 as tf


@pytest.fixture(params=[False, True], ids=["reference", "resource"])
def use_resource(request):
    return request.param


def initialized_session():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def test_a_chain_of_initial_values_sees_one_random_draw(use_resource):
    first = tf.Variable(tf.random_normal([3]), use_resource=use_resource)
    second = tf.Variable(first * 2, use_resource=use_resource)
    third = tf.Variable(tf.gather(second, [2, 1, 0]) + first, use_resource=use_resource)
    a, b, c = initialized_session().run([first, second, third])
    np.testing.assert_array_equal(b, a * 2)
    np.testing.assert_array_equal(c, b[::-1] + a)


@pytest.mark.parametrize(("start", "expected"), [(3.0, 4.0), (-3.0, 7.0)])
def test_an_initial_value_may_branch_on_a_variable(use_resource, start, expected):
    first = tf.Variable(start, use_resource=use_resource)
    second = tf.Variable(tf.cond(first > 0, lambda: first + 1, lambda: tf.constant(7.0)))
    assert initialized_session().run(second) == expected


def test_a_deep_initial_value_needs_no_recursion():
    value = tf.Variable(0)
    for _ in range(1500):
        value = value + 1
    last = tf.Variable(value)
    assert initialized_session().run(last) == 1500


@pytest.mark.parametrize(
    ("scatter", "expected"),
    [(tf.scatter_mul, [8, 6]), (tf.scatter_div, [2, 6]), (tf.scatter_min, [2, 6]), (tf.scatter_max, [4, 6])],
)
def test_every_scatter_takes_a_resource_variable(scatter, expected):
    variable = tf.Variable([4, 6], use_resource=True)
    assert initialized_session().run(scatter(variable, [0], [2])).tolist() == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int8, np.int64, np.complex64])
def test_updates_keep_the_dtype(use_resource, dtype):
    variable = tf.Variable(np.ones([2, 2], dtype), use_resource=use_resource)
    session = initialized_session()
    session.run(tf.assign_add(variable, variable))
    session.run(tf.scatter_sub(variable, [0], [[1, 1]]))
    result = session.run(tf.scatter_nd_add(variable, [[1, 1]], [5]))
    assert result.dtype == dtype
    np.testing.assert_array_equal(result, [[1, 1], [2, 7]])


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda v: tf.scatter_update(v, [0, 2], tf.ones([2, 3])), r"2 is not in \[0, 2\)"),
        (lambda v: tf.scatter_nd_update(v, [[0, 0], [0, 3]], [1.0, 1.0]), r"indices\[1, 1\] = 3 is not in \[0, 3\)"),
    ],
)
def test_a_bad_index_changes_nothing(use_resource, update, message):
    variable = tf.Variable(tf.zeros([2, 3]), use_resource=use_resource)
    session = initialized_session()
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        session.run(update(variable))
    assert not session.run(variable).any()


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda v, x: tf.assign_add(v, x), "must match"),
        (lambda v, x: tf.scatter_add(v, [0], x), r"need updates of shape \[1, 3\]"),
        (lambda v, x: tf.scatter_nd_add(v, [[0, 0]], x), r"need updates of shape \[1\]"),
        (lambda v, x: tf.scatter_nd_add(v, tf.cast(x, tf.int32), 1.0), "each index has 4 coordinates"),
    ],
)
def test_a_wrong_shape_is_refused_when_built_or_run(use_resource, update, message):
    variable = tf.Variable(tf.zeros([2, 3]), use_resource=use_resource)
    with pytest.raises(ValueError, match=message):
        update(variable, tf.zeros([4]))
    fed = tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        initialized_session().run(update(variable, fed), {fed: np.zeros(4)})


def test_no_indices_change_nothing(use_resource):
    variable = tf.Variable([[1.0, 2.0]], use_resource=use_resource)
    by_row = tf.scatter_update(variable, tf.zeros([0], tf.int32), tf.zeros([0, 2]))
    by_coordinate = tf.scatter_nd_update(variable, tf.zeros([0, 2], tf.int32), tf.zeros([0]))
    np.testing.assert_array_equal(initialized_session().run([by_row, by_coordinate]), [[[1, 2]], [[1, 2]]])


def test_a_resource_variable_has_second_derivatives():
    variable = tf.Variable([2.0, 3.0], use_resource=True)
    (slope,) = tf.gradients(variable.sparse_read([1]) ** 3, variable)
    (curvature,) = tf.gradients(tf.convert_to_tensor(slope), variable)
    np.testing.assert_allclose(initialized_session().run(tf.convert_to_tensor(curvature)), [0, 18], rtol=1e-6)


def test_enable_resource_variables_changes_the_default():
    tf.enable_resource_variables()
    try:
        kinds = [tf.Variable(0).op.type, tf.get_variable("v", []).op.type, tf.Variable(0, use_resource=False).op.type]
    finally:
        tf.disable_resource_variables()
    assert kinds == ["VarHandleOp", "VarHandleOp", "VariableV2"]


def test_a_missing_variable_names_the_closest_one():
    with tf.variable_scope("layer"):
        tf.get_variable("weights", [1])
    with tf.variable_scope("layer", reuse=True), pytest.raises(ValueError, match="closest name is layer/weights"):
        tf.get_variable("weight", [1])


def test_an_error_leaves_the_scope():
    with pytest.raises(ValueError, match="fully defined"), tf.variable_scope("inner"):
        tf.get_variable("v")
    assert tf.get_variable("v", []).name == "v:0"


def test_variables_do_not_keep_their_graph_alive():
    with tf.Graph().as_default() as graph, tf.variable_scope("scope"):
        tf.Variable(tf.get_variable("v", [2]) * 2)
    watcher = weakref.ref(graph)
    del graph
    gc.collect()
    assert watcher() is None


@pytest.mark.parametrize("use_resource", [False, True])
def test_an_operator_refuses_a_variable_of_another_dtype_like_a_tensor(use_resource):
    variable = tf.Variable(1.0, use_resource=use_resource)
    with pytest.raises(TypeError, match="float64"):
        tf.constant(1.0, tf.float64) + variable


def test_the_values_of_a_dict_are_a_nest_of_variables():
    weights = {"b": tf.Variable(1.0), "a": tf.Variable(2.0)}
    pairs = tf.train.AdamOptimizer().compute_gradients(weights["a"] * weights["b"], var_list=weights.values())
    assert [variable for _, variable in pairs] == [weights["b"], weights["a"]]
    assert tf.nest.map_structure(str.upper, weights.keys()) == ["B", "A"]
