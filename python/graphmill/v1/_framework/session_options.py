"""What a Session takes from its ConfigProto, from tf.config and from `graphmill run`."""

from __future__ import annotations

import os
from typing import Any

from graphmill import _core, _gpus
from graphmill._profiling.program import current_profile

_OPT_LEVEL_L0 = -1

# For a session that is given no ConfigProto. tf.config sets them.
default_options = _core.SessionOptions()
default_options.allows_soft_placement = False


def options_for(config: Any, gpu: _core.GpuInfo | None) -> _core.SessionOptions:
    """Returns the options of a session with this ConfigProto, or with none, and starts its GPU."""
    options = _core.SessionOptions()
    options.optimize = os.environ.get("GRAPHMILL_OPTIMIZE") != "0"
    options.check_numerics = os.environ.get("GRAPHMILL_CHECK_NUMERICS") == "1"
    options.profile = current_profile()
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
