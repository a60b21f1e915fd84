"""The distributions that only tf.contrib has."""

import numpy as np
import tensorflow as tf
from _support import numbers

import probe

tfd = tf.contrib.distributions
a, b, matrix = numbers(2, 3), 1 + abs(numbers(2, 3, seed=1)), numbers(3, 3, seed=2) + 2 * np.eye(3, dtype="f")
shares, chooser = tf.nn.softmax(b), tfd.Categorical(a)
lower, diagonal = tfd.MultivariateNormalTriL(a, matrix), tfd.MultivariateNormalDiag(b, b)
full = tfd.MultivariateNormalFullCovariance(b, matrix.dot(matrix.T))
ALL = "log_prob cdf log_cdf survival_function entropy mean mode stddev"
CASES = {
    "logistic": (tfd.Logistic(a, b), b, ALL),
    "cauchy": (tfd.Cauchy(a, b), shares, ALL + " quantile"),
    "softplus": (tfd.NormalWithSoftplusScale(a, a), b, ALL),
    "poisson": (tfd.Poisson(log_rate=b), np.round(2 * b), "log_prob cdf mean mode variance"),
    "one-hot": (tfd.OneHotCategorical(a), [0, 1, 0], "log_prob mode"),
    "relaxed bit": (tfd.RelaxedBernoulli(0.5, a), shares, "log_prob cdf"),
    "relaxed": (tfd.RelaxedOneHotCategorical(0.5, a), shares, "log_prob"),
    "exp relaxed": (tfd.ExpRelaxedOneHotCategorical(0.5, a), tf.log(shares), "log_prob"),
    "independent": (tfd.Independent(tfd.Normal(a, b), 1), b, "log_prob entropy mean mode stddev"),
    "mixture": (
        tfd.Mixture(chooser, [tfd.Normal(a[:, 0], 1.0), tfd.Logistic(b[:, 1], 0.5), tfd.Normal(a[:, 2], 2.0)]),
        b[:, 0],
        "log_prob log_cdf mean stddev entropy_lower_bound",
    ),
    "same family": (tfd.MixtureSameFamily(tfd.Categorical(a[0, :2]), diagonal), a, "log_prob mean variance"),
    "lower": (lower, b, "log_prob mean mode covariance stddev"),
    "full": (full, a, "log_prob covariance"),
}
fetches = {}
for name, (distribution, point, methods) in CASES.items():
    probe.value(name, [str(distribution.batch_shape), str(distribution.event_shape), str(distribution.sample(4).shape)])
    for method in methods.split():
        takes_point = method in ("log_prob", "cdf", "log_cdf", "survival_function", "quantile")
        fetches[name + " " + method] = getattr(distribution, method)(*[point][:takes_point])
for name in ("logistic", "cauchy", "relaxed bit", "relaxed", "exp relaxed", "one-hot", "lower"):
    fetches[name + " sample"] = CASES[name][0].sample(2, seed=3)
independent, one_hot = CASES["independent"][0], CASES["one-hot"][0]
fetches["divergences"] = [
    tfd.kl_divergence(*pair)
    for pair in [
        (lower, full),
        (diagonal, lower),
        (one_hot, tfd.OneHotCategorical(b)),
        (independent, tfd.Independent(tfd.Normal(b, b), 1)),
    ]
]
fetches["functions"] = [
    tfd.softplus_inverse(b * 50 - 50),
    tfd.matrix_diag_transform(matrix, tf.exp),
    [tfd.fill_triangular(numbers(2, 6), upper) for upper in (False, True)],
    [tfd.percentile(numbers(3, 4, 2), 30, [0, 2], kind, True) for kind in ("lower", "higher", None)],
    tfd.percentile(b, 50),
    tfd.MultivariateNormalTriL(a[0], matrix).entropy(),
]
with tf.Session() as sess:
    for name, value in sorted(sess.run(fetches).items()):
        probe.value(name, value, rtol=1e-3, atol=1e-4)
    for name in ("mixture", "same family", "poisson"):
        distribution = CASES[name][0]
        draws, mean, variance = sess.run([distribution.sample(4000, 1), distribution.mean(), distribution.variance()])
        np.testing.assert_allclose(draws.mean(0), mean, atol=0.2)
        np.testing.assert_allclose(draws.var(0), variance, rtol=0.2)
