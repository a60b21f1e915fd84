"""The parts of tf.contrib.graph_editor that read a graph or add to it. A graph's nodes cannot be rewired."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.graph_editor")
