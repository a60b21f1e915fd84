"""The forms that fetches and feeds can take, and the mistakes in them."""
import collections

import numpy as np
import tensorflow as tf

import probe

Pair = collections.namedtuple("Pair", "left right")
x = tf.placeholder(tf.float32, [None], name="x")
i = tf.placeholder(tf.int32, name="i")
text = tf.placeholder(tf.string, name="text")
y, j, words = tf.add(x, 1, name="y"), i + 1, tf.identity(text)
default = tf.placeholder_with_default([1, 2], [None])
slices = tf.IndexedSlices(x, i)
sess = tf.Session()

for turn in ("first", "again"):
    result = sess.run(Pair(collections.OrderedDict(b=y), [(), {}, y, "y", b"y:0"]), {"x:0": [1]})
    probe.value("structure, " + turn, [result, type(result).__name__, type(result.left).__name__])
probe.value("types", [type(value).__name__ for value in sess.run([j, (j,), {1: j}, words, y.op],
                                                                 {i: 1, text: "a", x: []})])
probe.value("cast feeds", [sess.run(j, {i: value}) for value in (
    1.5, True, np.int64(2), np.arange(6.0).reshape(2, 3).T, np.arange(6)[::-2], np.arange(2, dtype=">i4"), range(2))])
probe.value("string feeds", [sess.run(words, {text: value}) for value in (
    u"\u00e9", b"a\0", ["a", b""], np.array(["ab", "c"]), np.array([[b"a"]]))])
probe.value("a tuple as a key", sess.run([y, j], {(x, (i,)): (np.ones(1), [2])}))
probe.value("a default", [sess.run(default), sess.run(default, {default: [3]})])
fetched = sess.run(tf.IndexedSlices(y, j), {slices: ([1], [2], None)})
probe.value("slices", [fetched.values, fetched.indices, fetched.dense_shape, type(fetched).__name__])
probe.value("a callable", sess.make_callable([y, j], [x, i])([1], 2))

try:
    sess.run(y)
except tf.errors.InvalidArgumentError as error:
    probe.value("the error's op", [error.op.name, error.node_def.op, error.error_code, "'x'" in error.message])

with tf.Graph().as_default():
    stranger = tf.placeholder(tf.float32)
guarded = tf.identity(x)
sess.graph.prevent_feeding(guarded)
sess.graph.prevent_fetching(guarded.op)

for name, action in [
    ("fetching None", lambda: sess.run([y, None], {x: []})),
    ("fetching a number", lambda: sess.run(3)),
    ("fetching a set", lambda: sess.run({y})),
    ("fetching a missing name", lambda: sess.run("nothing:0")),
    ("fetching a missing output", lambda: sess.run("x:3")),
    ("fetching what is forbidden", lambda: sess.run(guarded, {x: []})),
    ("feeding what is forbidden", lambda: sess.run(y, {x: [], guarded: []})),
    ("feeding an op's name", lambda: sess.run(y, {"x": []})),
    ("feeding a missing name", lambda: sess.run(y, {"nothing:0": []})),
    ("feeding another graph", lambda: sess.run(y, {stranger: 1})),
    ("feeding too large an int", lambda: sess.run(j, {i: 2**40})),
    ("feeding None as an int", lambda: sess.run(j, {i: None})),
    ("feeding None as a vector", lambda: sess.run(y, {x: None})),
    ("feeding text as a number", lambda: sess.run(j, {i: "a"})),
    ("feeding ragged rows", lambda: sess.run(j, {i: [[1], [1, 2]]})),
    ("feeding a list of tensors", lambda: sess.run(y, {x: [j]})),
    ("feeding too few values", lambda: sess.run(y, {(x, i): ([1],)})),
    ("an empty graph", lambda: tf.Session(graph=tf.Graph()).run("x:0")),
    ("a graph as the target", lambda: tf.Session(sess.graph)),
    ("eval in another graph's session", lambda: stranger.eval(session=sess)),
]:
    probe.raises(name, action)
