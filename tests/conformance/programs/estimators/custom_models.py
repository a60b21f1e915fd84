"""An Estimator's inputs, folder, warm starts, exports, early stopping and refusals, and TPUEstimator on the CPU."""
import glob
import os

import numpy as np
import tensorflow as tf
from tensorflow.python.tools.saved_model_utils import get_meta_graph_def

import probe

E = tf.estimator
xs = np.arange(20, dtype=np.float32).reshape(10, 2) / 10
ys = xs.dot([[2], [-1]]).astype(np.float32)


def model_fn(features, labels, mode, params):
    kernel = tf.get_variable("kernel", [2, 1], initializer=tf.ones_initializer())
    guess = tf.matmul(features["x"], kernel) + tf.get_variable("bias", [], initializer=tf.zeros_initializer())
    if mode == E.ModeKeys.PREDICT:
        outputs = {
            "serving_default": E.export.PredictOutput(guess),
            "value": E.export.RegressionOutput(guess),
            "kind": E.export.ClassificationOutput(scores=guess),
        }
        return E.EstimatorSpec(mode, {"y": guess, "twice": 2 * guess}, export_outputs=outputs)
    loss = tf.losses.mean_squared_error(labels, guess)
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    if params.get("clip"):
        optimizer = tf.contrib.estimator.clip_gradients_by_norm(optimizer, params["clip"])
    metrics = {"error": tf.metrics.mean_absolute_error(labels, guess)}
    return E.EstimatorSpec(mode, {"y": guess}, loss, optimizer.minimize(loss, tf.train.get_global_step()), metrics)


def rows(epochs=1, batch=4):
    return E.inputs.numpy_input_fn({"x": xs}, ys, batch, epochs, shuffle=False)


def everything(input_fn):
    with tf.Graph().as_default():
        tensors = input_fn()
        batches = [[t.shape.as_list() for t in tf.nest.flatten(tensors)]]
        with tf.train.MonitoredSession() as session:
            while len(batches) < 5:
                batches.append(session.run(tensors))
    return batches


def steps_in(folder):
    return [os.path.basename(path) for path in tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths]


def scalars(folder):
    events = [event for path in glob.glob(folder + "/events*") for event in tf.train.summary_iterator(path)]
    return sorted([v.tag, e.step, v.simple_value] for e in events for v in e.summary.value if "/sec" not in v.tag
                  and "enqueue" not in v.tag)


words = np.array(["a", "b", "c"])
probe.value("two epochs", everything(E.inputs.numpy_input_fn({"w": words}, {"n": np.arange(3)}, 4, 2, False)))
probe.value("endless", everything(E.inputs.numpy_input_fn(np.arange(3.0), None, 2, None, False)))
shuffled = everything(E.inputs.numpy_input_fn(np.arange(50), np.arange(50), 50, 1, True))[1]
probe.value("shuffled", [np.sort(shuffled[0]), shuffled[0] - shuffled[1], bool((shuffled[0] != np.arange(50)).any())])

config = E.RunConfig("first", save_checkpoints_steps=4, keep_checkpoint_max=2, save_summary_steps=5)
changed = config.replace(save_checkpoints_secs=9)
probe.value("config", [config.save_checkpoints_secs, changed.save_checkpoints_steps,
                       E.RunConfig().save_checkpoints_secs, config.is_chief, config.task_type, config.master])
first = E.Estimator(model_fn, config=config)
probe.value("before training", first.evaluate(rows()))
probe.raises("no variables yet", first.get_variable_names)
first.train(rows(None), max_steps=10).train(rows(None), max_steps=10).train(rows())
probe.value("checkpoints", steps_in("first"))
probe.value("named evaluation", first.evaluate(rows(), steps=2, name="two"))
probe.value("older checkpoint", first.evaluate(rows(), checkpoint_path="first/model.ckpt-10"))
probe.value("training summaries", scalars("first")[0])
probe.value("evaluation summaries", scalars(first.eval_dir("two")))
probe.value("batches", list(first.predict(rows(batch=6), ["twice"], yield_single_examples=False)))

probe.value("warm", E.Estimator(model_fn, warm_start_from="first").evaluate(rows()))
partly = E.Estimator(model_fn, params={"clip": 0.01}, warm_start_from=E.WarmStartSettings("first", "ker.*"))
probe.value("partly warm", partly.train(rows(), steps=2).evaluate(rows()))
more = E.add_metrics(first, lambda predictions: {"guess": tf.metrics.mean(predictions["y"])})
probe.value("added metric", more.evaluate(rows()))
probe.value("forwarded", next(tf.contrib.estimator.forward_features(first, "x").predict(rows())))

parsing = E.export.build_parsing_serving_input_receiver_fn({"x": tf.FixedLenFeature([2], tf.float32)})
raw = E.export.build_raw_serving_input_receiver_fn({"x": tf.placeholder(tf.float32, [5, 2], "points")})


def with_alternative():
    receiver = parsing()
    return E.export.ServingInputReceiver(receiver.features, receiver.receiver_tensors, {"raw": receiver.features})


with open("note.txt", "w") as note:
    note.write("extra")
for name, receiver in [("alternatives", with_alternative), ("raw", raw)]:
    path = first.export_saved_model("exports_" + name, receiver, {"notes/a.txt": "note.txt"})
    signatures = get_meta_graph_def(path, "serve").signature_def
    probe.value(name, {key: [s.method_name, {k: i.name for k, i in s.inputs.items() if name == "raw"}, sorted(s.inputs),
                             sorted(s.outputs)] for key, s in signatures.items()})
probe.value("export", [type(path).__name__, sorted(os.listdir(path)), os.listdir(path + b"/assets.extra/notes")])
probe.value("served", tf.contrib.predictor.from_saved_model(path)({"x": xs[:2]}))
probe.value("served from memory", tf.contrib.predictor.from_estimator(first, raw)({"x": xs[:2]}))
probe.value("warm from an export", E.Estimator(model_fn, warm_start_from=path.decode()).evaluate(rows()))

second = E.Estimator(model_fn, "second", E.RunConfig(save_checkpoints_steps=3))
exporters = [E.LatestExporter("latest", raw, exports_to_keep=2), E.FinalExporter("final", raw)]
results, exports = E.train_and_evaluate(second, E.TrainSpec(rows(None), 8),
                                        E.EvalSpec(rows(), exporters=exporters, throttle_secs=0))
probe.value("train_and_evaluate", [results, [os.path.dirname(path) for path in exports], scalars("second/eval")])
probe.value("exports kept", [len(os.listdir("second/export/" + name)) for name in ("latest", "final")])
best = E.BestExporter("best", raw, event_file_pattern=None)
probe.value("best", [best.export(second, "best", None, {"loss": loss}, False) is None for loss in (2, 3, 1)])
for name, limit in [("lower", 0.2), ("higher", 0.2), ("no_decrease", 2), ("no_increase", 4)]:
    stopped = E.Estimator(model_fn, config=E.RunConfig(save_checkpoints_steps=2))
    make = getattr(E.experimental, "stop_if_%s_hook" % name)
    hook = make(stopped, "error", limit, min_steps=3, run_every_secs=None, run_every_steps=1)
    probe.value("stop if " + name, E.train_and_evaluate(stopped, E.TrainSpec(rows(None, 10), 12, [hook]),
                                                        E.EvalSpec(rows(), throttle_secs=0))[0])
watched = E.Estimator(model_fn, "watched")
hook = E.experimental.InMemoryEvaluatorHook(
    watched, lambda: tf.data.Dataset.from_tensors(({"x": xs}, ys)), every_n_iter=2)
watched.train(rows(None), [hook], steps=3)
probe.value("in memory", scalars("watched/eval"))

seen = []


def tpu_input(params):
    seen.append(params["batch_size"])
    return tf.data.Dataset.from_tensor_slices(({"x": xs}, ys)).batch(params["batch_size"])


def note(tensor):
    return tf.py_func(lambda value: seen.append(value), [tensor], [])


def tpu_model(features, labels, mode, params):
    seen.append([params.get("batch_size"), params["use_tpu"], params["mine"]])
    spec = model_fn(features, labels, mode, {})
    if mode == E.ModeKeys.PREDICT:
        return tf.contrib.tpu.TPUEstimatorSpec(mode, spec.predictions)
    metrics = (lambda y: {"guess": tf.metrics.mean(y)}, {"y": spec.predictions["y"]})
    return tf.contrib.tpu.TPUEstimatorSpec(mode, loss=spec.loss, train_op=spec.train_op, eval_metrics=metrics,
                                           scaffold_fn=tf.train.Scaffold, host_call=(note, [labels]))


tpu_config = tf.contrib.tpu.RunConfig(cluster=None, master=None, model_dir="tpu", tpu_config=tf.contrib.tpu.TPUConfig(
    100, 8, per_host_input_for_training=tf.contrib.tpu.InputPipelineConfig.PER_HOST_V2))
tpu = tf.contrib.tpu.TPUEstimator(tpu_model, None, tpu_config, {"mine": 1}, False, 3, 5, 7, export_to_tpu=False)
tpu.train(tpu_input, max_steps=2).export_saved_model("from_tpu", raw)
probe.value("TPUEstimator", [tpu.evaluate(tpu_input), list(tpu.predict(tpu_input))[-1], seen])


def lone_tensor():
    points = tf.placeholder(tf.float32, [None, 2])
    return E.export.TensorServingInputReceiver(2 * points, points)


def logit_model(features, mode, config):
    logits = E.experimental.call_logit_fn(lambda features: features + 1, features, mode, {}, config)
    return E.EstimatorSpec(mode, logits)


path = E.Estimator(logit_model, "first").export_savedmodel("lone", lone_tensor)
probe.value("lone tensor", tf.contrib.predictor.from_saved_model(path)({"input": xs[:1]}))

outside = tf.constant(1.0)
for name, action in {
    "steps twice": lambda: first.train(rows(), steps=1, max_steps=2),
    "no steps": lambda: first.evaluate(rows(), steps=0),
    "not a hook": lambda: first.train(rows(), [print]),
    "odd argument": lambda: E.Estimator(lambda features, targets: None),
    "params unused": lambda: E.Estimator(lambda features: None, params={"a": 1}),
    "two folders": lambda: E.Estimator(model_fn, "other", config),
    "no spec": lambda: E.Estimator(lambda features, labels: None).train(rows()),
    "no train_op": lambda: E.EstimatorSpec("train", loss=outside),
    "vector loss": lambda: E.EstimatorSpec("eval", loss=tf.ones([2])),
    "bare metric": lambda: E.EstimatorSpec("eval", loss=outside, eval_metric_ops={"a": outside}),
    "other graph": lambda: E.Estimator(lambda features, labels: E.EstimatorSpec("eval", loss=outside)).evaluate(rows()),
    "unknown key": lambda: next(first.predict(rows(), ["z"])),
    "two intervals": lambda: E.RunConfig(save_checkpoints_steps=1, save_checkpoints_secs=1),
    "shuffle unsaid": lambda: E.inputs.numpy_input_fn(xs),
    "uneven": E.inputs.numpy_input_fn(xs, ys[1:], shuffle=False),
    "nothing to export": lambda: E.Estimator(model_fn).export_saved_model("none", raw),
    "plain config": lambda: tf.contrib.tpu.TPUEstimator(tpu_model, config=config, use_tpu=False),
}.items():
    probe.raises(name, action)
