"""Options, tensors and graphs have TensorFlow's wire format, byte for byte."""
import pickle

import numpy as np
import tensorflow as tf

import probe


def report(name, message):
    probe.value(name, message.SerializeToString(deterministic=True).hex())


config = tf.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True, intra_op_parallelism_threads=2)
config.gpu_options.CopyFrom(tf.GPUOptions(allow_growth=True, per_process_gpu_memory_fraction=0.5))
config.graph_options.optimizer_options.global_jit_level = tf.OptimizerOptions.ON_1
config.graph_options.rewrite_options.constant_folding = 2
report("config", pickle.loads(pickle.dumps(config)))
report("run options", tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE, timeout_in_ms=5))

for name, values, options in [
    ("scalar", 1, {}),
    ("large integer", 2**40, {}),
    ("floats", [1.0, 2.0], {}),
    ("transposed", np.arange(6.0).reshape(2, 3).T, {}),
    ("filled", [1, 2], {"dtype": tf.int8, "shape": [2, 2]}),
    ("empty", [], {"shape": [2]}),
    ("booleans", [True, False], {}),
    ("halves", np.float16([1, -2]), {}),
    ("complex", [1j, 2], {}),
    ("unsigned", np.uint16([1, 65535]), {}),
    ("strings", ["a", "b\0"], {"shape": [3]}),
    ("one string", b"a\0", {}),
]:
    proto = tf.make_tensor_proto(values, **options)
    report(name, proto)
    probe.value(name + " read back", tf.make_ndarray(proto))
probe.raises("too many values", lambda: tf.make_tensor_proto([1, 2, 3], shape=[2]))
probe.raises("verified shape", lambda: tf.make_tensor_proto(1, shape=[2], verify_shape=True))
probe.raises("fraction as an integer", lambda: tf.make_tensor_proto(1.5, tf.int32))

x = tf.placeholder(tf.float32, [None, 2], name="x")
halves = tf.unstack(x, axis=1, name="halves")
with tf.control_dependencies([x]), tf.device("/cpu:0"):
    tf.multiply(halves[1], tf.constant([2.0, 3.0], name="factors"), name="product")
tf.squeeze(tf.constant([[b"a"]], name="text"), [0, 1], name="squeezed")
for node in tf.get_default_graph().as_graph_def(add_shapes=True).node:
    report(node.name, node)
report("node_def", x.op.node_def)
op_def = halves[0].op.op_def
# Attributes are found by name, so their order is no part of the format.
for part in [*op_def.input_arg, *op_def.output_arg, *sorted(op_def.attr, key=lambda attr: attr.name)]:
    report("op_def " + part.name, part)
