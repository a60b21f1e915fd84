"""Walks and copies of graphs, and k-means."""

import numpy as np
import tensorflow as tf
import tensorflow.contrib.graph_editor as ge
from _support import numbers
from tensorflow.contrib.factorization import KMeans

import probe

graph = tf.get_default_graph()
weight, x = tf.Variable([1.0, 2.0], name="weight"), tf.constant([3.0, 4.0], name="x")
with tf.name_scope("model"):
    hidden = tf.multiply(weight, x, name="hidden")
    loss = tf.tensordot(tf.tanh(hidden / 8), x, 1, name="loss")
    other = tf.negative(tf.exp(hidden, name="exp"), name="other")
for name, found in [
    ("forward", ge.get_forward_walk_ops(hidden.op, False, within_ops_fn=lambda op: op.type != "RealDiv")),
    ("backward", ge.get_backward_walk_ops([other], stop_at_ts=[weight.value()])),
    ("between", ge.get_walks_intersection_ops([x], [other])),
    ("scope", ge.get_name_scope_ops(graph, "model/exp")),
    ("tensors", ge.filter_ts_from_regex([other.op, hidden.op], "x")),
    ("sources", ge.get_generating_ops(ge.get_tensors(graph)[-1:])),
]:
    probe.value(name, sorted(each.name for each in found))
# One unrolled step of training, which gradients pass through.
stepped = weight - 0.1 * tf.gradients(loss, weight)[0]
copies = ge.graph_replace({"loss": loss, "other": [other]}, {weight.value(): stepped}, "again")
probe.value("name", copies["other"][0].name)
probe.raises("unconnected", lambda: ge.graph_replace(hidden, {other: x}))
(clipped, _), = tf.contrib.training.clip_gradient_norms_fn(1.0)([(x, weight)])
with tf.Session() as sess:
    sess.run(weight.initializer)
    probe.value("copies", sess.run([copies, tf.gradients(copies["loss"], weight), clipped]))
probe.value("constant", tf.contrib.util.constant_value(x))

POINTS = 0.1 * numbers(9, 2) + np.float32([[1, 0], [0, 3], [-2, -2]] * 3)
for start, metric, by_batch in [
    (numbers(3, 2, seed=1), "squared_euclidean", False),
    (lambda inputs, count: inputs[0][:count], "cosine", False),
    ("kmeans_plus_plus", "squared_euclidean", False),
    ("random", "cosine", True),
]:
    with tf.Graph().as_default(), tf.Session() as sess:
        *results, is_ready, initialize, step = KMeans(tf.constant(POINTS), 3, start, metric, by_batch).training_graph()
        sess.run(tf.global_variables_initializer())
        for op in (initialize, step, step):
            sess.run(op)
        distances, nearest, scores = sess.run(results)
        probe.value("variables", [[v.name for v in tf.global_variables()], sess.run(is_ready), distances[0].shape])
        if not isinstance(start, str):
            probe.value(metric, [distances, nearest, scores], atol=1e-4)
        elif start == "kmeans_plus_plus":
            assert scores[0].max() < 0.1
