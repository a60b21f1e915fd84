"""The Inception score (Salimans et al., 2016) and the Fréchet distance (Heusel et al., 2017), in float64."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._contrib.gan import public


def _wide(matrix: Any) -> Any:
    matrix = tf.convert_to_tensor(matrix)
    matrix.shape.assert_has_rank(2)
    return tf.cast(matrix, tf.float64)


def _in_batches(classifier_fn: Callable[[Any], Any], images: Any, num_batches: int) -> Any:
    results = tf.map_fn(classifier_fn, tf.stack(tf.split(images, num_batches)), back_prop=False, name="RunClassifier")
    return tf.concat(tf.unstack(results), 0)


def _mean_and_covariance(rows: Any) -> tuple[Any, Any]:
    mean = tf.reduce_mean(rows, 0)
    return mean, tf.matmul(rows - mean, rows - mean, transpose_a=True) / tf.cast(tf.shape(rows)[0] - 1, rows.dtype)


def _roots_and_axes(symmetric: Any) -> tuple[Any, Any]:
    values, axes = tf.self_adjoint_eig(symmetric)
    return tf.sqrt(tf.maximum(values, 0)), axes


def _like(activations: Any, score: Any) -> Any:
    return tf.cast(score, tf.convert_to_tensor(activations).dtype)


@public
def classifier_score_from_logits(logits: Any) -> Any:
    """Returns exp of the mean divergence of each row's classes from those of all rows."""
    log_probs = tf.nn.log_softmax(_wide(logits))
    probs = tf.exp(log_probs)
    divergences = tf.reduce_sum(probs * (log_probs - tf.log(tf.reduce_mean(probs, 0))), 1)
    return _like(logits, tf.exp(tf.reduce_mean(divergences)))


@public
def classifier_score(images: Any, classifier_fn: Callable[[Any], Any], num_batches: int = 1) -> Any:
    """Returns `classifier_score_from_logits` of a classifier, which sees the images in equal batches."""
    return classifier_score_from_logits(_in_batches(classifier_fn, images, num_batches))


@public
def frechet_classifier_distance_from_activations(real_activations: Any, generated_activations: Any) -> Any:
    """Returns the squared Fréchet distance between the normal distributions that fit two sets of rows."""
    real_mean, real = _mean_and_covariance(_wide(real_activations))
    mean, generated = _mean_and_covariance(_wide(generated_activations))
    roots, axes = _roots_and_axes(real)
    # This has the eigenvalues of the two covariances' product, and is symmetric.
    product = tf.matmul(axes * roots, tf.matmul(generated, axes * roots), transpose_a=True)
    spread = tf.trace(real + generated) - 2 * tf.reduce_sum(_roots_and_axes(product)[0])
    return _like(real_activations, spread + tf.reduce_sum(tf.square(real_mean - mean)))


@public
def frechet_classifier_distance(
    real_images: Any, generated_images: Any, classifier_fn: Callable[[Any], Any], num_batches: int = 1
) -> Any:
    """Returns that distance between a classifier's activations for two sets of images."""
    activations = (_in_batches(classifier_fn, images, num_batches) for images in (real_images, generated_images))
    return frechet_classifier_distance_from_activations(*activations)


@public
def mean_only_frechet_classifier_distance_from_activations(real_activations: Any, generated_activations: Any) -> Any:
    """Returns the squared distance between the means of two sets of rows."""
    gap = tf.reduce_mean(_wide(real_activations), 0) - tf.reduce_mean(_wide(generated_activations), 0)
    return _like(real_activations, tf.reduce_sum(tf.square(gap)))


@public
def diagonal_only_frechet_classifier_distance_from_activations(
    real_activations: Any, generated_activations: Any
) -> Any:
    """Returns the Fréchet distance as if the columns were independent."""
    (real_mean, real), (mean, generated) = (
        tf.nn.moments(_wide(rows), [0]) for rows in (real_activations, generated_activations)
    )
    gaps = tf.square(real_mean - mean) + tf.square(tf.sqrt(real) - tf.sqrt(generated))
    return _like(real_activations, tf.reduce_sum(gaps))
