"""The rarer names of tf.contrib.layers, tf.contrib.framework and slim."""
import collections

import numpy as np
import tensorflow as tf
from _describe import describe, digest, refuses
from tensorflow.contrib import framework, layers, slim

import probe


def with_slopes(y):
    slopes = tf.gradients(tf.sin(y), tf.trainable_variables())
    return y + tf.add_n([tf.reduce_sum(tf.sin(slope)) for slope in slopes])


def dense(x, side=()):
    return tf.layers.dense(tf.add_n([x] + list(side)), 2, tf.tanh)


def there_and_back(x):
    block = layers.RevBlock(dense, dense, 2)
    there = block.forward(x, 2 * x)
    probe.value("a block's variables", len(block.variables))
    return tf.concat(there + block.backward(*there), 1)


def recomputed(x):
    with tf.variable_scope("again", use_resource=True):
        return with_slopes(layers.recompute_grad(lambda values: tf.layers.dense(values, 2, name="d"))(x))


def words(x):
    return tf.cast(x > 0, tf.int64) * [1, 2, 4] * [[1], [0], [1]]


describe("gdn", lambda x: with_slopes(layers.gdn(x)), [2, 3, 2, 3])
describe("inverse gdn", lambda x: layers.gdn(x, True, 0.5, name="g"), [2, 3, 4])
describe("spatial softmax", lambda x: layers.spatial_softmax(x, variables_collections=["mine"]), [2, 3, 4, 2])
describe("fixed spatial softmax", lambda x: layers.spatial_softmax(x, 0.5, "s", None, False, "NCHW"), [2, 3, 4, 2])
describe("to a sequence", lambda x: layers.images_to_sequence(x, "NCHW", "end_points"), [2, 3, 4, 5])
describe("to images", lambda x: layers.sequence_to_images(tf.reshape(x, [2, 6, 4]), 3, "channels_first"), [2, 6, 4])
describe("bag of words", lambda x: tf.reshape(layers.bow_encoder(words(x), 5, 2), [3, 2]), [3, 3])
describe("bag with padding", lambda x: layers.bow_encoder(words(x), 5, 2, False, scope="bag"), [3, 3])
describe(
    "legacy", lambda x: layers.legacy_relu(x, 3, weight_regularizer=tf.nn.l2_loss, bias_collections=["mine"]), [2, 3, 4]
)
describe("legacy without bias", lambda x: layers.legacy_linear(x, 3, bias_init=None, name="plain"), [2, 4])
describe(
    "pool", lambda x: slim.pool(x, 2, "AVG", "SAME", stride=[1, 2], outputs_collections="end_points"), [2, 3, 4, 2]
)
describe("dilated pool", lambda x: slim.pool(x, 2, "MAX", dilation_rate=2), [2, 6, 2])
describe("reversible", lambda x: with_slopes(tf.concat(layers.rev_block(x, -x, dense, [dense] * 2, 2, [x]), 1)), [3, 2])
describe("there and back", there_and_back, [3, 2])
describe("recomputed", recomputed, [3, 2])
refuses("gdn of vectors", layers.gdn, [2, 3])
refuses("another shape", lambda x: framework.with_shape([2], x), [3])
refuses("not an integer", framework.assert_scalar_int, [])
refuses("not a scalar", framework.assert_scalar_int, [1], tf.int32)

sess = tf.Session()
for kind, shape in [("1d", [3, 2, 4]), ("2d", [3, 3, 2, 3]), ("2d", [1, 1, 2, 2]), ("3d", [2, 2, 2, 3, 3])]:
    initializer = getattr(framework, "convolutional_orthogonal_" + kind)(2.0, seed=5)
    probe.value("orthogonal %s" % shape, digest(sess.run(initializer(shape))))
probe.value("delta", sess.run(framework.convolutional_delta_orthogonal(2.0, seed=5)([3, 2, 1, 2])))
probe.raises("fewer outputs", lambda: framework.convolutional_orthogonal_1d()([2, 3, 2]))
probe.raises("oblong window", lambda: framework.convolutional_orthogonal_2d()([2, 3, 2, 2]))

weights, gradient, step = tf.Variable([1.0, 2.0]), tf.placeholder(tf.float32, [2]), tf.placeholder(tf.int64, [])
[(clipped, _)] = slim.adaptive_clipping_fn(1.0, 0.8, 9.0, step)([(gradient, weights)])
sess.run(tf.variables_initializer(tf.global_variables()[1:]))
probe.value("clipping's variables", [v.name for v in tf.global_variables()])
probe.value("clipped", [sess.run(clipped, {gradient: [g, 1], step: i + 1}) for i, g in enumerate([1, 2, 1, 50, 3, 9])])
zeroed = framework.zero_initializer(weights)
probe.value("zeroed", sess.run(zeroed))
probe.raises("zeroed twice", lambda: sess.run(zeroed))

anything = tf.placeholder(tf.float32, name="anything")
checked = framework.with_shape([2, 1], anything)
probe.value("checked", [checked.shape.as_list(), sess.run(checked, {anything: [[1], [2]]})])
alike = framework.with_same_shape(gradient, anything)
probe.raises("checked in the run", lambda: sess.run(alike, {gradient: [1, 2], anything: [[1], [2]]}))
pairs = [(tf.ones([2, 1]), gradient), (gradient, anything)]
squeezed = [framework.remove_squeezable_dimensions(*pair) for pair in pairs]
probe.value("squeezed", sess.run(squeezed, {gradient: [1, 2], anything: [[3], [4]]}))
probe.value("placeholders", [p.name for p in framework.get_placeholders(sess.graph)])
probe.value("graph of inputs", framework.get_graph_from_inputs([1, anything]) is sess.graph)
probe.raises("another graph", lambda: framework.get_graph_from_inputs([anything], tf.Graph()))
probe.value("no global step", framework.assert_or_get_global_step())

built = []
branches = [lambda number=number: built.append(number) or tf.constant(number) for number in range(4)]
chosen = framework.smart_case(list(zip([False, step > 0, True], branches)), branches[3])
probe.value("smart case", [sorted(set(built)), sess.run(chosen, {step: 1}), sess.run(chosen, {step: 0})])
types, shapes = {"sum": tf.float32, "both": (tf.float32, tf.int64)}, {"sum": [2], "both": ([2], [])}
called = framework.py_func(
    lambda a, b: {"sum": a + b["n"], "both": (a, np.int64(7))}, [gradient], {"b": {"n": 1.0}}, types, shapes
)
probe.value("nested callback", [called["sum"].shape.as_list(), sess.run(called, {gradient: [1, 2]})])
names = ["a/b", "^s/a", "loc:@s/a", "sx/a"]
probe.value(
    "scopes", [f(name, "s/") for name in names for f in (framework.prepend_name_scope, framework.strip_name_scope)]
)
choosers = [framework.VariableDeviceChooser(), framework.VariableDeviceChooser(2, "j", "GPU", 1, 3)]
probe.value("devices", [choose(None) for choose in choosers for _ in range(3)])
probe.value("modules in slim", sess.run(slim.init_ops.zeros_initializer()([2])))

spec, bounded = tf.TensorSpec([None, 2]), framework.BoundedTensorSpec([2], tf.int32, 0, [1, 2], "b")
probe.value("specs", [repr(spec), repr(bounded), repr(framework.TensorSpec.from_tensor(anything))])
probe.value(
    "specs compared",
    [
        spec == tf.TensorSpec([None, 2], name="n"),
        spec.is_compatible_with(tf.ones([3, 2])),
        spec.is_compatible_with(bounded),
    ],
)
probe.raises("bounds of another shape", lambda: framework.BoundedTensorSpec([2], tf.int32, 0, [1, 2, 3]))

nest = framework.nest
Pair = collections.namedtuple("Pair", "x y")
shallow, deep = {"b": [0, 0], "a": 0}, {"a": Pair(1, 2), "b": [[3], 4]}
NESTED = {
    "flat": lambda: nest.flatten_up_to(shallow, deep),
    "paths": lambda: (nest.flatten_with_tuple_paths(deep), list(nest.yield_flat_paths(deep))),
    "shallow paths": lambda: nest.flatten_with_tuple_paths_up_to(shallow, deep),
    "joined paths": lambda: nest.flatten_with_joined_string_paths(deep, "."),
    "mapped": lambda: nest.flatten(nest.map_structure_up_to(shallow, lambda a, b: str((a, b)), deep, shallow)),
    "mapped with paths": lambda: nest.flatten(nest.map_structure_with_paths(lambda p, v, k: p + k, deep, k="!")),
    "mapped with tuples": lambda: nest.flatten(nest.map_structure_with_tuple_paths(lambda p, v: len(p), deep)),
    "items": lambda: sorted(nest.flatten_dict_items({(1, (2, 3)): ("a", ("b", "c")), 4: ["d"]}).items()),
    "traversed": lambda: nest.get_traverse_shallow_structure(lambda s: not isinstance(s, Pair), [deep["a"], [1]]),
    "partly traversed": lambda: nest.get_traverse_shallow_structure(
        lambda s: (True, False) if s == (1, 2) else True, [(1, 2)]
    ),
}
for name, action in sorted(NESTED.items()):
    probe.value(name, str(action()))
for name, other in [("not nested", 1), ("other type", (1, 2)), ("other length", [1, 2, 3])]:
    probe.raises(name, lambda: nest.assert_shallow_structure([0, 0], other))
probe.raises("other keys", lambda: nest.flatten_up_to({"a": 0}, {"b": 0}))

warnings = []
tf.get_logger().addFilter(lambda record: warnings.append(record))
DECORATORS = [
    framework.deprecated("2020-01-01", "Use another."),
    framework.deprecated_args(None, "Leave it out.", ("b", 1), warn_once=False),
    framework.deprecated_arg_values(None, "Pass 1.", warn_once=False, b=2),
]
for place, decorator in enumerate(DECORATORS):
    function = decorator(lambda a, b=1: a + b)
    del warnings[:]
    probe.value("deprecated %d" % place, [function(1), function(1, 1), function(1, 2), function(1, b=3), len(warnings)])
probe.raises("bad date", lambda: framework.deprecated("soon", "Use another."))
probe.raises("unknown argument", lambda: framework.deprecated_args(None, "Drop it.", "c")(lambda a: a))
