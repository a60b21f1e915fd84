"""Loss scaling skips steps that overflow, and variable creators see each variable before it is made."""
import tensorflow as tf

import probe

experimental = tf.train.experimental


def halved(next_creator, **arguments):
    arguments["initial_value"] /= 2
    return next_creator(**arguments)


def frozen(next_creator, **arguments):
    probe.value("creator of " + arguments["name"], [sorted(arguments), arguments["trainable"]])
    return next_creator(**dict(arguments, trainable=False))


with tf.variable_creator_scope(frozen):
    tf.get_variable("fixed", [2])
    with tf.variable_creator_scope(halved):
        half = tf.Variable(3.0, name="half")
with tf.variable_creator_scope(lambda next_creator, **arguments: half):
    probe.value("replaced", tf.Variable(7.0) is half)

weights = tf.Variable([[1.0], [2.0]], name="weights")
x = tf.placeholder(tf.float32, [])
loss = tf.reduce_sum(tf.gather(weights, [1]) * x * half)
step = tf.train.get_or_create_global_step()
scale = experimental.DynamicLossScale(8, increment_period=2, multiplier=4)
trainers = [
    experimental.MixedPrecisionLossScaleOptimizer(tf.train.MomentumOptimizer(0.1, 0.5), each).minimize(loss, step)
    for each in (scale, 128)
]
probe.value("variables", [[each.name for each in tf.global_variables()], len(tf.trainable_variables())])
probe.value("config", [experimental.DynamicLossScale.from_config(scale.get_config()).get_config()])
probe.value("fixed config", experimental.FixedLossScale(3).get_config())
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for index, value in enumerate([1, 2, 3, 3e38, float("nan"), float("inf"), 1]):
        sess.run(trainers[0], {x: value})
        probe.value("step %d" % index, sess.run([weights, step, scale()]))
    sess.run(trainers[1], {x: 1})
    probe.value("fixed scale", sess.run([weights, step]))
probe.raises("small scale", lambda: experimental.FixedLossScale(0.5))
