"""The `graphmill` command."""

from __future__ import annotations

import os
import sys

import graphmill


def _become_python(program: list[str], language: str = "python3") -> None:
    os.environ["GRAPHMILL_RUN"] = language
    graphmill.install()
    # Becoming `python` itself leaves nothing to imitate: argv, __main__, encodings, signals and exit codes are its own.
    os.execv(sys.executable, [sys.executable, *program])


def _obey(arguments: list[str]) -> None:
    from graphmill._arguments import parse_arguments
    from graphmill._profiling.program import REQUEST

    options, program = parse_arguments(arguments)
    if options.command in ("check", "inspect"):
        import signal

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # So `| head` ends a report quietly.
    if options.command == "check":
        from graphmill._check.command import check

        sys.exit(check(options.paths, options.json))
    if options.command == "inspect":
        from graphmill._inspection.command import inspect

        sys.exit(inspect(options.path, options.json))
    if options.strict:
        os.environ["GRAPHMILL_STRICT"] = "1"
    if options.no_optimize:
        os.environ["GRAPHMILL_OPTIMIZE"] = "0"
    if options.check_numerics:
        os.environ["GRAPHMILL_CHECK_NUMERICS"] = "1"
    if options.profile or options.trace:
        os.environ[REQUEST] = options.trace or ""
    _become_python(program, "python2" if options.python2 else "python3")


def main() -> None:
    """Runs the command line. It never returns."""
    arguments = sys.argv[1:]
    # Loading the parser would add a twentieth to a short program's time, and most runs have no option.
    if len(arguments) > 1 and arguments[0] == "run" and not arguments[1].startswith(("--", "-h")):
        _become_python(arguments[1:])
    else:
        _obey(arguments)
