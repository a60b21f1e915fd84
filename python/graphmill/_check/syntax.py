"""Finds Python 2's syntax, and whatever else this Python cannot parse."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator

from tree_sitter import Node

from graphmill._check.findings import Finding
from graphmill._check.removals import RUN_PYTHON2
from graphmill._check.sources import Code, descendants, line_of, text_of

_FIXES = {
    "print statement": "write print(...)",
    "print >>": "write print(..., file=...)",
    "exec statement": "write exec(...)",
    "except with a comma": "write `except Error as name`",
    "raise with a comma": "write `raise Error(message)`",
    "<> operator": "write !=",
    "backquotes": "write repr(...)",
    "ur string": "drop the u",
    "long integer": "drop the L",
    "octal integer": "write 0o before the digits",
    "tuple parameter": "unpack it in the body",
    "async as a name": "rename it",
    "tabs mixed with spaces": "indent with spaces only",
}
# Some Python 3 parses these, but takes them to mean something else.
_MISREAD = {"print >>", "except with a comma"}
_PARAMETER_LISTS = ("parameters", "lambda_parameters", "default_parameter")


def _python2_construct(node: Node) -> str | None:
    kind = node.type
    if kind == "print_statement":
        return "print >>" if node.named_children[0].type == "chevron" else "print statement"
    if kind == "exec_statement":
        return "exec statement"
    if kind == "except_clause" and any(child.type == "," for child in node.children):
        return "except with a comma"
    if kind == "raise_statement" and any(child.type == "expression_list" for child in node.children):
        return "raise with a comma"
    if kind == "<>":
        return "<> operator"
    if kind == "string_start":
        return "backquotes" if text_of(node) == "`" else "ur string" if text_of(node)[:2].lower() == "ur" else None
    if kind == "integer":
        digits = text_of(node)
        return (
            "long integer" if digits[-1:] in "lL" else "octal integer" if re.fullmatch(r"0+[1-7]\d*", digits) else None
        )
    if kind == "tuple_pattern" and node.parent is not None and node.parent.type in _PARAMETER_LISTS:
        return "tuple parameter"
    return "async as a name" if kind == "identifier" and node.text == b"async" else None


def _own_parsers_complaint(code: Code) -> SyntaxError | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            ast.parse(code.text if code.cell is None else textwrap.dedent(code.text))
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error) or "it is nested too deeply")
    return None


def check_syntax(path: str, code: Code) -> Iterator[Finding]:
    """Yields each use of Python 2's syntax, and the first error of another kind if it comes before those."""
    complaint = _own_parsers_complaint(code)
    constructs = [
        (line_of(node), node.end_point[0] + 1, construct)
        for node in descendants(code.root)
        if (construct := _python2_construct(node)) and (complaint or construct in _MISREAD)
    ]
    if complaint is not None:
        line = complaint.lineno or 1
        if isinstance(complaint, TabError):
            constructs.append((line, line, "tabs mixed with spaces"))
        elif not any(first <= line <= last for first, last, _ in constructs):
            yield Finding(path, code.cell, line, "syntax", None, f"Python cannot parse this: {complaint.msg}")
    for line, _, construct in constructs:
        yield Finding(
            path,
            code.cell,
            line,
            "python2",
            construct,
            f"Python 2 syntax ({construct}): {_FIXES[construct]}",
            None if construct == "async as a name" else RUN_PYTHON2,
        )
