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
        ("core.framework.graph_pb2", "GraphDef", lambda: tf.GraphDef),
    ],
)
def test_an_internal_path_gives_the_public_object(module, name, public):
    assert getattr(importlib.import_module(f"tensorflow.{module}"), name) is public()


def test_a_missing_name_is_reported_under_the_path_that_was_used():
    with pytest.raises(AttributeError, match=r"tf\.python\.ops\.array_ops\.concatenate"):
        _ = tf.python.ops.array_ops.concatenate
