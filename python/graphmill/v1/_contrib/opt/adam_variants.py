"""Relatives of Adam."""

from __future__ import annotations

from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public
from graphmill.v1._train.optimizer import Optimizer
from graphmill.v1._train.optimizers import AdamOptimizer


class _Rows(NamedTuple):
    """The part of a variable that a gradient covers: some distinct rows, or all of it for None."""

    indices: Any
    use_locking: bool

    def read(self, variable: Any) -> Any:
        return variable if self.indices is None else tf.gather(variable, self.indices)

    def write(self, variable: Any, value: Any) -> Any:
        if self.indices is None:
            return tf.assign(variable, value, use_locking=self.use_locking)
        return tf.scatter_update(variable, self.indices, value, use_locking=self.use_locking)


class FormulaOptimizer(Optimizer):
    """An optimizer with one formula, `_step`, for all kinds of variable and gradient."""

    def _step(self, gradient: Any, variable: Any, rows: _Rows) -> Any:
        raise NotImplementedError

    def _as(self, variable: Any, *values: Any) -> list[Any]:
        return [tf.cast(self._call_if_callable(value), variable.dtype.base_dtype) for value in values]

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._step(grad, var, _Rows(None, self._use_locking))

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._step(grad.values, var, _Rows(grad.indices, self._use_locking))

    def _resource_apply_dense(self, grad: Any, handle: Any) -> Any:
        return self._apply_dense(grad, handle)

    def _resource_apply_sparse(self, grad: Any, handle: Any, indices: Any) -> Any:
        return self._apply_sparse(tf.IndexedSlices(grad, indices), handle)


def _adam_terms(optimizer: Any, variable: Any) -> tuple[Any, ...]:
    """Returns the rate with its corrections for bias, beta1, beta2 and epsilon, in the variable's dtype."""
    given = (optimizer._lr_t, optimizer._beta1_t, optimizer._beta2_t, optimizer._epsilon_t)
    rate, beta1, beta2, epsilon, power1, power2 = (
        tf.cast(value, variable.dtype.base_dtype) for value in (*given, *optimizer._get_beta_accumulators())
    )
    return rate * tf.sqrt(1 - power2) / (1 - power1), beta1, beta2, epsilon


@public
class LazyAdamOptimizer(AdamOptimizer):
    """Adam in which a sparse gradient changes only its own rows, of the variable and of the slots."""

    def _apply_sparse_shared(self, grad: Any, var: Any, indices: Any, scatter_add: Any) -> Any:
        rate, beta1, beta2, epsilon = _adam_terms(self, var)
        rows = _Rows(indices, self._use_locking)
        m, v = self.get_slot(var, "m"), self.get_slot(var, "v")
        mean = beta1 * rows.read(m) + (1 - beta1) * grad
        square = beta2 * rows.read(v) + (1 - beta2) * tf.square(grad)
        moved = scatter_add(var, indices, -rate * mean / (tf.sqrt(square) + epsilon))
        return tf.group(rows.write(m, mean), rows.write(v, square), moved)


@public
class NadamOptimizer(AdamOptimizer):
    """Adam with Nesterov's momentum (Dozat, 2016)."""

    def _advance(self, gradient: Any, variable: Any) -> Any:
        """Returns the change to the variable. Computing it updates the slots."""
        rate, beta1, beta2, epsilon = _adam_terms(self, variable)
        whole = _Rows(None, self._use_locking)
        m, v = self.get_slot(variable, "m"), self.get_slot(variable, "v")
        mean = whole.write(m, beta1 * m + (1 - beta1) * gradient)
        square = whole.write(v, beta2 * v + (1 - beta2) * tf.square(gradient))
        return -rate * (beta1 * mean + (1 - beta1) * gradient) / (tf.sqrt(square) + epsilon)

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return tf.assign_add(var, self._advance(grad, var), use_locking=self._use_locking)

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        return self._apply_dense(grad, var)

    def _apply_sparse_shared(self, grad: Any, var: Any, indices: Any, scatter_add: Any) -> Any:
        dense = tf.unsorted_segment_sum(grad, indices, tf.shape(var)[0])
        return scatter_add(var, indices, tf.gather(self._advance(dense, var), indices))


@public
class AdaMaxOptimizer(FormulaOptimizer):
    """Adam with the largest recent gradient in place of their root mean square. Sparse updates are lazy."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdaMax",
    ) -> None:
        super().__init__(use_locking, name)
        self._lr, self._beta1, self._beta2, self._epsilon = learning_rate, beta1, beta2, epsilon

    def _create_slots(self, var_list: list[Any]) -> None:
        self._create_non_slot_variable(self._beta1, "beta1_power", min(var_list, key=lambda variable: variable.name))
        for variable in var_list:
            self._zeros_slot(variable, "m", self._name)
            self._zeros_slot(variable, "v", self._name)

    def _power(self) -> Any:
        return self._get_non_slot_variable("beta1_power", tf.get_default_graph())

    def _step(self, gradient: Any, variable: Any, rows: _Rows) -> Any:
        rate, beta1, beta2, epsilon, power = self._as(
            variable, self._lr, self._beta1, self._beta2, self._epsilon, self._power()
        )
        m, v = self.get_slot(variable, "m"), self.get_slot(variable, "v")
        mean = beta1 * rows.read(m) + (1 - beta1) * gradient
        largest = tf.maximum(beta2 * rows.read(v), tf.abs(gradient))
        moved = rows.read(variable) - rate / (1 - power) * mean / (largest + epsilon)
        return tf.group(rows.write(m, mean), rows.write(v, largest), rows.write(variable, moved))

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        power = self._power()
        with tf.control_dependencies(update_ops):
            return tf.group(power.assign(power * self._as(power, self._beta1)[0]), name=name_scope)
