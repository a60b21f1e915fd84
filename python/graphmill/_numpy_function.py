"""graphmill.numpy_function: NumPy code in a graph, with a dtype, a shape and a gradient."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Sequence
from typing import Any, Callable, Literal, NamedTuple

import numpy as np

from graphmill import _numpy_gradients
from graphmill._numpy_gradients import Function, Step, describe
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import as_list
from graphmill.v1._framework.callbacks import BadResultError, Results, add_callback_op, function_name
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.dtypes import DType
from graphmill.v1._framework.gradients import gradient_rule
from graphmill.v1._framework.graph import get_default_graph
from graphmill.v1._framework.operation import Operation
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tensor_shape import TensorShape, as_shape
from graphmill.v1._framework.typing import Array, DTypeLike, ShapeLike, TensorLike

# Even a quick NumPy function takes some 20 microseconds, so from here on a numeric gradient takes 40 ms or more.
_MOST_CALLS_WITHOUT_WARNING = 2000


def numpy_function(
    f: Callable[..., Any],
    inputs: Sequence[TensorLike],
    dtype: DTypeLike | Sequence[DTypeLike],
    shape: ShapeLike | Sequence[ShapeLike] | None = None,
    grad: Callable[..., Any] | Literal["autograd", "numeric"] | None = None,
) -> Any:
    """Adds an op that calls a NumPy function, and through which gradients can flow.

    Args:
        f: Takes a copy of each input as a NumPy array. Returns an array, or a list or tuple of them if `dtype` is one.
        inputs: A list of tensors. Those that hold integers, bools or strings get no gradient.
        dtype: What the result is cast to, or a list with a dtype for each result.
        shape: The result's static shape, which every run checks, or a list of shapes if `dtype` is a list.
        grad: One of these. Without it, differentiating through the op raises LookupError.
            A NumPy function `(*inputs, upstream)` that returns the gradient of each input, or None for zeros. With
            several results `upstream` is a tuple. It gives first derivatives only.
            "autograd", for an `f` written with autograd.numpy.
            "numeric", for central differences in float64, at two calls of `f` for each element of an input.

    Returns:
        A tensor, or a list of tensors if `dtype` is a list.
    """
    if not callable(f):
        raise TypeError(f"f must be a function, but got {f!r}.")
    if not isinstance(inputs, (list, tuple)):
        raise TypeError(f"inputs must be a list of tensors, but got {inputs!r}. For one tensor, write [x].")
    specs = _result_specs(dtype, shape)
    source = _Source(f, grad, len(specs) if isinstance(dtype, (list, tuple)) else None)
    with name_scope(None, "numpy_function", inputs):
        tensors = [convert_to_tensor(value, name=f"input_{position}") for position, value in enumerate(inputs)]
        _check_grad(grad, [*(tensor.dtype for tensor in tensors), *(spec.dtype for spec in specs)])
        outputs = _Call(source, [], tensors, specs).outputs
    return outputs[0] if source.result_count is None else outputs


class _ResultSpec(NamedTuple):
    dtype: DType
    shape: TensorShape


def _result_specs(dtype: Any, shape: Any) -> list[_ResultSpec]:
    result_dtypes = [dtypes.as_dtype(each).base_dtype for each in as_list(dtype)]
    if not result_dtypes:
        raise ValueError("dtype lists no results. To call a function for its effect alone, use tf.py_func.")
    for each in result_dtypes:
        if not each.is_numpy_compatible or each.is_quantized:
            raise TypeError(f"A NumPy function cannot return {each.name}.")
    shapes = [shape] * len(result_dtypes)
    if isinstance(dtype, (list, tuple)) and shape is not None:
        shapes = as_list(shape)
        if len(shapes) != len(result_dtypes) or any(isinstance(each, (int, np.integer)) for each in shapes):
            raise ValueError(
                f"dtype is a list of {len(result_dtypes)}, so shape must list as many shapes, but it is {shape!r}."
            )
    return [_ResultSpec(each, as_shape(its_shape)) for each, its_shape in zip(result_dtypes, shapes)]


def _check_grad(grad: Any, involved: list[DType]) -> None:
    if grad is None or callable(grad):
        return
    if not isinstance(grad, str) or grad not in ("autograd", "numeric"):
        error = ValueError if isinstance(grad, str) else TypeError
        raise error(f'grad must be a function (*inputs, upstream), "autograd" or "numeric", but got {grad!r}.')
    if any(each.is_complex for each in involved):
        raise TypeError(
            f'grad="{grad}" takes real inputs and results only. Split complex ones with tf.real and tf.imag, or pass '
            "a function as grad."
        )
    if grad == "autograd":
        _numpy_gradients.require_autograd()


class _Source(NamedTuple):
    """What the user gave."""

    f: Callable[..., Any]
    grad: Any
    result_count: int | None  # None if the result is not a list.

    def results(self, *arrays: Any) -> list[Any]:
        """Calls `f`, and returns the list of its results."""
        returned = self.f(*arrays)
        if self.result_count is None:
            return [returned]
        if not isinstance(returned, (list, tuple)) or len(returned) != self.result_count:
            raise BadResultError(
                f"returned {describe(returned)}, but dtype asks for a list or tuple of length {self.result_count}."
            )
        return list(returned)

    def derivative(self, steps: list[Step]) -> tuple[Function, str]:
        """Returns `f` differentiated once for each step, and what messages call that."""
        name = function_name(self.f)
        if not steps:
            return self.results, name
        if self.grad is None:
            raise LookupError(
                f'The numpy_function of {name} has no gradient. Pass grad= a function, "autograd" or "numeric", or '
                "keep it out of the path with tf.stop_gradient."
            )
        if self.grad == "numeric":
            return _numpy_gradients.numeric_gradient(self.results, steps), f"the numeric gradient of {name}"
        if self.grad == "autograd":
            described = f"the gradient of {name}, which must be written with autograd.numpy,"
            return _numpy_gradients.autograd_gradient(self.results, steps), described
        if len(steps) > 1:
            raise LookupError(
                f"The numpy_function of {name} has no second derivative, as its grad is a function. "
                'grad="autograd" and grad="numeric" have one.'
            )
        return _numpy_gradients.given_gradient(self.grad, steps[0], self.result_count), function_name(self.grad)


def _has_gradient(dtype: DType) -> bool:
    return dtype.is_floating or dtype.is_complex


class _Call:
    """One op, which calls the user's function or a derivative of it."""

    def __init__(self, source: _Source, steps: list[Step], inputs: list[Tensor], specs: list[_ResultSpec]) -> None:
        self._source = source
        self._steps = steps
        self._inputs = inputs
        self._specs = specs
        self._function, name = source.derivative(steps)
        self._has_warned = False
        marked = [self._mark(position, tensor) for position, tensor in enumerate(inputs)]
        with gradient_rule(get_default_graph(), "PyFunc", self._differentiate):
            self.outputs = add_callback_op("PyFunc", self._run, name, marked, [spec.dtype for spec in specs], None)
        for output, spec in zip(self.outputs, specs):
            output.set_shape(spec.shape)

    def _run(self, *arrays: Any) -> Results:
        self._warn_of_cost([np.size(array) for array in arrays])
        results = self._function(*arrays)
        return [(spec.dtype.as_datatype_enum, _checked(result, spec)) for result, spec in zip(results, self._specs)]

    def _mark(self, position: int, tensor: Tensor) -> Tensor:
        """Puts an op before an input. Autodiff goes on to that op only if it wants the input's gradient."""
        if not _has_gradient(tensor.dtype):
            return tensor
        with gradient_rule(tensor.graph, "Identity", functools.partial(self._want, position)):
            return apply_tensor_op("Identity", tensor)

    def _differentiate(self, _: Operation, *incoming: Any) -> list[Tensor | None]:
        sources = [i for i, tensor in enumerate(self._inputs) if _has_gradient(tensor.dtype)]
        targets = [i for i, spec in enumerate(self._specs) if _has_gradient(spec.dtype)]
        steps = [*self._steps, Step(len(self._inputs), sources, targets, wanted=[])]
        inputs = [*self._inputs, *(convert_to_tensor(incoming[i]) for i in targets)]
        specs = [_ResultSpec(self._inputs[i].dtype.base_dtype, self._inputs[i].shape) for i in sources]
        self._latest_gradient = _Call(self._source, steps, inputs, specs)
        found = dict(zip(sources, self._latest_gradient.outputs))
        return [found.get(i) for i in range(len(self._inputs))]

    def _want(self, position: int, _: Operation, gradient: Tensor) -> Tensor:
        call = self._latest_gradient
        call._steps[-1].wanted.append(position)
        call._warn_of_cost([tensor.shape.num_elements() or 0 for tensor in call._inputs])
        return gradient

    def _warn_of_cost(self, sizes: list[int]) -> None:
        """Warns once: as the gradient is built if static shapes show the cost, or else in the first run that does."""
        if self._has_warned or not self._steps or self._source.grad != "numeric":
            return
        calls = 1
        for step in self._steps:
            calls *= 2 * sum(sizes[i] for i in step.wanted)
        if calls > _MOST_CALLS_WITHOUT_WARNING:
            self._has_warned = True
            file, line, _, _ = (self.outputs[0].op.traceback or [("<unknown>", 0, "", "")])[-1]
            warnings.warn_explicit(
                f'grad="numeric" will call {function_name(self._source.f)} {calls} times for each gradient, as it '
                'moves each input element up and down in turn. A grad function or grad="autograd" needs one call.',
                RuntimeWarning,
                file,
                line,
            )


def _checked(result: Any, spec: _ResultSpec) -> Array:
    """Returns a result as an array that the engine can cast."""
    is_text = spec.dtype is dtypes.string
    try:
        array = np.asarray(result, dtype=object if is_text else None)
    except ValueError as error:
        raise BadResultError(f"returned {describe(result)}, which is not one array: {error}") from None
    if is_text:
        fits = all(isinstance(element, (str, bytes)) for element in array.flat)
    else:
        fits = array.dtype.kind in ("biufc" if spec.dtype.is_complex else "biuf")
    if not fits:
        what = f"an array of {array.dtype}" if isinstance(result, np.ndarray) else describe(result)
        raise BadResultError(f"returned {what}, which cannot be cast to {spec.dtype.name}.")
    if not spec.shape.is_compatible_with(array.shape):
        raise BadResultError(
            f"returned shape {list(array.shape)}, which does not fit the shape {spec.shape} asked for."
        )
    return array
