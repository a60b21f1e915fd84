"""An iterator that is restored in a new graph goes on as the saved one did."""

import pytest

import graphmill.v1 as tf

Dataset = tf.data.Dataset
experimental = tf.data.experimental

# No shuffle has a seed.
PIPELINES = {
    "usual": lambda: Dataset.range(23).shuffle(9).repeat(2).map(tf.square, 2).batch(4).prefetch(2),
    "filtered": lambda: Dataset.range(30).shuffle(30).filter(lambda x: x % 3 > 0).batch(3).repeat(2),
    "nested": lambda: Dataset.range(4).shuffle(4).interleave(lambda x: Dataset.range(x, 9).shuffle(9), 2),
    "grouped": lambda: Dataset.range(30).apply(experimental.group_by_window(lambda x: x % 2, shuffled_window, 8)),
    "ended": lambda: Dataset.range(5).batch(2),
}


def shuffled_window(_key, window):
    return window.shuffle(8)


def rest_of(session, element):
    elements = []
    while True:
        try:
            elements.append(session.run(element).tolist())
        except tf.errors.OutOfRangeError:
            return elements


def saver_of(iterator):
    tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, experimental.make_saveable_from_iterator(iterator))
    return tf.train.Saver()


@pytest.mark.parametrize("make_iterator", [tf.data.make_one_shot_iterator, tf.data.make_initializable_iterator])
@pytest.mark.parametrize("name", PIPELINES)
def test_it_goes_on_where_it_was_saved(tmp_path, name, make_iterator):
    with tf.Graph().as_default(), tf.Session() as session:
        iterator = make_iterator(PIPELINES[name]())
        element = iterator.get_next()
        if make_iterator is tf.data.make_initializable_iterator:
            session.run(iterator.initializer)
        for _ in range(3):
            session.run(element)
        path = saver_of(iterator).save(session, str(tmp_path / "model"))
        rest = rest_of(session, element)
    assert bool(rest) == (name != "ended")

    iterator = make_iterator(PIPELINES[name]())
    element, saver, session = iterator.get_next(), saver_of(iterator), tf.Session()
    for _ in range(2):  # The second checkpoint is of a restored iterator.
        saver.restore(session, path)
        saver.save(session, path)
        assert rest_of(session, element) == rest


def test_skipped_elements_are_not_mapped_and_a_fed_dataset_needs_its_initializer(tmp_path):
    mapped = []
    count = tf.placeholder(tf.int64, [])
    dataset = Dataset.range(count).map(lambda x: tf.py_func(lambda v: mapped.append(int(v)) or v, [x], tf.int64))
    iterator = dataset.batch(2).make_initializable_iterator()
    element, saver = iterator.get_next(), saver_of(iterator)
    with tf.Session() as session:
        session.run(iterator.initializer, {count: 5})
        session.run(element)
        path = saver.save(session, str(tmp_path / "model"))

    with tf.Session() as session:
        with pytest.raises(tf.errors.FailedPreconditionError, match=r"Restoring its position.*iterator\.initializer"):
            saver.restore(session, path)
        session.run(iterator.initializer, {count: 5})
        saver.restore(session, path)
        assert rest_of(session, element) == [[2, 3], [4]]
    assert mapped == [0, 1, 2, 3, 4]


def test_shuffles_without_a_seed_all_differ():
    def shuffled():
        return Dataset.range(20).shuffle(20).batch(20)

    dataset = shuffled().repeat(2).concatenate(shuffled())
    dataset = dataset.concatenate(Dataset.range(2).flat_map(lambda _: shuffled()).repeat(2))
    iterator = dataset.make_initializable_iterator()
    element, session, orders = iterator.get_next(), tf.Session(), set()
    for _ in range(2):
        session.run(iterator.initializer)
        orders |= set(map(tuple, rest_of(session, element)))
    assert len(orders) == 14


def test_a_checkpoint_of_objects_keeps_iterators_and_tables(tmp_path):
    table = tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1)
    iterator = Dataset.range(3).make_initializable_iterator()
    element, checkpoint = iterator.get_next(), tf.train.Checkpoint(t=table, inputs=[iterator])
    with tf.Session() as session:
        session.run([iterator.initializer, table.insert(["a"], tf.constant([7], tf.int64))])
        session.run(element)
        path = checkpoint.save(str(tmp_path / "model"))
    assert {"t/.ATTRIBUTES/table-keys", "t/.ATTRIBUTES/table-values"} < dict(tf.train.list_variables(path)).keys()

    with tf.Session() as session:
        checkpoint.restore(path).assert_consumed().initialize_or_restore()
        assert session.run(table.lookup(["a", "b"])).tolist() == [7, -1]
        assert rest_of(session, element) == [1, 2]
