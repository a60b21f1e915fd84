"""The three ways in which graphmill.numpy_function gets from a NumPy function to its gradient.

The gradient of a function takes its inputs and then an upstream gradient for each result that has one. It returns a
gradient for each input that has one. So it is a function of the same kind, and can be differentiated in turn.
"""

from __future__ import annotations

import functools
import importlib.util
import inspect
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from graphmill import _core
from graphmill.v1._framework.callbacks import BadResultError

Function = Callable[..., list[Any]]


class Step(NamedTuple):
    """One differentiation of a function, by positions among its inputs and results."""

    input_count: int
    sources: list[int]  # The inputs that have gradients.
    targets: list[int]  # The results that have gradients.
    wanted: list[int]  # The sources whose gradients the graph uses. The others may be left at zero.


def _with_zeros(step: Step, inputs: Sequence[Any], found: dict[int, Any]) -> list[Any]:
    return [np.zeros(np.shape(inputs[i])) if found.get(i) is None else found[i] for i in step.sources]


def given_gradient(grad: Callable[..., Any], step: Step, result_count: int | None) -> Function:
    """Wraps the user's `grad(*inputs, upstream)`. `result_count` is None if the result is not a list."""
    by_keyword = _has_keyword_only_upstream(grad)

    def gradient(*arguments: Any) -> list[Any]:
        inputs, upstreams = arguments[: step.input_count], dict(zip(step.targets, arguments[step.input_count :]))
        upstream = upstreams[0] if result_count is None else tuple(map(upstreams.get, range(result_count)))
        returned = grad(*inputs, upstream=upstream) if by_keyword else grad(*inputs, upstream)
        found = _with_zeros(step, inputs, dict(enumerate(_one_per_input(returned, inputs))))
        for position, result in zip(step.sources, found):
            if np.shape(result) != np.shape(inputs[position]):
                raise BadResultError(
                    f"returned a gradient of shape {list(np.shape(result))} for input {position}, whose shape is "
                    f"{list(np.shape(inputs[position]))}; the two must match."
                )
        return found

    return gradient


def _has_keyword_only_upstream(grad: Callable[..., Any]) -> bool:
    try:
        upstream = inspect.signature(grad).parameters.get("upstream")
    except ValueError:  # A compiled function, such as np.multiply, need not have a signature.
        return False
    return upstream is not None and upstream.kind is upstream.KEYWORD_ONLY


def _one_per_input(returned: Any, inputs: Sequence[Any]) -> Sequence[Any]:
    is_list = isinstance(returned, (list, tuple)) and len(returned) == len(inputs)
    if len(inputs) == 1:
        # A list of one item is the gradient itself if it has the input's rank.
        is_wrapped = is_list and (returned[0] is None or np.ndim(returned) != np.ndim(inputs[0]))
        return [returned[0] if is_wrapped else returned]
    if not is_list:
        raise BadResultError(
            f"must return a list or tuple with a gradient or None for each of the {len(inputs)} inputs, but it "
            f"returned {describe(returned)}."
        )
    return list(returned)


def describe(returned: Any) -> str:
    """Returns a few words on what a function returned."""
    if isinstance(returned, (list, tuple)):
        return f"a {type(returned).__name__} of length {len(returned)}"
    return "None" if returned is None else f"one {type(returned).__name__}"


def require_autograd() -> None:
    """Raises ImportError if the optional package is missing."""
    if importlib.util.find_spec("autograd") is None:
        raise ImportError(
            "grad=\"autograd\" needs the autograd package. Install it with: pip install 'graphmill[autograd]'",
            name="autograd",
        )


def autograd_gradient(function: Function, steps: Sequence[Step]) -> Function:
    """Differentiates a function that is written with autograd.numpy, once for each step."""
    for step in steps:
        function = functools.partial(_pull_back_by_autograd, function, step)
    return function


def _pull_back_by_autograd(function: Function, step: Step, *arguments: Any) -> list[Any]:
    import autograd
    import autograd.numpy as anp

    inputs, upstreams = arguments[: step.input_count], arguments[step.input_count :]

    def weighted_sum(*traced: Any) -> Any:
        results = function(*traced)
        return sum(anp.sum(anp.array(results[i]) * upstream) for i, upstream in zip(step.targets, upstreams))

    pull_back, _ = autograd.make_vjp(weighted_sum, tuple(step.wanted))(*inputs)
    return _with_zeros(step, inputs, dict(zip(step.wanted, pull_back(1.0))))


def numeric_gradient(function: Function, steps: Sequence[Step]) -> Function:
    """Differentiates any function by central differences in float64, once for each step."""
    first = steps[0]

    def gradient(*arguments: Any) -> list[Any]:
        widened = [_copy(argument) for argument in arguments]
        results = function(*map(_copy, widened[: first.input_count]))
        # This step balances the error of the formula against that of rounding, which a function that works in
        # float32 whatever it is given makes much larger.
        relative_step = max(_precision(results[i]) for i in first.targets) ** (1 / (len(steps) + 2))
        derivative = function
        for step in steps:
            derivative = functools.partial(_pull_back_by_differences, derivative, step, relative_step)
        return derivative(*widened)

    return gradient


def _precision(result: Any) -> float:
    dtype = np.asarray(result).dtype
    if dtype.kind not in "biuf":
        raise BadResultError(f"needs real numbers, but the function returned {describe(result)}.")
    return max(float(np.finfo(dtype if dtype.kind == "f" else np.float64).eps), float(np.finfo(np.float64).eps))


def _copy(argument: Any) -> Any:
    """Returns a copy that a function may change, with floats as float64."""
    if isinstance(argument, bytes):
        return argument
    return argument.astype(np.float64 if argument.dtype.kind == "f" else argument.dtype)


def _pull_back_by_differences(function: Function, step: Step, relative_step: float, *arguments: Any) -> list[Any]:
    inputs, upstreams = arguments[: step.input_count], arguments[step.input_count :]

    def results_at(position: int, moved: Any) -> list[Any]:
        results = function(*(moved if i == position else _copy(value) for i, value in enumerate(inputs)))
        return [results[i] for i in step.targets]

    found = {
        i: _core.central_differences(functools.partial(results_at, i), inputs[i], upstreams, relative_step)
        for i in step.wanted
    }
    return _with_zeros(step, inputs, found)
