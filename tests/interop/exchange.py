"""One engine writes files, and another reads them and must get the same values. `make interop` runs every direction.

Usage: exchange.py (write | read) FOLDER. Both engines run this file, the reference on Python 3.6.
"""

import os
import sys
import traceback

import numpy as np
import tensorflow as tf

from flows import FLOWS

IS_GRAPHMILL = tf.__name__.startswith("graphmill")
RNG = np.random.RandomState(1)
MATRIX = np.float32(RNG.randn(4, 3))
FEED = {"words:0": RNG.randint(0, 7, (3, 5)), "lengths:0": [5, 2, 4], "labels:0": [0, 1, 1]}
RECORDS = [b"", b"one", bytes(range(256)) * 300]
# No file holds a gradient that is written in Python, and graphmill has none through a TensorList.
WITHOUT_NEW_GRADIENTS = {"defined_functions", "functional scan", "functional map_in_loop"}
COMPRESSIONS = ["", "GZIP", "ZLIB"]


def build_model(use_resource):
    """A classifier with dynamic_rnn and cond, trained with Adam."""
    words = tf.placeholder(tf.int32, [None, None], name="words")
    lengths = tf.placeholder(tf.int32, [None], name="lengths")
    labels = tf.placeholder(tf.int32, [None], name="labels")
    with tf.variable_scope("model", use_resource=use_resource):
        inputs = tf.nn.embedding_lookup(tf.get_variable("embedding", [7, 4]), words)
        _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(6), inputs, lengths, dtype=tf.float32)
        features = tf.cond(tf.size(lengths) > 1, lambda: tf.nn.relu(state.h), lambda: state.c)
        logits = tf.identity(tf.layers.dense(features, 2), name="logits")
    loss = tf.identity(tf.losses.sparse_softmax_cross_entropy(labels, logits), name="loss")
    tf.train.AdamOptimizer(0.05).minimize(loss, tf.train.get_or_create_global_step(), name="train")
    return {"words": words, "lengths": lengths}, {"logits": logits}


def loss_after_a_step(sess):
    sess.run("train", FEED)
    return sess.run("loss:0", FEED)


def write_model(folder, use_resource):
    inputs, outputs = build_model(use_resource)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for _ in range(3):
            sess.run("train", FEED)
        tf.train.Saver().save(sess, folder + "/model")
        frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["model/logits"])
        tf.train.write_graph(frozen, folder, "frozen.pb", as_text=False)
        tf.saved_model.simple_save(sess, folder + "/export", inputs, outputs)
        tf.train.export_meta_graph(folder + "/model.pbtxt", as_text=True)
        norm = tf.global_norm(tf.gradients(sess.graph.get_tensor_by_name("loss:0"), tf.trainable_variables()))
        values = sess.run({"logits": outputs["logits"], "norm": norm}, FEED)
        np.savez(folder + "/values", **values, loss=loss_after_a_step(sess))


def same(actual, folder, name):
    np.testing.assert_allclose(actual, np.load(folder + "/values.npz")[name], rtol=1e-4, atol=1e-5)


def read_checkpoint(folder, use_resource):
    build_model(use_resource)
    with tf.Session() as sess:
        tf.train.Saver().restore(sess, tf.train.latest_checkpoint(folder))
        same(loss_after_a_step(sess), folder, "loss")


def read_meta_graph(folder, name):
    with tf.Session() as sess:
        tf.train.import_meta_graph(os.path.join(folder, name)).restore(sess, folder + "/model")
        same(loss_after_a_step(sess), folder, "loss")


def fine_tune(folder):
    tf.train.import_meta_graph(folder + "/model.meta")
    variables = tf.trainable_variables()
    with tf.Session() as sess:
        tf.train.Saver().restore(sess, folder + "/model")
        same(
            sess.run(tf.global_norm(tf.gradients(sess.graph.get_tensor_by_name("loss:0"), variables)), FEED),
            folder,
            "norm",
        )


def import_file(path):
    with open(path, "rb") as file:
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")


def read_frozen_graph(folder):
    import_file(folder + "/frozen.pb")
    with tf.Session() as sess:
        same(sess.run("model/logits:0", {name: FEED[name] for name in ("words:0", "lengths:0")}), folder, "logits")


def read_saved_model(folder):
    with tf.Session() as sess:
        signature = tf.saved_model.loader.load(sess, ["serve"], folder + "/export").signature_def["serving_default"]
        feed = {info.name: FEED[key + ":0"] for key, info in signature.inputs.items()}
        same(sess.run(signature.outputs["logits"].name, feed), folder, "logits")


def write_flow(folder, flow):
    x = tf.placeholder(tf.float32, [None, 3], name="x")
    y = tf.reduce_sum(flow(x), name="y")
    gradient = tf.identity(tf.gradients(y, x)[0], name="gradient")
    tf.train.write_graph(tf.get_default_graph(), folder, "graph.pb", as_text=False)
    tf.train.export_meta_graph(folder + "/graph.meta")
    with tf.Session() as sess:
        np.savez(folder + "/values", **sess.run({"y": y, "gradient": gradient}, {x: MATRIX}))


def read_flow(folder):
    import_file(folder + "/graph.pb")
    with tf.Session() as sess:
        for name in ("y", "gradient"):
            same(sess.run(name + ":0", {"x:0": MATRIX}), folder, name)


def differentiate_flow(folder):
    if IS_GRAPHMILL:
        import_file(folder + "/graph.pb")
    else:  # TensorFlow needs a MetaGraph's contexts.
        tf.train.import_meta_graph(folder + "/graph.meta")
    x, y = map(tf.get_default_graph().get_tensor_by_name, ("x:0", "y:0"))
    with tf.Session() as sess:
        same(sess.run(tf.convert_to_tensor(tf.gradients(y, x)[0]), {x: MATRIX}), folder, "gradient")


def write_functional_flow(folder, flow):
    """Only TensorFlow builds If and While nodes."""
    from tensorflow.python.ops import control_flow_util

    control_flow_util.ENABLE_CONTROL_FLOW_V2 = True
    try:
        write_flow(folder, flow)
    finally:
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = False


def write_pipeline(folder):
    factor = tf.constant(2, tf.int64) + 1
    rows = tf.data.Dataset.range(6).flat_map(lambda n: tf.data.Dataset.range(n).map(lambda i: i * factor))
    first = rows.filter(lambda n: n > 0).batch(8).prefetch(1).make_one_shot_iterator().get_next()
    offset = tf.Variable(np.int64(100), use_resource=True)
    iterator = tf.data.Dataset.range(8).map(lambda n: n + offset + factor).batch(8).make_initializable_iterator()
    batch = tf.add(first, iterator.get_next(), name="batch")
    start = tf.group(offset.initializer, iterator.initializer, name="prepare")
    tf.train.write_graph(tf.get_default_graph(), folder, "graph.pb", as_text=False)
    with tf.Session() as sess:
        sess.run(start)
        np.savez(folder + "/values", batch=sess.run(batch))


def read_pipeline(folder):
    import_file(folder + "/graph.pb")
    with tf.Session() as sess:
        sess.run("prepare")
        same(sess.run("batch:0"), folder, "batch")


def write_records(folder):
    for compression in COMPRESSIONS:
        with tf.io.TFRecordWriter(folder + "/records" + compression, compression) as writer:
            for record in RECORDS:
                writer.write(record)


def read_records(folder):
    for compression in COMPRESSIONS:
        options = tf.io.TFRecordOptions(compression)
        assert list(tf.io.tf_record_iterator(folder + "/records" + compression, options)) == RECORDS


def writing_steps():
    yield "reference variables", write_model, False
    yield "resource variables", write_model, True
    yield "pipeline", write_pipeline
    yield "records", write_records
    for flow in FLOWS:
        yield flow.__name__, write_flow, flow
        if not IS_GRAPHMILL:
            yield "functional " + flow.__name__, write_functional_flow, flow


def reading_steps(folder):
    for name in ("reference variables", "resource variables"):
        yield name, read_checkpoint, name == "resource variables"
        yield name, read_meta_graph, "model.meta"
        yield name, read_meta_graph, "model.pbtxt"
        yield name, fine_tune
        yield name, read_frozen_graph
        yield name, read_saved_model
    yield "pipeline", read_pipeline
    yield "records", read_records
    for name in [prefix + flow.__name__ for prefix in ("", "functional ") for flow in FLOWS]:
        if not name.startswith("functional") or os.path.isdir(os.path.join(folder, name)):
            yield name, read_flow
            if name not in WITHOUT_NEW_GRADIENTS:
                yield name, differentiate_flow


def main(action, folder):
    failures = 0
    for name, step, *arguments in writing_steps() if action == "write" else reading_steps(folder):
        os.makedirs(os.path.join(folder, name), exist_ok=True)
        try:
            with tf.Graph().as_default():
                step(os.path.join(folder, name), *arguments)
            print("ok     ", name, step.__name__)
        except Exception:
            failures += 1
            print("FAILED ", name, step.__name__, traceback.format_exc(), sep=" ")
    return 1 if failures else 0


if __name__ == "__main__":
    tf.logging.set_verbosity(tf.logging.ERROR)
    sys.exit(main(*sys.argv[1:]))
