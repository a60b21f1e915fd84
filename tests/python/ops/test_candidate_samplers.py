"""Requests that make TensorFlow's samplers hang or abort. Their draws are checked by a conformance program."""

import numpy as np
import pytest

import graphmill.v1 as tf


def run(fetches, feeds=None):
    with tf.Session() as session:
        return session.run(fetches, feeds)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"unigrams": [1, 2]}, "range_max is 3, but must be 2"),
        ({"unigrams": [1, -2, 3]}, "class 1 has the weight -2"),
        ({"unigrams": [0, 0, 0]}, "every class has the weight 0"),
        ({"unigrams": [0, 0, 1]}, "only 1 classes can be drawn"),
        ({"unigrams": [1, 2, 3], "shard": 1}, "must be below num_shards"),
        ({"unigrams": [1, 2, 3, 4], "num_reserved_ids": -1}, "num_reserved_ids is -1"),
        ({"unigrams": [1, 2, 3], "vocab_file": "words.csv"}, "both are"),
    ],
)
def test_fixed_sampler_refuses_weights_that_it_cannot_draw_from(options, cause):
    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        run(tf.nn.fixed_unigram_candidate_sampler([[0]], 1, 2, True, 3, **options))


def test_fixed_sampler_names_a_missing_file_and_a_bad_line(tmp_path):
    path = tmp_path / "words.csv"
    drawn = tf.nn.fixed_unigram_candidate_sampler([[0]], 1, 2, False, 2, vocab_file=str(path))
    with pytest.raises(tf.errors.NotFoundError, match=r"words\.csv"):
        run(drawn)
    path.write_text("the,3\nof,3x\n")
    with pytest.raises(tf.errors.InvalidArgumentError, match="line 2"):
        run(drawn)


def test_learned_sampler_refuses_a_class_out_of_range_and_learns_nothing_from_that_batch():
    classes = tf.placeholder(tf.int64, [None, 1])
    drawn = tf.nn.learned_unigram_candidate_sampler(classes, 1, 1, False, 4)
    with tf.Session() as session:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"holds 4, which is outside"):
            session.run(drawn, {classes: [[0], [4]]})
        assert session.run(drawn.true_expected_count, {classes: [[0]]}) == 0.25


@pytest.mark.parametrize("loss", [tf.nn.nce_loss, tf.nn.sampled_softmax_loss])
def test_sampled_losses_take_an_empty_batch_in_float64(loss):
    losses = run(loss(np.ones((5, 2)), np.ones(5), np.zeros((0, 1), np.int32), np.zeros((0, 2)), 3, 5))
    assert (losses.shape, losses.dtype) == ((0,), np.float64)
