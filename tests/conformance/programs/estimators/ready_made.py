"""The linear, DNN, combined and baseline estimators and each head: training, metrics, predictions and names."""
import glob

import _features
import tensorflow as tf
from tensorflow.python.tools.saved_model_utils import get_meta_graph_def

import probe

E, fc, heads = tf.estimator, tf.feature_column, tf.contrib.estimator
size = fc.numeric_column("size", 2)
word = fc.categorical_column_with_hash_bucket("word", 5)
wide, deep = [size, word], [size, fc.embedding_column(word, 2)]
numbers, rows = [0.5, 1.0, 0.0, 0.25], [[0, 1], [1, 1], [0, 0], [1, 0]]


def report(name, estimator, labels, exports=False):
    def input_fn():
        if isinstance(labels, dict):
            return _features.features(), {key: tf.constant(value) for key, value in labels.items()}
        return _features.features(), tf.constant(labels)

    estimator.train(input_fn, [_features.FixedWeights()], steps=3)
    probe.value(name + " variables", tf.train.list_variables(estimator.model_dir))
    probe.value(name + " metrics", estimator.evaluate(input_fn, steps=1), rtol=1e-3)
    probe.value(name + " predictions", next(estimator.predict(input_fn)), rtol=1e-3)
    events = [e for path in glob.glob(estimator.model_dir + "/events*") for e in tf.train.summary_iterator(path)]
    probe.value(name + " summaries", sorted({value.tag for event in events for value in event.summary.value}))
    if exports:
        receiver = E.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec(deep))
        path = estimator.export_saved_model(name, receiver)
        signatures = get_meta_graph_def(path, "serve").signature_def
        probe.value(name + " signatures", {key: [s.method_name, sorted(s.outputs)] for key, s in signatures.items()})
        example = tf.train.Example()
        example.features.feature["size"].float_list.value.extend([1, 2])
        example.features.feature["word"].bytes_list.value.append(b"b")
        served = tf.contrib.predictor.from_saved_model(path)({"inputs": [example.SerializeToString()]})
        probe.value(name + " served", served, rtol=1e-3)


report("linear", E.LinearClassifier(wide, weight_column="weight"), [0, 1, 1, 0], True)
report("least_squares", E.LinearRegressor(wide, label_dimension=2, optimizer="Adam"), rows)
report("network", E.DNNClassifier([3, 2], deep, n_classes=3, label_vocabulary=["p", "q", "r"], batch_norm=True,
                                  activation_fn=tf.tanh), ["p", "r", "q", "r"], True)
report("network_regressor", E.DNNRegressor([3], deep, optimizer=lambda: tf.train.MomentumOptimizer(0.1, 0.9),
                                           loss_reduction=tf.losses.Reduction.MEAN, weight_column="weight"), numbers)
report("combined", E.DNNLinearCombinedClassifier(None, wide, dnn_feature_columns=deep, dnn_hidden_units=[2]),
       [0, 1, 1, 1])
report("only_deep", E.DNNLinearCombinedRegressor(dnn_feature_columns=deep, dnn_hidden_units=[2]), numbers)
report("baseline", E.BaselineClassifier(n_classes=3), [0, 2, 2, 1])
report("mean", E.BaselineRegressor(), numbers)
several = heads.multi_head([
    heads.multi_label_head(2, "weight", [0.4], classes_for_class_based_metrics=[1], name="tags"),
    heads.binary_classification_head(thresholds=[0.3], label_vocabulary=["no", "yes"], name="answer"),
    heads.poisson_regression_head(name="count"),
    heads.logistic_regression_head(name="share"),
    heads.regression_head(loss_fn=lambda labels, logits: tf.abs(labels - logits), name="median"),
], [1, 2, 3, 4, 5])
labels = {"tags": rows, "answer": ["no", "yes", "yes", "no"], "count": [0.0, 3, 1, 2], "share": numbers,
          "median": numbers}
report("several", E.LinearEstimator(several, wide), labels, True)


def train(estimator, labels):
    estimator.train(lambda: (_features.features(), tf.constant(labels)), steps=1)


probe.raises("too few classes", lambda: train(E.BaselineClassifier(), [0, 1, 2, 1]))
probe.raises("one-hot labels", lambda: train(E.BaselineClassifier(), rows))
probe.raises("names without a vocabulary", lambda: train(E.BaselineClassifier(n_classes=3), list("abca")))
probe.raises("unknown optimizer", lambda: train(E.LinearRegressor(wide, optimizer="Best"), numbers))
probe.raises("no columns", E.DNNLinearCombinedClassifier)
