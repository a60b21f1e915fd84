"""The layers of a MonitoredSession. Programs reach the plain session by following `_sess` through each of them."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._loops.hook import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from graphmill.v1._queues.coordinator import Coordinator
from graphmill.v1._queues.runner import start_queue_runners

# After these, a new session may succeed.
_PREEMPTIONS = (tf.errors.AbortedError, tf.errors.UnavailableError)


class Layer:
    """Passes everything on to the session inside it."""

    def __init__(self, sess: Any) -> None:
        self._sess = sess

    @property
    def graph(self) -> Any:
        """The graph that it runs."""
        return self._sess.graph

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs the inner session."""
        return self._sess.run(fetches, feed_dict, options, run_metadata)

    def run_step(self, step: Callable[[Callable[..., Any]], Any]) -> Any:
        """Calls `step` with the function that runs with hooks."""
        return step(self.run)

    def should_stop(self) -> bool:
        """Returns whether the loop should end."""
        return bool(self._sess.should_stop())

    def close(self) -> None:
        """Closes the inner session."""
        self._sess.close()


def _add_feeds(feeds: dict[Any, Any], more: Any) -> None:
    for tensor in more or {}:
        if tensor in feeds:
            raise RuntimeError(f"Same tensor is fed by a SessionRunHook and by the program or another hook: {tensor}.")
    feeds.update(more or {})


def _add_options(options: Any, more: Any) -> None:
    """The most demanding of each wins."""
    numbers = ("trace_level", "timeout_in_ms", "inter_op_thread_pool")
    largest = {name: max(getattr(options, name), getattr(more, name)) for name in numbers}
    options.MergeFrom(more)
    for name, value in largest.items():
        setattr(options, name, value)


class HookedSession(Layer):
    """Adds the hooks' fetches and feeds to each run."""

    def __init__(self, sess: Any, hooks: Sequence[SessionRunHook]) -> None:
        super().__init__(sess)
        self._hooks = hooks
        self._should_stop = False

    def should_stop(self) -> bool:
        """Returns whether a hook has asked to stop."""
        return self._should_stop

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs between the hooks' `before_run` and `after_run`."""
        if self._should_stop:
            raise RuntimeError("Run called even after should_stop requested.")
        if not self._hooks:
            return self._sess.run(fetches, feed_dict, options, run_metadata)
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._sess)
        all_fetches, feeds, all_options = {0: fetches}, dict(feed_dict or {}), tf.RunOptions()
        if options is not None:
            all_options.CopyFrom(options)
        for number, hook in enumerate(self._hooks, 1):
            request = hook.before_run(context)
            if request is None:
                continue
            if request.fetches is not None:
                all_fetches[number] = request.fetches
            _add_feeds(feeds, request.feed_dict)
            if request.options is not None:
                _add_options(all_options, request.options)
        run_metadata = tf.RunMetadata() if run_metadata is None else run_metadata
        results = self._sess.run(all_fetches, feeds, all_options, run_metadata)
        for number, hook in enumerate(self._hooks, 1):
            hook.after_run(context, SessionRunValues(results.get(number), all_options, run_metadata))
        self._should_stop = self._should_stop or context.stop_requested
        return results[0]


class CoordinatedSession(Layer):
    """Stops when the queue runners' coordinator does, and raises what stopped that."""

    def __init__(self, sess: Any, coord: Coordinator, stop_grace_period_secs: float) -> None:
        super().__init__(sess)
        self._coord = coord
        self._stop_grace_period_secs = stop_grace_period_secs

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs. A failure that follows from a thread's preemption is reported as that."""
        try:
            return self._sess.run(fetches, feed_dict, options, run_metadata)
        except Exception:
            if isinstance(self._coord._exception, _PREEMPTIONS):
                self._coord.raise_requested_exception()
            raise

    def should_stop(self) -> bool:
        """Returns whether the coordinator or a hook has asked to stop."""
        self._coord.raise_requested_exception()
        return self._coord.should_stop() or super().should_stop()

    def close(self) -> None:
        """Stops and joins the threads first."""
        self._coord.request_stop()
        try:
            self._coord.join(stop_grace_period_secs=self._stop_grace_period_secs, ignore_live_threads=True)
        finally:
            super().close()


class CoordinatedCreator:
    """Makes a plain session, starts its queue runners, and wraps it."""

    def __init__(self, creator: Any, hooks: Sequence[SessionRunHook], stop_grace_period_secs: float) -> None:
        self._creator = creator
        self._hooks = hooks
        self._stop_grace_period_secs = stop_grace_period_secs
        self.graph = tf.get_default_graph()
        self.tf_sess: Any = None
        self.coord: Coordinator | None = None

    def create_session(self) -> CoordinatedSession:
        """Returns the wrapped session."""
        self.tf_sess = self._creator.create_session()
        self.coord = Coordinator(clean_stop_exception_types=[])
        session = CoordinatedSession(HookedSession(self.tf_sess, self._hooks), self.coord, self._stop_grace_period_secs)
        start_queue_runners(self.tf_sess, self.coord)
        try:
            for hook in self._hooks:
                hook.after_create_session(self.tf_sess, self.coord)
        except BaseException:
            session.close()
            raise
        return session


class RecoverableSession(Layer):
    """Makes a new session, from the latest checkpoint, whenever one is preempted."""

    def __init__(self, creator: CoordinatedCreator) -> None:
        self._creator = creator
        super().__init__(self._create())

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs, again and again if need be."""
        return self.run_step(lambda run: run(fetches, feed_dict, options, run_metadata))

    def run_step(self, step: Callable[[Callable[..., Any]], Any]) -> Any:
        """Repeats the whole step after a preemption."""
        while True:
            try:
                return step(self._sess.run)
            except _PREEMPTIONS as error:
                self._replace(error)

    def should_stop(self) -> bool:
        """Returns whether the loop should end."""
        try:
            return super().should_stop()
        except _PREEMPTIONS as error:
            self._replace(error)
            return False

    def close(self) -> None:
        """Closes the current session."""
        with contextlib.suppress(*_PREEMPTIONS):
            super().close()

    def _replace(self, error: Exception) -> None:
        tf.logging.info("The session was preempted, so a new one replaces it: %s", error)
        self.close()
        self._sess = self._create()

    def _create(self) -> CoordinatedSession:
        while True:
            try:
                with self._creator.graph.as_default():
                    return self._creator.create_session()
            except _PREEMPTIONS as error:
                tf.logging.info("The session was preempted as it started, so it starts again: %s", error)
