"""What recordings of TensorFlow cannot settle: layouts that its CPU build refuses, messages, and lazy loading."""

import subprocess
import sys

import numpy as np
import pytest

import graphmill.v1 as tf
from graphmill.v1._layers.base import BaseLayer

slim = tf.contrib.slim
ramp = tf.random_normal_initializer(seed=1)


def evaluate(fetches, feeds=None):
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        return sess.run(fetches, feeds)


WINDOW_LAYERS = {
    "conv1d": (1, lambda **k: tf.layers.Conv1D(2, 2, padding="causal", bias_initializer=ramp, **k)),
    "conv2d": (2, lambda **k: tf.layers.Conv2D(2, 3, 2, "same", bias_initializer=ramp, **k)),
    "conv3d": (3, lambda **k: tf.layers.Conv3D(2, 2, bias_initializer=ramp, **k)),
    "conv2d_transpose": (2, lambda **k: tf.layers.Conv2DTranspose(2, 3, 2, bias_initializer=ramp, **k)),
    "conv3d_transpose": (3, lambda **k: tf.layers.Conv3DTranspose(2, 2, padding="same", bias_initializer=ramp, **k)),
    "separable_conv1d": (1, lambda **k: tf.layers.SeparableConv1D(2, 3, 2, bias_initializer=ramp, **k)),
    "separable_conv2d": (2, lambda **k: tf.layers.SeparableConv2D(2, 3, bias_initializer=ramp, **k)),
    "max_pooling1d": (1, lambda **k: tf.layers.MaxPooling1D(2, 2, **k)),
    "average_pooling2d": (2, lambda **k: tf.layers.AveragePooling2D(3, 2, "same", **k)),
    "max_pooling3d": (3, lambda **k: tf.layers.MaxPooling3D(2, 1, **k)),
}


@pytest.mark.parametrize("name", WINDOW_LAYERS)
def test_channels_first_agrees_with_channels_last(name):
    rank, make = WINDOW_LAYERS[name]
    x = np.random.RandomState(0).randn(2, *[5, 4, 6][:rank], 3).astype(np.float32)
    with tf.variable_scope("shared"):
        last = make()(x)
    with tf.variable_scope("shared", reuse=True):
        first = make(data_format="channels_first")(np.moveaxis(x, -1, 1))
    last, first = evaluate([last, first])
    np.testing.assert_allclose(np.moveaxis(first, 1, -1), last, atol=1e-5)


@pytest.mark.parametrize("updates", [None, tf.GraphKeys.UPDATE_OPS])
@pytest.mark.parametrize("fused", [True, False])
def test_batch_norm_with_channels_first(fused, updates):
    x = np.random.RandomState(0).randn(4, 3, 2, 5).astype(np.float32)
    y = slim.batch_norm(
        x, data_format="NCHW", fused=fused, updates_collections=updates, param_initializers={"beta": ramp}
    )
    y, beta = evaluate([y, slim.get_unique_variable("BatchNorm/beta")])
    mean, variance = x.mean((0, 2, 3), keepdims=True), x.var((0, 2, 3), keepdims=True)
    np.testing.assert_allclose(y, (x - mean) / np.sqrt(variance + 1e-3) + beta[:, None, None], atol=1e-5)


@pytest.mark.parametrize(("dtype", "variable_dtype"), [(tf.float16, tf.float32), (tf.float64, tf.float64)])
@pytest.mark.parametrize("shape", [[4, 3], [4, 1, 1, 3]])
def test_batch_normalization_keeps_the_inputs_dtype(dtype, variable_dtype, shape):
    x = np.arange(12).reshape(shape).astype(dtype.as_numpy_dtype)
    y = evaluate(tf.layers.batch_normalization(x, training=True))
    assert {variable.dtype.base_dtype for variable in tf.global_variables()} == {variable_dtype}
    assert y.dtype == x.dtype
    np.testing.assert_allclose(y, (x - x.mean(0)) / x.std(0), atol=2e-3)


def test_an_empty_batch_passes_through_a_convnet():
    images = tf.placeholder(tf.float32, [None, 6, 6, 1])
    features = slim.max_pool2d(slim.conv2d(images, 2, 3, normalizer_fn=slim.batch_norm), 2)
    logits = tf.layers.dense(tf.layers.flatten(tf.layers.conv2d_transpose(features, 1, 2)), 3)
    loss = tf.losses.softmax_cross_entropy(tf.zeros_like(logits), logits)
    logits, loss = evaluate([logits, loss], {images: np.zeros([0, 6, 6, 1])})
    assert (logits.shape, loss) == ((0, 3), 0)


def test_other_channels_are_refused_with_both_sizes():
    layer = tf.layers.Conv2D(2, 1, name="stem")
    layer(tf.ones([1, 4, 4, 3]))
    with pytest.raises(ValueError, match=r"layer stem .* must have size 3 along axis 3.*\(1, 4, 4, 5\)"):
        layer(tf.ones([1, 4, 4, 5]))


def test_layers_load_at_their_first_use():
    program = """
import sys
import graphmill
graphmill.install()
import tensorflow as tf
lazy = [f"graphmill.v1.{package}" for package in ("_layers", "_losses", "_metrics", "_slim")]
assert not sys.modules.keys() & lazy
from tensorflow.contrib.layers.python.layers.layers import conv2d
from tensorflow.contrib.slim import *
assert {lazy[0], lazy[-1]} <= sys.modules.keys() and conv2d is tf.contrib.slim.conv2d and arg_scope
assert not hasattr(tf.layers, "no_such_layer")
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr


class Holder(BaseLayer):
    def __init__(self):
        super().__init__()
        self.gain = tf.Variable(2.0, name="gain")
        self.parts = {"norms": [tf.layers.BatchNormalization(scale=False, beta_regularizer="l2", name="norm")]}

    def call(self, inputs):
        return self.parts["norms"][0](self.gain * inputs, training=True)


def test_the_base_layer_gathers_from_what_it_holds():
    holder = Holder()
    holder(tf.ones([2, 3]))
    assert [weight.op.name for weight in holder.trainable_weights] == ["gain", "norm/beta"]
    assert (holder.name, len(holder.weights), len(holder.updates), len(holder.losses)) == ("holder", 4, 2, 1)
    holder.trainable = False
    assert (holder.trainable_weights, holder.updates, len(holder.non_trainable_weights)) == ([], [], 4)


def test_gdn_takes_channels_first():
    images = np.random.default_rng(0).normal(size=(2, 3, 4, 5)).astype(np.float32)
    normalized = tf.contrib.layers.gdn(images, data_format="channels_first")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        np.testing.assert_allclose(sess.run(normalized), images / np.sqrt(1 + 0.1 * images**2), rtol=1e-5)
