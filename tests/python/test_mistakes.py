"""Checks each entry of docs/mistakes.md: its program gives its message, and with its diff applied it is silent.

Run this file as a program to write the real messages into the page.
"""

import contextlib
import linecache
import os
import re
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pytest

import graphmill
import graphmill.v1 as tf

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "mistakes.md"
FILE = "train.py"
MOST_LINES = 20


def block(section, language):
    return re.search(rf"^```{language}\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)[1]


def sections():
    parts = re.split(r"^### ", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    return {part.partition("\n")[0]: part for part in parts}


def complaints(program):
    """Returns the text of each TrapWarning and of the exception that a program gives."""
    linecache.cache[FILE] = (len(program), None, program.splitlines(keepends=True), FILE)
    tf.reset_default_graph()
    errors = []
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(os.chdir, os.getcwd())
        os.chdir(folder)
        caught = stack.enter_context(warnings.catch_warnings(record=True))
        warnings.simplefilter("always")
        try:
            exec(compile(program, FILE, "exec"), {"tf": tf, "np": np, "graphmill": graphmill})
        except Exception as error:
            errors.append(error)
    traps = [warning.message for warning in caught if warning.category is graphmill.TrapWarning]
    return [f"{type(complaint).__name__}: {complaint}\n" for complaint in traps + errors]


def patched(program, diff):
    """Applies each run of lines between `@@` marks. Its unmarked and removed lines must occur once in the program."""
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert program.count(before) == 1, f"The diff does not fit: {before!r}"
        program = program.replace(before, after)
    return program


@pytest.mark.parametrize("title", sections())
def test_the_page_shows_the_real_message(title):
    section = sections()[title]
    assert complaints(block(section, "py")) == [block(section, "text")]
    assert len(block(section, "text").splitlines()) <= MOST_LINES


@pytest.mark.parametrize("title", sections())
def test_the_fix_works(title):
    section = sections()[title]
    assert complaints(patched(block(section, "py"), block(section, "diff"))) == []


def test_the_readme_shows_the_real_message():
    section = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Mistakes explain themselves")[2]
    (message,) = complaints(block(section, "py"))
    assert f"```text\n{message}```" in section


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    for old in sections().values():
        real = "".join(complaints(block(old, "py")))
        page = page.replace(old, old.replace(f"```text\n{block(old, 'text')}```", f"```text\n{real}```"))
    PAGE.write_text(page, encoding="utf-8")
