import collections
import itertools

import numpy as np
import pytest
import scipy.special

import graphmill.v1 as tf


def as_labels(rows):
    indices = [(i, j) for i, row in enumerate(rows) for j in range(len(row))]
    return tf.SparseTensor(indices, list(itertools.chain(*rows)), [len(rows), max(map(len, rows))])


def probabilities_by_enumeration(logits):
    softmax = scipy.special.softmax(np.float64(logits), axis=1)
    steps, classes = logits.shape
    totals = collections.Counter()
    for alignment in itertools.product(range(classes), repeat=steps):
        labels = tuple(label for label, _ in itertools.groupby(alignment) if label != classes - 1)
        totals[labels] += softmax[range(steps), alignment].prod()
    return totals


def test_the_loss_and_a_wide_beam_agree_with_enumeration():
    logits = np.float32(np.random.RandomState(0).randn(5, 3))
    targets, probabilities = zip(*probabilities_by_enumeration(logits).most_common(4))
    loss = tf.nn.ctc_loss(as_labels(targets), np.stack([logits] * 4, 1), [5] * 4)
    beam = tf.nn.ctc_beam_search_decoder_v2(logits[:, None], [5], top_paths=4)
    with tf.Session() as sess:
        losses, (paths, scores) = sess.run([loss, beam])
    assert tuple(tuple(path.values) for path in paths) == targets
    np.testing.assert_allclose(-losses, np.log(probabilities), rtol=1e-5)
    np.testing.assert_allclose(scores[0], np.log(probabilities), rtol=1e-5)


def test_a_target_of_only_padding_is_all_blanks():
    logits = np.float32(np.random.RandomState(0).randn(4, 3))
    with tf.Session() as sess:
        loss = sess.run(tf.nn.ctc_loss(as_labels([[2]]), logits[:, None], [4]))
    np.testing.assert_allclose(-loss, np.log(probabilities_by_enumeration(logits)[()]), rtol=1e-5)


def test_long_sequences_with_extreme_logits_stay_accurate():
    rng = np.random.RandomState(0)
    logits = tf.constant(200 * rng.randn(1000, 4, 6), tf.float32)
    loss = tf.nn.ctc_loss(as_labels(rng.randint(0, 5, (4, 100)).tolist()), logits, [1000] * 4)
    with tf.Session() as sess:
        losses, gradient = sess.run([loss, tf.gradients(loss, logits)[0]])
    assert np.isfinite(losses).all()
    np.testing.assert_allclose(gradient.sum(-1), 0, atol=1e-5)  # In each frame, one distribution less another.


def test_an_empty_batch():
    logits, lengths = tf.zeros([4, 0, 3]), tf.zeros([0], tf.int32)
    labels = tf.SparseTensor(np.zeros([0, 2], np.int64), np.zeros([0], np.int32), [0, 0])
    (path,), scores = tf.nn.ctc_beam_search_decoder(logits, lengths)
    fetches = [tf.nn.ctc_loss(labels, logits, lengths), scores, tf.edit_distance(tf.to_int32(path), labels)]
    with tf.Session() as sess:
        assert [result.shape for result in sess.run(fetches)] == [(0,), (0, 1), (0,)]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_logits_that_are_not_finite_give_nan(value):
    logits = tf.fill([6, 1, 3], value)
    with tf.Session() as sess:
        loss, _ = sess.run([tf.nn.ctc_loss(as_labels([[0]]), logits, [6]), tf.nn.ctc_beam_search_decoder(logits, [6])])
    assert np.isnan(loss).all()


@pytest.mark.parametrize(
    ("target", "message"),
    [([0, 1, 0, 1], "4 labels but only 3 time steps"), ([9, 0], "label 9, but inputs has 5 classes")],
)
def test_a_bad_target_is_explained(target, message):
    loss = tf.nn.ctc_loss(as_labels([target]), tf.zeros([3, 1, 5]), [3])
    with tf.Session() as sess, pytest.raises(tf.errors.InvalidArgumentError, match=f"(?s){message}.*test_ctc.py"):
        sess.run(loss)
