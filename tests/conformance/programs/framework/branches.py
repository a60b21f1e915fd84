"""What cond and case return, which side effects they have, and what they refuse."""
import collections

import tensorflow as tf

import probe

Pair = collections.namedtuple("Pair", "left right")
p, q = tf.placeholder(tf.bool, []), tf.placeholder(tf.bool, [])
x = tf.constant([1.0, 2.0])
count = tf.Variable(0)
sess = tf.Session()
sess.run(count.initializer)
inside = []


def remembered():
    inside.append(x * 2)
    return inside[0]


def rows(scale):
    return lambda: tf.IndexedSlices(x * scale, tf.constant([0, scale]), tf.constant([4]))


with tf.control_dependencies([count.assign_add(100)]):
    waiting = tf.cond(p, lambda: x, lambda: x)
results = collections.OrderedDict([
    ("tensors", tf.cond(p, remembered, lambda: x)),
    ("nested", tf.cond(p, lambda: {"a": Pair(1, [x])}, lambda: {"a": Pair(2, [-x])})),
    ("one in a list", tf.cond(p, lambda: [1], lambda: [2])),
    ("strict", tf.cond(p, lambda: [1], lambda: [2], strict=True)),
    ("operations", tf.cond(p, lambda: tf.group(count.assign_add(1)), tf.no_op)),
    ("references", tf.cond(p, lambda: count.assign_add(10), lambda: count)),
    ("slices", tf.cond(p, rows(2), rows(3))),
    ("control dependencies", waiting),
    ("case", tf.case([(q, lambda: 1), (p, lambda: 2)], lambda: 3)),
    ("case as a dict", tf.case({q: lambda: 1, p: lambda: 2}, lambda: 3, exclusive=True)),
])
for flag in (True, False):
    for name, result in results.items():
        probe.value("%s, %s" % (name, flag), [sess.run(result, {p: flag, q: False}), sess.run(count)])
probe.value("names and shapes", [results["tensors"].name, results["tensors"].shape.as_list(), results["case"].name,
                                 tf.cond(p, lambda: x, lambda: x[:1]).shape.as_list()])

no_default = tf.case([(p, lambda: 1), (q, lambda: tf.constant(2))])
probe.value("no default", sess.run(no_default, {p: False, q: True}))
probe.value("a use of a tensor from a branch", sess.run(inside[0] + 1, {p: True}))
check = tf.Assert(p, ["x is", x])
probe.value("an assertion that holds", sess.run(check, {p: True}))

for name, action in [
    ("an assertion that fails", lambda: sess.run(check, {p: False})),
    ("no default and no match", lambda: sess.run(no_default, {p: False, q: False})),
    ("two exclusive matches", lambda: sess.run(results["case as a dict"], {p: True, q: True})),
    ("fetching from a branch", lambda: sess.run(inside[0], {p: True})),
    ("a Python bool", lambda: tf.cond(True, lambda: 1, lambda: 2)),
    ("an int predicate", lambda: tf.cond(count, lambda: 1, lambda: 2)),
    ("a vector predicate", lambda: tf.cond(x > 1, lambda: 1, lambda: 2)),
    ("two dtypes", lambda: tf.cond(p, lambda: 1, lambda: 2.0)),
    ("a list and a tuple", lambda: tf.cond(p, lambda: (1, 2), lambda: [1, 2])),
    ("no result", lambda: tf.cond(p, lambda: None, lambda: None)),
    ("empty results", lambda: tf.cond(p, list, list)),
    ("one branch", lambda: tf.cond(p, lambda: 1)),
]:
    probe.raises(name, action)
