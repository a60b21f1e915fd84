"""Runs op tests that are written as rows: `test_family = check_rows([OpCase(...), ...])`."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Sequence
from typing import Any, Callable

import numpy as np
import pytest

import graphmill.v1 as tf
from op_gradients import check_gradients
from op_samples import (
    ALL_DTYPES,
    COMPLEX,
    FLOATS,
    INTEGERS,
    NUMBERS,
    as_array,
    booleans,
    draw,
    fixed,
    inputs_of,
    integers,
    normal,
    uniform,
    values,
)

__all__ = [
    "ALL_DTYPES",
    "COMPLEX",
    "FLOATS",
    "INTEGERS",
    "NUMBERS",
    "OpCase",
    "Rejects",
    "booleans",
    "check_rows",
    "fixed",
    "integers",
    "normal",
    "uniform",
    "unoptimised_session",
    "values",
]

# Both relative and absolute, by the bits of the real type. All other dtypes must match exactly.
TOLERANCES = {16: 1e-2, 32: 1e-5, 64: 1e-11}
# What a placeholder can say of its shape, from most to least.
DECLARED_SHAPES = {"shape": lambda shape: shape, "rank": lambda shape: [None] * len(shape), "nothing": lambda _: None}


@dataclasses.dataclass(frozen=True)
class Rejects:
    """A sample that the op refuses, with a message that matches the regular expression `message`.

    An error from tf.errors is expected when the graph runs. Any other is expected when the graph is built from
    constants; if unknown shapes hide the fault until the run, that must raise InvalidArgumentError.
    """

    sample: Any
    error: type[Exception]
    message: str
    dtype: Any = None  # By default the row's first.
    at_run_time: bool = True  # False for a rule that applies to static shapes alone.


@dataclasses.dataclass(frozen=True)
class OpCase:
    """One op, the NumPy function that gives its values, and the inputs to try."""

    function: Callable
    reference: Callable
    dtypes: Sequence[Any] = FLOATS
    samples: Sequence[Any] = ()
    rejects: Sequence[Rejects] = ()
    gradient: bool = True  # Checked in float64 and complex128, where the row has them.
    name: str | None = None
    needs: str = "nothing"  # "rank" or "shape" for a function that cannot be built without it.
    dynamic_shape: bool = False  # True if even constant inputs leave the output's static shape open.

    @property
    def numpy_dtypes(self):
        return [np.dtype(tf.as_dtype(dtype).as_numpy_dtype) for dtype in self.dtypes]

    @property
    def gradient_dtypes(self):
        return [dtype for dtype in self.numpy_dtypes if self.gradient and dtype in (np.float64, np.complex128)]

    @property
    def knowledge_levels(self):
        levels = list(DECLARED_SHAPES)
        return levels[: levels.index(self.needs) + 1]


def unoptimised_session():
    """Returns a Session that neither simplifies nor fuses."""
    config = tf.ConfigProto()
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return tf.Session(config=config)


@contextlib.contextmanager
def _graph_for(description):
    """Gives a fresh graph, and names the sample in any failure."""
    with tf.Graph().as_default(), np.errstate(all="ignore"):
        try:
            yield
        except (Exception, pytest.fail.Exception):
            print(f"Failed on {description}")
            raise


def _describe(index, arrays):
    return f"sample {index}: " + ", ".join(f"{array.dtype}{list(array.shape)}" for array in arrays)


def _feeds(arrays, known):
    return {tf.placeholder(tf.as_dtype(array.dtype), DECLARED_SHAPES[known](array.shape)): array for array in arrays}


def _as_list(result):
    return list(result) if isinstance(result, (list, tuple)) else [result]


def _build(case, inputs):
    return [tf.convert_to_tensor(output) for output in _as_list(case.function(*inputs))]


def _is_widened_by_numpy(actual, expected, arrays):
    """NumPy sums small integers in 64 bits, and SciPy has no float16, where an op keeps its input's dtype."""
    input_dtypes = [array.dtype for array in arrays] + [array.real.dtype for array in arrays]
    same_kind = actual.kind == expected.kind or {actual.kind, expected.kind} == {"i", "u"}
    return same_kind and actual in input_dtypes and actual.itemsize <= expected.itemsize


def _assert_close(actual, expected, message):
    assert actual.shape == expected.shape, message
    expected = expected.astype(actual.dtype)
    if actual.dtype.kind in "fc":
        tolerance = TOLERANCES[np.finfo(actual.dtype).bits]
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance, err_msg=message)
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=message)


def _check_against_reference(case, session, feeds, inputs, arrays, message):
    outputs = _build(case, inputs)
    results = [as_array(result) for result in session.run(outputs, feeds)]
    reference = case.reference(*[array.copy() for array in arrays])
    is_one_tensor = len(outputs) == 1 and np.shape(reference) == results[0].shape
    references = [reference] if is_one_tensor else _as_list(reference)
    assert len(results) == len(references), message
    for output, actual, expected in zip(outputs, results, map(as_array, references)):
        assert actual.dtype == output.dtype.as_numpy_dtype, message
        assert actual.dtype == expected.dtype or _is_widened_by_numpy(actual.dtype, expected.dtype, arrays), message
        assert output.shape.is_compatible_with(expected.shape), message
        _assert_close(actual, expected, message)
    return outputs, results


def _check_sample(case, arrays, with_every_shape):
    with tf.Session() as session, unoptimised_session() as plain_session:
        feeds = _feeds(arrays, "shape")
        outputs, results = _check_against_reference(case, session, feeds, list(feeds), arrays, "with full shapes")
        for plain, optimised in zip(plain_session.run(outputs, feeds), results):
            _assert_close(as_array(plain), optimised, "unoptimised against optimised")
        if not with_every_shape:
            return
        for known in case.knowledge_levels[1:]:
            feeds = _feeds(arrays, known)
            _check_against_reference(case, session, feeds, list(feeds), arrays, f"with {known} known")
        constants = [tf.constant(array) for array in arrays]
        outputs, _ = _check_against_reference(case, session, {}, constants, arrays, "with constants")
        assert case.dynamic_shape or all(output.shape.is_fully_defined() for output in outputs)


def check_values(case):
    for position, dtype in enumerate(case.numpy_dtypes):
        for index, sample in enumerate(case.samples):
            arrays = draw(sample, dtype, seed=index)
            with _graph_for(_describe(index, arrays)):
                # Shape rules do not depend on the dtype, so one dtype is enough for the partial shapes.
                _check_sample(case, arrays, with_every_shape=position == 0)


def check_derivatives(case):
    checked = 0
    for dtype in case.gradient_dtypes:
        for index, sample in enumerate(case.samples):
            arrays = draw(sample, dtype, seed=index)
            # Gradient rules take other routes when shapes are unknown.
            for known in dict.fromkeys(["shape", case.needs]):
                with _graph_for(f"{_describe(index, arrays)}, with {known} known"), tf.Session() as session:
                    feeds = _feeds(arrays, known)
                    sources = [tensor for tensor, recipe in zip(feeds, inputs_of(sample)) if recipe.takes_row_dtype]
                    random = np.random.default_rng([index, 1])
                    checked += check_gradients(session, _build(case, feeds), sources, feeds, random, orders=2)
    assert checked, "No sample is a smooth function of its inputs: add one, or write gradient=False."


def _run(case, arrays, known):
    feeds = _feeds(arrays, known)
    outputs = _build(case, feeds)
    with tf.Session() as session:
        session.run(outputs, feeds)


def check_refusals(case):
    for index, rejects in enumerate(case.rejects):
        dtype = case.numpy_dtypes[0] if rejects.dtype is None else tf.as_dtype(rejects.dtype).as_numpy_dtype
        arrays = draw(rejects.sample, dtype, seed=index)
        with _graph_for(f"refused {_describe(index, arrays)}"):
            if issubclass(rejects.error, tf.errors.OpError):
                with pytest.raises(rejects.error, match=rejects.message):
                    _run(case, arrays, "shape")
            else:
                with pytest.raises(rejects.error, match=rejects.message):
                    case.function(*[tf.constant(array) for array in arrays])
            if rejects.at_run_time:
                with pytest.raises((rejects.error, tf.errors.InvalidArgumentError), match=rejects.message):
                    _run(case, arrays, case.needs)


def check_rows(cases):
    """Returns a test function with up to three tests for each row: its values, gradients and refusals."""
    tests = []
    for case in cases:
        name = case.name or case.function.__name__
        assert case.dtypes and (case.samples or case.rejects), f"The row {name} checks nothing."
        for check, label, applies in [
            (check_values, "values", case.samples),
            (check_derivatives, "gradients", case.samples and case.gradient_dtypes),
            (check_refusals, "refusals", case.rejects),
        ]:
            if applies:
                tests.append(pytest.param(check, case, id=f"{name}-{label}"))

    @pytest.mark.parametrize(("check", "case"), tests)
    def test_row(check, case):
        check(case)

    return test_row
