"""The namespaces of recurrent networks, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, publish_package_lazily

_CONTRIB_MODULES = ["core_rnn_cell", "core_rnn_cell_impl", "gru_ops", "lstm_ops", "rnn", "rnn_cell"]

publish_package_lazily(
    "_rnn",
    "nn",
    "nn.rnn_cell",
    "python.ops.rnn",
    "python.ops.rnn_cell",
    "python.ops.rnn_cell_impl",
    "contrib.cudnn_rnn",
    "contrib.rnn",
    "contrib.rnn.rnn_cell",
    *(f"contrib.rnn.python.ops.{module}" for module in _CONTRIB_MODULES),
)

# Users' own cells import these private names.
export_lazily("graphmill.v1._rnn.cell", "zero_state_tensors", "python.ops.rnn_cell_impl._zero_state_tensors")
export_lazily("graphmill.v1._rnn.cell", "LayerRNNCell", "python.ops.rnn_cell_impl._LayerRNNCell")
export_lazily("graphmill.v1._rnn.steps", "transpose_batch_time", "python.ops.rnn._transpose_batch_time")
export_lazily(
    "graphmill.v1._rnn.cell",
    "linear",
    "python.ops.rnn_cell_impl._linear",
    "contrib.rnn.core_rnn_cell._linear",
    "contrib.rnn.python.ops.core_rnn_cell._linear",
    "contrib.rnn.python.ops.core_rnn_cell_impl._linear",
)
