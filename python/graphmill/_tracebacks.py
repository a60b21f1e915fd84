"""Keeps graphmill's own frames out of the tracebacks of uncaught exceptions."""

from __future__ import annotations

import os
import sys
import threading
from types import TracebackType

_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep


def _user_frames(traceback: TracebackType | None) -> TracebackType | None:
    kept = []
    while traceback is not None:
        if not traceback.tb_frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
            kept.append(traceback)
        traceback = traceback.tb_next
    rebuilt = None
    for entry in reversed(kept):
        rebuilt = TracebackType(rebuilt, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return rebuilt


def _strip_chain(error: BaseException | None) -> None:
    pending, seen = [error], set()
    while pending:
        link = pending.pop()
        if link is not None and id(link) not in seen:
            seen.add(id(link))
            link.with_traceback(_user_frames(link.__traceback__))
            pending += [link.__cause__, link.__context__]


def hide_own_frames() -> None:
    """Wraps the hooks that report uncaught exceptions, unless GRAPHMILL_TRACEBACK is `full`."""
    if os.environ.get("GRAPHMILL_TRACEBACK") == "full":
        return
    report, report_in_thread = sys.excepthook, threading.excepthook

    def report_stripped(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        _strip_chain(error)
        report(kind, error, _user_frames(traceback))

    def report_stripped_in_thread(failure: threading.ExceptHookArgs) -> None:
        _strip_chain(failure.exc_value)
        traceback = _user_frames(failure.exc_traceback)
        report_in_thread(threading.ExceptHookArgs((failure.exc_type, failure.exc_value, traceback, failure.thread)))

    sys.excepthook, threading.excepthook = report_stripped, report_stripped_in_thread
