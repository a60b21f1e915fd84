"""Connects the hooks of Optimizer to an algorithm of the engine, which decides the slots and the update nodes."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._framework.conversion import (
    convert_to_tensor,
)
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._train import slots
from graphmill.v1._train.optimizer import Optimizer


class Hyperparameter(NamedTuple):
    """The attributes under which TensorFlow keeps a hyperparameter. Programs read them, and some set them."""

    given: str
    tensor: str


class EngineOptimizer(Optimizer):
    """The base of the built-in optimizers."""

    # By the names that the algorithm knows them by.
    _HYPERPARAMETERS: ClassVar[dict[str, Hyperparameter]]

    def _algorithm(self) -> _core.Algorithm:
        raise NotImplementedError

    def _slot_variable_name(self, slot_name: str) -> str:
        return self._name

    def _create_slots(self, var_list: list[Any]) -> None:
        algorithm = self._algorithm()
        first = min(var_list, key=lambda variable: variable.name)
        for power in algorithm.powers:
            base = getattr(self, self._HYPERPARAMETERS[power.base].given)
            self._create_non_slot_variable(initial_value=base, name=power.name, colocate_with=first)
        for variable in var_list:
            for slot in algorithm.slots:
                self._filled_slot(variable, slot.initial_value, slot.name, self._slot_variable_name(slot.name))

    def _prepare(self) -> None:
        for name, attributes in self._HYPERPARAMETERS.items():
            value = self._call_if_callable(getattr(self, attributes.given))
            setattr(self, attributes.tensor, convert_to_tensor(value, name="learning_rate" if name == "lr" else name))

    def _hyperparameter(self, name: str) -> Tensor:
        return convert_to_tensor(getattr(self, self._HYPERPARAMETERS[name].tensor))

    def _power(self, name: str) -> Tensor:
        return slots.writable(self._get_non_slot_variable(name, get_default_graph()))

    def _update(self, gradient: Tensor | IndexedSlices, variable: Any) -> Operation:
        algorithm = self._algorithm()
        inputs = {name: self._hyperparameter(name) for name in self._HYPERPARAMETERS}
        inputs.update((power.name, self._power(power.name)) for power in algorithm.powers)
        inputs.update((slot.argument, slots.writable(self.get_slot(variable, slot.name))) for slot in algorithm.slots)
        update: Operation = algorithm.update(
            variable.graph, slots.writable(variable), gradient, inputs, bool(self._use_locking)
        )
        return update

    def _apply_dense(self, grad: Tensor, var: Any) -> Any:
        return self._update(convert_to_tensor(grad), var)

    def _resource_apply_dense(self, grad: Tensor, var: Any) -> Any:
        return self._update(convert_to_tensor(grad), var)

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        return self._update(grad, var)

    def _resource_apply_sparse(self, grad: Tensor, var: Any, indices: Tensor) -> Any:
        return self._update(IndexedSlices(grad, indices), var)

    def _has_own_sparse_update(self) -> bool:
        """A subclass's sparse update expects distinct rows. The engine has faster ways with repeated ones."""
        hooks = ("_apply_sparse", "_resource_apply_sparse", "_apply_sparse_shared")
        builtin = next(cls for cls in type(self).__mro__ if EngineOptimizer in cls.__bases__)
        return any(getattr(type(self), hook, None) is not getattr(builtin, hook, None) for hook in hooks)

    def _apply_sparse_duplicate_indices(self, grad: IndexedSlices, var: Any) -> Any:
        if self._has_own_sparse_update():
            return super()._apply_sparse_duplicate_indices(grad, var)
        return self._update(grad, var)

    def _resource_apply_sparse_duplicate_indices(self, grad: Tensor, handle: Any, indices: Tensor) -> Any:
        if self._has_own_sparse_update():
            return super()._resource_apply_sparse_duplicate_indices(grad, handle, indices)
        return self._update(IndexedSlices(grad, indices), handle)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        graph = get_default_graph()
        with control_dependencies(update_ops):
            advances = [
                _core.advance_power(
                    graph, self._power(power.name), self._hyperparameter(power.base), bool(self._use_locking)
                )
                for power in self._algorithm().powers
            ]
        return tf.group(*update_ops, *advances, name=name_scope)
