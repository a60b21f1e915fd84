"""The names of the sparse ops and of CTC, which load when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily

# Each of these is both tf.sparse.NAME and tf.sparse_NAME.
_IN_BOTH_STYLES = {
    "arithmetic": ["add", "maximum", "minimum", "softmax"],
    "conversions": ["merge", "to_indicator"],
    "pieces": ["concat", "fill_empty_rows", "mask", "retain", "slice", "split"],
    "reductions": ["reduce_max", "reduce_max_sparse", "reduce_sum", "reduce_sum_sparse"],
    "shapes": ["reorder", "reset_shape", "reshape", "transpose"],
}
_OTHERS = {
    "arithmetic.sparse_tensor_dense_matmul": [
        "sparse_tensor_dense_matmul",
        "sparse.matmul",
        "sparse.sparse_dense_matmul",
    ],
    "arithmetic.sparse_matmul": ["sparse_matmul"],
    "conversions.dense_to_sparse": ["contrib.layers.dense_to_sparse", "contrib.slim.dense_to_sparse"],
    "conversions.sparse_eye": ["sparse.eye"],
    "conversions.sparse_tensor_to_dense": ["sparse_tensor_to_dense", "sparse.to_dense"],
    "crosses.sparse_cross": ["sparse.cross"],
    "crosses.sparse_cross_hashed": ["sparse.cross_hashed"],
    "ctc.collapse_repeated": ["nn.collapse_repeated"],
    "ctc.ctc_beam_search_decoder": ["nn.ctc_beam_search_decoder"],
    "ctc.ctc_beam_search_decoder_v2": ["nn.ctc_beam_search_decoder_v2"],
    "ctc.ctc_greedy_decoder": ["nn.ctc_greedy_decoder"],
    "ctc.ctc_loss": ["nn.ctc_loss"],
    "ctc.ctc_loss_v2": ["nn.ctc_loss_v2"],
    "ctc.ctc_unique_labels": ["nn.ctc_unique_labels"],
    "ctc.edit_distance": ["edit_distance"],
    "embedding.embedding_lookup_sparse": ["nn.embedding_lookup_sparse"],
    "embedding.safe_embedding_lookup_sparse": ["nn.safe_embedding_lookup_sparse"],
    "packing.deserialize_many_sparse": ["deserialize_many_sparse", "io.deserialize_many_sparse"],
    "packing.deserialize_sparse": ["python.ops.sparse_ops.deserialize_sparse"],
    "packing.serialize_many_sparse": ["serialize_many_sparse", "io.serialize_many_sparse"],
    "packing.serialize_sparse": ["serialize_sparse", "io.serialize_sparse"],
    "shapes.sparse_expand_dims": ["sparse.expand_dims"],
}

for _module, _names in _IN_BOTH_STYLES.items():
    for _name in _names:
        export_lazily(f"graphmill.v1._sparse.{_module}", f"sparse_{_name}", f"sparse_{_name}", f"sparse.{_name}")
for _source, _names in _OTHERS.items():
    _module, _name = _source.split(".")
    export_lazily(f"graphmill.v1._sparse.{_module}", _name, *_names)
