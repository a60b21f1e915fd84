"""graphmill runs TensorFlow 1.x programs unchanged. The API itself is `graphmill.v1`."""

from graphmill._import_hook import install
from graphmill._warnings import TrapWarning

TYPE_CHECKING = False  # The command starts sooner without `typing`.
if TYPE_CHECKING:
    from graphmill._numpy_function import numpy_function
    from graphmill.v1._mistakes.gradients import why_no_gradient
del TYPE_CHECKING

__all__ = ["TrapWarning", "__version__", "install", "numpy_function", "why_no_gradient"]
__version__ = "0.1.0"

_LAZY = {"numpy_function": "graphmill._numpy_function", "why_no_gradient": "graphmill.v1._mistakes.gradients"}


def __getattr__(name: str) -> object:
    """Loads the engine and NumPy only when they are needed: every child of `graphmill run` imports this module."""
    if name not in _LAZY:
        raise AttributeError(f"module 'graphmill' has no attribute '{name}'")
    from importlib import import_module

    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
