"""The entries, their order, the gradients and the refusals of the sparse ops."""

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()


def show(name, fetches):
    probe.value(name, sess.run(fetches))


def refuses(name, build):
    probe.raises(name, lambda: sess.run(build()))


a = tf.SparseTensor([[0, 0], [0, 2], [2, 1], [2, 3]], [1.0, -2.0, 3.0, 0.25], [4, 5])
b = tf.SparseTensor([[0, 2], [1, 1], [2, 1]], [2.0, -5.0, 1.0], [4, 5])
unsorted = tf.SparseTensor([[2, 1], [0, 2], [0, 0]], [1.0, -2.0, 3.0], [4, 5])
words = tf.SparseTensor([[2, 1], [0, 2]], ["x", "yy"], [3, 3])
cube = tf.SparseTensor([[0, 0, 1], [0, 1, 0], [0, 1, 2], [1, 1, 2]], [1.0, -2.0, 3.0, 4.0], [2, 2, 3])
nothing = tf.SparseTensor(np.zeros([0, 2], np.int64), np.zeros([0], np.float32), [4, 5])
dense = tf.reshape(tf.range(1.0, 21.0), [4, 5])

show("dense", [tf.sparse.to_dense(a, -1.0), tf.sparse.to_dense(tf.sparse_reorder(words), "")])
show("reorder", [tf.sparse_reorder(unsorted), tf.sparse_reorder(nothing)])
show("reshape", [tf.sparse_reshape(unsorted, [2, -1, 2]), tf.sparse_reshape(cube, [-1])])
show("transpose", [tf.sparse_transpose(a), tf.sparse_transpose(cube, [2, 0, 1]), tf.sparse_transpose(words)])
show("concat", [tf.sparse_concat(axis, [unsorted, nothing, b]) for axis in (0, -1)])
show("expanding concat", tf.sparse_concat(1, [a, tf.sparse.eye(2, 3)], expand_nonconcat_dim=True))
show("split", [tf.sparse_split(sp_input=a, num_split=3, axis=axis) for axis in (0, 1)])
show("slice", [tf.sparse_slice(unsorted, [0, 1], [9, 9]), tf.sparse_slice(a, [1, 1], [2, 2])])
show("retain", tf.sparse_retain(a, [True, False, False, True]))
show("fill", [tf.sparse_fill_empty_rows(x, filler) for x, filler in [(unsorted, 9.0), (words, "?"), (nothing, 1.0)]])
show("reset", [tf.sparse_reset_shape(b), tf.sparse_reset_shape(b, [5, 5]), tf.sparse_reset_shape(nothing)])
show("expand", [tf.sparse.expand_dims(a, axis) for axis in (None, 0, 1, -2)])
show("add", [tf.sparse_add(a, b), tf.sparse_add(a, b, 0.5), tf.sparse_add(dense, a), tf.sparse_add(a, nothing)])
show("extrema", [tf.sparse_maximum(a, b), tf.sparse_minimum(a, b)])
show("with dense", [a * dense, dense * a, a / dense[0], a * 2.0, a * dense[:, :1], tf.to_int32(a) / 2, nothing * 2.0])
show("unary", [f(a).values for f in (tf.abs, tf.negative, tf.square, tf.sign, tf.tanh, tf.erf)])
show("softmax", [tf.sparse_softmax(a), tf.sparse_softmax(cube)])
for reduce in (tf.sparse.reduce_sum, tf.sparse.reduce_max, tf.sparse.reduce_sum_sparse, tf.sparse.reduce_max_sparse):
    show(reduce.__name__, [reduce(cube), reduce(cube, 1), reduce(cube, [0, -1], True), reduce(b, 1)])
show("from dense", tf.contrib.layers.dense_to_sparse([[1, 0, 2], [2, 2, 0]], eos_token=2))

ids = tf.SparseTensor([[0, 0], [0, 1], [0, 2], [2, 0]], [3, 0, 1, 1], [4, 3])
weights = tf.SparseTensor(ids.indices, [1.0, 2.0, -0.5, 3.0], [4, 3])
show("ids", [tf.sparse_merge(ids, weights, 6), tf.sparse_to_indicator(ids, 4)])
for combiner in ("sum", "mean", "sqrtn"):
    for given in (None, weights):
        title = f"{combiner} {'with' if given else 'without'} weights"
        show(title, tf.gather(tf.nn.embedding_lookup_sparse(dense, ids, given, combiner=combiner), [0, 2]))
        doubtful = tf.SparseTensor(ids.indices, ids.values - 1, ids.dense_shape)
        show(
            f"safe {title}",
            [tf.nn.safe_embedding_lookup_sparse([dense], doubtful, given, combiner, default) for default in (None, 2)],
        )

bags = tf.nn.embedding_lookup_sparse(dense, ids, None, combiner="sqrtn")
show("gradient of bags", tf.convert_to_tensor(tf.gradients(tf.square(bags), dense)[0]))

outside = tf.SparseTensor([[4, 0]], [1.0], [4, 5])
refuses("unsorted to dense", lambda: tf.sparse.to_dense(unsorted))
refuses("outside to dense", lambda: tf.sparse.to_dense(outside))
refuses("outside times a matrix", lambda: tf.sparse.matmul(outside, dense, adjoint_b=True))
refuses("outside plus dense", lambda: tf.sparse_add(outside, dense))
refuses("inner sizes", lambda: tf.sparse.matmul(a, dense))
refuses("reshape to another size", lambda: tf.sparse_reshape(a, [3, 7]))
refuses("smaller shape", lambda: tf.sparse_reset_shape(a, [3, 5]))
refuses("too many pieces", lambda: tf.sparse_split(sp_input=a, num_split=5, axis=0))
refuses("a dense input", lambda: tf.sparse_reorder(dense))
