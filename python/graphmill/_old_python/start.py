"""What `graphmill run` adds to each Python process of a program."""

from __future__ import annotations

import os
import sys
from types import TracebackType

from graphmill._old_python.restoring import restore_removed_names


def _advise_on_uncaught_errors(is_python2: bool) -> None:
    report = sys.excepthook

    def report_with_advice(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        report(kind, error, traceback)
        if not isinstance(error, Exception):
            return  # An import would make Python forget a Ctrl-C, and exit with 1 rather than by the signal.
        from graphmill._old_python.advice import advice_for

        if advice := advice_for(error, is_python2):
            print(advice, file=sys.stderr)

    sys.excepthook = report_with_advice


def start() -> None:
    """Does what the command has asked for through the environment. Without `graphmill run` that is nothing."""
    language = os.environ.get("_GRAPHMILL_RUN")
    if language is None:
        return
    restore_removed_names()
    if language == "python2":
        from graphmill._old_python.importing import translate_own_modules

        translate_own_modules()
    _advise_on_uncaught_errors(language == "python2")
