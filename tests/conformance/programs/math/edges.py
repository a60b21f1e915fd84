"""Values and gradients at zeros, ties and poles, where a formula alone does not settle the answer."""

import tensorflow as tf

import probe

nan, inf = float("nan"), float("inf")
sess = tf.Session()


def gradients(function, *points, incoming=1.0):
    inputs = [tf.constant(point, tf.float32) for point in points]
    y = function(*inputs)
    return sess.run(tf.gradients(y, inputs, tf.ones_like(y) * incoming))


for function in (tf.sqrt, tf.rsqrt, tf.reciprocal, tf.log):
    probe.value(f"nothing flows into {function.__name__}", gradients(function, [0], incoming=0.0))
probe.value("pow", gradients(tf.pow, [0, -2, 0, 0], [2, 2, 0, 0.5]))
probe.value("maximum", gradients(tf.maximum, [1, nan, 1], [1, 1, nan]))
probe.value("minimum", gradients(tf.minimum, [1, nan, 1], [1, 1, nan]))
probe.value("xlogy", gradients(tf.math.xlogy, [0, 0, 2], [0, 3, 3]))
probe.value("div_no_nan", gradients(tf.div_no_nan, [1], [0]))
probe.value("tied minimum", gradients(lambda x: tf.reduce_min(x, 1), [[1, 1, 2], [3, 2, 4]]))
probe.value("product with zeros", gradients(lambda x: tf.reduce_prod(x, 1), [[0, 2, 3], [0, 0, 3]]))
probe.value("norm of zero", gradients(tf.norm, [0, 0]))

scores = [[1.0, 1, 0], [nan, 1, 0], [inf, 1, 0], [1, 2, 3]]
results = {
    "integer means": [tf.reduce_mean(tf.zeros([0], tf.int32)), tf.reduce_mean(tf.constant([200, 200], tf.uint8))],
    "repeated axis": tf.reduce_sum([[1, 2]], [0, 0]),
    "logsumexp": tf.reduce_logsumexp([[-inf, -inf], [inf, 1]], 1),
    "rounding builds up in a range": tf.range(0, 1000, 0.1)[-1],
    "ties": [tf.argsort([1, 3, 1, 3]), tf.argsort([1, 3, 1, 3], direction="DESCENDING")],
    "in_top_k": tf.nn.in_top_k(scores, [1, 1, 0, 5], 1),
    "bincount": tf.bincount([1, 5], maxlength=3),
    "weighted confusion": tf.confusion_matrix([[0], [1]], [1, 1], weights=[2, 3]),
    "strings": [tf.count_nonzero(["", "a"]), tf.constant(["a", "b"]) + "c", tf.equal(["a", "b"], "b")],
    "long shifts": tf.bitwise.left_shift(tf.constant([1, 1], tf.int8), [-1, 20]),
    "zeta": tf.zeta([1.0, 0.5, 2, 2], [1.0, 1, 0, -1.5]),
}
for title, result in sorted(sess.run(results).items()):
    probe.value(title, result)
probe.raises("class out of range", lambda: sess.run(tf.confusion_matrix([3], [1], 2)))
probe.raises("realdiv of integers", lambda: sess.run(tf.realdiv(7, 2)))
