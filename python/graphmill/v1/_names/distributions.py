"""The names of the distributions, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_listed_lazily

_NAMES_BY_MODULE = {
    "choices": ["Bernoulli", "Categorical"],
    "counts": ["DirichletMultinomial", "Multinomial"],
    "dirichlet": ["Beta", "Dirichlet"],
    "distribution": ["Distribution", "FULLY_REPARAMETERIZED", "NOT_REPARAMETERIZED", "ReparameterizationType"],
    "divergence": ["RegisterKL", "kl_divergence"],
    "gamma": ["Exponential", "Gamma"],
    "location_scale": ["Laplace", "StudentT", "Uniform"],
    "normal": ["Normal"],
}
_CONTRIB_NAMES_BY_MODULE = {
    "compositions": ["Independent", "Mixture", "MixtureSameFamily"],
    "correlated": ["MultivariateNormalFullCovariance", "MultivariateNormalTriL"],
    "functions": ["fill_triangular", "matrix_diag_transform", "percentile", "softplus_inverse"],
    "rarer": [
        "Chi2",
        "Deterministic",
        "Geometric",
        "HalfNormal",
        "InverseGamma",
        "MultivariateNormalDiagWithSoftplusScale",
    ],
    "relaxed": ["ExpRelaxedOneHotCategorical", "OneHotCategorical", "RelaxedBernoulli", "RelaxedOneHotCategorical"],
    "scalars": ["Cauchy", "Logistic", "NormalWithSoftplusScale", "Poisson"],
    "transformed": ["TransformedDistribution"],
}
_BIJECTORS = "AffineScalar Bijector Chain Exp Identity Invert Permute Sigmoid Softplus Tanh"
_FLOWS = (
    "Affine MaskedAutoregressiveFlow RealNVP masked_autoregressive_default_template masked_dense "
    "real_nvp_default_template"
)
# The import hook offers the namespace `_probability` as `tensorflow_probability`.
_LIBRARIES = ["contrib.distributions", "_probability.distributions", "_probability.python.distributions"]


def _publish(module: str, name: str, namespaces: list[str]) -> None:
    export_lazily(f"graphmill.v1._distributions.{module}", name, *(f"{space}.{name}" for space in namespaces))


for _module, _names in _NAMES_BY_MODULE.items():
    for _name in _names:
        _publish(_module, _name, ["distributions", *_LIBRARIES])
_publish("normal", "MultivariateNormalDiag", _LIBRARIES)
for _module, _names in _CONTRIB_NAMES_BY_MODULE.items():
    for _name in _names:
        _paths = (f"{library}.{_name}" for library in _LIBRARIES)
        export_lazily(f"graphmill.v1._contrib.distributions.{_module}", _name, *_paths)
for _path in ("contrib.distributions", "_probability", "_probability.python"):
    export_listed_lazily("graphmill.v1._contrib.distributions.bijectors", _BIJECTORS, f"{_path}.bijectors")
    export_listed_lazily("graphmill.v1._contrib.distributions.flows", _FLOWS, f"{_path}.bijectors")
