"""Fourier and cosine transforms along the last axes. Any length takes O(n log n) steps."""

from __future__ import annotations

import math
from typing import Callable

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import as_extent, at_least_zero, extent_of, fit_last_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike


def _complex_transform(op_type: str, summary: str) -> Callable[..., Tensor]:
    def transform(input: TensorLike, name: str | None = None) -> Tensor:
        return apply_tensor_op(op_type, input, name=name)

    transform.__name__ = transform.__qualname__ = op_type.lower()
    transform.__doc__ = f"Returns the {summary} of a complex tensor."
    return entry_point(transform)


def _real_transform(op_type: str, rank: int) -> Callable[..., Tensor]:
    is_inverse = op_type.startswith("I")

    def transform(input_tensor: TensorLike, fft_length: TensorLike | None = None, name: str | None = None) -> Tensor:
        with name_scope(name, op_type.lower(), [input_tensor, fft_length]) as scope:
            x = convert_to_tensor(input_tensor, dtypes.complex64 if is_inverse else dtypes.float32)
            x.shape.with_rank_at_least(rank)
            if fft_length is None:
                fft_length = [extent_of(x, axis) for axis in range(-rank, 0)]
                if is_inverse:
                    fft_length[-1] = at_least_zero(2 * (fft_length[-1] - 1))
            return apply_tensor_op(op_type, x, fft_length, name=scope)

    direction = "float32 signal of a half spectrum" if is_inverse else "first half of a float32 signal's spectrum"
    transform.__name__ = transform.__qualname__ = op_type.lower()
    transform.__doc__ = f"Returns the {direction}, in {rank}-D. The input is cut or padded to suit `fft_length`."
    return entry_point(transform)


fft = _complex_transform("FFT", "Fourier transform along the last axis")
fft2d = _complex_transform("FFT2D", "Fourier transform along the last two axes")
fft3d = _complex_transform("FFT3D", "Fourier transform along the last three axes")
ifft = _complex_transform("IFFT", "inverse Fourier transform along the last axis")
ifft2d = _complex_transform("IFFT2D", "inverse Fourier transform along the last two axes")
ifft3d = _complex_transform("IFFT3D", "inverse Fourier transform along the last three axes")
rfft = _real_transform("RFFT", 1)
rfft2d = _real_transform("RFFT2D", 2)
rfft3d = _real_transform("RFFT3D", 3)
irfft = _real_transform("IRFFT", 1)
irfft2d = _real_transform("IRFFT2D", 2)
irfft3d = _real_transform("IRFFT3D", 3)


def _roll_by_halves(x: TensorLike, axes: TensorLike | None, direction: int) -> Tensor:
    x = convert_to_tensor(x, name="x")
    listed = tf.range(tf.rank(x)) if axes is None else tf.reshape(axes, [-1])
    rolled: Tensor = tf.roll(x, direction * (tf.gather(tf.shape(x), listed % tf.rank(x)) // 2), listed)
    return rolled


@entry_point
def fftshift(x: TensorLike, axes: TensorLike | None = None, name: str | None = None) -> Tensor:
    """Moves the zero frequency to the middle of these axes, or of all."""
    with name_scope(name, "fftshift", [x]):
        return _roll_by_halves(x, axes, 1)


@entry_point
def ifftshift(x: TensorLike, axes: TensorLike | None = None, name: str | None = None) -> Tensor:
    """Undoes `fftshift`."""
    with name_scope(name, "ifftshift", [x]):
        return _roll_by_halves(x, axes, -1)


def _check_cosine_arguments(type: int, axis: int, norm: str | None) -> None:
    if axis != -1:
        raise NotImplementedError(f"A cosine transform works along the last axis only, but axis is {axis}.")
    if type not in (1, 2, 3):
        raise ValueError(f"type must be 1, 2 or 3, but is {type!r}.")
    if norm not in (None, "ortho") or (type == 1 and norm is not None):
        raise ValueError(f"norm must be None, or for types 2 and 3 'ortho', but is {norm!r}.")


@entry_point
def dct(
    input: TensorLike,
    type: int = 2,
    n: TensorLike | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Returns SciPy's discrete cosine transform of a float32 tensor's last axis, which is cut or padded to `n`."""
    _check_cosine_arguments(type, axis, norm)
    with name_scope(name, "dct", [input]):
        x = convert_to_tensor(input, dtypes.float32, name="input")
        x = x if n is None else fit_last_axis(x, as_extent(n, "n"))
        length = extent_of(x, -1)
        if isinstance(length, int) and length < (2 if type == 1 else 1):
            raise ValueError(f"A cosine transform of type {type} cannot take a length of {length}.")
        if type == 1:
            result: Tensor = tf.real(rfft(tf.concat([x, x[..., -2:0:-1]], -1)))
            return result
        bins, count = tf.cast(tf.range(length), dtypes.float32), tf.cast(length, dtypes.float32)
        # The signal and its mirror image are symmetric about a point half a sample before the first.
        turns = tf.exp(tf.complex(0.0, bins * (math.pi / 2) / count))
        weights = 1.0 if norm is None else tf.rsqrt(2 * count * (1 + tf.cast(bins < 1, dtypes.float32)))
        if type == 2:
            result = 2 * weights * tf.real(rfft(x, [2 * length])[..., :length] / turns)
        else:
            scale = 2 * count * (1.0 if norm is None else weights * (1 + tf.cast(bins < 1, dtypes.float32)))
            spectrum = fit_last_axis(tf.complex(x * scale, 0.0) * turns, length + 1)
            result = irfft(spectrum, [2 * length])[..., :length]
        return result


@entry_point
def idct(
    input: TensorLike,
    type: int = 2,
    n: TensorLike | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Undoes `dct` of this type. Without `norm="ortho"`, the result is not scaled back down."""
    _check_cosine_arguments(type, axis, norm)
    return dct(input, {1: 1, 2: 3, 3: 2}[type], n, axis, norm, name)
