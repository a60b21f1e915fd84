"""What SciPy has dropped, other than its image functions."""

from __future__ import annotations

from typing import Any

import numpy as np

dense_array = property(lambda matrix: matrix.toarray())
conjugate_transpose = property(lambda matrix: matrix.conjugate().transpose())


def itemfreq(a: Any) -> Any:
    """Returns a row of (value, count) for each distinct value."""
    return np.array(np.unique(a, return_counts=True)).T
