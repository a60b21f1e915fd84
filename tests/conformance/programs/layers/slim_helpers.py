"""slim's small layers, arg_scope, variable functions, initializers, regularizers and training steps."""

import functools

import numpy as np
import tensorflow as tf
import tensorflow.contrib.slim as slim
from _describe import describe, numbers
from tensorflow.contrib import layers
from tensorflow.contrib.framework.python.ops import add_arg_scope, arg_scope
from tensorflow.contrib.layers.python.layers import initializers, utils

import probe

ENDS = {"outputs_collections": "end_points"}
IDS = [[1, 3, 1], [0, 1, 4]]
for title, build in [
    ("fully_connected", lambda x: slim.fully_connected(slim.fully_connected(x, 3, **ENDS), 2, None, **ENDS)),
    (
        "regularized",
        lambda x: layers.linear(
            x,
            2,
            weights_regularizer=slim.l1_l2_regularizer(0.1, 0.2),
            biases_regularizer=slim.l1_regularizer(0.0),
            variables_collections={"biases": ["mine"]},
        ),
    ),
    (
        "normalized",
        lambda x: slim.fully_connected(x, 2, normalizer_fn=slim.layer_norm, normalizer_params={"scale": False}),
    ),
    ("foreign normalizer", lambda x: slim.fully_connected(x, 2, normalizer_fn=tf.layers.batch_normalization)),
    ("shared", lambda x: slim.relu(x, 2, scope="a") + slim.relu(x, 2, scope="a", reuse=True)),
    ("stack", lambda x: slim.stack(x, slim.fully_connected, [3, 2])),
    ("repeat", lambda x: slim.repeat(x, 2, functools.partial(slim.fully_connected, num_outputs=2))),
    ("bias_add", lambda x: layers.bias_add(x, tf.tanh, regularizer=slim.l2_regularizer(0.5), **ENDS)),
    ("dropout", lambda x: slim.dropout(x, 0.7, seed=2, **ENDS)),
    ("idle dropout", lambda x: slim.dropout(x, is_training=False)),
    ("flatten", lambda x: slim.flatten(x, **ENDS)),
    ("softmax", slim.softmax),
    ("unit_norm", lambda x: layers.unit_norm(x, 1)),
    ("maxout", lambda x: layers.maxout(x, 2)),
    ("one_hot_encoding", lambda x: slim.one_hot_encoding(tf.constant([2, 0]), 3, 0.9, 0.05, **ENDS)),
    (
        "embed_sequence",
        lambda x: layers.embed_sequence(IDS, 5, 2, scope="e") + layers.embed_sequence(IDS, scope="e", reuse=True),
    ),
    ("unique embed_sequence", lambda x: layers.embed_sequence(IDS, 5, 2, unique=True)),
    ("apply_regularization", lambda x: layers.apply_regularization(slim.l2_regularizer(0.1), [x, 2 * x])),
]:
    describe(title, build, [2, 3, 4])

ones = tf.ones([2, 3])
probe.value(
    "output names", [y.name for y in (slim.softmax(ones, "Predictions"), slim.flatten(ones), slim.relu(ones, 2))]
)
probe.raises("integer scale", lambda: slim.l2_regularizer(1))
probe.raises("negative scale", lambda: slim.l1_regularizer(-1.0))
with tf.Session() as sess:
    probe.value(
        "initializers",
        sess.run(
            [
                make([2, 2, 3])
                for make in (
                    initializers.xavier_initializer(seed=1),
                    layers.xavier_initializer_conv2d(False, 2),
                    slim.variance_scaling_initializer(seed=3),
                    slim.variance_scaling_initializer(1.5, "FAN_OUT", True, 4),
                )
            ]
        ),
    )


@add_arg_scope
def pair(a=0, b=0):
    return [a, b]


with arg_scope([pair], a=1, b=2) as outer:
    with slim.arg_scope([pair], b=3):
        probe.value("nested scopes", [pair(), pair(a=5)])
        with arg_scope(outer):
            probe.value("scope entered again", pair())
probe.value("outside", [pair(), pair.__name__, slim.has_arg_scope(pair), slim.has_arg_scope(len)])
probe.raises("undecorated", lambda: arg_scope([len], a=1).__enter__())
probe.raises("no list", lambda: arg_scope(pair, a=1).__enter__())
probe.raises("scope with arguments", lambda: arg_scope(outer, a=1).__enter__())

tf.reset_default_graph()
with tf.variable_scope("net") as net, arg_scope([slim.model_variable], regularizer=slim.l2_regularizer(0.1)):
    slim.model_variable("weights", [2, 3])
    slim.variable("more_weights", [2], trainable=False)
    slim.local_variable(0, name="seen")
slim.add_model_variable(slim.variable("weights", [1]))
probe.value(
    "found",
    [
        [v.name for v in group]
        for group in (
            slim.get_variables(net),
            slim.get_model_variables(),
            slim.get_trainable_variables("net"),
            slim.get_local_variables(),
            slim.get_variables_by_suffix("weights"),
            slim.get_variables_by_name("weights", "net"),
            slim.get_variables_to_restore(exclude=["net/more"]),
            slim.get_variables_to_restore(["weights"]),
            slim.filter_variables(tf.global_variables(), ["eig"], ["^w"]),
            [slim.get_unique_variable("net/weights")],
            slim.losses.get_regularization_losses(),
        )
    ],
)
probe.value("sizes", slim.model_analyzer.analyze_vars(tf.global_variables()))
utils.collect_named_outputs("ends", "first/", utils.collect_named_outputs("ends", "second", tf.ones([])))
probe.value("aliases", list(utils.convert_collection_to_dict("ends")))
with tf.Session() as sess:
    slim.assign_from_values_fn({"net/weights": np.arange(6)})(sess)
    probe.value("assigned", sess.run("net/weights:0"))


def train(title, make_step):
    with tf.Graph().as_default(), tf.Session() as sess:
        w, table = tf.Variable(numbers(3), name="w"), tf.Variable(numbers(4, 2), name="table")
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.Variable(0, trainable=False, name="updates").assign_add(1))
        step = make_step(tf.reduce_sum(w**2) + tf.reduce_sum(tf.gather(table, [1, 3]) ** 2))
        sess.run(tf.global_variables_initializer())
        losses = [sess.run(step) for _ in range(3)]
        probe.value(title, [step.name, losses, sess.run({v.name: v for v in tf.global_variables()})])


def optimize(*args, **options):
    return lambda loss: layers.optimize_loss(loss, tf.train.get_or_create_global_step(), *args, summaries=[], **options)


def create(**options):
    return lambda loss: slim.learning.create_train_op(loss, tf.train.GradientDescentOptimizer(0.1), **options)


for name in sorted(layers.OPTIMIZER_CLS_NAMES):
    train(name, optimize(0.1, name))
train("clipped", optimize(0.1, tf.train.AdagradOptimizer, clip_gradients=0.5, gradient_multipliers={"w:0": 3.0}))
train("decayed", optimize(0.1, "SGD", learning_rate_decay_fn=lambda rate, step: rate / 2, update_ops=[], name="t"))
train("ready optimizer", optimize(None, lambda: tf.train.GradientDescentOptimizer(0.2), increment_global_step=False))
train("create_train_op", create())
train(
    "create_train_op with limits", create(clip_gradient_norm=0.5, gradient_multipliers={"table": 0.1}, global_step=None)
)
for title, arguments in [
    ("unknown optimizer", (0.1, "Eve")),
    ("no rate", (None, "SGD")),
    ("negative rate", (-0.1, "SGD")),
]:
    probe.raises(title, lambda: train(title, optimize(*arguments)))
probe.raises("infinite loss", lambda: train("", lambda loss: create()(loss / 0)))

tf.reset_default_graph()
still = tf.Variable(tf.zeros([20000]))
noisy = layers.optimize_loss(0 * tf.reduce_sum(still), None, 1.0, "SGD", gradient_noise_scale=0.5, summaries=[])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(noisy)
    probe.value("noise", np.array([sess.run(still).std(), abs(sess.run(still)).max()]), atol=0.02)
