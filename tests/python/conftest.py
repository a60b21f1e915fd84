import pytest

import graphmill.v1 as tf

pytest.register_assert_rewrite("op_case", "op_gradients", "trap_cases")


@pytest.fixture(autouse=True)
def fresh_default_graph():
    tf.reset_default_graph()
