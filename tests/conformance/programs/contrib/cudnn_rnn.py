"""A cuDNN stack computes what TensorFlow's portable cells do, under the names that its checkpoints give them."""

import tensorflow as tf
from _support import numbers, report

import probe

cudnn = tf.contrib.cudnn_rnn
IS_REFERENCE = not tf.__name__.startswith("graphmill")  # Its cuDNN layers need a GPU, so it records the cells.
INPUTS, LENGTHS, H, C = numbers(4, 2, 3), [4, 2], numbers(4, 2, 2, seed=1), numbers(4, 2, 2, seed=2)


def two_way_lstm():
    if not IS_REFERENCE:
        layer = cudnn.CudnnLSTM(2, 2, direction="bidirectional")
        return layer(tf.constant(INPUTS), (H, C), tf.constant(LENGTHS))
    cells = [[cudnn.CudnnCompatibleLSTMCell(2) for _ in range(2)] for _ in range(2)]
    first = [tf.nn.rnn_cell.LSTMStateTuple(tf.constant(c), tf.constant(h)) for c, h in zip(C, H)]
    with tf.variable_scope("cudnn_lstm"):
        outputs, forward, backward = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
            cells[0], cells[1], tf.constant(INPUTS), first[::2], first[1::2], sequence_length=LENGTHS, time_major=True
        )
    last = [state for pair in zip(forward, backward) for state in pair]
    return outputs, (tf.stack([state.h for state in last]), tf.stack([state.c for state in last]))


def one_way(layer, make_cell):
    inputs = tf.constant(INPUTS)
    if not IS_REFERENCE:
        return layer(2, 2, dropout=0.5, name="stack")(inputs, time_major=False, training=False)
    with tf.variable_scope("stack"):
        stack = tf.nn.rnn_cell.MultiRNNCell([make_cell(), make_cell()])
        outputs, last = tf.nn.dynamic_rnn(stack, inputs, dtype=tf.float32)
    return outputs, (tf.stack(last, 1),)


results = two_way_lstm()
report("lstm", results, results[0])
report("gru", one_way(cudnn.CudnnGRU, lambda: cudnn.CudnnCompatibleGRUCell(2)))
report("tanh", one_way(cudnn.CudnnRNNTanh, lambda: tf.nn.rnn_cell.BasicRNNCell(2)))
report("relu", one_way(cudnn.CudnnRNNRelu, lambda: tf.nn.rnn_cell.BasicRNNCell(2, tf.nn.relu)))
probe.raises("direction", lambda: cudnn.CudnnGRU(1, 2, direction="both"))
