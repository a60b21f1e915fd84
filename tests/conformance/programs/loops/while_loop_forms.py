"""The structures, names and static shapes of while_loop's results, and the arguments that it refuses."""

import collections

import tensorflow as tf

import probe

Pair = collections.namedtuple("Pair", "first second")
SCALAR = tf.TensorShape([])


def outline(result):
    if isinstance(result, (list, tuple)):
        return [type(result).__name__, [outline(item) for item in result]]
    if isinstance(result, dict):
        return {key: outline(item) for key, item in result.items()}
    if isinstance(result, tf.IndexedSlices):
        return [outline(part) for part in (result.values, result.indices, result.dense_shape)]
    return [result.name, result.dtype.name, result.shape.as_list()]


def loop(body, loop_vars, **options):
    return tf.while_loop(lambda *state: tf.nest.flatten(state)[0] < 3, body, loop_vars, **options)


def slices():
    return tf.IndexedSlices(tf.ones([1, 2]), tf.constant([0]), tf.constant([4, 2]))


def add_row(i, rows):
    values = tf.concat([rows.values, rows.values[-1:] * 2], 0)
    return i + 1, tf.IndexedSlices(values, tf.concat([rows.indices, [i + 1]], 0), rows.dense_shape)


def scaled_by_a_new_variable(i, x):
    return i + 1, x * tf.get_variable("scale", [], initializer=tf.constant_initializer(2.0))


FORMS = {
    "one": lambda: loop(lambda i: i + 1, [0]),
    "one, kept in its list": lambda: loop(lambda i: i + 1, (0,), return_same_structure=True),
    "one, with a limit": lambda: loop(lambda i: i + 1, [0], maximum_iterations=2, return_same_structure=True),
    "one list": lambda: loop(lambda p: [[p[0] + 1, p[1]]], [[0, 1.0]]),
    "one list, with a limit": lambda: loop(lambda p: [p[0] + 1, p[1]], [[0, 1.0]], maximum_iterations=2),
    "the body's container": lambda: loop(lambda i, j: (i + 1, j), [0, "text"], name="named"),
    "nested": lambda: loop(lambda i, d: [i + 1, {"p": Pair(d["p"][1], d["p"][0])}], [0, {"p": Pair(1.0, 2.0)}]),
    "named tuple": lambda: loop(lambda i, j: Pair(i + 1, j + i), Pair(0, 0)),
    "int64 limit": lambda: loop(lambda i, j: [i + 1, j], [0, 1], maximum_iterations=tf.constant(1, tf.int64)),
    "negative limit": lambda: loop(lambda i: i + 1, [0], maximum_iterations=-1),
    "constant result": lambda: loop(lambda i, _: (i + 1, 2.5), [0, 1.0]),
    "slices": lambda: loop(lambda i, s: (i + 1, -s), [0, slices()]),
    "growing slices": lambda: loop(add_row, [0, slices()], shape_invariants=[SCALAR, tf.TensorShape([None, 2])]),
    "get_variable": lambda: loop(scaled_by_a_new_variable, [0, 1.0]),
    "variable from a number": lambda: loop(lambda i: i + tf.Variable(2), [0]),
    "variable from a function": lambda: loop(lambda i: i + tf.Variable(lambda: tf.ones([], tf.int32)), [0]),
    "variable from a loop": lambda: tf.identity(tf.Variable(loop(lambda i: i + 2, [0]) + 1)),
}
for name, build in FORMS.items():
    with tf.Graph().as_default(), tf.Session() as sess:
        result = build()
        sess.run(tf.global_variables_initializer())
        probe.value(name, [outline(result), [v.name for v in tf.global_variables()], sess.run(result)])

REFUSED = {
    "no variables": lambda: loop(lambda: 0, []),
    "a bare tensor": lambda: loop(lambda i: i + 1, tf.constant(0)),
    "no function": lambda: loop(3, [0]),
    "no parallel iterations": lambda: loop(lambda i: i + 1, [0], parallel_iterations=0),
    "a vector as the limit": lambda: loop(lambda i: i + 1, [0], maximum_iterations=[2]),
    "an integer condition": lambda: tf.while_loop(lambda i: i, lambda i: i - 1, [3]),
    "a vector condition": lambda: loop(lambda i: i + 1, [tf.constant([0])]),
    "too few results": lambda: loop(lambda i, _: i + 1, [0, 1]),
    "a tuple for a list": lambda: loop(lambda i, p: (i + 1, tuple(p)), [0, [1, 2]]),
    "None": lambda: loop(lambda i, _: (i + 1, None), [0, 1]),
    "an operation": lambda: loop(lambda i, _: (i + 1, tf.no_op()), [0, 1]),
    "a looser shape": lambda: loop(lambda i, _: (i + 1, tf.placeholder(tf.int32)), [0, 1]),
    "too few invariants": lambda: loop(lambda i, j: (i + 1, j), [0, 1], shape_invariants=[SCALAR]),
    "a wrong invariant": lambda: loop(lambda i: i + 1, [0], shape_invariants=[tf.TensorShape([2])]),
    "another dtype": lambda: tf.Session().run(loop(lambda i, j: (i + 1, tf.to_float(j)), [0, 1])),
}
for name, build in REFUSED.items():
    with tf.Graph().as_default():
        probe.raises(name, build)
