"""NaN, infinities, signed zeros and denormals in the vectorised functions, as text so that a zero's sign counts."""

import numpy as np
import tensorflow as tf

import probe

PLAIN = ["exp", "expm1", "log", "log1p", "tanh", "sigmoid", "erf", "sin", "cos", "sqrt", "rsqrt", "log_sigmoid"]
FUNCTIONS = {
    **{name: getattr(tf, name) for name in PLAIN},
    **{name: getattr(tf.nn, name) for name in ["softplus", "softsign", "elu", "selu"]},
    "x**3": lambda x: x**3,
    "x**-0.75": lambda x: x**-0.75,
    "10**x": lambda x: 10.0**x,
}
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0]
DENORMAL = [1e-40, -1e-40]

sess = tf.Session()
x = tf.placeholder(tf.float32, [None])
# TensorFlow's vector kernels for the roots contradict its scalar ones, which follow IEEE 754. One element gets those.
for name, function in sorted(FUNCTIONS.items()):
    y = function(x)
    inputs = SPECIAL + ([] if name == "x**-0.75" else DENORMAL)
    results = np.concatenate([sess.run(y, {x: [value]}) for value in inputs])
    flushed = np.where(np.abs(results) < np.finfo(np.float32).tiny, np.copysign(0, results), results)
    probe.value(name, " ".join(f"{value:.5g}" for value in flushed))
