"""The names of Examples and of the parsers, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_messages

# Each of these is both tf.NAME and tf.io.NAME.
_IN_BOTH_STYLES = {
    "decoders": "decode_base64 decode_compressed decode_csv decode_json_example decode_raw encode_base64 parse_tensor "
    "serialize_tensor",
    "examples": "parse_example parse_single_example parse_single_sequence_example",
    "features": "FixedLenFeature FixedLenSequenceFeature SparseFeature VarLenFeature",
}
_MESSAGES = {
    "example_pb2": "Example SequenceExample",
    "feature_pb2": "BytesList Feature FeatureList FeatureLists Features FloatList Int64List",
}

for _module, _names in _IN_BOTH_STYLES.items():
    for _name in _names.split():
        export_lazily(f"graphmill.v1._parsing.{_module}", _name, _name, f"io.{_name}")
export_lazily("graphmill.v1._parsing.examples", "parse_sequence_example", "io.parse_sequence_example")
for _module, _names in _MESSAGES.items():
    export_messages(f"core.example.{_module}", _names)
    export_messages("train", _names)
