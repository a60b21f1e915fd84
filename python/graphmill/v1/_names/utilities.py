"""The namespaces of helpers for libraries, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import publish_package_lazily

publish_package_lazily(
    "_util", "contrib.framework", "contrib.framework.nest", "python.util.deprecation", "python.util.nest"
)
