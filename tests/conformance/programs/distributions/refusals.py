"""What distributions refuse when they are built, and what validate_args and allow_nan_stats refuse."""

import tensorflow as tf

import probe

tfd = tf.distributions
Diag = tf.contrib.distributions.MultivariateNormalDiag
sess = tf.Session()
HALVES = [0.5, 0.5]

BUILT = {
    "shapes": lambda: tfd.Normal([0.0, 1.0], [1.0, 2.0, 3.0]).batch_shape,
    "dtypes": lambda: tfd.Normal(tf.constant(0.0), tf.constant(1.0, tf.float64)),
    "integers": lambda: tfd.Laplace(tf.constant(0), tf.constant(1)),
    "value dtype": lambda: tfd.Normal(0.0, 1.0).prob(tf.constant(0.0, tf.float64)),
    "neither": lambda: tfd.Bernoulli(),
    "both": lambda: tfd.Categorical(HALVES, HALVES),
    "scalar logits": lambda: tfd.Categorical(0.5),
    "no concentration": lambda: tfd.Beta(1.0),
    "no length": lambda: Diag(scale_identity_multiplier=1.0),
    "matrix as sample_shape": lambda: tfd.Normal(0.0, 1.0).sample([[1], [2]]),
    "no formula": lambda: tfd.kl_divergence(tfd.Normal(0.0, 1.0), tfd.Laplace(0.0, 1.0)),
    "registered twice": lambda: tfd.RegisterKL(tfd.Normal, tfd.Normal)(lambda a, b, name: 0),
    "not a function": lambda: tfd.RegisterKL(tfd.Normal, tfd.Beta)(3),
    "partial param shape": lambda: tfd.Normal.param_static_shapes(tf.TensorShape([None])),
    "no param shapes": lambda: tfd.Dirichlet.param_shapes([2]),
}
VALIDATED = {
    "Normal": lambda v: tfd.Normal(0.0, -1.0, v).mean(),
    "Uniform": lambda v: tfd.Uniform(1.0, 1.0, v).mean(),
    "Laplace": lambda v: tfd.Laplace(0.0, 0.0, v).stddev(),
    "StudentT": lambda v: tfd.StudentT(-1.0, 0.0, 1.0, v).prob(0.0),
    "Gamma": lambda v: tfd.Gamma(-1.0, 1.0, v).mean(),
    "Gamma value": lambda v: tfd.Gamma(1.0, 1.0, v).prob(-1.0),
    "Exponential": lambda v: tfd.Exponential(0.0, v).mean(),
    "Beta": lambda v: tfd.Beta(1.0, 0.0, v).mean(),
    "Beta value": lambda v: tfd.Beta(1.0, 1.0, v).prob(1.0),
    "Dirichlet": lambda v: tfd.Dirichlet([1.0, -2.0], v).mean(),
    "Dirichlet value": lambda v: tfd.Dirichlet(HALVES, v).prob([0.5, 0.6]),
    "Bernoulli": lambda v: tfd.Bernoulli(probs=1.5, validate_args=v).mean(),
    "Bernoulli value": lambda v: tfd.Bernoulli(0.0, validate_args=v).prob(2),
    "Categorical": lambda v: tfd.Categorical(probs=[0.5, 0.6], validate_args=v).mode(),
    "Categorical value": lambda v: tfd.Categorical(HALVES, validate_args=v).prob(0.5),
    "Categorical class": lambda v: tfd.Categorical(HALVES, validate_args=v).prob(2),
    "Multinomial": lambda v: tfd.Multinomial(2.5, HALVES, validate_args=v).mean(),
    "Multinomial value": lambda v: tfd.Multinomial(3.0, HALVES, validate_args=v).prob([1.0, 1.0]),
    "DirichletMultinomial value": lambda v: tfd.DirichletMultinomial(3.0, HALVES, v).prob([4.0, -1.0]),
    "Diag": lambda v: Diag(HALVES, [1.0, 0.0], validate_args=v).sample(),
}
UNDEFINED = {
    "Gamma mode": lambda allow: tfd.Gamma(0.5, 1.0, allow_nan_stats=allow).mode(),
    "Beta mode": lambda allow: tfd.Beta(2.0, 1.0, allow_nan_stats=allow).mode(),
    "Dirichlet mode": lambda allow: tfd.Dirichlet(HALVES, allow_nan_stats=allow).mode(),
    "StudentT mean": lambda allow: tfd.StudentT(1.0, 0.0, 1.0, allow_nan_stats=allow).mean(),
    "StudentT variance": lambda allow: tfd.StudentT(1.0, 0.0, 1.0, allow_nan_stats=allow).variance(),
    "divergence": lambda allow: tfd.kl_divergence(tfd.Normal(0.0, 0.0), tfd.Normal(0.0, 0.0), allow),
}

for label, build in BUILT.items():
    probe.raises(label, build)
for label, build in {**VALIDATED, **UNDEFINED}.items():
    for flag in (False, True):
        probe.raises(f"{label} {flag}", lambda build=build, flag=flag: sess.run(build(flag)))
