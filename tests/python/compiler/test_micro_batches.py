"""A large batch goes through a model a few rows at a time. The results are those of the plain, unoptimised plan."""

import os
import re
import subprocess
import sys
from random import Random

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import unoptimised_session

WIDTH = 24


def weights(*shape):
    count = len(tf.global_variables())
    return tf.Variable(np.random.default_rng(count).normal(size=shape) / np.sqrt(shape[0]))


def dense(x, width=WIDTH):
    return tf.matmul(x, weights(int(x.shape[-1]), width)) + weights(width)


def gelu(h):
    return 0.5 * h * (1 + tf.tanh(0.8 * (h + 0.04 * h**3)))


def batch_norm(h):
    mean, variance = tf.nn.moments(h, [0])
    return (h - mean) * tf.rsqrt(variance + 1e-3)


def attention(x):
    q, k, v = (tf.transpose(tf.reshape(part, [-1, 6, 2, 4]), [0, 2, 1, 3]) for part in tf.split(dense(x), 3, 1))
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(q, k, transpose_b=True)), v)
    return dense(tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 8]))


def convolutions(x):
    images = tf.nn.relu(tf.nn.conv2d(tf.reshape(x, [-1, 6, 4, 1]), weights(3, 3, 1, 4), [1] * 4, "SAME"))
    pooled = tf.nn.max_pool(images, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
    return dense(tf.reshape(tf.nn.conv2d(pooled, weights(2, 2, 4, 4), [1] * 4, "SAME"), [-1, WIDTH]))


def recurrence(x):
    kernel, bias = weights(2 * WIDTH, 2 * WIDTH), weights(2 * WIDTH)

    def cell(state, step):
        c, h = state
        i, o = tf.split(tf.matmul(tf.concat([step, h], 1), kernel) + bias, 2, 1)
        c = c * tf.sigmoid(o) + tf.tanh(i)
        return c, tf.tanh(c) + c[:, ::-1]

    return tf.reduce_sum(tf.scan(cell, tf.stack([x * (step / 7) for step in range(7)]), (x, x))[1], 0)


def state_of_other_rows(x):
    kernel = weights(WIDTH, WIDTH)
    return tf.while_loop(lambda _: True, lambda h: tf.tanh(tf.matmul(h, kernel)) + h[::-1], [x], maximum_iterations=7)


def slope_of_input(x):
    return tf.gradients(dense(tf.tanh(dense(tf.tanh(dense(x)))), 1), x)[0]


MODELS = {
    "layers": lambda x: dense(gelu(dense(tf.nn.relu(dense(x))))),
    "batch statistics": lambda x: dense(tf.nn.relu(batch_norm(dense(tf.tanh(dense(x)))))),
    "attention": attention,
    "convolutions": convolutions,
    "recurrence": recurrence,
    "state of other rows": state_of_other_rows,
    "slope of input": slope_of_input,
    "other rows": lambda x: dense(tf.tanh(dense(x))[::-1] + tf.tanh(dense(dense(x)))[:1]),
    "joined": lambda x: dense(tf.concat([dense(x), tf.pad(dense(x)[:, 3:], [[0, 0], [1, 2]])], 1)),
    "ranked": lambda x: dense(tf.cumsum(tf.sort(dense(x)), 1) + tf.cast(tf.argmax(dense(x), 1), tf.float64)[:, None]),
    "random": lambda x: dense(tf.nn.dropout(dense(tf.tanh(dense(x))), rate=0.3, seed=1)),
}


def train(session, fetches, feed):
    with session:
        session.run(tf.global_variables_initializer())
        results = [session.run(fetches, feed) for _ in range(2)]
        plan = session._engine.describe(session.graph, fetches, feed)
        return tf.nest.flatten([results, session.run(tf.global_variables())]), plan


# Micro-batches are equal for the first count of rows, and cannot be for the second, which is 6 times a prime.
@pytest.mark.parametrize(("rows", "threads"), [(6144, 0), (6 * 1031, 0), (6 * 1031, 1)])
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_training_is_unchanged(model, rows, threads):
    x = tf.placeholder(tf.float64, [None, WIDTH])
    labels = tf.placeholder(tf.int32, [None])
    logits = model(x)
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))
    with tf.control_dependencies([tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)]):
        fetches = [tf.identity(loss), logits]
    random = np.random.default_rng(0)
    feed = {x: random.normal(size=(rows, WIDTH)), labels: random.integers(WIDTH, size=rows)}

    expected, _ = train(unoptimised_session(), fetches, feed)
    actual, plan = train(tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=threads)), fetches, feed)

    assert "micro_batches" in plan
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got, wanted, rtol=1e-9, atol=1e-11)


def test_activations_never_exist_whole():
    x = tf.placeholder(tf.float64, [None, WIDTH])
    step = tf.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_mean(MODELS["layers"](x) ** 2))
    batch = np.ones((50_000, WIDTH))
    _, plan = train(tf.Session(), [step], {x: batch})
    assert sum(map(int, re.findall(r"arena (\d+) bytes", plan))) < batch.nbytes / 4


def test_a_bad_label_changes_no_weight():
    x = tf.placeholder(tf.float64, [None, WIDTH])
    labels = tf.placeholder(tf.int32, [None])
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=MODELS["layers"](x))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(losses)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        before = session.run(tf.global_variables())
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"labels\[5999\] is 99"):
            session.run(step, {x: np.ones((6000, WIDTH)), labels: [0] * 5999 + [99]})
        np.testing.assert_equal(session.run(tf.global_variables()), before)


def test_the_sums_of_many_threads_add_up():
    command = [sys.executable, "-m", "pytest", "-q", f"{__file__}::test_training_is_unchanged[layers-6186-0]"]
    subprocess.run(command, env={**os.environ, "OMP_NUM_THREADS": "7"}, check=True)


# Each takes two values of one shape. Those at the end mix rows, and so end a stage.
MOVES = (
    *3 * [lambda a, _: tf.tanh(dense(a))],
    lambda a, b: a * b + a,
    lambda a, _: 0.5 * (a + 1) * a,
    lambda a, b: tf.where(a > 0, b, -a),
    lambda a, b: a - tf.reduce_mean(b, 1, keepdims=True),
    lambda a, b: tf.concat([a[:, 5:], b[:, :5]], 1),
    lambda a, _: a[:, ::-1],
    lambda a, _: tf.reshape(tf.transpose(tf.reshape(a, [-1, 2, 4, 6]), [0, 3, 1, 2]), [-1, WIDTH]),
    lambda a, b: tf.reshape(tf.matmul(tf.reshape(a, [-1, 6, 4]), tf.reshape(b[:, :16], [-1, 4, 4])), [-1, WIDTH]) / 4,
    lambda a, b: a - tf.reduce_mean(b, 0),
    lambda a, b: a - tf.reduce_max(b, 0),
    lambda a, b: tf.matmul(a, tf.matmul(a, b, transpose_a=True)) / 1e4,
    lambda a, b: tf.concat([a[1:], b[:1]], 0),
    lambda a, _: tf.reshape(tf.transpose(a), [-1, WIDTH]),
    lambda a, b: tf.gather(a, tf.argmax(b, 1)),
)


def random_values(random, values, count):
    values = list(values)
    for _ in range(count):
        values.append(random.choice(MOVES)(random.choice(values[-2:]), random.choice(values)))
    return values


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHMILL_RANDOM_MODELS", "20"))))
def test_random_models(seed):
    random = Random(seed)
    batch = np.random.default_rng(seed).normal(size=(random.choice([2048, 2 * 1031]), WIDTH))
    x, state = tf.placeholder(tf.float64, batch.shape), tf.Variable(batch[::-1])
    kernel = weights(WIDTH, WIDTH)

    def body(a, b):
        moved = [a, b, tf.tanh(tf.matmul(a, kernel))]
        for move in random.choices(MOVES[3:], k=3):
            moved.append(tf.tanh(move(random.choice(moved), random.choice(moved))))
        return [tf.reshape(value, batch.shape) for value in (moved[-1], random.choice(moved))]

    values = random_values(random, [tf.identity(state), x], 6)
    if seed % 2:
        values += tf.while_loop(
            lambda *_: True, body, [tf.reshape(value, batch.shape) for value in values[-2:]], maximum_iterations=6
        )
    values = random_values(random, values, 4)
    loss = tf.reduce_mean(tf.tanh(values[-1]) * state)
    with tf.control_dependencies([loss, fetched := tf.identity(random.choice(values))]):
        fetches = [loss, fetched, tf.train.GradientDescentOptimizer(0.1).minimize(loss)]

    expected, _ = train(unoptimised_session(), fetches, {x: batch})
    actual, _ = train(tf.Session(), fetches, {x: batch})

    for got, wanted in zip(actual, expected):
        if wanted is not None:
            np.testing.assert_allclose(got, wanted, rtol=1e-7, atol=1e-9)
