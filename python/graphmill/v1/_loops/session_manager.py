"""Making a session whose variables are ready."""

from __future__ import annotations

import math
import time
from typing import Any, Callable

import numpy as np

from graphmill import v1 as tf


def _why_not_ready(session: Any, check: Any) -> str:
    """Runs an op that lists uninitialised variables or fails on one. Returns the empty string if there is none."""
    if check is None:
        return ""
    try:
        names = session.run(check)
    except tf.errors.FailedPreconditionError as error:
        if "uninitialized" not in str(error):
            raise
        return str(error)
    if names is None or np.size(names) == 0 or np.asarray(names).dtype == np.int32:
        return ""
    return f"Variables not initialized: {', '.join(map(tf.compat.as_str, np.ravel(names)))}"


class SessionManager:
    """Makes sessions, and restores or initialises their variables.

    `local_init_op` runs in every new session. The ready ops give the names of the variables that are still unset.
    """

    def __init__(
        self,
        local_init_op: Any = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        graph: Any = None,
        recovery_wait_secs: float = 30,
        local_init_run_options: Any = None,
    ) -> None:
        if ready_for_local_init_op is not None and local_init_op is None:
            raise ValueError("ready_for_local_init_op needs a local_init_op.")
        self._local_init_op = local_init_op
        self._ready_op = ready_op
        self._ready_for_local_init_op = ready_for_local_init_op
        self._graph = graph or tf.get_default_graph()
        self._recovery_wait_secs = recovery_wait_secs
        self._local_init_run_options = local_init_run_options

    def prepare_session(
        self,
        master: str,
        init_op: Any = None,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Any], object] | None = None,
    ) -> Any:
        """Returns a session restored from a checkpoint, or if there is none, one set up by `init_op` and `init_fn`."""
        session = tf.Session(master, self._graph, config)
        patience = max_wait_secs if wait_for_checkpoint else 0
        if not self._restore(session, saver, checkpoint_dir, checkpoint_filename_with_path, patience):
            if init_op is None and init_fn is None and self._local_init_op is None:
                raise RuntimeError(
                    "Model is not initialized: there is no checkpoint, init_op, init_fn or local_init_op."
                )
            if init_op is not None:
                session.run(init_op, feed_dict=init_feed_dict)
            if init_fn is not None:
                init_fn(session)
        if problem := self._finish(session):
            raise RuntimeError(f"Init operations did not make model ready. {problem}")
        return session

    def recover_session(
        self,
        master: str,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
    ) -> tuple[Any, bool]:
        """Returns a session, and whether a checkpoint has made it ready."""
        session = tf.Session(master, self._graph, config)
        patience = max_wait_secs if wait_for_checkpoint else 0
        is_restored = self._restore(session, saver, checkpoint_dir, checkpoint_filename_with_path, patience)
        problem = self._finish(session)
        if is_restored and problem:
            tf.logging.info("The checkpoint did not make the model ready. %s", problem)
        return session, is_restored and not problem

    def wait_for_session(self, master: str, config: Any = None, max_wait_secs: float | None = math.inf) -> Any:
        """Returns a session once one is ready without being initialised here, or raises DeadlineExceededError."""
        deadline = time.monotonic() + (math.inf if max_wait_secs is None else max_wait_secs)
        while True:
            session = tf.Session(master, self._graph, config)
            problem = self._finish(session)
            if not problem:
                return session
            session.close()
            problem += ". Each session has its own variables, so with one machine it needs is_chief=True."
            if time.monotonic() + self._recovery_wait_secs > deadline:
                message = f"Session was not ready after waiting {max_wait_secs} secs. {problem}"
                raise tf.errors.DeadlineExceededError(None, None, message)
            tf.logging.warning("Waiting for the model to be ready. %s", problem)
            time.sleep(self._recovery_wait_secs)

    def _restore(self, session: Any, saver: Any, directory: Any, path: Any, patience: float) -> bool:
        if directory and path:
            raise ValueError("Give checkpoint_dir or checkpoint_filename_with_path, but not both.")
        if not saver or not (directory or path):
            return False
        if path:
            saver.restore(session, path)
            return True
        deadline = time.monotonic() + patience
        while not ((state := tf.train.get_checkpoint_state(directory)) and state.model_checkpoint_path):
            if time.monotonic() >= deadline:
                return False
            tf.logging.info("Waiting for a checkpoint in %s.", directory)
            time.sleep(self._recovery_wait_secs)
        saver.restore(session, state.model_checkpoint_path)
        saver.recover_last_checkpoints(state.all_model_checkpoint_paths)
        return True

    def _finish(self, session: Any) -> str:
        """Runs the local init op if it can. Returns why the model is not ready, or the empty string."""
        if self._local_init_op is not None:
            if problem := _why_not_ready(session, self._ready_for_local_init_op):
                return problem
            session.run(self._local_init_op, options=self._local_init_run_options)
        return _why_not_ready(session, self._ready_op)
