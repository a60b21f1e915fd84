"""import_graph_def's names, mappings and refusals, the graph tools, and Defun."""
import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.framework import function
from tensorflow.python.tools import optimize_for_inference_lib

import probe


def listing(graph_def):
    return [(node.name, node.op, list(node.input)) for node in graph_def.node]


def parse(text):
    return text_format.Parse(text, tf.GraphDef())


with tf.Graph().as_default() as source:
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    with tf.device("/cpu:0"):
        a, b = tf.split(x, 2, 1, name="split")
    with tf.colocate_with(a), tf.control_dependencies([tf.no_op(name="first")]):
        y = tf.add(a, b, name="y")
    scalar = tf.placeholder(tf.float32, [], name="scalar")
graph_def = source.as_graph_def()

with tf.Graph().as_default() as graph, tf.Session() as sess:
    probe.value("nothing asked for", tf.import_graph_def(graph_def))
    tensor, op = tf.import_graph_def(graph_def, return_elements=["split:1", "y"])
    probe.value("second import", [tensor.name, op.name, op.colocation_groups(), [c.name for c in op.control_inputs]])
    with tf.name_scope("outer"):
        probe.value("in a scope", tf.import_graph_def(graph_def, return_elements=["y:0"], name="inner")[0].name)
    probe.value("no prefix", [tf.import_graph_def(graph_def, return_elements=["y:0"], name="")[0].name for _ in "ab"])
    mapped, y = tf.import_graph_def(graph_def, {"x": np.float32([[1, 2]])}, ["x:0", "y:0"], "mapped")
    probe.value("mapped", [mapped.op.type, sess.run(y)])
    with tf.device("/job:localhost"):
        probe.value("devices", [op.device for op in tf.import_graph_def(graph_def, None, ["x", "split"], "placed")])
    counter = tf.Variable(0)
    sess.run(counter.initializer)
    y, = tf.import_graph_def(graph_def, {"x:0": [[3.0, 4.0]], "^first": counter.assign_add(1)}, ["y:0"], "control")
    probe.value("control input mapped", [sess.run(y), sess.run(counter)])

    def twice(h):
        return tf.tile(tf.import_graph_def(graph_def, {"x:0": h}, ["y:0"])[0], [1, 2])

    start = tf.constant([[1.0, 2.0]])
    probe.value("imported in a branch", sess.run(tf.cond(counter > 0, lambda: twice(start), lambda: start)))

    reordered = tf.GraphDef(node=list(graph_def.node)[::-1])
    y, scalar = tf.import_graph_def(reordered, {"x:0": start}, ["y:0", "scalar:0"])
    probe.value("any order, and no version", [sess.run(y), str(scalar.shape)])

    probe.raises("not a GraphDef", lambda: tf.import_graph_def(b""))
    probe.raises("input_map is a list", lambda: tf.import_graph_def(graph_def, [start]))
    probe.raises("unknown key", lambda: tf.import_graph_def(graph_def, {"z:0": start}))
    probe.raises("wrong dtype", lambda: tf.import_graph_def(graph_def, {"x:0": tf.constant([[1, 2]])}))
    probe.raises("no such output", lambda: tf.import_graph_def(graph_def, return_elements=["y:1"]))
    probe.raises("no such op", lambda: tf.import_graph_def(graph_def, return_elements=["z"]))
    for label, text in [
        ("missing input", "node { name: 'a' op: 'NoOp' input: '^b' }"),
        ("cycle", "node { name: 'a' op: 'NoOp' input: '^b' } node { name: 'b' op: 'NoOp' input: '^a' }"),
        ("name used twice", "node { name: 'a' op: 'NoOp' } node { name: 'a' op: 'NoOp' }"),
        ("unknown attribute", "node { name: 'a' op: 'NoOp' attr { key: 'colour' value { i: 1 } } }"),
        ("missing attribute", "node { name: 'a' op: 'Placeholder' }"),
    ]:
        probe.raises(label, lambda: tf.import_graph_def(parse(text)))

with tf.Graph().as_default() as graph, tf.Session() as sess:
    rng = np.random.RandomState(0)
    images = tf.placeholder(tf.float32, [None, 4, 4, 2], name="images")
    filters = tf.Variable(np.float32(rng.randn(2, 2, 2, 3)), name="filters")
    features = tf.nn.conv2d(images, filters, [1, 1, 1, 1], "VALID", name="convolution")
    scale, offset, mean, variance = [tf.Variable(np.float32(rng.rand(3)), name=name) for name in "somv"]
    normal = tf.nn.fused_batch_norm(features, scale, offset, mean, variance, is_training=False, name="norm")[0]
    table = tf.Variable(np.float32(rng.randn(5, 3)), name="table", use_resource=True)
    tf.add(normal, tf.nn.embedding_lookup(table, 2) * tf.reduce_sum(table), name="out")
    sess.run(tf.global_variables_initializer())
    frozen = tf.graph_util.convert_variables_to_constants(sess, graph.as_graph_def(), ["out"])
    partly = tf.graph_util.convert_variables_to_constants(sess, graph.as_graph_def(), ["out"], None, ["filters"])
    probe.value("left as variables", [node.name for node in partly.node if node.op.startswith("Var")])
    probe.value("sub graph", listing(tf.graph_util.extract_sub_graph(frozen, ["convolution"])))
    probe.value("without identities", listing(tf.graph_util.remove_training_nodes(
        tf.graph_util.extract_sub_graph(frozen, ["convolution"]))))
    probe.raises("unknown output", lambda: tf.graph_util.extract_sub_graph(frozen, ["out:0"]))
optimized = optimize_for_inference_lib.optimize_for_inference(frozen, ["images"], ["out"], tf.float32.as_datatype_enum)
probe.value("folded", [node.op for node in optimized.node if node.name == "norm"])
batch = tf.constant(np.float32(rng.randn(1, 4, 4, 2)))
with tf.Session() as sess:
    for label, graph_def in [("frozen", frozen), ("optimized", optimized)]:
        probe.value(label, sess.run(tf.import_graph_def(graph_def, {"images:0": batch}, ["out:0"])), atol=1e-5)

calls = []
weight = tf.Variable(2.0, use_resource=True)


@function.Defun(tf.float32, tf.float32)
def sum_and_product(a, b):
    calls.append("traced")
    return a + b, a * b * weight


@function.Defun(python_grad_func=lambda op, dy: dy * op.inputs[0], shape_func=lambda op: [op.inputs[0].shape])
def unchanged(x):
    return x


x = tf.constant([1.0, 3.0])
total, product = sum_and_product(x, sum_and_product(x, x)[0])
with tf.Session() as sess:
    sess.run(weight.initializer)
    probe.value("defined", [calls, sess.run([total, product])])
    probe.value("its gradients", sess.run(tf.gradients(product, [x, weight])))
    probe.value("own gradient", [str(unchanged(x).shape), sess.run(tf.gradients(unchanged(x), x))])
