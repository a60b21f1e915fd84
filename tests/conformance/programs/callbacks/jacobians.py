"""Hessians and Jacobians: values, static shapes and refusals."""
import numpy as np
import tensorflow as tf

import probe

x = tf.constant([1.0, 2.0])
scalar = tf.constant(2.0)
batch = tf.placeholder(tf.float32, [None, 3])
reference, resource = tf.Variable([1.0, -1.0]), tf.Variable([0.5, 2.0], use_resource=True)
sess = tf.Session()
sess.run(tf.global_variables_initializer())


def report(name, tensors):
    probe.value(name, sess.run(tensors, {batch: np.arange(6).reshape(2, 3) / 4}))


report("hessians", tf.hessians([tf.reduce_sum(x * scalar) ** 3, scalar ** 4], [x, scalar]))
report("of variables", tf.hessians(tf.reduce_sum(reference * resource) ** 2, [reference, resource]))
of_batch = tf.hessians(tf.reduce_logsumexp(batch), batch)
report("of a batch", of_batch)
probe.value("its static shape", of_batch[0].shape.as_list())
probe.raises("unconnected", lambda: tf.hessians(scalar * scalar, x))

with tf.GradientTape(persistent=True) as tape:
    tape.watch([x, batch])
    mixed = tf.reduce_sum(tf.sin(batch), 1) * x * resource
    outer = tf.expand_dims(batch, 2) * tf.expand_dims(batch[:, :2], 1)
report("jacobian", tape.jacobian(mixed, {"batch": batch, "x": x, "resource": resource}))
report("without pfor", tape.jacobian(mixed, x, experimental_use_pfor=False))
report("unconnected as zeros", tape.jacobian(outer, x, unconnected_gradients="zero"))
report("batch_jacobian", tape.batch_jacobian(outer, batch))
probe.value("static shape", tape.jacobian(outer, batch).shape.as_list())
probe.value("none", [tape.jacobian(outer, x), tape.batch_jacobian(outer, tf.ones([2, 4]))])
probe.raises("rank 1", lambda: tape.batch_jacobian(mixed, batch))
probe.raises("other batches", lambda: tape.batch_jacobian(tf.ones([2, 3]), tf.ones([3, 3])))
