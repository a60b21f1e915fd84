"""Gives a syntax tree Python 2's meaning where that depends on types, by calls that decide when the program runs."""

from __future__ import annotations

import ast

from graphmill._old_python.python2_names import METHODS
from graphmill._old_python.translation import TUPLE_PARAMETER

# Translated code finds these stand-in modules among its builtins. Names in this form are not mangled in classes.
OPERATORS, ATTRIBUTES = "__python2_operators__", "__python2_methods__"

_SPECIAL_METHODS = {"next": "__next__", "__nonzero__": "__bool__", "__div__": "__truediv__", "__rdiv__": "__rtruediv__"}
_ORDERINGS: dict[type, str] = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def futures_of(module: ast.Module) -> set[str]:
    """Returns the names that a module imports from __future__."""
    imports = (node for node in module.body if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    return {alias.name for node in imports for alias in node.names}


def _call(module: str, function: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    callee = ast.Attribute(ast.Name(module, ast.Load()), function, ast.Load())
    return ast.copy_location(ast.Call(callee, list(arguments), []), place)


def _assign(target: str, source: str, place: ast.AST) -> ast.stmt:
    statement = ast.parse(f"{target} = {source}").body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


class _Python2Meaning(ast.NodeTransformer):
    def __init__(self, classic_division: bool) -> None:
        self._classic_division = classic_division

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if self._classic_division and isinstance(node.op, ast.Div):
            return _call(OPERATORS, "divide", node, node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if not self._classic_division or not isinstance(node.op, ast.Div):
            return node
        if isinstance(node.target, ast.Name):
            dividend = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
            quotient = _call(OPERATORS, "divide_in_place", node, dividend, node.value)
            return ast.copy_location(ast.Assign([node.target], quotient), node)
        node.target.value = _call(OPERATORS, "DividedParts", node.target, node.target.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        comparison = _ORDERINGS.get(type(node.ops[0]))
        if comparison is None or len(node.ops) > 1:
            return node
        return _call(OPERATORS, "in_order", node, node.left, ast.Constant(comparison), node.comparators[0])

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        if node.attr in METHODS and isinstance(node.ctx, ast.Load):
            return _call(ATTRIBUTES, "attribute", node, node.value, ast.Constant(node.attr))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else None
        if method in ("items", "keys", "values") and not node.args and not node.keywords:
            return _call(ATTRIBUTES, "listed", node, node)
        if isinstance(node.func, ast.Attribute) and method == "sort":
            node.func = _call(ATTRIBUTES, "sort_method", node.func, node.func.value)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        self.generic_visit(node)
        after_docstring = int(ast.get_docstring(node) is not None)
        for parameter in node.args.args:
            if parameter.arg.startswith(TUPLE_PARAMETER) and parameter.annotation is not None:
                node.body.insert(after_docstring, _assign(ast.unparse(parameter.annotation), parameter.arg, parameter))
                parameter.annotation = None
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        self.generic_visit(node)
        methods = {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)}
        values = {ast.unparse(item.targets[0]): item.value for item in node.body if isinstance(item, ast.Assign)}
        for old, new in _SPECIAL_METHODS.items():
            if old in methods and new not in methods and new not in values:
                node.body.append(_assign(new, old, methods[old]))
        if "__metaclass__" in values and not node.keywords:
            node.keywords.append(ast.keyword("metaclass", values["__metaclass__"]))
        if "__cmp__" in methods or "__eq__" in methods:
            node.decorator_list.append(ast.Attribute(ast.Name(OPERATORS, ast.Load()), "comparable", ast.Load()))
        return node


def with_python2_meaning(module: ast.Module) -> ast.Module:
    """Rewrites division, ordering, the methods of built-in types, tuple parameters, and classes' special names."""
    _Python2Meaning(classic_division="division" not in futures_of(module)).visit(module)
    return ast.fix_missing_locations(module)
