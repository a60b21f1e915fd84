"""A lock that a fork cannot leave held."""

from __future__ import annotations

import os
import threading


class ProcessLocks:
    """A re-entrant lock for each process. A forked child lacks the thread that may be holding its parent's."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.RLock] = {}

    def own(self) -> threading.RLock:
        """Returns this process's lock."""
        return self._locks.setdefault(os.getpid(), threading.RLock())
