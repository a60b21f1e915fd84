"""The namespaces of image files and of audio, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import alias_namespace, publish_package_lazily

publish_package_lazily("_media", "image", "io", "audio", "python.ops.gen_audio_ops")
alias_namespace("contrib.framework.python.ops.audio_ops", "python.ops.gen_audio_ops")
alias_namespace("python.ops.gen_image_ops", "image")
