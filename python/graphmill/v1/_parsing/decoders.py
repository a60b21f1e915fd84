"""Strings as fields, as raw numbers, as whole tensors, and in base64 or compressed."""

from __future__ import annotations

from collections.abc import Sequence

from graphmill.v1._framework.apply import apply_op, apply_tensor_op
from graphmill.v1._framework.arguments import pick_alias
from graphmill.v1._framework.tensor import Tensor
from graphmill.v1._framework.tracebacks import entry_point
from graphmill.v1._framework.typing import DTypeLike, TensorLike


@entry_point
def decode_csv(
    records: TensorLike,
    record_defaults: Sequence[TensorLike],
    field_delim: str = ",",
    use_quote_delim: bool = True,
    name: str | None = None,
    na_value: str = "",
    select_cols: Sequence[int] | None = None,
) -> list[Tensor]:
    """Returns a tensor for each column. Its default gives its dtype, and an empty default makes it required."""
    if select_cols is not None:
        select_cols = list(select_cols)
        if select_cols != sorted({max(column, 0) for column in select_cols}) or len(select_cols) != len(
            record_defaults
        ):
            raise ValueError(
                f"select_cols must hold {len(record_defaults)} rising column numbers, one for each of record_defaults, "
                f"but is {select_cols}."
            )
    columns: list[Tensor] = apply_op(
        "DecodeCSV",
        records,
        record_defaults,
        field_delim=field_delim,
        use_quote_delim=use_quote_delim,
        na_value=na_value,
        select_cols=select_cols,
        name=name,
    )
    return columns


@entry_point
def decode_raw(
    input_bytes: TensorLike | None = None,
    out_type: DTypeLike = None,
    little_endian: bool = True,
    name: str | None = None,
    bytes: TensorLike | None = None,
) -> Tensor:
    """Reads the bytes of each string as numbers, along a new last axis."""
    strings = pick_alias("input_bytes", input_bytes, "bytes", bytes)
    if out_type is None:
        raise ValueError("decode_raw needs out_type, the dtype of the numbers that the bytes hold.")
    return apply_tensor_op("DecodeRaw", strings, out_type=out_type, little_endian=little_endian, name=name)


@entry_point
def encode_base64(input: TensorLike, pad: bool = False, name: str | None = None) -> Tensor:
    """Returns each string in web-safe base64, which has - and _ in place of + and /."""
    return apply_tensor_op("EncodeBase64", input, pad=pad, name=name)


@entry_point
def decode_base64(input: TensorLike, name: str | None = None) -> Tensor:
    """Undoes encode_base64, with or without padding."""
    return apply_tensor_op("DecodeBase64", input, name=name)


@entry_point
def decode_compressed(bytes: TensorLike, compression_type: str = "", name: str | None = None) -> Tensor:
    """Unpacks each string from "ZLIB" or "GZIP"."""
    return apply_tensor_op("DecodeCompressed", bytes, compression_type=compression_type, name=name)


@entry_point
def decode_json_example(json_examples: TensorLike, name: str | None = None) -> Tensor:
    """Turns Examples in protobuf's JSON into the binary form that parse_example takes."""
    return apply_tensor_op("DecodeJSONExample", json_examples, name=name)


@entry_point
def serialize_tensor(tensor: TensorLike, name: str | None = None) -> Tensor:
    """Returns a tensor as a serialized TensorProto."""
    return apply_tensor_op("SerializeTensor", tensor, name=name)


@entry_point
def parse_tensor(serialized: TensorLike, out_type: DTypeLike, name: str | None = None) -> Tensor:
    """Returns the tensor of a serialized TensorProto."""
    return apply_tensor_op("ParseTensor", serialized, out_type=out_type, name=name)
