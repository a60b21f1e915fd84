"""Op types that only stored graphs hold: older versions, block cells, rare optimizers, stacks, lists and sets."""

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import (
    gen_array_ops,
    gen_data_flow_ops,
    gen_list_ops,
    gen_math_ops,
    gen_nn_ops,
    gen_state_ops,
)
from tensorflow.python.training import training_ops

import probe

# TensorFlow allows its oldest ops only in a graph that is as old.
tf.import_graph_def(tf.GraphDef(versions={"producer": 8}))
tf.contrib.rnn.LSTMBlockCell  # noqa: B018 - TensorFlow registers the block ops when it loads their module.
rng = np.random.RandomState(0)
reports = {}


def floats(*shape):
    return tf.constant(rng.randn(*shape).astype(np.float32))


def with_gradients(name, results, inputs):
    results = results if isinstance(results, list) else [results]
    reports[name] = results + tf.gradients([tf.sin(result) for result in results], inputs)


images = floats(1, 3, 4, 2)
blocks = gen_array_ops.space_to_batch(images, [[1, 0], [0, 0]], 2)
with_gradients("blocks", [blocks, gen_array_ops.batch_to_space(blocks, [[0, 1], [1, 0]], 2)], [images])
with_gradients("reverse", gen_array_ops.reverse(images, [False, True, False, True]), [images])
vectors = [floats(2), tf.exp(floats(2)), floats(2), floats(2)]
with_gradients("bias", gen_nn_ops.bias_add_v1(images, vectors[0]), [images, vectors[0]])
for scales in (False, True):
    normalized = gen_nn_ops._batch_norm_with_global_normalization(images, *vectors, 0.01, scales)
    with_gradients("batch norm " + str(scales), normalized, [images, *vectors])
matrix = floats(3, 4)
with_gradients("sparse matmul", gen_math_ops.sparse_mat_mul(matrix, matrix, transpose_b=True), [matrix])
volume, kernel, by_output = floats(1, 2, 3, 2, 1), floats(1, 2, 1, 1, 2), floats(1, 2, 2, 2, 2)
reports["volumes"] = [
    op(volume, kernel, by_output, [1] * 5, "VALID")
    for op in (gen_nn_ops.conv3d_backprop_input, gen_nn_ops.conv3d_backprop_filter)
]
pads, window = [[0, 0], [1, 2], [2, 1], [0, 0]], floats(2, 3, 2, 2)
reports["fused"] = [
    gen_nn_ops.fused_pad_conv2d(images, pads, window, "REFLECT", [1, 2, 2, 1], "SAME"),
    gen_nn_ops.fused_resize_and_pad_conv2d(images, [4, 5], pads, window, "SYMMETRIC", [1, 2, 1, 1], "VALID", True),
]
for padding, steps in (("SAME", [1, 2, 1, 1]), ("VALID", [1, 1, 1, 1])):
    shape = floats(2, 2, 2)
    with_gradients(
        "dilation " + padding, gen_nn_ops.dilation2d(images, shape, steps, [1, 1, 2, 1], padding), [images, shape]
    )
with_gradients("nth", [gen_nn_ops.nth_element(matrix, 1, reverse) for reverse in (False, True)], [matrix])
reports["formats"] = [
    gen_nn_ops.data_format_dim_map([0, 1, -2, 3]),
    gen_nn_ops.data_format_vec_permute([5, 6, 7, 8]),
    gen_nn_ops.data_format_vec_permute([[0, 1], [2, 3], [4, 5], [6, 7]], "NCHW", "NHWC"),
]
reports["thresholds"] = [
    gen_math_ops._clip_by_value(matrix, -0.5, 0.7),
    gen_math_ops.bucketize(matrix, [-1.0, 0.0, 0.5]),
    gen_math_ops._histogram_fixed_width(matrix, [-1.0, 1.0], 5),
    gen_math_ops.approximate_equal(matrix, tf.round(matrix), 0.2),
    gen_math_ops.approximate_equal([1, 2, 5, 7], [1, 3, 3, -7], 2.5),
]
reports["rows"] = gen_array_ops.inplace_add(gen_array_ops.empty([4, 4], tf.float32, True), [2, 0, 2], matrix)
total = gen_state_ops.temporary_variable([3, 4], tf.float32, var_name="total")
reports["temporary"] = gen_state_ops.destroy_temporary_variable(
    tf.assign_add(tf.assign(total, matrix), matrix), "total"
)


def block_op(op_type, inputs, output_count, **attrs):
    attrs = {key: tf.AttrValue(**value) for key, value in attrs.items()}
    attrs["T"] = tf.AttrValue(type=tf.float32.as_datatype_enum)
    return tf.get_default_graph().create_op(op_type, inputs, [tf.float32] * output_count, attrs=attrs).outputs


for peeps in (False, True):
    attrs = {"use_peephole": {"b": peeps}, "cell_clip": {"f": 0.8 if peeps else -1.0}, "forget_bias": {"f": 0.5}}
    weights = [floats(2, 3), floats(2, 3), floats(5, 12), floats(3), floats(3), floats(3), floats(12)]
    inputs = [floats(2, 2), *weights]
    outputs = block_op("LSTMBlockCell", inputs, 7, **attrs)
    with_gradients("LSTM cell " + str(peeps), [outputs[1], outputs[6]], inputs)
    inputs = [floats(4, 2, 2), *weights]
    outputs = block_op("BlockLSTM", [tf.constant(4, tf.int64), *inputs], 7, **attrs)
    with_gradients("LSTM sequence " + str(peeps), [outputs[1], outputs[6]], inputs)
reports["short sequence"] = block_op("BlockLSTM", [tf.constant(2, tf.int64), *inputs], 7, **attrs)[6]
inputs = [floats(2, 2), floats(2, 3), floats(5, 6), floats(5, 3), floats(6), floats(3)]
with_gradients("GRU cell", block_op("GRUBlockCell", inputs, 4)[3], inputs)

grad, rows = floats(3, 2), [2, 0, 3]
for name, slot_count, arguments in (
    ("apply_proximal_gradient_descent", 0, [0.3, 0.5, 0.2, grad]),
    ("sparse_apply_proximal_gradient_descent", 0, [0.3, 0.5, 0.2, grad, rows]),
    ("apply_proximal_adagrad", 1, [0.3, 0.5, 0.2, grad]),
    ("sparse_apply_proximal_adagrad", 1, [0.3, 0.5, 0.2, grad, rows]),
    ("apply_adagrad_da", 2, [grad, 0.3, 0.1, 0.2, 4]),
    ("sparse_apply_adagrad_da", 2, [grad, rows, 0.3, 0.1, 0.2, 4]),
    ("apply_ada_max", 2, [0.8, 0.3, 0.9, 0.7, 0.01, grad]),
    ("apply_adam_with_amsgrad", 3, [0.8, 0.6, 0.3, 0.9, 0.7, 0.01, grad]),
    ("apply_add_sign", 1, [0.3, 1.0, 0.6, 0.9, grad]),
    ("apply_power_sign", 1, [0.3, 1.0, 0.6, 0.9, grad]),
    ("apply_keras_momentum", 1, [0.3, grad, 0.9, False, True]),
    ("sparse_apply_keras_momentum", 1, [0.3, grad, rows, 0.9]),
):
    shape = (4 if name.startswith("sparse") else 3, 2)
    variables = [tf.Variable(tf.abs(floats(*shape)), use_resource=True) for _ in range(1 + slot_count)]
    with tf.control_dependencies(
        [getattr(training_ops, "resource_" + name)(*[v.handle for v in variables], *arguments)]
    ):
        reports[name] = [variable.read_value() for variable in variables]

table = tf.Variable(matrix, use_resource=True)
reports["coordinates"] = [
    tf.raw_ops.ResourceGatherNd(resource=table.handle, indices=[[2, 1], [0, 3]], dtype=tf.float32),
    gen_array_ops.scatter_nd_non_aliasing_add(matrix, [[1], [1]], floats(2, 4)),
]

flows = gen_data_flow_ops
stack = flows.stack_v2(-1, tf.float32)
with tf.control_dependencies([flows.stack_push_v2(stack, flows.stack_push_v2(stack, matrix)[0])]):
    top = flows.stack_pop_v2(stack, tf.float32)
with tf.control_dependencies([top]):
    reports["stack"] = [top, flows.stack_pop_v2(stack, tf.float32)]
array = flows.tensor_array_v2(3, tf.float32, clear_after_read=False)
flow = flows.tensor_array_scatter_v2(array, [2, 0, 1], matrix, 0.0)
reports["array"] = [flows.tensor_array_read_v2(array, 0, flow, tf.float32), flows.tensor_array_size_v2(array, flow)]

lists = gen_list_ops
pieces = lists.tensor_list_set_item(lists.tensor_list_from_tensor(matrix, [4]), 1, floats(4))
longer = lists.tensor_list_resize(lists.tensor_list_push_back(pieces, floats(4)), 40)
reports["lists"] = [
    lists.tensor_list_stack(tf.add_n([pieces, pieces, tf.zeros_like(pieces)]), -1, tf.float32),
    lists.tensor_list_gather(longer, [3, 39, 0], -1, tf.float32),
    lists.tensor_list_length(lists.tensor_list_pop_back(longer, -1, tf.float32)[0]),
    lists.tensor_list_element_shape(longer, tf.int32),
    lists.tensor_list_get_item(lists.tensor_list_scatter_v2(matrix, [4, 0, 1], [4], 6), 4, -1, tf.float32),
    *lists.tensor_list_concat(lists.tensor_list_split(matrix, [-1, 4], [1, 0, 2]), tf.float32),
]

dense = rng.randint(0, 5, (2, 2, 4))
sparse = tf.SparseTensor([[0, 0, 0], [0, 0, 2], [1, 1, 0], [1, 1, 1]], np.array([4, 1, 2, 2]), [2, 2, 3])
for name in ("union", "intersection", "difference"):
    function = getattr(tf.sets, name)
    results = [function(dense, dense[::-1]), function(dense, sparse), function(sparse, tf.sets.union(dense, dense))]
    reports[name] = [[result.indices, result.values, result.dense_shape] for result in results]
reports["set sizes"] = tf.sets.size(sparse)
reports["sets of strings"] = tf.sets.difference([["b", "a", "c"]], [["d", "a", "B"]], aminusb=False).values

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for name, values in sorted(sess.run(reports).items()):
        probe.value(name, values)
    probe.raises("empty stack", lambda: sess.run(flows.stack_pop_v2(flows.stack_v2(-1, tf.float32), tf.float32)))
    probe.raises("past a list's end", lambda: sess.run(lists.tensor_list_get_item(pieces, 3, -1, tf.float32)))
    probe.raises("other numbers of sets", lambda: sess.run(tf.sets.union(dense, dense[:1])))
probe.raises("missing argument", lambda: gen_math_ops.mat_mul(matrix))
