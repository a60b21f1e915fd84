"""scan, map_fn, the folds and switch_case: structures, directions, empty inputs, static shapes and refusals."""

import numpy as np
import tensorflow as tf

import probe

x = tf.constant(np.arange(6.0).reshape(3, 2) / 4 + 0.5, tf.float32)
rows = tf.placeholder_with_default(x, [None, 2])
index = tf.placeholder(tf.int32, [])
sess = tf.Session()


def mix(state, row):
    return tf.sin(state) * row


RESULTS = {
    "scan": lambda: tf.scan(mix, x),
    "scan backwards": lambda: tf.scan(mix, rows, reverse=True),
    "scan of one row": lambda: tf.scan(mix, rows[:1], reverse=True),
    "scan without shapes": lambda: tf.scan(mix, x, np.ones(2, np.float32), infer_shape=False),
    "scan without gradients": lambda: tf.scan(mix, x, back_prop=False),
    "scan of a pair": lambda: tf.scan(lambda s, p: s + p[0] * tf.to_float(p[1]), (x, tf.range(3)), x[0]),
    "scan to a dict": lambda: tf.scan(lambda s, r: {"n": s["n"] + 1, "v": mix(s["v"], r)}, x, {"n": 0, "v": x[0]}),
    "map": lambda: tf.map_fn(tf.reduce_prod, rows),
    "map of an array": lambda: tf.map_fn(lambda i: x[i], np.int32([2, 0]), tf.float32),
    "map to a pair": lambda: tf.map_fn(lambda r: (tf.argmax(r), r * r), x, (tf.int64, tf.float32)),
    "map of a map": lambda: tf.map_fn(lambda r: tf.map_fn(lambda e: e * r, r), rows),
    "map of a cond": lambda: tf.map_fn(lambda r: tf.cond(r[0] > 0.7, lambda: r * r, lambda: -r), x),
    "map to a constant": lambda: tf.map_fn(lambda _: 1, x),
    "foldl": lambda: tf.foldl(mix, rows),
    "foldr": lambda: tf.foldr(mix, rows),
    "foldl of a pair": lambda: tf.foldl(lambda s, p: (s[0] + p[0], s[1] * p[1]), (x, rows)),
    "foldr to a list": lambda: tf.foldr(lambda s, r: [s[1], mix(s[0], r)], x, [x[0], x[1]]),
}
for name, build in RESULTS.items():
    result = build()
    leaves = tf.nest.flatten(result)
    shapes = [None if leaf.shape.ndims is None else leaf.shape.as_list() for leaf in leaves]
    (gradient,) = tf.gradients([tf.sin(leaf) for leaf in leaves if leaf.dtype.is_floating], x)
    slope = None if gradient is None else sess.run(gradient)
    probe.value(name, [type(result).__name__, shapes, sess.run(result), slope])
none = rows[:0]
probe.value("no rows", sess.run([tf.scan(mix, none, x[0]), tf.map_fn(tf.sin, x[:0]), tf.foldr(mix, none, x[0])]))

branches = [lambda: [x], lambda: [x * x], lambda: [tf.sin(x)]]
choices = [
    tf.switch_case(index, branches),
    tf.switch_case(index, {1: branches[0], 0: branches[1]}, default=branches[2]),
    tf.switch_case(index, [(0, branches[2])]),
]
slopes = [tf.gradients(choice, x) for choice in choices]
for number in range(-1, 4):
    probe.value(f"switch_case {number}", sess.run([choices, slopes], {index: number}))

REFUSED = {
    "map of a scalar": lambda: tf.map_fn(tf.sin, x[0, 0]),
    "scan of a list of numbers": lambda: tf.scan(mix, [1.0, 2.0]),
    "no function": lambda: tf.foldl(3, x),
    "unequal lengths": lambda: tf.map_fn(lambda p: p, (x, x[:2])),
    "a pair without a dtype": lambda: tf.map_fn(lambda r: (r, r), x),
    "a tuple for a list": lambda: tf.scan(lambda s, _: tuple(s), x, [1.0, 2.0]),
    "a growing fold": lambda: tf.foldl(lambda s, r: tf.concat([s, r], 0), x),
    "a growing scan": lambda: tf.scan(lambda s, r: tf.concat([s, r], 0), x),
    "a ragged map": lambda: sess.run(tf.map_fn(tf.range, tf.constant([1, 2]))),
    "nothing to start from": lambda: sess.run(tf.scan(mix, rows[:0])),
    "a Python index": lambda: tf.switch_case(0, branches),
    "a float index": lambda: tf.switch_case(x[0, 0], branches),
    "no branches": lambda: tf.switch_case(index, []),
    "a gap in the numbers": lambda: tf.switch_case(index, {0: branches[0], 2: branches[1]}),
    "two dtypes": lambda: tf.switch_case(index, [lambda: x, lambda: index]),
    "two structures": lambda: tf.switch_case(index, [lambda: x, lambda: [x]]),
}
for name, build in REFUSED.items():
    probe.raises(name, build)
