"""tf.losses and tf.contrib.losses under each kind of weight and reduction."""

import numpy as np
import tensorflow as tf
from _describe import numbers

import probe

losses, old = tf.losses, tf.contrib.losses
scores, chances = 2 * numbers(4, 3), abs(numbers(4, 3)) * 0.9
classes = np.array([2, 0, 1, 1])
one_hot = np.eye(3, dtype=np.float32)[classes]
by_row = np.array([1, 0, 2, 0.5], np.float32)
sess = tf.Session()


def shapeless(value):
    return tf.placeholder_with_default(value, None)


for title, loss, weights in [
    ("absolute_difference", lambda **k: losses.absolute_difference(one_hot, scores, **k), by_row[:, None]),
    ("mean_squared_error", lambda **k: losses.mean_squared_error(one_hot, scores, **k), chances),
    ("cosine_distance", lambda **k: losses.cosine_distance(one_hot, chances, 1, **k), by_row[:, None]),
    ("hinge_loss", lambda **k: losses.hinge_loss(one_hot, scores, **k), one_hot[:1]),
    ("huber_loss", lambda **k: losses.huber_loss(one_hot, scores, delta=0.7, **k), 0.0),
    ("log_loss", lambda **k: losses.log_loss(one_hot, chances, **k), 3),
    ("sigmoid", lambda **k: losses.sigmoid_cross_entropy(one_hot, scores, label_smoothing=0.2, **k), one_hot),
    ("softmax", lambda **k: losses.softmax_cross_entropy(one_hot, scores, label_smoothing=0.2, **k), by_row),
    ("sparse", lambda **k: losses.sparse_softmax_cross_entropy(classes[:, None], scores, **k), by_row[:, None]),
    (
        "shapeless",
        lambda **k: losses.sparse_softmax_cross_entropy(shapeless(classes[:, None]), scores, **k),
        shapeless(by_row),
    ),
    ("float64", lambda **k: losses.compute_weighted_loss(scores.astype(np.float64), **k), 2.0),
    ("empty", lambda **k: losses.compute_weighted_loss(scores[:0], **k), 1.0),
]:
    weighted = [loss(weights=weights, reduction=reduction) for reduction in losses.Reduction.all()[:5]]
    probe.value(title, sess.run([loss()] + weighted))
probe.value(
    "pairwise", sess.run([losses.mean_pairwise_squared_error(one_hot, scores, w) for w in (1.0, by_row[:, None])])
)

logits, truth = tf.constant(scores), tf.constant(one_hot)
probe.value(
    "contrib",
    sess.run(
        [
            old.absolute_difference(logits, truth, by_row),
            old.mean_squared_error(logits, truth, by_row[:, None]),
            old.log_loss(tf.constant(chances), truth, 2.0),
            old.cosine_distance(logits, truth, 1),
            old.hinge_loss(logits, truth),
            old.sigmoid_cross_entropy(logits, truth, chances, 0.1),
            old.softmax_cross_entropy(logits, truth, by_row, 0.1),
            old.sparse_softmax_cross_entropy(logits, classes, by_row),
        ]
    ),
)
probe.value("labels get no gradient", tf.gradients(losses.softmax_cross_entropy(truth, logits), truth))

probe.raises("shapes differ", lambda: losses.mean_squared_error(one_hot[:, :1], scores))
probe.raises("weights of lower rank", lambda: losses.mean_squared_error(one_hot, scores, by_row[:3]))
probe.raises("weights too wide", lambda: losses.compute_weighted_loss(scores[:, :1], scores))
probe.raises("fed weights of lower rank", lambda: sess.run(losses.compute_weighted_loss(scores, shapeless(by_row[:3]))))
probe.raises("no labels", lambda: losses.log_loss(None, scores))
probe.raises("unknown reduction", lambda: losses.log_loss(one_hot, scores, reduction="mean"))

with tf.Graph().as_default(), tf.Session() as sess:
    probe.value("no regularization", sess.run(losses.get_regularization_loss()))
    probe.raises("no losses", losses.get_total_loss)
    losses.mean_squared_error(one_hot, scores)
    losses.hinge_loss(one_hot, scores, loss_collection=None)
    losses.softmax_cross_entropy(one_hot, scores, scope="head")
    losses.add_loss(tf.constant(2.0, name="extra"))
    tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, tf.constant(0.25))
    probe.value("collected", [loss.name for loss in losses.get_losses() + [losses.get_total_loss()]])
    probe.value("totals", sess.run([losses.get_total_loss(), losses.get_total_loss(False), losses.get_losses("head")]))
