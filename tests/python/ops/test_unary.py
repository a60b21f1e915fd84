"""Elementwise functions of one number, casts and complex parts."""

import numpy as np
import pytest
import scipy.special

import graphmill.v1 as tf
from op_case import (
    COMPLEX,
    FLOATS,
    NUMBERS,
    OpCase,
    Rejects,
    check_rows,
    normal,
    uniform,
    values,
)

INEXACT = FLOATS + COMPLEX
SIGNED = (*FLOATS, np.int32, np.int64, np.int8)
WIDE_FLOATS = (np.float32, np.float64)
ANYWHERE = [normal(3, 7), normal(), normal(0, 2)]
POSITIVE = [uniform(0.5, 3, 3, 7)]
WITHIN_ONE = [uniform(-0.8, 0.8, 3, 7)]
NOT_FINITE = [values([np.nan, np.inf, -np.inf, 0, -2.5])]
HALVES = [values([-2.5, -1.5, -0.5, 0.5, 1.5, 2.4, 2.6, -7.25])]

test_algebraic = check_rows(
    [
        OpCase(tf.negative, np.negative, SIGNED + COMPLEX, ANYWHERE),
        OpCase(tf.abs, np.abs, SIGNED + COMPLEX, ANYWHERE),
        OpCase(tf.sign, np.sign, SIGNED, [*ANYWHERE, values([0, -3])]),
        OpCase(tf.sign, lambda x: x / abs(x), COMPLEX, [normal(5)], gradient=False, name="complex_sign"),
        OpCase(tf.square, np.square, SIGNED + COMPLEX, ANYWHERE),
        OpCase(
            tf.sqrt, np.sqrt, INEXACT, POSITIVE, [Rejects(normal(2), TypeError, "int32", np.int32, at_run_time=False)]
        ),
        OpCase(tf.rsqrt, lambda x: 1 / np.sqrt(x), INEXACT, POSITIVE),
        OpCase(tf.reciprocal, np.reciprocal, INEXACT, POSITIVE),
        OpCase(tf.math.reciprocal_no_nan, lambda x: np.where(x == 0, 0, 1 / x), FLOATS, [*POSITIVE, values([0, 2])]),
    ]
)

test_transcendental = check_rows(
    [
        OpCase(tf.exp, np.exp, INEXACT, ANYWHERE),
        OpCase(tf.expm1, np.expm1, INEXACT, WITHIN_ONE),
        OpCase(tf.log, np.log, INEXACT, POSITIVE),
        OpCase(tf.log1p, np.log1p, INEXACT, POSITIVE),
        OpCase(tf.sigmoid, lambda x: 1 / (1 + np.exp(-x)), INEXACT, WITHIN_ONE),
        OpCase(tf.log_sigmoid, lambda x: -np.logaddexp(0, -x), FLOATS, [normal(9), values([-900, 900])]),
        OpCase(tf.sin, np.sin, INEXACT, WITHIN_ONE),
        OpCase(tf.cos, np.cos, INEXACT, WITHIN_ONE),
        OpCase(tf.tan, np.tan, INEXACT, WITHIN_ONE),
        OpCase(tf.asin, np.arcsin, INEXACT, WITHIN_ONE),
        OpCase(tf.acos, np.arccos, INEXACT, WITHIN_ONE),
        OpCase(tf.atan, np.arctan, INEXACT, WITHIN_ONE),
        OpCase(tf.sinh, np.sinh, INEXACT, WITHIN_ONE),
        OpCase(tf.cosh, np.cosh, INEXACT, WITHIN_ONE),
        OpCase(tf.tanh, np.tanh, INEXACT, WITHIN_ONE),
        OpCase(tf.asinh, np.arcsinh, INEXACT, WITHIN_ONE),
        OpCase(tf.acosh, np.arccosh, INEXACT, [uniform(1.2, 4, 9)]),
        OpCase(tf.atanh, np.arctanh, INEXACT, WITHIN_ONE),
    ]
)

test_special = check_rows(
    [
        OpCase(tf.erf, scipy.special.erf, FLOATS, ANYWHERE),
        OpCase(tf.erfc, scipy.special.erfc, FLOATS, ANYWHERE),
        OpCase(tf.lgamma, scipy.special.gammaln, FLOATS, POSITIVE),
        OpCase(tf.digamma, scipy.special.digamma, FLOATS, [*POSITIVE, values([-1.5, -0.25])]),
        OpCase(tf.lbeta, lambda x: scipy.special.betaln(x[:, 0], x[:, 1]), WIDE_FLOATS, [uniform(0.5, 3, 4, 2)]),
        OpCase(
            lambda x: tf.polygamma(tf.constant([[0], [1], [3]], x.dtype), x),
            lambda x: scipy.special.polygamma([[0], [1], [3]], x),
            WIDE_FLOATS,
            POSITIVE,
            name="polygamma",
        ),
        OpCase(
            lambda q: tf.zeta(tf.constant(2.5, q.dtype), q),
            lambda q: scipy.special.zeta(2.5, q),
            WIDE_FLOATS,
            [*POSITIVE, normal(0)],
            name="zeta",
        ),
        OpCase(
            lambda x: tf.igamma(tf.constant(2.5, x.dtype), x),
            lambda x: scipy.special.gammainc(2.5, x),
            WIDE_FLOATS,
            POSITIVE,
            name="igamma",
        ),
        OpCase(
            lambda x: tf.igammac(tf.constant(2.5, x.dtype), x),
            lambda x: scipy.special.gammaincc(2.5, x),
            WIDE_FLOATS,
            POSITIVE,
            name="igammac",
        ),
        OpCase(tf.math.bessel_i0, scipy.special.i0, FLOATS, [normal(9)]),
        OpCase(tf.math.bessel_i1, scipy.special.i1, FLOATS, [normal(9)]),
    ]
)

test_rounding = check_rows(
    [
        OpCase(tf.floor, np.floor, FLOATS, HALVES),
        OpCase(tf.ceil, np.ceil, FLOATS, HALVES),
        OpCase(tf.rint, np.rint, FLOATS, HALVES, gradient=False),
        OpCase(tf.round, np.round, SIGNED, HALVES, gradient=False),
        OpCase(tf.is_nan, np.isnan, FLOATS, NOT_FINITE, gradient=False),
        OpCase(tf.is_inf, np.isinf, FLOATS, NOT_FINITE, gradient=False),
        OpCase(tf.is_finite, np.isfinite, FLOATS, NOT_FINITE, gradient=False),
    ]
)


def cast_row(dtype):
    return OpCase(
        lambda x: tf.cast(x, dtype),
        lambda x: (x if np.dtype(dtype).kind == "c" else x.real).astype(dtype),
        (*NUMBERS, np.bool_),
        [uniform(0, 100, 9)],
        gradient=dtype in (np.float64, np.complex128),
        name=np.dtype(dtype).name,
    )


def saturation_row(dtype):
    limits = np.iinfo(dtype)
    return OpCase(
        lambda x: tf.saturate_cast(x, dtype),
        lambda x: np.array([min(max(int(each), limits.min), limits.max) for each in x], dtype),
        (np.float32, np.float64, np.int64),
        [values([-3e9, -200, -1.5, 0, 77.7, 300, 3e9])],
        gradient=False,
        name=f"saturate_to_{np.dtype(dtype).name}",
    )


test_casts = check_rows(
    [
        *map(cast_row, (np.float16, np.float64, np.int32, np.uint8, np.bool_, np.complex128)),
        *map(saturation_row, (np.uint8, np.int16, np.int32)),
        OpCase(
            tf.to_int32,
            lambda x: x.astype(np.int32),
            FLOATS,
            HALVES,
            [Rejects(values(["1"]), tf.errors.UnimplementedError, "string to int32", np.object_)],
            gradient=False,
        ),
    ]
)

test_complex = check_rows(
    [
        OpCase(tf.complex, lambda x, y: x + 1j * y, WIDE_FLOATS, [(normal(2, 3), normal(3))]),
        OpCase(tf.real, np.real, INEXACT, ANYWHERE),
        OpCase(tf.imag, np.imag, INEXACT, ANYWHERE),
        OpCase(tf.conj, np.conj, INEXACT, ANYWHERE),
        OpCase(tf.angle, np.angle, COMPLEX, ANYWHERE),
    ]
)


def test_incomplete_gamma_differentiates_by_its_parameter():
    a, step = tf.constant(2.5, tf.float64), 1e-6
    slope = (scipy.special.gammainc(2.5 + step, 1.5) - scipy.special.gammainc(2.5 - step, 1.5)) / (2 * step)
    gradients = [tf.gradients(function(a, 1.5), a)[0] for function in (tf.igamma, tf.igammac)]
    assert tf.Session().run(gradients) == pytest.approx([slope, -slope])


@pytest.mark.parametrize("dtype", WIDE_FLOATS)
def test_nextafter_moves_by_exactly_one_float(dtype):
    start, towards = np.array([[1], [-2.5]], dtype), np.array([9, -9, 1], dtype)
    moved = tf.math.nextafter(tf.constant(start), towards)
    assert np.array_equal(tf.Session().run(moved), np.nextafter(start, towards))


def test_zeta_and_polygamma_are_infinite_at_their_poles():
    poles = [0.0, -1.0, -2.0]
    with tf.Session() as session:
        assert np.all(session.run(tf.zeta([[2.0], [2.5], [3.0]], poles)) == np.inf)
        assert np.all(session.run(tf.polygamma([[0.0], [1.0], [2.0]], poles)) == [[np.inf], [np.inf], [-np.inf]])
