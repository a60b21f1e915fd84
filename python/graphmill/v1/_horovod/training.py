"""The optimizer and the hook that keep the ranks' variables equal."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._horovod.collectives import (
    Average,
    Compression,
    ReduceOp,
    broadcast_global_variables,
    reduce_gradients,
)
from graphmill.v1._loops.hook import SessionRunHook
from graphmill.v1._train.optimizer import Optimizer


class DistributedOptimizer(Optimizer):
    """Wraps an optimizer, so that `compute_gradients` and `minimize` use the mean of all ranks' gradients."""

    def __new__(cls, optimizer: Any = None, *args: Any, **kwargs: Any) -> Any:
        """An optimizer of Keras stays one, as with `horovod.keras`. A copy is made with no arguments."""
        if not hasattr(optimizer, "get_updates"):
            return super().__new__(cls)
        from graphmill.v1._horovod import keras

        kwargs.pop("use_locking", None)  # Keras has no such setting.
        return keras.DistributedOptimizer(optimizer, *args[:1], *args[2:], **kwargs)

    def __init__(
        self,
        optimizer: Any,
        name: str | None = None,
        use_locking: bool = False,
        device_dense: str = "",
        device_sparse: str = "",
        compression: Any = Compression.none,
        sparse_as_dense: bool = False,
        *,
        op: ReduceOp = Average,
    ) -> None:
        """`compression` applies to dense gradients, and `sparse_as_dense` makes all of them dense."""
        if not isinstance(optimizer, Optimizer):
            raise ValueError(f"optimizer must be an optimizer of tf.train or Keras, but is {optimizer!r}.")
        super().__init__(use_locking, name or f"Distributed{type(optimizer).__name__}")
        self._optimizer = optimizer
        self._compression, self._sparse_as_dense, self._op = compression, sparse_as_dense, op

    @entry_point
    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        """Returns the other optimizer's pairs, with each gradient averaged over the ranks."""
        gradients, variables = zip(*self._optimizer.compute_gradients(*args, **kwargs))
        with tf.name_scope(f"{self._name}_Allreduce"):
            reduced = reduce_gradients(gradients, variables, self._compression, self._sparse_as_dense, self._op)
        return list(zip(reduced, variables))

    @entry_point
    def apply_gradients(self, *args: Any, **kwargs: Any) -> Any:
        """Returns the other optimizer's step. It averages nothing: the gradients come from `compute_gradients`."""
        return self._optimizer.apply_gradients(*args, **kwargs)

    def get_slot(self, var: Any, name: str) -> Any:
        """Returns a slot of the other optimizer."""
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        """Returns the names of the other optimizer's slots."""
        return self._optimizer.get_slot_names()

    def variables(self) -> list[Any]:
        """Returns the other optimizer's variables."""
        return self._optimizer.variables()


class BroadcastGlobalVariablesHook(SessionRunHook):
    """Starts every rank from the root's variables, whether those were initialised or restored."""

    def __init__(self, root_rank: int, device: str = "") -> None:
        self.root_rank, self.device = root_rank, device
        self.bcast_op: Any = None

    def begin(self) -> None:
        """Builds the broadcast, once for each graph."""
        if self.bcast_op is None or self.bcast_op.graph is not tf.get_default_graph():
            with tf.device(self.device):
                self.bcast_op = broadcast_global_variables(self.root_rank)

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Runs the broadcast."""
        session.run(self.bcast_op)
