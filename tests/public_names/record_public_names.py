"""Records the public names in the lists beside this file, unless one has been lost. `make public-names` runs it.

With --check it writes nothing, and also fails if a name has not been recorded yet.
"""

import contextlib
import difflib
import io
import re
import sys
from pathlib import Path

import header_names
import python_names
from graphmill._arguments import parse_arguments

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def help_of(*command):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        parse_arguments([*command, "--help"], [])
    return printed.getvalue()


def command_line():
    commands = [[], *([name] for name in re.search(r"{(.*?)}", help_of())[1].split(","))]
    lines = [
        " ".join(["graphmill", *command, option])
        for command in commands
        for option in re.findall(r"^  (?:-\w, )?(--\S+(?: \S+)?)", help_of(*command), re.MULTILINE)
    ]
    sources = [*(ROOT / "python").rglob("*.py"), *(ROOT / "src").rglob("*.cc")]
    variables = {name for path in sources for name in re.findall(r'"(GRAPHMILL_\w+)"', path.read_text("utf-8"))}
    return "".join(f"{line}\n" for line in [*lines, *sorted(variables)])


def current_lists():
    return {
        "python.txt": python_names.current(),
        "cpp.txt": header_names.current(ROOT / "include/graphmill"),
        "c.txt": header_names.current(ROOT / "include/tensorflow/c"),
        "command_line.txt": command_line(),
    }


def lost_from(name, recorded, current):
    if name == "python.txt":
        return python_names.lost(recorded)
    return sorted(set(recorded.splitlines()) - set(current.splitlines()))


def main(only_checks):
    problems = []
    for name, current in current_lists().items():
        recorded = (HERE / name).read_text(encoding="utf-8")
        if lost := lost_from(name, recorded, current):
            problems += [f"Programs may use these names of {name}, which are gone or have changed:", *lost]
        elif not only_checks:
            (HERE / name).write_text(current, encoding="utf-8")
        elif current != recorded:
            changes = difflib.unified_diff(recorded.splitlines(), current.splitlines(), n=0, lineterm="")
            problems += [f"If {name} is to gain these names for good, run `make public-names`:", *changes]
    return "\n".join(problems) or None


if __name__ == "__main__":
    sys.exit(main(only_checks=sys.argv[1:] == ["--check"]))
