"""Mistakes that show only in what a session runs."""

import numpy as np
import pytest

import graphmill.v1 as tf
from trap_cases import descend, one_warning, run, silence

pytestmark = pytest.mark.usefixtures("both_kinds")

STEPS = 140


@pytest.fixture
def sess():
    with tf.Session() as session:
        yield session


def test_a_new_op_on_every_step_warns(sess):
    rate = tf.Variable(0.0)
    sess.run(rate.initializer)
    with one_warning("rate.assign(value)", "finalize"):
        for step in range(STEPS):
            sess.run(rate)
            sess.run(tf.assign(rate, float(step)))  # here


def test_a_chain_that_grows_on_every_step_warns_across_sessions():
    x = tf.constant(0)
    with one_warning("grows"):
        for _ in range(STEPS):
            x = x + 1  # here
            tf.Session().run(x)


def test_ops_that_are_each_built_once_or_rarely_are_left_alone(sess):
    variables = [tf.Variable(0.0) for _ in range(STEPS)]
    tensors = [tf.constant(float(i)) for i in range(STEPS)]
    with silence():
        for variable in variables:
            sess.run(variable.assign(1.0))
        for tensor in tensors:
            sess.run(tensor * 2)
        for _ in range(STEPS):
            sess.run(tf.Variable(0).initializer)
        for epoch in range(STEPS):
            sess.run(variables[0].assign(epoch))
            for _ in range(10):
                sess.run(variables[0])


@pytest.fixture
def model(tmp_path):
    trunk, head = tf.Variable(1.0, name="trunk"), tf.Variable(2.0, name="head")
    saver = tf.train.Saver()
    with tf.Session() as session:
        session.run([trunk.assign(5.0), head.assign(6.0)])
        return trunk, head, saver, saver.save(session, str(tmp_path / "model"), write_meta_graph=False)


def test_initialising_after_a_restore_warns_even_with_a_plan_that_has_run_before(sess, model):
    trunk, _, saver, path = model
    init = tf.global_variables_initializer()
    sess.run(init)
    with one_warning("'trunk', 'head'", "saver.restore(sess, path)"):
        saver.restore(sess, path)
        assert sess.run(trunk) == 5
        sess.run(init)  # here
    assert sess.run(trunk) == 1


def test_initialising_in_a_monitored_session_that_has_restored_warns(model, tmp_path):
    init = tf.global_variables_initializer()
    creator = tf.train.ChiefSessionCreator(checkpoint_dir=str(tmp_path))
    with one_warning("'trunk'"), tf.train.MonitoredSession(creator) as session:
        session.run(init)  # here


def test_initialising_on_purpose_is_left_alone(sess, model):
    trunk, head, saver, path = model
    init, score = tf.global_variables_initializer(), trunk * head
    with silence():
        for _ in range(2):
            sess.run(init)  # The restored model has been used, and an experiment starts afresh.
            saver.restore(sess, path)
            sess.run(head.initializer)
            trunk.load(3.0, sess)
            sess.run(score)
        for _ in range(2):
            saver.restore(sess, path)
            sess.run(score)
            sess.run(init)
        saver.restore(sess, path)
        run(score)  # Another session.
        tf.train.init_from_checkpoint(path, {"trunk": trunk})
        sess.run(score)
        sess.run(trunk.initializer)
        sess.run(trunk.initializer)


def images():
    return tf.constant(np.arange(24, dtype=np.float32).reshape(2, 2, 2, 3))


NORMS = {
    "layers": lambda training: tf.layers.batch_normalization(images()[0], training=training),  # here
    "fused": lambda training: tf.layers.batch_normalization(images(), training=training),  # here
    "slim": lambda training: tf.contrib.slim.batch_norm(images()[0, 0], is_training=training),  # here
}


@pytest.mark.parametrize("norm", NORMS.values(), ids=NORMS)
@pytest.mark.parametrize("flag", ["constant", "fed", "default"])
def test_batch_norm_without_its_updates_warns(norm, flag):
    training = True if flag == "constant" else tf.placeholder_with_default(flag == "default", [])
    train = descend(tf.square(norm(training) + norm(training) - 1))
    with one_warning("UPDATE_OPS", "moving_mean"):
        run(train, {training: True} if flag == "fed" else None, STEPS)


@pytest.mark.parametrize("norm", NORMS.values(), ids=NORMS)
def test_batch_norm_that_is_updated_frozen_or_not_trained_is_left_alone(norm, sess):
    training = tf.placeholder(tf.bool, [])
    output = norm(training)
    norm(True)  # Another model, which is not run.
    updates = tf.get_collection(tf.GraphKeys.UPDATE_OPS)[:2]
    train = descend(tf.square(output))
    with tf.control_dependencies(updates):
        train_and_update = tf.group(train)
    with silence():
        run(train, {training: False}, STEPS)
        for fetches in (output, train_and_update, [train, updates]):
            run(fetches, {training: True}, STEPS)
        sess.run(tf.global_variables_initializer())
        for step in range(STEPS):
            sess.run(train, {training: True})
            if step % 100 == 99:
                sess.run(updates, {training: True})


@pytest.mark.parametrize("norm", NORMS.values(), ids=NORMS)
def test_batch_norm_warns_early_once_a_run_uses_its_old_averages(norm, sess, tmp_path):
    training = tf.placeholder(tf.bool, [])
    output = norm(training)
    train = descend(tf.square(output))
    sess.run(tf.global_variables_initializer())
    with silence():
        for _ in range(10):
            sess.run(train, {training: True})
        sess.run([output], {training: True})
        sess.run(tf.global_variables())
        tf.train.Saver().save(sess, str(tmp_path / "model"), write_meta_graph=False)
    with one_warning("uses the moving averages", "UPDATE_OPS"):
        sess.run(output * 2, {training: False})


def test_batch_norm_with_no_updates_to_run_is_left_alone():
    in_place = tf.contrib.layers.batch_norm(images(), updates_collections=None)
    frozen = tf.layers.batch_normalization(in_place, training=True, trainable=False)
    with silence():
        run(descend(tf.layers.batch_normalization(frozen, training=False)), steps=STEPS)


def test_batch_norm_that_another_step_trains_is_left_alone():
    fake = tf.layers.batch_normalization(images(), training=True, name="generator")
    score = tf.layers.dense(fake, 1, name="critic")
    with silence():
        run(descend(tf.square(score), var_list=tf.trainable_variables("critic")), steps=STEPS)


def test_batch_norm_whose_updates_are_kept_elsewhere_warns():
    output = tf.contrib.layers.batch_norm(images(), updates_collections="mine")  # here
    with one_warning("not in UPDATE_OPS"):
        run(descend(tf.square(output)), steps=STEPS)


def test_batch_norm_under_a_flag_in_a_loop_warns_only_if_it_is_trained():
    training = tf.placeholder(tf.bool, [])
    with silence():
        output = tf.map_fn(lambda x: tf.layers.batch_normalization(x, training=training), images())  # here
        run(output, {training: False}, STEPS)
    with one_warning("in the loop's body"):
        run(descend(tf.square(output)), {training: True}, STEPS)


def test_initialising_after_copying_the_restored_values_out_is_left_alone(sess, model):
    trunk, head, saver, path = model
    with silence():
        saver.restore(sess, path)
        assert [sess.run(trunk), sess.run(head)] == [5, 6]
        sess.run(tf.global_variables_initializer())


def pairs():
    return tf.data.Dataset.range(100).map(lambda number: (number, -number))


def test_parts_of_an_element_that_are_fetched_in_turns_warn(sess):
    features, labels = pairs().make_one_shot_iterator().get_next()
    predictions = features * -1
    with one_warning("sess.run([result, labels])"):
        for step in range(3):
            assert sess.run(predictions) == -2 * step
            assert sess.run(labels) == -2 * step - 1  # here


def test_parts_from_two_calls_of_get_next_warn(sess):
    iterator = pairs().make_one_shot_iterator()
    features = iterator.get_next()[0]
    labels = iterator.get_next()[1]  # here
    with one_warning("features, labels = iterator.get_next()"):
        sess.run(features + labels)


def test_parts_that_are_rightly_taken_apart_are_left_alone(sess):
    iterator = pairs().make_initializable_iterator()
    features, labels = iterator.get_next()
    other_features, _ = iterator.get_next()
    with silence():
        for _ in range(3):
            for part in (features, labels):
                sess.run(iterator.initializer)  # A pass for each.
                sess.run(part)
        for fetches in [features] * 3 + [labels] * 3 + [[features, labels, other_features]]:
            sess.run(fetches)
        sess.run(iterator.initializer)
        for fetches in [features * 2, labels * 2] * 3:
            sess.run(fetches)


def test_parts_from_two_fed_iterators_are_left_alone(sess):
    handle = tf.placeholder(tf.string, [])
    parts = tf.data.Iterator.from_string_handle(handle, (tf.int64, tf.int64)).get_next()
    handles = sess.run([pairs().make_one_shot_iterator().string_handle() for _ in parts])
    with silence():
        for step in range(3):
            assert [sess.run(part, {handle: own}) for part, own in zip(parts, handles)] == [step, -step]
