"""Every cell and wrapper, over two steps: its variables, sizes, outputs, states and gradients."""
import _report
import tensorflow as tf
from tensorflow.contrib import rnn
from tensorflow.python.ops import rnn_cell, rnn_cell_impl

import probe

core = tf.nn.rnn_cell


def spare_first_layer(state):
    return (False, True) if type(state) is tuple else True


CELLS = [
    ("BasicRNNCell", lambda: core.BasicRNNCell(2)),
    ("BasicRNNCell, named", lambda: core.BasicRNNCell(2, "relu", name="plain")),
    ("GRUCell", lambda: rnn_cell.GRUCell(2)),
    ("BasicLSTMCell", lambda: rnn_cell_impl.BasicLSTMCell(2, 0.3, activation=tf.nn.softsign)),
    ("BasicLSTMCell, one matrix", lambda: core.BasicLSTMCell(2, state_is_tuple=False)),
    ("LSTMCell", lambda: core.LSTMCell(2)),
    ("LSTMCell, everything", lambda: core.LSTMCell(3, True, 0.3, num_proj=2, proj_clip=0.1)),
    ("LSTMCell, one matrix", lambda: core.LSTMCell(3, num_proj=2, state_is_tuple=False)),
    ("LSTMBlockCell", lambda: rnn.LSTMBlockCell(2, 0.5, use_peephole=True)),
    ("LSTMBlockCell, clipped", lambda: rnn.LSTMBlockCell(2, cell_clip=0.2)),
    ("GRUBlockCell", lambda: rnn.GRUBlockCell(2)),
    ("GRUBlockCellV2", lambda: rnn.GRUBlockCellV2(cell_size=2)),
    ("CudnnCompatibleLSTMCell", lambda: tf.contrib.cudnn_rnn.CudnnCompatibleLSTMCell(2)),
    ("CudnnCompatibleGRUCell", lambda: tf.contrib.cudnn_rnn.CudnnCompatibleGRUCell(2)),
    ("LayerNormBasicLSTMCell", lambda: rnn.LayerNormBasicLSTMCell(4, dropout_keep_prob=0.7, dropout_prob_seed=1)),
    ("LayerNormBasicLSTMCell, off", lambda: rnn.LayerNormBasicLSTMCell(2, layer_norm=False)),
    ("NASCell", lambda: rnn.NASCell(2)),
    ("NASCell, projected", lambda: rnn.NASCell(3, 2, True)),
    ("MultiRNNCell", lambda: core.MultiRNNCell([core.GRUCell(2), core.LSTMCell(2)])),
    ("MultiRNNCell, shared", lambda: core.MultiRNNCell([core.GRUCell(3)] * 2)),
    ("MultiRNNCell, one matrix", lambda: core.MultiRNNCell([core.GRUCell(2), core.GRUCell(1)], False)),
    ("ResidualWrapper", lambda: core.ResidualWrapper(core.GRUCell(3))),
    ("ResidualWrapper, own sum", lambda: core.ResidualWrapper(core.GRUCell(2), lambda x, y: x[:, :2] * y)),
    ("DeviceWrapper", lambda: core.DeviceWrapper(core.BasicRNNCell(2), "/cpu:0")),
    ("DropoutWrapper", lambda: core.DropoutWrapper(core.LSTMCell(3), 0.8, tf.placeholder_with_default(0.7, []), 0.6,
                                                   seed=5)),
    ("DropoutWrapper, variational", lambda: core.DropoutWrapper(core.LSTMCell(3), 0.8, 0.7, 0.6, True, 3, tf.float32,
                                                                seed=5)),
    ("DropoutWrapper, filtered", lambda: core.DropoutWrapper(
        core.MultiRNNCell([core.LSTMCell(2), core.LSTMCell(3)]), state_keep_prob=0.6, seed=5,
        dropout_state_filter_visitor=spare_first_layer)),
    ("projection wrappers", lambda: rnn.OutputProjectionWrapper(
        rnn.InputProjectionWrapper(core.BasicRNNCell(2), 4, tf.tanh), 3, tf.sigmoid)),
    ("AttentionCellWrapper", lambda: rnn.AttentionCellWrapper(core.LSTMCell(2), 3)),
    ("AttentionCellWrapper, sized", lambda: rnn.AttentionCellWrapper(core.GRUCell(2), 2, 3, 4, 5, False)),
]

for name, make in CELLS:
    cell = make()
    x = _report.given(2, 3)
    _, state = cell(x, cell.zero_state(tf.shape(x)[0], tf.float32))
    probe.value(name + ": sizes", _report.describe((cell.state_size, cell.output_size)))
    _report.model(name, cell(1 - x, state), [x])

cell = rnn.EmbeddingWrapper(core.BasicRNNCell(2), 5, 3)
_report.model("EmbeddingWrapper", cell(tf.constant([[4], [1]]), cell.zero_state(2, tf.float32)))

with tf.variable_scope("model", initializer=tf.constant_initializer(0.25)):
    for cell in [core.GRUCell(1), core.GRUCell(1, bias_initializer=tf.constant_initializer(2)), rnn.GRUBlockCell(1),
                 core.LSTMCell(1, True, num_proj=1), core.LSTMCell(1, initializer=tf.ones_initializer()),
                 rnn.LSTMBlockCell(1), rnn.LayerNormBasicLSTMCell(1, norm_gain=2.0, norm_shift=3.0),
                 rnn.NASCell(1, 1, True), tf.contrib.cudnn_rnn.CudnnCompatibleGRUCell(1),
                 rnn.AttentionCellWrapper(core.BasicRNNCell(1), 1)]:
        cell(tf.ones([1, 1]), cell.zero_state(1, tf.float32))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    probe.value("initial values", ["%s %g" % (v.name, sess.run(v).mean()) for v in tf.global_variables()])
