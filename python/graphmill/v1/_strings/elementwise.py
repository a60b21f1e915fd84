"""Functions that map each string to another, or to a number."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill.v1._framework import dtypes
from graphmill.v1._framework.apply import apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@entry_point
def as_string(
    input: TensorLike,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Returns each number as printf writes it with %d or %f, or with %e if `scientific` and %g if `shortest`."""
    return apply_tensor_op(
        "AsString",
        input,
        precision=precision,
        scientific=scientific,
        shortest=shortest,
        width=width,
        fill=fill,
        name=name,
    )


@entry_point
def to_number(
    string_tensor: TensorLike | None = None,
    out_type: DTypeLike = dtypes.float32,
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """Reads each string as a number."""
    strings = pick_alias("input", input, "string_tensor", string_tensor)
    return apply_tensor_op("StringToNumber", strings, out_type=out_type, name=name)


@entry_point
def length(input: TensorLike, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Returns each string's length in units of "BYTE" or "UTF8_CHAR"."""
    return apply_tensor_op("StringLength", input, unit=unit, name=name)


@entry_point
def strip(input: TensorLike, name: str | None = None) -> Tensor:
    """Removes ASCII whitespace from both ends of each string."""
    return apply_tensor_op("StringStrip", input, name=name)


@entry_point
def lower(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """Makes ASCII letters small, or all letters if `encoding` is "utf-8"."""
    return apply_tensor_op("StringLower", input, encoding=encoding, name=name)


@entry_point
def upper(input: TensorLike, encoding: str = "", name: str | None = None) -> Tensor:
    """Makes ASCII letters capital, or all letters if `encoding` is "utf-8"."""
    return apply_tensor_op("StringUpper", input, encoding=encoding, name=name)


@entry_point
def regex_replace(
    input: TensorLike, pattern: TensorLike, rewrite: TensorLike, replace_global: bool = True, name: str | None = None
) -> Tensor:
    r"""Replaces every match of an RE2 pattern, or only the first. In `rewrite`, \1 stands for the first group."""
    if isinstance(pattern, (str, bytes)) and isinstance(rewrite, (str, bytes)):
        return apply_tensor_op(
            "StaticRegexReplace", input, pattern=pattern, rewrite=rewrite, replace_global=replace_global, name=name
        )
    return apply_tensor_op("RegexReplace", input, pattern, rewrite, replace_global=replace_global, name=name)


@entry_point
def regex_full_match(input: TensorLike, pattern: TensorLike, name: str | None = None) -> Tensor:
    """Returns whether an RE2 pattern matches the whole of each string."""
    if isinstance(pattern, (str, bytes)):
        return apply_tensor_op("StaticRegexFullMatch", input, pattern=pattern, name=name)
    return apply_tensor_op("RegexFullMatch", input, pattern, name=name)


@entry_point
def to_hash_bucket(
    string_tensor: TensorLike | None = None,
    num_buckets: int | None = None,
    name: str | None = None,
    input: TensorLike | None = None,
) -> Tensor:
    """Returns each string's MurmurHash modulo `num_buckets`."""
    strings = pick_alias("input", input, "string_tensor", string_tensor)
    return apply_tensor_op("StringToHashBucket", strings, num_buckets=num_buckets, name=name)


@entry_point
def to_hash_bucket_fast(input: TensorLike, num_buckets: int, name: str | None = None) -> Tensor:
    """Returns each string's FarmHash fingerprint modulo `num_buckets`."""
    return apply_tensor_op("StringToHashBucketFast", input, num_buckets=num_buckets, name=name)


@entry_point
def to_hash_bucket_strong(input: TensorLike, num_buckets: int, key: Sequence[int], name: str | None = None) -> Tensor:
    """Returns each string's SipHash, under a key of two integers, modulo `num_buckets`."""
    return apply_tensor_op("StringToHashBucketStrong", input, num_buckets=num_buckets, key=key, name=name)


@entry_point
def fingerprint(data: TensorLike, method: TensorLike = "farmhash64", name: str | None = None) -> Tensor:
    """Returns eight bytes that stand for each slice of `data` along its first axis."""
    return apply_tensor_op("Fingerprint", data, method, name=name)
