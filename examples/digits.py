"""Trains a small network on scikit-learn's handwritten digits. It is plain TensorFlow 1.x:

graphmill run examples/digits.py --epochs 30
"""

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tqdm import trange

tf.flags.DEFINE_integer("epochs", 30, "Passes over the training set.", lower_bound=1)
tf.flags.DEFINE_integer("batch_size", 32, "Images in each step.", lower_bound=1)
tf.flags.DEFINE_float("learning_rate", 0.003, "Adam's step size.")
FLAGS = tf.flags.FLAGS


def dense(inputs, units, name):
    with tf.variable_scope(name):
        kernel = tf.get_variable("kernel", [inputs.shape[1], units], initializer=tf.glorot_uniform_initializer(seed=1))
        bias = tf.get_variable("bias", [units], initializer=tf.zeros_initializer())
        return tf.matmul(inputs, kernel) + bias


def main(_):
    pixels, digits = load_digits(return_X_y=True)
    train_x, test_x, train_y, test_y = train_test_split(pixels / 16, digits, stratify=digits, random_state=0)

    images = tf.placeholder(tf.float32, [None, 64], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")
    logits = dense(tf.nn.relu(dense(images, 128, "hidden")), 10, "logits")
    loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))
    train_op = tf.train.AdamOptimizer(FLAGS.learning_rate).minimize(loss)
    accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32))

    random = np.random.RandomState(0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        progress = trange(FLAGS.epochs, desc="training", unit="epoch")
        for _ in progress:
            order = random.permutation(len(train_x))
            losses = []
            for start in range(0, len(order), FLAGS.batch_size):
                batch = order[start : start + FLAGS.batch_size]
                batch_loss, _ = sess.run([loss, train_op], {images: train_x[batch], labels: train_y[batch]})
                losses.append(batch_loss)
            progress.set_postfix(loss=f"{np.mean(losses):.4f}")
        print(f"test accuracy: {sess.run(accuracy, {images: test_x, labels: test_y}):.1%}")


if __name__ == "__main__":
    tf.app.run()
