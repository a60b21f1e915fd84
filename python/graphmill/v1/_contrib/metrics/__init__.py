"""tf.contrib.metrics, which slim offers too. Most of these take the predictions before the labels."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.metrics")
