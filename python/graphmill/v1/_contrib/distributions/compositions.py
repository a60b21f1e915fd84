"""Distributions that are made of others."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._distributions.choices import Categorical
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED, Distribution
from graphmill.v1._distributions.divergence import RegisterKL
from graphmill.v1._distributions.families import second_seed


class Independent(Distribution):
    """Takes the last axes of a batch of distributions as one event. By default those are all but the first."""

    def __init__(
        self, distribution: Any, reinterpreted_batch_ndims: Any = None, validate_args: bool = False, name: Any = None
    ) -> None:
        arguments = dict(locals())
        rank = distribution.batch_shape.ndims
        count = reinterpreted_batch_ndims
        if count is None and rank is not None:
            count = max(rank - 1, 0)
        count = None if count is None else tf.get_static_value(tf.convert_to_tensor(count))
        if count is None or (rank is not None and count > rank):
            raise ValueError(
                f"reinterpreted_batch_ndims must be a known number, up to the rank of {distribution.batch_shape}."
            )
        self.distribution, self.reinterpreted_batch_ndims = distribution, int(count)
        self._kept = slice(-int(count) or None)
        self._moved = slice(-int(count), None) if count else slice(0)
        super().__init__(
            distribution.dtype,
            distribution.reparameterization_type,
            validate_args,
            distribution.allow_nan_stats,
            arguments,
            distribution._graph_parents,
            name or f"Independent{distribution.name}",
        )

    def _summed(self, values: Any) -> Any:
        return tf.reduce_sum(values, list(range(-self.reinterpreted_batch_ndims, 0)))

    def _batch_shape(self) -> Any:
        return self.distribution.batch_shape[self._kept]

    def _batch_shape_tensor(self) -> Any:
        return self.distribution.batch_shape_tensor()[self._kept]

    def _event_shape(self) -> Any:
        return self.distribution.batch_shape[self._moved].concatenate(self.distribution.event_shape)

    def _event_shape_tensor(self) -> Any:
        inner = self.distribution
        return tf.concat([inner.batch_shape_tensor()[self._moved], inner.event_shape_tensor()], 0)

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        return self.distribution.sample(n, seed)

    def _log_prob(self, value: Any) -> Any:
        return self._summed(self.distribution.log_prob(value))

    def _entropy(self) -> Any:
        return self._summed(self.distribution.entropy())

    def _mean(self) -> Any:
        return self.distribution.mean()

    def _mode(self) -> Any:
        return self.distribution.mode()

    def _variance(self) -> Any:
        return self.distribution.variance()


@RegisterKL(Independent, Independent)
def _divergence(a: Independent, b: Independent, name: str | None = None) -> Any:
    if a.reinterpreted_batch_ndims != b.reinterpreted_batch_ndims:
        raise ValueError(f"The event shapes do not match: {a.event_shape} and {b.event_shape}.")
    return a._summed(tf.distributions.kl_divergence(a.distribution, b.distribution, name=name))


class _Mixing(Distribution):
    """Components that a Categorical chooses from. Their axis comes between the batch's and the event's."""

    def _set_up(self, arguments: dict[str, Any], chooser: Any, component: Any) -> None:
        if not isinstance(chooser, Categorical):
            raise TypeError(f"A mixture's weights must be a Categorical, not {chooser!r}.")
        if component.event_shape.ndims is None:
            raise ValueError("The rank of the components' events must be known.")
        self._chooser, self._component = chooser, component
        self._axis = -1 - component.event_shape.ndims
        flags = arguments["validate_args"], arguments["allow_nan_stats"]
        super().__init__(component.dtype, NOT_REPARAMETERIZED, *flags, arguments, [], arguments["name"])

    def _at_each(self, method: str, value: Any) -> Any:
        """Returns each component's function of a value, along a last axis."""
        raise NotImplementedError

    def _of_each(self, get: Callable[[Any, int], Any]) -> Any:
        """Returns `get(component, index)` along the components' axis."""
        raise NotImplementedError

    def _mixed(self, shares: Any, values: Any) -> Any:
        return tf.reduce_sum(shares[(..., *[None] * (-1 - self._axis))] * values, self._axis)

    def _event_shape(self) -> Any:
        return self._component.event_shape

    def _event_shape_tensor(self) -> Any:
        return self._component.event_shape_tensor()

    def _sample_n(self, n: Any, seed: int | None = None) -> Any:
        classes = self._chooser.event_size
        logits = tf.broadcast_to(self._chooser.logits, tf.concat([self.batch_shape_tensor(), [classes]], 0))
        chosen = tf.one_hot(Categorical(logits).sample(n, seed), classes, dtype=self.dtype)
        return self._mixed(chosen, self._of_each(lambda each, index: each.sample(n, second_seed(seed, str(index)))))

    def _log_prob(self, value: Any) -> Any:
        return tf.reduce_logsumexp(tf.nn.log_softmax(self._chooser.logits) + self._at_each("log_prob", value), -1)

    def _log_cdf(self, value: Any) -> Any:
        return tf.reduce_logsumexp(tf.nn.log_softmax(self._chooser.logits) + self._at_each("log_cdf", value), -1)

    def _mean(self) -> Any:
        return self._mixed(self._chooser.probs, self._of_each(lambda each, _: each.mean()))

    def _variance(self) -> Any:
        offsets = self._of_each(lambda each, _: each.mean()) - tf.expand_dims(self._mean(), self._axis)
        return self._mixed(self._chooser.probs, self._of_each(lambda each, _: each.variance()) + tf.square(offsets))


class Mixture(_Mixing):
    """A mixture of a list of distributions, whose shapes are alike."""

    def __init__(
        self,
        cat: Any,
        components: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        use_static_graph: bool = False,
        name: str = "Mixture",
    ) -> None:
        if not components:
            raise ValueError("components must be a list of at least one distribution.")
        self._set_up(dict(locals()), cat, components[0])
        self.cat, self.components, self.num_components = cat, list(components), len(components)
        if cat.logits.shape[-1].value not in (None, len(components)):
            raise ValueError(f"cat has {cat.logits.shape[-1]} classes, but there are {len(components)} components.")

    def _batch_shape(self) -> Any:
        return self.cat.batch_shape.merge_with(self._component.batch_shape)

    def _batch_shape_tensor(self) -> Any:
        return self.cat.batch_shape_tensor()

    def _at_each(self, method: str, value: Any) -> Any:
        return tf.stack([getattr(each, method)(value) for each in self.components], -1)

    def _of_each(self, get: Callable[[Any, int], Any]) -> Any:
        return tf.stack([get(each, index) for index, each in enumerate(self.components)], self._axis)

    def entropy_lower_bound(self, name: str = "entropy_lower_bound") -> Any:
        """Returns the weighted mean of the components' entropies."""
        with self._name_scope(name):
            return tf.reduce_sum(self.cat.probs * tf.stack([each.entropy() for each in self.components], -1), -1)


class MixtureSameFamily(_Mixing):
    """A mixture of the distributions along the last axis of one batch."""

    def __init__(
        self,
        mixture_distribution: Any,
        components_distribution: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        self._set_up(dict(locals()), mixture_distribution, components_distribution)
        self.mixture_distribution, self.components_distribution = mixture_distribution, components_distribution
        classes, components = mixture_distribution.logits.shape[-1:], components_distribution.batch_shape[-1:]
        if not classes.is_compatible_with(components):
            raise ValueError(f"mixture_distribution has {classes} classes, but there are {components} components.")

    def _batch_shape(self) -> Any:
        return self._component.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return self._component.batch_shape_tensor()[:-1]

    def _at_each(self, method: str, value: Any) -> Any:
        return getattr(self._component, method)(tf.expand_dims(value, self._axis))

    def _of_each(self, get: Callable[[Any, int], Any]) -> Any:
        return get(self._component, 0)
