"""The ops that every training loop needs, and the ways to make a session from them."""

from __future__ import annotations

import abc
import functools
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._loops.session_manager import SessionManager


def _part(name: str, doc: str) -> Any:
    return property(lambda scaffold: getattr(scaffold, f"_{name}"), doc=doc)


def _creations(collection: str) -> list[Any]:
    return [resource.create for resource in tf.get_collection(collection)]


def _default_init_op() -> Any:
    variables, resources = tf.global_variables_initializer(), _creations(GraphKeys.RESOURCES)
    return tf.group(variables, resources) if resources else variables


class Scaffold:
    """Gathers the ops that set up, check, summarise and save a model. `finalize` makes those that were not given.

    `init_fn(scaffold, session)` runs after `init_op`, when there is no checkpoint to restore.
    """

    init_op = _part("init_op", "What initialises the global variables.")
    init_feed_dict = _part("init_feed_dict", "What is fed to `init_op`.")
    init_fn = _part("init_fn", "A function of the session, to call after `init_op`.")
    ready_op = _part("ready_op", "The names of the variables that are not initialised.")
    ready_for_local_init_op = _part("ready_for_local_init_op", "The same for the global variables alone.")
    local_init_op = _part("local_init_op", "What initialises local variables and tables.")
    summary_op = _part("summary_op", "All summaries, merged.")
    saver = _part("saver", "What saves and restores the variables.")

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Scaffold, Any], object] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: Scaffold | None = None,
    ) -> None:
        if copy_from_scaffold is not None and not isinstance(copy_from_scaffold, Scaffold):
            raise TypeError(f"copy_from_scaffold must be a Scaffold, but is {copy_from_scaffold!r}.")

        def given_or_copied(value: Any, name: str) -> Any:
            return getattr(copy_from_scaffold, name, None) if value is None else value

        self._init_op = given_or_copied(init_op, "init_op")
        self._init_feed_dict = given_or_copied(init_feed_dict, "init_feed_dict")
        self._user_init_fn = given_or_copied(init_fn, "_user_init_fn")
        self._init_fn = functools.partial(self._user_init_fn, self) if self._user_init_fn else None
        self._ready_op = given_or_copied(ready_op, "ready_op")
        self._ready_for_local_init_op = given_or_copied(ready_for_local_init_op, "ready_for_local_init_op")
        self._local_init_op = given_or_copied(local_init_op, "local_init_op")
        self._summary_op = given_or_copied(summary_op, "summary_op")
        self._saver = given_or_copied(saver, "saver")

    def finalize(self) -> Scaffold:
        """Takes each missing part from its collection or makes it, and then finalises the default graph."""
        defaults: list[tuple[str, str, Callable[[], Any]]] = [
            ("init_op", GraphKeys.INIT_OP, _default_init_op),
            ("ready_op", GraphKeys.READY_OP, tf.report_uninitialized_variables),
            (
                "ready_for_local_init_op",
                GraphKeys.READY_FOR_LOCAL_INIT_OP,
                lambda: tf.report_uninitialized_variables(tf.global_variables()),
            ),
            ("local_init_op", GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op),
            ("summary_op", GraphKeys.SUMMARY_OP, tf.summary.merge_all),
            ("saver", GraphKeys.SAVERS, lambda: tf.train.Saver(sharded=True, allow_empty=True)),
        ]
        for name, key, make in defaults:
            if getattr(self, name) is None:
                setattr(self, f"_{name}", Scaffold.get_or_default(name, key, make))
        self._saver.build()
        tf.get_default_graph().finalize()
        tf.logging.info("Graph was finalized.")
        return self

    @staticmethod
    def get_or_default(arg_name: str, collection_key: str, default_constructor: Callable[[], Any]) -> Any:
        """Returns the one item of a collection, which is made and added if there is none."""
        items = tf.get_collection(collection_key)
        if len(items) > 1:
            raise RuntimeError(
                f'More than one item in the collection "{collection_key}". Choose one with Scaffold({arg_name}=...).'
            )
        item = items[0] if items else default_constructor()
        if not items and item is not None:
            tf.add_to_collection(collection_key, item)
        return item

    @staticmethod
    def default_local_init_op() -> Any:
        """Returns an operation that initialises the local variables and the tables."""
        return tf.group(
            tf.local_variables_initializer(), tf.tables_initializer(), _creations(GraphKeys.LOCAL_RESOURCES)
        )


class SessionCreator(abc.ABC):
    """Makes the sessions of a MonitoredSession."""

    @abc.abstractmethod
    def create_session(self) -> Any:
        """Returns a new session that is ready to run."""


def _manager_for(scaffold: Scaffold) -> SessionManager:
    scaffold.finalize()
    return SessionManager(scaffold.local_init_op, scaffold.ready_op, scaffold.ready_for_local_init_op)


class ChiefSessionCreator(SessionCreator):
    """Makes sessions that restore a checkpoint, or else initialise the variables."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        self._scaffold = scaffold or Scaffold()
        self._master = master
        self._config = config
        self._checkpoint_dir = checkpoint_dir
        self._checkpoint_filename_with_path = checkpoint_filename_with_path

    def create_session(self) -> Any:
        """Finalises the scaffold, and returns a session that is ready."""
        scaffold = self._scaffold
        return _manager_for(scaffold).prepare_session(
            self._master,
            scaffold.init_op,
            scaffold.saver,
            self._checkpoint_dir,
            self._checkpoint_filename_with_path,
            config=self._config,
            init_feed_dict=scaffold.init_feed_dict,
            init_fn=scaffold.init_fn,
        )


class WorkerSessionCreator(SessionCreator):
    """Makes sessions that leave the global variables to a chief."""

    def __init__(
        self, scaffold: Scaffold | None = None, master: str = "", config: Any = None, max_wait_secs: float = 1800
    ) -> None:
        self._scaffold = scaffold or Scaffold()
        self._master = master
        self._config = config
        self._max_wait_secs = max_wait_secs

    def create_session(self) -> Any:
        """Finalises the scaffold, and waits until a session is ready."""
        return _manager_for(self._scaffold).wait_for_session(self._master, self._config, self._max_wait_secs)
