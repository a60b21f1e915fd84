import numpy as np
import pytest

import graphmill.v1 as tf


def histogram_of(values):
    with tf.Session() as session:
        return tf.Summary.FromString(session.run(tf.summary.histogram("values", values))).value[0].histo


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_large_histogram_counts_rows_of_zeros_and_every_thread_s_share(dtype):
    values = np.zeros((1001, 101), dtype)
    values[::7] = np.random.RandomState(0).uniform(-3, 0, values[::7].shape)
    values[-1, -1] = -5
    histogram = histogram_of(values)
    buckets = np.searchsorted(histogram.bucket_limit, values.ravel(), side="right")
    assert list(histogram.bucket) == np.bincount(buckets, minlength=len(histogram.bucket)).tolist()
    assert (histogram.min, histogram.max, histogram.num) == (-5, 0, values.size)
    assert histogram.sum == pytest.approx(values.sum(dtype=np.float64))
    assert histogram.sum_squares == pytest.approx(np.square(values, dtype=np.float64).sum())


def test_a_large_histogram_names_its_first_nan():
    values = np.zeros(100_000, np.float32)
    values[[40_001, 90_000]] = np.nan
    with pytest.raises(tf.errors.InvalidArgumentError, match="Element 40001 of 100000"):
        histogram_of(values)
