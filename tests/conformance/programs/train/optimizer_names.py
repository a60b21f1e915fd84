"""The names, order and dtypes of what optimizers create, which checkpoints depend on, and the mistakes they refuse."""

import tensorflow as tf

import probe


def described(variables):
    return [v.name + " " + v.dtype.name for v in variables]


for optimizer in [
    tf.train.GradientDescentOptimizer(0.1),
    tf.train.MomentumOptimizer(0.1, 0.9, name="heavy"),
    tf.train.AdamOptimizer(),
    tf.train.AdagradOptimizer(0.1),
    tf.train.AdadeltaOptimizer(),
    tf.train.RMSPropOptimizer(0.1, centered=True),
    tf.train.FtrlOptimizer(0.1, accum_name="squares"),
]:
    with tf.Graph().as_default():
        with tf.variable_scope("model"):
            weights = tf.get_variable("weights", [2], tf.float64)
            bias = tf.Variable(1.0, name="bias", use_resource=True)
            unused = tf.Variable(1.0, name="unused")
        loss = tf.cast(tf.reduce_sum(weights), tf.float32) * bias
        with tf.variable_scope("outer"), tf.name_scope("inner"):
            first = optimizer.minimize(loss)
        again = optimizer.minimize(loss, tf.train.get_or_create_global_step(), name="again")
        name = optimizer.get_name()
        probe.value(name + " ops", [first.name, again.name, again.type, len(tf.get_collection("train_op"))])
        probe.value(name + " variables", described(tf.global_variables()))
        probe.value(name + " own", described(optimizer.variables()))
        slots = {slot: optimizer.get_slot(weights, slot).name for slot in optimizer.get_slot_names()}
        probe.value(name + " slots", [slots, optimizer.get_slot(unused, "m")])

x = tf.Variable([1.0, 2.0], name="x")
for _ in range(2):
    tf.train.AdamOptimizer().minimize(x * x)
probe.value("two optimizers", described(tf.global_variables()))
probe.value("trainable", described(tf.trainable_variables()))

probe.value("no global step", tf.train.get_global_step())
with tf.name_scope("ignored"):
    step = tf.train.create_global_step()
probe.value("global step", [*described([step]), tf.train.get_or_create_global_step() is step])
open_shape = tf.Variable(tf.placeholder_with_default([1.0, 2.0, 3.0], None), validate_shape=False)
train = tf.train.AdagradOptimizer(tf.train.exponential_decay(1.0, step, 1, 0.5)).minimize(open_shape * 2, step)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train)
    probe.value("after three steps", [tf.train.global_step(sess, step), sess.run(open_shape)])

descent = tf.train.GradientDescentOptimizer(0.1)
constrained = tf.Variable([1.0], constraint=tf.abs)
plain = tf.constant(1.0)
probe.raises("a second global step", tf.train.create_global_step)
probe.raises("a float global step", lambda: tf.train.assert_global_step(plain))
probe.raises("no variables", lambda: descent.minimize(x, var_list=[]))
probe.raises("no pairs", lambda: descent.apply_gradients([]))
probe.raises("no gradients", lambda: descent.apply_gradients([(None, x)]))
probe.raises("integer loss", lambda: descent.minimize(step))
probe.raises("a tensor to update", lambda: descent.minimize(plain * 2, var_list=[plain]))
probe.raises("sparse with a constraint", lambda: descent.minimize(tf.gather(constrained, [0])))
probe.raises("unknown gate", lambda: descent.minimize(x, gate_gradients=7))
probe.raises("no name", lambda: tf.train.Optimizer(False, ""))
probe.raises("base class", lambda: tf.train.Optimizer(False, "base").minimize(x))
probe.raises("empty accumulator", lambda: tf.train.AdagradOptimizer(0.1, 0.0))
probe.raises("growing rate", lambda: tf.train.FtrlOptimizer(0.1, 0.5))
with tf.variable_scope(tf.get_variable_scope(), reuse=True):
    probe.raises("slots while reusing", lambda: tf.train.AdamOptimizer().minimize(x))
