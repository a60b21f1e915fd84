"""The namespace of tf.logging, which is filled when it is first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, publish_package_lazily

publish_package_lazily("_logging", "logging")
export_lazily("graphmill.v1._logging.logs", "get_logger", "get_logger")
