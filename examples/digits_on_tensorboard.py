"""Trains a small convolutional network on scikit-learn's digits, and logs it for TensorBoard:

graphmill run examples/digits_on_tensorboard.py --logdir logs
tensorboard --logdir logs
"""

import os

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tqdm import trange

tf.flags.DEFINE_string("logdir", "logs", "Where the event files and the checkpoint go.")
tf.flags.DEFINE_integer("steps", 600, "Training steps.", lower_bound=1)
FLAGS = tf.flags.FLAGS

BATCH_SIZE = 32
STEPS_BETWEEN_LOGS = 10


def network(images):
    features = tf.layers.conv2d(images, 16, 3, activation=tf.nn.relu, name="convolution")
    hidden = tf.layers.dense(tf.layers.flatten(features), 64, tf.nn.relu, name="hidden")
    return tf.layers.dense(hidden, 10, name="logits")


def main(_):
    digits = load_digits()
    pixels = digits.images[..., np.newaxis] / 16
    train_x, test_x, train_y, test_y = train_test_split(pixels, digits.target, stratify=digits.target, random_state=0)

    tf.set_random_seed(0)
    images = tf.placeholder(tf.float32, [None, 8, 8, 1], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")
    logits = network(images)
    with tf.name_scope("quality"):
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        is_right = tf.equal(tf.argmax(logits, 1), labels)
        accuracy = tf.reduce_mean(tf.cast(is_right, tf.float32))
        tf.summary.scalar("loss", loss)
        tf.summary.scalar("accuracy", accuracy)
        tf.summary.image("misread", tf.boolean_mask(images, ~is_right), max_outputs=1)
    test_summaries = tf.summary.merge_all()
    for variable in tf.trainable_variables():
        tf.summary.histogram("weights/" + variable.op.name, variable)
    all_summaries = tf.summary.merge_all()
    train_op = tf.train.AdamOptimizer(0.002).minimize(loss)

    random = np.random.RandomState(0)
    test_set = {images: test_x, labels: test_y}
    with tf.Session() as sess:
        train_log = tf.summary.FileWriter(os.path.join(FLAGS.logdir, "train"), sess.graph)
        test_log = tf.summary.FileWriter(os.path.join(FLAGS.logdir, "test"))
        sess.run(tf.global_variables_initializer())
        for step in trange(FLAGS.steps, desc="training", unit="step"):
            batch = random.randint(len(train_x), size=BATCH_SIZE)
            sess.run(train_op, {images: train_x[batch], labels: train_y[batch]})
            if step % STEPS_BETWEEN_LOGS == 0:
                train_log.add_summary(sess.run(all_summaries, {images: train_x, labels: train_y}), step)
                test_log.add_summary(sess.run(test_summaries, test_set), step)
        tf.train.Saver().save(sess, os.path.join(FLAGS.logdir, "model.ckpt"), FLAGS.steps)
        print(f"test accuracy: {sess.run(accuracy, test_set):.1%}")


if __name__ == "__main__":
    tf.app.run()
