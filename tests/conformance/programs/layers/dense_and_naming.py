"""Dense, Dropout and Flatten, and how tf.layers names, shares and lists variables."""

import copy

import numpy as np
import tensorflow as tf
from _describe import describe, refuses
from tensorflow.python.layers import base, core

import probe

layers = tf.layers


class Block(base.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.parts = [core.Dense(3, kernel_regularizer=tf.nn.l2_loss), layers.Dense(2, name="last")]

    def build(self, shape):
        self.gain = self.add_variable("gain", [shape[-1]], regularizer=tf.nn.l2_loss)
        self.calls = self.add_weight("calls", [], initializer=tf.zeros_initializer(), trainable=False)

    def call(self, x):
        self.add_update(tf.assign_add(self.calls, 1.0))
        return self.parts[1](self.parts[0](x * self.gain)) + tf.get_variable("loose", [2])


def twice(layer):
    return lambda x: layer(x) + layer(x)


def in_scope(name, build, **options):
    def scoped(x):
        with tf.variable_scope(name, **options):
            return build(x)

    return scoped


def two_layers(x):
    return layers.dense(layers.dense(x, 3), 3)


def in_tower(x):
    with tf.name_scope("tower"):
        return layers.dense(x, 2, kernel_regularizer=tf.nn.l2_loss)


for title, build in [
    ("plain", lambda x: layers.dense(x, 2)),
    ("options", lambda x: layers.dense(x, 2, tf.tanh, use_bias=False, trainable=False, kernel_initializer="ones")),
    ("regularizers", lambda x: layers.dense(x, 2, "relu", kernel_regularizer=tf.nn.l2_loss, bias_regularizer="l1")),
    ("activity", lambda x: layers.dense(x, 2, activity_regularizer=tf.nn.l2_loss)),
    ("numbered", lambda x: layers.dense(two_layers(x), 1)),
    (
        "reused by name",
        lambda x: (
            layers.dense(x, 2, name="a", kernel_regularizer=tf.nn.l2_loss)
            + layers.dense(x, 2, name="a", reuse=True, kernel_regularizer=tf.nn.l2_loss)
        ),
    ),
    ("reused without a name", lambda x: layers.dense(x, 2) + layers.dense(x, 2, reuse=True)),
    ("reused by scope", lambda x: in_scope("s", two_layers)(x) + in_scope("s", two_layers, reuse=True)(x)),
    ("auto reuse", twice(in_scope("s", two_layers, reuse=tf.AUTO_REUSE))),
    ("scope's defaults", in_scope("s", two_layers, regularizer=tf.nn.l2_loss)),
    ("name scope", in_tower),
    ("object called twice", lambda x: twice(layers.Dense(2))(x)),
    ("objects of one name", lambda x: layers.Dense(2, name="a")(x) + layers.Dense(2, name="a")(x)),
    ("scope given to the call", lambda x: layers.Dense(2)(x, scope="chosen")),
    ("template", lambda x: twice(tf.make_template("t", two_layers))(x)),
    ("subclass", lambda x: Block()(x)),
    ("idle dropout", lambda x: layers.dropout(x, 0.5)),
    ("dropout", lambda x: layers.dropout(x, 0.4, seed=3, training=True)),
    ("dropout by rows", lambda x: layers.dropout(x, 0.4, [4, 1], 3, tf.placeholder_with_default(True, []))),
]:
    describe(title, build, [4, 3])
describe("three dimensions", lambda x: layers.dense(x, 2), [2, 4, 3])
describe("flatten", layers.flatten, [2, 4, 3])
describe("flatten channels first", lambda x: layers.flatten(x, data_format="channels_first"), [2, 4, 3])

refuses("unknown features", lambda x: layers.dense(x, 2), [2, None])
refuses("unknown rank", lambda x: layers.dense(x, 2), None)
refuses("vector", lambda x: layers.dense(x, 2), [3])
refuses("integers", lambda x: layers.dense(x, 2), [2, 3], tf.int32)
refuses("name taken", lambda x: [layers.dense(x, 2, name="a") for _ in range(2)], [2, 3])
refuses("nothing to reuse", lambda x: layers.dense(x, 2, name="a", reuse=True), [2, 3])
refuses("unknown activation", lambda x: layers.dense(x, 2, "rely"), [2, 3])
refuses("unknown keyword", lambda x: layers.Dense(2, colour=1), [2, 3])

block = Block()
output = block(np.ones([2, 3], np.float32))
probe.value("listed", [[v.name for v in group] for group in (block.trainable_weights, block.non_trainable_weights)])
probe.value("attributes", [block.name, block.scope_name, block.dtype, block.built, len(block.losses), output.name])
first = block.parts[0]
probe.raises("other features", lambda: first(tf.ones([2, 4])))
probe.value("sizes", [int(first.count_params()), first.compute_output_shape([None, 7, 3]).as_list()])
probe.value("default names", [make().name for make in (Block, layers.Flatten, layers.Dropout, layers.Flatten)])
unbuilt = layers.Dense(2)
twin = copy.deepcopy(unbuilt)
probe.value("copies", [[layer(output).name, layer.kernel.name] for layer in (unbuilt, twin)])
