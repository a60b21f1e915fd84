"""The names of ragged tensors, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_listed_lazily

_NAMES = {
    "functions": "boolean_mask constant map_flat_values placeholder",
    "partitions": "row_splits_to_segment_ids segment_ids_to_row_splits",
    "rearranging": "stack",
    "value": "RaggedTensorValue constant_value",
}

for _module, _names in _NAMES.items():
    export_listed_lazily(f"graphmill.v1._ragged.{_module}", _names, "ragged")
export_lazily("graphmill.v1._ragged.functions", "ragged_range", "ragged.range")
export_lazily("graphmill.v1._ragged.tensor", "RaggedTensor", "RaggedTensor")
