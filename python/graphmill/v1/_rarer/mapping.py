"""Functions of each row of a batch. Each is one loop, whose results are those of a vectorised graph."""

from __future__ import annotations

from typing import Any, Callable

from graphmill import v1 as tf


def _dtypes_of(loop_fn: Callable[[Any], Any]) -> Any:
    # A loop must know its results' dtypes beforehand, and only a call tells them. Nothing fetches this one.
    example = loop_fn(tf.placeholder_with_default(0, []))
    return tf.nest.map_structure(lambda result: tf.convert_to_tensor(result).dtype.base_dtype, example)


def pfor(loop_fn: Callable[[Any], Any], iters: Any, parallel_iterations: int | None = None) -> Any:
    """Returns `loop_fn(i)` for each i below `iters`, stacked. It may return any nesting of tensors."""
    # A template's two calls share the variables that it makes, and in this scope they keep their names.
    body = tf.make_template("loop_body", loop_fn, create_scope_now_=True, unique_name_=tf.get_variable_scope())
    dtypes = _dtypes_of(body)
    rows = tf.range(tf.cast(iters, tf.int32))
    stacks = tf.map_fn(lambda i: tf.nest.flatten(body(i)), rows, tf.nest.flatten(dtypes), name="pfor")
    return tf.nest.pack_sequence_as(dtypes, stacks)


def vectorized_map(fn: Callable[[Any], Any], elems: Any) -> Any:
    """Returns `fn` of each row of `elems`, stacked. Both may be nestings of tensors."""
    elems = tf.nest.map_structure(tf.convert_to_tensor, elems)
    count = tf.shape(tf.nest.flatten(elems)[0])[0]
    return pfor(lambda i: fn(tf.nest.map_structure(lambda rows: tf.gather(rows, i), elems)), count)
