"""Distributions, seeds and refusals. The exact streams are recorded in the conformance programs."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.stats

import graphmill.v1 as tf
from op_case import unoptimised_session

SAMPLERS = {
    "uniform": (lambda shape, **more: tf.random_uniform(shape, -1, 3, **more), scipy.stats.uniform(-1, 4)),
    "normal": (lambda shape, **more: tf.random_normal(shape, 1, 2, **more), scipy.stats.norm(1, 2)),
    "truncated": (tf.truncated_normal, scipy.stats.truncnorm(-2, 2)),
    "small gamma": (lambda shape, **more: tf.random_gamma(shape, 0.4, **more), scipy.stats.gamma(0.4)),
    "large gamma": (lambda shape, **more: tf.random_gamma(shape, 5, 2, **more), scipy.stats.gamma(5, scale=0.5)),
}
each_sampler = pytest.mark.parametrize("name", SAMPLERS)


@each_sampler
@pytest.mark.parametrize("dtype", [tf.float32, tf.float64])
def test_draws_follow_their_distribution(name, dtype):
    sampler, distribution = SAMPLERS[name]
    draws = sampler([20001], dtype=dtype, seed=1)
    values = tf.Session().run(draws)
    assert scipy.stats.kstest(values, distribution.cdf).pvalue > 1e-3
    np.testing.assert_array_equal(values, unoptimised_session().run(draws))


@each_sampler
def test_the_shape_may_be_fed(name):
    shape = tf.placeholder(tf.int32, [None])
    draws = SAMPLERS[name][0](shape)
    session = tf.Session()
    for extents in [(), (0, 3), (3, 1, 5)]:
        assert session.run(draws, {shape: extents}).shape == extents
    with pytest.raises(tf.errors.InvalidArgumentError, match="-2"):
        session.run(draws, {shape: [-2]})
    with pytest.raises((tf.errors.InvalidArgumentError, tf.errors.ResourceExhaustedError)):
        session.run(draws, {shape: [2**30] * 2})


@each_sampler
def test_known_extents_reach_the_static_shape(name):
    assert SAMPLERS[name][0]([tf.placeholder(tf.int32, []), 4]).shape.as_list() == [None, 4]


def test_unseeded_draws_differ_between_twins_runs_and_sessions():
    twins = [tf.random_uniform([4]), tf.random_uniform([4])]
    session = tf.Session()
    draws = session.run(twins) + session.run(twins) + tf.Session().run(twins)
    assert len({draw.tobytes() for draw in draws}) == 6


def test_a_graph_seed_repeats_in_another_process():
    program = "tf.set_random_seed(5); print(tf.Session().run([tf.random_normal([]), tf.random_normal([])]))"
    command = [sys.executable, "-c", f"import graphmill.v1 as tf; {program}"]
    tf.set_random_seed(5)
    here = tf.Session().run([tf.random_normal([]), tf.random_normal([])])
    assert here[0] != here[1]
    assert subprocess.check_output(command, text=True).strip() == str(here)


def test_classes_come_as_often_as_their_logits_say():
    classes = tf.Session().run(tf.random.categorical(np.log([[0.1, 0.6, 0.3]]) + 1000, 20000, seed=1))
    assert scipy.stats.chisquare(np.bincount(classes[0]), [2000, 12000, 6000]).pvalue > 1e-3


@pytest.mark.parametrize("shape", [(), (0, 2), (1, 3), (3, 0)])
def test_a_shuffle_with_nothing_to_reorder_passes_its_input_on(shape):
    value = np.arange(np.prod(shape)).reshape(shape)
    np.testing.assert_array_equal(tf.Session().run(tf.random_shuffle(value)), value)


def test_a_crop_reaches_every_offset_and_refuses_to_grow():
    value = tf.placeholder(tf.int32, [None])
    crop = tf.random_crop(value, [2], seed=1)
    assert crop.shape == [2]
    session = tf.Session()
    assert {session.run(crop, {value: range(4)})[0] for _ in range(40)} == {0, 1, 2}
    with pytest.raises(tf.errors.InvalidArgumentError):
        session.run(crop, {value: [1]})


def test_gamma_gives_nan_for_an_impossible_alpha():
    assert np.isnan(tf.Session().run(tf.random_gamma([], [-1.0, np.nan]))).all()


@pytest.mark.parametrize("shape", [(70, 60), (3, 50), (1, 1)])
def test_an_orthogonal_initializer_is_orthogonal(shape):
    matrix = tf.Session().run(tf.orthogonal_initializer(dtype=tf.float64)(shape))
    np.testing.assert_allclose(np.linalg.svd(matrix, compute_uv=False), 1, rtol=1e-12)
