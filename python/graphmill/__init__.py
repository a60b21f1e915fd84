"""graphmill runs TensorFlow 1.x programs unchanged. The API itself is `graphmill.v1`."""

from graphmill._import_hook import install

__all__ = ["__version__", "install"]
__version__ = "0.1.0"
