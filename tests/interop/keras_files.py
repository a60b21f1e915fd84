"""Exchanges Keras' files with TensorFlow 1.14: run `write FOLDER` on one engine, then `read FOLDER` on the other."""

import os
import sys

import numpy as np
import tensorflow as tf

keras = tf.keras
L = keras.layers
DATA = [np.arange(12).reshape(4, 3) % 5, np.linspace(-1, 1, 128).reshape(4, 4, 4, 2)]
TARGETS = np.eye(2)[[0, 1, 1, 0]]


def make_model():
    words, images = keras.Input((3,)), keras.Input((4, 4, 2))
    steps = L.Bidirectional(L.LSTM(2, return_sequences=True))(L.Embedding(5, 2, mask_zero=True)(words))
    eye = keras.Sequential([L.Conv2D(2, 2, use_bias=False, kernel_regularizer="l2", input_shape=(4, 4, 2))])
    for layer in [L.BatchNormalization(), L.SeparableConv2D(2, 1), L.DepthwiseConv2D(1), L.Conv2DTranspose(1, 1)]:
        eye.add(layer)
    for layer in [L.ZeroPadding2D(), L.UpSampling2D(), L.MaxPool2D(), L.LeakyReLU(), L.Dropout(0.0), L.Flatten()]:
        eye.add(layer)
    shared = L.Dense(4, "tanh", kernel_initializer="he_normal", kernel_constraint="max_norm")
    state = shared(L.Dense(4)(eye(images)))
    last = L.GRU(4)(L.TimeDistributed(L.Dense(2))(steps), initial_state=state)
    return keras.Model([words, images], L.Dense(2, "softmax")(L.concatenate([shared(last), state])))


def outcome(model):
    """The predictions now and after a step, which depends on the optimizer's state."""
    before = model.predict(DATA)
    model.train_on_batch(DATA, TARGETS)
    return np.array([before, model.predict(DATA)])


def write():
    model = make_model()
    model.compile(keras.optimizers.Adam(0.01, epsilon=1e-3), "categorical_crossentropy", ["acc"])
    model.fit(DATA, TARGETS, epochs=2, verbose=0)
    model.save("model.h5")
    model.save_weights("weights.h5")
    model.save_weights("./weights")
    np.save("outcome.npy", outcome(model))


def read():
    expected = np.load("outcome.npy")
    np.testing.assert_allclose(outcome(keras.models.load_model("model.h5")), expected, atol=1e-5)
    for path in ("model.h5", "weights.h5", "./weights"):
        model = make_model()
        model.load_weights(path)
        np.testing.assert_allclose(model.predict(DATA), expected[0], atol=1e-5)


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    {"write": write, "read": read}[sys.argv[1]]()
