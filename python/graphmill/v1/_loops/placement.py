"""tf.train.replica_device_setter. The graph records the devices, and everything runs in this process."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Collection
from typing import Any, Callable

from graphmill._absent import MANY_MACHINES
from graphmill.v1._framework.devices import DeviceSpec
from graphmill.v1._framework.tracebacks import entry_point

_TABLES = ("MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable")
_STATE_OPS = ("Variable", "VariableV2", "VarHandleOp", *_TABLES, *(f"{table}V2" for table in _TABLES))


@entry_point
def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Collection[str] | None = None,
    ps_strategy: Callable[[Any], int] | None = None,
) -> Callable[[Any], str] | None:
    """Returns a function for `tf.device` that deals variables out to the ps tasks, or None if there are none."""
    ps_spec = DeviceSpec.from_string(ps_device or "")
    if cluster is not None:
        jobs = cluster if isinstance(cluster, dict) else cluster.as_dict()
        ps_tasks = len(jobs.get(ps_spec.job) or ())
    if ps_tasks == 0:
        return None
    if ps_strategy is not None and not callable(ps_strategy):
        raise TypeError(f"ps_strategy must be a function of an operation, but is {ps_strategy!r}.")
    warnings.warn(
        f"graphmill has no parameter servers, so this process keeps its variables to itself. {MANY_MACHINES}",
        stacklevel=3,  # Past entry_point.
    )
    turns = itertools.cycle(range(ps_tasks))

    def choose(op: Any) -> str:
        if op.device and not merge_devices:
            return str(op.device)
        own = DeviceSpec.from_string(op.device)
        is_state = bool(ps_device) and op.type in (_STATE_OPS if ps_ops is None else ps_ops)
        chosen = DeviceSpec.from_string((ps_device if is_state else worker_device) or "")
        if is_state and chosen.job and own.job in (None, chosen.job):
            chosen.task = next(turns) if ps_strategy is None else ps_strategy(op)
        return chosen.make_merged_spec(own).to_string()

    return choose
