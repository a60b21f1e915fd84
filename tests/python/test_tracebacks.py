"""A program that catches our error, as a notebook or a test runner does, sees its own frames alone."""

import inspect
import pickle
import sys
import traceback

import pytest

import graphmill.v1 as tf


@pytest.mark.skipif(sys.version_info < (3, 11), reason="Older Pythons put the frames back when an error is re-raised.")
@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: x + tf.constant(1),
        lambda x: x[0, 0],
        lambda x: x.set_shape([3]),
        lambda x: x.eval(session=tf.Session()),
        lambda x: x.op.run(session=tf.Session()),
        lambda x: x.graph.get_tensor_by_name("absent:0"),
        lambda x: tf.nn.softmax_cross_entropy_with_logits(logits=x, labels=[1.0, 0, 0]),
        lambda x: tf.get_variable("weights", [None, x.shape[0]]),
        lambda x: tf.Variable(x, dtype=tf.int32),
        lambda x: tf.Variable([1.0]).assign(x),
        lambda x: tf.train.AdamOptimizer().minimize(x),
    ],
)
def test_a_mistake_shows_none_of_our_frames(mistake, monkeypatch):
    monkeypatch.delenv("GRAPHMILL_TRACEBACK", raising=False)
    with pytest.raises((tf.OpError, KeyError, TypeError, ValueError)) as caught:
        mistake(tf.placeholder(tf.float32, [2]))
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}


def test_a_published_function_keeps_its_signature_and_pickles():
    assert list(inspect.signature(tf.nn.relu).parameters) == ["features", "name"]
    assert pickle.loads(pickle.dumps(tf.nn.relu)) is tf.nn.relu
