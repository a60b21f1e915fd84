"""The settings, model descriptions and metrics of tf.contrib.learn."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, Callable, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._estimator import config as plain
from graphmill.v1._estimator.calling import argument_names
from graphmill.v1._estimator.export_outputs import (
    DEFAULT_SIGNATURE,
    ClassificationOutput,
    PredictOutput,
    RegressionOutput,
)
from graphmill.v1._estimator.specs import EstimatorSpec


class ModeKeys:
    """The three things that a model function builds a graph for."""

    TRAIN = "train"
    EVAL = "eval"
    INFER = "infer"

    @classmethod
    def validate(cls, key: str) -> None:
        """Raises ValueError unless the key is one of them."""
        if key not in (cls.TRAIN, cls.EVAL, cls.INFER):
            raise ValueError(f"The mode must be 'train', 'eval' or 'infer', but is {key!r}.")


class PredictionKey:
    """The keys of the ready-made estimators' predictions."""

    CLASSES = "classes"
    PROBABILITIES = "probabilities"
    LOGITS = "logits"
    LOGISTIC = "logistic"
    SCORES = "scores"
    TOP_K = "top_k"
    GENERIC = "output"


class ProblemType:
    """The kinds of an output alternative, which choose its signature."""

    UNSPECIFIED = 0
    CLASSIFICATION = 1
    LINEAR_REGRESSION = 2
    LOGISTIC_REGRESSION = 3


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before it was fitted."""


class RunConfig(plain.RunConfig):
    """The settings of an estimator. `tf_config` is the ConfigProto that the first few of them make."""

    tf_config = plain.setting("tf_config", "The ConfigProto that serves where `session_config` is None.")
    environment = "local"

    def __init__(
        self,
        master: str | None = None,
        num_cores: int = 0,
        log_device_placement: bool = False,
        gpu_memory_fraction: float = 1,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_secs: float | None = plain.UNSET,
        save_checkpoints_steps: int | None = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        protocol: str | None = None,
        evaluation_master: str = "",
        model_dir: Any = None,
        session_config: Any = None,
    ) -> None:
        steps = plain.UNSET if save_checkpoints_steps is None else save_checkpoints_steps
        keeping = (keep_checkpoint_max, keep_checkpoint_every_n_hours, log_step_count_steps)
        super().__init__(
            model_dir, tf_random_seed, save_summary_steps, steps, save_checkpoints_secs, session_config, *keeping
        )
        self._protocol, self._master, self._evaluation_master = protocol, master or "", evaluation_master
        self._tf_config = tf.ConfigProto(
            log_device_placement=log_device_placement,
            inter_op_parallelism_threads=num_cores,
            intra_op_parallelism_threads=num_cores,
            gpu_options=tf.GPUOptions(per_process_gpu_memory_fraction=gpu_memory_fraction),
        )


def _export_output(problem: int, outputs: Mapping[str, Any]) -> Any:
    if problem == ProblemType.LINEAR_REGRESSION:
        return RegressionOutput(outputs.get("scores", next(iter(outputs.values()))))
    if problem == ProblemType.UNSPECIFIED:
        return PredictOutput(dict(outputs))
    classes = outputs.get("classes")
    scores = outputs.get("scores", outputs.get("probabilities"))
    return ClassificationOutput(scores, classes if classes is not None and classes.dtype == tf.string else None)


class ModelFnOps(
    namedtuple(
        "ModelFnOps",
        "mode predictions loss train_op eval_metric_ops output_alternatives training_chief_hooks training_hooks "
        "scaffold",
        defaults=(None, None, None, None, None, None, None, None),
    )
):
    """A model, as its function returns it. `output_alternatives` maps names to (ProblemType, dict of tensors)."""

    def estimator_spec(self, default_serving_output_alternative_key: str | None = None) -> EstimatorSpec:
        """Returns the same model as an EstimatorSpec."""
        outputs = {str(key): _export_output(*pair) for key, pair in (self.output_alternatives or {}).items()}
        if default_serving_output_alternative_key is not None:
            outputs[DEFAULT_SIGNATURE] = outputs[default_serving_output_alternative_key]
        metrics = {name: tuple(pair) for name, pair in (self.eval_metric_ops or {}).items() if name != "loss"}
        hooks = (self.training_chief_hooks, self.training_hooks)
        return EstimatorSpec(
            self.mode, self.predictions, self.loss, self.train_op, metrics, outputs or None, *hooks, self.scaffold
        )


class InputFnOps(NamedTuple):
    """What a serving input function returns: the features, None, and the placeholders by name."""

    features: Any
    labels: Any
    default_inputs: Any


def build_parsing_serving_input_fn(
    feature_spec: Mapping[str, Any], default_batch_size: int | None = None
) -> Callable[[], InputFnOps]:
    """Returns a serving input function that takes serialized Examples as "examples", and parses them."""

    def input_fn() -> InputFnOps:
        receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size)()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


def _chosen(tensors: Any, key: str | None, role: str) -> Any:
    if key is None and not isinstance(tensors, Mapping):
        return tensors
    if key is None and len(tensors) == 1:
        return next(iter(tensors.values()))
    if not isinstance(tensors, Mapping) or key not in tensors:
        raise ValueError(f"A metric's {role}_key is {key!r}, which does not choose one of {tensors!r}.")
    return tensors[key]


class MetricSpec(NamedTuple):
    """A metric function, and the keys of the predictions, labels and weight feature that it is given."""

    metric_fn: Callable[..., Any]
    prediction_key: str | None = None
    label_key: str | None = None
    weight_key: str | None = None

    def create_metric_ops(self, inputs: Any, labels: Any, predictions: Any) -> Any:
        """Returns the metric's value and update."""
        guesses, truths = (
            _chosen(predictions, self.prediction_key, "prediction"),
            _chosen(labels, self.label_key, "label"),
        )
        weights = {} if self.weight_key is None else {"weights": inputs[self.weight_key]}
        takes_labels_first = argument_names(self.metric_fn)[0] in ("labels", "label", "targets", "target")
        return self.metric_fn(*((truths, guesses) if takes_labels_first else (guesses, truths)), **weights)


def metric_ops(metrics: Mapping[Any, Any], features: Any, labels: Any, predictions: Any) -> dict[str, Any]:
    """Builds metrics, each a MetricSpec or a function. A function's key may be (name, prediction key)."""
    built = {}
    for key, metric in metrics.items():
        name, prediction_key = key if isinstance(key, tuple) else (key, None)
        spec = metric if isinstance(metric, MetricSpec) else MetricSpec(metric, prediction_key)
        built[name] = tuple(spec.create_metric_ops(features, labels, predictions))
    return built
