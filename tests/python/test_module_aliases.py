import importlib

import pytest

import graphmill.v1 as tf
from graphmill._import_hook import install_in_this_process


@pytest.fixture(autouse=True)
def installed():
    install_in_this_process()


@pytest.mark.parametrize(
    ("module", "name", "public"),
    [
        ("python.ops.array_ops", "concat", lambda: tf.concat),
        ("python.ops.math_ops", "reduce_std", lambda: tf.math.reduce_std),
        ("python.ops.nn_ops", "relu", lambda: tf.nn.relu),
        ("python.framework.errors", "OutOfRangeError", lambda: tf.errors.OutOfRangeError),
        ("python.training.optimizer", "Optimizer", lambda: tf.train.Optimizer),
        ("contrib.data.python.ops.sliding", "sliding_window_batch", lambda: tf.contrib.data.sliding_window_batch),
        ("python.data.experimental.ops.batching", "unbatch", lambda: tf.data.experimental.unbatch),
        ("python.data", "Dataset", lambda: tf.data.Dataset),
        ("python.training.summary_io", "SummaryWriterCache", lambda: tf.summary.FileWriterCache),
        ("contrib.layers.utils", "NamedOutputs", lambda: tf.contrib.slim.utils.NamedOutputs),
        ("core.framework.graph_pb2", "GraphDef", lambda: tf.GraphDef),
    ],
)
def test_an_internal_path_gives_the_public_object(module, name, public):
    assert getattr(importlib.import_module(f"tensorflow.{module}"), name) is public()


def test_a_missing_name_is_reported_under_the_path_that_was_used():
    with pytest.raises(AttributeError, match=r"tf\.python\.ops\.array_ops\.concatenate"):
        _ = tf.python.ops.array_ops.concatenate


@pytest.mark.parametrize(
    ("statement", "error", "reason"),
    [
        ("tf.enable_eager_execution()", AttributeError, r"tf\.enable_eager_execution\. graphmill only builds graphs"),
        ("tf.train.Server", AttributeError, "leave out the cluster"),
        ("from tensorflow.python.eager import def_function", ModuleNotFoundError, "only builds graphs"),
        ("import tensorflow.compat.v2", ModuleNotFoundError, "behaviour of 1.x"),
        ("from tensorflow import distribute", ImportError, "outside any strategy"),
        ("from tensorflow.train import ClusterSpec", ImportError, "leave out the cluster"),
    ],
)
def test_what_is_left_out_says_why(statement, error, reason):
    with pytest.raises(error, match=reason):
        exec(statement)


@pytest.mark.parametrize(("name", "expected"), [("sum", 5), ("prod", 6), ("min", 2), ("max", 3)])
def test_a_reduction_over_devices_gives_each_its_copy(name, expected):
    with tf.Graph().as_default(), tf.Session() as session:
        with tf.device("/gpu:1"):
            second = tf.constant(3)
        copies = getattr(tf.python.ops.nccl_ops, f"all_{name}")([tf.constant(2), second])
        assert [copy.device for copy in copies] == ["", "/device:GPU:1"]
        assert session.run(copies) == [expected, expected]
