"""Every optimizer takes TensorFlow's steps, dense and sparse, on both kinds of variable and in each precision."""

import numpy as np
import tensorflow as tf

import probe

OPTIMIZERS = {
    "descent": lambda: tf.train.GradientDescentOptimizer(0.05),
    "momentum": lambda: tf.train.MomentumOptimizer(0.05, 0.8),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.05, 0.8, use_nesterov=True),
    "adam": lambda: tf.train.AdamOptimizer(0.1, 0.8, 0.9, 0.01),
    "adagrad": lambda: tf.train.AdagradOptimizer(0.3, 0.5),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(0.7, 0.8, 0.01),
    "rmsprop": lambda: tf.train.RMSPropOptimizer(0.05, 0.7, 0.5, 0.01),
    "centered": lambda: tf.train.RMSPropOptimizer(0.05, 0.7, 0.5, 0.01, centered=True),
    "ftrl": lambda: tf.train.FtrlOptimizer(0.4, l1_regularization_strength=3.0, l2_regularization_strength=0.2),
    "shrinking ftrl": lambda: tf.train.FtrlOptimizer(0.4, -0.3, 0.2, l2_shrinkage_regularization_strength=0.3),
}
# In TensorFlow these need hyperparameters of the variable's own dtype.
SINGLE_PRECISION = {
    "proximal": lambda: tf.train.ProximalGradientDescentOptimizer(0.05, 3.0, 0.2),
    "proximal adagrad": lambda: tf.train.ProximalAdagradOptimizer(0.3, 0.5, 2.0, 0.2),
    "dual averaging": lambda: tf.train.AdagradDAOptimizer(0.3, tf.constant(2, tf.int64), 0.5, 0.4, 0.2),
}
START = np.random.RandomState(3).uniform(-1, 1, (3, 2))
BATCHES = [[1, 2, 1], [0], [2, 0, 2]]


def state_after_training(make_optimizer, dtype, use_resource, is_sparse):
    with tf.Graph().as_default(), tf.Session() as sess:
        ids = tf.placeholder(tf.int32, [None])
        table = tf.Variable(START.astype(dtype), use_resource=use_resource)
        rows = tf.nn.embedding_lookup(table, ids) if is_sparse else table
        step = make_optimizer().minimize(tf.reduce_sum(tf.square(rows - 1.5)))
        sess.run(tf.global_variables_initializer())
        for batch in BATCHES:
            sess.run(step, {ids: batch})
        return np.concatenate([np.ravel(value) for value in sess.run(tf.global_variables())])


for name, make in OPTIMIZERS.items():
    probe.value(name + " dense", state_after_training(make, np.float32, False, False))
    probe.value(name + " sparse", state_after_training(make, np.float32, False, True))
    probe.value(name + " resource", state_after_training(make, np.float64, True, False), rtol=1e-9, atol=1e-12)
    probe.value(name + " sparse resource", state_after_training(make, np.float32, True, True))
    probe.value(name + " half", state_after_training(make, np.float16, False, False), rtol=1e-2, atol=1e-2)
for name, make in SINGLE_PRECISION.items():
    probe.value(name + " dense", state_after_training(make, np.float32, False, False))
    probe.value(name + " sparse", state_after_training(make, np.float32, False, True))
    probe.value(name + " resource", state_after_training(make, np.float32, True, False))
