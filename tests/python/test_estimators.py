"""Where Estimators go beyond TensorFlow's, or refuse what they cannot do."""

import json
import operator
import os

import numpy as np
import pandas as pd
import pytest

import graphmill.v1 as tf

ROWS = np.arange(6.0, dtype=np.float32).reshape(3, 2)


def model_fn(features, labels, mode):
    guess = features["x"] * tf.get_variable("scale", initializer=1.0)
    loss = tf.reduce_mean(tf.square(guess))
    step = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, guess, loss, step)


def rows(epochs=1):
    return tf.estimator.inputs.numpy_input_fn({"x": ROWS}, batch_size=2, num_epochs=epochs, shuffle=False)


def receiver():
    points = tf.placeholder(tf.float32, [None, 2])
    return tf.estimator.export.ServingInputReceiver({"x": points}, points)


def test_predicting_leaves_the_default_graph_alone(tmp_path):
    graph, seen = tf.get_default_graph(), []
    for prediction in tf.estimator.Estimator(model_fn, tmp_path).predict(rows()):
        assert tf.constant(1).graph is graph
        seen.append(prediction)
    np.testing.assert_array_equal(seen, ROWS)


@pytest.mark.parametrize("module", ["estimator.inputs", "contrib.learn.io"])
def test_a_table_is_fed_by_columns(module):
    table = pd.DataFrame({"n": [1.5, 2.5, 3.5], "word": ["a", "é", "c"], "kind": [4, 5, 6]}, index=[9, 8, 7])
    table["group"] = table["word"].astype("category")
    input_fn = operator.attrgetter(module)(tf).pandas_input_fn(table, table["kind"], 2, shuffle=False)
    with tf.Session() as session:
        features, labels = session.run(input_fn())
    words = [b"a", "é".encode()]
    assert {key: list(value) for key, value in features.items()} == {
        "n": [1.5, 2.5],
        "word": words,
        "kind": [4, 5],
        "group": words,
    }
    assert list(labels) == [4, 5]


def test_tables_must_line_up():
    with pytest.raises(ValueError, match="same index"):
        tf.estimator.inputs.pandas_input_fn(pd.DataFrame({"n": [1]}), pd.Series([1], index=[5]), shuffle=False)


def test_the_best_exporter_remembers_earlier_runs(tmp_path):
    def exports_after(max_steps, compare_fn):
        estimator = tf.estimator.Estimator(model_fn, tmp_path)
        spec = tf.estimator.EvalSpec(
            rows(), exporters=tf.estimator.BestExporter("best", receiver, compare_fn=compare_fn)
        )
        tf.estimator.train_and_evaluate(estimator, tf.estimator.TrainSpec(rows(None), max_steps), spec)
        return len(os.listdir(tmp_path / "export" / "best"))

    def is_lower(best_eval_result, current_eval_result):
        return current_eval_result["loss"] < best_eval_result["loss"]

    def is_higher(best_eval_result, current_eval_result):
        return current_eval_result["loss"] > best_eval_result["loss"]

    assert [exports_after(1, is_lower), exports_after(2, is_lower), exports_after(3, is_higher)] == [1, 2, 2]


def test_a_failed_export_leaves_nothing(tmp_path):
    estimator = tf.estimator.Estimator(model_fn, tmp_path / "model").train(rows(), steps=1)
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        estimator.export_saved_model(tmp_path / "exports", receiver, {"note": str(tmp_path / "absent")})
    assert os.listdir(tmp_path / "exports") == []


def test_one_tower_is_the_plain_model(tmp_path):
    def tower_fn(features, mode):
        loss = tf.square(tf.get_variable("scale", initializer=1.0))
        optimizer = tf.contrib.estimator.TowerOptimizer(tf.train.GradientDescentOptimizer(0.25))
        return tf.estimator.EstimatorSpec(
            mode, loss=loss, train_op=optimizer.minimize(loss, tf.train.get_global_step())
        )

    estimator = tf.estimator.Estimator(tf.contrib.estimator.replicate_model_fn(tower_fn), tmp_path)
    estimator.train(rows(), [tf.estimator.experimental.make_stop_at_checkpoint_step_hook(estimator, 2)])
    assert estimator.get_variable_value("scale") == 0.25


def test_a_dense_weight_may_be_zero():
    ids = tf.feature_column.categorical_column_with_identity("id", 3)
    column = tf.feature_column.indicator_column(tf.feature_column.weighted_categorical_column(ids, "weight"))
    counts = tf.feature_column.input_layer({"id": [[0, 2], [1, -1]], "weight": [[0.0, 2.0], [3.0, 9.0]]}, column)
    with tf.Session() as session:
        np.testing.assert_array_equal(session.run(counts), [[0, 0, 2], [0, 3, 0]])


def test_a_cluster_is_refused(monkeypatch):
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": {"chief": ["first"], "worker": ["second"]}}))
    with pytest.raises(ValueError, match="one process"):
        tf.estimator.RunConfig()


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: tf.estimator.tpu.TPUEstimator(model_fn, config=tf.estimator.tpu.RunConfig()), "use_tpu=False"),
        (lambda: tf.estimator.RunConfig(train_distribute=object()), "distribution strategies"),
        (lambda: tf.contrib.learn.DNNRegressor([2], [], enable_centered_bias=True), "enable_centered_bias"),
        (lambda: tf.feature_column.input_layer({"x": ROWS}, tf.feature_column.numeric_column("x")), "that shape"),
    ],
)
def test_a_refusal_names_its_cause(action, cause):
    with pytest.raises(ValueError, match=cause):
        action()


def test_the_older_cross_also_gives_text():
    crossed = tf.contrib.layers.sparse_feature_cross([tf.constant([["a", "b"]]), tf.constant([["c"]])])
    with tf.Session() as session:
        assert list(session.run(crossed.values)) == [b"a_X_c", b"b_X_c"]
