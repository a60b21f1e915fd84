"""What each initializer gives."""

import numpy as np
import tensorflow as tf

import probe

init = tf.initializers
initializers = {
    "zeros": init.zeros,
    "ones": init.ones(),
    "constant": init.constant([1, 2, 3]),
    "uniform": init.random_uniform(-1, 2, seed=1),
    "normal": init.random_normal(1, 2, seed=1),
    "truncated": init.truncated_normal(1, 2, seed=1),
    "unit_scaling": init.uniform_unit_scaling(2, seed=1),
    "fan_out": init.variance_scaling(3, "fan_out", "normal", seed=1),
    "untruncated": init.variance_scaling(distribution="untruncated_normal", seed=1),
    "glorot_normal": init.glorot_normal(1),
    "glorot_uniform": init.glorot_uniform(1),
    "he_normal": init.he_normal(1),
    "he_uniform": init.he_uniform(1),
    "lecun_normal": init.lecun_normal(1),
    "lecun_uniform": init.lecun_uniform(1),
    "orthogonal": init.orthogonal(2, seed=1),
}
for name, initializer in initializers.items():
    tf.get_variable(name, [2, 1, 3], initializer=initializer)
tf.get_variable("tall_orthogonal", [3, 2], tf.float64, init.orthogonal(seed=2))
tf.get_variable("square_orthogonal", [3, 3], initializer=init.orthogonal(seed=2))
tf.get_variable("identity", [2, 3], initializer=init.identity(2))
tf.get_variable("vector", [3], initializer=init.he_uniform(2))
tf.get_variable("scalar", [], initializer=init.glorot_uniform(2))
tf.get_variable("default_int", [2], tf.int64)
tf.get_variable("default_bool", 2, tf.bool)
tf.get_variable("from_array", initializer=np.ones(2))
tf.get_variable("from_function", initializer=lambda: [1, 2])
tf.get_variable("from_shape", [2], initializer=lambda shape, dtype, partition_info: tf.fill(shape, 7.0))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for variable in tf.global_variables():
        probe.value(variable.name, sess.run(variable))

probe.value("config", [initializers[name].get_config() for name in ("constant", "uniform", "glorot_normal", "fan_out")])
probe.raises("too many values", lambda: init.constant([1, 2, 3])([2]))
probe.raises("verified shape", lambda: init.constant([1, 2], verify_shape=True)([2, 1]))
probe.raises("a tensor as a constant", lambda: init.constant(tf.constant(1.0)))
probe.raises("normal integers", lambda: init.random_normal(dtype=tf.int32))
probe.raises("orthogonal vector", lambda: init.orthogonal()([3]))
probe.raises("unknown mode", lambda: init.variance_scaling(mode="fan"))
probe.raises("value and shape", lambda: tf.get_variable("a", [1], initializer=[1.0]))
probe.raises("value of another dtype", lambda: tf.get_variable("b", dtype=tf.float32, initializer=1))
probe.raises("no shape", lambda: tf.get_variable("c"))
probe.raises("no default", lambda: tf.get_variable("d", [1], tf.complex64))
