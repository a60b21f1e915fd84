import gc
import zlib

import numpy as np
import pytest

import graphmill.v1 as tf

Dataset = tf.data.Dataset
Exhausted = tf.errors.ResourceExhaustedError
LIMIT = 2**22
# Far beyond the limit, but harmless if the limit should fail.
MANY = 2**24
KILOBYTE = "x" * 1024


def first_of(dataset):
    return dataset.make_one_shot_iterator().get_next()


def repeatedly(make_op, count=2**16):
    def body(i):
        with tf.control_dependencies([make_op(i)]):
            return i + 1

    return tf.while_loop(lambda i: i < count, body, [0])


def filling_a_queue():
    queue = tf.FIFOQueue(-1, tf.float32)
    return repeatedly(lambda _: queue.enqueue([[]]))


def filling_a_table():
    table = tf.contrib.lookup.MutableHashTable(tf.int64, tf.bool, False)
    return repeatedly(lambda i: table.insert(tf.cast(i, tf.int64), True), count=2**17)


def doubling(first, double):
    return tf.while_loop(lambda _: True, double, [first], [tf.TensorShape(None)], maximum_iterations=24)


def ngrams():
    options = {"separator": "", "left_pad": KILOBYTE, "right_pad": "", "pad_width": -1}
    return tf.raw_ops.StringNGrams(
        data=["a"], data_splits=[0, 1], ngram_widths=[300], preserve_short_sequences=False, **options
    )


def reserved_list():
    return tf.raw_ops.TensorListLength(
        input_handle=tf.raw_ops.TensorListReserve(element_shape=[1], num_elements=MANY, element_dtype=tf.float32)
    )


def sparse_array():
    array = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False)
    return array.write(0, [1.0]).write(MANY, [1.0, 2.0]).size()


def repeats():
    return Dataset.from_tensors(1).repeat(2**18)


GREEDY = {
    "result": lambda: tf.random_uniform([MANY]),
    "arena": lambda: tf.reduce_sum(tf.cumsum(tf.random_uniform([MANY]))),
    "folded constant": lambda: tf.reduce_sum(tf.cumsum(tf.ones([MANY]))),
    "variable": lambda: tf.Variable(tf.zeros([MANY])).initializer,
    "growing tensor": lambda: doubling(tf.ones([1]), lambda x: tf.concat([x, x], 0)),
    "growing string": lambda: doubling(tf.constant("x"), lambda x: x + x),
    "fetched copies of a string": lambda: tf.fill([2**16], KILOBYTE),
    "serialized copies of a string": lambda: tf.serialize_tensor(tf.fill([2**16], KILOBYTE)),
    "separators": lambda: tf.reduce_join(tf.fill([2**16], ""), separator=KILOBYTE),
    "replacements": lambda: tf.regex_replace(KILOBYTE * 64, "x", KILOBYTE),
    "n-grams": ngrams,
    "compressed bytes": lambda: tf.io.decode_compressed(zlib.compress(bytes(MANY)), "ZLIB"),
    "parsed tensor": lambda: tf.parse_tensor(tf.make_tensor_proto(1, shape=[MANY]).SerializeToString(), tf.int32),
    "sampler": lambda: tf.nn.learned_unigram_candidate_sampler([[0]], 1, 1, True, MANY),
    "ragged range": lambda: tf.ragged.range([MANY]).values,
    "sparse rows": lambda: tf.serialize_many_sparse(tf.SparseTensor([[0, 0]], [1], [MANY // 16, 1])),
    "wide beam": lambda: tf.nn.ctc_beam_search_decoder(tf.zeros([9, 1, 5]), [9], beam_width=MANY)[1],
    "queue": filling_a_queue,
    "empty rows": lambda: tf.FIFOQueue(-1, tf.float32).enqueue_many(tf.zeros([2**20, 0])),
    "table": filling_a_table,
    "list": reserved_list,
    "array": sparse_array,
    "shuffle": lambda: first_of(repeats().shuffle(MANY)),
    "batch": lambda: first_of(repeats().batch(MANY)),
    "cache": lambda: repeats().cache().reduce(0, tf.add),
    "map on threads": lambda: first_of(repeats().map(lambda _: tf.random_uniform([MANY]), 2)),
    "batch on a thread": lambda: first_of(repeats().batch(MANY).prefetch(1)),
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_run_that_passes_the_limit_fails_and_the_session_goes_on(name):
    fetch = GREEDY[name]()
    total = tf.Variable(3)
    with tf.Session(memory_limit=LIMIT) as sess:
        sess.run(total.initializer)
        with pytest.raises(Exhausted, match=f"memory_limit is {LIMIT}"):
            sess.run(fetch)
        if name not in ("queue", "table", "shuffle", "batch on a thread"):  # Those keep or go on taking memory.
            assert sess.run(tf.random_uniform([LIMIT // 10])).size == LIMIT // 10
            assert sess.run(total.assign_add(1)) == 4


def test_a_full_queue_can_be_drained_and_filled_again():
    queue = tf.FIFOQueue(-1, tf.string)
    enqueue = queue.enqueue(tf.reduce_join(tf.fill([300], KILOBYTE)))
    dequeue = queue.dequeue().op
    with tf.Session(memory_limit=LIMIT) as sess:
        counts = []
        for _ in range(2):
            with pytest.raises(Exhausted):
                for _ in range(100):
                    sess.run(enqueue)
            counts.append(sess.run(queue.size()))
            for _ in range(counts[-1]):
                sess.run(dequeue)
    assert 10 <= counts[0] == counts[1] <= 13


def test_failures_do_not_pile_up_in_a_prefetch():
    made = []

    def too_large(i):
        made.append(i)
        return np.ones(LIMIT // 4)

    element = first_of(Dataset.range(50).map(lambda i: tf.py_func(too_large, [i], tf.float64)).prefetch(MANY))
    with tf.Session(memory_limit=LIMIT) as sess:
        for taken in range(1, 20):
            with pytest.raises(Exhausted):
                sess.run(element)
            assert len(made) <= taken + 1


def test_results_and_other_sessions_do_not_count():
    noise = tf.random_uniform([LIMIT // 10])
    sessions = [tf.Session(memory_limit=LIMIT), tf.Session(memory_limit=LIMIT), tf.Session()]
    assert len([sess.run(noise) for sess in sessions * 5]) == 15
    assert sessions[2].run(tf.random_uniform([LIMIT])).size == LIMIT


def test_training_within_the_limit_gives_the_same_values_and_leaks_nothing():
    batch = first_of(
        Dataset.from_tensor_slices(np.eye(64, dtype="f")).repeat().shuffle(9, seed=1).batch(32).prefetch(2)
    )
    loss = tf.nn.l2_loss(tf.layers.dense(batch, 256, kernel_initializer=tf.ones_initializer()))
    step = tf.train.AdamOptimizer().minimize(loss)
    losses = []
    for limit in (None, LIMIT):
        with tf.Session(memory_limit=limit) as sess:
            sess.run(tf.global_variables_initializer())
            losses.append([sess.run([loss, step])[0] for _ in range(600)])
    assert losses[0] == losses[1]


def test_constants_that_are_imported_later_count():
    node = tf.NodeDef(name="big", op="Const")
    node.attr["dtype"].type = tf.float32.as_datatype_enum
    node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(1.0, shape=[MANY // 8]))
    graph_def = tf.GraphDef(node=[node])
    graph = tf.Graph()
    with tf.Session(graph=graph, memory_limit=LIMIT), pytest.raises(Exhausted, match="memory_limit"):
        tf.import_graph_def(graph_def)
    with graph.as_default():
        tf.import_graph_def(graph_def)
    assert len(graph.get_operations()) == 1


@pytest.mark.parametrize(("limit", "error"), [(0, ValueError), (-1, ValueError), (1e9, TypeError), ("1G", TypeError)])
def test_a_limit_is_a_count_of_bytes(limit, error):
    with pytest.raises(error, match="memory_limit must be"):
        tf.InteractiveSession(memory_limit=limit)


def test_constants_that_were_folded_for_earlier_shapes_make_room():
    x = tf.placeholder(tf.float32, [None])
    scaled = x * tf.sin(tf.cast(tf.range(tf.shape(x)[0]), tf.float32))
    with tf.Session(memory_limit=LIMIT) as sess:
        for size in range(10_000, 10_220):
            assert sess.run(scaled, {x: np.ones(size)})[1] == pytest.approx(np.sin(1))


def test_the_arena_of_an_earlier_run_leaves_room():
    size = LIMIT // 11
    needs_arena, needs_result = tf.reduce_max(tf.cumsum(tf.random_uniform([size]))), tf.random_uniform([size])
    with tf.Session(memory_limit=LIMIT) as sess:
        for _ in range(2):
            assert sess.run(needs_arena) > 0
            assert sess.run(needs_result).size == size


def test_a_dropped_session_no_longer_caps_its_graph():
    with tf.Graph().as_default() as other:
        tf.constant(np.arange(2**16), name="large")
    tf.Session(memory_limit=2**16).run(tf.constant(1))
    gc.collect()
    assert tf.import_graph_def(other.as_graph_def(), return_elements=["large:0"])[0].shape == [2**16]


def test_a_few_long_replacements_fit():
    with tf.Session(memory_limit=LIMIT) as sess:
        assert len(sess.run(tf.regex_replace(KILOBYTE * 256 + "y", "y", KILOBYTE))) == 257 * len(KILOBYTE)


def test_the_environment_takes_a_size_with_a_unit(monkeypatch):
    monkeypatch.setenv("GRAPHMILL_MEMORY_LIMIT", "4M")
    with pytest.raises(Exhausted, match=f"memory_limit is {LIMIT}"):
        tf.Session().run(GREEDY["result"]())
    monkeypatch.setenv("GRAPHMILL_MEMORY_LIMIT", "lots")
    with pytest.raises(ValueError, match="GRAPHMILL_MEMORY_LIMIT must be a whole number"):
        tf.Session()
