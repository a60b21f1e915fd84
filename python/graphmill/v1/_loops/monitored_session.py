"""Sessions that initialise or restore a model, run its queue runners, and call hooks around each run."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import Any, Callable, TypeVar

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import drop_own_frames, entry_point
from graphmill.v1._loops.hook import SessionRunHook
from graphmill.v1._loops.saving_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from graphmill.v1._loops.scaffold import ChiefSessionCreator, Scaffold, SessionCreator, WorkerSessionCreator
from graphmill.v1._loops.session_layers import CoordinatedCreator, Layer, RecoverableSession

_Self = TypeVar("_Self", bound="_MonitoredSession")

_DEFAULT: Any = object()
_CHECKPOINT_SECONDS = 600
_SUMMARY_STEPS = 100


class _MonitoredSession:
    class StepContext:
        """What the function that `run_step_fn` calls can do."""

        def __init__(self, session: Any, run_with_hooks_fn: Callable[..., Any]) -> None:
            self.session = session
            self._run_with_hooks_fn = run_with_hooks_fn

        def run_with_hooks(self, *args: Any, **kwargs: Any) -> Any:
            """Runs as the monitored session does. `session.run` calls no hooks."""
            return self._run_with_hooks_fn(*args, **kwargs)

        def request_stop(self) -> None:
            """Leaves the session's `with` block."""
            raise StopIteration("step_fn has requested the iterations to stop.")

    def __init__(
        self,
        session_creator: SessionCreator | None,
        hooks: Iterable[SessionRunHook] | None,
        should_recover: bool,
        stop_grace_period_secs: float = 120,
    ) -> None:
        self._graph_was_finalized = tf.get_default_graph().finalized
        self._hooks = list(hooks or [])
        for hook in self._hooks:
            hook.begin()
        creator = CoordinatedCreator(session_creator or ChiefSessionCreator(), self._hooks, stop_grace_period_secs)
        self._coordinated_creator = creator
        self._sess: Layer | None = RecoverableSession(creator) if should_recover else creator.create_session()

    @property
    def graph(self) -> Any:
        """The graph that it runs, or None once it is closed."""
        return None if self._sess is None else self._sess.graph

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Does what `Session.run` does, and what the hooks add to it."""
        try:
            return self._open_layer().run(fetches, feed_dict, options, run_metadata)
        except Exception as error:
            drop_own_frames(error)
            raise

    def run_step_fn(self, step_fn: Callable[..., Any]) -> Any:
        """Returns `step_fn(step_context)`. After a preemption, the whole function is called again."""
        parameters = list(inspect.signature(step_fn).parameters)
        if parameters != ["step_context"]:
            raise ValueError(f"step_fn must take one argument, named step_context, but takes {parameters}.")
        return self._open_layer().run_step(lambda run: step_fn(self.StepContext(self._tf_sess(), run)))

    def should_stop(self) -> bool:
        """Returns whether a hook or a thread has asked to stop, or it is closed. Raises a queue runner's error."""
        return self._sess is None or self._sess.should_stop()

    def close(self) -> None:
        """Ends the hooks, stops the threads and closes the session."""
        self._close(ends_hooks=True)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *details: object) -> bool:
        is_clean = exception_type in (None, tf.errors.OutOfRangeError, StopIteration)
        self._close(ends_hooks=is_clean)
        return is_clean

    def _tf_sess(self) -> Any:
        return self._coordinated_creator.tf_sess

    def _is_closed(self) -> bool:
        return self._sess is None

    def _open_layer(self) -> Layer:
        if self._sess is None:
            raise RuntimeError("Session is already closed.")
        return self._sess

    def _close(self, ends_hooks: bool) -> None:
        layer, creator = self._open_layer(), self._coordinated_creator
        try:
            for hook in self._hooks if ends_hooks else []:
                hook.end(creator.tf_sess)
        finally:
            self._sess = creator.tf_sess = creator.coord = None
            if not self._graph_was_finalized:
                creator.graph._unsafe_unfinalize()
            layer.close()


class MonitoredSession(_MonitoredSession):
    """A session that is ready when it is made, and that starts again after an AbortedError or UnavailableError.

    In a `with` block, the end of the input (OutOfRangeError or StopIteration) ends the block quietly.
    """

    def __init__(
        self,
        session_creator: SessionCreator | None = None,
        hooks: Iterable[SessionRunHook] | None = None,
        stop_grace_period_secs: float = 120,
    ) -> None:
        super().__init__(session_creator, hooks, True, stop_grace_period_secs)


class SingularMonitoredSession(_MonitoredSession):
    """A MonitoredSession that never starts again, and so can give out its plain session."""

    def __init__(
        self,
        hooks: Iterable[SessionRunHook] | None = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir, checkpoint_filename_with_path)
        super().__init__(creator, hooks, False, stop_grace_period_secs)

    def raw_session(self) -> Any:
        """Returns the plain session, whose runs call no hooks."""
        return self._tf_sess()


def _period(seconds: Any, steps: Any, default: dict[str, int]) -> dict[str, Any]:
    """Returns a hook's arguments for how often it saves, or none if it should not."""
    if seconds is _DEFAULT and steps is _DEFAULT:
        return default
    given = {"save_secs": seconds, "save_steps": steps}
    return {name: value for name, value in given.items() if value is not _DEFAULT and value and value > 0}


@entry_point
def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: Any = None,
    scaffold: Scaffold | None = None,
    hooks: Iterable[SessionRunHook] | None = None,
    chief_only_hooks: Iterable[SessionRunHook] | None = None,
    save_checkpoint_secs: Any = _DEFAULT,
    save_summaries_steps: Any = _DEFAULT,
    save_summaries_secs: Any = _DEFAULT,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: Any = _DEFAULT,
    summary_dir: Any = None,
) -> MonitoredSession:
    """Returns a MonitoredSession that resumes from `checkpoint_dir`, and saves checkpoints and summaries there.

    By default it saves every 600 seconds and summarises every 100 steps. None turns either off.
    """
    scaffold = scaffold or Scaffold()
    if not is_chief:
        worker = WorkerSessionCreator(scaffold, master, config, max_wait_secs)
        return MonitoredSession(worker, hooks, stop_grace_period_secs)
    all_hooks = list(chief_only_hooks or [])
    summary_dir = summary_dir or checkpoint_dir
    if summary_dir and log_step_count_steps and log_step_count_steps > 0:
        all_hooks.append(StepCounterHook(log_step_count_steps, output_dir=summary_dir))
    period = _period(save_summaries_secs, save_summaries_steps, {"save_steps": _SUMMARY_STEPS})
    if summary_dir and period:
        all_hooks.append(SummarySaverHook(output_dir=summary_dir, scaffold=scaffold, **period))
    period = _period(save_checkpoint_secs, save_checkpoint_steps, {"save_secs": _CHECKPOINT_SECONDS})
    if checkpoint_dir and period:
        all_hooks.append(CheckpointSaverHook(checkpoint_dir, scaffold=scaffold, **period))
    chief = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(chief, [*all_hooks, *(hooks or [])], stop_grace_period_secs)
