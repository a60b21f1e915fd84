"""Names, devices, control dependencies and collections, as the blocks around an op decide them."""
import tensorflow as tf

import probe

graph = tf.get_default_graph()
x = tf.placeholder(tf.float32, [None, 2], name="x")

with tf.name_scope("a") as a:
    with tf.name_scope("_b") as b:
        names = [a, b, tf.constant(1).name, graph.get_name_scope(), graph.unique_name("u", False)]
    with tf.name_scope(None):
        names.append(tf.constant(1, name="top").name)
with tf.name_scope(a):
    names += [tf.constant(1).name, tf.identity(x, name="exact/").name, tf.add(x, 1).op.inputs[1].name]
with tf.name_scope(None, "A", [x]) as upper:
    names += [upper, tf.no_op().name, tf.group(x).name, tf.tuple([x])[0].name]
probe.value("names", names)
probe.value("printing", [str(x), repr(x), repr(x.op), str(tf.placeholder(tf.int32, name="any"))])

with tf.device("/job:a/gpu:1"):
    devices = [tf.constant(1).device]
    for inner in ("/cpu:0", "/task:2", None, lambda op: "/job:" + op.type, tf.DeviceSpec(replica=1)):
        with tf.device(inner):
            devices.append(tf.constant(1).device)
    placed = tf.constant(1, name="placed")
with tf.device("/cpu:0"), tf.colocate_with(placed):
    beside = tf.constant(1)
probe.value("devices", devices + [beside.device, beside.op.colocation_groups(), x.op.colocation_groups()])

first, second = tf.no_op("first"), tf.no_op("second")
with tf.control_dependencies([first]):
    outer = tf.identity(x)
    follower = tf.identity(outer)
    with tf.control_dependencies([second, x]):
        inner = tf.identity(x)
    with tf.control_dependencies(None):
        free = tf.identity(x)
probe.value("control inputs", [sorted(op.name for op in t.op.control_inputs) for t in (outer, follower, inner, free)])
probe.value("consumers", [op.name == follower.op.name for op in outer.consumers()])

product = tf.matmul(x, x, transpose_a=True).op
probe.value("attributes", [product.get_attr("transpose_a"), product.get_attr("T").name,
                           [dim.size for dim in x.op.get_attr("shape").dim]])
made = graph.create_op("MatMul", [x, x], [tf.float32], name="made", attrs=dict(product.node_def.attr))
probe.value("create_op", [made.name, made.outputs[0].shape.as_list()])
outer.set_shape([5, None])
probe.value("set_shape", [outer.shape.as_list(), tf.identity(outer).shape.as_list()])

tf.add_to_collections(["c", "c", "d"], x)
tf.add_to_collection("c", 3)
tf.get_collection("c").append(4)
tf.get_collection_ref("d").append(5)
probe.value("collections", [len(tf.get_collection("c")), len(tf.get_collection("d")), len(tf.get_collection("c", "x")),
                            sorted(graph.get_all_collection_keys())])

with tf.Graph().as_default():
    probe.value("an op joins its input's graph", (x + 1).graph is graph)
    stranger = tf.constant(1.0)
    probe.raises("reset inside a block", tf.reset_default_graph)

for name, action in [
    ("a space in a name", lambda: tf.identity(x, name="a b")),
    ("a tensor's name for an op", lambda: tf.identity(x, name="a:0")),
    ("an underscore first", lambda: tf.constant(1, name="_a")),
    ("a number as a name", lambda: tf.identity(x, name=3)),
    ("two graphs", lambda: tf.add(x, stranger)),
    ("a dependency in another graph", lambda: graph.control_dependencies([stranger])),
    ("a number as a dependency", lambda: tf.control_dependencies([3])),
    ("None in a group", lambda: tf.group(x, None)),
    ("a contradicting shape", lambda: x.set_shape([3])),
    ("a missing attribute", lambda: product.get_attr("nothing")),
    ("a tensor's name", lambda: graph.get_operation_by_name("x:0")),
    ("an op's name", lambda: graph.get_tensor_by_name("x")),
    ("a missing output", lambda: graph.get_tensor_by_name("x:1")),
    ("a missing op", lambda: graph.get_operation_by_name("nothing")),
    ("a bad device", lambda: tf.device("/nothing").__enter__()),
]:
    probe.raises(name, action)
