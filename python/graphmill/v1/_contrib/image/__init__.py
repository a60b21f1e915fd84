"""tf.contrib.image: projective transforms and warps."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.image")
