"""The elements, static shapes and refusals of tf.data's sources and transformations."""
import collections

import numpy as np
import tensorflow as tf

import probe

D, X, C = tf.data.Dataset, tf.data.experimental, tf.contrib.data
nest = tf.nest
Pair = collections.namedtuple("Pair", "left right")
i64 = np.int64


def drain(make, limit=40):
    with tf.Graph().as_default(), tf.Session() as sess:
        iterator = make().make_initializable_iterator()
        element, elements = iterator.get_next(), []
        sess.run([tf.global_variables_initializer(), tf.tables_initializer()])
        sess.run(iterator.initializer)
        try:
            while len(elements) < limit:
                elements.append([np.asarray(part) for part in nest.flatten(sess.run(element))])
        except tf.errors.OutOfRangeError:
            pass
        return [str(shape) for shape in nest.flatten(iterator.output_shapes)], elements


def show(name, make, limit=40):
    probe.value(name, drain(make, limit))


def refuses(name, make):
    probe.raises(name, lambda: drain(make))


def copies(x):
    return D.from_tensors(x).repeat(x % 4)


def ragged():
    return D.from_tensor_slices([3, 0, 5, 1, 2, 6, 4]).map(tf.range)


def sparse():
    return tf.SparseTensor([[0, 1], [0, 2], [2, 0]], [1.0, 2.0, 3.0], [3, 4])


show("ranges", lambda: D.zip((D.range(4), D.range(2, 9), D.range(10, -5, -4))))
show("nested slices", lambda: D.from_tensor_slices({"b": Pair([1, 2], ["x", "y"]), "a": np.eye(2)}))
show("a named tuple is one argument", lambda: D.from_tensors(Pair(1, 2)).map(lambda p: [p.right, [p.left, 7]]))
show("take, skip, shard", lambda: D.range(30).skip(3).take(20).shard(3, 1).take(-1))
show("concatenate", lambda: D.from_tensors([1, 2]).concatenate(D.from_tensors([3])).repeat(2).enumerate(5))
show("empty for ever", lambda: D.range(0).repeat())
show("shuffle", lambda: D.range(10).shuffle(10, seed=1).batch(10).repeat(3))
show("shuffle then repeat", lambda: D.range(10).shuffle(4, seed=1).repeat(3))
show("shuffle once", lambda: D.range(10).shuffle(4, seed=0, reshuffle_each_iteration=False).repeat(2))
show("shuffle_and_repeat", lambda: D.range(7).apply(X.shuffle_and_repeat(20, seed=5)), 30)
show("zip of one shuffle", lambda: (lambda d: D.zip((d, d.map(tf.negative))))(D.range(6).shuffle(6, seed=2)))
show("cache", lambda: D.range(5).shuffle(5, seed=3).cache().repeat(2))
show("random", lambda: X.RandomDataset(4), 6)
show("batches of batches", lambda: D.range(11).batch(2, True).batch(2))
show("unbatch", lambda: D.from_tensors(([[1, 2], [3, 4]], ["a", "b"])).repeat(2).apply(X.unbatch()))
show(
    "padded",
    lambda: ragged().map(lambda v: tf.fill([tf.size(v) % 3, 2, tf.size(v)], 7)).padded_batch(3, [None, 2, None], -1),
)
show(
    "padded in the middle",
    lambda: ragged().map(lambda v: tf.tile(v[None, :, None], [2, 1, 2])).padded_batch(4, [3, None, 2]),
)
show("windows", lambda: D.range(7).window(3, 2, 2).flat_map(lambda w: w.batch(9)))
show(
    "far windows",
    lambda: D.zip((D.range(12), D.range(5, 99))).window(2, 5, 1, True).flat_map(lambda a, b: D.zip((a, b)).batch(2)),
)
show("sliding", lambda: D.range(7).apply(C.sliding_window_batch(3, window_shift=2)))
show("interleave", lambda: D.range(9).interleave(copies, 3, 2))
show("parallel interleave", lambda: D.range(9).interleave(copies, 3, 1, 2))
show("contrib's interleave", lambda: D.range(9).apply(C.parallel_interleave(copies, 20)))
show("parallel map", lambda: D.range(100).map(tf.square, 4).prefetch(X.AUTOTUNE).filter(lambda x: x % 7 < 1))
show("map_and_batch", lambda: D.range(7).apply(C.map_and_batch(lambda x: (x, 2 * x), 3, drop_remainder=True)))
show("scan", lambda: D.range(4).apply(X.scan(i64([1]), lambda s, x: (tf.concat([s, [x]], 0), s))))
show("counter", lambda: X.Counter(3, -2, tf.int32).apply(X.take_while(lambda x: x > -4)))
show("unique", lambda: D.from_tensor_slices(["a", "b", "a", ""]).apply(X.unique()))
show(
    "ignore_errors",
    lambda: D.from_tensor_slices([1.0, np.nan, 2.0]).map(lambda x: tf.check_numerics(x, "")).apply(X.ignore_errors()),
)
show("choose", lambda: X.choose_from_datasets([D.range(2), D.range(10, 14)], D.range(2).repeat()))
show("group_by_window", lambda: D.range(9).apply(X.group_by_window(lambda x: 2 - x % 3, lambda _, w: w.batch(9), 2)))
show("buckets", lambda: ragged().apply(X.bucket_by_sequence_length(tf.size, [2, 5], [2, 2, 1])))
show(
    "whole buckets",
    lambda: ragged().apply(X.bucket_by_sequence_length(tf.size, [3, 8], [2, 3, 1], pad_to_bucket_boundary=True)),
)
show(
    "group_by_reducer",
    lambda: D.range(9).apply(X.group_by_reducer(lambda x: x % 2, X.Reducer(lambda k: k, tf.add, tf.negative))),
)
show("sparse rows", lambda: D.from_tensor_slices(sparse()).map(lambda s: s * 2.0).batch(2))
show("sparse unbatched", lambda: D.from_tensors((sparse(), [1, 2, 3])).apply(X.unbatch()))
show(
    "dense to sparse",
    lambda: ragged().apply(X.dense_to_sparse_batch(4, [7])).map(tf.sparse.to_dense).map(tf.reduce_sum),
)
show(
    "generator",
    lambda: D.from_generator(
        lambda n: ({"n": i, "s": ["é"] * i} for i in range(n)), {"n": tf.float32, "s": tf.string}, args=[3]
    ).repeat(2),
)


def with_control_flow():
    scale, limit = tf.Variable(3, use_resource=True), tf.constant(20)

    def grow(x):
        start = tf.cond(x > 0, lambda: x, lambda: limit)
        return tf.while_loop(lambda v: v < limit, lambda v: v * scale, [start])

    return D.from_tensor_slices([0, 1, 2]).flat_map(lambda x: D.from_tensors(x).map(grow))


def with_effects():
    calls = tf.Variable(0, use_resource=True)

    def count(x):
        calls.assign_add(1)
        return x, calls * 10

    return D.range(3).map(count)


show("control flow and captures", with_control_flow)
show("effects happen in order", with_effects)

refuses("slices of a scalar", lambda: D.from_tensor_slices(1))
refuses("unequal rows", lambda: D.from_tensor_slices(([1], [1, 2])))
refuses("step of zero", lambda: D.range(1, 2, 0))
refuses("batches of none", lambda: D.range(2).batch(0))
refuses("no such shard", lambda: D.range(2).shard(2, 3))
refuses("ragged batch", lambda: ragged().batch(2))
refuses("map to nothing", lambda: D.range(2).map(lambda x: None))
refuses("filter by a number", lambda: D.range(2).filter(lambda x: x))
refuses("flat_map to a tensor", lambda: D.range(2).flat_map(lambda x: x))
refuses("concatenate other types", lambda: D.range(2).concatenate(D.from_tensors(1.0)))
refuses("zip a list", lambda: D.zip([D.range(2), D.range(2)]))
refuses("pad to another rank", lambda: D.range(2).padded_batch(2, [3]))
refuses("pad with a float", lambda: ragged().padded_batch(2, [None], 1.5))
refuses("unused assertion", lambda: D.range(2).map(lambda x: (tf.Assert(x < 1, [x]), x)[1]))
refuses("generator's shape", lambda: D.from_generator(lambda: [[1, 2]], tf.int32, [3]))
refuses("generator's type", lambda: D.from_generator(lambda: ["a"], tf.int32))
refuses("generator's nesting", lambda: D.from_generator(lambda: [1], (tf.int32, tf.int32)))
refuses("generator's own error", lambda: D.from_generator(lambda: ({}[0] for _ in "a"), tf.int32))

with tf.Session() as sess:
    sized = [D.range(7).batch(2), D.range(7).repeat().take(3), D.range(1).repeat(), D.range(7).filter(lambda x: True)]
    probe.value("cardinality", sess.run([X.cardinality(dataset) for dataset in sized]))
    probe.value("reduce", sess.run(D.range(5).reduce((i64(0), i64(1)), lambda s, x: (s[0] + x, s[1] * 2))))
    probe.value("single element", sess.run(X.get_single_element(D.range(3).batch(5))))
    probe.raises("two elements", lambda: sess.run(X.get_single_element(D.range(2))))

    shared = tf.data.Iterator.from_structure(tf.int64, [])
    element = shared.get_next()
    for start in (5, 8):
        sess.run(shared.make_initializer(D.range(start, 10)))
        probe.value("reinitializable from %d" % start, [sess.run(element), sess.run(element)])
    probe.raises("initializer of other types", lambda: shared.make_initializer(D.from_tensors(1.0)))
    probe.raises("initializer of other shapes", lambda: shared.make_initializer(D.range(2).batch(2)))
    probe.raises("no initializer", lambda: shared.initializer)

    handle = tf.placeholder(tf.string, [])
    fed = tf.data.Iterator.from_string_handle(handle, tf.int64).get_next()
    handles = sess.run([D.range(start, 99).make_one_shot_iterator().string_handle() for start in (0, 50)])
    probe.value("feedable", [sess.run(fed, {handle: handles[i]}) for i in (0, 1, 1, 0)])
    floats = sess.run(D.from_tensors(1.0).make_one_shot_iterator().string_handle())
    probe.raises("handle of other types", lambda: sess.run(fed, {handle: floats}))
    probe.raises("not a handle", lambda: sess.run(fed, {handle: "train"}))

    optional = X.get_next_as_optional(D.range(2).make_one_shot_iterator())
    value = tf.cond(optional.has_value(), optional.get_value, lambda: tf.constant(-1, tf.int64))
    probe.value("optional", [sess.run(value) for _ in range(4)])
    probe.raises("value of nothing", lambda: sess.run(optional.get_value()))
    probe.value("names", [element.name, fed.op.type, shared.string_handle().name])
