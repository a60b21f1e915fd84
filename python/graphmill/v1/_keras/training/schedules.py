"""keras.optimizers.schedules: tf.train's decays, as objects that an optimizer calls with its step."""

from __future__ import annotations

import inspect
from typing import Any

from graphmill import v1 as tf
from graphmill.v1._keras.names import keras_export
from graphmill.v1._keras.serialization import Configured, Family

SCHEDULES = Family("optimizers.schedules", "decay")


@keras_export("optimizers.schedules")
class LearningRateSchedule(Configured):
    """A subclass defines `__call__(step)`."""

    def __call__(self, step: Any) -> Any:
        """Returns the learning rate at a step."""
        raise NotImplementedError(f"{type(self).__name__} must define __call__.")


class _Decay(LearningRateSchedule):
    """Takes the arguments of `_function` other than the step."""

    _function: Any
    _step: str

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        parameters = inspect.signature(self._function).parameters.values()
        kept = [each.replace(name=self._renamed(each.name)) for each in parameters if each.name != self._step]
        bound = inspect.Signature(kept).bind(*args, **kwargs)
        bound.apply_defaults()
        self._arguments = list(bound.arguments)
        vars(self).update(bound.arguments)

    @staticmethod
    def _renamed(name: str) -> str:
        return "initial_learning_rate" if name == "learning_rate" else name

    def __call__(self, step: Any) -> Any:
        names = inspect.signature(self._function).parameters
        return self._function(*(step if name == self._step else getattr(self, self._renamed(name)) for name in names))

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._arguments}


for _name, (_function, _step) in {
    "ExponentialDecay": (tf.train.exponential_decay, "global_step"),
    "InverseTimeDecay": (tf.train.inverse_time_decay, "global_step"),
    "PiecewiseConstantDecay": (tf.train.piecewise_constant, "x"),
    "PolynomialDecay": (tf.train.polynomial_decay, "global_step"),
}.items():
    _members = {"_function": staticmethod(_function), "_step": _step, "__doc__": _function.__doc__}
    keras_export("optimizers.schedules")(type(_name, (_Decay,), _members))
