"""Runs the Python blocks of each page of the manual as one program under `graphmill run`, and follows its links."""

import re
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


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*sorted(DOCS.parent.glob("*.md")), *(DOCS / name for name in PAGES)], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    assert [name for name in PAGES if f"(docs/{name})" not in readme] == []
