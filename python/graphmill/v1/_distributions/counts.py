"""Distributions of how often each class comes up in a number of trials."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._distributions.choices import Weighted, weighted
from graphmill.v1._distributions.distribution import NOT_REPARAMETERIZED
from graphmill.v1._distributions.families import (
    Family,
    checked,
    float_parameters,
    is_count,
    is_positive,
    outer_covariance,
    require_vectors,
    second_seed,
)
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike


class _Counts(Family):
    _has_vector_parameters = True

    def __init__(self, arguments: dict[str, Any], weights: Tensor, scope: str) -> None:
        total = convert_to_tensor(arguments["total_count"], name="total_count", preferred_dtype=weights.dtype)
        self._total_count = checked(arguments["validate_args"], tf.cast(total, weights.dtype), is_count("total_count"))
        self._trials = tf.expand_dims(self._total_count, -1)
        super().__init__(arguments, [weights, self._trials], scope, None, NOT_REPARAMETERIZED)

    @property
    def total_count(self) -> Tensor:
        """The number of trials."""
        return self._total_count

    def _in_support(self, value: Tensor) -> Tensor:
        return checked(
            self.validate_args,
            value,
            is_count("Counts"),
            lambda x: tf.assert_equal(
                tf.reduce_sum(x, -1), self.total_count, message="Counts must sum to total_count."
            ),
        )

    def _log_orderings(self, counts: Tensor) -> Any:
        return tf.lgamma(self.total_count + 1.0) - tf.reduce_sum(tf.lgamma(counts + 1.0), -1)

    def _class_count(self) -> Any:
        return self.event_shape_tensor()[0]

    def _tally(self, draws: Any, votes: Any) -> Any:
        """Adds up the votes for each class, in each row of a matrix of classes."""
        rows, classes = tf.shape(draws)[0], self._class_count()
        cells = draws + tf.range(rows)[:, None] * classes
        return tf.reshape(tf.unsorted_segment_sum(votes, cells, rows * classes), [rows, classes])


class Multinomial(_Counts, Weighted):
    """The counts of classes in `total_count` independent draws from `Categorical(logits, probs)`."""

    def __init__(
        self,
        total_count: TensorLike,
        logits: TensorLike | None = None,
        probs: TensorLike | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Multinomial",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "Multinomial", [total_count, logits, probs]) as scope:
            self._set_weights(logits, probs, validate_args)
            super().__init__(arguments, self.logits, scope)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        def sample_member(member: Any) -> Any:
            logits, trials = member
            draws = tf.reshape(tf.random.categorical(logits[None], n * trials, dtypes.int32, seed), [n, trials])
            return self._tally(draws, tf.ones_like(draws))

        trials = tf.cast(self.total_count, dtypes.int32)
        if self.batch_shape.ndims == 0:
            return tf.cast(sample_member((self.logits, trials)), self.dtype)
        rows = tf.reshape(self._for_each(self.logits), [-1, self._class_count()])
        trials = tf.reshape(tf.broadcast_to(trials, self.batch_shape_tensor()), [-1])
        counts = tf.map_fn(sample_member, (rows, trials), dtypes.int32, back_prop=False)
        return tf.cast(tf.reshape(tf.transpose(counts, [1, 0, 2]), self._draws_shape(n)), self.dtype)

    def _log_prob(self, value: Tensor) -> Any:
        counts = self._in_support(value)
        return tf.reduce_sum(weighted(tf.nn.log_softmax(self.logits), counts), -1) + self._log_orderings(counts)

    def _mean(self) -> Any:
        return self._trials * self.probs

    def _variance(self) -> Any:
        return self._mean() * (1.0 - self.probs)

    def _covariance(self) -> Any:
        return outer_covariance(self.probs, self._trials)


class DirichletMultinomial(_Counts):
    """A multinomial distribution whose probabilities are themselves drawn from `Dirichlet(concentration)`."""

    def __init__(
        self,
        total_count: TensorLike,
        concentration: TensorLike,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "DirichletMultinomial",
    ) -> None:
        arguments = dict(locals())
        with name_scope(name, "DirichletMultinomial", [total_count, concentration]) as scope:
            (weights,) = float_parameters(concentration=concentration)
            require_vectors(weights, "concentration")
            self._concentration = checked(validate_args, weights, is_positive("concentration"))
            self._total_concentration: Tensor = tf.reduce_sum(self._concentration, -1)
            super().__init__(arguments, self._concentration, scope)

    @property
    def concentration(self) -> Tensor:
        """The weight of each class."""
        return self._concentration

    @property
    def total_concentration(self) -> Tensor:
        """The sum of the weights."""
        return self._total_concentration

    def _shares(self) -> Any:
        return self.concentration / tf.expand_dims(self.total_concentration, -1)

    def _spread(self) -> Any:
        total = tf.expand_dims(self.total_concentration, -1)
        return self._trials * (self._trials + total) / (1.0 + total)

    def _sample_n(self, n: Tensor, seed: int | None = None) -> Any:
        gammas = tf.random_gamma([n], self._for_each(self.concentration), dtype=self.dtype, seed=seed)
        rows = tf.reshape(tf.log(gammas), [-1, self._class_count()])
        # Every row draws as often as the one with the most trials, and counts only its own number of draws.
        trials = tf.cast(self._trials, dtypes.int32)
        most = tf.maximum(tf.reduce_max(trials), 0)
        draws = tf.random.categorical(rows, most, dtypes.int32, second_seed(seed, "dirichlet_multinomial"))
        row_trials = tf.reshape(tf.broadcast_to(trials, tf.shape(gammas[..., :1])), [-1, 1])
        counts = self._tally(draws, tf.cast(tf.range(most) < row_trials, dtypes.int32))
        return tf.cast(tf.reshape(counts, self._draws_shape(n)), self.dtype)

    def _log_prob(self, value: Tensor) -> Any:
        counts = self._in_support(value)
        return tf.lbeta(self.concentration + counts) - tf.lbeta(self.concentration) + self._log_orderings(counts)

    def _mean(self) -> Any:
        return self._trials * self._shares()

    def _variance(self) -> Any:
        shares = self._shares()
        return self._spread() * shares * (1.0 - shares)

    def _covariance(self) -> Any:
        return outer_covariance(self._shares(), self._spread())
