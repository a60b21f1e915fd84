"""Runge-Kutta methods, with fixed and with adaptive steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from graphmill import v1 as tf
from graphmill.v1._rnn.names import export_in

_public = export_in("contrib.integrate")


class _Tableau(NamedTuple):
    """For each slope after the first, the weights of the earlier ones; and the weights of the step itself."""

    stages: Sequence[Sequence[float]]
    weights: Sequence[float]


_FIXED = {
    "midpoint": _Tableau([[1 / 2]], [0, 1]),
    "rk4": _Tableau([[1 / 2], [0, 1 / 2], [0, 0, 1]], [1 / 6, 1 / 3, 1 / 3, 1 / 6]),
}
_FIFTH_ORDER = [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84]
_DORMAND_PRINCE = _Tableau(
    [
        [1 / 5],
        [3 / 40, 9 / 40],
        [44 / 45, -56 / 15, 32 / 9],
        [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
        [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
        _FIFTH_ORDER,
    ],
    _FIFTH_ORDER,
)
_ERROR_WEIGHTS = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40]
_DEFAULT_OPTIONS = {"first_step": 1.0, "safety": 0.9, "ifactor": 10.0, "dfactor": 0.2, "max_num_steps": 1000}


def _along(weights: Sequence[float], slopes: Sequence[Any], dt: Any) -> Any:
    total = tf.add_n([weight * slope for weight, slope in zip(weights, slopes) if weight])
    return tf.cast(dt, total.dtype) * total


def _step(func: Any, tableau: _Tableau, y: Any, t: Any, dt: Any) -> tuple[Any, list[Any]]:
    slopes = [func(y, t)]
    for stage in tableau.stages:
        slopes.append(func(y + _along(stage, slopes, dt), t + sum(stage) * dt))
    return tf.ensure_shape(y + _along(tableau.weights, slopes, dt), y.shape), slopes


def _checked(y0: Any, t: Any) -> tuple[Any, Any]:
    y0, t = tf.convert_to_tensor(y0, name="y0"), tf.convert_to_tensor(t, preferred_dtype=tf.float64, name="t")
    if not (t.dtype.is_floating and (y0.dtype.is_floating or y0.dtype.is_complex)):
        raise TypeError(f"y0 and t must be floating point, but are {y0.dtype.name} and {t.dtype.name}.")
    with tf.control_dependencies([tf.Assert(tf.reduce_all(t[1:] > t[:-1]), ["t must be monotonic increasing"])]):
        return y0, tf.identity(t)


def _with_start(y0: Any, later: Any, t: Any) -> Any:
    return tf.ensure_shape(tf.concat([y0[None], later], 0), t.shape.concatenate(y0.shape))


@_public
def odeint_fixed(func: Any, y0: Any, t: Any, dt: Any = None, method: str = "rk4", name: str | None = None) -> Any:
    """Solves y' = func(y, t) at the times `t`, with steps of at most `dt`, by "rk4" or "midpoint"."""
    if method not in _FIXED:
        raise ValueError(f"method must be one of {list(_FIXED)}, not {method!r}.")

    def cross(y: Any, interval: Any) -> Any:
        start, gap, count = interval

        def advance(done: Any, y: Any) -> Any:
            return done + 1, _step(func, _FIXED[method], y, start + done * gap / count, gap / count)[0]

        return tf.while_loop(lambda done, _: done < count, advance, (tf.zeros_like(count), y))[1]

    with tf.name_scope(name, "odeint_fixed", [y0, t]):
        y0, t = _checked(y0, t)
        gaps = t[1:] - t[:-1]
        steps = gaps if dt is None else tf.zeros_like(gaps) + tf.cast(dt, t.dtype)
        with tf.control_dependencies([tf.assert_positive(steps, message="dt must be positive")]):
            counts = tf.ceil(gaps / steps)
        return _with_start(y0, tf.scan(cross, (t[:-1], gaps, counts), y0), t)


@_public
def odeint(
    func: Any,
    y0: Any,
    t: Any,
    rtol: Any = 1e-6,
    atol: Any = 1e-12,
    method: str | None = None,
    options: Any = None,
    name: str | None = None,
) -> Any:
    """Solves y' = func(y, t) at the times `t` by Dormand and Prince's method, with steps that keep the error small."""
    if method not in (None, "dopri5"):
        raise ValueError(f"The only method is 'dopri5', not {method!r}.")
    if set(options or ()) - set(_DEFAULT_OPTIONS):
        raise TypeError(f"options may hold {list(_DEFAULT_OPTIONS)}, but holds {list(options)}.")
    settings = {**_DEFAULT_OPTIONS, **(options or {})}

    def cross(before: Any, interval: Any) -> Any:
        start, end = interval

        def attempt(now: Any, y: Any, dt: Any, count: Any) -> Any:
            with tf.control_dependencies([tf.Assert(count < settings["max_num_steps"], ["max_num_steps exceeded"])]):
                later = tf.minimum(now + dt, end)
            proposal, slopes = _step(func, _DORMAND_PRINCE, y, now, later - now)
            size = tf.maximum(tf.abs(y), tf.abs(proposal))
            errors = tf.abs(_along(_ERROR_WEIGHTS, slopes, later - now)) / (atol + rtol * size)
            ratio = tf.stop_gradient(tf.cast(tf.sqrt(tf.reduce_mean(tf.square(errors))), dt.dtype))
            growth = tf.clip_by_value(settings["safety"] * ratio**-0.2, settings["dfactor"], settings["ifactor"])
            fits = ratio <= 1
            next_dt = tf.stop_gradient((later - now) * growth)
            return tf.where(fits, later, now), tf.where_v2(fits, proposal, y), next_dt, count + 1

        return tuple(tf.while_loop(lambda now, *_: now < end, attempt, (start, *before, 0))[1:3])

    with tf.name_scope(name, "odeint", [y0, t]):
        y0, t = _checked(y0, t)
        later, _ = tf.scan(cross, (t[:-1], t[1:]), (y0, tf.cast(settings["first_step"], t.dtype)))
        return _with_start(y0, later, t)
