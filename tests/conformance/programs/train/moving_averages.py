"""The names and values of moving averages, also when they are updated in a branch as batch normalisation does."""

import tensorflow as tf
from tensorflow.python.training import moving_averages

import probe

weights = tf.Variable([4.0, -2.0], name="weights")
scale = tf.Variable(3.0, dtype=tf.float64, name="scale", use_resource=True)
step = tf.train.get_or_create_global_step()
batch = tf.placeholder(tf.float32, [None, 2])
is_training = tf.placeholder(tf.bool, [])
mean = tf.reduce_mean(batch, 0, name="mean")

shadows = tf.train.ExponentialMovingAverage(0.9, num_updates=step)
probe.value("before apply", [shadows.average(weights), shadows.average_name(weights), shadows.name])
descend = tf.train.GradientDescentOptimizer(0.25).minimize(tf.nn.l2_loss(weights), step)
with tf.control_dependencies([descend, scale.assign_add(1)]):
    train = shadows.apply()

debiased = tf.train.ExponentialMovingAverage(0.75, zero_debias=True, name="debiased")
with tf.variable_scope("layer"):
    train_debiased = debiased.apply([mean])

running = tf.train.ExponentialMovingAverage(0.5, name="running")


def mean_with_update():
    with tf.control_dependencies([running.apply([mean])]):
        return tf.identity(mean)


centre = tf.cond(is_training, mean_with_update, lambda: running.average(mean))

probe.value("op", train.name)
probe.value("variables", [v.name for v in tf.global_variables()])
probe.value("averaged", [v.name for v in tf.moving_average_variables()])
probe.value("to restore", {name: v.name for name, v in shadows.variables_to_restore().items()})
probe.raises("integers", lambda: shadows.apply([step]))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for turn, flag in enumerate([True, False, True]):
        sess.run(train)
        result = sess.run([centre, train_debiased], {batch: [[turn, 2], [4, 8]], is_training: flag})[0]
        probe.value("turn " + str(turn), [result, sess.run(tf.global_variables())])

with tf.Graph().as_default(), tf.Session() as sess:
    for use_resource in [False, True]:
        level = tf.Variable(8.0, name="level", use_resource=use_resource)
        with tf.variable_scope("scope"):
            updates = [moving_averages.assign_moving_average(level, 2.0, 0.75, flag) for flag in [False, True, True]]
        sess.run(tf.global_variables_initializer())
        probe.value("assigned", [sess.run(update) for update in updates])
    probe.value("helpers", [v.name for v in tf.global_variables()])
