"""AddSign and PowerSign (Bello et al., 2017): longer steps where the gradient agrees with its average."""

from __future__ import annotations

import math
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public
from graphmill.v1._contrib.opt.adam_variants import FormulaOptimizer


class _SignOptimizer(FormulaOptimizer):
    def __init__(self, learning_rate: Any, beta: Any, sign_decay_fn: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._lr, self._beta, self._sign_decay_fn = learning_rate, beta, sign_decay_fn
        self._sign_decay = 1.0

    def _factor(self, agreement: Any) -> Any:
        raise NotImplementedError

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns the update. `sign_decay_fn` is called with `global_step`."""
        if self._sign_decay_fn is not None:
            self._sign_decay = self._sign_decay_fn(global_step)
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _create_slots(self, var_list: list[Any]) -> None:
        for variable in var_list:
            self._zeros_slot(variable, "m", self._name)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._apply_dense(tf.unsorted_segment_sum(grad.values, grad.indices, tf.shape(var)[0]), var)

    def _step(self, gradient: Any, variable: Any, rows: Any) -> Any:
        rate, beta, decay = self._as(variable, self._lr, self._beta, self._sign_decay)
        m = self.get_slot(variable, "m")
        mean = rows.write(m, beta * m + (1 - beta) * gradient)
        factor = self._factor(decay * tf.sign(gradient) * tf.sign(mean))
        return rows.write(variable, variable - rate * factor * gradient)


@public
class AddSignOptimizer(_SignOptimizer):
    """Scales the gradient by alpha + 1 where it agrees with its average, and by alpha - 1 elsewhere."""

    def __init__(
        self,
        learning_rate: Any = 0.1,
        alpha: Any = 1.0,
        beta: Any = 0.9,
        sign_decay_fn: Any = None,
        use_locking: bool = False,
        name: str = "AddSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, beta, sign_decay_fn, use_locking, name)
        self._alpha = alpha

    def _factor(self, agreement: Any) -> Any:
        return tf.cast(self._alpha, agreement.dtype) + agreement


@public
class PowerSignOptimizer(_SignOptimizer):
    """Multiplies the gradient by `base` where it agrees with its average, and divides it elsewhere."""

    def __init__(
        self,
        learning_rate: Any = 0.1,
        base: float = math.e,
        beta: Any = 0.9,
        sign_decay_fn: Any = None,
        use_locking: bool = False,
        name: str = "PowerSignOptimizer",
    ) -> None:
        super().__init__(learning_rate, beta, sign_decay_fn, use_locking, name)
        self._logbase = math.log(base)

    def _factor(self, agreement: Any) -> Any:
        return tf.exp(self._logbase * agreement)
