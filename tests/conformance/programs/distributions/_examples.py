"""A batch of each distribution, with a value in its support."""

import tensorflow as tf

tfd = tf.distributions
ROWS = [[1.5, 2.0, 3.0], [0.5, 4.0, 2.0]]
COUNTS = [[1.0, 0.0, 3.0], [2.0, 1.0, 1.0]]

EXAMPLES = {
    "Normal": (tfd.Normal, {"loc": [0.0, 1.0], "scale": 2.0}, 0.5),
    "Uniform": (tfd.Uniform, {"low": [0.0, 1.0], "high": 3.0}, [[0.5, 0.5], [3.0, 2.0]]),
    "Laplace": (tfd.Laplace, {"loc": [0.0, 1.0], "scale": 2.0}, 0.5),
    "StudentT": (tfd.StudentT, {"df": [0.5, 1.5, 4.0], "loc": 1.0, "scale": 2.0}, 0.5),
    "Gamma": (tfd.Gamma, {"concentration": [0.5, 3.0], "rate": 2.0}, 0.5),
    "Exponential": (tfd.Exponential, {"rate": [0.5, 3.0]}, 0.5),
    "Beta": (tfd.Beta, {"concentration1": [0.5, 3.0], "concentration0": 2.0}, 0.25),
    "Dirichlet": (tfd.Dirichlet, {"concentration": ROWS}, [0.25, 0.25, 0.5]),
    "Bernoulli": (tfd.Bernoulli, {"logits": [-1.0, 2.0]}, [[0], [1]]),
    "Bernoulli by probs": (tfd.Bernoulli, {"probs": [0.25, 0.75]}, 1),
    "Categorical": (tfd.Categorical, {"logits": ROWS}, [[0], [2]]),
    "Categorical by probs": (tfd.Categorical, {"probs": [0.25, 0.25, 0.5]}, [1, 2]),
    "Multinomial": (tfd.Multinomial, {"total_count": 4.0, "probs": [0.25, 0.25, 0.5]}, COUNTS),
    "Multinomial batch": (tfd.Multinomial, {"total_count": [4.0, 4.0], "logits": ROWS}, COUNTS),
    "DirichletMultinomial": (tfd.DirichletMultinomial, {"total_count": 4.0, "concentration": ROWS}, COUNTS),
    "Diag": (tf.contrib.distributions.MultivariateNormalDiag, {"loc": ROWS, "scale_diag": [1.0, -2.0, 3.0]}, COUNTS),
    "Diag by multiplier": (
        tf.contrib.distributions.MultivariateNormalDiag,
        {"loc": [1.0, 2.0, 3.0], "scale_identity_multiplier": [0.5, 2.0]},
        COUNTS,
    ),
    "Diag without loc": (
        tf.contrib.distributions.MultivariateNormalDiag,
        {"scale_diag": ROWS, "scale_identity_multiplier": 0.5},
        COUNTS,
    ),
}
