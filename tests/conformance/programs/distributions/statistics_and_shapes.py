"""Every function and statistic of every distribution, with its static shape; None where there is no such thing."""

import tensorflow as tf
from _examples import EXAMPLES

import probe

FUNCTIONS = ["log_prob", "prob", "cdf", "log_cdf", "survival_function", "log_survival_function"]
STATISTICS = ["mean", "mode", "variance", "stddev", "covariance", "entropy"]
SHAPES = ["batch_shape_tensor", "event_shape_tensor", "is_scalar_batch", "is_scalar_event"]


def implemented(method, *arguments):
    try:
        return method(*arguments)
    except NotImplementedError:
        return None


for label, (family, parameters, value) in EXAMPLES.items():
    with tf.Graph().as_default(), tf.Session() as sess:
        d = family(**parameters)
        other = d.copy(**{key: tf.square(given) for key, given in parameters.items()})
        results = {name: implemented(getattr(d, name), value) for name in FUNCTIONS}
        results.update({name: implemented(getattr(d, name)) for name in STATISTICS + SHAPES})
        results.update({name: implemented(getattr(d, name), other) for name in ["kl_divergence", "cross_entropy"]})
        results = {name: result for name, result in results.items() if result is not None}
        probe.value(label, sess.run(results))
        probe.value(label + " static", " ".join(str(results[name].shape) for name in sorted(results)))
        probe.value(label + " text", [str(d), repr(other), " ".join(sorted(d.parameters))])
        probe.value(label + " gradients", d.reparameterization_type == tf.distributions.FULLY_REPARAMETERIZED)
