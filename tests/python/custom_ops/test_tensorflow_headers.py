"""Ops that are written against tensorflow/core, and built as old build scripts do."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import graphmill.v1 as tf
from same_arrays import assert_same_array

EXAMPLE = Path(__file__).resolve().parents[3] / "examples/roi_pooling"


@pytest.fixture(scope="module")
def library_path(compile_library):
    flags = ["-std=c++11", "-D_GLIBCXX_USE_CXX11_ABI=0", f"-L{tf.sysconfig.get_lib()}", "-ltensorflow_framework"]
    return compile_library(Path(__file__).with_name("tensorflow_ops.cc"), *flags)


@pytest.fixture
def ops(library_path):
    with tf.Graph().as_default(), tf.Session():
        yield tf.load_op_library(library_path)


def test_attributes_have_their_defaults_order_and_limits(ops):
    assert ops.describe_attrs(name="plain").eval() == b"plain half 3 0.01 on a b 2 0 [2,3] 5"
    given = ops.describe_attrs(tf.int64, -1, 2, False, "c", [7], ["x"], [], tf.make_tensor_proto(8), "given")
    assert given.eval() == b"given int64 -1 2 off c 7 1 [] 8"
    for attrs in ({"count": -2}, {"mode": "a"}, {"sizes": []}):
        with pytest.raises(ValueError, match=next(iter(attrs))):
            ops.describe_attrs(**attrs)
    with pytest.raises(TypeError, match="out_type"):
        ops.describe_attrs(tf.string)
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not fit an int32"):
        ops.describe_attrs(count=2**40).eval()


def test_a_kernel_may_keep_an_input_and_hand_on_slices(ops):
    x = tf.placeholder(tf.float32)
    results = ops.delay_and_trim(x, [tf.constant([[1, 2], [3, 4]]), tf.constant(["a", "b", "c"])])
    fed = np.ones(3, np.float32)
    _, (numbers, words) = tf.get_default_session().run(results, {x: fed})
    assert (numbers.tolist(), words.tolist()) == ([[3, 4]], [b"b", b"c"])
    fed[:] = 2
    assert [results.previous.eval({x: fed}).tolist() for _ in range(2)] == [[1, 1, 1], [2, 2, 2]]


def test_a_shape_function_in_python_is_not_used(ops):
    scalar = tf.python.framework.ops.RegisterShape("DelayAndTrim")(lambda op: [[]])
    assert scalar(None) == [[]]
    assert ops.delay_and_trim(1.0, [[1]]).previous.shape.ndims is None


def test_the_kernel_is_chosen_by_dtype(ops):
    for dtype in (np.float32, np.int64):
        x = np.arange(30, dtype=dtype).reshape(3, 5, 2)
        sums = ops.sum_rows_of_all([x, 2 * x])
        assert sums.shape == [3, 5]
        assert_same_array(sums.eval(), 3 * x.sum(-1))
    with pytest.raises(tf.errors.InvalidArgumentError, match="no CPU kernel for these dtypes"):
        ops.sum_rows_of_all([np.ones(2)]).eval()


def test_a_shape_function_guards_the_graph_and_a_check_fails_only_the_run(ops):
    with pytest.raises(ValueError, match=r"must be equal, but are \[2\] and \[3\]"):
        ops.sum_rows_of_all([tf.ones(2), tf.ones(3)])
    x = tf.placeholder(tf.float32)
    with pytest.raises(tf.errors.InternalError, match=r"tensorflow_ops.cc:\d+\] Check failed: .* for term 1"):
        ops.sum_rows_of_all([tf.ones(2), x]).eval({x: np.ones(3)})


def test_an_op_for_the_gpu_alone_has_shapes_but_does_not_run(ops):
    unknown = tf.placeholder_with_default(3, [])
    known = ops.shapes_on_gpu(tf.ones([6, 5]), tf.stack([unknown, 7]), 2)
    assert known.shape.as_list() == [None, 7, 8, 4, 12, 3, 2, 6, 30]
    assert ops.shapes_on_gpu(tf.ones([6]), [1], unknown).shape.as_list() == [1, *[None] * 6, 6]
    with pytest.raises(ValueError, match="6 cannot be divided by 4"):
        ops.shapes_on_gpu(tf.ones([6]), [1], 4)
    with pytest.raises(tf.errors.InvalidArgumentError, match="no CPU kernel, and graphmill runs no other"):
        known.eval()


CHECK_ROI_POOLING = """
import numpy as np, pytest, runpy, tensorflow as tf
roi_pooling = runpy.run_path("roi_pooling_op.py", run_name="__main__")["roi_pooling"]
values = np.random.RandomState(0).permutation(2 * 6 * 7 * 3).reshape(2, 6, 7, 3) - 200.0
features = tf.constant(values)
pooled = roi_pooling(features, [[1, 2, 0, 10, 6], [0, 10, 8, 20, 14]], 2, 2, spatial_scale=0.5)
wanted = np.zeros([2, 2, 2, 3])
wanted[0] = [[values[1, y : y + 2, x : x + 3].max((0, 1)) for x in (1, 3)] for y in (0, 2)]
wanted[1, 0, 0] = values[0, 4:, 5:].max((0, 1))  # Its other bins lie outside.
with tf.Session():
    np.testing.assert_array_equal(pooled.eval(), wanted)
    assert tf.test.compute_gradient_error(features, values.shape, pooled, wanted.shape, x_init_value=values) < 1e-8
    with pytest.raises(tf.errors.InvalidArgumentError, match="region 0 is in image 2, but there are 2"):
        roi_pooling(features, [[2, 0, 0, 1, 1]], 1, 1).eval()
"""


def test_the_roi_pooling_example_builds_pools_and_differentiates(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example")
    (folder / "check.py").write_text(CHECK_ROI_POOLING)
    for script in ("build.py", "check.py"):
        command = [sys.executable, "-m", "graphmill", "run", script]
        process = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
        assert process.returncode == 0, process.stderr
