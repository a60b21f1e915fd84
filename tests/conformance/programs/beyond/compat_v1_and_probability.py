"""A program already ported to compat.v1 runs too, with tensorflow_probability's basic distributions."""

import numpy as np
import tensorflow.compat.v1 as tf
import tensorflow_probability as tfp

tf.disable_v2_behavior()
x = tf.Variable([0.0, 1.0])
bell = tfp.distributions.Normal(0.0, 0.5)
bump = bell.prob(x) / bell.prob(0)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    np.testing.assert_allclose(sess.run(tf.gradients(bump, x)[0]), [0, -4 * np.exp(-2)], rtol=1e-5)
