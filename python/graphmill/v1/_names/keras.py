"""The namespace of Keras, which is filled when it is first used, and the other paths that lead to it."""

from __future__ import annotations

from graphmill.v1._exports import export_lazily, export_value, namespace, publish_package_lazily

publish_package_lazily("_keras", "keras")
export_value(namespace("keras"), "python.keras", "contrib.keras")
export_lazily("graphmill.v1._keras.names", "VERSION", "keras.__version__")
for _name, _alias in (("export_saved_model", "save_keras_model"), ("load_from_saved_model", "load_keras_model")):
    export_lazily("graphmill.v1._keras.saving.saved_models", _name, f"contrib.saved_model.{_alias}")
