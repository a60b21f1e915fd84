"""WAV files, spectrograms and MFCCs."""

from __future__ import annotations

from typing import Any

from graphmill.v1._exports import export
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.typing import TensorLike

_OPS = "python.ops.gen_audio_ops"


@export("audio.decode_wav", f"{_OPS}.decode_wav")
def decode_wav(
    contents: TensorLike, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> Any:
    """Returns `(audio, sample_rate)`, where `audio` is [samples, channels] of floats from -1 to 1.

    To reach the desired counts it is cut, or filled up with silence and with copies of the last channel.
    """
    return apply_op(
        "DecodeWav", contents, desired_channels=desired_channels, desired_samples=desired_samples, name=name
    )


@export("audio.encode_wav", f"{_OPS}.encode_wav")
def encode_wav(audio: TensorLike, sample_rate: TensorLike, name: str | None = None) -> Tensor:
    """Returns the bytes of a 16-bit WAV file, for [samples, channels] of floats that are clipped at -1 and 1."""
    return apply_tensor_op("EncodeWav", audio, sample_rate, name=name)


@export(f"{_OPS}.audio_spectrogram")
def audio_spectrogram(
    input: TensorLike, window_size: int, stride: int, magnitude_squared: bool = False, name: str | None = None
) -> Tensor:
    """Returns [channels, windows, frequencies] for [samples, channels]. Hann windows are padded to a power of 2."""
    return apply_tensor_op(
        "AudioSpectrogram",
        input,
        window_size=window_size,
        stride=stride,
        magnitude_squared=magnitude_squared,
        name=name,
    )


@export(f"{_OPS}.mfcc")
def mfcc(
    spectrogram: TensorLike,
    sample_rate: TensorLike,
    upper_frequency_limit: float = 4000,
    lower_frequency_limit: float = 20,
    filterbank_channel_count: int = 40,
    dct_coefficient_count: int = 13,
    name: str | None = None,
) -> Tensor:
    """Returns the mel-frequency cepstral coefficients of each window of a spectrogram of squared magnitudes."""
    return apply_tensor_op(
        "Mfcc",
        spectrogram,
        sample_rate,
        upper_frequency_limit=upper_frequency_limit,
        lower_frequency_limit=lower_frequency_limit,
        filterbank_channel_count=filterbank_channel_count,
        dct_coefficient_count=dct_coefficient_count,
        name=name,
    )
