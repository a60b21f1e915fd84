"""Partitioned variables, and the ways to start variables from a checkpoint."""

import numpy as np
import tensorflow as tf

import probe

TABLE = np.arange(35, dtype=np.float32).reshape(7, 5)


def described(variables):
    return [[v.op.name, v.shape.as_list(), v._save_slice_info and v._save_slice_info.spec] for v in variables]


partitioners = [
    tf.fixed_size_partitioner(50),
    tf.fixed_size_partitioner(2, axis=1),
    tf.variable_axis_size_partitioner(100),
    tf.variable_axis_size_partitioner(5, max_shards=9),
    tf.min_max_variable_partitioner(8, min_slice_size=50),
]
probe.value("partitions", [cut(shape=tf.TensorShape([23, 3]), dtype=tf.float32) for cut in partitioners])

with tf.variable_scope("old", partitioner=tf.fixed_size_partitioner(3), regularizer=tf.nn.l2_loss):
    table = tf.get_variable("table", initializer=tf.constant(TABLE))
    drawn = tf.get_variable("drawn", [6, 4], initializer=tf.glorot_uniform_initializer(seed=1))
    tf.get_variable("scalar", [], initializer=tf.ones_initializer())
    rows = [tf.nn.embedding_lookup(table, [6, 0, 3], strategy) for strategy in ("mod", "div")]
    train = tf.train.MomentumOptimizer(0.5, 0.9).minimize(tf.reduce_sum(rows[1]))
with tf.variable_scope("old", reuse=True):
    probe.value("shared", tf.get_variable("table") is table)
    probe.raises("other partitions", lambda: tf.get_variable("table", [7, 5], partitioner=partitioners[1]))
probe.raises("two axes", lambda: tf.get_variable("both", [4, 4], partitioner=lambda shape, dtype: [2, 2]))
tf.create_partitioned_variables([4, 2], [2, 1], tf.ones([4, 2]))
cell = tf.nn.rnn_cell.LSTMCell(4, num_proj=2, num_unit_shards=2, num_proj_shards=2, initializer=tf.ones_initializer())
output, _ = cell(tf.ones([1, 3]), cell.zero_state(1, tf.float32))
probe.value("variables", described(tf.global_variables()))
probe.value("penalties", len(tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("values", sess.run([rows, tf.identity(drawn), output]))
    sess.run(train)
    sess.run(table.assign_add(tf.ones([7, 5])))
    path = tf.train.Saver().save(sess, "./model", write_meta_graph=False)
probe.value("keys", tf.train.list_variables(path))
probe.value("joined", tf.train.load_variable(path, "old/table:0"))


def started(name, start):
    """Builds the model under another scope and with other partitions, and reports its values after `start`."""
    with tf.Graph().as_default(), tf.Session() as sess:
        with tf.variable_scope("new", initializer=tf.zeros_initializer()):
            columns = tf.get_variable("table", [7, 5], partitioner=tf.fixed_size_partitioner(2, axis=1))
            whole = tf.get_variable("drawn", [6, 4], use_resource=True)
        finish = start(columns, whole)
        sess.run(tf.global_variables_initializer())
        if finish:
            finish(sess)
        probe.value(name, sess.run(tf.global_variables()))


def by_feeding(columns, whole):
    assign, feeds = framework.assign_from_checkpoint(path, {"old/table": list(columns), "none": whole}, True)
    return lambda sess: sess.run(assign, feeds)


framework = tf.contrib.framework
old_names = {"new/table": "old/table"}
started("by scope", lambda *_: tf.train.init_from_checkpoint(".", {"old/": "new/"}))
started("by name", lambda *_: tf.train.init_from_checkpoint(path, {"old/table": "new/table"}))
started("by variable", lambda _, whole: tf.train.init_from_checkpoint(path, {"old/drawn": whole}))
started("warm", lambda *_: tf.train.warm_start(path, "new/table", var_name_to_prev_var_name=old_names))
for file_name, words in [("old.txt", "a b c d e f"), ("new.txt", "f new a c b other")]:
    with open(file_name, "w") as file:
        file.write("\n".join(words.split()) + "\n")
words = {"new/drawn": tf.train.VocabInfo("new.txt", 5, 1, "old.txt", backup_initializer=tf.ones_initializer())}
started("by words", lambda *_: tf.train.warm_start(path, None, words, {"new/drawn": "old/drawn"}))
started("by feeding", by_feeding)
started("by function", lambda a, b: framework.assign_from_checkpoint_fn(path, {"old/table": list(a), "none": b}, True))
probe.raises("no key", lambda: tf.train.init_from_checkpoint(path, {"none": "old/scalar"}))
probe.raises("other shape", lambda: tf.train.init_from_checkpoint(path, {"old/drawn": "old/scalar"}))
probe.raises("no variable", lambda: tf.train.init_from_checkpoint(path, {"old/drawn": "none"}))
