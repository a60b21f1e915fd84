"""Describes checkpoints, record files and event files."""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from graphmill import v1 as tf

_TABLE_MAGIC = bytes.fromhex("57fb808b247547db")  # A single-file checkpoint is a LevelDB table, which ends in this.
_MOST_EXAMPLES_READ = 1000


def dtype_name(number: int) -> str | None:
    """Returns the name of a DataType, or None for one that is not set or not known."""
    try:
        return str(tf.as_dtype(number).base_dtype.name)
    except TypeError:
        return None


def extents(shape: Any) -> list[int | None] | None:
    """Returns a TensorShapeProto as a list, with None for what is unknown."""
    return None if shape.unknown_rank else [None if dim.size < 0 else dim.size for dim in shape.dim]


def is_single_file_checkpoint(path: str) -> bool:
    """Returns whether a file is a checkpoint of the first format."""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - len(_TABLE_MAGIC), 0))
        return file.read() == _TABLE_MAGIC


def describe_checkpoint(prefix: str) -> dict[str, Any]:
    """Lists the tensors, from the index alone."""
    reader = tf.train.NewCheckpointReader(prefix)
    dtypes = reader.get_variable_to_dtype_map()
    shapes = sorted(reader.get_variable_to_shape_map().items())
    return {
        "kind": "checkpoint",
        "prefix": prefix,
        "elements": sum(math.prod(shape) for _, shape in shapes),
        "tensors": [{"name": name, "dtype": dtypes[name].name, "shape": list(shape)} for name, shape in shapes],
    }


def compression_of_records(path: str) -> str | None:
    """Returns "", "GZIP" or "ZLIB" if a file's first record is whole when read that way, and otherwise None."""
    for compression in ("", "GZIP", "ZLIB"):
        with contextlib.suppress(tf.errors.DataLossError, StopIteration):
            next(tf.io.tf_record_iterator(path, compression))
            return compression
    name = os.path.basename(path)
    return "" if "tfrecord" in name or "tfevents" in name else None


def _whole_records(path: str, compression: str, description: dict[str, Any]) -> Iterator[bytes]:
    """Counts them in the description, and notes there what ends them too early."""
    try:
        for record in tf.io.tf_record_iterator(path, compression):
            description["records"] += 1
            description["bytes"] += len(record)
            yield record
    except tf.errors.DataLossError as error:
        description["error"] = error.message


def _parsed(message_class: Any, record: bytes) -> Any:
    try:
        return message_class.FromString(record)
    except DecodeError:
        return message_class()


def describe_records(path: str, compression: str) -> dict[str, Any]:
    """Checks every record, and lists the features of Examples or the tags of events."""
    description: dict[str, Any] = {"kind": "records", "compression": compression or "none", "records": 0, "bytes": 0}
    first = next(_whole_records(path, compression, dict(description)), b"")
    records = _whole_records(path, compression, description)
    if _parsed(tf.Event, first).file_version or "tfevents" in os.path.basename(path):
        description.update(kind="events", **_describe_events(records))
    else:
        description.update(features=_describe_features(records))
    return description


def _describe_features(records: Iterator[bytes]) -> list[dict[str, Any]]:
    lengths: dict[tuple[str, str], list[int]] = {}
    for number, record in enumerate(records):
        # An Example reads as a SequenceExample that has only its context.
        example = _parsed(tf.train.SequenceExample, record if number < _MOST_EXAMPLES_READ else b"")
        for name, feature in example.context.feature.items():
            if kind := feature.WhichOneof("kind"):
                lengths.setdefault((name, kind.removesuffix("_list")), []).append(len(getattr(feature, kind).value))
        for name, steps in example.feature_lists.feature_list.items():
            if steps.feature and (kind := steps.feature[0].WhichOneof("kind")):
                lengths.setdefault((name, f"{kind.removesuffix('_list')} sequence"), []).append(len(steps.feature))
    return [
        {"name": name, "type": kind, "lengths": [min(seen), max(seen)]}
        for (name, kind), seen in sorted(lengths.items())
    ]


def _describe_events(records: Iterator[bytes]) -> dict[str, Any]:
    steps: dict[tuple[str, str], list[int]] = {}
    has_graph = False
    for record in records:
        event = _parsed(tf.Event, record)
        has_graph = has_graph or event.WhichOneof("what") in ("graph_def", "meta_graph_def")
        for value in event.summary.value:
            kind = value.metadata.plugin_data.plugin_name or value.WhichOneof("value") or "empty"
            named = {"simple_value": "scalar", "histo": "histogram"}.get(kind, kind)
            steps.setdefault((value.tag, named), []).append(event.step)
    tags = [
        {"tag": tag, "type": kind, "count": len(seen), "steps": [min(seen), max(seen)]}
        for (tag, kind), seen in sorted(steps.items())
    ]
    return {"has_graph": has_graph, "tags": tags}
