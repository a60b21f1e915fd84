"""Joining the MPI job, and this rank's place in it."""

from __future__ import annotations

import os
import sys
import threading
from types import TracebackType
from typing import Any

from graphmill import _core
from graphmill.v1._framework.tracebacks import entry_point

# How long a rank that has raised may take over its threads and exit handlers.
_SECONDS_TO_EXIT = 3


def _exit_soon_after_an_exception() -> None:
    """Python waits for threads before it exits, and one that never ends would leave every other rank waiting too."""
    report = sys.excepthook

    def report_and_exit(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        timer = threading.Timer(_SECONDS_TO_EXIT, os._exit, [1])
        timer.daemon = True
        timer.start()

    sys.excepthook = report_and_exit


@entry_point
def init(comm: Any = None) -> None:
    """Joins the processes that `mpirun` has started. Without `mpirun`, this process is the only rank."""
    if comm is not None:
        raise NotImplementedError("hvd.init takes no communicator or list of ranks: all ranks of the job take part.")
    _core.join_job()
    if size() > 1:
        _exit_soon_after_an_exception()


def shutdown() -> None:
    """Leaves the job, and returns once every rank has. A program that ends need not call it."""
    _core.leave_job()


def rank() -> int:
    """Returns the number of this process, from 0."""
    return _core.place_in_job().rank


def size() -> int:
    """Returns the number of processes."""
    return _core.place_in_job().size


def local_rank() -> int:
    """Returns the number of this process among those on its machine."""
    return _core.place_in_job().local_rank


def local_size() -> int:
    """Returns the number of processes on this machine."""
    return _core.place_in_job().local_size


def mpi_threads_supported() -> bool:
    """Returns whether the program may call MPI itself, as through mpi4py, while a collective runs."""
    return _core.place_in_job().mpi_takes_threads
