"""The `graphmill` command."""

from __future__ import annotations

import os
import sys

import graphmill

_RUN_OPTIONS_WITH_A_VALUE = ("--device", "--memory-limit", "--trace")


def _split_off_program(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns our own words, and those that go to Python untouched."""
    if words[:1] != ["run"]:
        return words, []
    count = 1
    while count < len(words) and (words[count] == "-h" or words[count].startswith("--")):
        count += 2 if words[count] in _RUN_OPTIONS_WITH_A_VALUE else 1
    return words[:count], words[count:]


def _become_python(program: list[str], language: str = "python3") -> None:
    os.environ["_GRAPHMILL_RUN"] = language
    graphmill.install()
    # Becoming `python` itself leaves nothing to imitate: argv, __main__, encodings, signals and exit codes are its own.
    os.execv(sys.executable, [sys.executable, *program])


def _choose_device(device: str) -> None:
    from graphmill._gpus import reason_for_none

    if device == "gpu" and (reason := reason_for_none()):
        sys.exit(f"graphmill: {reason}\nWithout --device gpu, the program runs on the CPU.")
    os.environ["GRAPHMILL_DEVICE"] = device


def _obey(arguments: list[str], program: list[str]) -> None:
    from graphmill._arguments import parse_arguments
    from graphmill._profiling.program import REQUEST

    options = parse_arguments(arguments, program)
    if options.command in ("check", "inspect"):
        import signal

        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # So `| head` ends a report quietly.
    if options.command == "check":
        from graphmill._check.command import check

        sys.exit(check(options.paths, options.json))
    if options.command == "inspect":
        from graphmill._inspection.command import inspect

        sys.exit(inspect(options.path, options.json))
    if options.device:
        _choose_device(options.device)
    if options.tf32:
        os.environ["GRAPHMILL_TF32"] = "1"
    if options.strict:
        os.environ["GRAPHMILL_STRICT"] = "1"
    if options.no_optimize:
        os.environ["GRAPHMILL_OPTIMIZE"] = "0"
    if options.check_numerics:
        os.environ["GRAPHMILL_CHECK_NUMERICS"] = "1"
    if options.confined:
        os.environ["GRAPHMILL_CONFINED"] = "1"
    if options.memory_limit:
        os.environ["GRAPHMILL_MEMORY_LIMIT"] = str(options.memory_limit)
    if options.profile or options.trace:
        os.environ[REQUEST] = options.trace or ""
    _become_python(program, "python2" if options.python2 else "python3")


def main() -> None:
    """Runs the command line. It never returns."""
    arguments, program = _split_off_program(sys.argv[1:])
    # Loading the parser would add a twentieth to a short program's time, and most runs have no option.
    if arguments == ["run"] and program:
        _become_python(program)
    else:
        _obey(arguments, program)
