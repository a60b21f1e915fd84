"""Input producers, the batching functions and buckets, run by queue runners."""
import tensorflow as tf

import probe

slim = tf.contrib.slim


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else value


def drain(name, build, arrange=lambda results: results):
    with tf.Graph().as_default(), tf.Session() as sess:
        batch, results = build(), []
        sess.run(tf.local_variables_initializer())
        with slim.queues.QueueRunners(sess):
            try:
                while True:
                    results.append(plain(sess.run(batch)))
            except tf.errors.OutOfRangeError:
                probe.value(name, arrange(results))
        collected = tf.local_variables() + tf.get_collection(tf.GraphKeys.SUMMARIES)
        probe.value(name + " names", [item.name for item in collected])


def number(limit=5):
    return tf.train.range_input_producer(limit, num_epochs=1, shuffle=False).dequeue()


def sparse(n):
    indices = tf.reshape(tf.range(tf.cast(n, tf.int64)), [-1, 1])
    return tf.SparseTensor(indices, tf.range(n) + 10, tf.cast([n + 1], tf.int64))


def all_sorted(batches):
    return sorted(int(n) for batch in batches for n in batch)


def ragged():
    n = number()
    return tf.train.batch(
        {"n": n, "row": tf.range(n), "sparse": sparse(n)}, 2, dynamic_pad=True, allow_smaller_final_batch=True
    )


def odd_only():
    n = number(9)
    return tf.train.maybe_batch([n], n % 2 > 0, 2)


def rows_kept():
    rows = tf.train.limit_epochs(tf.constant([1, 2, 3]), 2)
    matrix = tf.SparseTensor([[0, 0], [2, 1]], [5, 6], [3, 2])
    return tf.train.maybe_batch([rows, matrix], [True, False, True], 4, enqueue_many=True)


def by_length():
    n = number(7)
    return tf.contrib.training.bucket_by_sequence_length(
        n, [tf.range(n)], [2, 3], [3], dynamic_pad=True, allow_smaller_final_batch=True
    )


def by_parity():
    n = number(7)
    return tf.contrib.training.bucket([n], n % 2, 2, 2, keep_input=n > 0)


open("one.txt", "w").close()
drain("slices", lambda: tf.train.slice_input_producer([[1, 2, 3], ["a", "b", "c"]], 2, seed=4))
drain("rows", lambda: tf.train.input_producer([[1, 2], [3, 4]], num_epochs=1, shuffle=False).dequeue())
drain("matches", lambda: tf.train.string_input_producer(tf.train.match_filenames_once("./one*"), 1).dequeue())
drain("ragged", ragged)
drain("odd only", odd_only)
drain("rows kept", rows_kept)
drain("joined", lambda: tf.train.batch_join([[number()], [number() + 5]], 5), all_sorted)
drain("shuffled", lambda: tf.train.shuffle_batch([number(8)], 4, 6, 2, num_threads=3), all_sorted)
drain(
    "shuffled and joined",
    lambda: tf.train.maybe_shuffle_batch_join([[number()], [number()]], 2, 6, 2, True),
    all_sorted,
)
drain("prefetched", lambda: slim.prefetch_queue.prefetch_queue({"n": number(2)}).dequeue())
drain("by length", by_length, lambda results: sorted(results, key=lambda result: result[0][0]))
drain("by parity", by_parity, lambda results: sorted(results, key=lambda result: result[0]))

probe.raises("no names", lambda: tf.train.string_input_producer([]))
probe.raises("no epochs", lambda: tf.train.limit_epochs(1, 0))
probe.raises("no room to mix", lambda: tf.train.shuffle_batch([1], 1, 3, 3))
probe.raises("unknown shape", lambda: tf.train.batch([tf.placeholder(tf.int32, [None])], 2))
probe.raises("unlike dtypes", lambda: tf.train.batch_join([[1], [1.0]], 2))

with tf.name_scope("outer"):
    queue = tf.FIFOQueue(1, tf.int32)
    proto = tf.train.QueueRunner(queue, [queue.enqueue(1)]).to_proto("outer")
imported = tf.train.QueueRunner.from_proto(proto, "outer")
probe.value("proto", [proto.SerializeToString(), imported.name, imported.cancel_op.name])

with tf.device(tf.train.replica_device_setter(2)):
    probe.value("devices", [tf.Variable(1).device for _ in range(3)] + [tf.constant(1).device])
probe.value("one machine", tf.train.replica_device_setter())
