"""The assertions of tf.test.TestCase about numbers and arrays. A tensor stands for its value."""

from __future__ import annotations

import contextlib
import operator
import unittest
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from graphmill import v1 as tf

__unittest = True  # Makes unittest end a failure's traceback at the caller.


def _is_ragged(value: Any) -> bool:
    try:
        # Before NumPy 1.24 this warns and gives objects.
        return bool(np.asarray(value).dtype == object)
    except ValueError:
        return True


def _note(msg: object) -> str:
    return "" if msg is None else f" {msg}"


def _plain(value: Any) -> Any:
    if isinstance(value, tf.TensorShape):
        return value.as_list()
    return value.value if isinstance(value, tf.Dimension) else value


class ArrayAssertions(unittest.TestCase):
    """Compares arrays. Shapes must be equal, since broadcasting would hide mistakes, and NaN equals NaN."""

    evaluate: Callable[[Any], Any]

    def _evaluated(self, value: Any) -> Any:
        if tf.is_tensor(value):
            return self.evaluate(value)
        if type(value) in (list, tuple) and not all(map(np.isscalar, value)):
            return [self._evaluated(item) for item in value]
        return _plain(value)

    def _GetNdArray(self, a: Any) -> Any:
        value = self._evaluated(a)
        with contextlib.suppress(ValueError):
            return np.asarray(value)
        return np.array(value, dtype=object)

    def _arrays_of_one_shape(self, a: Any, b: Any, note: str) -> tuple[Any, Any]:
        a, b = self._GetNdArray(a), self._GetNdArray(b)
        if a.shape != b.shape:
            self.fail(f"Shape mismatch: {a.shape} against {b.shape}.{note}")
        return a, b

    def _assert_close(self, a: Any, b: Any, rtol: float, atol: float, path: str, note: str) -> None:
        a, b = (side._asdict() if hasattr(side, "_asdict") else side for side in (a, b))
        if isinstance(a, Mapping) != isinstance(b, Mapping):
            raise ValueError(f"Cannot compare a dict with something else: a{path} is {a!r} and b{path} is {b!r}.{note}")
        where = f"a{path} differs from b{path}.{note}"
        if isinstance(a, Mapping):
            self.assertCountEqual(a.keys(), b.keys(), f"The keys are not the same: {where}")
            keys: Iterable[Any] = a
        elif isinstance(a, (list, tuple)) and (_is_ragged(a) or _is_ragged(b)):
            self.assertEqual(len(a), len(b), f"The lengths are not the same: {where}")
            keys = range(len(a))
        else:
            a, b = self._arrays_of_one_shape(a, b, f" {where}")
            np.testing.assert_allclose(a, b, rtol=rtol, atol=atol, err_msg=where)
            return
        for key in keys:
            self._assert_close(self._evaluated(a[key]), self._evaluated(b[key]), rtol, atol, f"{path}[{key!r}]", note)

    def assertAllClose(self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: object = None) -> None:
        """Asserts that |a - b| <= atol + rtol * |b| throughout arrays, or lists, tuples and dicts of them."""
        self._assert_close(self._evaluated(a), self._evaluated(b), rtol, atol, "", _note(msg))

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-6,
        atol: float = 1e-6,
        float_rtol: float = 1e-6,
        float_atol: float = 1e-6,
        half_rtol: float = 1e-3,
        half_atol: float = 1e-3,
        bfloat16_rtol: float = 1e-2,
        bfloat16_atol: float = 1e-2,
        msg: object = None,
    ) -> None:
        """Like `assertAllClose`, with wider tolerances if either side has single or half precision."""
        a, b = self._GetNdArray(a), self._GetNdArray(b)
        dtypes = {a.dtype.name, b.dtype.name}
        if dtypes & {"float32", "complex64"}:
            rtol, atol = max(rtol, float_rtol), max(atol, float_atol)
        if "float16" in dtypes:
            rtol, atol = max(rtol, half_rtol), max(atol, half_atol)
        self.assertAllClose(a, b, rtol, atol, msg)

    def assertNotAllClose(self, a: Any, b: Any, **kwargs: Any) -> None:
        """Asserts that `assertAllClose` fails."""
        try:
            self.assertAllClose(a, b, **kwargs)
        except AssertionError:
            return
        self.fail(f"The two values are close everywhere.{_note(kwargs.get('msg'))}")

    def assertAllEqual(self, a: Any, b: Any, msg: object = None) -> None:
        """Asserts that two arrays have the same shape and elements."""
        a, b = self._arrays_of_one_shape(a, b, _note(msg))
        if {a.dtype.kind, b.dtype.kind} == {"S", "U"} and a.size:
            self.fail(f"Bytes never equal text: {a!r} against {b!r}.{_note(msg)}")
        np.testing.assert_array_equal(a, b, err_msg=_note(msg))

    def assertNotAllEqual(self, a: Any, b: Any, msg: object = None) -> None:
        """Asserts that `assertAllEqual` fails."""
        try:
            self.assertAllEqual(a, b)
        except AssertionError:
            return
        self.fail(f"The two values are equal everywhere.{_note(msg)}")

    def _assert_each(self, array: Any, holds: Any, rule: str) -> None:
        wrong = np.argwhere(np.logical_not(holds))
        if len(wrong):
            first = wrong[0].tolist()
            self.fail(
                f"{len(wrong)} of {array.size} elements are not {rule}. The one at {first} is {array[tuple(first)]}."
            )

    def _assert_compares(self, a: Any, compare: Callable[[Any, Any], Any], words: str, target: Any) -> None:
        array, target = self._GetNdArray(a), self._evaluated(target)
        self._assert_each(array, compare(array, target), f"{words} {target}")

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        """Asserts that every element is greater than a number."""
        self._assert_compares(a, operator.gt, "greater than", comparison_target)

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        """Asserts that every element is at least a number."""
        self._assert_compares(a, operator.ge, "at least", comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        """Asserts that every element is less than a number."""
        self._assert_compares(a, operator.lt, "less than", comparison_target)

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        """Asserts that every element is at most a number."""
        self._assert_compares(a, operator.le, "at most", comparison_target)

    def assertAllInRange(
        self,
        target: Any,
        lower_bound: Any,
        upper_bound: Any,
        open_lower_bound: bool = False,
        open_upper_bound: bool = False,
    ) -> None:
        """Asserts that every element lies between two bounds."""
        array = self._GetNdArray(target)
        (self.assertAllGreater if open_lower_bound else self.assertAllGreaterEqual)(array, lower_bound)
        (self.assertAllLess if open_upper_bound else self.assertAllLessEqual)(array, upper_bound)

    def assertAllInSet(self, target: Any, expected_set: Iterable[Any]) -> None:
        """Asserts that every element is one of a set."""
        array, allowed = self._GetNdArray(target), list(expected_set)
        self._assert_each(array, np.isin(array, allowed), f"in {allowed}")

    def assertNear(self, f1: Any, f2: Any, err: float, msg: object = None) -> None:
        """Asserts that two numbers differ by at most `err`."""
        f1, f2 = self._evaluated(f1), self._evaluated(f2)
        if not (f1 == f2 or abs(f1 - f2) <= err):
            self.fail(f"{f1} is not within {err} of {f2}.{_note(msg)}")

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: object = None) -> None:
        """Asserts that two sequences of numbers differ by at most `err` at each position."""
        first, second = self._evaluated(farray1), self._evaluated(farray2)
        self.assertEqual(len(first), len(second), msg)
        for one, other in zip(first, second):
            self.assertNear(np.asarray(one).item(), np.asarray(other).item(), err, msg)

    def assertNDArrayNear(self, ndarray1: Any, ndarray2: Any, err: float, msg: object = None) -> None:
        """Asserts that the Euclidean distance between two arrays is less than `err`."""
        distance = np.linalg.norm(self._GetNdArray(ndarray1) - self._GetNdArray(ndarray2))
        if not distance < err:
            self.fail(f"The arrays are {distance} apart, which is not less than {err}.{_note(msg)}")

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        """Asserts that a value has a NumPy dtype."""
        self.assertEqual(self._GetNdArray(target).dtype, expected_dtype)

    def assertShapeEqual(self, np_array: Any, tf_tensor: Any, msg: object = None) -> None:
        """Asserts that a tensor's static shape is that of an array."""
        if not isinstance(np_array, (np.ndarray, np.generic)) or not isinstance(tf_tensor, tf.Tensor):
            raise TypeError(f"assertShapeEqual takes an array and then a tensor, not {np_array!r} and {tf_tensor!r}.")
        self.assertEqual(list(np_array.shape), tf_tensor.shape.as_list(), msg)
