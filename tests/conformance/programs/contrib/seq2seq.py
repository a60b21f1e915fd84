"""Decoders, helpers, attention and beam search."""

import tensorflow as tf
from _support import numbers, report
from tensorflow.contrib.seq2seq.python.ops import attention_wrapper

import probe

s2s = tf.contrib.seq2seq
MEMORY, INPUTS, TABLE = numbers(2, 4, 5), numbers(2, 3, 2, seed=1), 2 * numbers(6, 2, seed=2)


def decode(cell, helper, **options):
    state = cell.zero_state(2, tf.float32)
    return s2s.dynamic_decode(s2s.BasicDecoder(cell, helper, state, tf.layers.Dense(6)), **options)


memory = tf.placeholder_with_default(MEMORY, [None, None, 5])
mechanisms = [
    attention_wrapper.BahdanauAttention(3, memory, [4, 2]),
    s2s.BahdanauAttention(3, memory, normalize=True),
    s2s.LuongAttention(3, memory, [4, 2], scale=True),
    s2s.LuongAttention(3, memory, probability_fn=s2s.hardmax),
    s2s.BahdanauMonotonicAttention(3, memory, [4, 2], normalize=True),
    s2s.LuongMonotonicAttention(3, memory, scale=True, mode="hard"),
]
cell = s2s.AttentionWrapper(tf.nn.rnn_cell.GRUCell(3), mechanisms, [2] * 6, alignment_history=True)
outputs, state, lengths = decode(cell, s2s.TrainingHelper(INPUTS, [3, 2]), impute_finished=True)
probe.value("static shape", str(outputs.rnn_output.shape))
targets, weights = tf.constant([[1, 2, 3], [4, 5, 0]]), tf.constant([[1, 2, 1], [0.5, 1, 0]])
modes = [(1, 1, 0, 0), (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0), (0, 0, 1, 1), (0, 0, 1, 0), (0, 0, 0, 1)]
losses = [s2s.sequence_loss(outputs.rnn_output, targets, weights, *mode) for mode in modes]
histories = [history.stack() for history in state.alignment_history]
report("attention", [outputs, state._replace(alignment_history=histories), lengths, losses], losses[0])

HELPERS = [
    lambda: s2s.GreedyEmbeddingHelper(TABLE, [0, 1], 3),
    lambda: s2s.SampleEmbeddingHelper(TABLE, [0, 1], 3, softmax_temperature=1e-6),
    lambda: s2s.ScheduledEmbeddingTrainingHelper(INPUTS, [3, 2], TABLE, 0.0),
    lambda: s2s.ScheduledOutputTrainingHelper(
        INPUTS, [3, 2], 1.0, next_inputs_fn=lambda x: x[:, :2], auxiliary_inputs=INPUTS
    ),
    lambda: s2s.InferenceHelper(lambda x: x[:, :2], [2], tf.float32, INPUTS[:, 0], lambda x: x[:, 0] > 0.5),
    lambda: s2s.CustomHelper(
        lambda: (tf.constant([False, False]), tf.constant(INPUTS[:, 0])),
        lambda time, outputs, state: tf.argmin(outputs, 1, output_type=tf.int32),
        lambda time, outputs, state, sample_ids: (time >= [1, 2], tf.gather(TABLE, sample_ids), state),
    ),
]
results = [decode(tf.nn.rnn_cell.LSTMCell(3), make(), maximum_iterations=4, output_time_major=True) for make in HELPERS]
report("helpers", results)

results = []
for end, length_weight, coverage_weight in [(0, 0.0, 0.0), (2, 0.8, 0.0), (4, 0.5, 0.3)]:
    memory, lengths = s2s.tile_batch((tf.constant(MEMORY), tf.constant([4, 2])), 3)
    mechanism = s2s.LuongAttention(3, memory, lengths)
    cell = s2s.AttentionWrapper(tf.nn.rnn_cell.LSTMCell(3), mechanism, alignment_history=True)
    starts = tf.placeholder_with_default([1, 5], [None]) if end else [1, 5]
    first = cell.zero_state(6, tf.float32)
    first = first.clone(cell_state=tf.nn.rnn_cell.LSTMStateTuple(*s2s.tile_batch([tf.constant(numbers(2, 3))] * 2, 3)))
    decoder = s2s.BeamSearchDecoder(
        cell, TABLE, starts, end, first, 3, tf.layers.Dense(6), length_weight, coverage_weight
    )
    outputs, state, lengths = s2s.dynamic_decode(decoder, maximum_iterations=5)
    history = state.cell_state.alignment_history
    state = state._replace(cell_state=state.cell_state._replace(alignment_history=history if end else history.stack()))
    results.append([outputs, state, lengths])
report("beams", results)

chances, before = abs(numbers(2, 4)), abs(numbers(2, 4, seed=1))
results = [s2s.monotonic_attention(chances, before, mode) for mode in ("recursive", "parallel")]
report("monotonic", [results, s2s.safe_cumprod(chances, axis=1)])

probe.raises("not a decoder", lambda: s2s.dynamic_decode(None))
probe.raises("scalar start", lambda: s2s.GreedyEmbeddingHelper(TABLE, 0, 1))
probe.raises("wrong depth", lambda: s2s.LuongAttention(3, MEMORY)(tf.zeros([2, 4]), None))
