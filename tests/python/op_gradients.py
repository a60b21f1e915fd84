"""Checks gradients against finite differences along one random direction per input."""

import numpy as np

import graphmill.v1 as tf

STEP = 1e-6
RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-7
# The largest share of a slope that its estimate may be unsure of before the point counts as a kink or a jump.
SMOOTHNESS = 1e-3


def _random_like(array, random):
    real = random.standard_normal(np.shape(array))
    return np.asarray(real + 1j * random.standard_normal(np.shape(array)) if np.iscomplexobj(array) else real)


def _joined(arrays):
    return np.concatenate([np.ravel(array) for array in arrays])


def _numeric_slope(session, outputs, weights, feeds, source, direction):
    """Returns the slope of sum(weights * outputs) and a bound on its error, or None where it is not smooth."""
    point = feeds[source]
    if not np.all(abs(point) < 1 / STEP):
        return None
    far_left, left, middle, right, far_right = (
        _joined(session.run(outputs, {**feeds, source: point + steps * STEP * direction})) for steps in range(-2, 3)
    )
    slopes = (right - left) / (2 * STEP)
    kink = abs(right - 2 * middle + left) / STEP
    jump = abs((far_right - far_left) / (4 * STEP) - slopes)
    rounding = 8 * np.finfo(np.float64).eps * abs(middle) / STEP
    doubt = np.sum(abs(weights) * (kink + jump + rounding))
    scale = np.sum(abs(weights * slopes))
    if not (np.isfinite(doubt) and doubt <= SMOOTHNESS * (1 + scale)):
        return None
    return np.vdot(weights, slopes).real, doubt + RELATIVE_TOLERANCE * scale + ABSOLUTE_TOLERANCE


def check_gradients(session, outputs, sources, feeds, random, orders):
    """Checks `orders` derivatives of the outputs. Returns how many sources were at a point smooth enough to check."""
    outputs = [output for output in outputs if output.dtype.is_floating or output.dtype.is_complex]
    if not outputs:
        return 0
    weights = [_random_like(value, random) for value in session.run(outputs, feeds)]
    seeds = [tf.placeholder(output.dtype.base_dtype, weight.shape) for output, weight in zip(outputs, weights)]
    feeds = {**feeds, **dict(zip(seeds, weights))}
    gradients = [
        None if gradient is None else tf.convert_to_tensor(gradient)
        for gradient in tf.gradients(outputs, sources, grad_ys=seeds)
    ]
    checked = 0
    for index, (source, gradient) in enumerate(zip(sources, gradients)):
        point = feeds[source]
        analytic = np.zeros_like(point) if gradient is None else session.run(gradient, feeds)
        assert (analytic.dtype, analytic.shape) == (point.dtype, point.shape), f"gradient of input {index}"
        assert gradient is None or gradient.shape.is_compatible_with(point.shape)
        direction = _random_like(point, random)
        estimate = _numeric_slope(session, outputs, _joined(weights), feeds, source, direction)
        if estimate is not None:
            slope, tolerance = estimate
            assert abs(np.vdot(analytic, direction).real - slope) <= tolerance, (
                f"the gradient of {[output.name for output in outputs]} by input {index} is {gradient}: {analytic}"
            )
            checked += point.size > 0
    if orders > 1:
        present = [gradient for gradient in gradients if gradient is not None]
        check_gradients(session, present, sources + seeds, feeds, random, orders - 1)
    return checked
