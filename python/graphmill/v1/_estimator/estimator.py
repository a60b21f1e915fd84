"""The Estimator, which builds a new graph from its model function for each thing that it is asked."""

from __future__ import annotations

import contextlib
import copy
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Callable, TypeVar

from graphmill import v1 as tf
from graphmill.v1._estimator import calling, prediction
from graphmill.v1._estimator.config import RunConfig, agreed_folder, setting
from graphmill.v1._estimator.evaluation import STEP_KEY, Evaluation
from graphmill.v1._estimator.exporting import write_export
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys, WarmStartSettings, checked_hooks
from graphmill.v1._estimator.training import run_training
from graphmill.v1._framework.tracebacks import entry_point

_Estimator = TypeVar("_Estimator", bound="Estimator")
InputFn = Callable[..., Any]


def completed_config(config: RunConfig | None, model_dir: Any) -> RunConfig:
    """Returns a config that has a folder, which is temporary if none was given, and a ConfigProto."""
    config = RunConfig() if config is None else config
    if not isinstance(config, RunConfig):
        raise ValueError(f"config must be a tf.estimator.RunConfig, but is {config!r}.")
    folder = agreed_folder(model_dir, config.model_dir, "the RunConfig")
    if folder is None:
        folder = tempfile.mkdtemp()
        tf.logging.warning("Using temporary folder as model directory: %s", folder)
    session_config = config.session_config
    if session_config is None:
        session_config = tf.ConfigProto(allow_soft_placement=True)
    return config.replace(model_dir=folder, session_config=session_config)


def _warm_start_settings(source: Any) -> WarmStartSettings | None:
    if source is None or isinstance(source, WarmStartSettings):
        return source
    if not isinstance(source, (str, bytes, os.PathLike)):
        raise ValueError(f"warm_start_from must be a path or WarmStartSettings, but is {source!r}.")
    exported = os.path.join(os.fsdecode(source), "variables", "variables")
    return WarmStartSettings(exported if tf.gfile.Exists(f"{exported}.index") else os.fsdecode(source))


def _require_positive(name: str, steps: int | None) -> None:
    if steps is not None and steps <= 0:
        raise ValueError(f"{name} must be positive or None, but is {steps}.")


def load_global_step(folder: str) -> int:
    """Returns the global step of a folder's latest checkpoint, or 0 if it has none."""
    path = tf.train.latest_checkpoint(folder)
    return 0 if path is None else int(tf.train.load_variable(path, STEP_KEY))


class Estimator:
    """Trains, evaluates and exports the model that `model_fn` builds. All its state is in `model_dir`.

    `model_fn` takes `features`, and any of `labels`, `mode`, `params` and `config`, and returns an EstimatorSpec. An
    input function takes any of `mode`, `params` and `config`, and returns a dataset or tensors of (features, labels).
    """

    model_dir = setting("model_dir", "The folder of checkpoints and summaries.")

    def __init__(
        self,
        model_fn: Callable[..., Any],
        model_dir: Any = None,
        config: RunConfig | None = None,
        params: Any = None,
        warm_start_from: Any = None,
    ) -> None:
        if not callable(model_fn):
            raise ValueError(f"model_fn must be a function, but is {model_fn!r}.")
        calling.verify_model_fn_args(model_fn, params)
        self._model_fn = model_fn
        self._config = completed_config(config, model_dir)
        self._model_dir: str = self._config.model_dir
        self._session_config = self._config.session_config
        self._params = copy.deepcopy(params or {})
        self._warm_start_settings = _warm_start_settings(warm_start_from)

    @property
    def config(self) -> RunConfig:
        """A copy of its RunConfig."""
        return copy.deepcopy(self._config)

    @property
    def params(self) -> Any:
        """A copy of its parameters."""
        return copy.deepcopy(self._params)

    @property
    def model_fn(self) -> Callable[[Any, Any, str, RunConfig], EstimatorSpec]:
        """Its model as a function of features, labels, mode and config, with the parameters bound."""
        return lambda features, labels, mode, config: self._call_model_fn(features, labels, mode, config)

    def latest_checkpoint(self) -> Any:
        """Returns the prefix of the latest checkpoint, or None."""
        return tf.train.latest_checkpoint(self._model_dir)

    def get_variable_names(self) -> list[str]:
        """Returns the names of the variables in the latest checkpoint."""
        return [name for name, _ in tf.train.list_variables(self._required_checkpoint())]

    def get_variable_value(self, name: str) -> Any:
        """Returns a variable's value in the latest checkpoint."""
        return tf.train.load_variable(self._required_checkpoint(), name)

    def eval_dir(self, name: str | None = None) -> str:
        """Returns the folder of the results of the evaluation with this name."""
        return os.path.join(self._model_dir, f"eval_{name}" if name else "eval")

    @entry_point
    def train(
        self: _Estimator,
        input_fn: InputFn,
        hooks: Iterable[Any] | None = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Iterable[Any] | None = None,
    ) -> _Estimator:
        """Trains `steps` further steps, or until the global step is `max_steps`, or else until the input ends."""
        if steps is not None and max_steps is not None:
            raise ValueError(f"Give steps or max_steps, but got both: {steps} and {max_steps}.")
        _require_positive("steps", steps)
        _require_positive("max_steps", max_steps)
        all_hooks, listeners = list(checked_hooks(hooks)), list(saving_listeners or [])
        if not all(isinstance(listener, tf.train.CheckpointSaverListener) for listener in listeners):
            raise TypeError(f"saving_listeners must be CheckpointSaverListeners, but are {listeners!r}.")
        if max_steps is not None and max_steps <= load_global_step(self._model_dir):
            tf.logging.info("Skipping training, since the latest checkpoint has reached max_steps.")
            return self
        if steps is not None or max_steps is not None:
            all_hooks.append(tf.train.StopAtStepHook(steps, max_steps))
        with self._new_graph():
            spec, input_hooks = self._build(input_fn, ModeKeys.TRAIN, self.latest_checkpoint())
            loss = run_training(spec, self._config, [*input_hooks, *all_hooks], listeners)
        tf.logging.info("Loss for final step: %s.", loss)
        return self

    @entry_point
    def evaluate(
        self,
        input_fn: InputFn,
        steps: int | None = None,
        hooks: Iterable[Any] | None = None,
        checkpoint_path: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """Returns the model's metrics over `steps` batches or the whole input, with "loss" and "global_step"."""
        checkpoint_path = self._checkpoint_to_use(checkpoint_path)
        with self._new_graph():
            evaluation = self._build_evaluation(input_fn, steps, hooks, checkpoint_path)
            return evaluation.run(checkpoint_path, self._config, self.eval_dir(name))

    def predict(
        self,
        input_fn: InputFn,
        predict_keys: Iterable[str] | None = None,
        hooks: Iterable[Any] | None = None,
        checkpoint_path: Any = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Yields the predictions for each example, or for each batch, until the input ends."""
        given_hooks, checkpoint_path = checked_hooks(hooks), self._checkpoint_to_use(checkpoint_path)
        with self._new_graph() as graph:
            spec, input_hooks = self._build(input_fn, ModeKeys.PREDICT, checkpoint_path)
        predictions = prediction.chosen_predictions(spec.predictions, predict_keys)
        creator = tf.train.ChiefSessionCreator(
            spec.scaffold, self._config.master, self._session_config, checkpoint_filename_with_path=checkpoint_path
        )
        all_hooks = [*input_hooks, *given_hooks, *spec.prediction_hooks]
        for batch in prediction.batches(graph, creator, all_hooks, predictions):
            yield from prediction.examples_in(batch) if yield_single_examples else [batch]

    def export_saved_model(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        experimental_mode: str = ModeKeys.PREDICT,
    ) -> bytes:
        """Writes a SavedModel into a new folder under `export_dir_base`, and returns its path.

        `assets_extra` maps names in the export's assets.extra folder to files to copy there.
        """
        if experimental_mode != ModeKeys.PREDICT:
            raise ValueError(f"graphmill exports graphs for predicting, but not for the mode '{experimental_mode}'.")
        return self._export(export_dir_base, serving_input_receiver_fn, assets_extra, as_text, checkpoint_path, True)

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[str, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """The older name of `export_saved_model`, which keeps attributes that have their defaults unless told."""
        arguments = (assets_extra, as_text, checkpoint_path, strip_default_attrs)
        return self._export(export_dir_base, serving_input_receiver_fn, *arguments)

    @entry_point
    def _export(
        self, base: Any, receiver_fn: Callable[[], Any], assets: Any, as_text: bool, checkpoint: Any, strip: bool
    ) -> bytes:
        if not callable(receiver_fn):
            raise ValueError(f"serving_input_receiver_fn must be a function, but is {receiver_fn!r}.")
        if not checkpoint and self._warm_start_settings and not self.latest_checkpoint():
            checkpoint = os.fspath(self._warm_start_settings.ckpt_to_initialize_from)
            checkpoint = tf.train.latest_checkpoint(checkpoint) if tf.gfile.IsDirectory(checkpoint) else checkpoint
        checkpoint = checkpoint or self._required_checkpoint()
        with self._new_graph():
            receiver, spec = self._build_serving(receiver_fn)
            return write_export(base, receiver, spec, checkpoint, self._session_config, assets, as_text, strip)

    def _required_checkpoint(self) -> Any:
        path = self.latest_checkpoint()
        if path is None:
            raise ValueError(f"Could not find trained model in model_dir: {self._model_dir}. Call train first.")
        return path

    def _checkpoint_to_use(self, given: Any) -> Any:
        path = os.fsdecode(given) if given else self.latest_checkpoint()
        if path is None and self._warm_start_settings is None:
            tf.logging.warning("There is no checkpoint in %s, so the model has its initial values.", self._model_dir)
        return path

    @contextlib.contextmanager
    def _new_graph(self) -> Iterator[Any]:
        with tf.Graph().as_default() as graph, graph.device(self._config.device_fn):
            tf.set_random_seed(self._config.tf_random_seed)
            tf.train.create_global_step()
            yield graph

    def _build(self, input_fn: InputFn, mode: str, checkpoint_path: Any) -> tuple[EstimatorSpec, list[Any]]:
        """Returns the model on this input, and the hooks that start the input."""
        if not callable(input_fn):
            raise TypeError(f"input_fn must be a function that makes the input, but is {input_fn!r}.")
        features, labels, hooks = calling.features_labels_and_hooks(self._call_input_fn(input_fn, mode))
        spec = self._call_model_fn(features, None if mode == ModeKeys.PREDICT else labels, mode, self.config)
        if self._warm_start_settings is not None and checkpoint_path is None:
            tf.logging.info("Warm-starting from %s.", self._warm_start_settings.ckpt_to_initialize_from)
            tf.train.warm_start(*self._warm_start_settings)
        return spec, hooks

    def _build_evaluation(self, input_fn: InputFn, steps: int | None, hooks: Any, checkpoint_path: Any) -> Evaluation:
        _require_positive("steps", steps)
        spec, input_hooks = self._build(input_fn, ModeKeys.EVAL, checkpoint_path)
        return Evaluation.of(spec, [*input_hooks, *checked_hooks(hooks)], steps)

    def _build_serving(self, receiver_fn: Callable[[], Any]) -> tuple[Any, EstimatorSpec]:
        receiver = receiver_fn()
        if not hasattr(receiver, "receiver_tensors"):
            raise TypeError(f"serving_input_receiver_fn must return a ServingInputReceiver, but gave {receiver!r}.")
        return receiver, self._call_model_fn(receiver.features, None, ModeKeys.PREDICT, self.config)

    def _params_for(self, mode: str) -> Any:
        return self.params

    def _call_input_fn(self, input_fn: InputFn, mode: str) -> Any:
        return calling.call_with_wanted(input_fn, mode=mode, params=self._params_for(mode), config=self.config)

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        if labels is not None and "labels" not in calling.argument_names(self._model_fn):
            raise ValueError("input_fn gives labels, but model_fn has no argument named `labels`.")
        offered = {"features": features, "labels": labels, "mode": mode, "config": config}
        return self._as_spec(calling.call_with_wanted(self._model_fn, params=self._params_for(mode), **offered), mode)

    def _as_spec(self, result: Any, mode: str) -> EstimatorSpec:
        if not isinstance(result, EstimatorSpec):
            raise ValueError(f"model_fn should return an EstimatorSpec, but in the mode '{mode}' it gave {result!r}.")
        return result
