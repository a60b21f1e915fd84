"""These tests need a GPU, real or simulated: see `make gpu-check` and `make simulated-gpu-test`."""

import pytest

import graphmill.v1 as tf
from graphmill import _core

pytest.register_assert_rewrite("gpu_sessions")


def pytest_markeval_namespace():
    return {"_core": _core}


@pytest.fixture(autouse=True)
def fresh_default_graph():
    assert tf.test.is_gpu_available(), "Set GRAPHMILL_DEVICE=gpu."
    tf.reset_default_graph()
