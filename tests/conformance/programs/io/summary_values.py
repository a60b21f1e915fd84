"""The names, tags and contents of each kind of summary, those that slim adds, and what a FileWriter logs."""
import glob
import io

import numpy as np
import tensorflow as tf
from PIL import Image
from tensorflow.contrib.tensorboard.plugins import projector
from tensorflow.python import pywrap_tensorflow

import probe

slim, layers, old, summary = tf.contrib.slim, tf.contrib.layers, tf.contrib.deprecated, tf.summary
rng = np.random.RandomState(0)


def contents(value):
    kind = value.WhichOneof("value")
    if kind == "histo":
        h = value.histo
        return [np.array([h.min, h.max, h.num, h.sum, h.sum_squares]), np.array(h.bucket_limit), np.array(h.bucket)]
    if kind == "image":
        pixels = np.array(Image.open(io.BytesIO(value.image.encoded_image_string)))
        return [value.image.height, value.image.width, value.image.colorspace, pixels]
    return value.simple_value if kind == "simple_value" else repr(value.SerializeToString())


def run(build):
    with tf.Graph().as_default(), tf.Session() as sess:
        tensor = build()
        return [tensor.name] + [[v.tag, contents(v)] for v in tf.Summary.FromString(sess.run(tensor)).value]


def in_a_family():
    with tf.name_scope("outer"):
        return summary.merge([summary.scalar("/a b:0", n, family="kin") for n in (1, 2)], name="both of them")


limits = np.cumprod([1e-12] + [1.1] * 773)[::43]
edges = np.concatenate([limits, np.nextafter(limits, 0), np.nextafter(limits, 1e30), [0, 1e-300, 1e25]])
pictures = np.array([[0, .1, .5, .999, 1, 2], [-1, -.5, 0, .3, .7, .9], [np.nan, np.inf, 1, 2, 3, 4], [-1e-7] * 6], "f")
for name, build in [
    ("family", in_a_family),
    ("histogram at the edges", lambda: summary.histogram("h", np.concatenate([edges, -edges[:30]]))),
    ("histogram of floats", lambda: summary.histogram("h", rng.randn(4, 10).astype("f"))),
    ("histogram of integers", lambda: summary.histogram("h", [-3, 0, 0, 7])),
    ("histogram of nothing", lambda: summary.histogram("h", np.zeros(0))),
    ("grey", lambda: summary.image("i", pictures.reshape(4, 2, 3, 1), 4)),
    ("colour", lambda: summary.image("i", pictures.reshape(4, 1, 2, 3))),
    ("one with alpha", lambda: summary.image("i", pictures.reshape(2, 1, 3, 4).astype("d"), 1)),
    ("stereo", lambda: summary.audio("a", np.array([[[.5, -2]], [[0, 1]]], "f"), 8000)),
    ("mono", lambda: summary.audio("a", [[.25, .5]], 10.7, 1)),
    ("text", lambda: summary.text("t", tf.constant([["a", "b"]]))),
    ("tensor", lambda: summary.tensor_summary("t", tf.constant([1., 2]), "about", display_name="shown")),
    ("0.x", lambda: old.merge_summary([old.scalar_summary(["a b", "c"], [1, 2]), old.histogram_summary("h", [1.]),
                                       old.image_summary("i", tf.ones([1, 1, 1, 1])),
                                       old.audio_summary("s", [[0.]], 8)])),
]:
    probe.value(name, run(build), rtol=1e-12, atol=0)

for name, build in [
    ("nan", lambda: summary.histogram("h", [np.nan])),
    ("infinity", lambda: summary.histogram("h", [np.inf])),
    ("one tag twice", lambda: summary.merge([old.scalar_summary("a", 1), old.scalar_summary("a", 2)])),
    ("merging junk", lambda: summary.merge([b"\xff\xff"])),
    ("merging nothing", lambda: summary.merge([])),
    ("two channels", lambda: summary.image("i", tf.ones([1, 1, 1, 2]))),
    ("no pixels", lambda: summary.image("i", tf.ones([1, 0, 1, 1]))),
    ("no rate", lambda: summary.audio("a", [[.5]], 0)),
    ("a bool", lambda: summary.scalar("a", tf.constant(True))),
    ("a number as text", lambda: summary.text("t", tf.constant(1))),
]:
    probe.raises(name, lambda: run(build))


def loss():
    weights, table = tf.get_variable("a/w", initializer=[1., 2]), tf.get_variable("e", initializer=[[1.], [2]])
    tf.get_variable("unused", initializer=1.)
    return tf.reduce_sum(weights * weights) + tf.reduce_sum(tf.gather(table, [0]))


def optimize(**options):
    return lambda: layers.optimize_loss(loss(), tf.train.get_or_create_global_step(), .1, "SGD", **options)


def collections():
    x = tf.constant([-1., 3, 7], name="x")
    slim.model_variable("w", initializer=[1., 2], collections=[tf.GraphKeys.GLOBAL_VARIABLES, "weights"])
    tf.add_to_collection("activations", tf.nn.relu6(x))
    return [slim.summarize_activations(), slim.summarize_weights(), slim.summarize_variables("other"),
            layers.summarize_tensors([x, x[0]]), slim.summaries.add_zero_fraction_summaries([x], "p"),
            slim.summaries.add_histogram_summary(x, "n", "p"), slim.summaries.add_scalar_summary(x[1], "s")]


for name, build in [
    ("optimize_loss", optimize()),
    ("optimize_loss with all", optimize(summaries=layers.OPTIMIZER_SUMMARIES, clip_gradients=1.,
                                        learning_rate_decay_fn=lambda rate, step: rate / 2)),
    ("create_train_op", lambda: slim.learning.create_train_op(loss(), tf.train.AdamOptimizer(),
                                                              summarize_gradients=True)),
    ("collections", collections),
]:
    with tf.Graph().as_default(), tf.Session() as sess:
        build()
        sess.run(tf.global_variables_initializer())
        values = tf.Summary.FromString(sess.run(summary.merge_all())).value
        probe.value(name, [[v.tag, v.simple_value, v.histo.sum] for v in values])
probe.raises("an unknown summary", optimize(summaries=["weights"]))

tf.reset_default_graph()
note = summary.text("note", tf.constant("hello"))
with tf.Session() as sess, summary.FileWriter("logs/a", sess.graph, filename_suffix=".x") as writer:
    writer.add_summary(sess.run(note), 1.7)
    writer.add_summary(sess.run(note), np.int64(2))
    writer.add_run_metadata(tf.RunMetadata(), "first", 3)
    writer.add_graph(sess.graph_def, 4)
    writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), 5)
    probe.raises("a run's tag twice", lambda: writer.add_run_metadata(tf.RunMetadata(), "first"))
    probe.raises("a session as a graph", lambda: writer.add_graph(sess))
    probe.raises("a summary that was not run", lambda: writer.add_summary(note))
(path,) = glob.glob("logs/a/events.out.tfevents.*.x")
events = list(tf.train.summary_iterator(path))
probe.value("events", [[e.WhichOneof("what"), e.step, [contents(v) for v in e.summary.value]] for e in events])
probe.value("shapes", ["_output_shapes" in tf.GraphDef.FromString(events[i].graph_def).node[0].attr for i in (1, -2)])
probe.value("cached", summary.FileWriterCache.get("logs/b") is summary.FileWriterCache.get("logs/b"))
summary.FileWriterCache.clear()

config = projector.ProjectorConfig()
config.embeddings.add(tensor_name="words", metadata_path="words.tsv").sprite.single_image_dim.extend([8, 8])
projector.visualize_embeddings(writer, config)
with open("logs/a/projector_config.pbtxt") as file:
    probe.value("projector", file.read())

plain = pywrap_tensorflow.EventsWriter(b"logs/plain")
plain.WriteEvent(tf.Event(step=9, wall_time=1.5))
plain.Flush()
probe.value("EventsWriter", [event.step for event in tf.train.summary_iterator(plain.FileName())])

for loss in (np.array([1.5]), np.array([[2]]), np.array(0.25, np.float32)):
    by_hand = tf.Summary(value=[{"tag": "given", "simple_value": loss}])
    by_hand.value.add(tag="added", simple_value=loss)
    by_hand.value.add(tag="assigned").simple_value = loss
    twin = tf.Summary(value=by_hand.value)
    is_equal = twin.value == by_hand.value
    twin.value.extend(by_hand.value)
    del twin.value[0]
    probe.value("an array as a value", [is_equal, len(twin.value), [[v.tag, v.simple_value] for v in twin.value[:3]]])
probe.raises("two numbers as a value", lambda: tf.Summary().value.add(simple_value=np.ones(2)))
