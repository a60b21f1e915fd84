"""Weight decay that bypasses an optimizer's own scaling (Loshchilov and Hutter, 2017)."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public
from graphmill.v1._train.optimizer import Optimizer
from graphmill.v1._train.optimizers import AdamOptimizer, MomentumOptimizer


@public
class DecoupledWeightDecayExtension(Optimizer):
    """Shrinks each variable by the share `weight_decay` before its update. List it before an optimizer, as a base."""

    def __init__(self, weight_decay: Any, *args: Any, **kwargs: Any) -> None:
        self._weight_decay = weight_decay
        self._decay_var_list: Any = None
        super().__init__(*args, **kwargs)

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = Optimizer.GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
        decay_var_list: Any = None,
    ) -> Any:
        """Returns an op that takes one step. Only `decay_var_list` decays, if that is given."""
        pairs = self.compute_gradients(
            loss, var_list, gate_gradients, aggregation_method, colocate_gradients_with_ops, grad_loss
        )
        return self.apply_gradients(pairs, global_step, name, decay_var_list)

    def apply_gradients(
        self, grads_and_vars: Any, global_step: Any = None, name: str | None = None, decay_var_list: Any = None
    ) -> Any:
        """Returns the update. Only `decay_var_list` decays, if that is given."""
        self._decay_var_list = set(decay_var_list or ())
        return super().apply_gradients(grads_and_vars, global_step, name)

    def _update_and_constrain(self, gradient: Any, variable: Any) -> Any:
        if self._decay_var_list and variable not in self._decay_var_list:
            return super()._update_and_constrain(gradient, variable)
        share = tf.cast(self._call_if_callable(self._weight_decay), variable.dtype.base_dtype)
        if isinstance(gradient, tf.IndexedSlices):
            rows, _ = tf.unique(gradient.indices)
            decay = tf.scatter_sub(variable, rows, share * tf.gather(variable, rows), use_locking=self._use_locking)
        else:
            decay = tf.assign_sub(variable, share * variable, use_locking=self._use_locking)
        with tf.control_dependencies([decay]):
            return super()._update_and_constrain(gradient, variable)


@public
def extend_with_decoupled_weight_decay(base_optimizer: type) -> type:
    """Returns a subclass of an optimizer whose first argument is `weight_decay`."""
    return type("OptimizerWithDecoupledWeightDecay", (DecoupledWeightDecayExtension, base_optimizer), {})


@public
class AdamWOptimizer(DecoupledWeightDecayExtension, AdamOptimizer):
    """Adam with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-8,
        use_locking: bool = False,
        name: str = "AdamW",
    ) -> None:
        super().__init__(weight_decay, learning_rate, beta1, beta2, epsilon, use_locking, name)


@public
class MomentumWOptimizer(DecoupledWeightDecayExtension, MomentumOptimizer):
    """Momentum with decoupled weight decay."""

    def __init__(
        self,
        weight_decay: Any,
        learning_rate: Any,
        momentum: Any,
        use_locking: bool = False,
        name: str = "MomentumW",
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(weight_decay, learning_rate, momentum, use_locking, name, use_nesterov)
