"""tf.contrib.legacy_seq2seq: sequence-to-sequence models over lists of steps."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.legacy_seq2seq")
