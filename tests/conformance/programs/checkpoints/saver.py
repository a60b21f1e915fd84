"""Savers of both versions: their nodes, their files, the state file, readers, and what they refuse."""

import os
import zlib

import numpy as np
import tensorflow as tf
from tensorflow.python.training.saver import BaseSaverBuilder

import probe


def contents(path):
    with open(path, "rb") as file:
        return file.read()


def stored(path):
    reader = tf.train.NewCheckpointReader(path)
    dtypes = reader.get_variable_to_dtype_map()
    return {key: [dtypes[key].name, shape, reader.get_tensor(key)] for key, shape in tf.train.list_variables(path)}


class Doubled(BaseSaverBuilder.SaveableObject):
    def __init__(self, variable):
        super().__init__(variable, [BaseSaverBuilder.SaveSpec(variable * 2, "", "doubled")], "doubled")

    def restore(self, restored_tensors, restored_shapes):
        return tf.assign(self.op, restored_tensors[0] / 2)


names = ["float16", "float32", "float64", "int8", "uint8", "int16", "int32", "int64", "bool", "complex64", "complex128"]
typed = [tf.Variable(np.arange(-2, 4).reshape(2, 3).astype(name), name=name) for name in names]
words = tf.Variable([b"ab", b"", b"\0\xff" * 100], name="words")
matrix, step = typed[1], tf.Variable(7, name="step", use_resource=True)
empty = tf.Variable(tf.zeros([0, 3]), name="empty")
parts = tf.get_variable("parts", initializer=tf.range(300.0), partitioner=tf.fixed_size_partitioner(3))
initialise = tf.global_variables_initializer()
saver = tf.train.Saver(max_to_keep=2)
probe.value("saver_def", {field.name: value for field, value in saver.as_saver_def().ListFields()})
probe.value("nodes", [op.name for op in tf.get_default_graph().get_operations() if op.name.startswith("save/")])
probe.value("out of scope", saver.to_proto("other") is None)
probe.value("in scope", saver.to_proto("save").restore_op_name)

sess = tf.Session()
probe.raises("uninitialised", lambda: saver.save(sess, "./early"))
sess.run(initialise)
path = saver.save(sess, "run/model", step)
probe.value("stored", stored(path))
probe.value("bytes", [zlib.crc32(contents(path + suffix)) for suffix in (".index", ".data-00000-of-00001")])
with tf.Session() as other:
    saver.restore(other, path)
    probe.value("restored", other.run(tf.global_variables()))

saver.save(sess, "./outside", write_meta_graph=False)
saver.save(sess, "run/model", np.int64(8), latest_filename="best", meta_graph_suffix="graph")
saver.save(sess, "run/unlisted", write_state=False, write_meta_graph=False)
probe.value("kept", [saver.last_checkpoints, sorted(os.listdir("run")), contents("run/best")])
probe.value("state", str(tf.train.get_checkpoint_state("run", "best")))
probe.value("the latest is gone", tf.train.latest_checkpoint("run"))
tf.train.update_checkpoint_state("run", "run/unlisted", ["run/model-8"])
probe.value("updated", [contents("run/checkpoint"), tf.train.latest_checkpoint("run")])
probe.value("new ones", list(tf.train.checkpoints_iterator("run", timeout=0)))
probe.value("times", len(tf.train.get_checkpoint_mtimes(["run/unlisted", "run/none"])))
tf.train.remove_checkpoint("run/model-8", meta_graph_suffix="graph")
probe.value("exist", [tf.train.checkpoint_exists("run/" + name) for name in ("model-8", "unlisted")])
probe.value("folders exist", [tf.train.checkpoint_exists(folder) for folder in ("run", "run/", "none")])
bare = tf.train.Saver([matrix])
bare.restore(sess, bare.save(sess, "bare/", write_meta_graph=False))
probe.value("no name", [sorted(os.listdir("bare")), contents("bare/checkpoint")])

simple = [matrix, typed[6], words, *parts]
for name, options in [
    ("v1", {"write_version": 1}),
    ("v1_sharded", {"write_version": 1, "sharded": True}),
    ("sharded", {"sharded": True}),
    ("padded", {"pad_step_number": True, "max_to_keep": None}),
    ("hourly", {"max_to_keep": 1, "keep_checkpoint_every_n_hours": 1e-9}),
    ("single", {"max_to_keep": 1, "write_version": 1, "sharded": True}),
]:
    os.mkdir(name)
    special = tf.train.Saver(simple, **options)
    paths = [special.save(sess, name + "/model", number, write_meta_graph=False) for number in (1, 2, 2)]
    with tf.Session() as other:
        special.restore(other, tf.train.latest_checkpoint(name))
        values = other.run(simple)
    probe.value(name, [paths, sorted(os.listdir(name)), contents(name + "/checkpoint"), values])

flat, halved = tf.Variable(tf.zeros([6])), tf.Variable([1.0, 2.0])
tf.train.Saver({"float32": flat}, reshape=True).restore(sess, "outside")
sess.run(halved.initializer)
custom = tf.train.Saver([Doubled(halved)])
custom.save(sess, "./custom", write_meta_graph=False)
sess.run(halved.assign([0.0, 0.0]))
custom.restore(sess, "custom")
probe.value("reshaped and custom", [sess.run([flat, halved]), stored("custom")])
probe.value("listing", tf.train.NewCheckpointReader("custom").debug_string())
probe.value("nothing to save", tf.train.Saver([], allow_empty=True).save(sess, "run/nothing"))

for name, action in [
    ("no folder", lambda: saver.save(sess, "no/such/model")),
    ("the state's name", lambda: saver.save(sess, "run/checkpoint")),
    ("no session", lambda: saver.save(None, "run/model")),
    ("not built", lambda: tf.train.Saver(defer_build=True).save(sess, "run/model")),
    ("None", lambda: saver.restore(sess, None)),
    ("missing", lambda: saver.restore(sess, "run/none")),
    ("a folder", lambda: saver.restore(sess, "run")),
    ("the index", lambda: saver.restore(sess, "outside.index")),
    ("the data", lambda: saver.restore(sess, "outside.data-00000-of-00001")),
    ("a dtype", lambda: tf.train.Saver({"int32": matrix}).restore(sess, "outside")),
    ("a shape", lambda: tf.train.Saver({"float32": flat}).restore(sess, "outside")),
    ("twice", lambda: tf.train.Saver([flat, flat])),
    ("two keys", lambda: tf.train.Saver({"a": flat, "b": flat})),
    ("a tensor", lambda: tf.train.Saver([flat + 1])),
    ("no list", lambda: tf.train.Saver(flat)),
    ("an empty list", lambda: tf.train.Saver([])),
    ("no file to read", lambda: tf.train.NewCheckpointReader("none")),
]:
    probe.raises(name, action)
