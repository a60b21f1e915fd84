"""The built-in optimizers. A hyperparameter is a number, a scalar tensor, or a function that returns one."""

from __future__ import annotations

from typing import Any, Callable, ClassVar

from graphmill import _core
from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._train.engine_optimizer import EngineOptimizer, Hyperparameter

_LEARNING_RATE = Hyperparameter("_learning_rate", "_learning_rate_tensor")
_MOMENTUM = Hyperparameter("_momentum", "_momentum_tensor")


@export("train.GradientDescentOptimizer")
class GradientDescentOptimizer(EngineOptimizer):
    """Steps against the gradient: `var -= learning_rate * grad`."""

    _HYPERPARAMETERS: ClassVar = {"lr": _LEARNING_RATE}

    def __init__(self, learning_rate: Any, use_locking: bool = False, name: str = "GradientDescent") -> None:
        """Keeps no state."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.gradient_descent()


@export("train.MomentumOptimizer")
class MomentumOptimizer(EngineOptimizer):
    """Steps along a decaying sum of gradients, which it keeps in the slot "momentum"."""

    _HYPERPARAMETERS: ClassVar = {"lr": _LEARNING_RATE, "momentum": _MOMENTUM}

    def __init__(
        self,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "Momentum",
        use_nesterov: bool = False,
    ) -> None:
        """With `use_nesterov` each step looks one step further ahead."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._momentum = momentum
        self._use_nesterov = use_nesterov

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.momentum(bool(self._use_nesterov))


@export("train.AdamOptimizer")
class AdamOptimizer(EngineOptimizer):
    """Adam (Kingma and Ba, 2015), with the slots "m" and "v". Rows without a sparse gradient still move."""

    _HYPERPARAMETERS: ClassVar = {
        "lr": Hyperparameter("_lr", "_lr_t"),
        "beta1": Hyperparameter("_beta1", "_beta1_t"),
        "beta2": Hyperparameter("_beta2", "_beta2_t"),
        "epsilon": Hyperparameter("_epsilon", "_epsilon_t"),
    }

    def __init__(
        self,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adam",
    ) -> None:
        """`epsilon` is added to the root of "v" before its bias is corrected."""
        super().__init__(use_locking, name)
        self._lr = learning_rate
        self._beta1 = beta1
        self._beta2 = beta2
        self._epsilon = epsilon

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.adam()

    def _get_beta_accumulators(self) -> tuple[Any, ...]:
        return tuple(self._get_non_slot_variable(power.name, get_default_graph()) for power in self._algorithm().powers)

    # Variants such as Nadam replace this one hook for both kinds of variable.
    def _apply_sparse_shared(self, grad: Tensor, var: Any, indices: Tensor, scatter_add: Callable[..., Any]) -> Any:
        return self._update(IndexedSlices(grad, indices), var)

    def _scatter_add(self, var: Any, indices: Tensor, rows: Tensor) -> Any:
        return tf.scatter_add(var, indices, rows, use_locking=self._use_locking)

    def _apply_sparse(self, grad: IndexedSlices, var: Any) -> Any:
        return self._apply_sparse_shared(grad.values, var, grad.indices, self._scatter_add)

    def _resource_apply_sparse(self, grad: Tensor, var: Any, indices: Tensor) -> Any:
        return self._apply_sparse_shared(grad, var, indices, self._scatter_add)


@export("train.AdagradOptimizer")
class AdagradOptimizer(EngineOptimizer):
    """Adagrad (Duchi et al., 2011), which sums the squared gradients in the slot "accumulator"."""

    _HYPERPARAMETERS: ClassVar = {"lr": _LEARNING_RATE}

    def __init__(
        self,
        learning_rate: Any,
        initial_accumulator_value: float = 0.1,
        use_locking: bool = False,
        name: str = "Adagrad",
    ) -> None:
        """`initial_accumulator_value` must be positive."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._initial_accumulator_value = initial_accumulator_value
        self._algorithm()  # Refuses a bad initial value at this line of the user's program.

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.adagrad(float(self._initial_accumulator_value))


@export("train.AdadeltaOptimizer")
class AdadeltaOptimizer(EngineOptimizer):
    """Adadelta (Zeiler, 2012), with the slots "accum" and "accum_update"."""

    _HYPERPARAMETERS: ClassVar = {
        "lr": Hyperparameter("_lr", "_lr_t"),
        "rho": Hyperparameter("_rho", "_rho_t"),
        "epsilon": Hyperparameter("_epsilon", "_epsilon_t"),
    }

    def __init__(
        self,
        learning_rate: Any = 0.001,
        rho: Any = 0.95,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "Adadelta",
    ) -> None:
        """`rho` is the decay of both averages. The paper's method has a `learning_rate` of 1."""
        super().__init__(use_locking, name)
        self._lr = learning_rate
        self._rho = rho
        self._epsilon = epsilon

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.adadelta()


@export("train.RMSPropOptimizer")
class RMSPropOptimizer(EngineOptimizer):
    """Divides each gradient by its recent root mean square. Its slots are "rms", "momentum" and, if centered, "mg"."""

    _HYPERPARAMETERS: ClassVar = {
        "lr": _LEARNING_RATE,
        "rho": Hyperparameter("_decay", "_decay_tensor"),
        "momentum": _MOMENTUM,
        "epsilon": Hyperparameter("_epsilon", "_epsilon_tensor"),
    }

    def __init__(
        self,
        learning_rate: Any,
        decay: Any = 0.9,
        momentum: Any = 0.0,
        epsilon: Any = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        name: str = "RMSProp",
    ) -> None:
        """With `centered` it divides by the gradient's standard deviation instead."""
        super().__init__(use_locking, name)
        self._learning_rate = learning_rate
        self._decay = decay
        self._momentum = momentum
        self._epsilon = epsilon
        self._centered = centered

    def _algorithm(self) -> _core.Algorithm:
        return _core.Algorithm.rms_prop(bool(self._centered))


@export("train.FtrlOptimizer")
class FtrlOptimizer(EngineOptimizer):
    """FTRL-Proximal (McMahan et al., 2013), with the slots "accum" and "linear"."""

    _HYPERPARAMETERS: ClassVar = {
        "lr": _LEARNING_RATE,
        "lr_power": Hyperparameter("_learning_rate_power", "_learning_rate_power_tensor"),
        "l1": Hyperparameter("_l1_regularization_strength", "_l1_regularization_strength_tensor"),
        "l2": Hyperparameter("_l2_regularization_strength", "_l2_regularization_strength_tensor"),
        "l2_shrinkage": Hyperparameter(
            "_l2_shrinkage_regularization_strength", "_l2_shrinkage_regularization_strength_tensor"
        ),
    }

    def __init__(
        self,
        learning_rate: Any,
        learning_rate_power: float = -0.5,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: float = 0.0,
        l2_regularization_strength: float = 0.0,
        use_locking: bool = False,
        name: str = "Ftrl",
        accum_name: str | None = None,
        linear_name: str | None = None,
        l2_shrinkage_regularization_strength: float = 0.0,
    ) -> None:
        """`accum_name` and `linear_name` replace `name` in the names of the slots' variables."""
        super().__init__(use_locking, name)
        if learning_rate_power > 0:
            raise ValueError(f"learning_rate_power must not be positive, but is {learning_rate_power}.")
        for penalty, strength in [
            ("l1", l1_regularization_strength),
            ("l2", l2_regularization_strength),
            ("l2_shrinkage", l2_shrinkage_regularization_strength),
        ]:
            if strength < 0:
                raise ValueError(f"{penalty}_regularization_strength must not be negative, but is {strength}.")
        self._learning_rate = learning_rate
        self._learning_rate_power = learning_rate_power
        self._initial_accumulator_value = initial_accumulator_value
        self._l1_regularization_strength = l1_regularization_strength
        self._l2_regularization_strength = l2_regularization_strength
        self._l2_shrinkage_regularization_strength = l2_shrinkage_regularization_strength
        self._accum_name = accum_name
        self._linear_name = linear_name
        self._algorithm()  # Refuses a bad initial value at this line of the user's program.

    def _algorithm(self) -> _core.Algorithm:
        shrinks = bool(self._l2_shrinkage_regularization_strength > 0)
        return _core.Algorithm.ftrl(float(self._initial_accumulator_value), shrinks)

    def _slot_variable_name(self, slot_name: str) -> str:
        return (self._accum_name if slot_name == "accum" else self._linear_name) or self._name
