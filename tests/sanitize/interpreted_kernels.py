"""A pytest plugin. Sanitizers cannot see into generated machine code, so pytest's own process does without it."""

from graphmill import _core


def pytest_configure():
    _core.allow_generated_code(False)
