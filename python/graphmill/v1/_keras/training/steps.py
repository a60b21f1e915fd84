"""Builds the runs that train, test and predict on one batch, each when it is first needed."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._framework import nest
from graphmill.v1._keras.backend.session import Function, session_for
from graphmill.v1._keras.backend.settings import phase_state
from graphmill.v1._keras.engine.calls import Effect
from graphmill.v1._keras.training.metrics import Mean, Metric
from graphmill.v1._keras.training.targets import Compilation as Compilation
from graphmill.v1._keras.training.targets import Targets


class Objective(NamedTuple):
    """The loss of one call of a model, the other values that are reported, and the call's updates."""

    targets: Targets
    total_loss: Any
    results: list[Any]
    updates: list[Effect]


def fed_inputs(model: Any) -> list[tuple[str, Any]]:
    """Returns the inputs that need data, with their names."""
    pairs = zip(model.input_names, model.inputs)
    return [(name, x) for name, x in pairs if model._topology is None or x._keras_history.layer.is_placeholder]


class Steps:
    """What `compile` chose, and the functions that follow from it. Each takes a list of inputs, targets and weights."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.choices: Compilation | None = None
        self.names: list[str] = []
        self.metrics: list[Any] = []
        self.extra_tensors: list[Any] = []
        self.checkpoint: Any = None
        self.forget_functions()

    def forget_functions(self) -> None:
        """Drops what was built for outputs or choices that no longer hold."""
        self._functions: dict[str, Callable[[Any], list[Any]]] = {}
        self._objective: Objective | None = None

    def compile(self, choices: Compilation) -> None:
        """Builds the loss, unless the model must see data first."""
        self.forget_functions()
        self.choices = choices
        self._trainable = {layer: layer.trainable for layer in self._model._all_layers()}
        if self._model._own_call is not None:
            self.objective()

    def require_compiled(self) -> Compilation:
        """Returns the choices, or raises RuntimeError."""
        if self.choices is None:
            raise RuntimeError(
                "You must compile your model before training or testing: model.compile(optimizer, loss)."
            )
        return self.choices

    def _as_compiled(self, read: Callable[[], Any]) -> Any:
        """Reads something of the model while its layers are as trainable as they were at `compile`."""
        now = {layer: layer.trainable for layer in self._trainable}
        try:
            _set_trainable(self._trainable)
            return read()
        finally:
            _set_trainable(now)

    def objective(self) -> Objective:
        """Returns the objective of the model's own outputs."""
        if self._objective is None:
            model, choices = self._model, self.require_compiled()
            with model.outputs[0].graph.as_default():
                targets = Targets(model.output_names, model.outputs, choices)
                self.names, self.extra_tensors = list(targets.names), []
                self.metrics = [*targets.loss_means, *(entry[1] for target in targets.each for entry in target.metrics)]
                self._means: dict[str, Any] = {}
                self._objective = self._build_objective(targets, model._own_call)
        return self._objective

    def _reported(self, name: str, value: Any) -> Any:
        metric = getattr(value, "_metric_obj", None)
        if name not in self._means:
            self._means[name] = metric or Mean(name)
            self.metrics.append(self._means[name])
            self.names += [] if name in self.names else [name]
        return value if metric else self._means[name](value)

    def _build_objective(self, targets: Targets, call: Any) -> Objective:
        outputs = nest.flatten(call.outputs)
        effects = self._as_compiled(lambda: self._model._effects_with([call]))
        with tf.name_scope("loss"):
            losses = [target.loss_for(outputs[target.position]) for target in targets.each]
            terms = [target.factor * loss for target, loss in zip(targets.each, losses)]
            terms += [tf.reduce_mean(effect.value) for effect in effects if effect.kind == "loss"]
            if not terms:
                raise ValueError("The model cannot be compiled because it has no loss. Give `loss`, or use add_loss.")
            total = tf.add_n([tf.cast(term, terms[0].dtype) for term in terms])
        with tf.name_scope("metrics"):
            results = [mean(loss) for mean, loss in zip(targets.loss_means, losses)]
            results += [result for target in targets.each for result in target.metrics_for(outputs[target.position])]
            results += [self._reported(*effect.value) for effect in effects if effect.kind == "metric"]
        return Objective(targets, total, results, [effect for effect in effects if effect.kind == "update"])

    def reset_metrics(self) -> None:
        """Makes the metrics forget. All that need nothing special do so in one run."""
        plain = [metric for metric in self.metrics if type(metric).reset_states is Metric.reset_states]
        initializers = [weight.initializer for metric in plain for weight in metric._non_trainable_weights]
        if initializers:
            session_for(initializers[0].graph).run(initializers)
        for metric in self.metrics:
            if metric not in plain:
                metric.reset_states()

    def function(self, mode: str) -> Callable[[Any], list[Any]]:
        """Returns the function that takes a batch in the mode "train", "test" or "predict"."""
        if mode not in self._functions:
            with self._model.outputs[0].graph.as_default():
                self._functions[mode] = self._build_function(mode)
        return self._functions[mode]

    def _build_function(self, mode: str) -> Callable[[Any], list[Any]]:
        model = self._model
        inputs = [tensor for _, tensor in fed_inputs(model)]
        options = dict(self.choices.session_options) if self.choices else {}
        effects = [effect for effect in model._effects_with([model._own_call]) if effect.kind == "update"]
        updates = [effect.value for effect in effects if getattr(effect.owners[-1], "stateful", False)]
        if mode == "predict":
            return Function(inputs, list(model.outputs), updates, **options)
        objective = self.objective()
        if mode == "train":
            call = model._call_for_training()
            objective = objective if call is model._own_call else self._build_objective(objective.targets, call)
            weights = self._as_compiled(lambda: model.trainable_weights)
            updates = [effect.value for effect in objective.updates]
            with tf.name_scope("training"):
                updates += model.optimizer.get_updates(loss=objective.total_loss, params=weights) if weights else []
            if "placeholder" in phase_state():
                options["feed_dict"] = {**options.get("feed_dict", {}), phase_state()["placeholder"]: True}
        extra_names = self.names[len(self.names) - len(self.extra_tensors) :]
        results = objective.results + list(map(self._reported, extra_names, self.extra_tensors))
        inputs += [target.tensor for target in objective.targets.fed] + objective.targets.weights
        return Function(inputs, [objective.total_loss, *results], updates, **options)


def _set_trainable(flags: dict[Any, bool]) -> None:
    for layer, is_trainable in flags.items():  # Outer layers come first, so those within them have the last word.
        layer.trainable = is_trainable
