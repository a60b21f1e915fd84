"""The names of the string functions, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

# By module: each function is tf.strings.NAME, and has these older names too.
_IN_STRINGS: dict[str, dict[str, list[str]]] = {
    "elementwise": {
        "as_string": ["as_string", "dtypes.as_string"],
        "length": [],
        "lower": [],
        "regex_full_match": [],
        "regex_replace": ["regex_replace"],
        "strip": ["string_strip"],
        "to_hash_bucket": ["string_to_hash_bucket"],
        "to_hash_bucket_fast": ["string_to_hash_bucket_fast"],
        "to_hash_bucket_strong": ["string_to_hash_bucket_strong"],
        "to_number": ["string_to_number"],
        "upper": [],
    },
    "joining": {
        "bytes_split": [],
        "ngrams": [],
        "reduce_join": ["reduce_join"],
        "split": [],
        "substr": ["substr"],
        "unsorted_segment_join": [],
    },
    "unicode": {
        "unicode_decode": [],
        "unicode_decode_with_offsets": [],
        "unicode_encode": [],
        "unicode_script": [],
        "unicode_split": [],
        "unicode_split_with_offsets": [],
        "unicode_transcode": [],
    },
}

for _module, _functions in _IN_STRINGS.items():
    for _name, _older_names in _functions.items():
        export_lazily(f"graphmill.v1._strings.{_module}", _name, f"strings.{_name}", *_older_names)
export_lazily("graphmill.v1._strings.elementwise", "fingerprint", "fingerprint")
export_lazily("graphmill.v1._strings.joining", "string_join", "string_join", "strings.join")
export_lazily("graphmill.v1._strings.joining", "string_split", "string_split")
