"""The cells that recur along frequencies, and the last helpers of tf.contrib.rnn."""
import _report
import tensorflow as tf
from tensorflow.contrib import rnn

import probe

WINDOWS = {"feature_size": 2, "frequency_skip": 2, "num_frequency_blocks": [2]}
BLOCKS = dict(WINDOWS, num_frequency_blocks=[1, 2], start_freqindex_list=[0, 1], end_freqindex_list=[3, 5])
CELLS = [
    ("grid", lambda: rnn.GridLSTMCell(2, True, cell_clip=0.4, num_unit_shards=2, forget_bias=0.5, **WINDOWS)),
    ("shared grid", lambda: rnn.GridLSTMCell(1, True, True, state_is_tuple=False, **WINDOWS)),
    ("coupled blocks", lambda: rnn.GridLSTMCell(1, True, couple_input_forget_gates=True, **BLOCKS)),
    ("both ways", lambda: rnn.BidirectionalGridLSTMCell(1, backward_slice_offset=-1, **WINDOWS)),
    ("blocks both ways", lambda: rnn.BidirectionalGridLSTMCell(1, False, True, backward_slice_offset=1, **BLOCKS)),
    ("one window", lambda: rnn.TimeFreqLSTMCell(2, feature_size=5)),
    ("compiled", lambda: rnn.CompiledWrapper(rnn.GRUCell(2))),
]
for name, make in CELLS:
    steps, cell = [tf.constant([[0.3, -1, 2, 0.5, -0.7], [1, 0, 0.2, -2, 1]]) * scale for scale in (1, -0.5)], make()
    probe.value(name + ": sizes", [str(cell.state_size), cell.output_size])
    _report.model(name, tf.nn.static_rnn(cell, steps, dtype=tf.float32), steps)

x, state = tf.sin(tf.reshape(tf.range(8.0), [2, 4])), tf.cos(tf.reshape(tf.range(24.0), [2, 12]))
_report.model("time and frequency", rnn.TimeFreqLSTMCell(2, True, 0.5, feature_size=2)(x, state), [x, state])


class RunningSums(rnn.LSTMBlockWrapper):
    num_units = 2

    def _call_cell(self, inputs, initial_cell_state, initial_output, dtype, sequence_length):
        sums = tf.cumsum(inputs) + initial_cell_state
        return sums, tf.tanh(sums) + initial_output


for lengths in (None, [2, 0]):
    x = tf.sin(tf.reshape(tf.range(12.0), [3, 2, 2]))
    options = {"dtype": tf.float32} if lengths is None else {"initial_state": (x[0], x[1]), "sequence_length": lengths}
    _report.model("own block %s" % lengths, RunningSums()(x, **options), [x])

unknown, known = tf.placeholder(tf.float32, [3, None]), tf.placeholder(tf.float32, [None, 4, 1])
probe.value("known batch size", rnn.best_effort_input_batch_size([unknown, known]))
probe.value("unknown batch size", isinstance(rnn.best_effort_input_batch_size([unknown]), tf.Tensor))
probe.raises("no batch axis", lambda: rnn.best_effort_input_batch_size([tf.zeros([3])]))
probe.raises("no blocks", lambda: rnn.GridLSTMCell(2, feature_size=2, frequency_skip=1))
probe.raises(
    "too many windows", lambda: tf.nn.static_rnn(rnn.GridLSTMCell(2, **WINDOWS), [tf.ones([1, 6])], dtype=tf.float32)
)
