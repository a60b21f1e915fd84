"""What can be said about a weight: keras.initializers, keras.regularizers and keras.constraints."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import epsilon
from graphmill.v1._keras.names import export_in, keras_export
from graphmill.v1._keras.serialization import Configured, Family
from graphmill.v1._variables import initializers, scaled_initializers


class _MadeByName(Family):
    """A name such as "he_normal" or "l2" stands for what that function returns."""

    def deserialize(self, config: Any, custom_objects: Any = None) -> Any:
        found = super().deserialize(config, custom_objects)
        return found() if found in _MAKERS else found


@keras_export("initializers", "random_uniform", "uniform")
class RandomUniform(initializers.RandomUniform):
    """Draws uniformly from [minval, maxval)."""

    def __init__(self, minval: Any = -0.05, maxval: Any = 0.05, seed: int | None = None, dtype: Any = "float32"):
        super().__init__(minval, maxval, seed, dtype)


@keras_export("initializers", "random_normal", "normal")
class RandomNormal(initializers.RandomNormal):
    """Draws from a normal distribution."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None, dtype: Any = "float32"):
        super().__init__(mean, stddev, seed, dtype)


@keras_export("initializers", "truncated_normal")
class TruncatedNormal(initializers.TruncatedNormal):
    """Draws from a normal distribution that is cut off at two standard deviations."""

    def __init__(self, mean: Any = 0.0, stddev: Any = 0.05, seed: int | None = None, dtype: Any = "float32"):
        super().__init__(mean, stddev, seed, dtype)


@keras_export("regularizers")
class Regularizer(Configured):
    """Calling one with a tensor returns a penalty."""

    def __call__(self, x: Any) -> Any:
        return 0.0


@keras_export("regularizers")
class L1L2(Regularizer):
    """The penalty `l1 * sum(abs(x)) + l2 * sum(x ** 2)`."""

    def __init__(self, l1: float = 0.0, l2: float = 0.0) -> None:
        self.l1, self.l2 = float(l1), float(l2)

    def __call__(self, x: Any) -> Any:
        terms = [rate * tf.reduce_sum(size(x)) for rate, size in ((self.l1, tf.abs), (self.l2, tf.square)) if rate]
        return tf.add_n(terms) if terms else tf.zeros((), x.dtype.base_dtype)


@keras_export("regularizers")
def l1(l: float = 0.01) -> L1L2:  # noqa: E741
    """Returns the penalty `l * sum(abs(x))`."""
    return L1L2(l1=l)


@keras_export("regularizers")
def l2(l: float = 0.01) -> L1L2:  # noqa: E741
    """Returns the penalty `l * sum(x ** 2)`."""
    return L1L2(l2=l)


@keras_export("regularizers")
def l1_l2(l1: float = 0.01, l2: float = 0.01) -> L1L2:
    """Returns the sum of both penalties."""
    return L1L2(l1, l2)


@keras_export("constraints")
class Constraint(Configured):
    """Calling one with a weight returns the value that the weight gets after each update."""

    def __call__(self, w: Any) -> Any:
        return w


@keras_export("constraints", "non_neg", "nonneg")
class NonNeg(Constraint):
    """Replaces negative values by 0."""

    def __call__(self, w: Any) -> Any:
        return tf.nn.relu(w)


class _NormConstraint(Constraint):
    axis: Any

    def __call__(self, w: Any) -> Any:
        norms = tf.sqrt(tf.reduce_sum(tf.square(w), self.axis, keepdims=True))
        return w * (self._wanted(norms) / (epsilon() + norms))

    def _wanted(self, norms: Any) -> Any:
        return 1.0


@keras_export("constraints", "unit_norm", "unitnorm")
class UnitNorm(_NormConstraint):
    """Scales the vectors along `axis` to length 1."""

    def __init__(self, axis: Any = 0) -> None:
        self.axis = axis


@keras_export("constraints", "max_norm", "maxnorm")
class MaxNorm(_NormConstraint):
    """Shortens the vectors along `axis` that are longer than `max_value`."""

    def __init__(self, max_value: float = 2, axis: Any = 0) -> None:
        self.max_value, self.axis = max_value, axis

    def _wanted(self, norms: Any) -> Any:
        return tf.minimum(norms, self.max_value)


@keras_export("constraints", "min_max_norm")
class MinMaxNorm(_NormConstraint):
    """Moves the lengths of the vectors along `axis` the share `rate` of the way into a range."""

    def __init__(self, min_value: float = 0.0, max_value: float = 1.0, rate: float = 1.0, axis: Any = 0) -> None:
        self.min_value, self.max_value, self.rate, self.axis = min_value, max_value, rate, axis

    def _wanted(self, norms: Any) -> Any:
        return self.rate * tf.clip_by_value(norms, self.min_value, self.max_value) + (1 - self.rate) * norms


_SCALED = {
    name: getattr(scaled_initializers, name) for name in ("he_normal", "he_uniform", "lecun_normal", "lecun_uniform")
}
_MAKERS = (*_SCALED.values(), l1, l2, l1_l2)
_GLOROT = {"GlorotNormal": scaled_initializers.GlorotNormal, "GlorotUniform": scaled_initializers.GlorotUniform}

for _name in ("Constant", "Identity", "Ones", "Orthogonal", "Zeros"):
    export_in("initializers", **dict.fromkeys((_name, _name.lower()), getattr(initializers, _name)))
export_in(
    "initializers",
    Initializer=initializers.Initializer,
    VarianceScaling=scaled_initializers.VarianceScaling,
    glorot_normal=scaled_initializers.GlorotNormal,
    glorot_uniform=scaled_initializers.GlorotUniform,
    **_SCALED,
)

INITIALIZERS = _MadeByName(
    "initializers", "initializer", {"zero": initializers.Zeros, "one": initializers.Ones, **_GLOROT}
)
REGULARIZERS = _MadeByName("regularizers", "regularizer")
CONSTRAINTS = Family("constraints", "constraint")
