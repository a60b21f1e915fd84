"""The `graphmill` command."""

from __future__ import annotations

import argparse
import itertools
import os
import sys
from typing import NoReturn

import graphmill

_RUN_DESCRIPTION = """\
Runs a program as `python` does, except that `import tensorflow` gives graphmill,
in the program and in the Python processes that it starts. Names that Python and
its libraries have removed since TensorFlow 1.x work again.
Python's own options, such as -u or -W, go before the script."""

_RUN_EPILOG = """\
environment:
  GRAPHMILL_TRACEBACK=full  also shows graphmill's own frames in a traceback"""

_INSPECT_DESCRIPTION = """\
Lists what a checkpoint, graph file, MetaGraph, SavedModel, record file or event file holds. It runs none of it."""


def _parse_arguments(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns our own options, and the arguments that go to Python untouched."""
    parser = argparse.ArgumentParser(prog="graphmill", description="Runs TensorFlow 1.x programs unchanged.")
    parser.add_argument("--version", action="version", version=f"graphmill {graphmill.__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run a script or a module",
        usage="%(prog)s [-h] [--strict] [--no-optimize] [--python2] (script.py | -m module) [ARGS ...]",
        description=_RUN_DESCRIPTION,
        epilog=_RUN_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("--strict", action="store_true", help="make each graphmill.TrapWarning an error")
    run.add_argument("--no-optimize", action="store_true", help="run each op as it is, without simplifying or fusing")
    run.add_argument("--python2", action="store_true", help="treat the program's own files as Python 2")
    inspect = commands.add_parser("inspect", help="list what a file holds", description=_INSPECT_DESCRIPTION)
    inspect.add_argument("path", help="a file, a checkpoint's prefix, or a folder with a checkpoint or a SavedModel")
    inspect.add_argument("--json", action="store_true", help="print JSON, for scripts")
    if arguments[:1] == ["inspect"]:
        return parser.parse_args(arguments), []

    run_options = list(itertools.takewhile(lambda word: word == "-h" or word.startswith("--"), arguments[1:]))
    options = parser.parse_args(arguments[:1] + run_options)
    program = arguments[1 + len(run_options) :]
    if not program:
        run.error("name a script, or a module with -m")
    return options, program


def main() -> NoReturn:
    """Runs the command line."""
    options, program = _parse_arguments(sys.argv[1:])
    if options.command == "inspect":
        from graphmill._inspection.command import inspect

        sys.exit(inspect(options.path, options.json))
    if options.strict:
        os.environ["GRAPHMILL_STRICT"] = "1"
    if options.no_optimize:
        os.environ["GRAPHMILL_OPTIMIZE"] = "0"
    os.environ["GRAPHMILL_RUN"] = "python2" if options.python2 else "python3"
    graphmill.install()
    # Becoming `python` itself leaves nothing to imitate: argv, __main__, encodings, signals and exit codes are its own.
    os.execv(sys.executable, [sys.executable, *program])
