"""tf.contrib.learn's estimators, experiments and monitors, and the columns of tf.contrib.layers."""
import os

import _features
import numpy as np
import tensorflow as tf
from tensorflow.contrib.learn.python.learn import learn_runner
from tensorflow.contrib.learn.python.learn.estimators import model_fn as model_fn_lib

import probe

learn, layers = tf.contrib.learn, tf.contrib.layers
with open("colours.txt", "w") as file:
    file.write("red\ngreen\nblue\n")
size = layers.real_valued_column("size", 2)
ranges = layers.bucketized_column(size, [0, 1])
word = layers.sparse_column_with_hash_bucket("word", 5)
pair = layers.sparse_column_with_keys("pair", ["x", "y"], combiner="sqrtn")
tags = layers.sparse_column_with_vocabulary_file("tags", "colours.txt", 1, 3)
ids = [layers.sparse_column_with_integerized_feature(name, 3) for name in ("id", "other")]
weighted = layers.weighted_sparse_column(tags, "strength")
cross = layers.crossed_column([word, ranges, tags], 11)
wide = [size, ranges, word, pair, weighted, cross, layers.crossed_column([word, pair], 7, hash_key=5)] + ids
deep = [size, ranges, layers.one_hot_column(pair), layers.embedding_column(cross, 2),
        layers.embedding_column(weighted, 2)] + list(layers.shared_embedding_columns(ids, 2))

with tf.Graph().as_default(), tf.Session() as session:
    outputs = [layers.input_from_feature_columns(_features.features(), deep),
               layers.weighted_sum_from_feature_columns(_features.features(), wide, 2)[0]]
    session.run([tf.global_variables_initializer(), tf.tables_initializer()])
    session.run(_features.fixed_weights())
    probe.value("layers", session.run(outputs))
    probe.value("layers' variables", [variable.name for variable in tf.global_variables()])
probe.value("parsing", sorted(layers.create_feature_spec_for_parsing(wide)))


def report(name, estimator, labels, steps=4):
    def input_fn():
        return _features.features(), tf.constant(labels)

    estimator.fit(input_fn=input_fn, steps=steps, monitors=[_features.FixedWeights()])
    probe.value(name + " variables", estimator.get_variable_names())
    probe.value(name + " metrics", estimator.evaluate(input_fn=input_fn, steps=1), rtol=1e-3)
    probe.value(name + " predictions", list(estimator.predict(input_fn=input_fn)), rtol=1e-3)
    return estimator


numbers = [0.5, 1.0, 0.0, 0.25]
linear = report("linear", learn.LinearClassifier([size, word], weight_column_name="weight", gradient_clip_norm=0.1),
                [[0], [1], [1], [0]])
receiver = learn.build_parsing_serving_input_fn(layers.create_feature_spec_for_parsing([size, word]))
example = tf.train.Example()
example.features.feature["size"].float_list.value.extend([1, 2])
served = tf.contrib.predictor.from_saved_model(linear.export_savedmodel("export", receiver))
probe.value("served", served({"inputs": [example.SerializeToString()]}), rtol=1e-3)
report("network", learn.DNNRegressor([3], [tf.feature_column.numeric_column("size", 2)], gradient_clip_norm=0.5),
       numbers)
report("combined", learn.DNNLinearCombinedClassifier(None, 3, None, [word], dnn_feature_columns=[size],
                                                     dnn_hidden_units=[2], label_keys=list("pqr")), list("prqr"), 1)
report("counted once", learn.DNNLinearCombinedRegressor(None, None, [word], dnn_feature_columns=[size],
                                                        dnn_hidden_units=[2], fix_global_step_increment_bug=True),
       numbers)

xs = np.sin(np.arange(20.0)).reshape(10, 2)
kinds = np.arange(10) % 3
columns = learn.infer_real_valued_columns_from_input(xs)
classifier = learn.DNNClassifier([4], columns, n_classes=3)
probe.raises("not fitted", lambda: classifier.predict(xs))
probe.raises("two inputs", lambda: classifier.fit(xs, kinds, input_fn=print))
classifier.fit(xs, kinds, steps=5, batch_size=4, monitors=[_features.FixedWeights()])
hits = {"hits": learn.MetricSpec(tf.metrics.accuracy, learn.PredictionKey.CLASSES)}
probe.value("arrays", classifier.evaluate(xs, kinds, metrics=hits), rtol=1e-3)
probe.value("chances", classifier.predict_proba(xs[:2], as_iterable=False), rtol=1e-3)
wrapped = learn.SKCompat(learn.LinearRegressor(columns)).fit(xs, xs[:, :1], 3, steps=5)
probe.value("SKCompat", [wrapped.score(xs, xs[:, 0]), wrapped.predict(xs, 4), wrapped._estimator.get_variable_names()])


def model_fn(features, targets, mode, params):
    guess = tf.reduce_sum(features["x"] * tf.get_variable("w", initializer=np.ones(2)), 1)
    if mode == learn.ModeKeys.INFER:
        return {"y": guess}, None, None
    loss = tf.reduce_mean(tf.square(guess - targets))
    train_op = layers.optimize_loss(loss, tf.train.get_global_step(), params["rate"], "SGD")
    return model_fn_lib.ModelFnOps(mode=mode, predictions={"y": guess}, loss=loss, train_op=train_op)


def rows():
    return learn.io.numpy_input_fn({"x": xs}, xs[:, 0], 10, None, shuffle=False)()


def serving_input():
    inputs = {"x": tf.placeholder(tf.float64, [None, 2])}
    return learn.InputFnOps(inputs, None, inputs)


def experiment_fn(output_dir):
    estimator = learn.Estimator(model_fn, output_dir, params={"rate": 0.1})
    return learn.Experiment(estimator, rows, rows, train_steps=6, eval_steps=1, train_steps_per_iteration=4,
                            export_strategies=learn.make_export_strategy(serving_input, exports_to_keep=1))


for schedule in (None, "continuous_train_and_eval"):
    results, exports = learn_runner.run(experiment_fn, str(schedule), schedule)
    folder = os.path.dirname(exports[0])
    probe.value("experiment %s" % schedule, [results, folder, len(os.listdir(folder))])
probe.value("exported", tf.contrib.predictor.from_saved_model(exports[0])({"x": xs[:2]}))
experiment = experiment_fn("by_hand")
probe.value("test", experiment.test())
probe.value("by hand", [experiment.train().get_variable_value("w"), experiment.evaluate(0), experiment.local_run()[0]])
experiment.reset_export_strategies(learn.ExportStrategy("note", lambda estimator, path: os.makedirs(path) or path))
experiment.continuous_eval(0, 0)
probe.value("folders", [os.path.isdir("by_hand/" + name) for name in ("eval_continuous", "export/note")])
config = learn.RunConfig(save_checkpoints_steps=1)
diverging = learn.Estimator(model_fn, config=config, params={"rate": 2.0})
monitor = learn.monitors.ValidationMonitor(input_fn=rows, eval_steps=1, every_n_steps=2, early_stopping_rounds=3,
                                           check_interval_secs=0)
diverging.fit(input_fn=rows, steps=20, monitors=[monitor])
probe.value("stopped early", [bool(monitor.early_stopped), bool(diverging.get_variable_value("global_step") < 10)])
