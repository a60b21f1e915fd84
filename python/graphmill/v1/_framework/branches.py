"""tf.cond and tf.case: computations of which a run takes only one."""

from __future__ import annotations

import collections
import functools
from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.grouping import Assert
from graphmill.v1._framework.indexed_slices import IndexedSlices
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.sources import identity
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

_Branch = Callable[[], Any]


@export("cond")
def cond(
    pred: TensorLike,
    true_fn: _Branch | None = None,
    false_fn: _Branch | None = None,
    strict: bool = False,
    name: str | None = None,
    fn1: _Branch | None = None,
    fn2: _Branch | None = None,
) -> Any:
    """Returns the result of `true_fn` in runs where `pred` is true, and otherwise that of `false_fn`.

    Both are called once, now. Only the operations made inside them are conditional. Unless `strict`, a list or tuple
    of one result stands for that result.
    """
    true_fn = _require_callable("true_fn", pick_alias("true_fn", true_fn, "fn1", fn1))
    false_fn = _require_callable("false_fn", pick_alias("false_fn", false_fn, "fn2", fn2))
    if isinstance(pred, bool):
        raise TypeError("pred must be a tensor, not a Python bool. Use a plain `if` for a choice that is known now.")
    with name_scope(name, "cond", [pred]):
        predicate = identity(_as_predicate(pred), "pred_id")
        if_true = _build_branch(true_fn, predicate, True)
        if_false = _build_branch(false_fn, predicate, False)
        if not strict:
            if_true, if_false = _unwrap_single(if_true), _unwrap_single(if_false)
        try:
            nest.assert_same_structure(if_true, if_false)
        except (TypeError, ValueError) as error:
            raise type(error)(f"true_fn and false_fn must return the same structure. {error}") from None
        pairs = list(zip(nest.flatten(if_true), nest.flatten(if_false)))
        if not pairs:
            raise ValueError("true_fn and false_fn must return at least one result.")
        # The predicate waits for any control dependencies, so the merges need not.
        with get_default_graph()._state.changed(control_blocks=()):
            return nest.pack_sequence_as(if_true, [_merge(*pair) for pair in pairs])


def _require_callable(role: str, function: Any) -> _Branch:
    if not callable(function):
        raise TypeError(f"{role} must be a function, but got {function!r}. Wrap the branch as `lambda: ...`.")
    branch: _Branch = function
    return branch


def _as_predicate(pred: TensorLike) -> Tensor:
    predicate = convert(pred)
    if predicate.dtype.base_dtype is not dtypes.bool_:
        raise TypeError(f"A predicate must be a bool tensor, but got {predicate!r}.")
    if predicate._rank() not in (None, 0):
        raise ValueError(f"A predicate must be a scalar, but got {predicate!r}. tf.where chooses element by element.")
    return predicate


def _unwrap_single(result: Any) -> Any:
    return result[0] if isinstance(result, (list, tuple)) and len(result) == 1 else result


def _build_branch(function: _Branch, predicate: Tensor, side: bool) -> Any:
    """Returns the function's result, with every tensor live only on this side of the predicate."""
    graph = predicate.graph
    context = graph._core.branch(graph._state.context, predicate._key, side)
    first_node = graph.version

    def bring_inside(value: Any) -> Any:
        if isinstance(value, IndexedSlices):
            return value._with_components([bring_inside(part) for part in value._components()])
        if isinstance(value, Operation):
            with control_dependencies([value]):
                return identity(predicate, "control_dependency")
        tensor = convert(value)
        graph._require_own(tensor)
        if tensor.dtype._is_ref_dtype:
            return identity(tensor)
        return graph._tensor(graph._core.capture(tensor._key, context, graph._state.name_prefix))

    with graph._state.changed(context=context):
        result = function()
        if result is None:
            raise ValueError(f"{'true_fn' if side else 'false_fn'} must return a value, but returned None.")
        result = nest.map_structure(bring_inside, result)
    # What init_scope has lifted out of the branch, such as a variable, has no context.
    graph._unfetchable.update(node for node in range(first_node, graph.version) if graph._core.context(node))
    return result


def _merge(if_true: Any, if_false: Any) -> Any:
    if isinstance(if_true, IndexedSlices) or isinstance(if_false, IndexedSlices):
        if type(if_true) is not type(if_false) or len(if_true._components()) != len(if_false._components()):
            raise ValueError(f"true_fn and false_fn must return the same kind of value: {if_true}, but {if_false}.")
        return if_true._with_components(list(map(_merge, if_true._components(), if_false._components())))
    if if_true.dtype is not if_false.dtype:
        raise ValueError(
            f"true_fn and false_fn must return the same dtypes, but one gives {if_true.dtype.name} "
            f"where the other gives {if_false.dtype.name}."
        )
    return apply_op("Merge", [if_false, if_true])[0]


@export("case")
def case(
    pred_fn_pairs: Any,
    default: _Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str | None = "case",
) -> Any:
    """Returns the result of the function for the first true predicate, or else that of `default`.

    `pred_fn_pairs` is a list of (predicate, function) or a dict. A run fails if several predicates are true and
    `exclusive` is set, or if none is and there is no default.
    """
    pairs = _ordered_pairs(pred_fn_pairs)
    if default is not None:
        _require_callable("default", default)
    with name_scope(name, "case", [predicate for predicate, _ in pairs]):
        predicates = [predicate for predicate, _ in pairs]
        choose = default or functools.partial(_last_resort, *pairs.pop())
        for predicate, function in reversed(pairs):
            choose = functools.partial(cond, predicate, function, choose, strict)
        with control_dependencies([_assert_at_most_one(predicates)] if exclusive else []):
            return choose()


def _last_resort(predicate: Tensor, function: _Branch) -> Any:
    with control_dependencies([Assert(predicate, ["tf.case has no default, and none of its predicates is true."])]):
        return function()


def _ordered_pairs(pred_fn_pairs: Any) -> list[tuple[Tensor, _Branch]]:
    if isinstance(pred_fn_pairs, collections.OrderedDict):
        pairs = list(pred_fn_pairs.items())
    elif isinstance(pred_fn_pairs, dict):
        pairs = sorted(pred_fn_pairs.items(), key=lambda pair: str(getattr(pair[0], "name", "")))
    elif isinstance(pred_fn_pairs, (list, tuple)):
        pairs = list(pred_fn_pairs)
    else:
        raise TypeError(f"pred_fn_pairs must be a list, tuple or dict, but got {pred_fn_pairs!r}.")
    if not pairs:
        raise ValueError("tf.case needs at least one (predicate, function) pair.")
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise TypeError(f"Each entry of pred_fn_pairs must be a tuple (predicate, function), but got {pair!r}.")
    return [(_as_predicate(pred), _require_callable("Each case", function)) for pred, function in pairs]


def _assert_at_most_one(predicates: list[Tensor]) -> Operation:
    from graphmill import v1 as tf

    flags = tf.stack(predicates, name="preds_c")
    count = tf.reduce_sum(tf.cast(flags, dtypes.int32), name="num_true_conds")
    names = ", ".join(predicate.name for predicate in predicates)
    return Assert(count <= 1, [f"tf.case is exclusive, but several of ({names}) are true:", flags], len(predicates))
