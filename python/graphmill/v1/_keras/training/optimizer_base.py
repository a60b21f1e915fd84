"""The base of Keras' optimizers, whose hyperparameters are variables that callbacks can change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._keras.backend.session import batch_get_value, get_value, set_value, track
from graphmill.v1._keras.engine.weights import assign_weights, make_weight
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.serialization import serialize_keras_object
from graphmill.v1._keras.training.schedules import SCHEDULES, LearningRateSchedule
from graphmill.v1._keras.weight_options import INITIALIZERS
from graphmill.v1._train import optimizer

_ALIASES = {"lr": "learning_rate"}


@keras_export("optimizers", "OptimizerV2")
class Optimizer(optimizer.Optimizer):
    """A subclass defines either `get_updates`, or `_create_slots` and `_resource_apply_dense` and `_sparse`.

    `clipnorm` and `clipvalue` limit each gradient, and `decay` divides the rate by `1 + decay * iterations`.
    """

    def __init__(self, name: str | None = None, *, clipnorm: Any = None, clipvalue: Any = None, decay: float = 0.0):
        self._hyper: dict[str, Any] = {}
        super().__init__(False, name or type(self).__name__)
        self._clipping = {key: value for key, value in (("clipnorm", clipnorm), ("clipvalue", clipvalue)) if value}
        vars(self).update(self._clipping)
        self._initial_decay = decay
        self._iterations: Any = None
        self.weights: list[Any] = []
        self.updates: list[Any] = []
        with tf.get_default_graph().name_scope(None), tf.name_scope(self._name) as self._scope:
            pass

    def __getattr__(self, name: str) -> Any:
        if _ALIASES.get(name, name) not in vars(self).get("_hyper", ()):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._get_hyper(_ALIASES.get(name, name))

    def __setattr__(self, name: str, value: Any) -> None:
        if _ALIASES.get(name, name) in vars(self).get("_hyper", ()):
            self._set_hyper(_ALIASES.get(name, name), value)
        else:
            super().__setattr__(name, value)

    def _make_variable(self, name: str, shape: Any, dtype: Any, initializer: Any) -> Any:
        with tf.init_scope(), tf.name_scope(self._scope):
            return make_weight(name, shape, dtype, initializer, trainable=False)

    def _make_scalar(self, name: str, value: Any, dtype: Any = tf.float32) -> Any:
        variable = self._make_variable(name, (), dtype, tf.constant_initializer(value))
        self._non_slot_dict[name, variable.graph] = variable  # Where checkpoints look.
        return variable

    @property
    def iterations(self) -> Any:
        """The variable that counts the steps."""
        if self._iterations is None:
            self._iterations = self._make_scalar("iter", 0, tf.int64)
            self.weights.insert(0, self._iterations)
        return self._iterations

    @iterations.setter
    def iterations(self, variable: Any) -> None:
        self._iterations = variable

    def _set_hyper(self, name: str, value: Any) -> None:
        if isinstance(self._hyper.get(name), tf.Variable) and not tf.is_tensor(value) and not callable(value):
            set_value(self._hyper[name], value)
        else:
            self._hyper[name] = value

    def _get_hyper(self, name: str, dtype: Any = None) -> Any:
        value = self._hyper[name]
        if isinstance(value, LearningRateSchedule):
            return value
        if not tf.is_tensor(value) and not callable(value):
            value = self._hyper[name] = self._make_scalar(name, value)
        value = value() if callable(value) else value
        return value if dtype is None else tf.cast(value, dtype)

    def _serialize_hyperparameter(self, name: str) -> Any:
        value = self._hyper[name]
        if isinstance(value, LearningRateSchedule):
            return serialize_keras_object(value)
        return float(get_value(value() if callable(value) else value))

    def _decayed_lr(self, dtype: Any) -> Any:
        rate = self._get_hyper("learning_rate", dtype)
        rate = tf.cast(rate(tf.cast(self.iterations, dtype)), dtype) if isinstance(rate, LearningRateSchedule) else rate
        if not self._initial_decay:
            return rate
        decay = self._get_hyper("decay", dtype) if "decay" in self._hyper else self._initial_decay
        return rate / (1 + decay * tf.cast(self.iterations, dtype))

    def add_slot(self, var: Any, slot_name: str, initializer: Any = "zeros") -> Any:
        """Returns the state that is kept for a variable under a name, which it makes if need be."""

        def make() -> Any:
            name = f"{var.op.name}/{slot_name}"
            self.weights.append(
                self._make_variable(name, var.shape, var.dtype.base_dtype, INITIALIZERS.get(initializer))
            )
            return self.weights[-1]

        return self._find_or_make_slot(var, slot_name, make)

    def get_gradients(self, loss: Any, params: Any) -> list[Any]:
        """Returns the clipped gradients."""
        params = nest.flatten(params)
        gradients = tf.gradients(loss, params)
        for gradient, variable in zip(gradients, params):
            if gradient is None:
                raise ValueError(
                    f"Variable {variable.name} has `None` for gradient. The loss does not depend on it, or only "
                    "through an op without a gradient, such as argmax or round. Freeze its layer if that is meant."
                )
        return self._clipped(gradients)

    def _clipped(self, gradients: list[Any]) -> list[Any]:
        if norm := getattr(self, "clipnorm", None):
            if is_standalone():
                gradients, _ = tf.clip_by_global_norm(gradients, norm)
            else:
                gradients = [x if x is None else tf.clip_by_norm(x, norm) for x in gradients]
        if limit := getattr(self, "clipvalue", None):
            gradients = [
                x if x is None else tf.clip_by_value(tf.convert_to_tensor(x), -limit, limit) for x in gradients
            ]
        return gradients

    def get_updates(self, loss: Any, params: Any, constraints: Any = None) -> list[Any]:
        """Returns the ops that take one step."""
        if constraints is not None:  # Keras 1 took (params, constraints, loss).
            loss, params = constraints, loss
        return [self.apply_gradients(zip(self.get_gradients(loss, params), nest.flatten(params)))]

    @entry_point
    def minimize(self, loss: Any, var_list: Any, grad_loss: Any = None, name: str | None = None) -> Any:  # type: ignore[override]
        """Returns an op that takes one step. `loss` is a tensor, or a function that builds it."""
        loss = self._call_if_callable(loss)
        variables = nest.flatten(self._call_if_callable(var_list))
        return self.apply_gradients(zip(self._clipped(tf.gradients(loss, variables, grad_loss)), variables), name)

    @entry_point
    def apply_gradients(self, grads_and_vars: Iterable[tuple[Any, Any]], name: str | None = None) -> Any:  # type: ignore[override]
        """Returns an op that updates each variable by its gradient, and counts the step."""
        iterations = self.iterations
        for hyperparameter in sorted(self._hyper):
            self._get_hyper(hyperparameter)
        return super().apply_gradients(grads_and_vars, iterations, name)

    def _update_and_constrain(self, gradient: Any, variable: Any) -> Any:
        # Rows that an embedding's constraint changes are not only those that were looked up.
        return super()._update_and_constrain(
            tf.convert_to_tensor(gradient) if variable.constraint else gradient, variable
        )

    def _apply_dense(self, grad: Any, var: Any) -> Any:
        return self._resource_apply_dense(grad, var)

    def _apply_sparse(self, grad: Any, var: Any) -> Any:
        return self._resource_apply_sparse(grad.values, var, grad.indices)

    def variables(self) -> list[Any]:
        """Returns `weights`."""
        return self.weights

    def get_weights(self) -> list[Any]:
        """Returns the step count and the slots' values."""
        return batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Sets the state from arrays like those of `get_weights`."""
        assign_weights(f"Optimizer {self._name}", self.weights, weights)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal optimizer."""
        return {**({} if is_standalone() else {"name": self._name}), **self._clipping}

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        """Makes an optimizer from the result of `get_config`."""
        schedules = {
            key: SCHEDULES.deserialize(value, custom_objects)
            for key, value in config.items()
            if isinstance(value, dict)
        }
        return cls(**{**config, **schedules})


@keras_export("optimizers")
class TFOptimizer(Optimizer):
    """Lets a model train with an optimizer of tf.train."""

    def __init__(self, optimizer: Any) -> None:
        super().__init__()
        self.optimizer = optimizer

    def get_updates(self, loss: Any, params: Any, constraints: Any = None) -> list[Any]:
        """Returns the op that takes one step."""
        step = self.optimizer.apply_gradients(self.optimizer.compute_gradients(loss, params), self.iterations)
        track(self.optimizer.variables())
        return [step]
