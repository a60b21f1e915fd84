"""What tf.data does beyond the recordings: functions' variables, errors, and data that users may change."""

import numpy as np
import pytest

import graphmill.v1 as tf

Dataset = tf.data.Dataset
experimental = tf.data.experimental


@pytest.fixture
def session():
    with tf.Session() as opened:
        yield opened


def drain(session, dataset, feeds=None):
    iterator = dataset.make_initializable_iterator()
    element, elements = iterator.get_next(), []
    session.run(tf.global_variables_initializer())
    session.run(iterator.initializer, feeds)
    while True:
        try:
            elements.append(session.run(element))
        except tf.errors.OutOfRangeError:
            return elements


def test_a_layer_made_inside_map_belongs_to_the_outer_graph(session):
    def project(x):
        return tf.layers.dense(x[None], 1, kernel_initializer=tf.ones_initializer(), name="project")[0, 0]

    with tf.variable_scope("input"):
        dataset = Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 4.0]]).flat_map(
            lambda x: Dataset.from_tensors(x).map(project)
        )
    assert [v.name for v in tf.trainable_variables()] == ["input/project/kernel:0", "input/project/bias:0"]
    assert not tf.get_variable_scope().use_resource
    element = dataset.make_one_shot_iterator().get_next()
    session.run(tf.global_variables_initializer())
    assert session.run(element) == 3
    tf.trainable_variables()[1].load([10.0], session)
    assert session.run(element) == 17


def test_an_initial_value_may_use_captures_but_not_the_element(session):
    start = tf.constant(5, tf.int64)
    assert drain(session, Dataset.range(2).map(lambda x: tf.Variable(start * 2) + x)) == [10, 11]
    with pytest.raises(ValueError, match="cannot depend on 'args_0'"):
        Dataset.range(2).map(lambda x: tf.Variable(x + 1))


def test_a_one_shot_iterator_can_be_made_under_a_control_dependency_that_has_state(session):
    count = tf.Variable(0)
    with tf.control_dependencies([count.assign_add(1)]):
        element = Dataset.range(5, 9).make_one_shot_iterator().get_next()
    session.run(count.initializer)
    assert [session.run(element), session.run(element), session.run(count)] == [5, 6, 2]


def test_a_one_shot_iterator_refuses_an_outside_variable_in_a_nested_function(session):
    outside = tf.Variable(1, use_resource=True, name="outside")
    dataset = Dataset.range(2).flat_map(lambda _: Dataset.from_tensors(1).map(lambda x: x + outside))
    with pytest.raises(ValueError, match="VarHandleOp 'outside'"):
        dataset.make_one_shot_iterator()


def test_usual_mistakes_are_explained(session):
    reference, leaked = tf.Variable(0), []
    with pytest.raises(TypeError, match="use_resource=True"):
        Dataset.range(2).map(lambda _: reference.assign_add(1))
    dataset = Dataset.range(2).map(lambda x: leaked.append(x) or x)
    with pytest.raises(ValueError, match="gives back only its result"):
        session.run(leaked[0])
    with pytest.raises(TypeError, match="get_next"):
        session.run(dataset)


def test_a_dataset_keeps_what_it_was_fed(session):
    fed, values = tf.placeholder(tf.float32, [None]), np.array([1, 2], np.float32)
    iterator = Dataset.from_tensor_slices(fed).map(lambda x: x + fed[1]).make_initializable_iterator()
    session.run(iterator.initializer, {fed: values})
    values[:] = 0
    assert session.run(iterator.get_next()) == 3


def test_changing_a_fetched_element_leaves_the_dataset_alone(session):
    element = Dataset.from_tensor_slices([[1, 2]]).cache().repeat().make_one_shot_iterator().get_next()
    for _ in range(3):
        fetched = session.run(element)
        assert fetched.tolist() == [1, 2]
        fetched[:] = 0


@pytest.mark.parametrize("calls", [None, 3])
def test_an_error_in_a_function_names_its_line_and_the_next_element_follows(session, calls):
    table = tf.constant([10, 11])
    element = (
        Dataset.from_tensor_slices([5, 1]).map(lambda i: tf.gather(table, i), calls).make_one_shot_iterator().get_next()
    )
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=r"(?s)GatherV2.*tf\.gather\(table, i\).*IteratorGetNext"
    ) as caught:
        session.run(element)
    assert caught.value.op is element.op
    assert session.run(element) == 11


def test_an_error_in_a_transformation_names_its_line(session):
    batches = Dataset.range(3).map(tf.range).batch(2)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?s)shape \[0\] but number 1 has \[1\].*\.batch\(2\)"):
        drain(session, batches.prefetch(1))


def test_a_generators_exception_crosses_threads(session):
    def broken():
        yield 1
        raise KeyError("no such label")

    with pytest.raises(tf.errors.UnknownError, match="broken raised KeyError") as caught:
        drain(session, Dataset.from_generator(broken, tf.int32).prefetch(2))
    assert isinstance(caught.value.__cause__, KeyError)


def test_zip_stays_in_step_after_an_error(session):
    checked = Dataset.from_tensor_slices([1.0, np.nan, 3.0]).map(lambda x: tf.check_numerics(x, "x"))
    pairs = Dataset.zip((checked, Dataset.range(3))).apply(experimental.ignore_errors())
    assert drain(session, pairs) == [(1, 0), (3, 2)]


def test_sampling_follows_the_weights(session):
    mixed = experimental.sample_from_datasets([Dataset.from_tensors(n).repeat() for n in range(3)], [1, 0, 3], seed=1)
    (drawn,) = drain(session, mixed.batch(4000).take(1))
    np.testing.assert_allclose(np.bincount(drawn) / 4000, [0.25, 0, 0.75], atol=0.03)


def test_a_pass_that_stops_early_leaves_no_cache_file(session, tmp_path):
    assert drain(session, Dataset.range(5).cache(str(tmp_path / "kept")).take(2)) == [0, 1]
    assert not list(tmp_path.iterdir())


def test_ranges_and_counts_at_the_limits_of_int64(session):
    largest = 2**63 - 1
    assert drain(session, Dataset.range(-largest, largest, largest)) == [-largest, 0]
    everything = Dataset.range(3).shuffle(largest).interleave(Dataset.from_tensors, largest).batch(largest)
    assert sorted(drain(session, everything.prefetch(largest))[0]) == [0, 1, 2]


def test_options_pass_down_a_pipeline_and_must_agree(session):
    loose, strict = tf.data.Options(), tf.data.Options()
    loose.experimental_deterministic, strict.experimental_deterministic = False, True
    dataset = Dataset.range(3).with_options(loose).batch(2)
    assert dataset.options() == loose
    with pytest.raises(ValueError, match="experimental_deterministic"):
        dataset.with_options(strict)


@pytest.mark.parametrize("is_nested", [False, True])
def test_seeded_ops_start_over_with_each_iterator(session, is_nested):
    def noise(seed):
        def draws(count):
            return Dataset.range(count).map(lambda _: tf.random_uniform([], seed=seed))

        return Dataset.range(2).flat_map(lambda _: draws(2)) if is_nested else draws(2).repeat(2)

    seeded, unseeded = noise(1), noise(None)
    first = drain(session, seeded)
    assert len(set(first)) == 4
    assert drain(session, seeded) == first
    assert drain(session, unseeded) != drain(session, unseeded)
    pair = [seeded.make_one_shot_iterator().get_next() for _ in range(2)]
    assert [session.run(pair) for _ in first] == [[draw, draw] for draw in first]


def test_the_methods_of_the_first_contrib_datasets(session):
    numbers = tf.contrib.data.Dataset.range(4)
    grouped = numbers.group_by_window(lambda x: x % 2, lambda _, window: window.batch(2), window_size=2)
    assert np.array_equal(drain(session, grouped), [[0, 2], [1, 3]])
    assert drain(session, numbers.map(lambda x: 6 // x, num_threads=2).ignore_errors()) == [6, 3, 2]
    iterator = tf.contrib.data.Iterator.from_dataset(numbers.map(lambda x: tf.range(x)).dense_to_sparse_batch(3, [2]))
    session.run(iterator.initializer)
    assert session.run(iterator.get_next()).values.tolist() == [0, 0, 1]


@pytest.mark.parametrize("initial", [None, [0.9, 0.1]])
def test_rejection_resample_reaches_the_target_shares(session, initial):
    labelled = Dataset.range(10_000).map(lambda x: (x, tf.to_int32(tf.equal(x % 10, 0))))
    resample = experimental.rejection_resample(lambda _, label: label, [0.5, 0.5], initial, seed=1)
    ((classes, (numbers, labels)),) = drain(session, labelled.apply(resample).batch(10_000))
    assert np.array_equal(classes, labels)
    assert np.array_equal(numbers[labels == 1], np.arange(0, 10_000, 10))
    assert np.mean(classes) == pytest.approx(0.5, abs=0.04)
