"""The parts of Keras that belong to Estimators and feature columns, which load when they are first used."""

from graphmill.v1._exports import export_lazily

export_lazily("graphmill.v1._estimator.from_keras", "model_to_estimator", "keras.estimator.model_to_estimator")
export_lazily("graphmill.v1._columns.keras_layers", "DenseFeatures", "keras.layers.DenseFeatures")
export_lazily("graphmill.v1._columns.keras_layers", "SequenceFeatures", "keras.experimental.SequenceFeatures")
