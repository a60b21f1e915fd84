"""What Python and NumPy may ask of a tensor, and it cannot do. Each refusal says what to do instead."""

from __future__ import annotations

import importlib
import inspect
import sys
from typing import Any, Callable, NoReturn

import numpy as np

from graphmill.v1._framework.tensor import Tensor, TensorOperators
from graphmill.v1._framework.tracebacks import entry_point, is_own_file
from graphmill.v1._framework.typing import Array

_VARIABLE_METHODS = (
    "assign assign_add assign_sub scatter_update scatter_add scatter_sub scatter_nd_update scatter_nd_add "
    "scatter_nd_sub load initializer initialized_value read_value"
)
_ARRAY_METHODS = "numpy tolist item astype reshape flatten ravel transpose squeeze dot sum mean max min argmax argmin T"
# For an array of objects, each of these NumPy functions calls the elements' method of its own name.
_UFUNC_METHODS = (
    "exp exp2 expm1 log log2 log10 log1p sqrt sin cos tan sinh cosh tanh arcsin arccos arctan arctan2 arcsinh arccosh "
    "arctanh rint fabs hypot"
)


class UfuncError(TypeError, AttributeError):
    """A function such as np.exp got a tensor. NumPy has raised the one class or the other, by its version."""


def _explain(explainer: str, tensor: Any, opening: str, *details: str) -> str:
    """`explainer` names a function of graphmill.v1._mistakes, which is loaded only now."""
    module, _, function = explainer.partition(".")
    explain = getattr(importlib.import_module(f"graphmill.v1._mistakes.{module}"), function)
    return str(explain(tensor, opening.format(type(tensor).__name__), *details))


def _refusal(explainer: str, opening: str, is_probed: bool = False) -> Callable[..., NoReturn]:
    """Returns a special method. Our own code tries those that are `is_probed` on anything, and wants no essay."""

    def refuse(self: Any, *_: Any) -> NoReturn:
        if is_probed and is_own_file(sys._getframe(2).f_code.co_filename):
            raise TypeError(opening.format(type(self).__name__))
        raise TypeError(_explain(explainer, self, opening))

    return entry_point(refuse)


class _Absent:
    """An attribute that tensors do not have. `__getattr__` would slow down the reading of all that they do have."""

    def __init__(self, name: str, explainer: str, *details: str) -> None:
        self._name, self._explainer, self._details = name, explainer, details

    @entry_point
    def __get__(self, tensor: Any, owner: type) -> Any:
        if tensor is None:
            raise AttributeError(f"type object '{owner.__name__}' has no attribute '{self._name}'")
        opening = f"'{{}}' object has no attribute '{self._name}'."
        raise AttributeError(_explain(self._explainer, tensor, opening, *self._details))


class _AbsentUfuncMethod(_Absent):
    """NumPy replaces the error for a method that is absent, but passes on the error of one that it calls."""

    def __get__(self, tensor: Any, owner: type) -> Any:
        if tensor is None or not tensor._has_met_numpy:
            return super().__get__(tensor, owner)

        def refuse(*_: Any) -> NoReturn:
            raise UfuncError(_explain(self._explainer, tensor, _not_for(self._name), self._name))

        return entry_point(refuse)


def _not_for(numpy_name: str) -> str:
    return f"Cannot convert a symbolic Tensor to a numpy array for np.{numpy_name}."


def _as_array(self: Any, dtype: Any = None, copy: Any = None) -> Array:
    # Programs keep tensors in arrays of objects, and apply np.sum to lists of them.
    if dtype is not None and np.dtype(dtype).kind != "O":
        opening = "setting an array element with a sequence: cannot convert a symbolic Tensor to a numpy array."
        raise ValueError(_explain("values.as_array", self, opening))
    self._has_met_numpy = True
    holder = np.empty((), dtype=object)
    holder[()] = self
    return holder


def _apply_numpy_function(self: Any, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    """Lets NumPy do whatever it does with any object, and explains only what fails."""
    if not hasattr(function, "__wrapped__"):
        return NotImplemented
    try:
        return function.__wrapped__(*args, **kwargs)
    except (AttributeError, TypeError, ValueError) as error:
        error_class = next(kind for kind in type(error).__mro__ if kind.__module__ in ("builtins", "numpy.exceptions"))
    raise error_class(_explain("values.as_array", self, _not_for(function.__name__), function.__name__))


def _format(self: Any, specification: str) -> str:
    if specification:
        raise TypeError(_explain("values.as_number", self, "unsupported format string passed to {}.__format__."))
    return str(self)


def _names_that_exist(self: Any) -> list[str]:
    return [name for name in object.__dir__(self) if not isinstance(inspect.getattr_static(self, name), _Absent)]


_NOT_ITERABLE = "Tensor objects are only iterable when eager execution is enabled, and graphmill runs graphs."
refuse_bool = _refusal("values.as_bool", "Using a `tf.Tensor` as a Python `bool` is not allowed.")
refuse_variable_iteration = _refusal("values.as_iterable", "'Variable' object is not iterable.")

_FOR_TENSORS_AND_VARIABLES = {
    "__array__": entry_point(_as_array),
    "__array_function__": entry_point(_apply_numpy_function),
    "__format__": entry_point(_format),
    "__dir__": _names_that_exist,
    "__float__": _refusal("values.as_number", "float() argument must be a string or a number, not '{}'.", True),
    "__int__": _refusal("values.as_number", "int() argument must be a string or a number, not '{}'.", True),
    "__round__": _refusal("values.as_number", "type {} doesn't define __round__ method."),
    "__index__": _refusal("values.as_index", "'{}' object cannot be interpreted as an integer.", True),
    "__setitem__": _refusal("assignments.item_assignment", "'{}' object does not support item assignment."),
    "_has_met_numpy": False,
    **{name: _Absent(name, "values.as_array", name) for name in _ARRAY_METHODS.split()},
    **{name: _AbsentUfuncMethod(name, "values.as_array", name) for name in _UFUNC_METHODS.split()},
}
_FOR_TENSORS = {
    "__bool__": refuse_bool,
    "__iter__": _refusal("values.as_iterable", _NOT_ITERABLE),
    "__contains__": _refusal("values.as_iterable", _NOT_ITERABLE),
    "__len__": _refusal("values.as_sized", "object of type '{}' has no len().", True),
    "run": _Absent("run", "values.as_operation"),
    **{name: _Absent(name, "assignments.not_a_variable", name) for name in _VARIABLE_METHODS.split()},
}

for _class, _members in ((TensorOperators, _FOR_TENSORS_AND_VARIABLES), (Tensor, _FOR_TENSORS)):
    for _name, _member in _members.items():
        setattr(_class, _name, _member)
