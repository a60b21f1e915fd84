"""tf.contrib.metrics over two weighted batches."""

import numpy as np
import tensorflow as tf
from _support import numbers

import probe

metrics = tf.contrib.metrics
scores, weights, table = (tf.placeholder(tf.float32, shape) for shape in ([12], [12], [12, 4]))
truth, guess = table[:, 0] > 0, scores > 0.5
classes, top = tf.argmax(table[:, 1:] * scores[:, None] % 0.1, 1), tf.nn.top_k(table, 2).indices
OUTCOMES = "true_positives false_positives true_negatives false_negatives "
RATES = "precision recall false_positive_rate false_negative_rate"
ARGUMENTS = {
    "count": [scores],
    "cohen_kappa": [classes, tf.argmax(table, 1), 4],
    "f1_score": [truth, scores],
    "precision_at_recall": [truth, scores, 0.6],
    "recall_at_precision": [truth, scores, 0.55],
    "sparse_recall_at_top_k": [classes, top],
    "streaming_dynamic_auc": [tf.to_int64(truth), tf.round(scores * 5)],
}
for stems, arguments in [
    (OUTCOMES + RATES + " accuracy", [guess, truth]),
    (" ".join(stem + "_at_thresholds" for stem in (OUTCOMES + RATES).split()), [scores, truth, [0.3, 0.6]]),
    ("covariance pearson_correlation mean_absolute_error mean_squared_error", [scores, table[:, 1]]),
    ("root_mean_squared_error", [scores, table[:, 1]]),
    ("mean_relative_error", [scores, table[:, 1], scores]),
    ("auc", [scores, truth]),
    ("sensitivity_at_specificity specificity_at_sensitivity", [scores, truth, 0.4]),
    ("percentage_less", [scores, 0.3]),
    ("recall_at_k sparse_recall_at_k sparse_precision_at_k sparse_average_precision_at_k", [table, classes, 2]),
    ("sparse_precision_at_top_k", [top, classes]),
    ("sparse_average_precision_at_top_k", [tf.to_int64(top), classes]),
]:
    ARGUMENTS.update({"streaming_" + stem: arguments for stem in stems.split()})
pairs = {name: getattr(metrics, name)(*arguments, weights=weights) for name, arguments in ARGUMENTS.items()}
pairs.update(
    cosine=metrics.streaming_mean_cosine_distance(table, table[::-1], 1),
    concat=metrics.streaming_concat(table[:2], 1, max_size=6),
    equal=metrics.precision_recall_at_equal_thresholds(truth, scores, weights, 4),
    exact=metrics.streaming_dynamic_auc(tf.to_int64(truth), scores, "PR"),
    strict=metrics.recall_at_precision(truth, scores, 0.6, strict_mode=True),
    **{curve: metrics.streaming_curve_points(truth, scores, weights, 4, curve=curve) for curve in ("ROC", "PR")}
)
values, updates = metrics.aggregate_metric_map(pairs)
with tf.Session() as sess:
    sess.run(tf.local_variables_initializer())
    for seed in (1, 4):
        feeds = {scores: abs(numbers(12, seed=seed)), table: numbers(12, 4, seed=seed + 1)}
        feeds[weights] = np.arange(12) % 3 + 1
        updated = sess.run(updates, feeds)
    for name, value in sorted(sess.run(values, feeds).items()):
        probe.value(name, [value, updated[name]])
    probe.value("confusion", sess.run(metrics.confusion_matrix([0, 1], [1, 1], 3, tf.float32)))
