import subprocess
import sys
import warnings

import autograd.numpy as anp
import numpy as np
import pytest

import graphmill
import graphmill.v1 as tf
from same_arrays import assert_same_array

AUTOMATIC = ["autograd", "numeric"]


def run(fetches, feeds=None):
    return tf.Session().run(fetches, feeds)


def test_importing_graphmill_loads_neither_numpy_nor_the_engine():
    check = "import sys, graphmill; assert not {'numpy', 'graphmill._core'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
    assert "numpy_function" in dir(graphmill)


@pytest.mark.parametrize(
    ("returned", "dtype", "expected"),
    [
        (0.5, tf.float32, np.float32(0.5)),
        ([1, 2], tf.float16, np.float16([1, 2])),
        (np.array([1.9, -1.9]), tf.int32, np.int32([1, -1])),
        (2, tf.complex64, np.complex64(2)),
        (np.array(["a", "é"]), tf.string, np.array([b"a", "é".encode()], object)),
    ],
)
def test_the_result_is_cast_and_has_its_shape(returned, dtype, expected):
    result = graphmill.numpy_function(lambda: returned, [], dtype, shape=expected.shape)
    assert result.shape == expected.shape
    assert_same_array(run(result), expected)


@pytest.mark.parametrize(
    ("returned", "dtype", "shape", "message"),
    [
        (None, tf.float32, None, "returned None, which cannot be cast to float32"),
        (np.array([1j]), tf.float32, None, "an array of complex128, which cannot be cast"),
        ("1", tf.float32, None, "one str, which cannot be cast"),
        ([np.ones(2), 1], tf.float32, None, "returned a list of length 2, which"),
        (1, tf.string, None, "one int, which cannot be cast to string"),
        (np.ones(3), tf.float32, [None, 3], r"shape \[3\], which does not fit"),
        (np.ones(2), [tf.float32, tf.float32], None, "one ndarray, but dtype asks for a list or tuple of length 2"),
    ],
)
def test_a_wrong_result_is_refused(returned, dtype, shape, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        run(graphmill.numpy_function(lambda: returned, [], dtype, shape))


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"f": 3}, TypeError, "f must be a function"),
        ({"inputs": np.ones(2)}, TypeError, r"write \[x\]"),
        ({"dtype": []}, ValueError, "no results"),
        ({"dtype": tf.resource}, TypeError, "cannot return resource"),
        ({"dtype": [tf.float32, tf.float32], "shape": [2, 3]}, ValueError, "as many shapes"),
        ({"dtype": [tf.float32], "shape": []}, ValueError, "as many shapes"),
        ({"grad": "numerical"}, ValueError, "grad must be"),
        ({"grad": True}, TypeError, "grad must be"),
        ({"grad": "numeric", "inputs": [1j]}, TypeError, "real inputs"),
    ],
)
def test_wrong_arguments_are_refused(changes, error, message):
    with pytest.raises(error, match=message):
        graphmill.numpy_function(**{"f": np.sin, "inputs": [1.0], "dtype": tf.float32, **changes})


def test_a_missing_autograd_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "autograd", None)
    with pytest.raises(ImportError, match=r"graphmill\[autograd\]"):
        graphmill.numpy_function(np.sin, [1.0], tf.float32, grad="autograd")


def test_a_function_that_autograd_cannot_trace_says_what_it_needs():
    x = tf.constant([1.0, 2.0])
    y = graphmill.numpy_function(lambda x: np.asarray(x, float), [x], tf.float32, grad="autograd")
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"must be written with autograd\.numpy"):
        run(tf.gradients(y, x))


def test_without_grad_only_a_path_through_it_is_refused():
    x, weight = tf.constant(1.0), tf.constant(2.0)
    y = graphmill.numpy_function(np.negative, [x], tf.float32, shape=[])
    assert run(tf.gradients(y * weight, weight)) == [-1]
    with pytest.raises(LookupError, match="negative has no gradient"):
        tf.gradients(y, x)


def mixed(x, power, scale, label):
    assert label == b"label"
    return x**power * scale, np.int64(power), anp.sum(anp.sin(x))


def mixed_gradient(x, power, scale, label, upstream):
    by_powers, by_count, by_sines = upstream
    assert by_count is None
    by_x = by_powers * power * x ** (power - 1) * scale + by_sines * np.cos(x)
    return by_x, None, np.sum(by_powers * x**power), None


@pytest.mark.parametrize("grad", [mixed_gradient, *AUTOMATIC])
@pytest.mark.parametrize(("dtype", "tolerance"), [(tf.float32, 1e-6), (tf.float64, 1e-8)])
def test_several_inputs_and_results(grad, dtype, tolerance):
    x, power, scale = tf.constant([[0.5, -2.0, 3.0]], dtype), tf.constant(3), tf.constant(1.5, dtype)
    inputs, shapes = [x, power, scale, "label"], [[1, 3], [], []]
    powers, _, sines = graphmill.numpy_function(mixed, inputs, [dtype, tf.int32, dtype], shapes, grad)
    assert tf.gradients(powers, power) == [None]
    for ours, native in [(powers * x, x**4 * scale), (sines * scale, tf.reduce_sum(tf.sin(x)) * scale)]:
        found = tf.gradients(ours, [x, scale])
        assert [slope.shape for slope in found] == [x.shape, scale.shape]
        for actual, expected in zip(*run([found, tf.gradients(native, [x, scale])])):
            np.testing.assert_allclose(actual, expected, rtol=tolerance)


@pytest.mark.parametrize(
    ("grad", "expected"),
    [
        (np.multiply, 6),
        (lambda x, upstream: (x * upstream,), 6),
        (lambda x, upstream: [[6.0]], 6),
        (lambda x, upstream: [6.0], 6),
        (lambda *inputs, upstream: inputs[0] * upstream, 6),
        (lambda x, upstream: None, 0),
        (lambda x, upstream: [None], 0),
    ],
)
def test_the_forms_of_a_gradient_function(grad, expected):
    x = tf.constant([3.0])
    y = graphmill.numpy_function(lambda x: x * x / 2, [x], tf.float32, grad=grad)
    assert run(tf.gradients(2 * y, x))[0].tolist() == [expected]


def test_a_gradient_function_may_be_complex():
    z = tf.constant(1 + 2j)
    square = graphmill.numpy_function(np.square, [z], z.dtype, [], lambda z, upstream: upstream * np.conj(2 * z))
    ours, native = run([tf.gradients(tf.imag(y), z) for y in (square, z * z)])
    assert ours == native


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (np.ones(2), "for each of the 2 inputs, but it returned one ndarray"),
        ((1.0, None), r"shape \[\] for input 0, whose shape is \[2\]"),
    ],
)
def test_a_wrong_gradient_is_refused(returned, message):
    x = tf.constant([1.0, 2.0])
    y = graphmill.numpy_function(np.add, [x, x], tf.float32, grad=lambda *_: returned)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        run(tf.gradients(y, x))


@pytest.mark.parametrize(("grad", "tolerances"), [("autograd", [1e-13] * 3), ("numeric", [1e-9, 1e-6, 1e-4])])
def test_higher_orders(grad, tolerances):
    x, scale = tf.constant([0.3, 1.7], tf.float64), tf.constant(0.8, tf.float64)
    ours = graphmill.numpy_function(lambda x, scale: anp.sin(x * scale), [x, scale], tf.float64, [2], grad) ** 2
    native = tf.sin(x * scale) ** 2
    for by, tolerance in zip([x, scale, x], tolerances):
        ours, native = tf.gradients(ours, by)[0], tf.gradients(native, by)[0]
        np.testing.assert_allclose(*run([ours, native]), rtol=tolerance)


def test_a_gradient_function_has_no_second_derivative():
    x = tf.constant(1.0)
    slope = tf.gradients(graphmill.numpy_function(np.exp, [x], tf.float32, [], np.multiply), x)
    with pytest.raises(LookupError, match="no second derivative"):
        tf.gradients(slope, x)


@pytest.mark.parametrize("grad", AUTOMATIC)
def test_a_sparse_upstream_and_an_empty_input(grad):
    x, empty = tf.constant([1.0, 2.0, 3.0]), tf.zeros([0])
    y = graphmill.numpy_function(lambda x, empty: x * x + anp.sum(empty), [x, empty], tf.float32, [3], grad)
    by_x, by_empty = run(tf.gradients(tf.gather(y, [2]), [x, empty]))
    assert (by_x.tolist(), by_empty.shape) == ([0, 0, 6], (0,))


def test_differences_suit_a_function_that_works_in_float32():
    x = tf.constant([0.5, 2.0])
    y = graphmill.numpy_function(lambda x: np.exp(x.astype(np.float32)), [x], tf.float32, grad="numeric")
    np.testing.assert_allclose(run(tf.gradients(y, x))[0], np.exp([0.5, 2.0]), rtol=1e-4)


def test_differences_suit_a_function_that_changes_its_arguments():
    def in_place(x, data):
        data *= x
        x[:] = 0
        return data

    x = tf.constant([1.0, 2.0])
    y = graphmill.numpy_function(in_place, [x, [3.0, 4.0]], tf.float32, grad="numeric")
    assert run(tf.gradients(y, x))[0].tolist() == [3, 4]


def test_differences_refuse_a_result_whose_shape_jumps():
    x = tf.constant([0.0, 1.0])
    y = graphmill.numpy_function(lambda x: x[x > 0], [x], tf.float32, grad="numeric")
    with pytest.raises(tf.errors.InvalidArgumentError, match="no derivative there"):
        run(tf.gradients(y, x))


def test_differences_move_only_the_inputs_whose_gradients_are_needed():
    calls = []

    def misfit(mean, data):
        calls.append(None)
        return np.mean((data - mean) ** 2)

    mean = tf.constant(1.0)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        loss = graphmill.numpy_function(misfit, [mean, tf.fill([5000], 4.0)], tf.float32, [], "numeric")
        assert run(tf.gradients(loss, mean)) == [-6]
    assert len(calls) == 3


def test_the_cost_of_differences_is_told_when_the_gradient_is_built():
    x = tf.ones([40, 50])
    total = graphmill.numpy_function(np.sum, [x], tf.float32, [], "numeric")
    with pytest.warns(RuntimeWarning, match="call sum 4000 times") as caught:
        run(tf.gradients(total, x))
    assert [warning.filename for warning in caught] == [__file__]


def test_the_cost_of_an_unknown_shape_is_told_once_when_it_runs():
    x = tf.placeholder(tf.float32, [None])
    slope = tf.gradients(graphmill.numpy_function(np.sum, [x], tf.float32, [], "numeric"), x)
    with pytest.warns(RuntimeWarning, match="2400 times") as caught:
        for size in (3, 1200, 1200):
            run(slope, {x: np.ones(size)})
    assert len(caught) == 1


@pytest.mark.parametrize("grad", AUTOMATIC)
def test_a_hessian(grad):
    x = tf.constant([0.5, -1.0], tf.float64)
    y = graphmill.numpy_function(lambda x: anp.exp(x[0] * x[1]), [x], tf.float64, [], grad)
    np.testing.assert_allclose(*run([tf.hessians(y, x), tf.hessians(tf.exp(x[0] * x[1]), x)]), rtol=1e-6)


@pytest.mark.parametrize("grad", [lambda x, upstream: np.cos(x) * upstream, *AUTOMATIC])
def test_inside_a_loop_and_a_branch(grad):
    x = tf.constant([0.5, -1.0, 2.0])

    def slope_with(sine):
        return tf.gradients(tf.map_fn(lambda a: tf.cond(a > 0, lambda: sine(sine(a)), lambda: a * a), x), x)

    ours = slope_with(lambda a: graphmill.numpy_function(anp.sin, [a], tf.float32, [], grad))
    np.testing.assert_allclose(*run([ours, slope_with(tf.sin)]), rtol=1e-5)
