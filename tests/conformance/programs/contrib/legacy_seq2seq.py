"""The unrolled sequence-to-sequence models, and conditional random fields."""

import tensorflow as tf
from _support import numbers, report

import probe

legacy, crf = tf.contrib.legacy_seq2seq, tf.contrib.crf


def ids():
    return [tf.constant([1, 2]), tf.constant([3, 0])]


def vectors():
    return tf.unstack(numbers(2, 2, 3))


def cell():
    return tf.nn.rnn_cell.BasicLSTMCell(3)


projection = (tf.constant(numbers(3, 6)), tf.constant(numbers(6)))
feeds = tf.placeholder_with_default(True, [])
results = [
    legacy.basic_rnn_seq2seq(vectors(), vectors(), cell()),
    legacy.tied_rnn_seq2seq(vectors(), vectors(), cell(), lambda output, step: output * step),
    legacy.embedding_rnn_seq2seq(ids(), ids(), cell(), 5, 6, 4, projection, feed_previous=True),
    legacy.embedding_tied_rnn_seq2seq(ids(), ids(), cell(), 5, 4, feed_previous=feeds),
    legacy.one2many_rnn_seq2seq(ids(), {"x": ids()}, cell(), {"x": cell()}, 5, {"x": 6}, 4),
    legacy.attention_decoder(
        vectors(), cell().zero_state(2, tf.float32), tf.constant(numbers(2, 4, 5)), cell(), 2, 2,
        initial_state_attention=True
    ),
]
report("models", results, results[3][0][-1])

weights = [tf.constant([1.0, 0.5]), tf.constant([1.0, 0.0])]
outputs, losses = legacy.model_with_buckets(
    ids(), ids(), ids(), weights, [(1, 1), (2, 2)],
    lambda x, y: legacy.embedding_attention_seq2seq(x, y, cell(), 5, 6, 4, feed_previous=True)
)
own = legacy.sequence_loss_by_example(outputs[1], ids(), weights, False, lambda labels, logits: logits[:, 0])
report("buckets", [outputs, losses, own], losses[1])

scores, lengths = tf.get_variable("scores", [4, 4, 3]), tf.constant([4, 2, 1, 0])
tags = tf.constant([[0, 1, 2, 1], [2, 2, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
likelihood, transitions = crf.crf_log_likelihood(scores, tags, lengths)
allowed = crf.crf_multitag_sequence_score(scores, tf.one_hot(tags, 3) + [1, 0, 0] > 0, lengths, transitions)
ones = tf.ones([3], tf.int32)
best = [crf.crf_decode(scores[:3], transitions, lengths[:3]), crf.crf_decode(scores[:3, :1], transitions, ones)]
single, _ = crf.crf_log_likelihood(scores[:3, :1], tags[:3, :1], ones, transitions)
pointers, paths = crf.CrfDecodeForwardRnnCell(transitions)(scores[:, 1], scores[:, 0])
before = crf.CrfDecodeBackwardRnnCell(3)(pointers, tags[:, :1])
report("crf", [likelihood, allowed, best, single, paths, before], likelihood)
probe.value("viterbi", crf.viterbi_decode(numbers(5, 3), numbers(3, 3, seed=1)))
