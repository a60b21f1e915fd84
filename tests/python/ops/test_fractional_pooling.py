import itertools

import numpy as np
import pytest

import graphmill.v1 as tf

IMAGES = np.random.RandomState(0).randn(2, 11, 7, 3)
RATIOS = [1, 1.44, 2.5, 1]


@pytest.mark.parametrize(
    ("pool", "combine"), [(tf.nn.fractional_max_pool, np.max), (tf.nn.fractional_avg_pool, np.mean)]
)
@pytest.mark.parametrize(
    ("pseudo_random", "overlapping", "is_static"), list(itertools.product([False, True], repeat=3))
)
def test_each_output_combines_its_region(pool, combine, pseudo_random, overlapping, is_static):
    images = tf.placeholder(tf.float64, IMAGES.shape if is_static else None)
    result = pool(images, RATIOS, pseudo_random, overlapping, seed=3)
    assert result.output.shape.as_list() == ([2, 7, 2, 3] if is_static else [None] * 4)
    with tf.Session() as session:
        (output, rows, columns), [slopes] = session.run([result, tf.gradients(result.output, images)], {images: IMAGES})
    assert (rows[0], rows[-1], set(np.diff(rows))) == (0, 11, {1, 2})
    assert (columns[0], columns[-1], set(np.diff(columns))) == (0, 7, {3, 4})
    for row, column in np.ndindex(7, 2):
        region = IMAGES[:, rows[row] : rows[row + 1] + overlapping, columns[column] : columns[column + 1] + overlapping]
        np.testing.assert_allclose(output[:, row, column], combine(region, axis=(1, 2)))
    # Both kinds of pooling are homogeneous of degree one.
    np.testing.assert_allclose(np.sum(slopes * IMAGES), output.sum())


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("pseudo_random", [False, True])
def test_only_deterministic_regions_repeat(deterministic, pseudo_random):
    rows = tf.nn.fractional_max_pool(IMAGES, RATIOS, pseudo_random, deterministic=deterministic, seed=1)[1]
    with tf.Session() as session:
        assert (len({tuple(session.run(rows)) for _ in range(10)}) == 1) == deterministic


@pytest.mark.parametrize(("ratios", "message"), [([1, 0.5, 2, 1], "no ratio below 1"), ([1, 2, 8, 1], "only 7 pixels")])
def test_impossible_ratios_are_refused(ratios, message):
    with pytest.raises(ValueError, match=message):
        tf.nn.fractional_avg_pool(IMAGES, ratios)
