"""tf.Session: runs parts of a graph and holds its variables."""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Callable, TypeVar

from graphmill import _core, _gpus
from graphmill._absent import MANY_MACHINES
from graphmill.v1._exports import export
from graphmill.v1._framework import nest
from graphmill.v1._framework.defaults import pushed, stacks
from graphmill.v1._framework.errors import FailedPreconditionError, NotFoundError, attach_operation
from graphmill.v1._framework.feeds import adopt_written_shapes, flatten_feeds
from graphmill.v1._framework.fetches import resolve_fetches
from graphmill.v1._framework.graph import Graph, get_default_graph
from graphmill.v1._framework.session_options import is_always_confined, memory_cap_for, options_for
from graphmill.v1._framework.tracebacks import add_place, drop_own_frames

_Self = TypeVar("_Self", bound="Session")

_core.use_instruction_set(os.environ.get("GRAPHMILL_INSTRUCTION_SET", ""))


@export("Session")
class Session:
    """Runs parts of a graph, and holds the values of its variables. Several threads may use one at once.

    In a `with` block it is the default session and its graph the default graph, and it is closed at the end.

    For a graph that you do not trust, `confined` refuses the ops that use files, callbacks, libraries of ops or other
    processes. `memory_limit` caps the bytes that it holds, with the constants that are imported into its graph later.
    """

    def __init__(
        self,
        target: str = "",
        graph: Graph | None = None,
        config: Any = None,
        *,
        confined: bool = False,
        memory_limit: int | None = None,
    ) -> None:
        if not isinstance(target, (str, bytes)) and target is not None:
            hint = {"Graph": " Pass it as graph=.", "ConfigProto": " Pass it as config=."}.get(type(target).__name__)
            raise TypeError(f"target must be a string, but got a {type(target).__name__}.{hint or ''}")
        if target and target not in ("local", b"local"):
            message = f"Cannot reach the target {target!r}: sessions run in this process only. {MANY_MACHINES}"
            raise NotFoundError(None, None, message)
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"graph must be a tf.Graph, but got a {type(graph).__name__}.")
        if config is not None and type(config).__name__ != "ConfigProto":
            raise TypeError(f"config must be a tf.ConfigProto, but got a {type(config).__name__}.")
        self._graph = graph or get_default_graph()
        self._config = config
        self._closed = False
        self._timeout_ms = 0 if config is None else max(config.operation_timeout_in_ms, 0)
        self._blocks: list[contextlib.ExitStack] = []
        self._gpu = _gpus.gpu_for(config)
        cap = memory_cap_for(memory_limit)
        self._is_confined = bool(confined) or is_always_confined()
        self._engine = _core.Session(self._graph._core, options_for(config, self._gpu, self._is_confined, cap))
        self._lift_cap: Callable[[], object] | None = None
        if cap is not None:
            self._graph._memory_caps.append(cap)
            self._lift_cap = weakref.finalize(self, self._graph._memory_caps.remove, cap)

    @property
    def graph(self) -> Graph:
        """The graph that it runs."""
        return self._graph

    @property
    def graph_def(self) -> Any:
        """Its graph as a GraphDef."""
        return self._graph.as_graph_def(add_shapes=self._config is not None and self._config.graph_options.infer_shapes)

    @property
    def sess_str(self) -> str:
        """Where it runs. The empty string is this process."""
        return ""

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Runs what `fetches` need, and returns their values in the same structure.

        A fetch is a tensor, a variable, an operation (whose value is None), a name, or any nesting of lists, tuples
        and dicts of these. `feed_dict` gives values to placeholders, or to any other tensors. With a `trace_level` in
        `options`, the time of each op goes into `run_metadata.step_stats`.
        """
        try:
            if self._closed:
                raise RuntimeError(
                    "Attempted to use a closed Session. The end of its `with` block closes it, and frees its variables."
                    "\nFix: run inside the block, or keep the session open:\n    sess = tf.Session()"
                )
            if options is None:
                return self._engine.run(self._graph, fetches, feed_dict, self._timeout_ms, None)
            timeout_ms = self._timeout_for(options)
            if options.trace_level and run_metadata is not None:
                return self._run_traced(fetches, feed_dict, timeout_ms, run_metadata)
            return self._engine.run(self._graph, fetches, feed_dict, timeout_ms, None)
        except Exception as error:
            if str(error).startswith("Cannot feed value of shape") and adopt_written_shapes(self._graph, feed_dict):
                return self.run(fetches, feed_dict, options, run_metadata)
            attach_operation(error, self._graph)
            if isinstance(error, FailedPreconditionError):
                from graphmill.v1._mistakes.initialization import add_advice

                add_advice(error, self)
            add_place(error)
            drop_own_frames(error)
            raise

    def make_callable(
        self, fetches: Any, feed_list: Sequence[Any] | None = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        """Returns a function that runs `fetches`, and takes one argument for each of `feed_list`."""
        if feed_list is not None and not isinstance(feed_list, (list, tuple)):
            raise TypeError(f"feed_list must be a list or tuple, but got {feed_list!r}.")
        keys = list(feed_list or [])
        resolve_fetches(self._graph, nest.flatten(fetches))
        flatten_feeds(self._graph, dict.fromkeys(nest.flatten(keys, expand_composites=True)))

        def call(*values: Any, **run_arguments: Any) -> Any:
            if len(values) != len(keys):
                raise TypeError(f"This function takes {len(keys)} values to feed, but got {len(values)}.")
            if run_arguments and not accept_options:
                raise TypeError(f"Passing {', '.join(run_arguments)} needs make_callable(..., accept_options=True).")
            return self.run(fetches, dict(zip(keys, values)), **run_arguments)

        return call

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> Any:
        """Returns a handle for `partial_run`, with which each of these can be fetched or fed once."""
        from graphmill.v1._framework.partial_runs import PartialRun

        return PartialRun(self, fetches, feeds)

    def partial_run(self, handle: Any, fetches: Any, feed_dict: Any = None) -> Any:
        """Continues a run with more feeds and fetches. The values that earlier calls computed are kept."""
        if not hasattr(handle, "advance"):
            raise TypeError(f"handle must come from partial_run_setup, but is {handle!r}.")
        return handle.advance(fetches, feed_dict)

    def list_devices(self) -> list[_gpus.DeviceAttributes]:
        """Returns the devices that it runs on: this machine's processor, and its GPU if it has one."""
        return _gpus.devices_beside(self._gpu)

    def as_default(self: _Self) -> AbstractContextManager[_Self]:
        """Returns a context in which `eval` and `run` use this session. Leaving it does not close the session."""
        return pushed(stacks.sessions, self)

    def close(self) -> None:
        """Frees its variables and cancels the runs that are under way."""
        self._closed = True
        if self._lift_cap is not None:
            self._lift_cap()
        self._engine.close()

    def _describe(self, fetches: Any, feed_dict: Any = None) -> str:
        """Returns the compiled programs of the most recent such run, as text."""
        return self._engine.describe(self._graph, fetches, feed_dict)

    def _run_traced(self, fetches: Any, feed_dict: Any, timeout_ms: int, run_metadata: Any) -> Any:
        from graphmill._profiling.spans import MOST_SPANS
        from graphmill._profiling.step_stats import fill_step_stats

        if type(run_metadata).__name__ != "RunMetadata":
            raise TypeError(f"run_metadata must be a tf.RunMetadata, but got a {type(run_metadata).__name__}.")
        profile = _core.Profile(MOST_SPANS)
        results = self._engine.run(self._graph, fetches, feed_dict, timeout_ms, profile)
        fill_step_stats(run_metadata.step_stats, profile)
        return results

    def _timeout_for(self, options: Any) -> int:
        if type(options).__name__ != "RunOptions":
            raise TypeError(f"options must be a tf.RunOptions, but got a {type(options).__name__}.")
        timeout_ms: int = options.timeout_in_ms
        return timeout_ms if timeout_ms > 0 else self._timeout_ms

    def _become_default(self, with_graph: bool) -> None:
        block = contextlib.ExitStack()
        if with_graph:
            block.enter_context(self._graph.as_default())
        block.enter_context(self.as_default())
        self._blocks.append(block)

    def _cease_to_be_default(self) -> None:
        if self._blocks:
            self._blocks.pop().close()

    def __enter__(self: _Self) -> _Self:
        self._become_default(with_graph=True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._cease_to_be_default()
        self.close()


@export("InteractiveSession")
class InteractiveSession(Session):
    """A session that is the default from its creation until it is closed, as is a graph that it is given."""

    def __init__(
        self,
        target: str = "",
        graph: Graph | None = None,
        config: Any = None,
        *,
        confined: bool = False,
        memory_limit: int | None = None,
    ) -> None:
        super().__init__(target, graph, config, confined=confined, memory_limit=memory_limit)
        self._become_default(with_graph=graph is not None)

    def close(self) -> None:
        """Frees its variables, and stops being the default."""
        super().close()
        self._cease_to_be_default()
