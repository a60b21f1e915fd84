"""Rewrites Python 2's syntax as Python 3's, with fissix. Every line keeps its number."""

from __future__ import annotations

import ast
import functools
import warnings
from typing import Any

from fissix import pygram, pytree, refactor
from fissix.pgen2 import parse, token, tokenize

# fissix's other fixers guess at types or add lines. `semantics` does their work when the program runs.
_FIXERS = "except exec ne numliterals paren print raise repr unicode"
_PYTHON3_ONLY = (
    ast.AnnAssign,
    ast.AsyncFunctionDef,
    ast.JoinedStr,
    ast.MatMult,
    ast.NamedExpr,
    ast.Nonlocal,
    ast.YieldFrom,
)

TUPLE_PARAMETER = "_tuple_parameter_"


@functools.cache
def _tool() -> Any:
    fixers = [f"fissix.fixes.fix_{name}" for name in _FIXERS.split()]
    return refactor.RefactoringTool(fixers)


def _needs_python3(node: ast.AST) -> bool:
    if isinstance(node, ast.arguments):
        return bool(node.kwonlyargs) or any(argument.annotation for argument in node.args)
    return isinstance(node, _PYTHON3_ONLY) or (isinstance(node, ast.FunctionDef) and node.returns is not None)


def is_python3(source: str) -> bool:
    """Returns whether a text is valid Python 3 with syntax that Python 2 lacked, such as an f-string."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return any(map(_needs_python3, ast.walk(ast.parse(source))))
    except SyntaxError:
        return False


def _parse(source: str, path: str) -> Any:
    grammars = [pygram.python_grammar, pygram.python_grammar_no_print_statement]
    futures = refactor._detect_future_features(source)
    failures = []
    for grammar in grammars[1:] if "print_function" in futures else grammars:
        _tool().driver.grammar = grammar
        try:
            tree = _tool().driver.parse_string(source)
        except parse.ParseError as error:
            failures.append(error.context[1])
        except tokenize.TokenError as error:
            failures.append(error.args[1])
        except IndentationError as error:
            error.filename = path
            raise
        else:
            tree.future_features = futures
            return tree
    line, column = max(failures)
    text = "".join(source.split("\n")[line - 1 : line])
    raise SyntaxError("invalid syntax, also for Python 2", (path, line, column + 1, text))


def _name_tuple_parameters(tree: Any) -> None:
    """Turns `def f((a, b))` into `def f(name: (a, b))`, and `lambda (a, b): x` into `lambda name: [x for ...][0]`."""
    symbols = pygram.python_symbols
    for index, node in enumerate(list(tree.post_order())):
        if node.type not in (symbols.tfpdef, symbols.vfpdef) or node.parent.type in (symbols.tfplist, symbols.vfplist):
            continue
        name, pattern = f"{TUPLE_PARAMETER}{index}", str(node)[len(node.prefix) :]
        if node.type == symbols.tfpdef:
            node.replace(pytree.Leaf(token.NAME, f"{name}: {pattern}", prefix=node.prefix))
            continue
        function = node.parent.parent if node.parent.type == symbols.varargslist else node.parent
        node.replace(pytree.Leaf(token.NAME, name, prefix=node.prefix or " "))
        function.insert_child(len(function.children) - 1, pytree.Leaf(token.LSQB, "[", prefix=" "))
        function.append_child(pytree.Leaf(token.RSQB, f" for {pattern} in [{name}]][0]"))


def _expand_tabs(tree: Any) -> None:
    """Python 2 let a tab stand for eight spaces."""
    for leaf in tree.leaves():
        leaf.prefix = leaf.prefix.expandtabs(8)
        if leaf.type == token.INDENT:
            leaf.value = leaf.value.expandtabs(8)


def translate(source: str, path: str) -> str:
    """Returns the text in Python 3's syntax.

    Raises:
        SyntaxError: If it is not Python 2.
    """
    tree = _parse(source + "\n", path)
    _expand_tabs(tree)
    _tool().refactor_tree(tree, path)
    _name_tuple_parameters(tree)
    return str(tree)
