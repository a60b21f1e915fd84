import subprocess
import sys

import numpy as np
import pytest
from scipy import special, stats

import graphmill.v1 as tf

tfd = tf.contrib.distributions
A = np.array([[2.5], [4.0]])
B = np.array([0.5, 1.0, 3.0])
ROWS = np.array([[1.5, 1.0, 3.0], [0.5, 4.0, 2.0]])

# Ours, SciPy's with the same parameters, and a point in the support.
CONTINUOUS = {
    "Normal": (tfd.Normal, stats.norm, 1.5),
    "Laplace": (tfd.Laplace, stats.laplace, 3.0),
    "Uniform": (lambda a, b: tfd.Uniform(-a, b), lambda a, b: stats.uniform(-a, a + b), 0.25),
    "StudentT": (lambda a, b: tfd.StudentT(a + 3, a, b), lambda a, b: stats.t(a + 3, a, b), 3.0),
    "Gamma": (tfd.Gamma, lambda a, b: stats.gamma(a, scale=1 / b), 1.5),
    "Exponential": (lambda a, b: tfd.Exponential(a * b), lambda a, b: stats.expon(scale=1 / (a * b)), 0.5),
    "Beta": (tfd.Beta, stats.beta, 0.25),
}
SCIPY_NAMES = {
    "prob": "pdf",
    "log_prob": "logpdf",
    "cdf": "cdf",
    "log_cdf": "logcdf",
    "survival_function": "sf",
    "log_survival_function": "logsf",
}
VECTORS = {
    "Dirichlet": tfd.Dirichlet,
    "Multinomial": lambda rows: tfd.Multinomial([3, 6], rows),
    "DirichletMultinomial": lambda rows: tfd.DirichletMultinomial([3, 6], rows),
    "MultivariateNormalDiag": lambda rows: tfd.MultivariateNormalDiag(rows, rows / 2),
}
DRAWS = 20000


def run(fetches, feeds=None):
    with tf.Session() as session:
        return session.run(fetches, feeds)


def shapeless(value):
    return tf.placeholder_with_default(value, None)


def assert_means_agree(terms, expected):
    """Within five standard errors."""
    assert np.all(np.abs(terms.mean(0) - expected) <= 5 * terms.std(0) / np.sqrt(len(terms)) + 1e-12)


@pytest.mark.parametrize("given", [tf.constant, shapeless])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_functions_and_statistics_agree_with_scipy(name, given):
    make, make_reference, x = CONTINUOUS[name]
    d, reference = make(given(A), given(B)), make_reference(A, B)
    ours = [getattr(d, method)(x) for method in SCIPY_NAMES] + [d.mean(), d.variance(), d.stddev(), d.entropy()]
    expected = [getattr(reference, method)(x) for method in SCIPY_NAMES.values()]
    expected += [reference.mean(), reference.var(), reference.std(), reference.entropy()]
    np.testing.assert_allclose(run(ours), expected, rtol=1e-10, atol=1e-13)
    assert list(run(d.batch_shape_tensor())) == [2, 3]
    assert run(d.sample(given([4, 1]))).shape == (4, 1, 2, 3)


@pytest.mark.parametrize("name", CONTINUOUS)
def test_samples_follow_the_distribution_and_carry_the_gradient_of_its_mean(name):
    make, make_reference, _ = CONTINUOUS[name]
    a, b = tf.fill([DRAWS], A[0, 0]), tf.fill([DRAWS], B[2])
    d = make(a, b)
    samples = d.sample(seed=1)
    slopes, exact = (tf.gradients(y, [a, b], unconnected_gradients="zero") for y in (samples, d.mean()))
    samples, slopes, exact = run([samples, slopes, exact])
    assert stats.kstest(samples, make_reference(A[0, 0], B[2]).cdf).pvalue > 1e-3
    assert_means_agree(np.transpose(slopes), np.transpose(exact)[0])


@pytest.mark.parametrize("name", CONTINUOUS)
def test_the_slope_of_the_cdf_is_the_density(name):
    make, _, point = CONTINUOUS[name]
    d, x = make(A, B), tf.constant(np.full((2, 3), point))
    slope, density = run([tf.gradients(d.cdf(x), x)[0], d.prob(x)])
    np.testing.assert_allclose(slope, density, rtol=1e-10)


@pytest.mark.parametrize("make", [tfd.Normal, tfd.Laplace, lambda loc, scale: tfd.StudentT(3, loc, scale)])
def test_the_cdf_has_its_slope_and_precision_at_the_centre(make):
    d, x = make(0.0, 1.0), tf.constant([0.0, 1e-4, -1e-3])
    cdf, slope, density = run([d.cdf(x), tf.gradients(d.cdf(x), x)[0], d.prob(x)])
    np.testing.assert_allclose(slope, density, rtol=1e-5)
    np.testing.assert_allclose(cdf, 0.5 + density * [0, 1e-4, -1e-3], rtol=1e-6)


@pytest.mark.parametrize("name", CONTINUOUS)
def test_likelihoods_have_the_gradients_of_scipys(name):
    make, make_reference, x = CONTINUOUS[name]
    a, b, step = tf.constant(1.0, tf.float64), tf.constant(1.0, tf.float64), 1e-6
    differences = [
        make_reference(1 + da, 1 + db).logpdf(x) - make_reference(1 - da, 1 - db).logpdf(x)
        for da, db in [(step, 0), (0, step)]
    ]
    slopes = run(tf.gradients(make(a, b).log_prob(x), [a, b]))
    np.testing.assert_allclose(slopes, np.divide(differences, 2 * step), rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("given", [tf.constant, shapeless])
@pytest.mark.parametrize("name", VECTORS)
def test_samples_of_vectors_have_the_stated_moments(name, given):
    d = VECTORS[name](given(ROWS))
    samples, mean, variance, covariance = run([d.sample(DRAWS, seed=1), d.mean(), d.variance(), d.covariance()])
    assert samples.shape == (DRAWS, 2, 3)
    assert_means_agree(samples, mean)
    assert_means_agree((samples - mean) ** 2, variance)
    assert_means_agree((samples - mean)[..., None] * (samples - mean)[..., None, :], covariance)


def test_densities_of_vectors_and_choices_agree_with_scipy():
    row, counts, shares = ROWS[0], np.array([1.0, 0, 3]), np.array([0.2, 0.3, 0.5])
    pairs = [
        (tfd.Dirichlet(row).log_prob(shares), stats.dirichlet(row).logpdf(shares)),
        (tfd.Dirichlet(row).entropy(), stats.dirichlet(row).entropy()),
        (tfd.Multinomial(4, probs=shares).prob(counts), stats.multinomial(4, shares).pmf(counts)),
        (tfd.DirichletMultinomial(4, row).prob(counts), stats.dirichlet_multinomial(row, 4).pmf([1, 0, 3])),
        (tfd.MultivariateNormalDiag(row, shares).prob(counts), stats.multivariate_normal(row, shares**2).pdf(counts)),
        (tfd.MultivariateNormalDiag(row, shares).entropy(), stats.multivariate_normal(row, shares**2).entropy()),
        (tfd.Bernoulli(probs=shares).prob([0, 1, 1]), stats.bernoulli(shares).pmf([0, 1, 1])),
        (tfd.Bernoulli(probs=shares).entropy(), stats.bernoulli(shares).entropy()),
        (tfd.Categorical(shapeless(ROWS)).prob(shapeless([[0], [2]])), special.softmax(ROWS, 1).T[[0, 2]]),
        (tfd.Categorical(probs=shares).entropy(), stats.entropy(shares)),
        (tfd.Normal(A, B).quantile(0.01), stats.norm(A, B).ppf(0.01)),
    ]
    for ours, expected in pairs:
        np.testing.assert_allclose(run(ours), expected, rtol=1e-11)


@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 2e-5), (np.float64, 1e-12)])
def test_the_normal_log_cdf_and_its_gradient_are_accurate_in_both_tails(dtype, rtol):
    points = np.array([-1e6, -100, -20.5, -20, -19.5, -5.5, -5, -4.5, -1, 0, 1, 6, 10])
    x = tf.constant(points, dtype)
    d = tfd.Normal(dtype(0), dtype(1))
    log_cdf, mirrored, slope = run([d.log_cdf(x), d.log_survival_function(-x), tf.gradients(d.log_cdf(x), x)[0]])
    np.testing.assert_allclose([log_cdf, mirrored], [special.log_ndtr(points)] * 2, rtol=rtol)
    np.testing.assert_allclose(slope, np.sqrt(2 / np.pi) / special.erfcx(-points / np.sqrt(2)), rtol=rtol)


def test_other_tails_do_not_round_to_nothing():
    pairs = [
        (tfd.Laplace(0.0, 1.0).log_cdf(-500.0), -500 - np.log(2)),
        (tfd.Laplace(0.0, 1.0).survival_function(50.0), stats.laplace.sf(50)),
        (tfd.Gamma(2.0, 1.0).survival_function(50.0), stats.gamma(2).sf(50)),
        (tfd.StudentT(5.0, 0.0, 1.0).survival_function(1e3), stats.t(5).sf(1e3)),
        (tfd.Exponential(1.0).cdf(1e-12), 1e-12),
        (tfd.Bernoulli(200.0).log_prob(0), -200),
    ]
    np.testing.assert_allclose(run([ours for ours, _ in pairs]), [expected for _, expected in pairs], rtol=1e-5)


def test_impossible_outcomes_count_for_nothing():
    masked = tfd.Categorical(probs=[0.5, 0.5, 0.0])
    np.testing.assert_array_equal(run(tfd.Bernoulli(probs=[0.0, 1.0]).prob([[0], [1]])), [[1, 0], [0, 1]])
    np.testing.assert_array_equal(run(tfd.Bernoulli(probs=[0.0, 1.0]).entropy()), [0, 0])
    certain = tf.constant([0.0, 1.0])
    np.testing.assert_array_equal(run(tf.gradients(tfd.Bernoulli(probs=certain).log_prob([0, 1]), certain)), [[-1, 1]])
    np.testing.assert_allclose(run([masked.entropy(), masked.kl_divergence(masked)]), [np.log(2), 0], rtol=1e-6)
    assert run(tfd.Multinomial(2, probs=masked.probs).prob([1, 1, 0])) == pytest.approx(0.5)
    np.testing.assert_allclose(run(tfd.Beta(1, 1).prob([0, 1])), [1, 1], rtol=1e-6)


@pytest.mark.parametrize("family", [tfd.Normal, tfd.Gamma, tfd.Beta, tfd.MultivariateNormalDiag])
def test_a_divergence_is_the_mean_log_ratio_of_densities(family):
    a, b = family(B + 1, B + 2), family(B * 2, B + 1)
    x = a.sample(DRAWS, seed=1)
    assert_means_agree(*run([a.log_prob(x) - b.log_prob(x), tfd.kl_divergence(a, b)]))


def test_numbers_take_the_dtype_of_the_other_parameters():
    assert tfd.Normal(0, 1).dtype == tf.float32
    assert tfd.Normal(0, tf.Variable(1.0, dtype=tf.float64)).dtype == tf.float64
    assert tfd.Normal(np.zeros(2), tf.ones(2)).dtype == tf.float32
    with pytest.raises(ValueError, match="loc is float32, scale is float64"):
        tfd.Normal(tf.zeros(2), tf.ones(2, tf.float64))


def test_partial_shapes_stay_known():
    d = tfd.MultivariateNormalDiag(tf.placeholder(tf.float32, [None, 3]), tf.ones(3))
    assert (d.batch_shape.as_list(), d.event_shape.as_list()) == ([None], [3])
    assert d.sample(5).shape.as_list() == [5, None, 3]
    assert d.log_prob(d.sample()).shape.as_list() == [None]
    choice = tfd.Categorical(tf.placeholder(tf.float32, [None, 3]))
    assert choice.log_prob(choice.sample(5)).shape.as_list() == [5, None]
    assert tfd.Normal.param_static_shapes([2, 3]) == {"loc": [2, 3], "scale": [2, 3]}


def test_a_subclass_gets_what_follows_from_its_methods():
    class Logistic(tfd.Distribution):
        def __init__(self, loc):
            parameters = dict(locals())
            self.loc = tf.convert_to_tensor(loc)
            super().__init__(tf.float32, tfd.FULLY_REPARAMETERIZED, False, True, parameters, [self.loc])

        def _batch_shape(self):
            return self.loc.shape

        def _event_shape(self):
            return []

        def _sample_n(self, n, seed=None):
            uniform = tf.random_uniform(tf.concat([[n], self.batch_shape_tensor()], 0), seed=seed)
            return self.loc + tf.log(uniform / (1 - uniform))

        def _cdf(self, value):
            return tf.sigmoid(value - self.loc)

        def _variance(self):
            return tf.constant(np.pi**2 / 3)

    class Narrower(Logistic):
        pass

    tfd.RegisterKL(Logistic, Logistic)(lambda a, b, name=None: tf.constant("general"))
    tfd.RegisterKL(Narrower, Logistic)(lambda a, b, name=None: tf.constant("special"))
    d = Logistic([0.0, 1.0])
    np.testing.assert_allclose(run(d.log_survival_function(2)), stats.logistic([0, 1]).logsf(2), rtol=1e-5)
    assert run(d.stddev()) == pytest.approx(stats.logistic.std())
    assert run(d.copy(loc=[1.0] * 3).sample([4, 5])).shape == (4, 5, 3)
    assert run([Narrower(0.0).kl_divergence(Narrower(0.0)), d.kl_divergence(Narrower(0.0))]) == [b"special", b"general"]
    with pytest.raises(NotImplementedError, match="log_prob is not implemented: Logistic"):
        d.log_prob(0.0)


def test_a_distribution_builds_in_its_own_graph():
    with tf.Graph().as_default() as graph:
        d = tfd.Normal(0.0, 1.0)
    assert d.sample(2) is graph.get_tensor_by_name("Normal/sample/Reshape:0")
    assert d.prob(0.0).name.startswith("Normal/prob/")


PROBABILITY_PROGRAM = """
import sys
import graphmill
graphmill.install()
import tensorflow as tf
import tensorflow_probability as tfp
assert not any("_distributions" in name for name in sys.modules)
from tensorflow_probability import distributions
from tensorflow_probability.python.distributions import Normal
assert Normal is distributions.Normal is tfp.distributions.Normal is tf.distributions.Normal
tfp.mcmc
"""


def test_tensorflow_probability_offers_the_same_classes_and_loads_them_late():
    done = subprocess.run([sys.executable, "-c", PROBABILITY_PROGRAM], capture_output=True, text=True, check=False)
    assert "AttributeError: graphmill does not support tfp.mcmc." in done.stderr


def test_normal_quantiles_use_only_ops_of_tensorflow_1():
    p = np.array([0, 1e-300, 1e-9, 0.3, 0.5, 0.9, 1 - 1e-12, 1, 1.5])
    tensor = tf.constant(p)
    z = tfd.Normal(np.float64(0), np.float64(1)).quantile(tensor)
    values, slopes = tf.Session().run([z, tf.gradients(z, tensor)[0]])
    np.testing.assert_allclose(values, stats.norm.ppf(p), rtol=1e-12, atol=1e-15)
    np.testing.assert_allclose(slopes[1:-2], 1 / stats.norm.pdf(values[1:-2]), rtol=1e-9)
    assert "Ndtri" not in {op.type for op in z.graph.get_operations()}
