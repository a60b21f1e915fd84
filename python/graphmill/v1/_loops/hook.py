"""How code joins in each run of a MonitoredSession."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

from graphmill import v1 as tf


class SessionRunArgs(NamedTuple):
    """The arguments of a run, or what a hook adds to them."""

    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    """The values of what a hook asked for, with the run's options and metadata."""

    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    """What a hook knows of the run that the program has asked for."""

    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self._original_args = original_args
        self._session = session
        self._stop_requested = False

    @property
    def original_args(self) -> SessionRunArgs:
        """The program's own arguments."""
        return self._original_args

    @property
    def session(self) -> Any:
        """The plain session, whose runs call no hooks."""
        return self._session

    @property
    def stop_requested(self) -> bool:
        """Whether a hook has called `request_stop`."""
        return self._stop_requested

    def request_stop(self) -> None:
        """Makes the session's `should_stop` true after this run."""
        self._stop_requested = True


class SessionRunHook:
    """The base of all hooks. A subclass overrides the moments that it cares about."""

    def begin(self) -> None:
        """Is called before the graph is finalised, so it may add operations."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Is called when a session is ready, also when one replaces another that failed."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Is called before each run, and may return more to fetch and feed in it."""
        return None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Is called after each run that succeeds."""

    def end(self, session: Any) -> None:
        """Is called before the session closes, unless an error other than the end of the input closes it."""


class SecondOrStepTimer:
    """Says when something is due: the first time, and then every so many seconds or steps."""

    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError(f"Give either seconds or steps, but got {every_secs} and {every_steps}.")
        self._every_secs = every_secs
        self._every_steps = every_steps
        self._last: tuple[float, int] | None = None

    def reset(self) -> None:
        """Forgets when it last triggered."""
        self._last = None

    def should_trigger_for_step(self, step: int) -> bool:
        """Returns whether it is due. It never is twice for one step."""
        if self._last is None:
            return True
        last_time, last_step = self._last
        if step == last_step:
            return False
        if self._every_steps is not None:
            return bool(step >= last_step + self._every_steps)
        return time.time() >= last_time + (self._every_secs or 0)

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Notes that it has triggered. Returns the seconds and steps since it last did, or two Nones."""
        before, self._last = self._last, (time.time(), step)
        return (None, None) if before is None else (self._last[0] - before[0], step - before[1])

    def last_triggered_step(self) -> int | None:
        """Returns the step at which it last triggered, if any."""
        return None if self._last is None else self._last[1]


class NeverTriggerTimer(SecondOrStepTimer):
    """A timer that is never due."""

    def __init__(self) -> None:
        super().__init__(every_steps=1)

    def should_trigger_for_step(self, step: int) -> bool:
        """Returns False."""
        return False

    def update_last_triggered_step(self, step: int) -> tuple[Any, Any]:
        """Returns two Nones."""
        return None, None


def required_global_step(hook: SessionRunHook) -> Any:
    """Returns the graph's global step, which this hook cannot do without."""
    step = tf.train.get_global_step()
    if step is None:
        raise RuntimeError(
            f"Global step should be created to use {type(hook).__name__}. Call tf.train.get_or_create_global_step(), "
            "and pass it to minimize(..., global_step=)."
        )
    return step
