"""Python imports this as it starts, in each process whose PYTHONPATH `graphmill.install()` has extended."""

import importlib
import os
import sys


def _run_hidden_sitecustomize() -> None:
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this_module = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this_module)


def _offer_tensorflow() -> None:
    try:
        from graphmill._import_hook import install_in_this_process
        from graphmill._old_python.start import start
        from graphmill._profiling.program import start_if_requested
    except ImportError:
        return  # The program has started a Python of another environment, which keeps its own TensorFlow.
    install_in_this_process()
    start_if_requested()
    start()


try:
    _run_hidden_sitecustomize()
finally:
    _offer_tensorflow()
