"""The namespaces of tf.data, which are filled when they are first used."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, publish_package_lazily

publish_package_lazily("_data", "data", "data.experimental", "contrib.data", "python.data.util.nest")
export_lazily("graphmill.v1._data.specs", "TensorSpec", "TensorSpec")
export_lazily("graphmill.v1._data.specs", "SparseTensorSpec", "SparseTensorSpec")
