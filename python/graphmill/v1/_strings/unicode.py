"""Strings as Unicode characters. `errors` is "replace", "ignore" or "strict"."""

from __future__ import annotations

from graphmill import v1 as tf
from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.scopes import name_scope
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import TensorLike
from graphmill.v1._strings.joining import as_rows, one_string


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
) -> Tensor:
    """Returns a string for each row of code points along the last axis."""
    with name_scope(name, "UnicodeEncode", [input]):
        codes, splits, rows = as_rows(input, tf.int32, "unicode_encode")
        strings = apply_tensor_op(
            "UnicodeEncode",
            codes,
            splits,
            output_encoding=output_encoding,
            errors=errors,
            replacement_char=replacement_char,
        )
        result: Tensor = tf.reshape(strings, rows)
        return result


@entry_point
def unicode_decode_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the code points of one string, and the byte at which each starts."""
    with name_scope(name, "UnicodeDecode", [input]):
        _, codes, starts = apply_op(
            "UnicodeDecodeWithOffsets",
            one_string(input, "unicode_decode"),
            input_encoding=input_encoding,
            errors=errors,
            replacement_char=replacement_char,
            replace_control_characters=replace_control_characters,
        )
        return codes, starts


@entry_point
def unicode_decode(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Returns the code points of one string."""
    codes: Tensor = unicode_decode_with_offsets(
        input, input_encoding, errors, replacement_char, replace_control_characters, name
    )[0]
    return codes


@entry_point
def unicode_split_with_offsets(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Returns the characters of one string, and the byte at which each starts."""
    with name_scope(name, "UnicodeSplit", [input]):
        string = one_string(input, "unicode_split")
        codes, starts = unicode_decode_with_offsets(string, input_encoding, errors, replacement_char)
        return unicode_encode(tf.expand_dims(codes, 1), input_encoding, errors, replacement_char), starts


@entry_point
def unicode_split(
    input: TensorLike,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    name: str | None = None,
) -> Tensor:
    """Returns the characters of one string."""
    characters: Tensor = unicode_split_with_offsets(input, input_encoding, errors, replacement_char, name)[0]
    return characters
