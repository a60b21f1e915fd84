"""The commands and options of `graphmill`."""

from __future__ import annotations

import argparse
import os
from typing import Any

import graphmill
from graphmill._byte_counts import byte_count

_RUN_DESCRIPTION = """\
Runs a program as `python` does, except that `import tensorflow` gives graphmill,
in the program and in the Python processes that it starts. Names that Python and
its libraries have removed since TensorFlow 1.x work again.
Python's own options, such as -u or -W, go before the script."""

_RUN_EPILOG = """\
environment:
  GRAPHMILL_CHECK_NUMERICS=1      does what --check-numerics does
  GRAPHMILL_CONFINED=1            does what --confined does
  GRAPHMILL_DEVICE=gpu            does what --device gpu does
  GRAPHMILL_INSTRUCTION_SET=AVX2  uses these vector instructions, not the processor's best
  GRAPHMILL_MEMORY_LIMIT=BYTES    does what --memory-limit does
  GRAPHMILL_OPTIMIZE=0            does what --no-optimize does
  GRAPHMILL_STRICT=1              does what --strict does
  GRAPHMILL_TF32=1                does what --tf32 does
  GRAPHMILL_TRACEBACK=full        also shows graphmill's own frames in a traceback"""

_INSPECT_DESCRIPTION = """\
Lists what a checkpoint, graph file, MetaGraph, SavedModel, record file or event file holds. It runs none of it."""

_CHECK_DESCRIPTION = """\
Lists the TensorFlow names that graphmill lacks, Python 2's syntax, and names that libraries have removed, in .py files
and notebooks. It runs none of them. The exit status is 1 if it finds any, and 2 if there is nothing to check."""


class _Parser(argparse.ArgumentParser):
    """Takes no abbreviations, since a later option could make one ambiguous. The commands' parsers get this class."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)


def _trace_path(path: str) -> str:
    """Refuses now what could not be written at the end, and the script that `--trace train.py` would overwrite."""
    if not path.endswith(".json"):
        raise argparse.ArgumentTypeError(f"name a .json file to write, not {path!r}")
    if not os.access(os.path.dirname(path) or os.curdir, os.W_OK):
        raise argparse.ArgumentTypeError(f"the folder of {path!r} is missing or cannot be written to")
    return os.path.abspath(path)


def _byte_count(size: str) -> int:
    try:
        return byte_count(size, "it")
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def parse_arguments(arguments: list[str], program: list[str]) -> argparse.Namespace:
    """Returns the options in `arguments`, which are the words before `program`."""
    parser = _Parser(prog="graphmill", description="Runs TensorFlow 1.x programs unchanged.")
    parser.add_argument("--version", action="version", version=f"graphmill {graphmill.__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    run = commands.add_parser(
        "run",
        help="run a script or a module",
        usage="%(prog)s [OPTIONS] (script.py | -m module) [ARGS ...]",
        description=_RUN_DESCRIPTION,
        epilog=_RUN_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("--device", choices=["cpu", "gpu"], help="where sessions run (default: cpu)")
    run.add_argument("--tf32", action="store_true", help="let a GPU round the float32 inputs of products to 10 bits")
    run.add_argument("--strict", action="store_true", help="make each graphmill.TrapWarning an error")
    run.add_argument("--no-optimize", action="store_true", help="run each op as it is, without simplifying or fusing")
    run.add_argument("--python2", action="store_true", help="treat the program's own files as Python 2")
    run.add_argument("--check-numerics", action="store_true", help="stop at the first op that makes a NaN or infinity")
    run.add_argument("--confined", action="store_true", help="let no graph use files, callbacks or libraries of ops")
    run.add_argument(
        "--memory-limit", metavar="SIZE", type=_byte_count, help="cap each Session's memory, as in 512M or 2G"
    )
    run.add_argument("--profile", action="store_true", help="print at exit where the time went, by line")
    run.add_argument("--trace", metavar="FILE.json", type=_trace_path, help="profile, and also write a Chrome trace")
    check = commands.add_parser("check", help="list what would stop a project", description=_CHECK_DESCRIPTION)
    check.add_argument("paths", nargs="+", metavar="path", help="a folder, a .py file or a notebook")
    check.add_argument("--json", action="store_true", help="print JSON, for scripts")
    inspect = commands.add_parser("inspect", help="list what a file holds", description=_INSPECT_DESCRIPTION)
    inspect.add_argument("path", help="a file, a checkpoint's prefix, or a folder with a checkpoint or a SavedModel")
    inspect.add_argument("--json", action="store_true", help="print JSON, for scripts")
    options = parser.parse_args(arguments)
    if options.command == "run" and not program:
        run.error("name a script, or a module with -m")
    return options
