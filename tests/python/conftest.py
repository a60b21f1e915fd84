import pytest

import graphmill.v1 as tf
from graphmill import _core

pytest.register_assert_rewrite("op_case", "op_gradients", "trap_cases")


@pytest.fixture(autouse=True)
def fresh_default_graph():
    tf.reset_default_graph()


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    _core.use_instruction_set(request.param)
    yield
    _core.use_instruction_set("")
