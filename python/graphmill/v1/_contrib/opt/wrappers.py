"""Optimizers that add a step after another optimizer's."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._contrib.opt import public
from graphmill.v1._train.optimizer import Optimizer


class OptimizerWrapper(Optimizer):
    """An optimizer whose gradients and slots are another's."""

    def __init__(self, opt: Any, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._optimizer = opt

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        """Returns the wrapped optimizer's gradients."""
        return self._optimizer.compute_gradients(*args, **kwargs)

    def get_slot(self, var: Any, name: str) -> Any:
        """Returns a slot of the wrapped optimizer."""
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> Any:
        """Returns the names of the wrapped optimizer's slots."""
        return self._optimizer.get_slot_names()

    def variables(self) -> Any:
        """Returns the wrapped optimizer's own variables."""
        return self._optimizer.variables()


@public
class MovingAverageOptimizer(OptimizerWrapper):
    """Keeps a moving average of each variable that `opt` updates."""

    def __init__(
        self, opt: Any, average_decay: Any = 0.9999, num_updates: Any = None, sequential_update: bool = True
    ) -> None:
        super().__init__(opt, False, "MovingAverage")
        self._ema = tf.train.ExponentialMovingAverage(average_decay, num_updates)
        self._sequential_update = sequential_update
        self._partner_names: dict[str, str] = {}

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns an op that updates the variables and their averages."""
        pairs = list(grads_and_vars)
        update = self._optimizer.apply_gradients(pairs, global_step=global_step, name=name)
        variables = [variable for gradient, variable in pairs if gradient is not None]
        with tf.control_dependencies([update] if self._sequential_update else []):
            averaging = self._ema.apply(variables)
        for variable in variables:
            own, average = variable.op.name, self._ema.average(variable).op.name
            self._partner_names.update({own: average, average: own})
        return tf.group(update, averaging, name="train_with_avg")

    def swapping_saver(self, var_list: Any = None, name: str = "swapping_saver", **kwargs: Any) -> Any:
        """Returns a Saver that stores each average under its variable's name, and the reverse."""
        if not self._partner_names:
            raise RuntimeError("Must call apply_gradients or minimize before creating the swapping_saver.")
        variables = tf.global_variables() if var_list is None else var_list
        by_key = variables if isinstance(variables, dict) else {variable.op.name: variable for variable in variables}
        by_name = {variable.op.name: variable for variable in by_key.values()}
        swapped = {}
        for key, variable in by_key.items():
            partner = self._partner_names.get(variable.op.name, variable.op.name)
            if partner not in by_name:
                raise ValueError(f"Variable to swap {partner} is not in var_list, although {variable.op.name} is.")
            swapped[key] = by_name[partner]
        return tf.train.Saver(swapped, name=name, **kwargs)


@public
class VariableClippingOptimizer(OptimizerWrapper):
    """After each update, limits some variables' norms along the axes that `vars_to_clip_dims` gives for them."""

    def __init__(
        self,
        opt: Any,
        vars_to_clip_dims: Any,
        max_norm: Any,
        use_locking: bool = False,
        colocate_clip_ops_with_vars: bool = False,
        name: str = "VariableClipping",
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._axes = dict(vars_to_clip_dims)
        self._max_norm = max_norm

    def _clip(self, gradient: Any, variable: Any) -> Any:
        axes = self._axes[variable]
        if isinstance(gradient, tf.IndexedSlices) and 0 not in axes:
            rows = tf.clip_by_norm(tf.gather(variable, gradient.indices), self._max_norm, axes)
            return tf.scatter_update(variable, gradient.indices, rows, use_locking=self._use_locking)
        clipped = tf.clip_by_norm(variable.read_value(), self._max_norm, axes)
        return tf.assign(variable, clipped, use_locking=self._use_locking)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Returns an op that updates the variables and then clips them."""
        pairs = list(grads_and_vars)
        with tf.name_scope(name, self._name) as scope:
            update = self._optimizer.apply_gradients(pairs, global_step=global_step)
            with tf.control_dependencies([update]):
                clips = [self._clip(*pair) for pair in pairs if pair[0] is not None and pair[1] in self._axes]
            return tf.group(update, *clips, name=scope)
