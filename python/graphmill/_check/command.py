"""Checks files and folders, and prints what it finds."""

from __future__ import annotations

import io
import json
import os
import sys
from collections import Counter

from graphmill._check.findings import Finding
from graphmill._check.names import check_names
from graphmill._check.project import Project
from graphmill._check.removals import RUN, RUN_PYTHON2
from graphmill._check.scopes import Module
from graphmill._check.sources import find_files, read_code
from graphmill._check.syntax import check_syntax
from graphmill._terminal import printable

_HEADINGS = {
    "tensorflow": "TensorFlow names that graphmill lacks",
    "python2": "Python 2",
    "removed": "Names that have been removed",
}


def _unreadable(path: str, error: Exception) -> Finding:
    reason = error.strerror if isinstance(error, OSError) else getattr(error, "msg", error)
    if isinstance(error, (UnicodeError, SyntaxError)):
        reason = f"{reason}. Save it as UTF-8, or name its encoding on its first line: # coding: latin-1"
    elif isinstance(error, json.JSONDecodeError):
        reason = f"it is not JSON ({error})"
    return Finding(path, None, None, "unreadable", None, f"cannot be read: {reason}")


def check_paths(paths: list[str]) -> tuple[int, list[Finding]]:
    """Returns the number of files, and the findings in order of file and line."""
    findings: list[Finding] = []

    def note_folder(error: OSError) -> None:
        findings.append(_unreadable(error.filename, error))

    files = dict.fromkeys(file for path in paths for file in find_files(path, note_folder))
    modules = []
    for file in files:
        try:
            codes = read_code(file)
        except (OSError, SyntaxError, ValueError, LookupError) as error:
            findings.append(_unreadable(file, error))
            continue
        findings += [finding for code in codes for finding in check_syntax(file, code)]
        modules.append(Module(file, codes))
    project = Project(modules)
    for module in modules:
        findings += check_names(module, project)
    return len(files), sorted(
        set(findings), key=lambda found: (found.file, found.cell or 0, found.line or 0, found.message)
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _line_for(finding: Finding) -> str:
    remark = f" (works under `{finding.handled_by}`)" if finding.handled_by else ""
    return f"{finding.place()}: {finding.message}{remark}"


def _report(file_count: int, findings: list[Finding]) -> list[str]:
    if not findings:
        return [f"Found nothing in {_counted(file_count, 'file')}."]
    lines = [_line_for(finding) for finding in findings]
    touched = len({finding.file for finding in findings})
    lines += ["", f"{_counted(len(findings), 'finding')} in {touched} of {_counted(file_count, 'file')}."]
    for kind, heading in _HEADINGS.items():
        if counts := Counter(finding.name for finding in findings if finding.kind == kind):
            lines.append(f"{heading}: " + ", ".join(f"{name} ({count})" for name, count in counts.most_common()))
    if all(finding.handled_by for finding in findings):
        command = RUN_PYTHON2 if any(finding.handled_by == RUN_PYTHON2 for finding in findings) else RUN
        lines.append(f"All of this works unchanged under `{command}`.")
    return lines


def _refuse(reason: str) -> int:
    print(f"graphmill check: {printable(reason)}", file=sys.stderr)
    return 2


def check(paths: list[str], as_json: bool) -> int:
    """Prints the findings, and returns the exit status: 1 if there are any, and 2 if there is nothing to check."""
    for path in paths:
        if not os.path.exists(path):
            return _refuse(f"there is no file or folder '{path}'.")
    file_count, findings = check_paths(paths)
    if file_count == 0 and not findings:
        return _refuse(f"there are no .py or .ipynb files in {', '.join(paths)}.")
    if as_json:
        print(json.dumps({"files": file_count, "findings": [finding._asdict() for finding in findings]}, indent=2))
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        print("\n".join(map(printable, _report(file_count, findings))))
    return 1 if findings else 0
