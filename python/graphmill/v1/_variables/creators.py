"""Functions that intercept the making of variables."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._exports import export
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.tracebacks import entry_point


@export("variable_creator_scope")
@contextlib.contextmanager
def variable_creator_scope(variable_creator: Callable[..., Any]) -> Iterator[None]:
    """Makes `tf.Variable` and `tf.get_variable` call `variable_creator(next_creator, **arguments)`, innermost first."""
    state = get_default_graph()._state
    with state.changed(variable_creators=(*state.variable_creators, variable_creator)):
        yield


class CreatedInScope(type):
    """The metaclass of tf.Variable, since a creator may return any object, which must not be initialised again."""

    @entry_point
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        create = super().__call__
        creators = get_default_graph()._state.variable_creators if cls is tf.Variable else ()
        if not creators:
            return create(*args, **kwargs)
        import inspect  # Slow to import, and rarely needed.

        bound = inspect.signature(tf.Variable.__init__).bind(None, *args, **kwargs)
        bound.apply_defaults()
        del bound.arguments["self"]
        for creator in creators:
            create = functools.partial(creator, create)
        return create(**bound.arguments)
