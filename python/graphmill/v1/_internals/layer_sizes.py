"""The arithmetic with which a program's own layers find their shapes."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._layers.arguments import as_sizes


def normalize_tuple(value: Any, n: int, name: str) -> tuple[int, ...]:
    """Returns `n` integers, from as many or from one that stands for all."""
    return as_sizes(value, n, name)


def convert_data_format(data_format: str, ndim: int) -> str:
    """Returns the format that ops take, such as "NHWC", for "channels_last" or "channels_first"."""
    if data_format not in ("channels_first", "channels_last") or ndim not in (3, 4, 5):
        raise ValueError(f"There is no format for {data_format!r} with {ndim} dimensions.")
    space = "DHW"[5 - ndim :]
    return f"N{space}C" if data_format == "channels_last" else f"NC{space}"


def _growth(padding: str, window: int) -> int:
    """Returns how much longer than its input a convolution's output is, at a stride of 1."""
    growths = {"same": 0, "valid": 1 - window, "full": window - 1}
    if padding not in growths:
        raise ValueError(f"padding must be one of {list(growths)}, not {padding!r}.")
    return growths[padding]


def conv_output_length(input_length: Any, filter_size: int, padding: str, stride: int, dilation: int = 1) -> Any:
    """Returns the length of a convolution's output, or None if that of its input is not known."""
    if input_length is None:
        return None
    return (input_length + _growth(padding, (filter_size - 1) * dilation + 1) + stride - 1) // stride


def deconv_output_length(input_length: Any, filter_size: int, padding: str, stride: int) -> Any:
    """Returns the length of a transposed convolution's output, or None if that of its input is not known."""
    if input_length is None:
        return None
    shortest = (input_length - 1) * stride + 1 - _growth(padding, filter_size)
    if padding == "full":
        return shortest
    return input_length * stride + (max(filter_size - stride, 0) if padding == "valid" else 0)


def _one_of(value: str, choices: tuple[str, ...], what: str) -> str:
    if value.lower() not in choices:
        raise ValueError(f"{what} must be one of {list(choices)}, not {value!r}.")
    return value.lower()


def normalize_data_format(value: str | None) -> str:
    """Returns "channels_first" or "channels_last". None stands for the setting of Keras."""
    return _one_of(value or tf.keras.backend.image_data_format(), ("channels_first", "channels_last"), "data_format")


def normalize_padding(value: str) -> str:
    """Returns a layer's padding in lower case."""
    return _one_of(value, ("valid", "same", "causal"), "padding")
