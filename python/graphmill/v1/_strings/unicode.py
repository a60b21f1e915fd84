"""Strings as Unicode characters. `errors` is "replace", "ignore" or "strict"."""

from __future__ import annotations

from typing import Any

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._strings.joining import as_rows, rows_for_strings


@entry_point
def unicode_script(input: TensorLike, name: str | None = None) -> Tensor:
    """Returns ICU's number for the script of each code point, or -1."""
    return apply_tensor_op("UnicodeScript", input, name=name)


@entry_point
def unicode_transcode(
    input: TensorLike,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Converts each string from any encoding that ICU knows to UTF-8, UTF-16-BE or UTF-32-BE."""
    return apply_tensor_op(
        "UnicodeTranscode",
        input,
        input_encoding=input_encoding,
        output_encoding=output_encoding,
        errors=errors,
        replacement_char=replacement_char,
        replace_control_characters=replace_control_characters,
        name=name,
    )


@entry_point
def unicode_encode(
    input: TensorLike,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Returns a string for each row of code points along the last axis, which may be ragged."""
    attrs: dict[str, Any] = {"output_encoding": output_encoding, "errors": errors, "replacement_char": replacement_char}
    with name_scope(name, "UnicodeEncode", [input]):
        if not isinstance(input, tf.RaggedTensor):
            codes, splits, rows = as_rows(input, tf.int32, "unicode_encode")
            return tf.reshape(apply_tensor_op("UnicodeEncode", codes, splits, **attrs), rows)
        if input.values.shape.ndims != 1:
            return input.with_values(unicode_encode(input.values, **attrs))
        return apply_tensor_op("UnicodeEncode", input.values, tf.cast(input.row_splits, tf.int64), **attrs)


@entry_point
def unicode_decode_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Returns the code points of each string, and the byte at which each starts, along a new ragged axis."""
    starts = []

    def decode(strings: Tensor) -> Any:
        splits, codes, offsets = apply_op(
            "UnicodeDecodeWithOffsets",
            strings,
            input_encoding=input_encoding,
            errors=errors,
            replacement_char=replacement_char,
            replace_control_characters=replace_control_characters,
        )
        starts.append(offsets)
        return tf.RaggedTensor.from_row_splits(codes, splits, validate=False)

    with name_scope(name, "UnicodeDecode", [input]):
        codes = rows_for_strings(input, decode)
        return codes, codes.with_flat_values(starts[0]) if isinstance(codes, tf.RaggedTensor) else starts[0]


@entry_point
def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Any:
    """Returns the code points of each string, along a new ragged axis."""
    return unicode_decode_with_offsets(
        input, input_encoding, errors, replacement_char, replace_control_characters, name
    )[0]


@entry_point
def unicode_split_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> tuple[Any, Any]:
    """Returns the characters of each string, and the byte at which each starts."""
    with name_scope(name, "UnicodeSplit", [input]):
        codes, starts = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
        return unicode_encode(tf.expand_dims(codes, -1), input_encoding, errors, replacement_char), starts


@entry_point
def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Any:
    """Returns the characters of each string, along a new ragged axis."""
    return unicode_split_with_offsets(input, input_encoding, errors, replacement_char, name)[0]
