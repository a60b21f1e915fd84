"""Trains two models on batches of 200 different lengths, against TensorFlow 2, and watches their memory."""

import math
import os
import resource
import sys
import time

import numpy as np

import engines

LENGTHS = range(5, 205)
BATCH, WORDS, DEPTH, CLASSES = 32, 1000, 64, 4
# The first pass meets each length for the first time. The later ones show whether memory still grows.
PASSES = 3


def recurrent_model(tf, words, lengths):
    _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(DEPTH), words, lengths, dtype=tf.float32)
    return state.h


def attention_model(tf, words, lengths):
    is_word = tf.sequence_mask(lengths, tf.shape(words)[1], tf.float32)
    queries, keys, values = (tf.tensordot(words, tf.get_variable(name, [DEPTH, DEPTH]), 1) for name in "qkv")
    scores = tf.matmul(queries, keys, transpose_b=True) / math.sqrt(DEPTH) - 1e9 * (1 - is_word[:, None])
    mixed = tf.nn.relu(words + tf.matmul(tf.nn.softmax(scores), values))
    return tf.reduce_sum(mixed * is_word[:, :, None], 1) / tf.reduce_sum(is_word, 1, keepdims=True)


MODELS = {"lstm": recurrent_model, "attention": attention_model}


def make_batch(rng, length):
    lengths = rng.randint(length // 2, length + 1, BATCH)
    lengths[0] = length
    tokens = rng.randint(WORDS, size=(BATCH, length))
    return tokens, lengths, tokens[:, 0] % CLASSES


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(model):
    os.environ["TF_USE_LEGACY_KERAS"] = "1"  # TensorFlow 2's RNN cells are in the tf_keras package.
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    tokens, lengths, labels = holders = [tf.placeholder(tf.int32, [None] * rank) for rank in (2, 1, 1)]
    words = tf.nn.embedding_lookup(tf.get_variable("embedding", [WORDS, DEPTH]), tokens)
    logits = tf.matmul(MODELS[model](tf, words, lengths), tf.get_variable("classifier", [DEPTH, CLASSES]))
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    rng = np.random.RandomState(0)
    batches = [dict(zip(holders, make_batch(rng, length))) for length in rng.permutation(LENGTHS)]
    seconds, megabytes = [], []
    with tf.Session() as session:
        for variable in tf.global_variables():
            variable.load(rng.normal(0, 0.1, variable.shape.as_list()), session)
        for _ in range(PASSES):
            start = time.perf_counter()
            for feeds in batches:
                session.run(train, feeds)
            seconds.append(time.perf_counter() - start)
            megabytes.append(peak_megabytes())
        return {"seconds": seconds, "megabytes": megabytes, "loss": float(session.run(loss, batches[0]))}


def describe(engine, lap):
    seconds = ", ".join(f"{each:.2f}" for each in lap["seconds"])
    megabytes = ", ".join(f"{each:.0f}" for each in lap["megabytes"])
    return f"  {engine}: passes take {seconds} s; peak memory after each is {megabytes} MB"


def main():
    commands = engines.GRAPHMILL, engines.peer_command(__doc__)
    for model in MODELS:
        ours, peers = (engines.measure(command, "ragged_batches", model) for command in commands)
        if not math.isclose(ours["loss"], peers["loss"], rel_tol=1e-3):
            sys.exit(f"The engines' losses for {model} disagree: {ours['loss']} and {peers['loss']}")
        first, last = (peers["seconds"][index] / ours["seconds"][index] for index in (0, -1))
        print(f"{model}: lead {first:.2f}x in the first pass, {last:.2f}x in the last")
        print(describe("graphmill", ours), describe("TensorFlow", peers), sep="\n")


if __name__ == "__main__":
    main()
