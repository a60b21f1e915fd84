"""What `assert_array_equal(strict=True)` does, which NumPy 1.23 lacks."""

import numpy as np


def assert_same_array(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)
