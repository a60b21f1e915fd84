import logging
import pathlib

import pytest
from google.protobuf import descriptor_pool

import graphmill.v1 as tf


def test_bytes_and_text():
    assert tf.compat.as_bytes("é") == tf.compat.as_bytes(bytearray(b"\xc3\xa9")) == b"\xc3\xa9"
    assert tf.compat.as_text(b"\xe9", "latin-1") == tf.compat.as_str("é") == "é"
    assert [tf.compat.as_str_any(value) for value in (b"a", 1)] == ["a", "1"]
    assert tf.compat.path_to_str(pathlib.Path("a/b")) == "a/b"
    for convert in (tf.compat.as_bytes, tf.compat.as_text):
        with pytest.raises(TypeError, match="bytes or text, but got 3"):
            convert(3)


def test_disable_v2_behavior_restores_reference_variables():
    tf.enable_resource_variables()
    tf.disable_v2_behavior()
    assert not tf.resource_variables_enabled()
    assert not tf.executing_eagerly()


def test_log_calls_are_counted_by_line_and_name_the_callers_file(caplog):
    with caplog.at_level(logging.INFO, "tensorflow"):
        for step in range(5):
            tf.logging.log_every_n(tf.logging.INFO, "every %d", 2, step)
            tf.logging.log_first_n(tf.logging.INFO, "first %d", 1, step)
            tf.logging.log_if(tf.logging.INFO, "if %d", step == 3, step)
        tf.logging.debug("too quiet")
        tf.logging.fatal("the end")
    assert caplog.messages == ["every 0", "first 0", "every 2", "if 3", "every 4", "the end"]
    assert {record.pathname for record in caplog.records} == {__file__}


def test_protocol_buffers_stay_out_of_the_default_pool():
    with pytest.raises(KeyError):
        descriptor_pool.Default().FindMessageTypeByName(tf.GraphDef.DESCRIPTOR.full_name)


def test_a_tensor_proto_with_too_many_values_is_refused():
    proto = tf.make_tensor_proto([True, False])
    proto.bool_val.append(True)
    with pytest.raises(ValueError, match=r"3 values, but its shape \[2\]"):
        tf.make_ndarray(proto)


def test_graphs_can_be_compared_without_a_savers_random_names():
    def graph_def(digit):
        with tf.Graph().as_default() as graph:
            tf.constant(f"_temp_{digit * 32}/part", name="suffix")
        return graph.as_graph_def()

    tf.test.assert_equal_graph_def(graph_def("0"), graph_def("1"), checkpoint_v2=True)
    with pytest.raises(AssertionError, match="Node 'suffix' has attribute 'value'"):
        tf.test.assert_equal_graph_def(graph_def("0"), graph_def("1"))
