"""The convolutional LSTMs: variables, sizes, outputs, states and gradients."""
import _report
import tensorflow as tf
from tensorflow.contrib import rnn

import probe

for make, shape, kernel in [(rnn.Conv1DLSTMCell, [3, 2], [2]), (rnn.Conv2DLSTMCell, [2, 3, 2], [2, 3]),
                            (rnn.Conv3DLSTMCell, [2, 2, 2, 1], [2, 1, 2])]:
    cell = make(input_shape=shape, output_channels=1, kernel_shape=kernel, forget_bias=0.5)
    x = _report.given(2, 2, *shape)
    _report.model(make.__name__, tf.nn.dynamic_rnn(cell, x, [2, 1], dtype=tf.float32), [x])

cell = rnn.ConvLSTMCell(2, [2, 2, 1], 2, [3, 3], use_bias=False, skip_connection=True)
x = _report.given(1, 2, 2, 1)
probe.value("sizes", [size.as_list() for size in [cell.output_size] + list(cell.state_size)])
_report.model("skip connection", cell(x, cell.zero_state(1, tf.float32)), [x])
probe.raises("shape without channels", lambda: rnn.ConvLSTMCell(2, [2, 2], 2, [3, 3]))
