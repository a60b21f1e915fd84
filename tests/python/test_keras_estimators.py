"""What an Estimator from a Keras model does beyond TensorFlow 1.14's."""

import numpy as np
import pytest

import graphmill.v1 as tf

ROWS = np.array([[1, 2], [3, 5]], np.float32)


@pytest.mark.parametrize("from_file", [False, True])
def test_weights_that_are_not_trained_carry_over(tmp_path, from_file):
    frozen = tf.keras.layers.Dense(2, input_shape=[2], trainable=False)
    model = tf.keras.Sequential([frozen, tf.keras.layers.BatchNormalization(name="out")])
    model.compile("sgd", "mse")
    model.set_weights([weight + 0.5 for weight in model.get_weights()])
    source = {"keras_model": model}
    if from_file:
        source = {"keras_model_path": str(tmp_path / "model.h5")}
        model.save(source["keras_model_path"])
    estimator = tf.keras.estimator.model_to_estimator(model_dir=tmp_path, **source)
    receiver = tf.estimator.export.build_raw_serving_input_receiver_fn({model.input_names[0]: model.input})
    served = tf.contrib.predictor.from_saved_model(estimator.export_saved_model(tmp_path / "exports", receiver))
    np.testing.assert_allclose(served({model.input_names[0]: ROWS})["out"], model.predict(ROWS), rtol=1e-6)


def test_a_model_may_start_with_feature_columns(tmp_path):
    columns = tf.keras.layers.DenseFeatures([tf.feature_column.numeric_column("x", 2)])
    model = tf.keras.Sequential([columns, tf.keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])
    model.compile(tf.keras.optimizers.SGD(0.01), "mse", [tf.keras.metrics.MeanAbsoluteError("error")])
    labels = np.array([1, 2])
    rows = tf.estimator.inputs.numpy_input_fn({"x": ROWS}, labels, shuffle=False)
    estimator = tf.keras.estimator.model_to_estimator(model, model_dir=tmp_path).train(rows)
    guesses = ROWS @ (0.01 * ROWS.T @ labels)
    np.testing.assert_allclose([row["output_1"][0] for row in estimator.predict(rows)], guesses, rtol=1e-6)
    assert estimator.evaluate(rows)["error"] == pytest.approx(np.abs(guesses - labels).mean())
