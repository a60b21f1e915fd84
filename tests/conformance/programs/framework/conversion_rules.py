"""Python values, arrays and lists of tensors become tensors by fixed rules, or are refused."""
import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
i = tf.constant(3, name="i")
x = tf.placeholder(tf.float32, [None, 2], name="x")

probe.value("inferred dtypes", sess.run([tf.constant(value) for value in (
    1, 1.5, True, 1j, "a", b"a\0", 2**40, [1, 2.5], [True, 2], [], [[]], [np.float64(1.5)], [np.int64(1)],
    np.float64(1.5), np.arange(2), np.array(["ab", "c"]), np.ones(2, np.float16), u"\u00e9")]))
probe.value("asked dtypes", sess.run([tf.constant(value, dtype) for value, dtype in (
    (1, tf.float64), (True, tf.float32), (np.array([1.5]), tf.int32), (-1, tf.uint8), (2, tf.complex64),
    ([], tf.int64), ([], tf.string), (1e300, tf.float32), (3, "int16"), (3, np.uint16))]))
probe.value("shapes", sess.run([
    tf.constant(7, shape=[2, 2]), tf.constant([1, 2], shape=[2, 2]), tf.constant([1, 2], shape=[2, 1]),
    tf.constant([], tf.int32, [2]), tf.constant("a", shape=[2]), tf.constant(1.0, shape=[0, 3]),
    tf.constant(1, shape=tf.TensorShape([2])), tf.constant(np.arange(6).reshape(2, 3).T)]))
probe.value("lists of tensors", sess.run([
    tf.convert_to_tensor([i, 2]), tf.convert_to_tensor([[i, 2], [1, 0]]), tf.convert_to_tensor((i, 2), tf.float32),
    tf.convert_to_tensor(tf.TensorShape([4, 5])), tf.convert_to_tensor(x.shape[1]),
    tf.convert_to_tensor([x.shape[1], 1], tf.int64), tf.reshape(tf.range(4), [-1, x.shape[1]])]))
probe.value("preferred dtypes", sess.run([
    tf.convert_to_tensor(1, preferred_dtype=tf.float64), tf.convert_to_tensor(1.5, preferred_dtype=tf.int32),
    tf.convert_to_tensor(i, preferred_dtype=tf.float32)]))
slices = tf.IndexedSlices(tf.constant([[1.0], [2.0]]), tf.constant([2, 2]), tf.constant([3, 1]))
probe.value("slices", sess.run([tf.convert_to_tensor(slices), -slices]))
probe.value("NumPy's sum of tensors", sess.run(np.sum([i, i, i])))
probe.value("an array on the left", sess.run(np.array([1, 2]) * i))
probe.value("static values", [tf.get_static_value(value) for value in (
    tf.constant([1.5]), tf.shape(x), tf.shape(tf.ones([2, 3])), x, 3)])


class Celsius(object):
    degrees = 20.0


tf.register_tensor_conversion_function(
    Celsius, lambda value, dtype=None, name=None, as_ref=False: tf.constant(value.degrees, dtype))
probe.value("a registered type", sess.run(tf.square(Celsius())))

for name, action in [
    ("float to int", lambda: tf.constant(1.0, tf.int32)),
    ("int to bool", lambda: tf.constant(1, tf.bool)),
    ("text to float", lambda: tf.constant("a", tf.float32)),
    ("int to string", lambda: tf.constant(1, tf.string)),
    ("text among numbers", lambda: tf.constant(["a", 1])),
    ("complex to float", lambda: tf.constant(1j, tf.float32)),
    ("None", lambda: tf.constant(None)),
    ("None in a list", lambda: tf.constant([None, 1])),
    ("a dict", lambda: tf.constant({1: 2})),
    ("a huge int", lambda: tf.constant(2**70)),
    ("ragged rows", lambda: tf.constant([[1], [1, 2]])),
    ("too many elements", lambda: tf.constant([1, 2, 3], shape=[2])),
    ("verify_shape", lambda: tf.constant([1, 2], shape=[2, 1], verify_shape=True)),
    ("an open shape", lambda: tf.constant(1, shape=[None])),
    ("a constant of a tensor", lambda: tf.constant(x)),
    ("a constant of a list of tensors", lambda: tf.constant([i, i])),
    ("a tensor of another dtype", lambda: tf.convert_to_tensor(x, tf.int32)),
    ("mixed tensors", lambda: tf.convert_to_tensor([i, x])),
    ("a float after an int tensor", lambda: tf.convert_to_tensor([i, 2.5])),
    ("an unknown dimension", lambda: tf.convert_to_tensor(x.shape[0])),
    ("an unknown dimension in a list", lambda: tf.reshape(x, [x.shape[0], 2])),
    ("a shape as floats", lambda: tf.convert_to_tensor(x.shape[1], tf.float32)),
    ("the first input decides", lambda: tf.add(1, 2.0)),
    ("None as an input", lambda: tf.add(x, None)),
    ("a tensor as an array of floats", lambda: np.array(x, np.float32)),
    ("iterating", lambda: list(x)),
    ("a negative size", lambda: tf.placeholder(tf.float32, [-1])),
    ("no dtype", lambda: tf.placeholder(None)),
    ("a shape as the dtype", lambda: tf.placeholder([2, 3])),
]:
    probe.raises(name, action)

probe.value("dtype names", [tf.as_dtype(value).name for value in (
    float, bool, object, "float", "double", "int32_ref", 9, np.float16, np.dtype("S3"), np.dtype("uint8"))])
probe.value("dtype facts", [[str(dtype), repr(dtype), dtype.size, dtype.is_floating, dtype.is_integer,
                             bool(dtype.is_unsigned), dtype.real_dtype.name, dtype.as_datatype_enum]
                            for dtype in (tf.half, tf.uint8, tf.complex64, tf.bool, tf.string)])
probe.value("dtype ranges", [tf.int8.min, tf.uint16.max, tf.float32.max, tf.uint8.limits])
reference = tf.as_dtype("float32_ref")
probe.value("references", [tf.float32.is_compatible_with(reference), reference.is_compatible_with(tf.float32),
                           reference == tf.float32, reference.base_dtype == "float32", tf.float32 != np.float32])
