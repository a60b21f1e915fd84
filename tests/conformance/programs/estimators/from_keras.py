"""Keras models as Estimators, and feature columns as Keras layers."""
import _features
import numpy as np
import tensorflow as tf

import probe

keras, fc = tf.keras, tf.feature_column
xs = np.sin(np.arange(24.0)).reshape(8, 3).astype(np.float32)
ys = (np.arange(8) % 2).astype(np.float32)[:, None]


def fix_weights(model):
    for weight in model.trainable_weights:
        shape = weight.shape.as_list()
        keras.backend.set_value(weight, 0.2 + np.sin(1 + np.arange(np.prod(shape))).reshape(shape) / 2)


def report(name, model, features, labels):
    def input_fn():
        return tf.data.Dataset.from_tensor_slices((features, labels)).batch(4, drop_remainder=True)

    estimator = keras.estimator.model_to_estimator(model, model_dir=name)
    probe.value(name + " as it came", next(estimator.predict(input_fn)))
    estimator.train(input_fn).train(input_fn, steps=1)
    probe.value(name + " metrics", estimator.evaluate(input_fn), rtol=1e-3)
    probe.value(name + " predictions", next(estimator.predict(input_fn)), rtol=1e-3)
    probe.value(name + " variables", estimator.get_variable_names())
    return estimator


stack = keras.Sequential([keras.layers.Dense(2, None, False, input_shape=[3], kernel_regularizer="l2"),
                          keras.layers.BatchNormalization(), keras.layers.Dense(1, "sigmoid")])
stack.compile(keras.optimizers.Adam(0.1), "binary_crossentropy", ["accuracy", "mae"])
fix_weights(stack)
estimator = report("stack", stack, {"dense_input": xs}, ys)
probe.raises("wrong key", lambda: estimator.train(lambda: ({"x": tf.constant(xs)}, tf.constant(ys)), steps=1))

inputs = keras.Input([3], name="point")
outputs = [keras.layers.Dense(1, name=name)(inputs) for name in ("first", "second")]
forked = keras.Model(inputs, outputs)
forked.compile(tf.train.MomentumOptimizer(0.05, 0.5), ["mse", "mae"], loss_weights=[1.0, 2.0])
fix_weights(forked)
report("forked", forked, xs, {"first": ys, "second": 1 - ys})
probe.raises("not compiled", lambda: keras.estimator.model_to_estimator(keras.Model(inputs, outputs)))


def model_fn(features, labels, mode):
    metric = keras.metrics.MeanAbsoluteError()
    metric.update_state(labels, features)
    return tf.estimator.EstimatorSpec(mode, loss=tf.reduce_sum(features), eval_metric_ops={"error": metric})


probe.value("metric object", tf.estimator.Estimator(model_fn).evaluate(
    lambda: tf.data.Dataset.from_tensor_slices((xs[:, :1], ys)).batch(4, drop_remainder=True)))

with tf.Graph().as_default(), tf.Session() as session:
    word = fc.categorical_column_with_vocabulary_list("word", ["a", "b"])
    layer = keras.layers.DenseFeatures(
        [fc.numeric_column("size", 2), fc.embedding_column(word, 2), fc.indicator_column(word)])
    tags = fc.embedding_column(fc.sequence_categorical_column_with_hash_bucket("tags", 5), 2)
    steps = keras.experimental.SequenceFeatures([tags, fc.sequence_numeric_column("strength")])
    results = [layer(_features.features()), layer(_features.features()), steps(_features.features())]
    session.run([tf.global_variables_initializer(), tf.tables_initializer()])
    session.run(_features.fixed_weights())
    probe.value("layers", session.run(results))
    probe.value("layers' weights", [[weight.name for weight in each.weights] for each in (layer, steps)])
