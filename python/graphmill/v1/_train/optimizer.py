"""The base class of optimizers, which users subclass."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Callable

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.conversion import constant, convert_to_tensor
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import colocate_with, control_dependencies, init_scope, name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, ShapeLike, TensorLike
from graphmill.v1._train import slots


def _sparse_or_dense(gradient: Any) -> Any:
    if isinstance(gradient, IndexedSlices):
        # One that the user made may hold lists or arrays.
        return IndexedSlices(
            convert_to_tensor(gradient.values), convert_to_tensor(gradient.indices), gradient.dense_shape
        )
    return None if gradient is None else convert_to_tensor(gradient)


def _sum_repeated_rows(gradient: IndexedSlices) -> IndexedSlices:
    summed: IndexedSlices = _core.sum_repeated_rows(gradient.graph, gradient)
    return summed


@export("train.Optimizer")
class Optimizer:
    """Turns a loss into an op that updates variables.

    A subclass makes its state in `_create_slots`, converts its hyperparameters in `_prepare`, updates one variable in
    `_apply_dense`, `_apply_sparse` and their `_resource` twins, and may end the step in `_finish`.
    """

    # Every gradient sees the variables as they were before any update, so all three modes give the same result.
    GATE_NONE = 0
    GATE_OP = 1
    GATE_GRAPH = 2

    def __init__(self, use_locking: bool, name: str) -> None:
        """`use_locking` makes each update atomic. `name` names the update op and the slots."""
        if not name:
            raise ValueError("An optimizer needs a name.")
        self._use_locking = use_locking
        self._name = name
        self._slots: dict[str, dict[tuple[Graph, str], Any]] = {}
        self._non_slot_dict: dict[tuple[str, Graph | None], Any] = {}

    def get_name(self) -> str:
        """Returns the optimizer's name."""
        return self._name

    @entry_point
    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: TensorLike | None = None,
    ) -> Operation:
        """Returns an op that takes one step: `compute_gradients`, then `apply_gradients`."""
        pairs = self.compute_gradients(
            loss,
            var_list=var_list,
            gate_gradients=gate_gradients,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
            grad_loss=grad_loss,
        )
        if all(gradient is None for gradient, _ in pairs):
            raise _no_gradients(pairs)
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    @entry_point
    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: TensorLike | None = None,
    ) -> list[tuple[Any, Any]]:
        """Returns a (gradient, variable) pair for each of `var_list`, by default the trainable variables.

        A gradient is a Tensor, an IndexedSlices, or None if the loss does not depend on the variable.
        """
        if gate_gradients not in (self.GATE_NONE, self.GATE_OP, self.GATE_GRAPH):
            raise ValueError(f"gate_gradients must be GATE_NONE, GATE_OP or GATE_GRAPH, but is {gate_gradients!r}.")
        loss = self._call_if_callable(loss)
        self._assert_valid_dtypes([loss] if grad_loss is None else [loss, grad_loss])
        variables = tf.trainable_variables() if var_list is None else nest.flatten(var_list)
        if not variables:
            from graphmill.v1._mistakes.gradients import explain_no_variables

            raise ValueError(explain_no_variables(loss, var_list is not None))
        gradients = tf.gradients(
            loss,
            variables,
            grad_ys=grad_loss,
            aggregation_method=aggregation_method,
            colocate_gradients_with_ops=colocate_gradients_with_ops,
        )
        pairs = list(zip(gradients, variables))
        self._assert_valid_dtypes([variable for gradient, variable in pairs if gradient is not None])
        return pairs

    @entry_point
    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], global_step: Any = None, name: str | None = None
    ) -> Operation:
        """Returns an op that updates each variable by its gradient, and then adds one to `global_step`."""
        given = [(_sparse_or_dense(gradient), variable) for gradient, variable in grads_and_vars]
        if not given:
            raise ValueError("No variables provided. If they came from zip(), an earlier loop may have used it up.")
        pairs = [(gradient, variable) for gradient, variable in given if gradient is not None]
        if not pairs:
            raise _no_gradients(given)
        for _, variable in pairs:
            if not isinstance(variable, tf.Variable):
                from graphmill.v1._mistakes.assignments import not_a_variable

                raise NotImplementedError(not_a_variable(variable, "Trying to update a Tensor.", "minimize"))
        with init_scope():
            self._create_slots([variable for _, variable in pairs])
        with name_scope(name, self._name) as scope:
            self._prepare()
            with control_dependencies([gradient for gradient, _ in pairs]):
                gate = tf.no_op("gradients_ready")  # Only an exported graph waits for it.
            updates = []
            for gradient, variable in pairs:
                with name_scope(f"update_{variable.op.name}"), colocate_with(variable):
                    updates.append(self._update_and_constrain(gradient, variable))
            _core.gate_exported_writes(gate)
            if global_step is None:
                step = self._finish(updates, scope)
            else:
                with control_dependencies([self._finish(updates, "update")]), colocate_with(global_step):
                    step = self._increment(global_step, scope)
        train_op: Operation = step if isinstance(step, Operation) else step.op
        if train_op not in train_op.graph.get_collection_ref(GraphKeys.TRAIN_OP):
            train_op.graph.add_to_collection(GraphKeys.TRAIN_OP, train_op)
        return train_op

    def get_slot(self, var: Any, name: str) -> Any:
        """Returns the variable that the optimizer keeps for `var` under a name, or None."""
        return self._slots.get(name, {}).get((var.graph, var.op.name))

    def get_slot_names(self) -> list[str]:
        """Returns the names of the slots made so far, sorted."""
        return sorted(self._slots)

    def variables(self) -> list[Any]:
        """Returns the optimizer's own variables in the default graph, sorted by name."""
        owned = list(self._non_slot_variables())
        for by_variable in self._slots.values():
            owned.extend(by_variable.values())
        graph = get_default_graph()
        return sorted((variable for variable in owned if variable.graph is graph), key=lambda variable: variable.name)

    @staticmethod
    def _increment(step: Any, name: str) -> Any:
        if slots.is_resource(step):
            return apply_op("AssignAddVariableOp", step.handle, constant(1, dtype=step.dtype), name=name)
        return tf.assign_add(step, 1, name=name)

    def _update_and_constrain(self, gradient: Any, variable: Any) -> Any:
        is_resource = slots.is_resource(variable)
        if isinstance(gradient, IndexedSlices):
            if variable.constraint is not None:
                raise RuntimeError(f"{variable.name} has a constraint, which cannot be applied with a sparse gradient.")
            if is_resource:
                return self._resource_apply_sparse_duplicate_indices(gradient.values, variable, gradient.indices)
            return self._apply_sparse_duplicate_indices(gradient, variable)
        update = (
            self._resource_apply_dense(gradient, variable) if is_resource else self._apply_dense(gradient, variable)
        )
        if variable.constraint is None:
            return update
        with control_dependencies([update]):
            return variable.assign(variable.constraint(variable))

    # The hooks that subclasses override.

    def _valid_dtypes(self) -> set[dtypes.DType]:
        return {dtypes.float16, dtypes.float32, dtypes.float64}

    def _create_slots(self, var_list: list[Any]) -> None:
        """Makes the state for these variables, unless it exists."""

    def _prepare(self) -> None:
        """Builds the tensors that all the updates share."""

    def _apply_dense(self, grad: Tensor, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _apply_dense.")

    def _resource_apply_dense(self, grad: Tensor, handle: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _resource_apply_dense.")

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _apply_sparse.")

    def _resource_apply_sparse(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define _resource_apply_sparse.")

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Any) -> Any:
        return self._apply_sparse(_sum_repeated_rows(grad), var)

    def _resource_apply_sparse_duplicate_indices(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        summed = _sum_repeated_rows(IndexedSlices(grad, indices))
        return self._resource_apply_sparse(summed.values, handle, summed.indices)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        return tf.group(*update_ops, name=name_scope)

    # The helpers that subclasses call.

    def _assert_valid_dtypes(self, tensors: Iterable[Any]) -> None:
        valid = self._valid_dtypes()
        for tensor in tensors:
            if not hasattr(getattr(tensor, "dtype", None), "base_dtype"):
                raise AttributeError(
                    f"The loss must be a tensor, but is of type {type(tensor).__name__}. A number has no way back "
                    "to the variables.\nFix: build the loss with tf ops alone, without sess.run, eval() or NumPy."
                )
            if tensor.dtype.base_dtype not in valid:
                names = ", ".join(sorted(dtype.name for dtype in valid))
                raise ValueError(
                    f"Invalid type {tensor.dtype.base_dtype.name} for {tensor.name}: the optimizer needs {names}."
                    "\nFix: compute it in floats from the variables on, since no gradient passes a cast from integers."
                )

    def _call_if_callable(self, param: Any) -> Any:
        return param() if callable(param) else param

    def _slot_dict(self, slot_name: str) -> dict[tuple[Graph, str], Any]:
        return self._slots.setdefault(slot_name, {})

    def _find_or_make_slot(self, var: Any, slot_name: str, make: Callable[[], Any]) -> Any:
        by_variable = self._slot_dict(slot_name)
        key = (var.graph, var.op.name)
        if key not in by_variable:
            with colocate_with(var):
                by_variable[key] = make()
        return by_variable[key]

    def _zeros_slot(self, var: Any, slot_name: str, op_name: str) -> Any:
        return self._filled_slot(var, 0, slot_name, op_name)

    def _filled_slot(self, var: Any, fill: float, slot_name: str, op_name: str) -> Any:
        return self._find_or_make_slot(var, slot_name, lambda: slots.create_filled_slot(var, fill, op_name))

    def _get_or_make_slot(self, var: Any, val: TensorLike, slot_name: str, op_name: str) -> Any:
        return self._find_or_make_slot(var, slot_name, lambda: slots.create_slot(var, val, op_name))

    def _get_or_make_slot_with_initializer(
        self, var: Any, initializer: Any, shape: ShapeLike, dtype: DTypeLike, slot_name: str, op_name: str
    ) -> Any:
        return self._find_or_make_slot(
            var, slot_name, lambda: slots.create_slot_with_initializer(var, initializer, shape, dtype, op_name)
        )

    def _create_non_slot_variable(self, initial_value: Any, name: str, colocate_with: Any) -> Any:
        key = (name, colocate_with.graph)
        if key not in self._non_slot_dict:
            with tf.colocate_with(colocate_with):
                self._non_slot_dict[key] = tf.Variable(
                    initial_value, name=name, trainable=False, use_resource=slots.is_resource(colocate_with)
                )
        return self._non_slot_dict[key]

    def _get_non_slot_variable(self, name: str, graph: Graph | None = None) -> Any:
        return self._non_slot_dict.get((name, graph))

    def _non_slot_variables(self) -> Iterable[Any]:
        return self._non_slot_dict.values()


def _no_gradients(pairs: list[tuple[Any, Any]]) -> ValueError:
    from graphmill.v1._mistakes.gradients import explain_all_none

    return ValueError(explain_all_none([variable for _, variable in pairs]))
