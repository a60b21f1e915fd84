"""Teaches dense functions, and Python's operators, to take ragged tensors."""

from __future__ import annotations

import functools
from operator import attrgetter
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework.tracebacks import entry_point, register_fallback
from graphmill.v1._ragged import arithmetic, rearranging
from graphmill.v1._ragged.functions import map_flat_values
from graphmill.v1._ragged.tensor import RaggedTensor

# These act on each element alone, or on those at one position of several ragged arguments.
_ELEMENTWISE = (
    "abs acos acosh add_n angle asin asinh atan atanh bitwise.invert cast ceil check_numerics clip_by_value conj cos "
    "cosh digamma erf erfc exp expm1 floor identity imag is_finite is_inf is_nan lgamma log log1p log_sigmoid "
    "logical_not negative ones_like real reciprocal rint round rsqrt saturate_cast sigmoid sign sin sinh sqrt square "
    "tan tanh zeros_like strings.as_string strings.join strings.length strings.lower strings.regex_full_match "
    "strings.regex_replace strings.strip strings.substr strings.to_hash_bucket strings.to_hash_bucket_fast "
    "strings.to_hash_bucket_strong strings.to_number strings.unicode_script strings.upper"
)
# After a colon comes the operator that calls the function.
_BINARY = (
    "add:add atan2 bitwise.bitwise_and bitwise.bitwise_or bitwise.bitwise_xor bitwise.left_shift bitwise.right_shift "
    "complex div_no_nan divide equal floordiv:floordiv floormod:mod greater:gt greater_equal:ge less:lt less_equal:le "
    "logical_and:and logical_or:or logical_xor:xor maximum minimum multiply:mul not_equal pow:pow realdiv "
    "squared_difference subtract:sub truediv:truediv truncatediv truncatemod"
)


def _extend(name: str, ragged_form: Callable[..., Any]) -> None:
    register_fallback(attrgetter(name)(tf), RaggedTensor, ragged_form)


def _add_operator(method: str, combine: Callable[..., Any]) -> None:
    setattr(RaggedTensor, f"__{method}__", entry_point(lambda x, y: combine(x, y)))
    if method not in ("gt", "ge", "lt", "le"):
        setattr(RaggedTensor, f"__r{method}__", entry_point(lambda y, x: combine(x, y)))


def _extend_all() -> None:
    for name in _ELEMENTWISE.split():
        _extend(name, functools.partial(map_flat_values, attrgetter(name)(tf)))
    for entry in _BINARY.split():
        name, _, method = entry.partition(":")
        combine = functools.partial(arithmetic.combine, attrgetter(name)(tf))
        _extend(name, combine)
        if method:
            _add_operator(method, combine)
    for kind in ("all", "any", "max", "mean", "min", "prod", "sum"):
        _extend(f"reduce_{kind}", functools.partial(arithmetic.reduce, kind))
    for name in ("concat", "expand_dims", "gather", "stack"):
        _extend(name, getattr(rearranging, name))
    _extend("size", lambda input, *args, **kwargs: tf.size(input.flat_values, *args, **kwargs))
    _extend("rank", lambda input, name=None: tf.add(tf.rank(input.flat_values), input.ragged_rank, name))
    unary = {"abs": tf.abs, "neg": tf.negative, "invert": tf.logical_not, "getitem": entry_point(rearranging.get_item)}
    for method, function in unary.items():
        setattr(RaggedTensor, f"__{method}__", function)


_extend_all()
