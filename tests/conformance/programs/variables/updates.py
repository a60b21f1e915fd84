"""Every update, on both kinds of variable."""

import numpy as np
import tensorflow as tf

import probe

START = np.arange(1, 7, dtype=np.float32).reshape(3, 2)
ROWS = [[2.0, 3.0], [4.0, 0.5]]
UPDATES = {
    "assign": lambda v: v.assign(v * 2),
    "assign_add": lambda v: tf.assign_add(v, START),
    "chained": lambda v: tf.assign_sub(tf.assign_add(v, START * 3), START),
    "scatter_update": lambda v: tf.scatter_update(v, [2, 0], ROWS),
    "scatter_add": lambda v: tf.scatter_add(v, [1, 1], ROWS),
    "scatter_sub of a scalar": lambda v: tf.scatter_sub(v, np.array([[0], [2]]), 1.0),
    "scatter_add method": lambda v: v.scatter_add(tf.IndexedSlices(tf.constant(ROWS), tf.constant([0, 2]))),
    "scatter_nd_update": lambda v: tf.scatter_nd_update(v, [[0, 1], [2, 0]], ROWS[0]),
    "scatter_nd_add": lambda v: tf.scatter_nd_add(v, [[1], [1]], ROWS),
    "scatter_nd_sub": lambda v: v.scatter_nd_sub([[[0, 0]], [[1, 1]]], [[1.0], [2.0]]),
    "slice": lambda v: v[1:, ::-1].assign(ROWS),
    "tf.assign to a slice": lambda v: tf.assign(v[0], ROWS[0]),
}
REFERENCE_UPDATES = {
    **UPDATES,
    "scatter_mul": lambda v: tf.scatter_mul(v, [1, 1], ROWS),
    "scatter_div": lambda v: tf.scatter_div(v, [0, 1], ROWS),
    "scatter_min": lambda v: tf.scatter_min(v, [0, 2], ROWS),
    "scatter_max": lambda v: tf.scatter_max(v, 0, ROWS[0]),
}

for kind, use_resource in (("reference", False), ("resource", True)):
    with tf.Graph().as_default(), tf.Session() as sess:
        v = tf.Variable(START, name="v", use_resource=use_resource)
        probe.value(kind, [repr(v), v.initializer.name, v.op.type, isinstance(v, tf.Variable)])
        probe.value("uninitialised", sess.run(tf.report_uninitialized_variables()))
        probe.raises("read too early", lambda v=v: sess.run(v + 1))
        for name, update in (UPDATES if use_resource else REFERENCE_UPDATES).items():
            v.initializer.run()
            probe.value(name, sess.run(update(v)))
        v.load(-START)
        probe.value("loaded", [v.eval(), sess.run(tf.is_variable_initialized(v))])
        probe.value("nothing uninitialised", sess.run(tf.report_uninitialized_variables()).size)
        probe.raises("row out of range", lambda v=v: sess.run(tf.scatter_add(v, [0, 3], ROWS)))
        probe.raises("coordinate out of range", lambda v=v: sess.run(tf.scatter_nd_add(v, [[0, 2]], [1.0])))
        probe.raises("another shape", lambda v=v: v.assign(ROWS))
        probe.raises("no broadcasting", lambda v=v: v.assign_add(1.0))
        probe.raises("another dtype", lambda v=v: v.assign(tf.zeros([3, 2], tf.int32)))

        v.initializer.run()
        with tf.control_dependencies([v.assign_add(START, read_value=False)]):
            probe.value("read after write", sess.run(v.read_value()))
        probe.value("gradient", sess.run(tf.gradients(v * v, v)))
        (rows,) = tf.gradients(tf.gather(v, [[2], [0]]) * [1.0, 2.0], v)
        probe.value("sparse gradient", sess.run([rows.values, rows.indices, rows.dense_shape]))

        counter = tf.Variable(0, use_resource=use_resource)
        counter.initializer.run()
        count = counter.count_up_to(2)
        probe.value("counted", [sess.run(count), sess.run(count)])
        probe.raises("limit", lambda count=count: sess.run(count))
        probe.value("stays at the limit", counter.eval())

        words = tf.Variable(["a", "b"], use_resource=use_resource)
        words.initializer.run()
        probe.value("strings", sess.run(tf.scatter_update(words, [1], ["c"])))

with tf.Session() as sess:
    v = tf.Variable(START)
    sess.run(v.initializer)
    probe.value("batch update", sess.run(tf.batch_scatter_update(v, [[1], [0], [1]], [[7.0], [8.0], [9.0]])))
    probe.value("new shape", sess.run(tf.assign(v, [1.0], validate_shape=False)))
    probe.raises("the old shape no longer fits", lambda: sess.run(v.initializer))
    probe.raises("assign to a tensor", lambda: tf.assign(tf.constant(1.0), 2.0))
