"""slim's data providers and decoders, resampling, and summaries that write themselves."""

import glob

import numpy as np
import tensorflow as tf
from tensorflow.contrib.slim.python.slim.data import parallel_reader

import probe

slim, training, summary = tf.contrib.slim, tf.contrib.training, tf.contrib.summary
handlers = slim.tfexample_decoder
FLOATS = ["values", "ymin", "xmin", "ymax", "xmax"]
pixels = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
with tf.Session() as sess:
    png = sess.run(tf.image.encode_png(pixels))
for number, (kind, content) in enumerate([(b"png", png), (b"raw", pixels.tobytes())]):
    features = {
        "image/encoded": {"bytes_list": {"value": [content]}},
        "image/format": {"bytes_list": {"value": [kind]}},
        "indices": {"int64_list": {"value": [number, 3]}},
        "size": {"int64_list": {"value": [2, 1]}},
        **{key: {"float_list": {"value": [i, number]}} for i, key in enumerate(FLOATS)},
    }
    with tf.python_io.TFRecordWriter("part-%d" % number) as writer:
        features = {key: tf.train.Feature(**value) for key, value in features.items()}
        writer.write(tf.train.Example(features={"feature": features}).SerializeToString())

parsed = {key: tf.VarLenFeature(tf.float32) for key in FLOATS + ["missing"]}
parsed.update({key: tf.FixedLenFeature([], tf.string) for key in ("image/encoded", "image/format")})
parsed.update(indices=tf.VarLenFeature(tf.int64), size=tf.FixedLenFeature([2], tf.int64))
items = {
    "image": handlers.Image(shape=[2, 2, 3]),
    "boxes": handlers.BoundingBox(),
    "shaped": handlers.Tensor("values", shape_keys="size"),
    "backup": handlers.BackupHandler(handlers.Tensor("missing"), handlers.Tensor("xmax")),
    "sparse": handlers.SparseTensor(shape=[5], densify=True, default_value=-1),
    "found": handlers.LookupTensor("image/format", tf.contrib.lookup.index_table_from_tensor(["raw"])),
    "own": handlers.ItemHandlerCallback(["size"], lambda tensors: -tensors["size"]),
}
decoder = handlers.TFExampleDecoder(parsed, items)
dataset = slim.dataset.Dataset(["part-0", "part-1*"], tf.TFRecordReader, decoder, 2, {})
provider = slim.dataset_data_provider.DatasetDataProvider(dataset, shuffle=False)
probe.value("items", [sorted(provider.list_items()), provider.num_samples()])
probe.raises("unknown item", lambda: provider.get(["label"]))
probe.raises("no files", lambda: parallel_reader.get_data_files("none-*"))
once = parallel_reader.single_pass_read("part-1", tf.TFRecordReader)[1]
mixed = parallel_reader.parallel_read("part-?", tf.TFRecordReader, 2, 2, min_after_dequeue=1)[1]

reader = parallel_reader.ParallelReader(tf.TFRecordReader, tf.FIFOQueue(4, [tf.string] * 2, [[], []]), 2)
keys = reader.read_up_to(tf.train.string_input_producer(["part-0", "part-1"], 1), 3)[0]
stacked = handlers.Image("files", "kind", repeated=True).tensors_to_item({"files": tf.stack([png] * 2), "kind": "png"})

classes = tf.random_uniform([8], 0, 3, tf.int32)
(doubled,), kept = training.stratified_sample([2 * classes], classes, [0.0, 0.2, 0.8], 300, enqueue_many=True)
odd = training.rejection_sample([classes, classes], lambda row: tf.to_float(row[0] % 2), 5, enqueue_many=True)
(repeated,) = training.resample_at_rate([tf.range(3)], tf.constant([0.0, 1000.0, 3000.0]))
(weighted,), rates = training.weighted_resample([tf.range(2)], tf.constant([1.0, 3.0]), 100.0)

step = tf.train.get_or_create_global_step()
with summary.create_file_writer("events").as_default(), tf.name_scope("outer"):
    summary.scalar("unrecorded", 1.0)
    with summary.record_summaries_every_n_global_steps(2):
        summary.scalar("even", tf.to_float(step) / 2, family="f")
    with summary.always_record_summaries(), summary.never_record_summaries():
        summary.scalar("never", 1.0)
    with summary.always_record_summaries():
        summary.histogram("histogram", [1.0, 2.0], step=7)
        summary.image("image", pixels[None])
        summary.audio("audio", tf.zeros([1, 4]), 8000.0, 1)
        summary.generic("generic", tf.constant([1, 2]))
    flush = summary.flush()

    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
        summary.initialize(tf.Graph())
        for value in (1, 2):
            step.load(value)
            sess.run(summary.all_summary_ops())
        sess.run(flush)
        with slim.queues.QueueRunners(sess):
            probe.value("examples", [sess.run(provider.get(sorted(items))) for _ in range(2)])
            probe.value("records", [len(sess.run(once)), len({sess.run(mixed) for _ in range(4)}), sess.run(odd)])
            probe.value("several", [len(sess.run(keys)), sess.run([reader.num_records_produced(), stacked])])
            probe.raises("one pass", lambda: sess.run(once))
            data, labels = sess.run([doubled, kept])
        assert (data == 2 * labels).all()
        np.testing.assert_allclose(np.bincount(labels) / 300, [0, 0.2, 0.8], atol=0.17)
        np.testing.assert_allclose(np.bincount(sess.run(repeated)), [0, 1000, 3000], rtol=0.2)
        rows, row_rates = sess.run([weighted, rates])
        np.testing.assert_allclose(row_rates, 50 + 100 * rows, rtol=1e-3)
events = list(tf.train.summary_iterator(glob.glob("events/*.v2")[0]))
probe.value("events", sorted((e.step, v.tag, v.simple_value) for e in events for v in e.summary.value))
probe.value("graphs", sum(e.HasField("graph_def") for e in events))
probe.value("folders", [summary.eval_dir("model"), summary.eval_dir("model", "test")])
