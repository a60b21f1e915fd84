"""The rarer cells of tf.contrib.rnn: variables, outputs, states and gradients."""
import _report
import numpy as np
import tensorflow as tf
from tensorflow.contrib import rnn

import probe

coupled = rnn.CoupledInputForgetGateLSTMCell
CELLS = [
    ("simple", lambda: rnn.SRUCell(2)),
    ("independent", lambda: rnn.IndRNNCell(2, activation=tf.nn.elu)),
    ("independent GRU", lambda: rnn.IndyGRUCell(2)),
    ("independent LSTM", lambda: rnn.IndyLSTMCell(2, forget_bias=0.5)),
    ("update gate", lambda: rnn.UGRNNCell(2)),
    ("intersection", lambda: rnn.IntersectionRNNCell(4)),
    ("projected intersection", lambda: rnn.IntersectionRNNCell(2, num_in_proj=2)),
    ("highway", lambda: rnn.HighwayWrapper(rnn.GRUCell(4))),
    ("uncoupled highway", lambda: rnn.HighwayWrapper(rnn.BasicRNNCell(4), False)),
    ("coupled", lambda: coupled(2, state_is_tuple=False)),
    ("coupled in shards", lambda: coupled(3, True, num_proj=2, proj_clip=0.2, num_unit_shards=4, num_proj_shards=2)),
    ("coupled and normalised", lambda: coupled(4, True, layer_norm=True)),
    ("groups", lambda: rnn.GLSTMCell(4, num_proj=2, number_of_groups=2, activation=tf.nn.elu)),
]
for name, make in CELLS:
    x = _report.given(2, 3, 4)
    results = tf.nn.dynamic_rnn(make(), x, [3, 2], dtype=tf.float32)
    if name == "coupled and normalised":  # Its bias is made but never used.
        tf.get_collection_ref("trainable_variables").pop(1)
    _report.model(name, results, [x])

for peepholes in (False, True):
    x = _report.given(2, 3, 2)
    times = tf.placeholder_with_default(np.linspace(0, 3, 6, dtype=np.float32).reshape(2, 3, 1), [None, 3, 1])
    cell = rnn.PhasedLSTMCell(4, use_peepholes=peepholes, leak=0.1)
    _report.model("phased %s" % peepholes, tf.nn.dynamic_rnn(cell, (times, x), dtype=tf.float32), [x])
    cell = rnn.TimeReversedFusedRNN(rnn.FusedRNNCellAdaptor(rnn.GRUCell(2), use_dynamic_rnn=peepholes))
    x = tf.constant(np.linspace(-1, 1, 12).reshape(3, 2, 2), tf.float32)
    _report.model("reversed %s" % peepholes, cell(x, dtype=tf.float32, sequence_length=[3, 2]), [x])

x = _report.given(2, 3, 2)
output, _ = tf.nn.dynamic_rnn(rnn.PhasedLSTMCell(50, period_init_max=9.0), (x[:, :, :1], x), dtype=tf.float32)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    period, phase, _ = sess.run(tf.global_variables()[-3:])
probe.value("first periods and phases", bool(np.all((period >= 1) & (period <= 9) & (phase >= 0) & (phase <= period))))
probe.raises("groups that do not divide", lambda: rnn.GLSTMCell(4, number_of_groups=3))
