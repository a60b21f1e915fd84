"""Each learning-rate schedule at, before and after its turning points."""

import numpy as np
import tensorflow as tf

import probe

step = tf.placeholder(tf.int64, [])
schedules = {
    "exponential": tf.train.exponential_decay(0.5, step, 10, 0.7),
    "staircase": tf.train.exponential_decay(tf.constant(0.5, tf.float64), step, 10, 0.7, staircase=True),
    "natural": tf.train.natural_exp_decay(0.5, step, 10, 0.7, staircase=True),
    "inverse": tf.train.inverse_time_decay(0.5, step, 10, 0.7),
    "inverse staircase": tf.train.inverse_time_decay(0.5, step, 10, 0.7, True),
    "polynomial": tf.train.polynomial_decay(0.5, step, 10, 0.1, 2.0),
    "cycling": tf.train.polynomial_decay(0.5, step, 10, power=0.5, cycle=True),
    "piecewise": tf.train.piecewise_constant(step, [9, 20], [1.0, 0.5, 0.25]),
    "cosine": tf.train.cosine_decay(0.5, step, 20, alpha=0.1),
    "restarts": tf.train.cosine_decay_restarts(0.5, step, 8, m_mul=0.8, alpha=0.1),
    "even restarts": tf.train.cosine_decay_restarts(0.5, step, 10, t_mul=1.0, m_mul=0.8),
    "linear cosine": tf.train.linear_cosine_decay(0.5, step, 20, 1.5, 0.1, 0.01),
    "noisy without noise": tf.train.noisy_linear_cosine_decay(0.5, step, 20, 0.0, alpha=0.1),
}
noisy = tf.train.noisy_linear_cosine_decay(1.0, step, 20, initial_variance=4.0, variance_decay=1.0, num_periods=0.0)
with tf.Session() as sess:
    for name, rate in schedules.items():
        probe.value(name, np.array([sess.run(rate, {step: at}) for at in [0, 3, 9, 10, 11, 20, 21, 57]]))
    spread = np.std([sess.run(noisy, {step: 15}) for _ in range(1000)])
    probe.value("the noise has a variance of 4 / 16", bool(0.42 < spread < 0.58))

probe.raises("no step", lambda: tf.train.exponential_decay(0.5, None, 10, 0.7))
probe.raises("too few values", lambda: tf.train.piecewise_constant(step, [1, 2], [1.0, 2.0]))
probe.raises("float boundaries", lambda: tf.train.piecewise_constant(step, [1.0], [1.0, 2.0]))
probe.raises("mixed values", lambda: tf.train.piecewise_constant(step, [1], [1.0, 2]))
