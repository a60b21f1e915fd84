"""Morphology, sufficient statistics and the second form of the CTC loss."""
import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(0)
sess = tf.Session()


def normal(*shape):
    return tf.constant(rng.randn(*shape), tf.float32)


def report(name, result, sources):
    probe.value(name + ": shape", result.shape.as_list())
    probe.value(name, sess.run([result] + tf.gradients(tf.sin(result), sources)), atol=1e-4)


images, kernel = normal(1, 5, 4, 2), normal(3, 2, 2)
for function in (tf.nn.dilation2d, tf.nn.erosion2d):
    for padding, strides, rates in [("SAME", [1, 2, 1, 1], [1, 1, 2, 1]), ("VALID", [1, 1, 2, 1], [1, 2, 1, 1])]:
        report(function.__name__[:7] + padding, function(images, kernel, strides, rates, padding), [images, kernel])
flat = tf.placeholder_with_default(np.ones([1, 3, 4, 1], np.float32), [None, None, None, 1])
report("ties", tf.nn.dilation2d(flat, tf.zeros([2, 3, 1]), [1, 2, 2, 1], [1] * 4, "SAME"), [flat])
probe.raises("other channels", lambda: tf.nn.dilation2d(images, normal(2, 2, 3), [1] * 4, [1] * 4, "SAME"))
probe.raises("large filter", lambda: tf.nn.dilation2d(images, normal(7, 2, 2), [1] * 4, [1] * 4, "VALID"))

for shift in (None, 0.5):
    statistics = tf.nn.sufficient_statistics(images, [0, 1], shift, keep_dims=shift is None)
    probe.value("statistics %s" % shift, sess.run([statistics[:3], tf.nn.normalize_moments(*statistics)]))

logits = normal(5, 2, 4)
for blank, labels in [(None, [[1, 1, 3], [2, 0, 0]]), (2, [[0, 3, 1], [3, 0, 0]]), (-1, [[0, 2, 1], [1, 0, 0]])]:
    loss = tf.nn.ctc_loss_v2(tf.constant(labels), logits, [3, 1], [5, 5], blank_index=blank)
    report("padded labels, blank %s" % blank, tf.reshape(loss, [2]), [logits])
sparse = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [0, 3, 2], [2, 2])
batch_major = tf.transpose(logits, [1, 0, 2])
report("sparse labels", tf.nn.ctc_loss_v2(sparse, batch_major, None, [5, 4], False, blank_index=1), [logits])
probe.raises("no blank", lambda: tf.nn.ctc_loss_v2(sparse, logits, None, [5, 4]))
probe.value("collapsed", sess.run(tf.nn.collapse_repeated([[1, 1, 2, 2, 1], [3, 3, 0, 4, 0]], [5, 3])))
probe.value("unique", sess.run(tf.nn.ctc_unique_labels([[3, 4, 4, 3], [1, 0, 2, 0]])))

layers, framework = tf.contrib.layers, tf.contrib.framework
report("scaled gradient", layers.scale_gradient(images, 0.25), [images])
table = normal(4, 2)
report("unique lookup", layers.embedding_lookup_unique(table, [[3, 1], [3, 3]]) + 0 * table[0], [table])
ids = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], np.int64([0, 3, -1]), [3, 2])
probe.value("safe lookup", sess.run(layers.safe_embedding_lookup_sparse([table], ids)))
report("sum of several", framework.reduce_sum_n([table, table * table]), [table])
report("sparse_matmul", tf.sparse_matmul(table, table, transpose_a=True, a_is_sparse=True), [table])
rows = tf.sparse_mask(tf.IndexedSlices(table, tf.constant([7, 2, 5, 9]), tf.constant([10, 2])), [2, 9])
probe.value("masked rows", sess.run([rows.indices, rows.values]))
