"""The namespace of image functions, which is filled when it is first used."""

from __future__ import annotations

from graphmill.v1._exports import publish_package_lazily

publish_package_lazily("_image", "image")
