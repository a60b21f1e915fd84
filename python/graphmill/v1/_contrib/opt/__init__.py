"""tf.contrib.opt: more optimizers, and the bridge to SciPy's."""

from __future__ import annotations

from graphmill.v1._rnn.names import export_in

public = export_in("contrib.opt")
