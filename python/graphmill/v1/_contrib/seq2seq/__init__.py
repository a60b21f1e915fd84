"""tf.contrib.seq2seq: decoders, their helpers, and attention."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.seq2seq")
