"""Stopping a group of threads together, and bringing their first exception to the one that joins them."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._util.locks import ProcessLocks

_POLL_SECONDS = 0.05


class Coordinator:
    """Any thread may request a stop, and each should end once `should_stop` is true.

    Exceptions of `clean_stop_exception_types`, by default OutOfRangeError, stop the threads but are not raised again.
    """

    def __init__(self, clean_stop_exception_types: Iterable[type[BaseException]] | None = None) -> None:
        clean_types = [tf.errors.OutOfRangeError] if clean_stop_exception_types is None else clean_stop_exception_types
        self._clean_stop_exception_types = tuple(clean_types)
        self._lock = ProcessLocks()
        self._stop_event = threading.Event()
        self._exception: BaseException | None = None
        self._joined = False
        self._registered_threads: set[threading.Thread] = set()

    @property
    def joined(self) -> bool:
        """Whether `join` has ended."""
        return self._joined

    def request_stop(self, ex: Any = None) -> None:
        """Asks the threads to stop. `join` raises the first request's `ex`: an exception, or `sys.exc_info()`."""
        exception = ex[1] if isinstance(ex, tuple) and len(ex) == 3 else ex
        if exception is not None and not isinstance(exception, BaseException):
            exception = ValueError(f"request_stop takes an exception or sys.exc_info(), but got {ex!r}.")
        if isinstance(exception, self._clean_stop_exception_types):
            exception = None
        with self._lock.own():
            if self._joined and exception is not None:
                raise exception
            if not self._stop_event.is_set():
                if exception is not None:
                    tf.logging.info("Error reported to Coordinator: %s, %s", type(exception), exception)
                self._exception = exception
                self._stop_event.set()

    def clear_stop(self) -> None:
        """Forgets the request to stop, and its exception."""
        with self._lock.own():
            self._joined = False
            self._exception = None
            self._stop_event.clear()

    def should_stop(self) -> bool:
        """Returns whether a stop has been requested."""
        return self._stop_event.is_set()

    @contextlib.contextmanager
    def stop_on_exception(self) -> Iterator[None]:
        """Returns a context that turns any exception into a request to stop."""
        try:
            yield
        except BaseException as exception:
            self.request_stop(exception)

    def wait_for_stop(self, timeout: float | None = None) -> bool:
        """Waits for a request to stop, and returns whether one came in time."""
        return self._stop_event.wait(timeout)

    def register_thread(self, thread: threading.Thread) -> None:
        """Makes `join` wait for this thread too."""
        with self._lock.own():
            self._registered_threads.add(thread)

    def join(
        self,
        threads: Iterable[threading.Thread] | None = None,
        stop_grace_period_secs: float = 120,
        ignore_live_threads: bool = False,
    ) -> None:
        """Waits for these threads and the registered ones, and then raises the exception that stopped them, if any.

        Threads that outlive a request to stop by the grace period are a RuntimeError, unless they are ignored.
        """
        with self._lock.own():
            awaited = self._registered_threads | set(threads or ())
        for thread in awaited:
            while thread.is_alive() and not self.should_stop():
                thread.join(_POLL_SECONDS)
        deadline = time.monotonic() + stop_grace_period_secs
        for thread in awaited:
            if thread.is_alive():
                thread.join(min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX))
        with self._lock.own():
            self._joined = True
            self._registered_threads = set()
        self.raise_requested_exception()
        stragglers = sorted(thread.name for thread in awaited if thread.is_alive())
        if stragglers:
            message = f"Coordinator stopped with threads still running: {' '.join(stragglers)}"
            if not ignore_live_threads:
                raise RuntimeError(f"{message}. One that waits on a queue needs close(cancel_pending_enqueues=True).")
            tf.logging.info("%s", message)

    def raise_requested_exception(self) -> None:
        """Raises the exception that the stop was requested with, if any."""
        exception = self._exception
        if exception is not None:
            raise exception


class LooperThread(threading.Thread):
    """Calls `target`, or a subclass's `run_loop`, at once and then at an interval until the coordinator stops."""

    def __init__(
        self,
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Callable[..., object] | None = None,
        args: Sequence[Any] | None = None,
        kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(coord, Coordinator):
            raise ValueError(f"coord must be a tf.train.Coordinator, but is {coord!r}.")
        if target is None and (args or kwargs):
            raise ValueError("args and kwargs need a target to pass them to.")
        super().__init__(daemon=True)
        self._coord = coord
        self._timer_interval_secs = timer_interval_secs
        self._call = (target, args or (), kwargs or {})
        coord.register_thread(self)

    @staticmethod
    def loop(
        coord: Coordinator,
        timer_interval_secs: float | None,
        target: Callable[..., object],
        args: Sequence[Any] | None = None,
        kwargs: Mapping[str, Any] | None = None,
    ) -> LooperThread:
        """Starts such a thread and returns it."""
        looper = LooperThread(coord, timer_interval_secs, target, args, kwargs)
        looper.start()
        return looper

    def run(self) -> None:
        """Loops. An exception goes to the coordinator."""
        with self._coord.stop_on_exception():
            self.start_loop()
            next_time = time.monotonic()
            while not self._coord.wait_for_stop(max(next_time - time.monotonic(), 0)):
                next_time += self._timer_interval_secs or 0
                self.run_loop()
            self.stop_loop()

    def start_loop(self) -> None:
        """Is called when the thread starts."""

    def stop_loop(self) -> None:
        """Is called when the coordinator has stopped the thread."""

    def run_loop(self) -> None:
        """Is called at each interval."""
        target, args, kwargs = self._call
        if target is not None:
            target(*args, **kwargs)
