"""tf.test.TestCase: each test gets a new graph, fixed seeds, sessions and a folder."""

from __future__ import annotations

import contextlib
import os
import random
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any, Callable

import numpy as np
from absl.testing import absltest
from google.protobuf import text_format

from graphmill import v1 as tf
from graphmill.v1._framework.defaults import stacks
from graphmill.v1._framework.devices import canonical_name
from graphmill.v1._framework.errors import OpError
from graphmill.v1._ops.random_seeds import DEFAULT_GRAPH_SEED
from graphmill.v1._testing.arrays import ArrayAssertions
from graphmill.v1._testing.environment import get_temp_dir
from graphmill.v1._testing.protos import comparable

__unittest = True  # Makes unittest end a failure's traceback at the caller.


class CheckedThread(threading.Thread):
    """A thread whose exception fails the test that joins it."""

    def __init__(self, target: Callable[..., Any], args: Any, kwargs: Any) -> None:
        super().__init__(target=target, args=args or (), kwargs=kwargs)
        self._error: Exception | None = None
        self._was_joined = False

    def run(self) -> None:
        """Calls the target and keeps what it raises."""
        try:
            super().run()
        except Exception as error:
            self._error = error

    def join(self, timeout: float | None = None) -> None:
        """Waits for the thread, and fails if it raised."""
        self._was_joined = True
        super().join(timeout)
        if self._error is not None:
            raise AssertionError(f"Error in checkedThread: {self._error}") from self._error

    def check_termination(self) -> None:
        """Fails unless the thread was joined."""
        if not self._was_joined or self.is_alive():
            raise AssertionError("The test ended without waiting for a checkedThread, so its errors would be lost.")


class CapturedWrites:
    """What was written to a stream."""

    def __init__(self, capture_location: str) -> None:
        self.capture_location = capture_location

    def contents(self) -> str:
        """Returns the text."""
        return Path(self.capture_location).read_text()


@contextlib.contextmanager
def _as_default(session: Any, use_gpu: bool, force_gpu: bool) -> Iterator[Any]:
    with session.graph.as_default(), session.as_default():
        device = "/device:GPU:0" if force_gpu else "" if use_gpu else "/device:CPU:0"
        with session.graph.device(device):
            yield session


class TestCase(ArrayAssertions, absltest.TestCase):  # type: ignore[misc,unused-ignore]
    """The base class of tests that build and run graphs."""

    def __init__(self, methodName: str = "runTest") -> None:
        super().__init__(methodName)
        self._checked_threads: list[CheckedThread] = []
        self._own_folder: str | None = None
        self._cached_session: Any = None
        self._cached_for: dict[str, Any] = {}

    def setUp(self) -> None:
        """Starts a new default graph, and seeds it, NumPy and `random`."""
        super().setUp()
        if self._testMethodName == "test_session":
            self.skipTest("Not a test.")
        self._ClearCachedSession()
        stacks.graphs.clear()  # A test that failed may have left its own behind.
        tf.reset_default_graph()
        tf.set_random_seed(DEFAULT_GRAPH_SEED)
        random.seed(DEFAULT_GRAPH_SEED)
        np.random.seed(DEFAULT_GRAPH_SEED)
        tf.summary.FileWriterCache.clear()

    def tearDown(self) -> None:
        """Closes the cached session, and checks that every `checkedThread` was joined."""
        self._ClearCachedSession()
        for thread in self._checked_threads:
            thread.check_termination()
        super().tearDown()

    def _ClearCachedSession(self) -> None:
        if self._cached_session is not None:
            self._cached_session.close()
        self._cached_session = None

    def _shared_session(self, **options: Any) -> Any:
        if self._cached_session is None:
            self._cached_session = tf.Session(graph=options["graph"], config=options["config"])
            self._cached_for = options
        return self._cached_session

    @contextlib.contextmanager
    def session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Any]:
        """Gives a new session, which is the default within the block and is closed after it."""
        with tf.Session(graph=graph, config=config) as session, _as_default(session, use_gpu, force_gpu):
            yield session

    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> AbstractContextManager[Any]:
        """Gives the session that all such blocks of this test share. They must ask for the same one."""
        options = {"graph": graph, "config": config, "force_gpu": force_gpu}
        session = self._shared_session(**options)
        for name, value in options.items():
            if value is not self._cached_for[name]:
                raise ValueError(f"The cached session was made with another {name}. Use self.session() for a new one.")
        return _as_default(session, use_gpu, force_gpu)

    def test_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> AbstractContextManager[Any]:
        """Gives a new session for a graph that is named, and otherwise the cached one."""
        if self._testMethodName == "test_session":  # For a subclass whose setUp does not call ours.
            self.skipTest("Not a test.")
        if graph is not None:
            return self.session(graph, config, use_gpu, force_gpu)
        return _as_default(self._shared_session(graph=None, config=config, force_gpu=force_gpu), use_gpu, force_gpu)

    def evaluate(self, tensors: Any) -> Any:
        """Runs fetches in the default session, or else in the cached one."""
        session = tf.get_default_session() or self._shared_session(graph=None, config=None, force_gpu=False)
        return session.run(tensors)

    def get_temp_dir(self) -> str:
        """Returns a folder that belongs to this test alone."""
        if self._own_folder is None:
            self._own_folder = tempfile.mkdtemp(dir=get_temp_dir())
        return self._own_folder

    def checkedThread(self, target: Callable[..., Any], args: Any = None, kwargs: Any = None) -> CheckedThread:
        """Returns a thread whose exception fails this test. The test must start and join it."""
        self._checked_threads.append(CheckedThread(target, args, kwargs))
        return self._checked_threads[-1]

    @contextlib.contextmanager
    def captureWritesToStream(self, stream: IO[str]) -> Iterator[CapturedWrites]:
        """Diverts what is written to a stream's file descriptor, as by `tf.print`."""
        stream.flush()
        original = os.dup(stream.fileno())
        with tempfile.NamedTemporaryFile(dir=self.get_temp_dir(), delete=False) as file:
            os.dup2(file.fileno(), stream.fileno())
        try:
            yield CapturedWrites(file.name)
        finally:
            stream.flush()
            os.dup2(original, stream.fileno())
            os.close(original)

    @contextlib.contextmanager
    def assertRaisesWithPredicateMatch(  # type: ignore[override,unused-ignore]
        self, exception_type: Any, expected_err_re_or_predicate: Any
    ) -> Iterator[None]:
        """Asserts that the block raises an error that satisfies a function, or whose message has a pattern in it."""
        expected = expected_err_re_or_predicate
        with self.assertRaises(exception_type) as caught:
            yield
        error = caught.exception
        if not (expected(error) if callable(expected) else re.search(expected, str(error))):
            raise self.failureException(f"{error!r} does not match {expected!r}: {error}") from error

    def assertRaisesOpError(self, expected_err_re_or_predicate: Any) -> AbstractContextManager[None]:
        """Like `assertRaisesWithPredicateMatch`, for any error of a run."""
        return self.assertRaisesWithPredicateMatch(OpError, expected_err_re_or_predicate)

    def assertDeviceEqual(self, device1: Any, device2: Any, msg: object = None) -> None:
        """Asserts that two names, however they are spelled, mean the same device."""
        self.assertEqual(canonical_name(device1), canonical_name(device2), msg)

    def assertProtoEquals(self, expected_message_maybe_ascii: Any, message: Any, msg: object = None) -> None:
        """Asserts that a protocol buffer equals another, or its text form. Floats count to six decimals."""
        expected = expected_message_maybe_ascii
        if isinstance(expected, str):
            expected = text_format.Merge(expected, type(message)())
        self.assertIsInstance(expected, type(message), msg)
        self.assertEqual(comparable(expected), comparable(message), msg)

    def assertProtoEqualsVersion(
        self, expected: str, actual: Any, producer: int | None = None, min_consumer: int = 0, msg: object = None
    ) -> None:
        """Like `assertProtoEquals`, for the text of a GraphDef that leaves out its versions."""
        producer = tf.GRAPH_DEF_VERSION if producer is None else producer
        versions = f"versions {{ producer: {producer} min_consumer: {min_consumer} }}"
        self.assertProtoEquals(f"{versions} {expected}", actual, msg)

    assertRaisesRegexp = ArrayAssertions.assertRaisesRegex
    assertItemsEqual = ArrayAssertions.assertCountEqual
