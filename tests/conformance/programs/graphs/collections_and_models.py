"""What a MetaGraph keeps of collections, variables and scopes, and the parts of a SavedModel."""
import os

import tensorflow as tf
from tensorflow.python.tools import freeze_graph

import probe

with tf.Graph().as_default():
    x = tf.placeholder(tf.float32, [None], name="x")
    with tf.variable_scope("part"), tf.device("/cpu:0"):
        w = tf.get_variable("w", initializer=[1.0, 2.0])
        r = tf.get_variable("r", initializer=3.0, use_resource=True, trainable=False)
        y = tf.multiply(x * w, r, name="y")
    tf.train.create_global_step()
    for key, values in [("ints", [1, 2]), ("floats", [0.5]), ("texts", ["a", b"b"]), ("nodes", [y, y.op, w]),
                        ("objects", [{}])]:
        for value in values:
            tf.add_to_collection(key, value)
    proto = w.to_proto()
    probe.value("VariableDef", [proto.variable_name, proto.initializer_name, proto.snapshot_name, proto.trainable])
    probe.value("outside the scope", w.to_proto("other"))
    whole = tf.train.export_meta_graph()
    part = tf.train.export_meta_graph(export_scope="part", clear_devices=True)
    few = tf.train.export_meta_graph(collection_list=["ints"], strip_default_attrs=True)

probe.value("kinds", {key: value.WhichOneof("kind") for key, value in whole.collection_def.items()})
probe.value("chosen", [list(few.collection_def), [sorted(n.attr) for n in few.graph_def.node if n.name == "part/w"]])
probe.value("unbound", list(part.collection_def["unbound_inputs"].bytes_list.value))
with tf.Graph().as_default(), tf.Session() as sess:
    tf.train.import_meta_graph(whole, clear_devices=True)
    w, r, step = tf.global_variables()
    probe.value("collections", [tf.get_collection(key) for key in ("ints", "floats", "texts")])
    probe.value("nodes", [item.name for item in tf.get_collection("nodes")])
    probe.value("variables", [(v.name, v.dtype.name, str(v.shape), v.trainable, v.device) for v in (w, r, step)])
    probe.value("one object", [tf.trainable_variables()[0] is w, tf.train.get_global_step().name])
    doubled = tf.Variable(w.initialized_value() * 2)
    sess.run(tf.global_variables_initializer())
    sess.run(r.assign_add(1.0))
    sess.run(tf.train.GradientDescentOptimizer(0.5).minimize(tf.get_collection("nodes")[0]), {"x:0": [1, 2]})
    probe.value("trained", sess.run([w, r, doubled]))
with tf.Graph().as_default(), tf.Session() as sess:
    probe.raises("unbound input", lambda: tf.train.import_meta_graph(part))
    tf.train.import_meta_graph(part, import_scope="new", input_map={"$unbound_inputs_x": tf.constant([2.0, 2.0])})
    sess.run(tf.global_variables_initializer())
    probe.value("scoped", [[v.name for v in tf.global_variables()], sess.run("new/y:0")])
    probe.raises("no file", lambda: tf.train.import_meta_graph("absent.meta"))

with open("words.txt", "w") as file:
    file.write("from the asset")
with tf.Graph().as_default(), tf.Session() as sess:
    x = tf.placeholder(tf.float32, [None], name="x")
    factor = tf.Variable(2.0, name="factor")
    y = tf.multiply(x, factor, name="y")
    path = tf.constant("words.txt", name="path")
    words = tf.Variable("", collections=[], trainable=False, name="words")
    signature = tf.saved_model.predict_signature_def({"x": x}, {"y": y})
    empty = tf.saved_model.build_signature_def()
    probe.value("valid", [tf.saved_model.is_valid_signature(s) for s in (signature, empty)])
    probe.raises("examples must be strings", lambda: tf.saved_model.regression_signature_def(x, y))
    sess.run(factor.initializer)
    builder = tf.saved_model.Builder("model")
    probe.raises("graph before variables", lambda: builder.add_meta_graph(["a"]))
    builder.add_meta_graph_and_variables(sess, ["serve"], {"serving_default": signature}, [path],
                                         main_op=tf.group(words.assign(tf.read_file(path))))
    probe.raises("variables twice", lambda: builder.add_meta_graph_and_variables(sess, ["b"]))
    builder.add_meta_graph(["train", "gpu"])
    probe.value("saved", builder.save(as_text=True))
    tf.train.Saver().save(sess, "./checkpoint_of_model")
    tf.train.write_graph(sess.graph, ".", "graph.pbtxt")
os.remove("words.txt")
probe.value("files", sorted(os.path.join(folder, n) for folder, _, names in os.walk("model") for n in names))
with tf.Graph().as_default(), tf.Session() as sess:
    tf.saved_model.load(sess, ["gpu", "train"], "model", import_scope="loaded")
    probe.value("loaded", sess.run(["loaded/words:0", "loaded/factor:0"]))
    probe.raises("no model", lambda: tf.saved_model.load(sess, ["serve"], "absent"))
predictor = tf.contrib.predictor.from_saved_model("model")
probe.value("predicted", predictor({"x": [1, 2]}))
probe.raises("unknown key", lambda: predictor({"z": [1]}))

for label, graph_file, more in [("graph", "graph.pbtxt", {}), ("SavedModel", None, {"input_saved_model_dir": "model"})]:
    with tf.Graph().as_default():
        frozen = freeze_graph.freeze_graph(graph_file, "", False, "./checkpoint_of_model", "y", "", "", "frozen.pb",
                                           True, "", **more)
    probe.value("frozen from a " + label, [(node.name, node.op) for node in frozen.node])
