"""The optimizers that apply L1 and L2 penalties themselves, and so can bring weights to exactly zero."""

from __future__ import annotations

from typing import Any, ClassVar

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._train.engine_optimizer import EngineOptimizer, Hyperparameter

_PENALISED = {
    "lr": Hyperparameter("_learning_rate", "_learning_rate_tensor"),
    "l1": Hyperparameter("_l1_regularization_strength", "_l1_regularization_strength_tensor"),
    "l2": Hyperparameter("_l2_regularization_strength", "_l2_regularization_strength_tensor"),
}


class ProximalGradientDescentOptimizer(EngineOptimizer):
    """Steps against the gradient, and then shrinks the result (Duchi and Singer, 2009)."""

    _HYPERPARAMETERS: ClassVar = _PENALISED

    def __init__(
        self,
        learning_rate: Any,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalGradientDescent",
    ) -> None:
        """Keeps no state."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.proximal_gradient_descent()


class ProximalAdagradOptimizer(EngineOptimizer):
    """Takes Adagrad's step, with the slot "accumulator", and then shrinks the result (Duchi and Singer, 2009)."""

    _HYPERPARAMETERS: ClassVar = _PENALISED

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "ProximalAdagrad",
    ) -> None:
        """`initial_accumulator_value` must be positive."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._initial_accumulator_value = initial_accumulator_value
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength
        self._algorithm()  # Refuses a bad initial value at this line of the user's program.

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.proximal_adagrad(float(self._initial_accumulator_value))


class AdagradDAOptimizer(EngineOptimizer):
    """Adagrad with dual averaging (Duchi et al., 2011): each weight follows from the sums of all its gradients."""

    _HYPERPARAMETERS: ClassVar = {**_PENALISED, "global_step": Hyperparameter("_step_count", "_global_step_on_worker")}

    def __init__(
        self,
        learning_rate: Any,
        global_step: Any,
        initial_gradient_squared_accumulator_value: float = 0.1,
        l1_regularization_strength: Any = 0.0,
        l2_regularization_strength: Any = 0.0,
        use_locking: bool = False,
        name: str = "AdagradDA",
    ) -> None:
        """The penalties grow with `global_step`, so pass it to `minimize` too."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._global_step = global_step
        self._initial_gradient_squared_accumulator_value = initial_gradient_squared_accumulator_value
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength
        self._algorithm()  # Refuses a bad initial value at this line of the user's program.

    def _step_count(self) -> Any:
        return tf.identity(self._global_step) + 1

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.adagrad_dual_averaging(float(self._initial_gradient_squared_accumulator_value))
