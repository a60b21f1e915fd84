"""The namespace of Keras, which is filled when it is first used, and the other paths that lead to it."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_value, namespace, publish_package_lazily

publish_package_lazily("_keras", "keras")
export_value(namespace("keras"), "python.keras", "contrib.keras")
export_lazily("graphmill.v1._keras.names", "VERSION", "keras.__version__")
