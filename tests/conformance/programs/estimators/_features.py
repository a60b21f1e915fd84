"""Features of every kind, and weights that are the same on every engine."""
import numpy as np
import tensorflow as tf


def features():
    tags = tf.SparseTensor([[0, 0], [0, 1], [2, 0], [3, 0], [3, 1]], ["red", "red", "blue", "odd", "green"], [4, 2])
    return {
        "size": tf.constant([[0.5, 2], [-1, 0], [1, 1], [3, -2]]),
        "age": tf.constant([1, 2, 3, 4]),
        "word": tf.constant([["a"], ["b"], ["c"], ["a"]]),
        "pair": tf.constant([["x", "zz"], ["y", ""], ["", ""], ["y", "x"]]),
        "id": tf.constant([[1], [3], [0], [2]], tf.int64),
        "other": tf.constant([[2, 9], [-1, 0], [1, 1], [3, 0]], tf.int64),
        "tags": tags,
        "strength": tf.SparseTensor(tags.indices, [0.5, 2, 1, 3, 0.25], [4, 2]),
        "weight": tf.constant([[1.0], [2], [0.5], [1]]),
    }


def fixed_weights():
    steps = []
    for variable in tf.trainable_variables():
        shape = variable.shape.as_list()
        steps.append(tf.assign(variable, np.sin(1 + 2.3 * np.arange(np.prod(shape))).reshape(shape) / 2))
    return tf.group(*steps)


class FixedWeights(tf.train.SessionRunHook):
    def begin(self):
        self.assign = fixed_weights()

    def after_create_session(self, session, coord):
        session.run(self.assign)
