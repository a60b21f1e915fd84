"""Ragged tensors: making, converting, indexing, joining, arithmetic, reductions and strings."""
import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
Ragged = tf.RaggedTensor
rows = tf.ragged.constant([[3, 1, 4, 1], [], [5, 9, 2], [6], []])
deep = tf.ragged.constant([[[1.0, 2.0], [3.0]], [], [[], [4.0], [5.0, 6.0, 7.0]]])
pairs = tf.ragged.constant([[[1, 2], [3, 4]], [[5, 6]]], ragged_rank=1)
words = tf.ragged.constant([["so long", "été"], [""]])
fed = tf.ragged.placeholder(tf.int32, 2, [2])
feeds = {fed: tf.ragged.constant_value([[[[1, 2]], []], [[[3, 4], [5, 6]]]], np.int32, inner_shape=(2,))}
flat = np.arange(5)


def plain(value):
    if isinstance(value, tf.ragged.RaggedTensorValue):
        return [repr(value.to_list()), value.ragged_rank, value.row_splits.dtype.name, value.flat_values]
    return [plain(part) for part in value] if isinstance(value, (list, tuple)) else value


def grown_in_a_loop():
    return tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, tf.concat([x, x + 1], 1)), [0, rows])[1]


CASES = {
    "constants": lambda: [rows, deep, pairs, words, tf.ragged.constant([[], []]), tf.ragged.constant([1, 2]), fed],
    "factories": lambda: [
        Ragged.from_row_splits(flat, [0, 2, 2, 5]),
        Ragged.from_row_lengths(flat, np.int32([4, 1])),
        Ragged.from_row_starts(flat, [0, 3]),
        Ragged.from_row_limits(flat, [0, 5]),
        Ragged.from_value_rowids(flat, [0, 0, 2, 2, 2], nrows=4),
        Ragged.from_nested_row_lengths(flat, [[2, 1], [1, 0, 4]]),
        Ragged.from_nested_row_splits(flat, [[0, 2], [0, 1, 5]]),
        Ragged.from_nested_value_rowids(flat, [[0, 2], [0, 0, 0, 1, 1]]),
    ],
    "partitions": lambda: [
        rows.nrows(), rows.row_starts(), rows.row_limits(), rows.value_rowids(), deep.row_lengths(2)
    ],
    "lengths": lambda: [
        deep.nested_row_lengths(), pairs.row_lengths(2), deep.bounding_shape(), pairs.bounding_shape(1)
    ],
    "ids": lambda: [tf.ragged.row_splits_to_segment_ids([0, 2, 2, 3]), tf.ragged.segment_ids_to_row_splits([0, 0, 2])],
    "dense": lambda: [
        rows.to_tensor(), deep.to_tensor(-1.0), pairs.to_tensor([8, 9]), words.to_tensor(), fed.to_tensor()
    ],
    "from dense": lambda: [
        Ragged.from_tensor([[5, 0, 7, 0], [0, 0, 0, 0]], padding=0),
        Ragged.from_tensor([[1, 2], [3, 4], [5, 6]], lengths=[1, 9, 0]),
        Ragged.from_tensor(deep.to_tensor(), padding=0.0, ragged_rank=2),
    ],
    "sparse": lambda: [deep.to_sparse(), pairs.to_sparse(), Ragged.from_sparse(rows.to_sparse())],
    "ranges": lambda: [tf.ragged.range([2, 0, 3]), tf.ragged.range([0, 5], 6, 2.5)],
    "rows": lambda: [rows[2], rows[-2], rows[0, 1], rows[1:4], rows[::-2], deep[2, 1:], rows[None], rows[:, None]],
    "inner slices": lambda: [rows[:, :2], rows[:, -2:], rows[:, 1::2], deep[..., :1], pairs[:, :, 0]],
    "gather": lambda: [tf.gather(deep, [2, 0, 2]), tf.gather(tf.range(10) * 2, rows), tf.gather(rows, [[0], [3]])],
    "masks": lambda: [tf.ragged.boolean_mask(rows, rows > 2), tf.ragged.boolean_mask(deep, [True, False, True])],
    "concat": lambda: [tf.concat([deep, deep + 1], axis) for axis in (0, 1, 2)] + [tf.concat([[[0]] * 5, rows], 1)],
    "stack": lambda: [tf.stack([rows, -rows], axis) for axis in (0, 1)] + [tf.expand_dims(rows, -1)],
    "operators": lambda: [
        rows + 1, 10 - rows, rows * rows, rows / 2, rows // 2, rows % 2, ~(rows < 3), abs(-deep) ** 2
    ],
    "broadcasting": lambda: [rows + [[1], [2], [3], [4], [5]], pairs * [10, 100], tf.maximum(2.5, deep)],
    "functions": lambda: [
        tf.cast(rows, tf.float64), tf.square(rows), tf.add_n([rows, rows]), tf.size(deep), tf.rank(deep)
    ],
    "flat": lambda: [tf.ragged.map_flat_values(tf.one_hot, pairs[:, :, 0], 6), rows.with_row_splits_dtype(tf.int32)],
    "sums": lambda: [tf.reduce_sum(deep, axis) for axis in (None, 0, 1, 2, [1, 2])] + [tf.reduce_sum(pairs, -1)],
    "extremes": lambda: [
        tf.reduce_max(rows, 0), tf.reduce_min(rows, 1), tf.reduce_prod(rows, 1), tf.reduce_mean(rows, 1)
    ],
    "truths": lambda: [tf.reduce_any(rows > 4, 1), tf.reduce_all(rows > 1, 1)],
    "gradient": lambda: tf.gradients(tf.square(tf.reduce_sum(deep * 2, 2).to_tensor()), deep.flat_values),
    "split": lambda: [tf.strings.split(["a b", "", "c"], result_type="RaggedTensor"), tf.strings.bytes_split(words)],
    "unicode": lambda: [
        tf.strings.unicode_decode_with_offsets(words, "UTF-8"),
        tf.strings.unicode_split([["hé", "a"]], "UTF-8"),
        tf.strings.unicode_encode(rows + 64, "UTF-8"),
        tf.strings.length(words),
    ],
    "loop": grown_in_a_loop,
    "branch": lambda: tf.cond(tf.constant(False), lambda: rows, lambda: rows[:2]),
}
for name, build in sorted(CASES.items()):
    built = [tf.convert_to_tensor(x) if isinstance(x, tf.IndexedSlices) else x for x in tf.nest.flatten(build())]
    probe.value(name, plain(sess.run(built, feeds)))
probe.value("shapes", [each.shape.as_list() for each in (rows, deep, pairs, fed, rows + 1, tf.reduce_sum(deep, 2))])

probe.raises("uneven depth", lambda: tf.ragged.constant([[1], 2]))
probe.raises("uneven inner lists", lambda: tf.ragged.constant([[[1], [2, 3]]], ragged_rank=1))
probe.raises("index into a ragged axis", lambda: rows[:, 0])
probe.raises("splits that fall short", lambda: sess.run(Ragged.from_row_splits(flat, tf.identity([0, 2, 4]))))
probe.raises("other rows", lambda: sess.run(tf.add_n([rows, rows[::-1]])))
probe.raises("columns that do not fit", lambda: sess.run(rows + [1, 2, 3, 4]))
probe.raises("gaps", lambda: sess.run(Ragged.from_sparse(tf.SparseTensor([[0, 1]], [1], [1, 2]))))
