"""Runs the Python blocks of each page of the manual, in order, as one program under `graphmill run`."""

import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


def program_of(page):
    """Blanks every line outside the Python blocks, so that a traceback gives the page's own line numbers."""
    lines, indent = [], None
    for line in page.splitlines():
        if line.strip().startswith("```"):
            indent = line.index("`") if line.strip() == "```python" else None
            line = ""
        lines.append("" if indent is None else line[indent:])
    return "\n".join(lines)


def run_page(page, folder):
    script = folder / "page.py"
    script.write_text(program_of(page), encoding="utf-8")
    command = [sys.executable, "-m", "graphmill", "run", str(script)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


PAGES = {str(path.relative_to(DOCS)): path.read_text(encoding="utf-8") for path in sorted(DOCS.rglob("*.md"))}


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if program_of(page).strip()])
def test_the_code_of_a_page_runs(name, tmp_path):
    outcome = run_page(PAGES[name], tmp_path)
    assert outcome.returncode == 0, outcome.stderr


def test_a_wrong_page_fails_at_its_own_line(tmp_path):
    page = "# Title\n```python\nx = 1\n```\n```sh\nnot Python\n```\n- Item\n  ```python\n  assert x == 2\n  ```\n"
    outcome = run_page(page, tmp_path)
    assert outcome.returncode == 1
    assert "line 10" in outcome.stderr
    assert "AssertionError" in outcome.stderr
