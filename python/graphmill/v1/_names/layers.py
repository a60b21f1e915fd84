"""The namespaces of layers, losses and metrics, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import publish_package_lazily

publish_package_lazily(
    "_layers",
    "layers",
    "python.layers",
    *(f"python.layers.{module}" for module in ("convolutional", "normalization", "utils")),
)
publish_package_lazily("_losses", "losses")
publish_package_lazily("_metrics", "metrics")
publish_package_lazily(
    "_slim",
    "contrib.framework",
    "contrib.framework.python.ops",
    "contrib.layers",
    "contrib.layers.python.layers",
    "contrib.losses",
    "contrib.slim",
    "contrib.slim.learning",
    "contrib.slim.python.slim",
    "contrib.training",
)
