"""tf.cond, tf.case and tf.switch_case: computations of which a run takes only one."""

from __future__ import annotations

import collections
import functools
from typing import Any, Callable

from graphmill.v1._exports import export
from graphmill.v1._framework import dtypes, nest
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.composite import CompositeTensor
from graphmill.v1._framework.conversion import convert
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.grouping import Assert
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import control_dependencies, name_scope
from graphmill.v1._framework.sources import identity
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_array import TensorArray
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
            return nest.pack_sequence_as(if_true, [_merge(*pair, predicate) for pair in pairs])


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

    def bring_inside(value: Any) -> Any:
        if isinstance(value, CompositeTensor):
            return value._with_components([bring_inside(part) for part in value._components()])
        if isinstance(value, TensorArray):
            return value._with_flow(bring_inside(value.flow))
        if isinstance(value, Operation):
            with control_dependencies([value]):
                return identity(predicate, "control_dependency")
        tensor = graph._adopt(convert(value))
        if tensor.dtype._is_ref_dtype:
            return identity(tensor)
        return graph._tensor(graph._core.capture(tensor._key, context, graph._state.name_prefix))

    with graph._building_inside(context):
        result = function()
        if result is None:
            raise ValueError(f"{'true_fn' if side else 'false_fn'} must return a value, but returned None.")
        return nest.map_structure(bring_inside, result)


def _kind(value: Any) -> tuple[type, int]:
    return type(value), len(value._components()) if isinstance(value, CompositeTensor) else 1


def _merge(if_true: Any, if_false: Any, predicate: Tensor) -> Any:
    if _kind(if_true) != _kind(if_false):
        raise ValueError(f"true_fn and false_fn must return the same kind of value: {if_true}, but {if_false}.")
    if isinstance(if_true, CompositeTensor):
        pairs = zip(if_true._components(), if_false._components())
        return if_true._with_components([_merge(*pair, predicate) for pair in pairs])
    if if_true.dtype is not if_false.dtype:
        raise ValueError(
            f"true_fn and false_fn must return the same dtypes, but one gives {if_true.dtype.name} "
            f"where the other gives {if_false.dtype.name}."
        )
    if isinstance(if_true, TensorArray):
        return _merge_arrays(if_true, if_false, predicate)
    return apply_op("Merge", [if_false, if_true])[0]


def _merge_arrays(if_true: TensorArray, if_false: TensorArray, predicate: Tensor) -> TensorArray:
    flow = _merge(if_true.flow, if_false.flow, predicate)
    if if_true.handle is if_false.handle:
        return if_true._with_flow(flow)
    handles = (
        _build_branch(lambda: if_true.handle, predicate, True),
        _build_branch(lambda: if_false.handle, predicate, False),
    )
    return if_true._or(if_false, flow, _merge(*handles, predicate))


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


@export("switch_case")
def switch_case(
    branch_index: Tensor, branch_fns: Any, default: _Branch | None = None, name: str | None = "switch_case"
) -> Any:
    """Returns the result of the function that an integer picks, or if it picks none, of `default` or else the last.

    `branch_fns` is a list of functions, or a dict or list of pairs that numbers them from 0.
    """
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        raise TypeError(f"branch_index must be an integer tensor, but got {branch_index!r}.")
    functions = _numbered_functions(branch_fns)
    if default is not None:
        functions.append(_require_callable("default", default))
    first_results: list[Any] = []

    def build(number: int) -> Any:
        result = nest.map_structure(_as_branch_result, functions[number]())
        if number == 0:
            first_results.append(result)
        _require_alike(first_results[0], result, number)
        return result

    def choose_among(start: int, stop: int) -> Any:
        if stop - start == 1:
            return build(start)
        middle = (start + stop) // 2
        is_early = (branch_index >= 0) & (branch_index < middle)
        return cond(is_early, lambda: choose_among(start, middle), lambda: choose_among(middle, stop), strict=True)

    with name_scope(name, "switch_case", [branch_index]), name_scope("indexed_case"):
        result = choose_among(0, len(functions))
        return nest.map_structure(lambda leaf: identity(leaf) if isinstance(leaf, Tensor) else leaf, result)


def _numbered_functions(branch_fns: Any) -> list[_Branch]:
    if not isinstance(branch_fns, (dict, list, tuple)):
        raise TypeError(f"branch_fns must be a list, tuple or dict, but got {branch_fns!r}.")
    if not branch_fns:
        raise ValueError("tf.switch_case needs at least one function in branch_fns.")
    pairs: list[Any] = list(branch_fns.items() if isinstance(branch_fns, dict) else branch_fns)
    if all(map(callable, pairs)):
        return pairs
    if not all(isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], int) for pair in pairs):
        raise TypeError(f"branch_fns must hold functions, or else pairs (int, function), but got {branch_fns!r}.")
    numbers = sorted(number for number, _ in pairs)
    if numbers != list(range(len(pairs))):
        raise ValueError(f"The branches must be numbered 0 to {len(pairs) - 1}, but their numbers are {numbers}.")
    by_number = dict(pairs)
    return [_require_callable(f"Branch {number}", by_number[number]) for number in numbers]


def _as_branch_result(value: Any) -> Any:
    return value if isinstance(value, (CompositeTensor, TensorArray, Operation)) else convert(value)


def _require_alike(first: Any, result: Any, number: int) -> None:
    def outline(structure: Any) -> Any:
        return nest.map_structure(
            lambda leaf: leaf.dtype.base_dtype if hasattr(leaf, "dtype") else dtypes.bool_, structure
        )

    if outline(first) != outline(result):
        raise TypeError(
            f"All branches must return the same structure and dtypes, but branch 0 returns {outline(first)} and "
            f"branch {number} returns {outline(result)}."
        )
