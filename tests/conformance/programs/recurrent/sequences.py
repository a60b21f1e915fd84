"""The functions that run a cell over sequences: results, gradients, static shapes, names and refusals."""
import _report
import numpy as np
import tensorflow as tf
from tensorflow.contrib import rnn

import probe

LENGTHS = [3, 0, 2]


def cells():
    return [rnn.GRUCell(2), rnn.BasicLSTMCell(1)]


def batch():
    return _report.given(3, 4, 2)


for lengths in None, LENGTHS:
    suffix = ", lengths %s" % lengths
    x = batch()
    _report.model("dynamic" + suffix, tf.nn.dynamic_rnn(rnn.MultiRNNCell(cells()), x, lengths, dtype=tf.float32), [x])
    x = batch()
    _report.model("static" + suffix, rnn.static_rnn(rnn.LSTMCell(2), tf.unstack(x, axis=1), None, tf.float32, lengths),
                  [x])
    x = batch()
    _report.model("bidirectional" + suffix,
                  tf.nn.bidirectional_dynamic_rnn(*cells(), x, lengths, dtype=tf.float32), [x])
    x = batch()
    _report.model("static bidirectional" + suffix, rnn.static_bidirectional_rnn(
        *cells(), tf.unstack(x, axis=1), dtype=tf.float32, sequence_length=lengths), [x])

x, start = batch(), _report.given(4, 2)
_report.model("time major", tf.nn.bidirectional_dynamic_rnn(
    rnn.GRUCell(2), rnn.GRUCell(2), x, np.array([3, 1, 0, 2]), start, -start, time_major=True), [x, start])
x = batch()
_report.model("longer than the inputs", tf.nn.dynamic_rnn(rnn.GRUCell(1), x, [9, 1, -1], dtype=tf.float32), [x])
x = batch()
_report.model("stacked", rnn.stack_bidirectional_dynamic_rnn(
    cells(), cells(), x, dtype=tf.float32, sequence_length=LENGTHS), [x])
x = batch()
_report.model("stacked static", rnn.stack_bidirectional_rnn(
    cells(), cells(), tf.unstack(x, axis=1), dtype=tf.float32, sequence_length=LENGTHS), [x])
x, start = batch(), _report.given(4, 1)
fused = rnn.LSTMBlockFusedCell(1, use_peephole=True)
both = [fused(x, dtype=tf.float32), fused(x, (start, -start), sequence_length=[2, 0, 3, 1])]
_report.model("fused", both, [x, start])
for variational in False, True:
    x = batch()
    cell = rnn.DropoutWrapper(rnn.GRUCell(2), 0.7, 0.7, 0.7, variational, 2, tf.float32, seed=3)
    _report.model("dropout, variational %s" % variational, tf.nn.dynamic_rnn(cell, x, LENGTHS, dtype=tf.float32), [x])


class NestedCell(rnn.RNNCell):
    """Takes and gives pairs, and keeps a matrix, a step count and a history in its state."""
    state_size = tf.TensorShape([2, 2]), tf.TensorShape([]), tf.TensorShape([])
    output_size = tf.TensorShape([2, 2]), tf.TensorShape([])

    def call(self, inputs, state):
        (vector, matrix), (total, count, history) = inputs, state
        total = tf.tanh(total + matrix * vector[:, None])
        return (total, tf.reduce_sum(vector, 1)), (total, count + 1, history.write(count, total))


x, y = batch(), _report.given(3, 4, 2, 2)
start = y[:, 0], tf.constant(0), tf.TensorArray(tf.float32, 0, True, element_shape=[None, 2, 2])
outputs, (total, count, history) = tf.nn.dynamic_rnn(NestedCell(), (x, y), LENGTHS, start, tf.float32)
_report.model("nested", (outputs, total, count, tf.reduce_sum(history.stack())), [x, y])


def decode(emits_own):
    cell, first = rnn.LSTMCell(2), _report.given(3, 2)

    def loop_fn(time, output, state, total):
        finished = time >= tf.constant(LENGTHS)
        if output is None:
            sample = (tf.zeros([], tf.int64), tf.zeros([2])) if emits_own else None
            return finished, first, cell.zero_state(tf.shape(first)[0], tf.float32), sample, 0.0 if emits_own else None
        if emits_own:
            return finished, output, state, (tf.argmax(output, 1), 2 * output), total + tf.reduce_sum(output)
        return finished, output, state, output, None

    emitted, state, total = tf.nn.raw_rnn(cell, loop_fn)
    stacked = [array.stack() for array in (emitted if emits_own else [emitted])]
    probe.value("has a loop state", total is not None)
    _report.model("raw, emits its own: %s" % emits_own, (stacked, state, [total] if emits_own else []), [first])


decode(False)
decode(True)


class StateSaver(object):
    batch_size = 3

    def __init__(self):
        self.saved = {name: tf.Variable(tf.ones([3, 1]), name=name) for name in "ch"}

    def state(self, name):
        return self.saved[name] + 0

    def save_state(self, name, value):
        return self.saved[name].assign(value)


saver = StateSaver()
with tf.variable_scope("saving", initializer=tf.constant_initializer(0.3)):
    outputs, _ = tf.nn.static_state_saving_rnn(rnn.LSTMCell(1), tf.unstack(batch(), axis=1), saver, ("c", "h"))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("saved state", [sess.run(outputs[-1]), sess.run(outputs[-1]), sess.run(saver.saved)])

tf.reset_default_graph()
x, lengths = tf.placeholder(tf.float32, [None, None, 2]), tf.placeholder(tf.int64)
outputs, state = tf.nn.dynamic_rnn(rnn.LSTMCell(2), x, lengths, dtype=tf.float32)
probe.value("names", [outputs.name, state.c.name, state.h.name])
fetches = [outputs, state.h] + tf.gradients(outputs, [x] + tf.trainable_variables())
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("empty batch", sess.run(fetches, {x: np.zeros([0, 3, 2]), lengths: np.zeros([0])}))
    probe.value("all lengths zero", sess.run(fetches, {x: np.ones([2, 3, 2]), lengths: [0, 0]}))
    probe.raises("too few lengths", lambda: sess.run(outputs, {x: np.ones([2, 3, 2]), lengths: [1]}))
    probe.raises("a matrix of lengths", lambda: sess.run(outputs, {x: np.ones([2, 3, 2]), lengths: [[1], [2]]}))

for name, mistake in [
    ("no dtype", lambda: tf.nn.dynamic_rnn(rnn.GRUCell(2), x)),
    ("not a cell", lambda: tf.nn.dynamic_rnn(cells(), x, dtype=tf.float32)),
    ("no depth", lambda: tf.nn.dynamic_rnn(rnn.GRUCell(2), tf.zeros([2, 3]), dtype=tf.float32)),
    ("unknown depth", lambda: tf.nn.dynamic_rnn(rnn.GRUCell(2), tf.placeholder(tf.float32, [2, 3, None]),
                                                dtype=tf.float32)),
    ("scalar length", lambda: tf.nn.dynamic_rnn(rnn.GRUCell(2), x, 3, dtype=tf.float32)),
    ("state of another batch", lambda: tf.nn.dynamic_rnn(rnn.GRUCell(2), tf.zeros([2, 3, 2]), None, tf.zeros([3, 2]))),
    ("plain tuple state", lambda: tf.nn.dynamic_rnn(rnn.LSTMCell(2), x, None, tuple(state))),
    ("a tensor for a list", lambda: rnn.static_rnn(rnn.GRUCell(2), x, dtype=tf.float32)),
    ("no steps", lambda: rnn.static_rnn(rnn.GRUCell(2), [], dtype=tf.float32)),
    ("uneven stacks", lambda: rnn.stack_bidirectional_dynamic_rnn(cells(), cells()[:1], x, dtype=tf.float32)),
]:
    with tf.variable_scope(name.replace(" ", "_")):
        probe.raises(name, mistake)
