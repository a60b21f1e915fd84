"""tf.contrib.gan.eval: the scores of generated images, and grids of them."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.gan.eval")
