"""Failed imports, exported contexts, and the command lines of the tools for graph files."""

import subprocess
import sys

import numpy as np
import pytest

import graphmill.v1 as tf


def branch_in_loop(x):
    return tf.while_loop(lambda h: h < 9, lambda h: tf.cond(h < 3, lambda: h * x, lambda: h + x), [x], name="loop")


def test_a_failed_import_adds_nothing():
    with tf.Graph().as_default() as source:
        tf.negative(branch_in_loop(tf.placeholder(tf.float32, [], name="x")), name="y")
    damaged = source.as_graph_def()
    damaged.node[-1].attr["T"].type = tf.int32.as_datatype_enum
    two = tf.constant(2.0)
    with pytest.raises(ValueError, match="'y'"):
        tf.import_graph_def(damaged, {"x": two}, name="")
    assert two.graph.get_operations() == [two.op]
    assert two.consumers() == []
    (y,) = tf.import_graph_def(source.as_graph_def(), {"x": two}, ["y:0"], name="")
    assert y.name == "y:0"
    assert tf.Session().run([y, *tf.gradients(y, two)]) == [-10, -7]


def test_a_meta_graph_describes_each_loop_and_branch_once():
    branch_in_loop(tf.placeholder(tf.float32, []))
    copy = tf.Graph()
    exported = tf.train.export_meta_graph()
    tf.train.import_meta_graph(exported, graph=copy)
    assert tf.train.export_meta_graph(graph=copy).collection_def == exported.collection_def
    (context,) = copy.get_collection(tf.GraphKeys.WHILE_CONTEXT)
    loop = context.to_proto()
    assert (loop.pivot_name, list(loop.loop_exit_names)) == ("loop/LoopCond:0", ["loop/Exit:0"])
    assert [nested.cond_ctxt.branch for nested in loop.nested_contexts] == [1, 0]


def tool(name, *flags):
    command = [sys.executable, "-m", "graphmill", "run", "-m", f"tensorflow.python.tools.{name}", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_tools_have_command_lines(tmp_path):
    x = tf.add(tf.placeholder(tf.float32), 1, name="x")
    tf.multiply(x, tf.Variable([0.123, 2], name="w"), name="y")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        prefix = tf.train.Saver().save(sess, tmp_path / "model")
    frozen, stripped, optimized = (tmp_path / name for name in ("frozen", "stripped", "optimized"))
    flags = f"--input_meta_graph={prefix}.meta", f"--input_checkpoint={prefix}", f"--output_graph={frozen}"
    refusal = tool("freeze_graph", *flags, "--output_node_names=z")
    assert (refusal.returncode, refusal.stderr.splitlines()[-1]) == (1, "freeze_graph: z is not in graph.")
    tool("freeze_graph", *flags, "--output_node_names=y", "--input_binary=True")
    ends = "--input_node_names=x", "--output_node_names=y"
    tool("strip_unused", f"--input_graph={frozen}", f"--output_graph={stripped}", *ends, "--output_binary=false")
    tool("optimize_for_inference", f"--input={stripped}", f"--output={optimized}", "--output_names=y")
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.import_graph_def(tf.GraphDef.FromString(optimized.read_bytes()), name="")
        assert [op.type for op in sess.graph.get_operations()] == ["Placeholder", "Const", "Mul"]
        np.testing.assert_allclose(sess.run("y:0", {"x:0": 2}), [0.246, 4], rtol=1e-6)
    listing = tool("inspect_checkpoint", f"--file_name={prefix}", "--all_tensors", "--printoptions", "precision=1")
    assert "tensor_name:  w\n[0.1 2. ]" in listing.stdout
