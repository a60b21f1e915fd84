"""The namespaces of layers, losses and metrics, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import publish_package_lazily

publish_package_lazily("_layers", "layers", "python.layers")
