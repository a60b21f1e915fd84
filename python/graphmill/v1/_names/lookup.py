"""The namespaces of lookup tables, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import publish_package_lazily

publish_package_lazily("_lookup", "lookup", "lookup.experimental", "contrib.lookup", "python.ops.lookup_ops")
