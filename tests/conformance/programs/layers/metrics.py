"""Every metric: its variables, its value before any update, and its updates and value over two batches."""

import numpy as np
import tensorflow as tf
from _describe import numbers

import probe

m, old = tf.metrics, tf.contrib.metrics
THRESHOLDS = [0.0, 0.3, 0.8]


def batch(seed):
    random = np.random.RandomState(seed)
    return {
        "truth": random.rand(8) > 0.4,
        "guess": random.rand(8) > 0.5,
        "chance": random.rand(8).astype(np.float32),
        "label": random.randint(3, size=8),
        "choice": random.randint(3, size=8),
        "labels": random.randint(5, size=[8, 3]),
        "scores": random.rand(8, 5).astype(np.float32),
        "w": random.randint(3, size=8).astype(np.float32),
    }


class Inputs:
    def __init__(self):
        for name, value in batch(0).items():
            setattr(self, name, tf.placeholder(value.dtype, (None,) + value.shape[1:], name))


def without_zeros(labels):
    places = tf.where(labels > 0)
    return tf.SparseTensor(places, tf.gather_nd(labels, places), tf.shape(labels, out_type=tf.int64))


def report(title, make):
    with tf.Graph().as_default(), tf.Session() as sess:
        value, update = make(Inputs())
        variables = tf.get_collection(tf.GraphKeys.METRIC_VARIABLES)
        probe.value(title + ": variables", " ".join("%s %s %s" % (v.name, v.dtype.name, v.shape) for v in variables))
        sess.run(tf.local_variables_initializer())
        before = sess.run(value)
        updates = [sess.run(update, {name + ":0": fed for name, fed in batch(seed).items()}) for seed in (1, 2)]
        probe.value(title, [before, updates, sess.run(value), len(tf.get_collection("mine"))])


for name in ["true_positives", "true_negatives", "false_positives", "false_negatives", "precision", "recall"]:
    report(name, lambda x: getattr(m, name)(x.truth, x.guess, x.w, ["mine"], ["mine"]))
    report(name + "_at_thresholds", lambda x: getattr(m, name + "_at_thresholds")(x.truth, x.chance, THRESHOLDS, x.w))
for name in ["mean_absolute_error", "mean_squared_error", "root_mean_squared_error"]:
    report(name, lambda x: getattr(m, name)(x.w[:, None], x.chance, 2.0, ["mine"]))
for curve in ["ROC", "PR"]:
    for method in ["trapezoidal", "careful_interpolation", "minoring", "majoring"]:
        report(curve + " " + method, lambda x: m.auc(x.truth, x.chance, x.w, 9, curve=curve, summation_method=method))
for name in ["precision_at_k", "recall_at_k"]:
    report(name, lambda x: getattr(m, name)(x.labels, x.scores, 2, weights=x.w))
    report(name + " of one label", lambda x: getattr(m, name)(x.label, x.scores, 3, name="named"))
    report(name + " of sparse labels", lambda x: getattr(m, name)(without_zeros(x.labels), x.scores, 2))
    report(name + " of one class", lambda x: getattr(m, name)(x.labels, x.scores, 2, class_id=1))
for title, make in [
    ("mean", lambda x: m.mean(x.scores, x.w)),
    ("second mean", lambda x: [m.mean(x.w), m.mean(x.label)][1]),
    ("mean_tensor", lambda x: m.mean_tensor(tf.reshape(x.chance, [2, 4]), numbers(2, 1) ** 2)),
    ("accuracy", lambda x: m.accuracy(x.label, tf.cast(x.choice[:, None], tf.int32), x.w[:, None])),
    ("shapeless accuracy", lambda x: m.accuracy(tf.placeholder_with_default(x.label[:, None], None), x.choice)),
    ("mean_relative_error", lambda x: m.mean_relative_error(x.w, x.chance, x.w)),
    ("mean_cosine_distance", lambda x: m.mean_cosine_distance(x.scores, x.scores / 3, 1)),
    ("percentage_below", lambda x: m.percentage_below(x.chance, 0.4, x.w)),
    ("mean_iou", lambda x: m.mean_iou(x.label, x.choice, 4, x.w)),
    ("mean_per_class_accuracy", lambda x: m.mean_per_class_accuracy(x.label, x.choice, 4, x.w)),
    ("auc", lambda x: m.auc(x.label, x.chance)),
    ("auc at thresholds", lambda x: m.auc(x.truth, x.chance, thresholds=[0.7, 0.2])),
    ("sensitivity_at_specificity", lambda x: m.sensitivity_at_specificity(x.truth, x.chance, 0.6, num_thresholds=20)),
    ("specificity_at_sensitivity", lambda x: m.specificity_at_sensitivity(x.truth, x.chance, 0.6, num_thresholds=20)),
    ("precision_at_top_k", lambda x: m.precision_at_top_k(x.label, x.labels)),
    ("recall_at_top_k", lambda x: m.recall_at_top_k(x.labels, x.labels[::-1], 3)),
    ("average_precision_at_k", lambda x: m.average_precision_at_k(x.labels, x.scores, 4, x.w)),
    ("sparse average precision", lambda x: m.average_precision_at_k(without_zeros(x.labels + [1, 0, 0]), x.scores, 2)),
    ("streaming_accuracy", lambda x: old.streaming_accuracy(x.choice, x.label)),
    ("streaming_recall", lambda x: old.streaming_recall(x.guess, x.truth)),
    ("streaming_auc", lambda x: old.streaming_auc(x.chance, x.truth, curve="PR")),
]:
    report(title, make)

probe.raises("shapes differ", lambda: report("", lambda x: m.accuracy(x.labels, x.choice)))
probe.raises("unknown curve", lambda: m.auc([True], [0.5], curve="DET"))
with tf.Session() as sess:
    chance = tf.placeholder(tf.float32, [1])
    _, update = m.auc([True], chance)
    sess.run(tf.local_variables_initializer())
    probe.raises("not a probability", lambda: sess.run(update, {chance: [1.5]}))
    probe.value(
        "batch accuracy", sess.run(old.accuracy(tf.constant([1, 2, 3]), tf.constant([1, 0, 3]), numbers(3) ** 2))
    )
