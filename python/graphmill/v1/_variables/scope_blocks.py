"""`with tf.variable_scope(...)`: how a scope takes its name and options from the one around it."""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import DTypeLike
from graphmill.v1._variables.scope import OpenScopes, VariableScope
from graphmill.v1._variables.store import Constraint, Getter, Regularizer, Reuse, ReuseMode
from graphmill.v1._variables.variable import Variable


def _chained(inner: Getter, outer: Getter | None) -> Getter:
    if outer is None:
        return inner

    def chained_getter(getter: Getter, *args: Any, **kwargs: Any) -> Any:
        return inner(functools.partial(outer, getter), *args, **kwargs)

    return chained_getter


def _unused_name(scopes: OpenScopes, stem: str) -> str:
    candidates = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(1)))
    return next(name for name in candidates if scopes.innermost._child_name(name) not in scopes.used_names)


@export("variable_scope")
class variable_scope:
    """A block in which `get_variable` prefixes names and has other defaults.

    A name opens a scope within the current one, and a VariableScope returns to that scope. With None, `default_name`
    is made unique. Inner scopes inherit every option, `reuse` included. Unless `auxiliary_name_scope` is False, the
    block is also a name scope.
    """

    def __init__(
        self,
        name_or_scope: str | VariableScope | None,
        default_name: str | None = None,
        values: Sequence[Any] | None = None,
        initializer: Any = None,
        regularizer: Regularizer | None = None,
        caching_device: object = None,
        partitioner: object = None,
        custom_getter: Getter | None = None,
        reuse: Reuse = None,
        dtype: DTypeLike | None = None,
        use_resource: bool | None = None,
        constraint: Constraint | None = None,
        auxiliary_name_scope: bool = True,
    ) -> None:
        if name_or_scope is None and default_name is None:
            raise TypeError("variable_scope needs a name_or_scope or a default_name.")
        if not isinstance(name_or_scope, (str, VariableScope, type(None))):
            raise TypeError(f"name_or_scope must be a string or a VariableScope, not {name_or_scope!r}.")
        if not isinstance(reuse, (bool, ReuseMode, type(None))):
            raise ValueError(f"reuse must be True, False, None or tf.AUTO_REUSE, not {reuse!r}.")
        if name_or_scope is None and reuse:
            raise ValueError("reuse needs a name_or_scope: a default_name always opens a new scope.")
        if not isinstance(auxiliary_name_scope, bool):
            raise TypeError(f"auxiliary_name_scope must be True or False, not {auxiliary_name_scope!r}.")
        self._name_or_scope = name_or_scope
        self._default_name = default_name or ""
        self._values = () if values is None else values
        self._custom_getter = custom_getter
        self._reuse = reuse
        self._opens_name_scope = auxiliary_name_scope
        self._options = {
            "initializer": initializer,
            "regularizer": regularizer,
            "caching_device": caching_device,
            "partitioner": partitioner,
            "dtype": dtype,
            "use_resource": use_resource,
            "constraint": constraint,
        }
        self._entered: list[contextlib.ExitStack] = []

    def __enter__(self) -> VariableScope:
        with contextlib.ExitStack() as stack:
            graph = next((value.graph for value in self._values if isinstance(value, (Tensor, Variable))), None)
            if graph is not None:
                stack.enter_context(graph.as_default())
            scopes = OpenScopes.current()
            scope = self._new_scope(scopes, self._enter_name_scope(stack))
            stack.enter_context(self._as_innermost(scopes, scope))
            self._entered.append(stack.pop_all())
        return scope

    def __exit__(self, *_exception: object) -> None:
        self._entered.pop().close()

    def _enter_name_scope(self, stack: contextlib.ExitStack) -> str:
        if not self._opens_name_scope:
            current = get_default_graph().get_name_scope()
            return f"{current}/" if current else ""
        if isinstance(self._name_or_scope, VariableScope):
            name = self._name_or_scope.name.rpartition("/")[2]
        else:
            name = self._default_name if self._name_or_scope is None else self._name_or_scope
        return stack.enter_context(name_scope(name)) if name else ""

    def _new_scope(self, scopes: OpenScopes, op_prefix: str) -> VariableScope:
        if isinstance(self._name_or_scope, VariableScope):
            scope = copy.copy(self._name_or_scope)
        else:
            name = _unused_name(scopes, self._default_name) if self._name_or_scope is None else self._name_or_scope
            scope = copy.copy(scopes.innermost)
            scope._name = scopes.innermost._child_name(name)
            scope.original_name_scope = op_prefix
        scope._reuse = self._reuse or scope.reuse
        vars(scope).update((option, value) for option, value in self._options.items() if value is not None)
        if self._custom_getter is not None:
            scope.custom_getter = _chained(self._custom_getter, scope.custom_getter)
        return scope

    @contextlib.contextmanager
    def _as_innermost(self, scopes: OpenScopes, scope: VariableScope) -> Iterator[None]:
        # Default names inside a scope start over once it is left, so that building a model twice names it alike.
        names_before = set(scopes.used_names) if isinstance(self._name_or_scope, VariableScope) else None
        outer, scopes.innermost = scopes.innermost, scope
        scopes.used_names.add(scope.name)
        try:
            yield
        finally:
            scopes.innermost = outer
            if names_before is None:
                prefix = f"{scope.name}/"
                scopes.used_names = {name for name in scopes.used_names if not name.startswith(prefix)}
            else:
                scopes.used_names = names_before


@export("variable_op_scope")
def variable_op_scope(
    values: Sequence[Any] | None,
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    initializer: Any = None,
    regularizer: Regularizer | None = None,
    caching_device: object = None,
    partitioner: object = None,
    custom_getter: Getter | None = None,
    reuse: Reuse = None,
    dtype: DTypeLike | None = None,
    use_resource: bool | None = None,
    constraint: Constraint | None = None,
) -> variable_scope:
    """The older form of `variable_scope`, which takes `values` first."""
    return variable_scope(
        name_or_scope,
        default_name,
        values,
        initializer,
        regularizer,
        caching_device,
        partitioner,
        custom_getter,
        reuse,
        dtype,
        use_resource,
        constraint,
    )
