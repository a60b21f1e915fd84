"""Losses that do not say what their authors meant."""

import numpy as np
import pytest

import graphmill
import graphmill.v1 as tf
from trap_cases import descend, one_warning, run, silence

pytestmark = pytest.mark.usefixtures("both_kinds")


def energy(x):
    return np.sum(x**2)


TERMS = {
    "added": lambda base, term: base + term,
    "weighted": lambda base, term: tf.reduce_mean(base + 0.1 * tf.sqrt(term)) / 2,
    "listed": lambda base, term: tf.add_n([base, tf.reshape(term, [])]),
    "in a branch": lambda base, term: tf.cond(base > 0, lambda: base - term, lambda: base),
}


@pytest.mark.parametrize("join", TERMS.values(), ids=TERMS)
def test_a_py_func_term_warns(join):
    output = tf.Variable([1.0, 2.0]) * 3
    penalty = tf.py_func(energy, [output], tf.float32)  # here
    with one_warning("penalty = graphmill.numpy_function(energy, [output], tf.float32, "):
        descend(join(tf.reduce_sum(output), penalty))


def test_a_py_func_term_in_map_fn_warns():
    output = tf.Variable([1.0, 2.0]) * 3
    penalties = tf.map_fn(lambda x: tf.py_func(energy, [x], tf.float32), output)  # here
    with one_warning("numpy_function"):
        descend(tf.reduce_sum(output + penalties))


def test_py_funcs_that_are_meant_to_be_constant_are_left_alone():
    w, other = tf.Variable([1.0, 2.0]), tf.Variable(1.0)
    base = tf.reduce_sum(w * 3)

    def call(x):
        return tf.py_func(energy, [x], tf.float32)

    @tf.custom_gradient
    def with_gradient(x):
        return call(x), lambda dy: 2 * dy * x

    with tf.control_dependencies([call(base)]):
        logged = tf.identity(base)
    with tf.get_default_graph().gradient_override_map({"PyFunc": "Identity"}):
        overridden = call(base)
    losses = [
        logged,
        base + 0.0 * call(w),
        base + tf.stop_gradient(call(w) - base),
        base + call(tf.stop_gradient(w)),
        base + call(tf.ones([2])),
        base + call(other),
        base * call(w),
        tf.square(base - call(w)),
        base + with_gradient(w * 1),
        base + overridden,
        base + graphmill.numpy_function(energy, [w], tf.float32, shape=[], grad="numeric"),
    ]
    for loss in losses:
        with silence():
            descend(loss, var_list=[w])


def regression(rows, target_shape):
    x, y = tf.placeholder(tf.float32, [rows, 3]), tf.placeholder(tf.float32, target_shape)
    return tf.layers.dense(x, 1), y, {x: np.ones((8, 3)), y: np.ones(8)}


MISTAKES = {
    "squares": lambda p, y: tf.reduce_mean(tf.square(p - y)),  # here
    "squared_difference": lambda p, y: tf.reduce_sum(tf.squared_difference(y, p)),  # here
    "not reduced": lambda p, y: tf.square(p - y),  # here
    "l2_loss": lambda p, y: tf.nn.l2_loss(y - p),  # here
    "a target": lambda p, y: tf.reduce_mean(tf.square(tf.stop_gradient(y + 0.9 * p) - p)),  # here
    "in two steps": lambda p, y: tf.reduce_mean(tf.reduce_sum(tf.abs(y / 2 - p), 1)),  # here
    "entropy": lambda p, y: -tf.reduce_mean(y * tf.log(tf.sigmoid(p)) + (1 - y) * tf.log(tf.sigmoid(-p))),  # here
}


@pytest.mark.parametrize("loss", MISTAKES.values(), ids=MISTAKES)
@pytest.mark.parametrize(("rows", "target_shape"), [(None, [None]), (None, None), (8, [8])])
def test_training_on_a_column_against_a_vector_warns(loss, rows, target_shape):
    predictions, y, feeds = regression(rows, target_shape)
    with one_warning("[8, 1]", "[8]", "[8, 8]", "tf.reshape("):
        run(descend(loss(predictions, y)), feeds, steps=2)


def test_a_vector_against_a_column_of_labels_warns_once_for_all_batch_sizes():
    x, labels = (
        tf.data.Dataset.from_tensor_slices((np.ones((5, 2)), np.ones((5, 1))))
        .batch(3)
        .make_one_shot_iterator()
        .get_next()
    )
    predictions = tf.reduce_sum(x, 1)
    with one_warning("[3, 3]"):
        run(tf.reduce_mean(tf.square(predictions - labels)), steps=2)  # here


PAIRWISE = {
    "a new axis": lambda p, y: tf.reduce_mean(tf.square(y[:, None] - p[:, 0])),
    "expand_dims": lambda p, y: tf.reduce_mean(tf.square(tf.expand_dims(p[:, 0], 1) - y)),
    "reshape": lambda p, y: tf.reduce_mean(tf.abs(tf.reshape(y, [-1, 1]) - y)),
    "with itself": lambda p, y: tf.reduce_mean(tf.square(p - tf.squeeze(p, 1))),
    "nearest": lambda p, y: tf.reduce_mean(tf.reduce_min(tf.square(p - y), 1)),
    "kernel": lambda p, y: tf.reduce_mean(tf.exp(-tf.square(p - y))),
    "masked": lambda p, y: tf.reduce_sum(tf.square(p - y) * tf.eye(8)),
    "centres": lambda p, y: tf.reduce_mean(tf.square(p - np.arange(8, dtype=np.float32))),
    "an outer product": lambda p, y: tf.reduce_mean(tf.square(p * y - tf.eye(8) @ tf.eye(8))),
    "learnt centres": lambda p, y: tf.reduce_mean(tf.square(tf.ones([8, 1]) - tf.nn.softplus(tf.Variable([0.0] * 8)))),
    "a matrix": lambda p, y: p - y,
    "one example": lambda p, y: tf.reduce_mean(tf.square(p[:1] - y[:1])),
    "columns": lambda p, y: tf.reduce_mean(tf.square(p - y[:, None])),
}


@pytest.mark.parametrize("loss", PAIRWISE.values(), ids=PAIRWISE)
def test_broadcasting_on_purpose_is_left_alone(loss):
    predictions, y, feeds = regression(None, [None])
    value = loss(predictions, y)
    with silence():
        run([value, descend(value + tf.reduce_sum(predictions)) if value.shape.ndims == 0 else value], feeds)


@pytest.mark.parametrize(
    ("activation", "loss"),
    [
        (tf.nn.softmax, tf.nn.softmax_cross_entropy_with_logits_v2),
        (tf.nn.softmax, lambda labels, logits: tf.losses.softmax_cross_entropy(labels, logits)),  # here
        (tf.sigmoid, tf.nn.sigmoid_cross_entropy_with_logits),
    ],
)
def test_probabilities_passed_as_logits_warn(activation, loss):
    scores, labels = tf.layers.dense(tf.ones([4, 2]), 3), tf.ones([4, 3])
    with silence():
        loss(labels=activation(scores), logits=tf.log(activation(scores)))
    with one_warning("logits=scores"):
        loss(labels=labels, logits=activation(scores))  # here


def test_a_softmax_over_one_unit_warns():
    logits = tf.layers.dense(tf.ones([4, 2]), 1)
    loss = tf.nn.softmax_cross_entropy_with_logits(labels=tf.ones([4, 1]), logits=logits)  # here
    with one_warning("single class", "sigmoid_cross_entropy_with_logits"):
        descend(loss)


def test_an_accuracy_over_one_unit_warns():
    probability = tf.sigmoid(tf.layers.dense(tf.ones([4, 2]), 1))
    correct = tf.equal(tf.argmax(probability, 1), 0)  # here
    with one_warning("probability > 0.5"):
        assert run(correct).all()


def test_choices_along_the_batch_are_left_alone():
    scores = tf.layers.dense(tf.ones([4, 2]), 1)
    with silence():
        run([descend(tf.nn.softmax(scores, axis=0)[0]), tf.equal(tf.argmax(scores, 0), 0)])


def test_a_mixture_of_one_component_is_left_alone():
    hidden = tf.ones([4, 2])
    with silence():
        descend(tf.nn.softmax(tf.layers.dense(hidden, 1)) * tf.square(tf.layers.dense(hidden, 1)))
