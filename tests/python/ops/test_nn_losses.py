import numpy as np
import pytest
from scipy import special

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, fixed, integers, normal, uniform, values


def dense_loss(scores, logits, axis=-1):
    # The gradient in the logits holds for labels that sum to one, so finite differences must not leave those.
    return tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(scores, axis), logits, axis)


def dense_reference(scores, logits, axis=-1):
    return -np.sum(special.softmax(scores, axis) * special.log_softmax(logits, axis), axis)


def sparse_loss(labels, logits):
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)


def sparse_reference(labels, logits):
    return -np.take_along_axis(special.log_softmax(logits, -1), labels[..., None], -1)[..., 0]


def sigmoid_reference(labels, logits, weight=1):
    return weight * labels * np.logaddexp(0, -logits) + (1 - labels) * np.logaddexp(0, logits)


def poisson_reference(counts, log_rates):
    stirling = counts * np.log(counts) - counts + np.log(2 * np.pi * counts) / 2
    return np.exp(log_rates) - log_rates * counts + np.where(counts <= 1, 0, stirling)


LABELS_AND_LOGITS = [(uniform(0, 1, 3, 7), normal(3, 7)), (values([0, 1, 1, 0.5]), values([-900, 900, -900, 0]))]

test_losses = check_rows(
    [
        OpCase(
            dense_loss,
            dense_reference,
            samples=[
                (normal(3, 17), normal(3, 17)),
                (normal(4), normal(4)),
                (normal(2, 3, 4), normal(2, 3, 4)),
                (normal(0, 4), normal(0, 4)),
                (normal(1, 4), normal(3, 4)),
            ],
            rejects=[Rejects((normal(2, 3), normal(2, 4)), ValueError, r"\[2, 3\]")],
        ),
        OpCase(
            lambda scores, logits: dense_loss(scores, logits, 1),
            lambda scores, logits: dense_reference(scores, logits, 1),
            samples=[(normal(2, 3, 4), normal(2, 3, 4))],
            name="dense loss on another axis",
        ),
        OpCase(
            sparse_loss,
            sparse_reference,
            samples=[
                (integers(0, 17, 3), normal(3, 17)),
                (integers(0, 4, 2, 3, dtype=np.int64), normal(2, 3, 4)),
                (integers(0, 4), normal(4)),
                (integers(0, 4, 0), normal(0, 4)),
            ],
            rejects=[
                Rejects((fixed(np.int32([0, 3])), normal(2, 3)), tf.errors.InvalidArgumentError, r"labels\[1\] is 3"),
                Rejects((fixed(np.int64([-1])), normal(1, 3)), tf.errors.InvalidArgumentError, r"is -1.*\[0, 3\)"),
                Rejects((fixed(np.int64([2**32])), normal(1, 3)), tf.errors.InvalidArgumentError, "is 4294967296"),
                Rejects((integers(0, 2, 3, 2), normal(2, 3, 4)), ValueError, "shape"),
                Rejects((integers(0, 1, 2), normal(2, 0)), ValueError, "at least one class"),
            ],
        ),
        OpCase(
            lambda labels, logits: tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits),
            sigmoid_reference,
            samples=LABELS_AND_LOGITS,
            rejects=[Rejects((normal(3), normal(3, 1)), ValueError, "same shape", at_run_time=False)],
            name="sigmoid loss",
        ),
        OpCase(
            lambda labels, logits: tf.nn.weighted_cross_entropy_with_logits(labels, logits, 3),
            lambda labels, logits: sigmoid_reference(labels, logits, 3),
            samples=LABELS_AND_LOGITS,
            name="weighted loss",
        ),
        OpCase(
            lambda counts, log_rates: tf.nn.log_poisson_loss(counts, log_rates, compute_full_loss=True),
            poisson_reference,
            samples=[(uniform(0.2, 4, 9), normal(9))],
            name="log_poisson_loss",
        ),
        OpCase(tf.nn.l2_loss, lambda x: np.sum(x * x) / x.dtype.type(2), samples=[normal(), normal(3, 7), normal(0)]),
    ]
)


def test_only_the_second_version_trains_the_labels():
    labels, logits = tf.constant([[0.25, 0.75]]), tf.constant([[1.0, 2.0]])
    assert tf.gradients(tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits), labels) == [None]
    slope = tf.gradients(tf.nn.softmax_cross_entropy_with_logits_v2(labels, logits), labels)[0]
    with tf.Session() as session:
        np.testing.assert_allclose(session.run(slope), -special.log_softmax([[1, 2]], -1), rtol=1e-6)


def test_a_masked_class_costs_nothing():
    with tf.Session() as session:
        assert session.run(sparse_loss([0], [[1.0, -np.inf]])) == [0]


def test_a_confident_right_answer_keeps_its_tiny_loss():
    with tf.Session() as session:
        loss = session.run(tf.nn.sigmoid_cross_entropy_with_logits(labels=1.0, logits=30.0))
    assert loss == pytest.approx(np.exp(-30), rel=1e-5, abs=0)


def test_a_bad_label_changes_no_variable():
    logits, label = tf.Variable([[1.0, 2.0]]), tf.placeholder(tf.int32, [1])
    step = tf.train.AdamOptimizer().minimize(sparse_loss(label, logits))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        before = session.run(tf.global_variables())
        with pytest.raises(tf.errors.InvalidArgumentError, match="outside the valid range"):
            session.run(step, {label: [2]})
        np.testing.assert_equal(session.run(tf.global_variables()), before)


@pytest.mark.parametrize("kind", ["softmax", "sparse_softmax", "sigmoid"])
def test_positional_arguments_are_refused(kind):
    with pytest.raises(ValueError, match="named arguments"):
        getattr(tf.nn, f"{kind}_cross_entropy_with_logits")([[1.0]], [[1.0]])
