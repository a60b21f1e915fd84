"""The Kullback-Leibler divergence, and the table of its formulas."""

from __future__ import annotations

from typing import Any, Callable, TypeVar

from graphmill import v1 as tf
from graphmill.v1._framework.grouping import with_dependencies
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor

_Formula = TypeVar("_Formula", bound=Callable[..., Any])

_formulas: dict[tuple[type, type], Callable[..., Any]] = {}


class RegisterKL:
    """Decorates a function `(a, b, name=None)` that gives KL(a || b) for two classes and their subclasses."""

    def __init__(self, dist_cls_a: type, dist_cls_b: type) -> None:
        self._classes = (dist_cls_a, dist_cls_b)

    def __call__(self, kl_fn: _Formula) -> _Formula:
        """Registers the function. Raises ValueError if the two classes already have one."""
        if not callable(kl_fn):
            raise TypeError(f"RegisterKL decorates a function, but got {kl_fn!r}.")
        if self._classes in _formulas:
            first, second = (kind.__name__ for kind in self._classes)
            raise ValueError(f"KL({first} || {second}) is already registered, as {_formulas[self._classes]}.")
        _formulas[self._classes] = kl_fn
        return kl_fn


def _nearest_formula(first: type, second: type) -> Callable[..., Any]:
    distances = {
        (base_a, base_b): steps_a + steps_b
        for steps_a, base_a in enumerate(first.__mro__)
        for steps_b, base_b in enumerate(second.__mro__)
        if (base_a, base_b) in _formulas
    }
    if not distances:
        raise NotImplementedError(
            f"No formula for KL({first.__name__} || {second.__name__}) is registered. Add one with "
            "tf.distributions.RegisterKL, or average a.log_prob(x) - b.log_prob(x) over samples of a."
        )
    return _formulas[min(distances, key=distances.__getitem__)]


def kl_divergence(
    distribution_a: Any, distribution_b: Any, allow_nan_stats: bool = True, name: str | None = None
) -> Tensor:
    """Returns KL(a || b). Without `allow_nan_stats`, a NaN in it raises InvalidArgumentError."""
    formula = _nearest_formula(type(distribution_a), type(distribution_b))
    with name_scope("KullbackLeibler", values=getattr(distribution_a, "_graph_parents", [])):
        divergence: Tensor = formula(distribution_a, distribution_b, name=name)
        if not allow_nan_stats:
            message = f"KL({distribution_a.name} || {distribution_b.name}) is NaN, and allow_nan_stats is False:"
            check = tf.Assert(~tf.reduce_any(tf.is_nan(divergence)), [message, divergence])
            divergence = with_dependencies([check], divergence, name="checked_kl")
        return divergence
