"""The MNIST tutorial's network of two hidden layers."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._exports import export_value
from graphmill.v1._rnn.names import export_in

_MODULE = "examples.tutorials.mnist.mnist"
_public = export_in(_MODULE)

_CLASSES, _SIDE = 10, 28
for _name, _value in (("NUM_CLASSES", _CLASSES), ("IMAGE_SIZE", _SIDE), ("IMAGE_PIXELS", _SIDE**2)):
    export_value(_value, f"{_MODULE}.{_name}")


def _dense(inputs: Any, depth: int, units: int, name: str) -> Any:
    with tf.name_scope(name):
        weights = tf.Variable(tf.truncated_normal([depth, units], stddev=depth**-0.5), name="weights")
        return tf.matmul(inputs, weights) + tf.Variable(tf.zeros([units]), name="biases")


@_public
def inference(images: Any, hidden1_units: int, hidden2_units: int) -> Any:
    """Returns the logits of flattened images."""
    first = tf.nn.relu(_dense(images, _SIDE**2, hidden1_units, "hidden1"))
    second = tf.nn.relu(_dense(first, hidden1_units, hidden2_units, "hidden2"))
    return _dense(second, hidden2_units, _CLASSES, "softmax_linear")


@_public
def loss(logits: Any, labels: Any) -> Any:
    """Returns the mean cross-entropy."""
    return tf.losses.sparse_softmax_cross_entropy(tf.cast(labels, tf.int64), logits)


@_public
def training(loss: Any, learning_rate: Any) -> Any:
    """Returns a step of gradient descent. Makes the variable "global_step" and a summary of the loss."""
    tf.summary.scalar("loss", loss)
    step = tf.Variable(0, name="global_step", trainable=False)
    return tf.train.GradientDescentOptimizer(learning_rate).minimize(loss, step)


@_public
def evaluation(logits: Any, labels: Any) -> Any:
    """Returns how many labels have the highest logit."""
    return tf.count_nonzero(tf.nn.in_top_k(logits, labels, 1), dtype=tf.int32)
