"""tf.contrib.memory_stats. The device's memory is the process's."""

from __future__ import annotations

import resource
import sys
from typing import Any

from graphmill import v1 as tf

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def max_bytes_in_use() -> Any:
    """Returns the most memory that this process has held so far, as an int64 scalar."""
    peak = tf.py_func(lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_UNIT, [], tf.int64)
    peak.set_shape([])
    return peak
