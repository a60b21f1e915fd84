"""Trains graphs that TensorFlow wrote, with the gradients that it built. ../../graphs/make.py makes them."""

import contextlib
import gzip
import os

import tensorflow as tf

import probe

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "..", "graphs")

with contextlib.suppress(AttributeError):
    tf.contrib.seq2seq.gather_tree  # noqa: B018 - TensorFlow registers the op when it loads its module.

for name in ("loops_and_branches", "recurrent", "beams", "functional"):
    with gzip.open(os.path.join(FOLDER, name + ".pb.gz")) as file, tf.Graph().as_default():
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
        with tf.Session() as sess:
            sess.run("init")
            losses = []
            for _ in range(3):
                sess.run("step")
                losses.append(sess.run("loss:0"))
    probe.value(name, losses)
