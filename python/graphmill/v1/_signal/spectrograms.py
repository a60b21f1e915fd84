"""Short-time Fourier transforms, and the mel scale. A `window_fn(length, dtype=...)` returns a window."""

from __future__ import annotations

import math
from typing import Any, Callable

from graphmill import v1 as tf
from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.constants import constant_value
from graphmill.v1._framework.conversion import convert_to_tensor
from graphmill.v1._framework.extents import extent_of, fit_last_axis
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike
from graphmill.v1._signal.fourier import dct, irfft, rfft
from graphmill.v1._signal.frames import frame, hann_window, overlap_and_add, positive_extent

_WindowFunction = Callable[..., Tensor]


def _transform_length(fft_length: TensorLike | None, frame_length: Any) -> Any:
    """By default it is the least power of two that holds a frame."""
    if fft_length is not None:
        return positive_extent(fft_length, "fft_length")
    if isinstance(frame_length, int):
        return 1 << (frame_length - 1).bit_length()
    powers = tf.constant([1 << bit for bit in range(31)])
    return powers[tf.reduce_sum(tf.cast(powers < frame_length, dtypes.int32))]


@entry_point
def stft(
    signals: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike | None = None,
    window_fn: _WindowFunction | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """Turns float32 [..., samples] into complex64 [..., frames, fft_length // 2 + 1]."""
    with name_scope(name, "stft", [signals, frame_length, frame_step]):
        length = positive_extent(frame_length, "frame_length")
        frames = frame(convert_to_tensor(signals, name="signals"), length, frame_step, pad_end)
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return rfft(frames, [_transform_length(fft_length, length)])


@entry_point
def inverse_stft(
    stfts: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike | None = None,
    window_fn: _WindowFunction | None = hann_window,
    name: str | None = None,
) -> Tensor:
    """Turns spectra back into a signal. With a window from `inverse_stft_window_fn`, that undoes `stft`."""
    with name_scope(name, "inverse_stft", [stfts]):
        spectra = convert_to_tensor(stfts, name="stfts")
        spectra.shape.with_rank_at_least(2)
        length = positive_extent(frame_length, "frame_length")
        frames = fit_last_axis(irfft(spectra, [_transform_length(fft_length, length)]), length)
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return overlap_and_add(frames, frame_step)


@entry_point
def inverse_stft_window_fn(
    frame_step: TensorLike, forward_window_fn: _WindowFunction = hann_window, name: str | None = None
) -> _WindowFunction:
    """Returns the `window_fn` with which `inverse_stft` undoes an `stft` that used `forward_window_fn`."""

    def window_fn(frame_length: TensorLike, dtype: DTypeLike) -> Tensor:
        with name_scope(name, "inverse_stft_window_fn", [frame_step, frame_length]):
            length, step = positive_extent(frame_length, "frame_length"), positive_extent(frame_step, "frame_step")
            forward = forward_window_fn(length, dtype=dtype)
            phases = tf.range(length) % step
            window: Tensor = forward / tf.gather(tf.unsorted_segment_sum(tf.square(forward), phases, step), phases)
            return window

    return window_fn


def _mel(hertz: Any) -> Any:
    return 1127 * tf.log1p(hertz / 700)


@entry_point
def linear_to_mel_weight_matrix(
    num_mel_bins: TensorLike = 20,
    num_spectrogram_bins: TensorLike = 129,
    sample_rate: TensorLike = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: DTypeLike = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Returns [num_spectrogram_bins, num_mel_bins]: overlapping triangles, evenly spaced on HTK's mel scale."""
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"dtype must be a float, but is {dtypes.as_dtype(dtype).name}.")
    with name_scope(name, "linear_to_mel_weight_matrix", [sample_rate]) as scope:
        rate, lowest, highest = (
            tf.cast(convert_to_tensor(hertz, preferred_dtype=dtypes.float64), dtypes.float64)
            for hertz in (sample_rate, lower_edge_hertz, upper_edge_hertz)
        )
        known_rate = constant_value(rate)
        if not 0 <= lower_edge_hertz < upper_edge_hertz <= (math.inf if known_rate is None else known_rate / 2):
            raise ValueError(
                "The band must satisfy 0 <= lower_edge_hertz < upper_edge_hertz <= sample_rate / 2, but those three "
                f"arguments are {lower_edge_hertz}, {upper_edge_hertz} and {sample_rate}."
            )
        bin_count = positive_extent(num_spectrogram_bins, "num_spectrogram_bins")
        bins = _mel(tf.linspace(rate * 0, rate / 2, bin_count))[:, None]
        edges = tf.linspace(_mel(lowest), _mel(highest), positive_extent(num_mel_bins, "num_mel_bins") + 2)
        rising = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2])
        falling = (edges[2:] - bins) / (edges[2:] - edges[1:-1])
        weights = tf.maximum(tf.minimum(rising, falling), 0)
        return apply_tensor_op("Identity", tf.cast(weights, dtype), name=scope)


@entry_point
def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: TensorLike, name: str | None = None) -> Tensor:
    """Returns all mel-frequency cepstral coefficients of the last axis, scaled as HTK does."""
    with name_scope(name, "mfccs_from_log_mel_spectrograms", [log_mel_spectrograms]):
        x = convert_to_tensor(log_mel_spectrograms, dtypes.float32)
        coefficients: Tensor = dct(x) * tf.rsqrt(2 * tf.cast(extent_of(x, -1), dtypes.float32))
        return coefficients
