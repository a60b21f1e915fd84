"""Python's operators and the maths functions give TensorFlow's op names and dtypes, and refuse the same mixtures."""

import numpy as np
import tensorflow as tf

import probe

x = tf.placeholder(tf.float32, [2, 2], name="x")
whole = tf.placeholder(tf.int32, [2], name="whole")
small = tf.placeholder(tf.uint8, [2], name="small")
flags = tf.placeholder(tf.bool, [2], name="flags")
variable = tf.Variable([1.0, 2.0], name="variable")

groups = {
    "arithmetic": [x + 1, 1 + x, x - 1, 2 * x, np.ones(2) * x, x / 2, 2 / x, x // 2, x % 2, x**2, 2**x],
    "signs and products": [-x, abs(x), x @ x],
    "integers": [whole / 2, small / 2, whole // 2, tf.div(whole, 2), tf.truediv(1, 2), tf.round(whole)],
    "logic": [x < 1, 1 < x, x >= 1, flags & flags, flags | True, flags ^ flags, ~flags],  # noqa: SIM300
    "variables": [variable + 1, 2 * variable, x * variable, -variable, variable > 0],
    "casts": [tf.cast(x, tf.int32), tf.cast(x, tf.float32), tf.to_float(whole), tf.saturate_cast(x, tf.uint8)],
    "sums": [tf.add_n([x]), tf.add_n([x], name="only"), tf.add_n([x, x]), tf.reduce_sum(x), tf.reduce_mean(x, 0)],
    "ranges": [tf.range(3), tf.range(np.int64(3)), tf.range(0, 1, 0.5), tf.range(3, dtype=tf.float64)],
    "others": [tf.matmul(x, x), tf.tensordot(x, x, 1), tf.nn.l2_normalize(x), tf.argmax(x), tf.pow(x, 2, name="power")],
}
for title, results in sorted(groups.items()):
    probe.value(title, [f"{y.op.name} {y.dtype.name} {y.shape.as_list()}" for y in results])

probe.value("plain numbers divide as numbers", tf.divide(1, 2))
probe.raises("integer times a float", lambda: whole * 2.5)
probe.raises("two dtypes", lambda: x * whole)
probe.raises("two dtypes in a division", lambda: x / whole)
probe.raises("None", lambda: x + None)
probe.raises("and of integers", lambda: whole & whole)
probe.raises("float64 array in a product", lambda: tf.matmul(x, np.ones([2, 2])))
probe.raises("sum of nothing", lambda: tf.add_n([]))
probe.raises("both names of the axis", lambda: tf.reduce_sum(x, axis=0, reduction_indices=0))
