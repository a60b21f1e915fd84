"""Lookup tables: fixed ones, vocabularies with hash buckets, and mutable ones with their checkpoints."""
import os
import tempfile

import tensorflow as tf
from tensorflow.python.ops import lookup_ops

import probe

lookup = tf.contrib.lookup
os.chdir(tempfile.mkdtemp())
sess = tf.Session()


def written(name, content):
    with open(name, "wb") as out:
        out.write(content)
    return name


def show(name, *tensors):
    probe.value(name, [list(x) if isinstance(x, tuple) else x for x in sess.run(tensors)])
    probe.value(name + " shapes", [str(t.shape) for t in tensors if isinstance(t, tf.Tensor)])


def int64(values):
    return tf.constant(values, tf.int64)


words = tf.constant([["b", "zebra"], ["", "a"]])
prices = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b", "a"], [1.5, 2.5, 1.5]), -1)
probe.raises("before initializing", lambda: sess.run(prices.lookup(words)))
probe.raises("keys of another dtype", lambda: prices.lookup(int64([1])))
vocabulary = written("words.txt", b"a\r\nb\rx\nb\nlast")
columns = written("columns.tsv", b"7\ta\n 9\tb\n")
tables = {
    "prices": prices,
    "file": lookup.index_table_from_file(vocabulary),
    "same file": lookup.index_table_from_file(vocabulary, num_oov_buckets=50),
    "start of file": lookup.index_table_from_file(vocabulary, vocab_size=2, default_value=-7),
    "columns": lookup.index_table_from_file(columns, key_column_index=1, value_column_index=0),
    "tensor": lookup_ops.index_table_from_tensor(vocabulary_list=["a", "b"], num_oov_buckets=9),
    "strong": lookup.index_table_from_tensor(["b"], 99, hasher_spec=lookup.StrongHashSpec([1, 2])),
    "only buckets": lookup.IdTableWithHashBuckets(None, 99, lookup.HasherSpec("legacy", None)),
    "static": tf.lookup.StaticVocabularyTable(tf.lookup.KeyValueTensorInitializer(["a"], int64([0])), 5),
}
to_words = [lookup.index_to_string_table_from_file(vocabulary), lookup.index_to_string_table_from_tensor(["x"], "?")]
numbers = lookup.index_table_from_tensor([5, 7], dtype=tf.int32, num_oov_buckets=100)
sess.run(tf.tables_initializer())
for name, table in tables.items():
    show(name, table.lookup(words), table.size())
show("sparse", tables["tensor"].lookup(tf.SparseTensor([[0, 1], [1, 0]], ["b", "q"], [2, 2])))
show("to words", *[table.lookup(int64([0, 1, 3, 4])) for table in to_words])
show("numbers", numbers.lookup(tf.constant([7, 9])))
probe.value("assets", sess.run(tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS)))

for name, content in [("blank", b"a\n\nb\n"), ("twice", b"a\nb\na\n"), ("empty", b"")]:
    probe.raises(name, lambda: sess.run(lookup.index_table_from_file(written(name, content)).initializer))
probe.raises("no file", lambda: sess.run(lookup.index_table_from_file("absent").initializer))
probe.raises("too short", lambda: sess.run(lookup.index_table_from_file(vocabulary, vocab_size=9).initializer))
probe.raises("no column", lambda: sess.run(lookup.index_table_from_file(columns, key_column_index=2).initializer))

with tf.name_scope("scope"):
    counts = lookup.MutableHashTable(tf.string, tf.float32, [0.0, 0.0], name="counts")
sess.run(counts.insert(["a", "b", "c", "a"], [[1.0, 1], [2, 2], [3, 3], [4, 4]]))
sess.run(counts.remove(tf.constant(["b", "absent"])))
show("mutable", counts.lookup(words), counts.size())
probe.raises("uneven insert", lambda: sess.run(counts.insert(["a"], [1.0])))

dense = []
for name, dtype, marks, keys in [
    ("ints", tf.int64, (0, -1), [1, 9, 17, 25, -3]),
    ("strings", tf.string, ("", "$"), ["a", "b", "a long key"]),
    ("pairs", tf.int64, ([0, 0], [-1, -1]), [[1, 2], [3, 4], [77, 5]]),
]:
    table = lookup.MutableDenseHashTable(dtype, tf.int64, -1, *marks, initial_num_buckets=8, name=name)
    sess.run(table.insert(tf.constant(keys, dtype), int64(list(range(len(keys))))))
    probe.value(name + " buckets", list(sess.run(table.export())))
    probe.raises(name + " reserved", lambda: sess.run(table.lookup(tf.constant([marks[0]], dtype))))
    dense.append(table.lookup(tf.constant(keys[::-1], dtype)))

saver = tf.train.Saver()
path = saver.save(sess, "./tables", write_meta_graph=False)
probe.value("saved", [list(entry) for entry in tf.train.list_variables(path)])
with tf.Session() as restored:
    saver.restore(restored, path)
    probe.value("restored", restored.run([counts.lookup(words), dense]))
