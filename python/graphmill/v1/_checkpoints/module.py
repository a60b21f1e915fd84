"""tf.Module: a named object that knows the variables and modules in its attributes."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._checkpoints.object_graph import AutoTrackable
from graphmill.v1._layers.base import BaseLayer


class Module(AutoTrackable):
    """The base of a model's parts. A tf.train.Checkpoint follows its attributes."""

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type(self).__name__).lower()
        elif not (name.isascii() and name.isidentifier()):
            raise ValueError(f"A module's name must be a Python identifier, but is {name!r}.")
        self._name = name
        with tf.name_scope(name) as scope:
            self._scope_name = scope

    @property
    def name(self) -> str:
        """Its name, without that of any scope around it."""
        return self._name

    @property
    def name_scope(self) -> Any:
        """A block that enters the name scope in which it was made."""
        return tf.name_scope(self._scope_name)

    @property
    def variables(self) -> tuple[Any, ...]:
        """Its variables in the order of their attributes' names, and then those of its submodules."""
        return tuple(value for value in self._reach(set()) if isinstance(value, tf.Variable))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        """Those of `variables` that are trainable."""
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def submodules(self) -> tuple[Module, ...]:
        """The modules in its attributes, and in theirs."""
        return tuple(value for value in self._reach({id(self)}) if isinstance(value, Module))

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorates a method so that it runs in its module's name scope."""

        @functools.wraps(method)
        def call_in_scope(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return call_in_scope

    def _reach(self, seen: set[int]) -> Iterator[Any]:
        """Yields each value in its attributes once, and then each in its submodules. A layer stands for its weights."""
        found = {id(value): value for value in tf.nest.flatten(vars(self)) if id(value) not in seen}
        seen.update(found)
        yield from found.values()
        for value in found.values():
            if isinstance(value, Module):
                yield from value._reach(seen)
            elif isinstance(value, BaseLayer):
                weights = [weight for weight in value.weights if id(weight) not in seen]
                seen.update(map(id, weights))
                yield from weights
