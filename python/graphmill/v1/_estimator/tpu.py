"""TPUEstimator with `use_tpu=False`, which is how models that were written for TPUs run elsewhere."""

from __future__ import annotations

import copy
from collections import namedtuple
from typing import Any, Callable

from graphmill.v1._estimator import config as plain
from graphmill.v1._estimator.calling import argument_names
from graphmill.v1._estimator.estimator import Estimator
from graphmill.v1._estimator.specs import EstimatorSpec, ModeKeys, checked_hooks
from graphmill.v1._loops.hook import SessionRunArgs, SessionRunContext, SessionRunHook

_BATCH_SIZE = "batch_size"


class InputPipelineConfig:
    """The ways to feed a TPU's cores. Without one, the input function is called once whichever is chosen."""

    PER_SHARD_V1 = 1
    PER_HOST_V1 = 2
    PER_HOST_V2 = 3
    BROADCAST = 4
    SLICED = 5


class TPUConfig(
    namedtuple(
        "TPUConfig",
        "iterations_per_loop num_shards num_cores_per_replica per_host_input_for_training tpu_job_name "
        "initial_infeed_sleep_secs input_partition_dims eval_training_input_configuration "
        "experimental_host_call_every_n_steps",
    )
):
    """The settings of a TPU, none of which matters with `use_tpu=False`."""

    def __new__(
        cls,
        iterations_per_loop: Any = 2,
        num_shards: int | None = None,
        num_cores_per_replica: int | None = None,
        per_host_input_for_training: int = True,
        tpu_job_name: str | None = None,
        initial_infeed_sleep_secs: float | None = None,
        input_partition_dims: Any = None,
        eval_training_input_configuration: int = InputPipelineConfig.PER_HOST_V1,
        experimental_host_call_every_n_steps: int = 1,
    ) -> TPUConfig:
        if isinstance(per_host_input_for_training, bool):
            ways = (InputPipelineConfig.PER_SHARD_V1, InputPipelineConfig.PER_HOST_V1)
            per_host_input_for_training = ways[per_host_input_for_training]
        return super().__new__(
            cls,
            iterations_per_loop,
            num_shards,
            num_cores_per_replica,
            per_host_input_for_training,
            tpu_job_name,
            initial_infeed_sleep_secs,
            input_partition_dims,
            eval_training_input_configuration,
            experimental_host_call_every_n_steps,
        )


class RunConfig(plain.RunConfig):
    """A RunConfig that also holds a TPUConfig."""

    tpu_config = plain.setting("tpu_config", "The TPUConfig.")
    cluster = None

    def __init__(
        self,
        tpu_config: TPUConfig | None = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: Any = None,
        **kwargs: Any,
    ) -> None:
        if cluster is not None:
            raise ValueError("graphmill does not run on a TPU cluster. Give cluster=None and use_tpu=False.")
        super().__init__(**kwargs)
        self._tpu_config = tpu_config or TPUConfig()
        self._master = master or ""
        self._evaluation_master = evaluation_master or self._master

    def replace(self, **kwargs: Any) -> RunConfig:
        """Returns a copy with these settings, which may include `tpu_config`."""
        tpu_config = kwargs.pop("tpu_config", self._tpu_config)
        changed = super().replace(**kwargs)
        changed._tpu_config = tpu_config
        return changed


def _result_of(call: Any, role: str) -> Any:
    if not isinstance(call, (tuple, list)) or len(call) != 2 or not callable(call[0]):
        raise ValueError(f"{role} must be a pair of a function and its tensors, but is {call!r}.")
    function, tensors = call
    return function(**tensors) if isinstance(tensors, dict) else function(*tensors)


class _HostCallHook(SessionRunHook):
    def __init__(self, fetches: Any) -> None:
        self._fetches = fetches

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._fetches)


class TPUEstimatorSpec(
    namedtuple(
        "TPUEstimatorSpec",
        "mode predictions loss train_op eval_metrics export_outputs scaffold_fn host_call training_hooks "
        "evaluation_hooks prediction_hooks",
        defaults=(None, None, None, None, None, None, None, None, None, None),
    )
):
    """An EstimatorSpec whose scaffold is a function, and whose metrics and `host_call` are (function, tensors)."""

    def as_estimator_spec(self) -> EstimatorSpec:
        """Calls those functions, and returns the plain spec. What `host_call` returns is run with each step."""
        metrics = None if self.eval_metrics is None else _result_of(self.eval_metrics, "eval_metrics")
        host_ops = None if self.host_call is None else _result_of(self.host_call, "host_call")
        host_hooks = () if host_ops is None else (_HostCallHook(host_ops),)
        return EstimatorSpec(
            self.mode,
            self.predictions,
            self.loss,
            self.train_op,
            metrics,
            self.export_outputs,
            scaffold=self.scaffold_fn() if self.scaffold_fn else None,
            training_hooks=checked_hooks(self.training_hooks) + host_hooks,
            evaluation_hooks=checked_hooks(self.evaluation_hooks) + host_hooks,
            prediction_hooks=checked_hooks(self.prediction_hooks) + host_hooks,
        )


def _put(params: Any, key: str, value: Any) -> None:
    if not hasattr(params, "add_hparam"):
        params[key] = value
    elif key in params:
        params.set_hparam(key, value)
    else:
        params.add_hparam(key, value)


class TPUEstimator(Estimator):
    """An Estimator that gives its functions each mode's batch size as `params["batch_size"]`.

    `use_tpu` must be False. The arguments that only say how to use a TPU then have no effect, as in TensorFlow.
    """

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: RunConfig | None = None,
        params: Any = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: Any = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Any = None,
        experimental_export_device_assignment: bool = False,
        embedding_config_spec: Any = None,
        export_saved_model_api_version: Any = 1,
    ) -> None:
        if use_tpu or not export_to_cpu or embedding_config_spec is not None:
            raise ValueError(
                "graphmill does not run on TPUs. Give TPUEstimator use_tpu=False, and leave export_to_cpu and "
                "embedding_config_spec at their defaults."
            )
        if not isinstance(config, RunConfig):
            raise ValueError(f"A TPUEstimator's config must be a tf.estimator.tpu.RunConfig, but is {config!r}.")
        if params is not None and _BATCH_SIZE in params:
            raise ValueError(f"TPUEstimator sets params['{_BATCH_SIZE}'] itself. Give train_batch_size in its place.")
        super().__init__(model_fn, model_dir, config, params, warm_start_from)
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }

    def _params_for(self, mode: str) -> Any:
        params = self.params
        if self._batch_sizes.get(mode) is not None:
            _put(params, _BATCH_SIZE, self._batch_sizes[mode])
        _put(params, "use_tpu", False)
        return params

    def _build_serving(self, receiver_fn: Callable[[], Any]) -> tuple[Any, EstimatorSpec]:
        unbatched = copy.copy(self)
        unbatched._batch_sizes = {}
        return Estimator._build_serving(unbatched, receiver_fn)

    def _call_input_fn(self, input_fn: Callable[..., Any], mode: str) -> Any:
        if "params" not in argument_names(input_fn):
            raise ValueError("A TPUEstimator's input_fn must take `params`, where it finds params['batch_size'].")
        return super()._call_input_fn(input_fn, mode)

    def _as_spec(self, result: Any, mode: str) -> EstimatorSpec:
        return super()._as_spec(result.as_estimator_spec() if isinstance(result, TPUEstimatorSpec) else result, mode)
