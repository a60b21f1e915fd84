"""What a model that was written for several TPU shards calls. On the processor there is one shard."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.opt.wrappers import OptimizerWrapper


def _require_one_shard(group_assignment: Any) -> None:
    if group_assignment is not None and tf.nest.flatten(group_assignment) != [0]:
        raise ValueError(f"There is one shard, so group_assignment can only be [[0]], not {group_assignment!r}.")


def cross_replica_sum(x: Any, group_assignment: Any = None, name: str | None = None) -> Any:
    """Returns the sum of `x` over the one shard."""
    _require_one_shard(group_assignment)
    return tf.identity(x, name or "CrossReplicaSum")


class CrossShardOptimizer(OptimizerWrapper):
    """Applies the sum or the mean of the shards' gradients. Of one shard, either is its gradient."""

    def __init__(
        self,
        opt: Any,
        reduction: str = "weighted_mean",
        name: str = "CrossShardOptimizer",
        group_assignment: Any = None,
    ) -> None:
        if reduction not in (tf.losses.Reduction.SUM, tf.losses.Reduction.MEAN):
            raise ValueError(f"reduction must be Reduction.SUM or Reduction.MEAN, not {reduction!r}.")
        _require_one_shard(group_assignment)
        super().__init__(opt, False, name)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns the wrapped optimizer's update."""
        return self._optimizer.apply_gradients(grads_and_vars, global_step, name)
