"""What a Session takes from its ConfigProto, from tf.config and from `graphmill run`."""

from __future__ import annotations

import numbers
import os
import sys
from typing import Any

from graphmill import _core, _gpus
from graphmill._byte_counts import byte_count
from graphmill._profiling.program import current_profile

_OPT_LEVEL_L0 = -1

# For a session that is given no ConfigProto. tf.config sets them.
default_options = _core.SessionOptions()
default_options.allows_soft_placement = False


def is_always_confined() -> bool:
    """Returns whether `graphmill run` confines every session. A doubtful setting must not leave one open."""
    given = os.environ.get("GRAPHMILL_CONFINED", "")
    if given not in ("", "0", "1"):
        raise ValueError(f"GRAPHMILL_CONFINED must be 0 or 1, but is {given!r}.")
    return given == "1"


def memory_cap_for(limit: int | None) -> _core.MemoryCap | None:
    """Returns a cap at the lesser of a session's own limit and the one that `graphmill run` has set."""
    limits = (
        [byte_count(given, "GRAPHMILL_MEMORY_LIMIT")] if (given := os.environ.get("GRAPHMILL_MEMORY_LIMIT")) else []
    )
    if limit is not None:
        if isinstance(limit, bool) or not isinstance(limit, numbers.Integral):
            raise TypeError(f"memory_limit must be a whole number of bytes or None, but got {limit!r}.")
        limits.append(int(limit))
    if limits and min(limits) <= 0:
        raise ValueError(f"memory_limit must be positive, but is {min(limits)}.")
    return _core.MemoryCap(min(sys.maxsize, *limits)) if limits else None


def options_for(
    config: Any, gpu: _core.GpuInfo | None, confined: bool, cap: _core.MemoryCap | None
) -> _core.SessionOptions:
    """Returns the options of a session with this ConfigProto, or with none, and starts its GPU."""
    options = _core.SessionOptions()
    options.optimize = os.environ.get("GRAPHMILL_OPTIMIZE") != "0"
    options.check_numerics = os.environ.get("GRAPHMILL_CHECK_NUMERICS") == "1"
    options.profile = current_profile()
    options.is_confined = confined
    if cap is not None:
        cap.apply_to(options)
    if config is None:
        options.threads = default_options.threads
        options.logs_placement = default_options.logs_placement
        options.allows_soft_placement = default_options.allows_soft_placement
    else:
        options.threads = max(config.intra_op_parallelism_threads, 0)
        options.optimize &= config.graph_options.optimizer_options.opt_level != _OPT_LEVEL_L0
        options.logs_placement = config.log_device_placement
        options.allows_soft_placement = config.allow_soft_placement
    if gpu is not None:
        options.use_gpu(_gpus.open_gpu(gpu))
    return options
