import pytest

import graphmill.v1 as tf


@pytest.fixture(params=["reference", "resource"])
def both_kinds(request):
    """Runs a test with each kind of variable."""
    with tf.variable_scope(tf.get_variable_scope(), use_resource=request.param == "resource"):
        yield
