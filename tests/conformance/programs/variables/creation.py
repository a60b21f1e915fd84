"""Variables made from other variables, inside a cond and under control dependencies."""

import tensorflow as tf

import probe

base = tf.Variable(tf.random_normal([2], seed=1), name="base")
tf.Variable(base, name="copy")
tf.Variable(tf.exp(base * 2) + 1, name="through_ops")
tf.Variable(base.initialized_value() * 3, name="initialized_value")
tf.Variable(lambda: base - 1, name="function")
tf.get_variable("got", initializer=-base)
tf.Variable(tf.cond(tf.constant(True), lambda: tf.ones([2]), lambda: tf.zeros([2])) + base, name="after_cond")
unfed = tf.placeholder(tf.float32)
with tf.control_dependencies([unfed]):
    tf.Variable([1, 2], name="under_control")
chosen = tf.cond(
    unfed > 0, lambda: tf.get_variable("in_cond", initializer=5.0) + 1, lambda: tf.Variable(lambda: 2.0) * 2
)

with tf.Session() as sess:
    probe.raises("assertion", lambda: sess.run(tf.assert_variables_initialized()))
    sess.run(tf.global_variables_initializer())
    probe.value("values", {v.name: sess.run(v) for v in tf.global_variables()})
    probe.value("branches", [sess.run(chosen, {unfed: sign}) for sign in (1, -1)])
    base.load([10, 20])
    late = tf.Variable(base + 1)
    sess.run(late.initializer)
    probe.value("from the current value", sess.run(late))

probe.value("shapeless", repr(tf.Variable(unfed, validate_shape=False, name="shapeless")))
probe.value("partial", repr(tf.Variable([1.0], shape=[None], name="partial")))
own = tf.Variable(0, collections=["own"])
probe.value(
    "collections", [own in tf.global_variables(), own in tf.trainable_variables(), own in tf.get_collection("own")]
)
probe.raises("no value", tf.Variable)
probe.raises("unknown shape", lambda: tf.Variable(unfed))
probe.raises("a tensor from a branch", lambda: tf.cond(unfed > 0, lambda: tf.Variable(tf.zeros([])), lambda: 1.0))
probe.raises("iteration", lambda: list(base))
