"""Every method of TensorArray: values, static shapes, gradients and refusals."""

import numpy as np
import tensorflow as tf

import probe

x = tf.constant(np.arange(8.0).reshape(4, 2) / 4, tf.float32)
open_rows = tf.placeholder_with_default(x, [None, None])
flag = tf.placeholder_with_default(False, [])
sess = tf.Session()


def array(size=4, **options):
    return tf.TensorArray(tf.float32, size, **options)


def through_a_cond():
    start = array(2).write(0, x[0])
    return tf.cond(flag, lambda: start.write(1, x[1]), lambda: start.write(1, x[2] * x[3])).stack()


def by_its_handle():
    first = array().unstack(x)
    return tf.TensorArray(tf.float32, handle=first.handle, flow=first.flow).read(1)


def added_gradients():
    gradients = array().unstack(x).grad("mine")
    return tf.stop_gradient(gradients.write(1, x[0]).write(1, x[3]).read(1))


def read_twice(**options):
    rows = array(**options).unstack(x)
    return rows.read(1) * rows.read(1)


RESULTS = {
    "stack": lambda: array().unstack(x).stack(),
    "gather": lambda: array().scatter([3, 1, 0, 2], x).gather([1, 3]),
    "concat": lambda: array(2, infer_shape=False).write(1, x[:1]).write(0, x).concat(),
    "even split": lambda: array(2).split(x, [2, 2]).read(1),
    "uneven split": lambda: array(3, infer_shape=False).split(x, [1, 0, 3]).read(2),
    "split and concat": lambda: array(2).split(x, [2, 2]).concat(),
    "shapes merge": lambda: array(2).write(0, open_rows).write(1, x).read(0),
    "no inference": lambda: array(infer_shape=False).unstack(x).read(0),
    "declared shape": lambda: array(element_shape=[2]).unstack(open_rows).stack(),
    "grown": lambda: array(0, dynamic_size=True).unstack(x).write(4, x[0]).stack(),
    "gaps are zeros": lambda: array(3).write(1, x[1]).stack(),
    "empty": lambda: array(0, element_shape=[2]).stack(),
    "identity": lambda: array().unstack(x).identity().read(3),
    "read twice": lambda: read_twice(clear_after_read=False),
    "cond": through_a_cond,
    "handle": by_its_handle,
    "grad": added_gradients,
}
for name, build in RESULTS.items():
    result = build()
    shape = None if result.shape.ndims is None else result.shape.as_list()
    probe.value(name, [shape, sess.run(result)])
    (gradient,) = tf.gradients(tf.sin(result), x)
    probe.value(name + ", gradient", None if gradient is None else sess.run(gradient))

probe.value("no rows", sess.run(array(0).unstack(x[:0]).stack()))
probe.value("size", sess.run([array().size(), array(0, dynamic_size=True).write(6, 1.0).size()]))
probe.value("strings", sess.run(tf.TensorArray(tf.string, 2).write(1, "b").write(0, "a").stack()))
probe.value("close", sess.run(array().close()))
probe.value("properties", [array().dtype.name, array(dynamic_size=True).dynamic_size, array(name="kept").handle.name])

REFUSED = {
    "no size": lambda: tf.TensorArray(tf.float32),
    "a handle and a size": lambda: array(handle=array().handle, flow=array().flow),
    "a handle without a flow": lambda: array(None, handle=array().handle),
    "an int64 index": lambda: array().read(tf.constant(0, tf.int64)),
    "two static shapes": lambda: array().write(0, [1.0]).write(1, [1.0, 2.0]),
    "two shapes in the run": lambda: sess.run(array().write(0, open_rows).write(1, open_rows[1:]).flow),
    "ragged stack": lambda: sess.run(array(2, infer_shape=False).write(0, x).write(1, x[1:]).stack()),
    "another dtype": lambda: sess.run(array().write(0, tf.constant(1)).flow),
    "a negative size": lambda: sess.run(array(-1).size()),
    "a negative index": lambda: sess.run(array().unstack(x).read(-1)),
    "too many rows": lambda: sess.run(array(3).unstack(x).flow),
    "wrong lengths": lambda: sess.run(array(2, infer_shape=False).split(x, [1, 1]).flow),
    "cleared": lambda: sess.run(read_twice()),
    "unwritten, of no known shape": lambda: sess.run(array().read(0)),
    "empty, of no known shape": lambda: sess.run(array(0).stack()),
}
for name, build in REFUSED.items():
    probe.raises(name, build)
