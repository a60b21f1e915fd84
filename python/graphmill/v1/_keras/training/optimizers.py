"""keras.optimizers."""

from __future__ import annotations

from typing import Any, ClassVar

from graphmill import v1 as tf
from graphmill.v1._keras.backend.settings import epsilon
from graphmill.v1._keras.names import is_standalone, keras_export
from graphmill.v1._keras.serialization import Family
from graphmill.v1._keras.training.optimizer_base import Optimizer, TFOptimizer

Values = dict[str, Any]


class _Optimizers(Family):
    def get(self, identifier: Any) -> Any:
        if isinstance(identifier, Optimizer):
            return identifier
        if hasattr(identifier, "compute_gradients"):
            return TFOptimizer(identifier)
        return self.deserialize(identifier.lower() if isinstance(identifier, str) else identifier)


OPTIMIZERS = _Optimizers("optimizers", "optimizer")
as_optimizer = OPTIMIZERS.get


class _Rule(Optimizer):
    """An optimizer that is a formula for one element. It takes the arguments in `_DEFAULTS`, in that order."""

    _DEFAULTS: ClassVar[Values]
    _STANDALONE_DEFAULTS: ClassVar[Values]  # Those that standalone Keras takes by position.
    _HYPERPARAMETERS: ClassVar[tuple[str, ...]] = ()
    _MOVES_UNUSED_ROWS = False  # Whether rows without a sparse gradient change too.
    _READS_VALUE = False  # Whether the formula finds the variable's "value" among the hyperparameters.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        defaults = self._STANDALONE_DEFAULTS if is_standalone() else self._DEFAULTS
        if len(args) > len(defaults):
            raise TypeError(f"{type(self).__name__} takes {list(defaults)} by position, but got {len(args)} values.")
        if "lr" in kwargs:
            kwargs["learning_rate"] = kwargs.pop("lr")
        given = {**self._DEFAULTS, **defaults, **dict(zip(defaults, args)), **kwargs}
        own = {name: given.pop(name) for name in self._DEFAULTS}
        super().__init__(**given)
        self._given = own
        for name, value in {**own, "decay": self._initial_decay}.items():
            if name in ("learning_rate", "decay", *self._HYPERPARAMETERS):
                self._set_hyper(name, value)
            else:
                setattr(self, name, epsilon() if name == "epsilon" and value is None else value)

    def _slot_names(self) -> list[str]:
        raise NotImplementedError

    def _slot_start(self, name: str) -> float:
        return getattr(self, "initial_accumulator_value", 0.0) if name == "accumulator" else 0.0

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        """Puts the slots' new values in `slots`, and returns what to subtract from the variable."""
        raise NotImplementedError

    def _create_slots(self, var_list: list[Any]) -> None:
        for name in self._slot_names():
            for variable in var_list:
                self.add_slot(variable, name, tf.constant_initializer(self._slot_start(name)))

    def _prepare(self) -> None:
        self._prepared: dict[Any, Values] = {}

    def _hyper_for(self, variable: Any) -> Values:
        dtype = variable.dtype.base_dtype
        if dtype not in self._prepared:
            hyper = {name: self._get_hyper(name, dtype) for name in self._HYPERPARAMETERS}
            self._prepared[dtype] = {**hyper, "rate": self._decayed_lr(dtype), "t": tf.cast(self.iterations + 1, dtype)}
        return self._prepared[dtype]

    def _resource_apply_dense(self, grad: Any, var: Any) -> Any:
        slots = {name: tf.identity(self.get_slot(var, name)) for name in self._slot_names()}
        change = self._step(
            grad, slots, self._hyper_for(var) | ({"value": tf.identity(var)} if self._READS_VALUE else {})
        )
        return tf.group(var.assign_sub(change), *(self.get_slot(var, name).assign(new) for name, new in slots.items()))

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        if self._MOVES_UNUSED_ROWS or (is_standalone() and self._slot_names()):
            return self._resource_apply_dense(tf.unsorted_segment_sum(grad, indices, var.shape.as_list()[0]), var)
        slots = {name: tf.gather(self.get_slot(var, name), indices) for name in self._slot_names()}
        value = {"value": tf.gather(var, indices)} if self._READS_VALUE else {}
        change = self._step(grad, slots, self._hyper_for(var) | value)
        writes = [tf.scatter_update(self.get_slot(var, name), indices, new) for name, new in slots.items()]
        return tf.group(tf.scatter_sub(var, indices, change), *writes)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal optimizer."""
        config = {name: getattr(self, name) for name in self._DEFAULTS if name not in self._hyper}
        config |= {name: self._serialize_hyperparameter(name) for name in self._hyper}
        if is_standalone():
            config["lr"] = config.pop("learning_rate")
            config = {name: value for name, value in config.items() if name in ("lr", *self._STANDALONE_DEFAULTS)}
        return {**super().get_config(), **config}


def _blend(old: Any, new: Any, keep: Any) -> Any:
    return keep * old + (1 - keep) * new


@keras_export("optimizers", "sgd")
class SGD(_Rule):
    """Gradient descent, perhaps with momentum."""

    _DEFAULTS: ClassVar = {"learning_rate": 0.01, "momentum": 0.0, "nesterov": False}
    _STANDALONE_DEFAULTS: ClassVar = {"learning_rate": 0.01, "momentum": 0.0, "decay": 0.0, "nesterov": False}
    _HYPERPARAMETERS = ("momentum",)

    def _slot_names(self) -> list[str]:
        return ["momentum"] if _may_be_nonzero(self._given["momentum"]) else []

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        step = hyper["rate"] * gradient
        if not slots:
            return step
        velocity = slots["momentum"] = hyper["momentum"] * slots["momentum"] - step
        return step - hyper["momentum"] * velocity if self.nesterov else -velocity


def _may_be_nonzero(value: Any) -> bool:
    return tf.is_tensor(value) or bool(value)


@keras_export("optimizers", "rmsprop")
class RMSprop(_Rule):
    """Divides the gradient by the root of its recent mean square."""

    _DEFAULTS: ClassVar = {"learning_rate": 0.001, "rho": 0.9, "momentum": 0.0, "epsilon": 1e-7, "centered": False}
    _STANDALONE_DEFAULTS: ClassVar = {"learning_rate": 0.001, "rho": 0.9, "epsilon": None, "decay": 0.0}
    _HYPERPARAMETERS = ("rho", "momentum")

    def _slot_names(self) -> list[str]:
        has_momentum = _may_be_nonzero(self._given["momentum"])
        self._MOVES_UNUSED_ROWS = not has_momentum
        return ["rms", *["momentum"] * has_momentum, *["mg"] * self.centered]

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        spread = slots["rms"] = _blend(slots["rms"], tf.square(gradient), hyper["rho"])
        if self.centered:
            slots["mg"] = _blend(slots["mg"], gradient, hyper["rho"])
            spread -= tf.square(slots["mg"])
        if "momentum" not in slots:
            return hyper["rate"] * gradient / (tf.sqrt(spread) + self.epsilon)
        step = hyper["rate"] * gradient * tf.rsqrt(spread + self.epsilon)
        slots["momentum"] = hyper["momentum"] * slots["momentum"] + step
        return slots["momentum"]


@keras_export("optimizers", "adagrad")
class Adagrad(_Rule):
    """Divides the gradient by the root of the sum of its squares so far."""

    _DEFAULTS: ClassVar = {"learning_rate": 0.001, "initial_accumulator_value": 0.1, "epsilon": 1e-7}
    _STANDALONE_DEFAULTS: ClassVar = {"learning_rate": 0.01, "epsilon": None, "decay": 0.0}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **({"initial_accumulator_value": 0.0} if is_standalone() else {}) | kwargs)

    def _slot_names(self) -> list[str]:
        return ["accumulator"]

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        slots["accumulator"] += tf.square(gradient)
        return hyper["rate"] * gradient / (tf.sqrt(slots["accumulator"]) + self.epsilon)


@keras_export("optimizers", "adadelta")
class Adadelta(_Rule):
    """Scales the gradient by the ratio of recent steps to recent gradients (Zeiler, 2012)."""

    _DEFAULTS: ClassVar = {"learning_rate": 0.001, "rho": 0.95, "epsilon": 1e-7}
    _STANDALONE_DEFAULTS: ClassVar = {"learning_rate": 1.0, "rho": 0.95, "epsilon": None, "decay": 0.0}
    _HYPERPARAMETERS = ("rho",)

    def _slot_names(self) -> list[str]:
        return ["accum_grad", "accum_var"]

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        slots["accum_grad"] = _blend(slots["accum_grad"], tf.square(gradient), hyper["rho"])
        step = gradient * tf.sqrt(slots["accum_var"] + self.epsilon) * tf.rsqrt(slots["accum_grad"] + self.epsilon)
        slots["accum_var"] = _blend(slots["accum_var"], tf.square(step), hyper["rho"])
        return hyper["rate"] * step


@keras_export("optimizers", "ftrl")
class Ftrl(_Rule):
    """FTRL-Proximal (McMahan et al., 2013), whose L1 penalty makes weights exactly 0."""

    _DEFAULTS: ClassVar = {
        "learning_rate": 0.001,
        "learning_rate_power": -0.5,
        "initial_accumulator_value": 0.1,
        "l1_regularization_strength": 0.0,
        "l2_regularization_strength": 0.0,
        "l2_shrinkage_regularization_strength": 0.0,
    }
    _STANDALONE_DEFAULTS: ClassVar = _DEFAULTS
    _HYPERPARAMETERS = ("learning_rate_power", "l1_regularization_strength", "l2_regularization_strength")
    _READS_VALUE = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, value in self._given.items():
            is_power = name == "learning_rate_power"
            if isinstance(value, (int, float)) and (value > 0 if is_power else value < 0):
                raise ValueError(f"Ftrl's {name} must be 0 or {'less' if is_power else 'more'}, not {value}.")

    def _slot_names(self) -> list[str]:
        return ["accumulator", "linear"]

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        power, l1, l2 = (hyper[name] for name in self._HYPERPARAMETERS)
        value, before = hyper["value"], slots["accumulator"] ** -power / hyper["rate"]
        slots["accumulator"] += tf.square(gradient)
        after = slots["accumulator"] ** -power / hyper["rate"]
        slots["linear"] += gradient + (2 * self.l2_shrinkage_regularization_strength - (after - before)) * value
        return value - (tf.clip_by_value(slots["linear"], -l1, l1) - slots["linear"]) / (after + 2 * l2)


_MOMENTS: Values = {"learning_rate": 0.001, "beta_1": 0.9, "beta_2": 0.999, "epsilon": 1e-7}


class _Moments(_Rule):
    _HYPERPARAMETERS = ("beta_1", "beta_2")

    def _slot_names(self) -> list[str]:
        return ["m", "v", *["vhat"] * getattr(self, "amsgrad", False)]


@keras_export("optimizers", "adam")
class Adam(_Moments):
    """Adam (Kingma and Ba, 2015). With `amsgrad`, it divides by the largest mean square so far."""

    _DEFAULTS: ClassVar = {**_MOMENTS, "amsgrad": False}
    _STANDALONE_DEFAULTS: ClassVar = {**_MOMENTS, "epsilon": None, "decay": 0.0, "amsgrad": False}
    _MOVES_UNUSED_ROWS = True

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        slots["m"] = _blend(slots["m"], gradient, hyper["beta_1"])
        spread = slots["v"] = _blend(slots["v"], tf.square(gradient), hyper["beta_2"])
        if self.amsgrad:
            spread = slots["vhat"] = tf.maximum(slots["vhat"], spread)
        rate = hyper["rate"] * tf.sqrt(1 - hyper["beta_2"] ** hyper["t"]) / (1 - hyper["beta_1"] ** hyper["t"])
        return rate * slots["m"] / (tf.sqrt(spread) + self.epsilon)


@keras_export("optimizers", "adamax")
class Adamax(_Moments):
    """Adam with the largest recent gradient in place of the root mean square."""

    _DEFAULTS: ClassVar = _MOMENTS
    _STANDALONE_DEFAULTS: ClassVar = {**_MOMENTS, "learning_rate": 0.002, "epsilon": None, "decay": 0.0}

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        slots["m"] = _blend(slots["m"], gradient, hyper["beta_1"])
        slots["v"] = tf.maximum(hyper["beta_2"] * slots["v"], tf.abs(gradient))
        return hyper["rate"] / (1 - hyper["beta_1"] ** hyper["t"]) * slots["m"] / (slots["v"] + self.epsilon)


@keras_export("optimizers", "nadam")
class Nadam(_Moments):
    """Adam with Nesterov's momentum, which `schedule_decay` warms up (Dozat, 2016)."""

    _DEFAULTS: ClassVar = {**_MOMENTS, "schedule_decay": 0.004}
    _STANDALONE_DEFAULTS: ClassVar = {**_DEFAULTS, "learning_rate": 0.002, "epsilon": None}
    _MOVES_UNUSED_ROWS = True
    _product: Any = None  # Of the momenta so far.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("decay"):  # Configs give it this name.
            kwargs["schedule_decay"] = kwargs.pop("decay")
        super().__init__(*args, **kwargs)

    def _create_slots(self, var_list: list[Any]) -> None:
        if self._product is None:
            self._product = self._make_scalar("momentum_cache", 1.0)
            self.weights.append(self._product)
        super()._create_slots(var_list)

    def _momentum(self, hyper: Values, ahead: int) -> Any:
        return hyper["beta_1"] * (1 - 0.5 * 0.96 ** (self.schedule_decay * (hyper["t"] + ahead)))

    def _step(self, gradient: Any, slots: Values, hyper: Values) -> Any:
        now, following = self._momentum(hyper, 0), self._momentum(hyper, 1)
        product = tf.cast(self._product, now.dtype) * now
        slots["m"] = _blend(slots["m"], gradient, hyper["beta_1"])
        slots["v"] = _blend(slots["v"], tf.square(gradient), hyper["beta_2"])
        direction = (1 - now) * gradient / (1 - product) + following * slots["m"] / (1 - product * following)
        return hyper["rate"] * direction / (tf.sqrt(slots["v"] / (1 - hyper["beta_2"] ** hyper["t"])) + self.epsilon)

    def _resource_apply_sparse(self, grad: Any, var: Any, indices: Any) -> Any:
        if is_standalone():
            return super()._resource_apply_sparse(grad, var, indices)
        # The moments of all rows decay, but only the rows that were looked up move.
        slots = {name: tf.identity(self.get_slot(var, name)) for name in self._slot_names()}
        change = self._step(tf.unsorted_segment_sum(grad, indices, var.shape.as_list()[0]), slots, self._hyper_for(var))
        writes = [self.get_slot(var, name).assign(new) for name, new in slots.items()]
        return tf.group(tf.scatter_sub(var, indices, tf.gather(change, indices)), *writes)

    def _finish(self, update_ops: list[Any], name_scope: str) -> Any:
        with tf.control_dependencies(update_ops):
            advanced = self._product * self._momentum(self._hyper_for(self._product), 0)
            return tf.group(self._product.assign(advanced), name=name_scope)

    def get_config(self) -> dict[str, Any]:
        """Returns the arguments from which `from_config` makes an equal optimizer."""
        config = super().get_config()
        if not is_standalone():
            config["decay"] = config.pop("schedule_decay")
        return config
