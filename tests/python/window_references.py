"""Convolution and pooling in NumPy, one tap at a time, with channels last."""

import numpy as np


def _per_axis(value, rank):
    return [value] * rank if np.isscalar(value) else list(value)


def _pads(extents, reaches, strides, padding):
    if padding == "VALID":
        return [(0, 0)] * len(extents)
    if padding != "SAME":
        return padding
    totals = [max((-(-n // s) - 1) * s + r - n, 0) for n, r, s in zip(extents, reaches, strides)]
    return [(total // 2, total - total // 2) for total in totals]


def taps(x, sizes, strides, padding, dilations=1, filler=0.0):
    """Yields each tap's place in the window, and the pixel under it in every window."""
    strides, dilations = _per_axis(strides, len(sizes)), _per_axis(dilations, len(sizes))
    reaches = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations)]
    pads = _pads(x.shape[1:-1], reaches, strides, padding)
    padded = np.pad(x.astype(np.float64), [(0, 0), *pads, (0, 0)], constant_values=filler)
    counts = [(n - r) // s + 1 for n, r, s in zip(padded.shape[1:-1], reaches, strides)]
    for tap in np.ndindex(*sizes):
        walks = [slice(t * d, t * d + c * s, s) for t, d, c, s in zip(tap, dilations, counts, strides)]
        yield tap, padded[(slice(None), *walks)]


def convolve(x, filters, strides=1, padding="SAME", dilations=1):
    groups = x.shape[-1] // filters.shape[-2]
    parts = [
        sum(pixels @ own[tap] for tap, pixels in taps(images, filters.shape[:-2], strides, padding, dilations))
        for images, own in zip(np.split(x, groups, -1), np.split(filters, groups, -1))
    ]
    return np.concatenate(parts, -1).astype(x.dtype)


def depthwise(x, filters, *arguments):
    return convolve(x, filters.reshape(*filters.shape[:-2], 1, -1), *arguments)


def input_gradient(dy, filters, shape, strides=1, padding="SAME", dilations=1):
    numbers = np.arange(np.prod(shape[:-1])).reshape(*shape[:-1], 1)
    sums = np.zeros((numbers.size + 1, shape[-1]))  # The last row gathers what falls on padding.
    for tap, pixels in taps(numbers, filters.shape[:-2], strides, padding, dilations, filler=-1):
        sums[pixels[..., 0].astype(int)] += dy.astype(np.float64) @ filters[tap].T
    return sums[:-1].reshape(shape).astype(dy.dtype)


def filter_gradient(x, dy, sizes, strides=1, padding="SAME", dilations=1):
    axes = list(range(x.ndim - 1))
    rows = [np.tensordot(pixels, dy, (axes, axes)) for _, pixels in taps(x, sizes, strides, padding, dilations)]
    return np.reshape(rows, (*sizes, x.shape[-1], dy.shape[-1])).astype(x.dtype)


def pool(combine, x, sizes, strides, padding, dilations=1):
    """`combine` is np.nanmax or np.nanmean."""
    return combine([pixels for _, pixels in taps(x, sizes, strides, padding, dilations, np.nan)], 0).astype(x.dtype)


def channels_first(function):
    """The same function, on and to images with their channels on axis 1."""
    return lambda x, *others: np.moveaxis(function(np.moveaxis(x, 1, -1), *others), -1, 1)
