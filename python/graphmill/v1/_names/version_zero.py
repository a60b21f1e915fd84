"""Names that TensorFlow 1.0 changed, each with the name that took its place."""

from __future__ import annotations

from graphmill.v1._exports import export_listed_lazily

_RECURRENT = "rnn=static_rnn bidirectional_rnn=static_bidirectional_rnn state_saving_rnn=static_state_saving_rnn"
_BATCHED = "matrix_band_part matrix_diag matrix_diag_part matrix_set_diag matrix_transpose"
_CELL_WRAPPERS = "EmbeddingWrapper InputProjectionWrapper OutputProjectionWrapper"

# The old namespace, the module that has the names now, and the names as `old=new`.
_RENAMED = [
    ("", "graphmill.v1", "complex_abs=abs list_diff=setdiff1d listdiff=setdiff1d select=where"),
    ("", "graphmill.v1", " ".join(f"batch_{name}={name}" for name in _BATCHED.split())),
    ("contrib.ctc", "graphmill.v1.nn", "ctc_beam_search_decoder ctc_greedy_decoder ctc_loss"),
    ("contrib.distributions", "graphmill.v1.distributions", "kl=kl_divergence"),
    ("image", "graphmill.v1.image", "per_image_whitening=per_image_standardization"),
    *((path, "graphmill.v1.nn", _RECURRENT) for path in ("nn", "python.ops.rnn")),
    *((path, "graphmill.v1.contrib.rnn", _CELL_WRAPPERS) for path in ("nn.rnn_cell", "python.ops.rnn_cell")),
    *(
        (path, "graphmill.v1._version_zero.functions", "linear _linear=linear")
        for path in ("nn.rnn_cell", "python.ops.rnn_cell")
    ),
]

for _path, _module, _entries in _RENAMED:
    export_listed_lazily(_module, _entries, _path)
