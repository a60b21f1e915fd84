"""What a py_func receives, what it may return, and what its exceptions become."""
import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()


def returning(value, dtypes):
    return sess.run(tf.py_func(lambda: value, [], dtypes))


def raising(error):
    def fail():
        raise error
    return sess.run(tf.py_func(fail, [], tf.float32))


class BadNumber(ValueError):
    pass


for kind in (ValueError, BadNumber, TypeError, StopIteration, MemoryError, NotImplementedError, KeyError, IndexError,
             RuntimeError, OSError, AssertionError, SystemExit):
    probe.raises("raises " + kind.__name__, lambda: raising(kind("no")))
probe.raises("raises OutOfRangeError", lambda: raising(tf.errors.OutOfRangeError(None, None, "no")))

for name, value, dtypes in [
    ("nothing", None, []),
    ("an empty list", [], []),
    ("an int", 1, tf.int64),
    ("a bool", True, tf.bool),
    ("a complex number", 1j, tf.complex128),
    ("a half", np.float16(1.5), tf.float16),
    ("a list of one", [1], tf.int64),
    ("one for a tuple of dtypes", 1, (tf.int64,)),
    ("two", [1, 2.0], [np.int64, "float64"]),
    ("a nested list", [[1, 2]], tf.int64),
    ("a view", np.arange(6.0).reshape(2, 3).T[::2], tf.float64),
    ("no elements", np.zeros([0, 2], np.int8), tf.int8),
    ("text", "\xe9", tf.string),
    ("bytes that end in zero", [[b"a\0", b"b"]], tf.string),
    ("objects", np.array(["\xe9", b"b\0"], object), tf.string),
    ("fixed-width bytes", np.array([[b"a"], [b"bcd"]]), tf.string),
    ("fixed-width text", np.array(["a", "bcd"]), tf.string),
    ("one fixed-width element", np.array(["a", "bcd"])[0], tf.string),
    ("a reference dtype", 1.0, tf.Variable(np.float64(0)).dtype),
]:
    probe.value("returns " + name, returning(value, dtypes))

for name, value, dtypes in [
    ("nothing", None, tf.float32),
    ("too much", 1, []),
    ("a list for one", [1, 2], tf.int64),
    ("an array for two", np.array([1, 2]), [tf.int64, tf.int64]),
    ("an int for int32", 1, tf.int32),
    ("a number for a string", 1, tf.string),
    ("a string for a number", "a", tf.float32),
    ("a dict", {"a": 1}, tf.float32),
    ("None among others", (None, 1), [tf.float32, tf.int64]),
    ("a ragged list", [[[1], [1, 2]]], tf.int64),
    ("a date", np.datetime64("2020"), tf.int64),
    ("a tensor", tf.constant(1), tf.int32),
]:
    probe.raises("wrongly returns " + name, lambda: returning(value, dtypes))

seen = []
sess.run(tf.py_func(lambda *arrays: seen.extend(arrays), [1.0, "a", ["a"], [1, 2], True], []))
probe.value("arguments", seen)
probe.value("which are arrays", [isinstance(argument, np.ndarray) for argument in seen])

x = tf.constant([1.0, 2.0])
stateless = tf.py_func(lambda a: -a, (x,), tf.float32, stateful=False)
probe.value("stateless", [stateless.name, sess.run(stateless), tf.gradients(stateless, x)])
probe.value("numpy_function", sess.run(tf.numpy_function(lambda a: a * a, [x], [tf.float32], name="squares")))
probe.raises("a tensor for inp", lambda: tf.py_func(print, x, tf.float32))
probe.raises("no function", lambda: tf.py_func(3, [], tf.float32))
probe.raises("no dtype", lambda: tf.py_func(print, [], None))
