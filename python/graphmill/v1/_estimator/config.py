"""How an Estimator runs: its folder, its seed, and how often it saves."""

from __future__ import annotations

import copy
import json
import os
from typing import Any, TypeVar

from graphmill import v1 as tf
from graphmill._absent import MANY_MACHINES

_Config = TypeVar("_Config", bound="RunConfig")

UNSET: Any = object()
_CHECKPOINT_SECONDS = 600
_COUNTS = (
    "save_summary_steps",
    "save_checkpoints_steps",
    "save_checkpoints_secs",
    "keep_checkpoint_max",
    "keep_checkpoint_every_n_hours",
)
_STRATEGIES = ("train_distribute", "eval_distribute", "experimental_distribute")
_SETTINGS = (
    *_COUNTS,
    *_STRATEGIES,
    "model_dir",
    "tf_random_seed",
    "session_config",
    "log_step_count_steps",
    "device_fn",
    "protocol",
    "experimental_max_worker_delay_secs",
)


def setting(name: str, doc: str) -> Any:
    """Returns a property that reads the attribute `_name`."""
    return property(lambda owner: getattr(owner, f"_{name}"), doc=doc)


def _environment() -> dict[str, Any]:
    """Returns the contents of TF_CONFIG, which may describe one task at most."""
    try:
        described: dict[str, Any] = json.loads(os.environ.get("TF_CONFIG") or "{}")
    except json.JSONDecodeError as error:
        raise ValueError(f"The environment variable TF_CONFIG is not JSON: {error}") from None
    cluster = described.get("cluster") or {}
    if sum(map(len, cluster.values())) > 1:
        raise ValueError(
            f"TF_CONFIG describes the cluster {cluster}, but an Estimator in graphmill trains in one process. "
            f"Unset TF_CONFIG. {MANY_MACHINES}"
        )
    return described


class RunConfig:
    """The settings of an Estimator. By default it saves a checkpoint every 600 seconds."""

    model_dir = setting("model_dir", "The folder of checkpoints and summaries.")
    tf_random_seed = setting("tf_random_seed", "The seed of each graph.")
    save_summary_steps = setting("save_summary_steps", "The steps between summaries.")
    save_checkpoints_steps = setting("save_checkpoints_steps", "The steps between checkpoints, or None.")
    save_checkpoints_secs = setting("save_checkpoints_secs", "The seconds between checkpoints, or None.")
    session_config = setting("session_config", "The ConfigProto of each session.")
    keep_checkpoint_max = setting("keep_checkpoint_max", "How many recent checkpoints stay. None and 0 keep all.")
    keep_checkpoint_every_n_hours = setting("keep_checkpoint_every_n_hours", "The hours between those kept for good.")
    log_step_count_steps = setting("log_step_count_steps", "The steps between logs of the loss and the pace.")
    train_distribute = setting("train_distribute", "Always None.")
    eval_distribute = setting("eval_distribute", "Always None.")
    device_fn = setting("device_fn", "The function that names each operation's device.")
    protocol = setting("protocol", "What tasks would talk over, if there were several.")
    experimental_max_worker_delay_secs = setting("experimental_max_worker_delay_secs", "How long workers would wait.")
    task_type = setting("task_type", 'The kind of this task: "worker", unless TF_CONFIG says otherwise.')
    master = setting("master", "The target of training sessions.")
    evaluation_master = setting("evaluation_master", "The target of evaluating sessions.")
    is_chief = True
    task_id = global_id_in_cluster = num_ps_replicas = 0
    num_worker_replicas = 1
    service = None

    def __init__(
        self,
        model_dir: Any = None,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_steps: int | None = UNSET,
        save_checkpoints_secs: float | None = UNSET,
        session_config: Any = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        train_distribute: Any = None,
        device_fn: Any = None,
        protocol: str | None = None,
        eval_distribute: Any = None,
        experimental_distribute: Any = None,
        experimental_max_worker_delay_secs: float | None = None,
    ) -> None:
        environment = _environment()
        self._task_type = environment.get("task", {}).get("type", "worker")
        self._master = self._evaluation_master = ""
        if save_checkpoints_secs is UNSET:
            save_checkpoints_secs = _CHECKPOINT_SECONDS if save_checkpoints_steps is UNSET else None
        self._update(
            model_dir=agreed_folder(model_dir, environment.get("model_dir"), "TF_CONFIG"),
            tf_random_seed=tf_random_seed,
            save_summary_steps=save_summary_steps,
            save_checkpoints_steps=None if save_checkpoints_steps is UNSET else save_checkpoints_steps,
            save_checkpoints_secs=save_checkpoints_secs,
            session_config=session_config,
            keep_checkpoint_max=keep_checkpoint_max,
            keep_checkpoint_every_n_hours=keep_checkpoint_every_n_hours,
            log_step_count_steps=log_step_count_steps,
            train_distribute=train_distribute,
            device_fn=device_fn,
            protocol=protocol,
            eval_distribute=eval_distribute,
            experimental_distribute=experimental_distribute,
            experimental_max_worker_delay_secs=experimental_max_worker_delay_secs,
        )

    def replace(self: _Config, **kwargs: Any) -> _Config:
        """Returns a copy with these settings. Setting one of the two checkpoint intervals clears the other."""
        if unknown := sorted(set(kwargs) - set(_SETTINGS)):
            raise ValueError(f"A RunConfig cannot replace {unknown}. Its settings are {sorted(_SETTINGS)}.")
        changed = copy.copy(self)
        changed._update(**kwargs)
        return changed

    def _update(self, **settings: Any) -> None:
        steps, seconds = settings.get("save_checkpoints_steps"), settings.get("save_checkpoints_secs")
        if steps is not None and seconds is not None:
            raise ValueError(f"Give save_checkpoints_steps or save_checkpoints_secs, but got {steps} and {seconds}.")
        if steps is not None or seconds is not None:
            settings.update(save_checkpoints_steps=steps, save_checkpoints_secs=seconds)
        for name, value in settings.items():
            setattr(self, f"_{name}", None if value is None else _checked(name, value))


def _checked(name: str, value: Any) -> Any:
    if name in _STRATEGIES:
        raise ValueError(f"graphmill has no distribution strategies. Leave {name} out; a step uses every core anyway.")
    if name in _COUNTS and value < 0:
        raise ValueError(f"{name} must not be negative, but is {value}.")
    if name == "log_step_count_steps" and value <= 0:
        raise ValueError(f"{name} must be positive or None, but is {value}.")
    if name == "session_config" and not isinstance(value, tf.ConfigProto):
        raise ValueError(f"session_config must be a ConfigProto, but is {value!r}.")
    if name == "tf_random_seed" and not isinstance(value, int):
        raise ValueError(f"tf_random_seed must be an int, but is {value!r}.")
    if name == "device_fn" and not callable(value):
        raise ValueError(f"device_fn must be a function of an operation, but is {value!r}.")
    if name == "model_dir" and not os.fspath(value):
        raise ValueError("model_dir must not be empty. Give None for a temporary folder.")
    return os.fspath(value) if name == "model_dir" else value


def agreed_folder(given: Any, other: Any, other_source: str) -> Any:
    """Returns whichever model folder is not None. If neither is, they must be the same."""
    if given is not None and other is not None and os.fspath(given) != os.fspath(other):
        raise ValueError(f"model_dir is given as {given!r}, but {other_source} has {other!r}. Give it once.")
    return other if given is None else given
