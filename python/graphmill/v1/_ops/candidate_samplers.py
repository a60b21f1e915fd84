"""Candidate samplers, which pick the few classes that a sampled loss compares with the true ones.

Each returns the `num_sampled` candidates, how often each of `true_classes` (int64, [batch, num_true]) is expected among
them, and how often each candidate is. With `unique`, no class is drawn twice.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._ops.random_seeds import get_seed


def _sample(
    op_type: str,
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    seed: int | None,
    **options: Any,
) -> Any:
    first, second = get_seed(seed)
    options.update(num_true=num_true, num_sampled=num_sampled, unique=unique, seed=first, seed2=second)
    return apply_op(op_type, true_classes, **options)


@export("nn.uniform_candidate_sampler", "random.uniform_candidate_sampler")
def uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes evenly from [0, range_max)."""
    request = true_classes, num_true, num_sampled, unique, seed
    return _sample("UniformCandidateSampler", *request, range_max=range_max, name=name)


@export("nn.log_uniform_candidate_sampler", "random.log_uniform_candidate_sampler")
def log_uniform_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws class k of [0, range_max) in proportion to log((k + 2) / (k + 1)), as suits words sorted by frequency."""
    request = true_classes, num_true, num_sampled, unique, seed
    return _sample("LogUniformCandidateSampler", *request, range_max=range_max, name=name)


@export("nn.learned_unigram_candidate_sampler", "random.learned_unigram_candidate_sampler")
def learned_unigram_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes in proportion to one more than how often the session has seen them among `true_classes`."""
    request = true_classes, num_true, num_sampled, unique, seed
    return _sample("LearnedUnigramCandidateSampler", *request, range_max=range_max, name=name)


@export("nn.fixed_unigram_candidate_sampler", "random.fixed_unigram_candidate_sampler")
def fixed_unigram_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    vocab_file: str = "",
    distortion: float = 1.0,
    num_reserved_ids: int = 0,
    num_shards: int = 1,
    shard: int = 0,
    unigrams: Iterable[float] = (),
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Draws classes in proportion to their weights raised to the power `distortion`.

    The weights are `unigrams`, or the last comma-separated field of each line of `vocab_file`. They follow
    `num_reserved_ids` classes that are never drawn. A `shard` holds every `num_shards`-th class, numbered from zero.
    """
    return _sample(
        "FixedUnigramCandidateSampler",
        true_classes,
        num_true,
        num_sampled,
        unique,
        seed,
        range_max=range_max,
        vocab_file=vocab_file,
        distortion=distortion,
        num_reserved_ids=num_reserved_ids,
        num_shards=num_shards,
        shard=shard,
        unigrams=list(unigrams),
        name=name,
    )


@export("nn.all_candidate_sampler", "random.all_candidate_sampler")
def all_candidate_sampler(
    true_classes: TensorLike,
    num_true: int,
    num_sampled: int,
    unique: bool,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Gives every class of [0, num_sampled) once, in order."""
    return _sample("AllCandidateSampler", true_classes, num_true, num_sampled, unique, seed, name=name)


@export("nn.compute_accidental_hits")
def compute_accidental_hits(
    true_classes: TensorLike,
    sampled_candidates: TensorLike,
    num_true: int,
    seed: int | None = None,
    name: str | None = None,
) -> Any:
    """Finds candidates that are true classes: returns the rows, the candidates' positions, and the lowest float32."""
    first, second = get_seed(seed)
    return apply_op(
        "ComputeAccidentalHits",
        true_classes,
        sampled_candidates,
        num_true=num_true,
        seed=first,
        seed2=second,
        name=name,
    )
