"""Templates: functions that make their variables on the first call and share them on every later one."""

from __future__ import annotations

import functools
from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.graph_keys import GraphKeys
from graphmill.v1._variables.scope import VariableScope
from graphmill.v1._variables.scope_blocks import variable_scope
from graphmill.v1._variables.store import Getter
from graphmill.v1._variables.variable import Variable


class Template:
    """What `make_template` returns. Calling it calls `func` within the template's own variable scope."""

    def __init__(
        self,
        name: str,
        func: Callable[..., Any],
        create_scope_now: bool = False,
        unique_name: str | None = None,
        custom_getter: Getter | None = None,
    ) -> None:
        if name is None:
            raise ValueError("A template needs a name.")
        self.name = name
        self.func = func
        self.variable_scope: VariableScope | None = None
        self._first_scope = functools.partial(variable_scope, unique_name, name, custom_getter=custom_getter)
        self._has_variables = False
        if create_scope_now:
            with self._first_scope(auxiliary_name_scope=False) as self.variable_scope:
                pass

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Calls the function."""
        if self._has_variables:
            with variable_scope(self.variable_scope, reuse=True):
                return self._call_sharing(args, kwargs)
        block = self._first_scope() if self.variable_scope is None else variable_scope(self.variable_scope)
        with block as self.variable_scope:
            result = self.func(*args, **kwargs)
        self._has_variables = True
        return result

    def _call_sharing(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        trainable = get_default_graph().get_collection_ref(GraphKeys.TRAINABLE_VARIABLES)
        count_before = len(trainable)
        result = self.func(*args, **kwargs)
        if len(trainable) > count_before:
            raise ValueError(
                f"Template '{self.name}' made new trainable variables after its first call: {trainable[count_before:]}."
                " Only those from tf.get_variable are shared, not those from tf.Variable."
            )
        return result

    def _collection(self, key: str) -> list[Variable]:
        return self.variable_scope.get_collection(key) if self.variable_scope and self._has_variables else []

    @property
    def var_scope(self) -> VariableScope | None:
        """The older name of `variable_scope`."""
        return self.variable_scope

    @property
    def variable_scope_name(self) -> str | None:
        """The prefix of the variables' names, with a final slash, once there is a scope."""
        return None if self.variable_scope is None else self.variable_scope.name.removesuffix("/") + "/"

    @property
    def global_variables(self) -> list[Variable]:
        """The template's global variables."""
        return self._collection(GraphKeys.GLOBAL_VARIABLES)

    @property
    def local_variables(self) -> list[Variable]:
        """The template's local variables."""
        return self._collection(GraphKeys.LOCAL_VARIABLES)

    @property
    def variables(self) -> list[Variable]:
        """The template's global and local variables."""
        return self.global_variables + self.local_variables

    @property
    def trainable_variables(self) -> list[Variable]:
        """The template's trainable variables."""
        return self._collection(GraphKeys.TRAINABLE_VARIABLES)

    @property
    def non_trainable_variables(self) -> list[Variable]:
        """The template's global variables that are not trainable."""
        trainable = set(self.trainable_variables)
        return [variable for variable in self.global_variables if variable not in trainable]

    weights = variables
    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables


@export("make_template")
def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Getter | None = None,
    **kwargs: Any,
) -> Template:
    """Wraps `func_`, with `kwargs` bound, so that all its calls share the variables that it gets.

    Their scope is `name_` made unique, or exactly `unique_name_`. It lies within the scope of the first call, or with
    `create_scope_now_` within the current one.
    """
    func = functools.partial(func_, **kwargs) if kwargs else func_
    return Template(name_, func, create_scope_now_, unique_name_, custom_getter_)
