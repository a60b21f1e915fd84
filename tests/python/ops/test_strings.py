"""The string and table ops that TensorFlow 1.14 has no public function for."""

import pytest

import graphmill.v1 as tf
from graphmill.v1._framework.apply import apply_op
from graphmill.v1._sparse import packing


def test_segments_join_in_order():
    joined = tf.strings.unsorted_segment_join([["a", "b"], ["c", "d"], ["e", "f"]], [2, 0, 2], 3, "-")
    assert joined.shape == [3, 2]
    assert tf.Session().run(joined).tolist() == [[b"c", b"d"], [b"", b""], [b"a-e", b"b-f"]]


@pytest.mark.parametrize(
    ("options", "first_row"),
    [
        ({"ngram_width": [1, 2]}, "a b c a-b b-c"),
        ({"ngram_width": 3, "pad_values": ("<", ">")}, "<-<-a <-a-b a-b-c b-c-> c->->"),
        ({"ngram_width": 3, "pad_values": "_", "padding_width": 1}, "_-a-b a-b-c b-c-_"),
        ({"ngram_width": 4}, ""),
        ({"ngram_width": 4, "preserve_short_sequences": True}, "a-b-c"),
    ],
)
def test_ngrams(options, first_row):
    rows = tf.Session().run(tf.strings.ngrams([list("abc"), list("ABC")], separator="-", **options))
    assert rows.tolist() == [first_row.encode().split(), first_row.upper().encode().split()]


def test_padded_raw_cuts_and_pads():
    numbers = apply_op("DecodePaddedRaw", [b"\1", b"\1\1\2\0\3"], 4, out_type=tf.int16)
    assert tf.Session().run(numbers).tolist() == [[1, 0], [257, 2]]


def test_fill_cannot_change_the_format():
    with pytest.raises(tf.errors.InvalidArgumentError, match="fill must be"):
        tf.Session().run(tf.as_string([5], width=4, fill="s"))


def batch():
    return tf.SparseTensor([[0, 1], [2, 0]], ["a", "b"], [3, 2])


def test_sparse_tensors_travel_as_variants():
    rows = tf.serialize_many_sparse(batch(), out_type=tf.variant)
    indices, values, shape = tf.Session().run(packing.deserialize_sparse(rows[::-1], tf.string))
    assert (indices.tolist(), values.tolist(), shape.tolist()) == ([[0, 0], [2, 1]], [b"b", b"a"], [3, 2])


def test_a_stored_sparse_tensor_is_taken_once():
    rows = batch()
    handles = tf.raw_ops.AddManySparseToTensorsMap(rows.indices, rows.values, rows.dense_shape)
    with tf.Session() as sess:
        taken = tf.raw_ops.TakeManySparseFromTensorsMap(sess.run(handles)[1:], tf.string, shared_name=handles.op.name)
        indices, values, shape = sess.run(taken)
        assert (indices.tolist(), values.tolist(), shape.tolist()) == ([[1, 0]], [b"b"], [2, 2])
        with pytest.raises(tf.errors.InvalidArgumentError, match="only once"):
            sess.run(taken)


def test_tables_of_old_graphs_have_string_handles():
    table = apply_op("HashTable", key_dtype=tf.string, value_dtype=tf.int32)
    found = apply_op("LookupTableFind", table, ["b", "c"], -1)
    with tf.Session() as sess:
        sess.run(apply_op("InitializeTable", table, ["a", "b"], [1, 2]))
        sess.run(apply_op("InitializeTable", table, ["b", "a"], [2, 1]))
        assert (found.shape, sess.run(found).tolist()) == ([2], [2, -1])
        with pytest.raises(tf.errors.FailedPreconditionError, match="already initialized"):
            sess.run(apply_op("InitializeTable", table, ["a", "b"], [1, 3]))
