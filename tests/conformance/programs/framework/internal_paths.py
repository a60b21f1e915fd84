"""The helpers that programs and libraries import from tensorflow.python."""

import functools
import os
import sys
import types

import numpy as np
import tensorflow as tf
from tensorflow.python import tf2
from tensorflow.python.client import device_lib
from tensorflow.python.eager import context
from tensorflow.python.framework import device, dtypes, ops, smart_cond, tensor_shape, tensor_util
from tensorflow.python.layers import convolutional, utils
from tensorflow.python.ops import (
    array_ops,
    confusion_matrix,
    control_flow_ops,
    control_flow_util,
    init_ops,
    math_ops,
    metrics_impl,
    resource_variable_ops,
    resources,
    variable_scope,
    variables,
    weights_broadcast_ops,
)
from tensorflow.python.ops.parallel_for.gradients import batch_jacobian, jacobian
from tensorflow.python.training import slot_creator
from tensorflow.python.util import all_util, function_utils, tf_decorator, tf_inspect

import probe

settings = [
    (tf.config, "soft_device_placement", True),
    (tf.config.optimizer, "jit", False),
    (tf.config.threading, "inter_op_parallelism_threads", 3),
    (tf.config.threading, "intra_op_parallelism_threads", 1),
]
for owner, setting, choice in settings:
    getattr(owner, "set_" + setting)(choice)
    probe.value(setting, getattr(owner, "get_" + setting)())
tf.config.experimental.set_visible_devices([], "GPU")

sess = tf.Session()
x = tf.placeholder(tf.float32, [None, 3])

with context.graph_mode():
    probe.value(
        "modes",
        [
            tf2.enabled(),
            context.executing_eagerly(),
            bool(ops.executing_eagerly_outside_functions()),
            ops.inside_function(),
            control_flow_util.GraphOrParentsInXlaContext(x.graph),
        ],
    )
cpu = device_lib.list_local_devices()[0]
probe.value("devices", [cpu.name, cpu.device_type, cpu.memory_limit > 0, device.canonical_name("cpu:1")])
probe.value("physical", [tf.config.experimental.list_physical_devices(kind) for kind in ["CPU", "GPU"]])
with tf.compat.forward_compatibility_horizon(2030, 1, 2):
    probe.value("horizon", [tf.compat.forward_compatible(2030, 1, day) for day in [1, 2]])
probe.value("today", [tf.compat.forward_compatible(year, 1, 1) for year in [2019, 2030]])
here = os.path.dirname(__file__)
probe.value(
    "files",
    [
        tf.resource_loader.get_data_files_path() == here,
        tf.resource_loader.readahead_file_path("a"),
        os.path.relpath(tf.resource_loader.get_path_to_datafile("a"), here),
    ],
)

shapes = [tensor_shape.scalar(), tensor_shape.vector(2), tensor_shape.matrix(None, 3), tensor_shape.unknown_shape(2)]
sizes = [tf.shape(x), tf.constant([-1, 4]), tf.stack([tf.shape(x)[0], 5]), tf.placeholder(tf.int32, [2])]
probe.value("shapes", [shape.as_list() for shape in shapes + [tensor_util.constant_value_as_shape(s) for s in sizes]])
probe.value("proto", tensor_util.TensorShapeProtoToList(tensor_shape.as_shape([2, 3]).as_proto()))
probe.value("shape ops", [array_ops.shape_internal(tf.ones([2]), optimize=flag).op.type for flag in [True, False]])
probe.value("many", [t.name for t in ops.convert_n_to_tensor([1, 2], name="many")])
slices = tf.IndexedSlices(tf.ones([1]), [0])
probe.value("kept", [type(t).__name__ for t in ops.convert_n_to_tensor_or_indexed_slices([None, slices, 1])])
probe.value("uid", -ops.uid() + ops.uid())
probe.value("graph", ops._get_graph_from_inputs([1, x]) is x.graph)
probe.raises("other graph", lambda: ops._get_graph_from_inputs([x], tf.Graph()))

v = variable_scope.variable([1.0, 2.0], name="v")
r = resource_variable_ops.ResourceVariable([1.0, 2.0], name="r")
probe.value(
    "kinds",
    [
        isinstance(v, variables.RefVariable),
        isinstance(r, variables.VariableV1),
        [resource_variable_ops.is_resource_variable(one) for one in [v, r]],
        [ops.is_dense_tensor_like(one) for one in [v, x, slices, 1]],
        ops.internal_convert_to_tensor(v, as_ref=True).dtype == dtypes.float32_ref,
    ],
)
made = [
    slot_creator.create_zeros_slot(v, "m", tf.int32),
    slot_creator.create_slot(r, r.initialized_value() * 2, "twice"),
    slot_creator.create_slot_with_initializer(v, init_ops.Constant(5), tf.TensorShape([3]), tf.float32, "five"),
    metrics_impl.metric_variable([2], tf.int64, name="count"),
]
sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
probe.value("slots", [[one.name, one.trainable, sess.run(one)] for one in made])
sess.run(resource_variable_ops.resource_scatter_add(r.handle, [1], [5.0]))
probe.value("raw ops", sess.run([r, math_ops._bucketize([0.0, 2.0], boundaries=[1.0])]))
probe.value("after", sess.run(control_flow_ops.with_dependencies([v.assign([7, 8])], tf.constant(1))))
probe.value("assigned", sess.run(v))
pred = tf.placeholder(tf.bool, [])
low, high = control_flow_ops.switch(tf.constant(3.0), pred)
merged = control_flow_ops.merge([low - 1, high * 2])
probe.value("switch", [sess.run(list(merged), {pred: flag}) for flag in [False, True]])
probe.value("smart", [smart_cond.smart_constant_value(pred), smart_cond.smart_cond(1, lambda: "yes", lambda: "no")])
probe.value("layer", convolutional.Convolution1D(2, 1).apply(tf.ones([1, 4, 3])).shape.as_list())

probe.value("weights", sess.run(weights_broadcast_ops.broadcast_weights([[1.0], [2.0]], np.ones([2, 2], "f"))))
for weights in [1.0, [1.0, 2.0], [[1.0, 2.0]]]:
    probe.raises(
        "broadcastable", lambda: sess.run(weights_broadcast_ops.assert_broadcastable(weights, tf.ones([2, 2])))
    )
for labels, predictions, extra in [([2, 1], [2], 0), ([2], [2, 1], 0), ([2], [2, 1], 1), ([2, 1], [2, 3], 1)]:
    pair = confusion_matrix.remove_squeezable_dimensions(tf.ones(labels), tf.ones(predictions), extra)
    probe.value("squeezed", [one.shape.as_list() for one in pair])

with tf.Graph().as_default():
    marks = [tf.Variable(1, collections=[]), tf.Variable(2, collections=[])]
    for mark, is_shared in zip(marks, [True, False]):
        resources.register_resource(mark, mark.initializer, tf.is_variable_initialized(mark), is_shared)
    with tf.Session() as own:
        own.run(resources.initialize_resources(resources.local_resources()))
        probe.value(
            "local only",
            own.run([one.is_initialized for one in resources.shared_resources() + resources.local_resources()]),
        )
    with tf.train.MonitoredSession() as monitored:
        probe.value("resources", monitored.run(marks))

with tf.Graph().as_default():
    turns = iter(range(100))
    with tf.device(lambda op: "/cpu:{}".format(next(turns))):
        placed = [tf.get_variable(name, [2]) for name in "ab"]
    for one in placed:
        parts = [one.op, one.initializer, one.value().op, one.initial_value.op]
        probe.value("placed", [[op.device, op.colocation_groups()] for op in parts])


def model(features, labels, mode=1, **more):
    """Builds it."""


wrapped = tf_decorator.make_decorator(model, lambda *args, **kwargs: None)
probe.value(
    "decorator",
    [wrapped.__name__, wrapped.__doc__, len(tf_decorator.unwrap(wrapped)[0]), tf_decorator.unwrap(wrapped)[1] is model],
)
for function in [model, wrapped, functools.partial(model, 1, mode=2)]:
    probe.value(
        "signature",
        [list(tf_inspect.getargspec(function)), function_utils.fn_args(function), function_utils.has_kwargs(function)],
    )
probe.value("full signature", tf_inspect.getfullargspec(wrapped).args)
library = sys.modules["library"] = types.ModuleType("library", "Lists\n@@listed\n@@missing\n")
library.listed = library.allowed = library.other = library._private = 1
probe.value("listed", all_util.make_all("library"))
all_util.remove_undocumented("library", ["allowed"])
probe.value("documented", [name for name in dir(library) if not name.startswith("__")])

probe.value("logical", [tf.config.experimental.list_logical_devices("CPU"), tf.config.experimental_list_devices()[0]])
probe.value("visible", tf.config.experimental.get_visible_devices("CPU"))
processor = tf.config.experimental.list_physical_devices("CPU")[0]
probe.raises("growth", lambda: tf.config.experimental.set_memory_growth(processor, True))

for padding in ["same", "valid", "full"]:
    cases = [(length, size, padding, stride) for length in [None, 7] for size in [1, 4] for stride in [1, 3]]
    probe.value("lengths", [[utils.conv_output_length(*case, 2), utils.deconv_output_length(*case)] for case in cases])
probe.value("formats", [utils.convert_data_format("channels_" + end, n) for end in ["first", "last"] for n in [3, 5]])
probe.value("sizes", utils.normalize_tuple(2, 3, "strides"))

rows = tf.constant([[1.0, 2.0], [3.0, 4.0]])
mixed = tf.matmul(rows * rows, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
probe.value("jacobians", sess.run([jacobian(mixed, {"rows": rows}), batch_jacobian(mixed, rows)]))
counts, add_batch = metrics_impl._streaming_confusion_matrix(tf.constant([0, 1]), tf.constant([1, 1]), 2)
sess.run(counts.initializer)
probe.value("confusion", [counts.name, sess.run(add_batch), sess.run(add_batch)])
for shape in [[], [2], [2, 3, 1]]:
    aligned = metrics_impl._remove_squeezable_dimensions(tf.ones([2, 3]), tf.ones([2, 3, 1]), tf.ones(shape))
    probe.value("aligned", [one.shape.as_list() for one in aligned])


class RNNBlock2D(tf.Module):
    def __init__(self, inner=None, name=None):
        super().__init__(name)
        with self.name_scope:
            self.z = tf.Variable(1.0, name="z")
            self.more = {"b": tf.Variable(2.0, name="b", trainable=False), "again": self.z}
        self.inner = [inner]

    @tf.Module.with_name_scope
    def __call__(self):
        return tf.negative(self.z)


with tf.Graph().as_default(), tf.Session():
    outer = RNNBlock2D(RNNBlock2D(RNNBlock2D(), "middle"))
    listed = [outer.variables, outer.trainable_variables, outer.submodules, [outer, outer()]]
    probe.value("module", [[one.name for one in group] for group in listed])
    probe.raises("module name", lambda: tf.Module("a b"))
    tf.global_variables_initializer().run()
    saved = tf.train.list_variables(tf.train.Checkpoint(model=outer.inner[0].inner[0]).write("./module"))
    probe.value("module's keys", [key for key, _ in saved])
