"""Unusual arguments of the array ops: which ones work, and whether the others fail when built or when run."""

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
x = tf.constant(np.arange(6, dtype=np.float32).reshape(2, 3))
level = tf.ones([2, 1])

for name, result in [
    ("zeros of a number", tf.zeros(2)),
    ("zeros of a static shape", tf.zeros(x.shape, tf.int32)),
    ("zeros of dimensions", tf.zeros([x.shape[0], 1])),
    ("zeros of an array", tf.zeros(np.array([1, 2]))),
    ("reshape of nothing", tf.reshape(tf.zeros([0, 3]), [-1, 3])),
    ("-1 beside a zero", tf.reshape(tf.zeros([0, 3]), [0, -1])),
    ("-1 beside a zero, of two zeros", tf.reshape(tf.zeros([0, 0, 3]), [0, -1])),
    ("stack of one tensor", tf.stack(x)),
    ("concat of lists", tf.concat([[1], [2, 3]], 0)),
    ("concat of one tensor", tf.concat(x, 0)),
    ("split by a dimension", tf.split(x, x.shape[1], 1)),
    ("list as a subscript", x[[1, 2]]),
    ("NumPy integers as a subscript", x[np.int64(1), np.int32(1) :]),
    ("dimension as a bound", x[:, : x.shape[0]]),
    ("one_hot of integers", tf.one_hot([1], 2, dtype=tf.int32)),
    ("one_hot with one value", tf.one_hot([1], 2, off_value=-1)),
    ("sequence_mask of floats", tf.sequence_mask([1.0, 2.5], 3, tf.float32)),
    ("pad strings", tf.pad(["a"], [[1, 0]], constant_values="b")),
    ("integer segment mean", tf.segment_mean([-3, -4, 5], [0, 0, 2])),
    ("empty maximum", tf.unsorted_segment_max(x, [1, 1], 2)),
    ("ties", tf.gradients(tf.segment_max(level, [0, 0]) + tf.unsorted_segment_min(level, [0, -1], 1), level)),
    ("gather_nd of no coordinates", tf.gather_nd(x, tf.zeros([2, 0], tf.int32))),
    ("boolean_mask by numbers", tf.boolean_mask(x, [0, 2])),
    ("meshgrid of one", tf.meshgrid([1, 2])),
    ("unsorted positions", tf.sparse_to_dense([2, 0], [3], [5, 6], validate_indices=False)),
]:
    probe.value(name, sess.run(result))

for name, build in [
    ("reshape to a float", lambda: tf.reshape(x, [1.5, 4])),
    ("reshape to None", lambda: tf.reshape(x, [None, 3])),
    ("reshape to a scalar shape", lambda: tf.reshape(x, -1)),
    ("reshape to another size", lambda: tf.reshape(x, [4])),
    ("zeros of None", lambda: tf.zeros([None, 2])),
    ("zeros of a negative size", lambda: tf.zeros([-1, 2])),
    ("concat of two dtypes", lambda: tf.concat([x, tf.zeros([2, 3], tf.int32)], 0)),
    ("concat of nothing", lambda: tf.concat([], 0)),
    ("stack of two dtypes", lambda: tf.stack([x, tf.zeros([2, 3], tf.int32)])),
    ("stack at a bad axis", lambda: tf.stack([x, x], 3)),
    ("unstack of an unknown size", lambda: tf.unstack(tf.placeholder(tf.float32, [None]))),
    ("split into none", lambda: tf.split(x, 0)),
    ("split by sizes that do not add up", lambda: tf.split(x, [1, 1], 1)),
    ("transpose with a repeat", lambda: tf.transpose(x, [0, 0])),
    ("transpose with a negative axis", lambda: tf.transpose(x, [-1, 0])),
    ("slice past the end", lambda: tf.slice(x, [1, 0], [2, 1])),
    ("slice of the rest from past the end", lambda: tf.slice(x, [3, 0], [-1, 1])),
    ("slice from before the start", lambda: tf.slice(x, [-1, 0], [1, 1])),
    ("index past the end", lambda: x[2]),
    ("too many indices", lambda: x[0, 0, 0]),
    ("two ellipses", lambda: x[..., ...]),
    ("float index", lambda: x[1.0]),
    ("vector index", lambda: x[tf.constant([0, 1])]),
    ("gather by floats", lambda: tf.gather(x, [1.0])),
    ("gather past the end", lambda: tf.gather(x, [2])),
    ("negative padding", lambda: tf.pad(x, [[-1, 0], [0, 0]])),
    ("reflection too wide", lambda: tf.pad(x, [[2, 0], [0, 0]], "REFLECT")),
    ("tile by too few", lambda: tf.tile(x, [2])),
    ("tile by a negative", lambda: tf.tile(x, [-2, 1])),
    ("broadcast to less", lambda: tf.broadcast_to(x, [2, 1])),
    ("negative depth", lambda: tf.one_hot([0], -1)),
    ("reverse twice", lambda: tf.reverse(x, [0, 0])),
    ("unique of a matrix", lambda: tf.unique(x)),
    ("segments of too few ids", lambda: tf.segment_sum(x, [0])),
    ("unsorted segments of too few ids", lambda: tf.unsorted_segment_sum(x, [0], 1)),
    ("scatter of too many updates", lambda: tf.scatter_nd([[0]], [1, 2], [3])),
    ("where with one choice", lambda: tf.where(x > 0, x)),
]:
    probe.raises(name, lambda build=build: sess.run(build()))
