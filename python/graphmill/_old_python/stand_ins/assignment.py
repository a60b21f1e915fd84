"""sklearn.utils.linear_assignment_, which clustering programs use for their accuracy."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment


def linear_assignment(X: Any) -> Any:
    """Returns the (row, column) pairs of the cheapest matching."""
    return np.column_stack(linear_sum_assignment(X))
