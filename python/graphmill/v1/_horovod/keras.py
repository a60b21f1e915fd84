"""horovod.keras: its optimizer, and collectives that take and return arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._horovod import collectives
from graphmill.v1._horovod.collectives import Average, Compression, ReduceOp, reduce_gradients


def _distributed_class(
    base: Any, name: str | None, compression: Any, sparse_as_dense: bool, op: ReduceOp = Average
) -> Any:
    """Returns a subclass under the same name, so that a saved model also loads without Horovod."""

    def average(gradients: Any, variables: Any) -> list[Any]:
        with tf.name_scope(f"{name or 'Distributed' + base.__name__}_Allreduce"):
            return reduce_gradients(gradients, variables, compression, sparse_as_dense, op)

    def get_gradients(self: Any, loss: Any, params: Any) -> list[Any]:
        self._has_averaged = True
        return average(base.get_gradients(self, loss, params), tf.nest.flatten(params))

    def apply_gradients(self: Any, grads_and_vars: Iterable[tuple[Any, Any]], name: str | None = None) -> Any:
        pairs = list(grads_and_vars)
        if not vars(self).pop("_has_averaged", False):  # They come from `minimize`, or from the program.
            variables = [variable for _, variable in pairs]
            pairs = list(zip(average([gradient for gradient, _ in pairs], variables), variables))
        return base.apply_gradients(self, pairs, name)

    return type(base.__name__, (base,), {"get_gradients": get_gradients, "apply_gradients": apply_gradients})


@entry_point
def DistributedOptimizer(
    optimizer: Any,
    name: str | None = None,
    device_dense: str = "",
    device_sparse: str = "",
    compression: Any = Compression.none,
    sparse_as_dense: bool = False,
    *,
    op: ReduceOp = Average,
) -> Any:
    """Returns an optimizer of the same kind and settings, which uses the mean of all ranks' gradients."""
    if isinstance(optimizer, tf.keras.optimizers.TFOptimizer):
        optimizer = optimizer.optimizer
    if not isinstance(optimizer, tf.keras.optimizers.Optimizer):
        from graphmill.v1._horovod import training

        return training.DistributedOptimizer(
            optimizer, name, compression=compression, sparse_as_dense=sparse_as_dense, op=op
        )
    distributed = _distributed_class(type(optimizer), name, compression, sparse_as_dense, op)
    return distributed.from_config(optimizer.get_config())


@entry_point
def load_model(
    filepath: Any, custom_optimizers: Any = None, custom_objects: Any = None, compression: Any = Compression.none
) -> Any:
    """Loads a model whose optimizer goes on from its saved state as a DistributedOptimizer."""
    known = [*vars(tf.keras.optimizers).values(), *(custom_optimizers or ())]
    distributed = {
        kind.__name__: _distributed_class(kind, None, compression, sparse_as_dense=False)
        for kind in known
        if isinstance(kind, type) and issubclass(kind, tf.keras.optimizers.Optimizer)
    }
    return tf.keras.models.load_model(filepath, custom_objects={**distributed, **(custom_objects or {})})


@entry_point
def broadcast_global_variables(root_rank: int) -> None:
    """Gives the variables in Keras' session the values that they have on the root."""
    tf.keras.backend.get_session().run(collectives.broadcast_global_variables(root_rank))


def _evaluate(collective: Callable[[Any], Any], value: Any, name: str | None) -> Any:
    with tf.Graph().as_default(), tf.Session() as session:  # So that the model's graph does not grow.
        return session.run(collective(tf.constant(value, name=name)))


@entry_point
def allreduce(value: Any, name: str | None = None, average: bool = True) -> Any:
    """Returns the mean or the sum of an array or a number over all ranks."""
    return _evaluate(lambda tensor: collectives.allreduce(tensor, average), value, name)


@entry_point
def allgather(value: Any, name: str | None = None) -> Any:
    """Returns the arrays of all ranks, joined along the first axis."""
    return _evaluate(collectives.allgather, value, name)


@entry_point
def broadcast(value: Any, root_rank: int, name: str | None = None) -> Any:
    """Returns the root's array or number."""
    return _evaluate(lambda tensor: collectives.broadcast(tensor, root_rank), value, name)
