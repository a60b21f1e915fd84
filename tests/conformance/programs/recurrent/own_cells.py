"""Cells that users write, in each of the three styles, and how cells share or refuse to share variables."""
import copy

import _report
import tensorflow as tf
from tensorflow.contrib.rnn.python.ops.core_rnn_cell import _linear
from tensorflow.python.ops import rnn, rnn_cell_impl

import probe

core = tf.nn.rnn_cell


class Sized(object):
    state_size = output_size = 2


class OldCell(Sized, core.RNNCell):
    def __init__(self):
        pass

    def __call__(self, inputs, state, scope=None):
        with tf.variable_scope(scope or type(self).__name__):
            output = tf.tanh(_linear([inputs, state], 2, True))
        return output, output


class CallCell(Sized, core.RNNCell):
    def call(self, inputs, state):
        output = tf.layers.dense(inputs, 2) + tf.layers.dense(state, 2) * tf.get_variable("gain", [2])
        return output, output


class BuildCell(Sized, rnn_cell_impl.LayerRNNCell):
    def build(self, inputs_shape):
        self.kernel = self.add_variable("kernel", [inputs_shape[1].value, 2])
        self.built = True

    def call(self, inputs, state):
        output = tf.sin(tf.matmul(inputs, self.kernel) + state)
        return output, output


class DoubledGRU(core.GRUCell):
    def call(self, inputs, state):
        output, state = super(DoubledGRU, self).call(inputs, state)
        return self._activation(2 * output[:, :self._num_units]), state


for make in OldCell, CallCell, BuildCell, lambda: DoubledGRU(2):
    name = type(make()).__name__
    x = _report.given(2, 3, 3)
    stack = core.MultiRNNCell([make(), core.DropoutWrapper(make())])
    _report.model(name + " in a loop", rnn.dynamic_rnn(stack, x, dtype=tf.float32), [x])
    x = _report.given(2, 3)
    _report.model(name + " unrolled", rnn.static_rnn(make(), [x, -x], dtype=tf.float32, scope="unrolled"), [x])


def step(cell, depth=3, **kwargs):
    return cell(tf.zeros([1, depth]), cell.zero_state(1, tf.float32), **kwargs)


def run(cell, **kwargs):
    return tf.nn.dynamic_rnn(cell, tf.zeros([1, 2, 3]), dtype=tf.float32, **kwargs)


def two_in_one_scope(make):
    step(make())
    step(make())


def one_in_two_scopes(make):
    cell = make()
    run(cell, scope="first")
    run(cell, scope="second")


def with_scope_argument(make):
    with tf.variable_scope("outer"):
        step(make(), scope="chosen")


def reusing(make):
    for reuse in False, True:
        with tf.variable_scope("model", reuse=reuse):
            run(make())


def reusing_automatically(make):
    with tf.variable_scope("model", reuse=tf.AUTO_REUSE):
        run(make())
        run(make())


def copied(make):
    cell = make()
    tf.nn.bidirectional_dynamic_rnn(cell, copy.deepcopy(cell), tf.zeros([1, 2, 3]), dtype=tf.float32)


def running_twice(make):
    run(make())
    run(make())


MAKERS = [("plain", lambda: core.BasicRNNCell(2)), ("old", OldCell), ("call", CallCell),
          ("stack", lambda: core.MultiRNNCell([core.DropoutWrapper(core.BasicRNNCell(2))]))]
for use in (two_in_one_scope, one_in_two_scopes, with_scope_argument, reusing, reusing_automatically, copied,
            running_twice):
    for name, make in MAKERS:
        tf.reset_default_graph()
        probe.raises("%s, %s" % (use.__name__, name), lambda: use(make))
        probe.value("%s, %s: variables" % (use.__name__, name), _report.variables())

tf.reset_default_graph()
run(core.LSTMCell(2, name="shared"))
run(core.LSTMCell(2, name="shared", reuse=True))
probe.value("reuse by name", _report.variables())
for cell in CallCell(), core.GRUCell(2), core.MultiRNNCell([core.LSTMCell(2), BuildCell()]):
    step(cell)
    probe.value(type(cell).__name__ + ": weights", [v.name for v in cell.trainable_weights])

size = (2, tf.TensorShape([3, 4]), tf.TensorShape([]))
for name, batch_size in [("int", 5), ("Dimension", tf.Dimension(5)), ("constant", tf.constant(5)),
                         ("scalar", tf.placeholder(tf.int32, [])), ("vector", tf.placeholder(tf.int32, [1]))]:
    zeros = rnn_cell_impl._zero_state_tensors(size, batch_size, tf.float64)
    probe.value("zero state for a batch size of " + name, _report.describe(zeros))
state = core.LSTMCell(2).get_initial_state(tf.zeros([4, 3], tf.float64))
probe.value("initial state", [_report.describe(state), state.dtype.name])

for name, mistake in [
    ("not a cell", lambda: core.DropoutWrapper([core.GRUCell(2)])),
    ("no cells", lambda: core.MultiRNNCell([])),
    ("keep_prob above 1", lambda: core.DropoutWrapper(core.GRUCell(2), 1.5)),
    ("variational without dtype", lambda: core.DropoutWrapper(core.GRUCell(2), variational_recurrent=True)),
    ("shared across depths", lambda: step(core.MultiRNNCell([core.LSTMCell(2)] * 2), scope="deep")),
    ("residual of another size", lambda: step(core.ResidualWrapper(core.GRUCell(2)))),
    ("one tensor for an LSTM", lambda: core.LSTMCell(2)(tf.zeros([1, 3]), tf.zeros([1, 4]))),
    ("unknown depth", lambda: core.GRUCell(2)(tf.placeholder(tf.float32, [1, None]), tf.zeros([1, 2]))),
    ("integers", lambda: core.GRUCell(2)(tf.zeros([1, 3], tf.int32), tf.zeros([1, 2]))),
    ("unknown batch size", lambda: core.GRUCell(2).zero_state(None, tf.float32)),
]:
    probe.raises(name, mistake)
