"""Arithmetic on constants and full shapes gives static extents. Arithmetic on a partly known shape does not."""

import tensorflow as tf

import probe

rows = tf.placeholder(tf.float32, [None, 6])
anything = tf.placeholder(tf.float32)
partial, full = tf.shape(rows), tf.shape(tf.placeholder(tf.float32, [4, 6]))
axis = tf.placeholder(tf.int32, [])

shapes = {
    "full": [full[1] * 2, full[1] - 2, full[1] // 4, full[0] % 3, tf.maximum(full[0], 5), tf.reduce_prod(full)],
    "whole vector": full * 2,
    "through floats": [tf.cast(full[0] / 2, tf.int32), tf.to_int32(tf.constant(5.0) * 0.5)],
    "partial": [partial[1] * 2, tf.reduce_prod(partial[1:])],
    "mixed": [partial[0], full[1] * 2],
}
for title, shape in sorted(shapes.items()):
    probe.value(title, tf.reshape(anything, shape).shape.as_list())

results = {
    "range": tf.range(full[1] * 2),
    "float range": tf.range(0.0, 1.05, 0.35),
    "axes from the rank": tf.reduce_sum(rows, tf.range(1, tf.rank(rows))),
    "all of an unknown rank": tf.reduce_sum(anything),
    "fed axis": tf.reduce_sum(rows, axis),
    "fed axis, kept": tf.reduce_sum(rows, axis, keepdims=True),
    "argmax over a fed axis": tf.argmax(rows, axis),
    "gradient of a sum": tf.gradients(tf.reduce_sum(rows, 1), rows)[0],
    "gradient of a mean": tf.gradients(tf.reduce_mean(rows), rows)[0],
    "tensordot": tf.tensordot(tf.expand_dims(rows, 1), tf.ones([6, 2]), 1),
    "einsum": tf.einsum("ij,jkl->ikl", rows, tf.ones([6, 2, 3])),
    "confusion matrix": tf.confusion_matrix([1], [2]),
}
for title, result in sorted(results.items()):
    probe.value(title, str(result.shape))
