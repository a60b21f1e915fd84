"""Layer-wise adaptive rate scaling."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public
from graphmill.v1._contrib.opt.adam_variants import FormulaOptimizer


@public
class LARSOptimizer(FormulaOptimizer):
    """Momentum with a rate for each variable, in proportion to its norm over its gradient's (You et al., 2017).

    Variables whose names contain a word of `skip_list` get the plain rate.
    """

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any = 0.9,
        weight_decay: Any = 0.0001,
        eeta: Any = 0.001,
        epsilon: Any = 0.0,
        name: str = "LARSOptimizer",
        skip_list: Any = None,
        use_nesterov: bool = False,
    ) -> None:
        if momentum < 0 or weight_decay < 0:
            raise ValueError(f"momentum and weight_decay may not be negative, but are {momentum} and {weight_decay}.")
        super().__init__(False, name)
        self._settings = (learning_rate, momentum, weight_decay, eeta, epsilon)
        self._skip_list = skip_list or ()
        self._use_nesterov = use_nesterov

    def _create_slots(self, var_list: list[Any]) -> None:
        for variable in var_list:
            self._zeros_slot(variable, "momentum", self._name)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._apply_dense(tf.convert_to_tensor(grad), var)

    def _step(self, gradient: Any, variable: Any, rows: Any) -> Any:
        rate, momentum, decay, trust, epsilon = self._as(variable, *self._settings)
        if not any(word in variable.name for word in self._skip_list):
            size, slope = tf.norm(variable), tf.norm(gradient)
            ratio = trust * size / (slope + decay * size + epsilon)
            rate *= tf.where((size > 0) & (slope > 0), ratio, tf.ones_like(ratio))
        slot = self.get_slot(variable, "momentum")
        velocity = rows.write(slot, momentum * slot + gradient)
        direction = gradient + momentum * velocity if self._use_nesterov else velocity
        return rows.write(variable, variable - rate * direction)
