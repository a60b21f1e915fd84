"""Trains three ordinary models that the race does not have, and that nothing was tuned on, against TensorFlow 2."""

import math
import os
import statistics
import sys
import time

import numpy as np

import engines

SECONDS = 2


def dense(tf, x, name, width):
    kernel = tf.get_variable(f"{name}/kernel", [int(x.shape[-1]), width])
    return tf.matmul(x, kernel) + tf.get_variable(f"{name}/bias", [width])


def cross_entropy(tf, logits, labels):
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


def autoencoder(tf, fed, rng):
    """A variational autoencoder of 784 pixels."""
    pixels, noise = fed(rng.rand(128, 784)), fed(rng.randn(128, 20))
    mean, log_variance = tf.split(dense(tf, tf.nn.softplus(dense(tf, pixels, "encode", 400)), "code", 40), 2, 1)
    hidden = tf.nn.softplus(dense(tf, mean + tf.exp(log_variance / 2) * noise, "decode", 400))
    misfit = tf.nn.sigmoid_cross_entropy_with_logits(labels=pixels, logits=dense(tf, hidden, "pixels", 784))
    divergence = (mean**2 + tf.exp(log_variance) - log_variance - 1) / 2
    return tf.reduce_mean(tf.reduce_sum(misfit, 1) + tf.reduce_sum(divergence, 1))


def text_convnet(tf, fed, rng):
    """Filters of three widths over the words of a sentence."""
    words = tf.nn.embedding_lookup(tf.get_variable("embedding", [10_000, 128]), fed(rng.randint(10_000, size=(64, 56))))
    features = [
        tf.reduce_max(
            tf.nn.relu(tf.nn.conv1d(words, tf.get_variable(f"filter{width}", [width, 128, 128]), 1, "VALID")), 1
        )
        for width in (3, 4, 5)
    ]
    return cross_entropy(tf, dense(tf, tf.concat(features, 1), "classes", 2), fed(rng.randint(2, size=64)))


def tagger(tf, fed, rng):
    """A bidirectional GRU that labels each word."""
    words = tf.nn.embedding_lookup(tf.get_variable("embedding", [5000, 100]), fed(rng.randint(5000, size=(32, 40))))
    cells = [tf.nn.rnn_cell.GRUCell(128) for _ in range(2)]
    states, _ = tf.nn.bidirectional_dynamic_rnn(*cells, words, fed(rng.randint(20, 41, size=32)), dtype=tf.float32)
    logits = dense(tf, tf.reshape(tf.concat(states, 2), [-1, 256]), "tags", 17)
    return cross_entropy(tf, logits, fed(rng.randint(17, size=32 * 40)))


MODELS = {model.__name__: model for model in (autoencoder, text_convnet, tagger)}


def measure(model):
    os.environ["TF_USE_LEGACY_KERAS"] = "1"  # TensorFlow 2's RNN cells are in the tf_keras package.
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    rng, feeds = np.random.RandomState(0), {}

    def fed(array):
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
        holder = tf.placeholder(array.dtype, (None, *array.shape[1:]))
        feeds[holder] = array
        return holder

    loss = MODELS[model](tf, fed, rng)
    train = tf.train.AdamOptimizer().minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for variable in tf.trainable_variables():
            variable.load(rng.normal(0, 0.05, variable.shape.as_list()), session)
        for _ in range(3):
            session.run(train, feeds)
        trained_loss = float(session.run(loss, feeds))
        times, end = [], time.perf_counter() + SECONDS
        while (start := time.perf_counter()) < end:
            session.run(train, feeds)
            times.append(time.perf_counter() - start)
    return {"step": statistics.median(times), "loss": trained_loss}


def main():
    commands = engines.GRAPHMILL, engines.peer_command(__doc__)
    for model in MODELS:
        ours, peers = (engines.measure(command, "other_models", model) for command in commands)
        if not math.isclose(ours["loss"], peers["loss"], rel_tol=1e-3):
            sys.exit(f"The engines' losses for {model} disagree: {ours['loss']} and {peers['loss']}")
        times = f"{ours['step'] * 1e3:.2f} ms against {peers['step'] * 1e3:.2f} ms"
        print(f"{model}: {times}, a lead of {peers['step'] / ours['step']:.2f}x")


if __name__ == "__main__":
    main()
