"""keras.Model: a network that can be trained, evaluated and saved."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._keras.backend.settings import floatx
from graphmill.v1._keras.engine.calls import Node, nodes_of, open_calls
from graphmill.v1._keras.engine.layer import parameters_of
from graphmill.v1._keras.engine.network import Network
from graphmill.v1._keras.names import is_standalone
from graphmill.v1._keras.saving import files
from graphmill.v1._keras.serialization import as_json
from graphmill.v1._keras.training import loops
from graphmill.v1._keras.training.batches import as_batches, split_off_validation
from graphmill.v1._keras.training.optimizers import as_optimizer
from graphmill.v1._keras.training.steps import Compilation, Steps

_THREADS = ("max_queue_size", "workers", "use_multiprocessing")
_VALIDATION = ("validation_data", "validation_steps", "validation_freq")
_FIT_ORDER = (
    "steps_per_epoch",
    "epochs",
    "verbose",
    "callbacks",
    *_VALIDATION,
    "class_weight",
    *_THREADS,
    "shuffle",
    "initial_epoch",
)
_READ_ORDER = ("steps", "callbacks", *_THREADS, "verbose")
_KEYWORDS_OF_KERAS_1 = {
    **dict(zip(("max_q_size", "nb_worker", "pickle_safe"), _THREADS)),
    "nb_val_samples": "validation_steps",
    "val_samples": "steps",
}


def _by_name(order: tuple[str, ...], args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    later = ("validation_freq", "callbacks" if order is _READ_ORDER else None)  # Standalone Keras 2.2 lacks them.
    names = [name for name in order if not (is_standalone() and name in later)]
    if len(args) > len(names):
        raise TypeError(f"After the generator come at most {names}, but got {len(args)} arguments.")
    return {**dict(zip(names, args)), **{_KEYWORDS_OF_KERAS_1.get(key, key): value for key, value in kwargs.items()}}


def _placeholder_like(sample: Any, name: str) -> Any:
    sample = sample if hasattr(sample, "shape") and hasattr(sample, "dtype") else np.asarray(sample)
    dtype = tf.as_dtype(sample.dtype)
    sizes = tf.TensorShape(sample.shape).as_list()[1:] or [1]
    return tf.placeholder(floatx() if dtype.is_floating else dtype, [None, *sizes], name)


@export("keras.Model", "keras.models.Model")
class Model(Network):
    """Layers with a way to train them.

    Data `x` is arrays (one, a list, or a dict by name), or else a generator, a Sequence or a tf.data.Dataset of
    batches `(x, y)` or `(x, y, sample_weight)`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._steps = Steps(self)
        self._pending_checkpoint: str | None = None
        self.optimizer: Any = None
        self.stop_training = False
        self.history: Any = None
        super().__init__(*args, **kwargs)

    def _connect(self, inputs: Any, outputs: Any) -> None:
        super()._connect(inputs, outputs)
        self._steps.forget_functions()

    def _connect_to_data(self, x: Any) -> None:
        """Gives a model that has no inputs placeholders like this batch."""
        if self._own_call is not None:
            return
        is_nested = isinstance(x, (dict, tuple)) or (isinstance(x, list) and hasattr(x[0], "shape"))
        samples = ([x[key] for key in sorted(x)] if isinstance(x, dict) else list(x)) if is_nested else [x]
        self.input_names = sorted(x) if isinstance(x, dict) else [f"input_{n + 1}" for n in range(len(samples))]
        self.inputs = list(map(_placeholder_like, samples, self.input_names))
        inputs = dict(zip(self.input_names, self.inputs)) if isinstance(x, dict) else self.inputs
        self._own_call = self._call_with(inputs[0] if inputs is self.inputs and len(inputs) == 1 else inputs, False)
        self.outputs = nest.flatten(self._own_call.outputs)
        self.output_names = [f"output_{n + 1}" for n in range(len(self.outputs))]

    def _call_with(self, inputs: Any, training: bool) -> Node:
        self(inputs, **({"training": training} if "training" in parameters_of(self.call) else {}))
        return nodes_of(self)[-1]

    def _call_for_training(self) -> Any:
        """A subclass gets `training` as a plain bool, so that it may say `if training:`."""
        assert self._own_call is not None
        takes_flag = self._topology is None and "training" in parameters_of(self.call)
        return self._call_with(self._own_call.inputs, True) if takes_flag else self._own_call

    def _after_call(self) -> None:
        super()._after_call()
        if self._pending_checkpoint is not None and not open_calls():
            path, self._pending_checkpoint = self._pending_checkpoint, None
            self.load_weights(path)

    def _checkpoint_children(self) -> Iterator[tuple[str, Any]]:
        yield from ((name, value) for name, value in super()._checkpoint_children() if name != "_chain")

    @entry_point
    def compile(
        self,
        optimizer: Any,
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        sample_weight_mode: Any = None,
        weighted_metrics: Any = None,
        target_tensors: Any = None,
        **kwargs: Any,
    ) -> None:
        """Chooses what training minimises and reports. Only the layers that are trainable now will be trained.

        `loss`, `metrics` and `loss_weights` hold for all outputs, or are lists or dicts with an entry for each. Other
        keywords, such as `options`, go to the session's run.
        """
        self.optimizer = as_optimizer(optimizer)
        self.loss, self.loss_weights, self.sample_weight_mode = loss, loss_weights, sample_weight_mode
        choices = Compilation(loss, metrics, loss_weights, sample_weight_mode, weighted_metrics, target_tensors, kwargs)
        self._steps.compile(choices)

    metrics_names = property(lambda self: self._steps.names, doc="The names of the values that `evaluate` returns.")
    metrics = property(lambda self: self._steps.metrics, doc="The Metric objects.")
    metrics_tensors = property(lambda self: self._steps.extra_tensors, doc="Append a tensor to have its mean reported.")
    total_loss = property(lambda self: self._steps.objective().total_loss, doc="The tensor that training minimises.")
    targets = property(lambda self: self._steps.objective().targets.tensors, doc="The placeholders for `y`.")
    sample_weights = property(lambda self: self._steps.objective().targets.weights, doc="The weights' placeholders.")

    def reset_metrics(self) -> None:
        """Makes the metrics forget the batches so far."""
        self._steps.reset_metrics()

    @entry_point
    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int = 1,
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: Any = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_freq: Any = 1,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        nb_epoch: int | None = None,
    ) -> Any:
        """Trains until epoch `epochs`, and returns the History of the losses and metrics."""
        self._steps.require_compiled()
        data = x, y, sample_weight
        reading: dict[str, Any] = {"workers": workers, "lookahead": max_queue_size}
        if validation_split and validation_data is None:
            data, validation_data = split_off_validation(self, data, validation_split)
        batches = as_batches(self, *data, batch_size, steps_per_epoch, shuffle, class_weight, **reading)
        validation = None
        if validation_data is not None:
            held_out = validation_data if isinstance(validation_data, (tuple, list)) else [validation_data]
            x, y, sample_weight = [*held_out, None, None][:3]
            validation = as_batches(self, x, y, sample_weight, batches.batch_size, validation_steps, **reading)
        schedule = range(initial_epoch, epochs if nb_epoch is None else nb_epoch)
        return loops.fit(self, batches, schedule, validation, validation_freq, callbacks, verbose)

    @entry_point
    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: int = 1,
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
    ) -> Any:
        """Returns the loss, or a list of the values that `metrics_names` names."""
        self._steps.require_compiled()
        batches = as_batches(self, x, y, sample_weight, batch_size, steps, workers=workers, lookahead=max_queue_size)
        return _alone_if_single(loops.evaluate(self, batches, callbacks, verbose))

    @entry_point
    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: int = 0,
        steps: int | None = None,
        callbacks: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
    ) -> Any:
        """Returns the outputs for all samples."""
        reading = {"workers": workers, "lookahead": max_queue_size}
        batches = as_batches(self, x, None, None, batch_size, steps, has_targets=False, **reading)
        return _alone_if_single(loops.predict(self, batches, callbacks, verbose))

    @entry_point
    def train_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None, reset_metrics: bool = True
    ) -> Any:
        """Takes one step of training, and returns what `evaluate` would have before it."""
        self._steps.require_compiled()
        return self._run_on_batch(
            "train", as_batches(self, x, y, sample_weight, class_weight=class_weight), reset_metrics
        )

    @entry_point
    def test_on_batch(self, x: Any, y: Any = None, sample_weight: Any = None, reset_metrics: bool = True) -> Any:
        """Like `evaluate`, in one run."""
        self._steps.require_compiled()
        return self._run_on_batch("test", as_batches(self, x, y, sample_weight), reset_metrics)

    @entry_point
    def predict_on_batch(self, x: Any) -> Any:
        """Like `predict`, in one run."""
        return self._run_on_batch("predict", as_batches(self, x, None, None, has_targets=False), False)

    def _run_on_batch(self, mode: str, batches: Any, reset_metrics: bool) -> Any:
        batch = batches.one_batch()
        function = self._steps.function(mode)
        if reset_metrics:
            self.reset_metrics()
        return _alone_if_single(function(batch))

    def fit_generator(self, generator: Any, *args: Any, **kwargs: Any) -> Any:
        """`fit`, for a generator or a Sequence. By position come `steps_per_epoch`, `epochs`, `verbose` and so on."""
        if "samples_per_epoch" in kwargs:  # Keras 1's name, read as Keras 2 reads it.
            kwargs["steps_per_epoch"] = kwargs.pop("samples_per_epoch") // getattr(generator, "batch_size", 1)
        return self.fit(generator, **_by_name(_FIT_ORDER, args, kwargs))

    def evaluate_generator(self, generator: Any, *args: Any, **kwargs: Any) -> Any:
        """`evaluate`, for a generator or a Sequence. By position, `steps` comes first."""
        return self.evaluate(generator, **{"verbose": 0, **_by_name(_READ_ORDER, args, kwargs)})

    def predict_generator(self, generator: Any, *args: Any, **kwargs: Any) -> Any:
        """`predict`, for a generator or a Sequence. By position, `steps` comes first."""
        return self.predict(generator, **_by_name(_READ_ORDER, args, kwargs))

    # Programs call these to have the graph complete before they start threads.
    def _make_train_function(self) -> None:
        self._steps.function("train")

    def _make_test_function(self) -> None:
        self._steps.function("test")

    def _make_predict_function(self) -> None:
        self._steps.function("predict")

    def to_json(self, **kwargs: Any) -> str:
        """Returns the text from which `model_from_json` builds the layers again, without their weights."""
        return json.dumps(files.described(self), default=as_json, **kwargs)

    def to_yaml(self, **kwargs: Any) -> str:
        """Like `to_json`, for `model_from_yaml`. It needs PyYAML."""
        import yaml

        return str(yaml.safe_dump(json.loads(self.to_json()), **kwargs))

    save = files.save_model
    save_weights = files.save_weights
    load_weights = files.load_weights


def _alone_if_single(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values
