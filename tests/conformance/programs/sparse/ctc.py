"""CTC's loss with each option, the decoders' paths and scores, and edit distances."""

import itertools

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
rng = np.random.RandomState(0)


def sparse(rows, dtype=np.int32):
    indices = np.reshape([(i, j) for i, row in enumerate(rows) for j in range(len(row))], [-1, 2])
    return tf.SparseTensor(indices, np.array(list(itertools.chain(*rows)), dtype), [len(rows), max(map(len, rows))])


logits = tf.constant(rng.randn(5, 3, 4), tf.float32)


def loss_and_gradient(rows, lengths=(5, 3, 4), inputs=logits, **options):
    loss = tf.nn.ctc_loss(sparse(rows), inputs, lengths, **options)
    return sess.run([loss, tf.gradients(loss * [1.0, -2.0, 0.5], logits)[0]])


for collapses, merges in itertools.product([False, True], repeat=2):
    options = {"preprocess_collapse_repeated": collapses, "ctc_merge_repeated": merges}
    probe.value(f"collapse {collapses}, merge {merges}", loss_and_gradient([[0, 0, 1], [2], [1, 2, 2]], **options))
probe.value("batch major", loss_and_gradient([[0], [2], [1]], inputs=tf.transpose(logits, [1, 0, 2]), time_major=False))
probe.value("padded, and impossible", loss_and_gradient([[0, 3, 3], [1, 1, 1], [2, 9]]))
too_long = [[0], [1, 1, 1, 1], [2]]
probe.value("left out", loss_and_gradient(too_long, (5, 3, 0), ignore_longer_outputs_than_inputs=True))
probe.raises("too long", lambda: loss_and_gradient(too_long))
probe.raises("too long before collapsing", lambda: loss_and_gradient(too_long, preprocess_collapse_repeated=True))
probe.raises("no labels", lambda: loss_and_gradient([[0], [], [1]]))
probe.raises("negative label", lambda: loss_and_gradient([[0], [-1], [1]]))
probe.raises("label beyond the classes", lambda: loss_and_gradient([[0], [7, 1], [1]]))
probe.raises("length beyond the frames", lambda: loss_and_gradient([[0], [1], [1]], (6, 1, 1)))
probe.raises("second derivative", lambda: tf.hessians(tf.nn.ctc_loss(sparse([[0]] * 3), logits, [5] * 3), logits))
probe.raises("decoding beyond the frames", lambda: sess.run(tf.nn.ctc_greedy_decoder(logits, [6, 1, 1])))
probe.raises("too few paths", lambda: sess.run(tf.nn.ctc_beam_search_decoder(logits, [1, 1, 1], top_paths=5)))
probe.raises("too narrow", lambda: sess.run(tf.nn.ctc_beam_search_decoder(logits, [5] * 3, beam_width=1, top_paths=2)))

frames = np.float32(2 * rng.randn(16, 8, 5))
lengths = [16, 16, 16, 16, 12, 9, 2, 1]


def show_paths(name, decoded):
    paths, scores = decoded
    probe.value(name, sess.run([[tf.sparse.to_dense(path, -1) for path in paths], scores]))


for merges in (False, True):
    show_paths(f"greedy, merge {merges}", tf.nn.ctc_greedy_decoder(frames, lengths, merges))
    show_paths(f"wide beam, merge {merges}", tf.nn.ctc_beam_search_decoder(frames, lengths, 100, 2, merges))
for width in (1, 2, 3, 6):
    show_paths(f"beam of {width}", tf.nn.ctc_beam_search_decoder_v2(frames, lengths, width, min(width, 2)))
show_paths("no frames", tf.nn.ctc_beam_search_decoder(frames, [0] * 8))

guesses, truths = sparse([[1], [], [], [2, 3, 1, 1], []]), sparse([[], [1, 2], [], [3, 1, 2], [], [4]])
probe.value("distances", sess.run([tf.edit_distance(guesses, truths, normalize) for normalize in (False, True)]))
probe.value("of words", sess.run(tf.edit_distance(sparse([["a", "bb"]], object), sparse([["bb", "c", "a"]], object))))
