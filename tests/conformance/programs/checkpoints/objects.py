"""tf.train.Checkpoint and CheckpointManager."""

import os

import tensorflow as tf

import probe


def build(scope):
    tf.reset_default_graph()
    with tf.variable_scope(scope, initializer=tf.constant_initializer(0.5)):
        dense = tf.layers.Dense(2)
        cell = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.GRUCell(2))])
        scale = tf.make_template("scale", lambda: tf.get_variable("by", []))
        optimizer = tf.train.AdamOptimizer(0.1)
        root = tf.train.Checkpoint(dense=dense, cell=cell, scale=scale, optimizer=optimizer)
        root.others = [tf.Variable(1.0), {"x/y.z": tf.Variable(2.0)}]

        def finish():
            output, _ = cell(dense(tf.ones([1, 3])), cell.zero_state(1, tf.float32))
            loss = tf.reduce_sum(output) * scale()
            return loss, optimizer.minimize(loss, var_list=dense.variables)

    return root, finish


root, finish = build("first")
loss, train = finish()
with tf.Session() as sess:
    nothing = root.restore(None)
    probe.raises("nothing to consume", nothing.assert_consumed)
    nothing.initialize_or_restore()
    sess.run(train)
    path = root.save("run/model")
    expected = [sess.run([loss, train])[0] for _ in range(2)]
    probe.value("written", [path, root.write("run/plain"), tf.train.latest_checkpoint("run")])
    named = tf.train.Saver().save(sess, "./named", write_meta_graph=False)
probe.value("keys", tf.train.list_variables(path))

root, finish = build("second")
status = root.restore(path)
status.assert_existing_objects_matched().assert_nontrivial_match()
probe.raises("before the layers are built", status.assert_consumed)
loss, train = finish()
with tf.Session() as sess:
    status.assert_consumed().run_restore_ops()
    probe.value("resumed", [bool(abs(sess.run([loss, train])[0] - value) < 1e-6) for value in expected])
    manager = tf.train.CheckpointManager(root, "managed", max_to_keep=2)
    probe.value("managed", [manager.latest_checkpoint, manager.save(), manager.save(), manager.save(9)])
    heir = tf.train.CheckpointManager(root, "managed", max_to_keep=2)
    probe.value("inherited", [heir.latest_checkpoint, heir.save(), heir.checkpoints])
    probe.value("files", sorted(name for name in os.listdir("managed") if "data" not in name))
    root.extra = tf.Variable(5.0)
    status = root.restore(path)
    probe.raises("one more variable", status.assert_existing_objects_matched)
    status.initialize_or_restore()
    probe.value("initialised", sess.run([root.extra, root.save_counter]))

root, finish = build("first")
finish()
kernel = tf.train.load_variable(path, "dense/kernel/.ATTRIBUTES/VARIABLE_VALUE")
with tf.Session() as sess:
    tf.train.Saver(root.dense.variables).restore(sess, path)
    probe.value("a Saver finds objects by name", bool((sess.run(root.dense.kernel) == kernel).all()))
    smaller = tf.train.Checkpoint(layer=root.dense)
    smaller.restore(named).initialize_or_restore()
    saved = tf.train.load_variable(named, root.dense.kernel.name)
    probe.value("objects from a Saver's file", bool((sess.run(root.dense.kernel) == saved).all()))
probe.raises("a number", lambda: tf.train.Checkpoint(epoch=3))
probe.raises("no file", lambda: root.restore("none"))
