"""The names of the signal functions, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

# A module, its functions, and what may come before their names besides "signal.".
_FUNCTIONS = [
    ("fourier", "fft fft2d fft3d ifft ifft2d ifft3d", ["", "batch_", "spectral."]),
    ("fourier", "rfft rfft2d rfft3d irfft irfft2d irfft3d dct idct", ["spectral."]),
    ("fourier", "fftshift ifftshift", []),
    ("frames", "frame hamming_window hann_window overlap_and_add", ["contrib.signal."]),
    ("spectrograms", "stft inverse_stft inverse_stft_window_fn", ["contrib.signal."]),
    ("spectrograms", "linear_to_mel_weight_matrix mfccs_from_log_mel_spectrograms", ["contrib.signal."]),
]

for _module, _names, _prefixes in _FUNCTIONS:
    for _name in _names.split():
        export_lazily(f"graphmill.v1._signal.{_module}", _name, *(prefix + _name for prefix in ["signal.", *_prefixes]))
