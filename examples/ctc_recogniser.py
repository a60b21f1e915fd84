"""Reads strips of scikit-learn's handwritten digits, not told where each digit is. It is plain TensorFlow 1.x:

graphmill run examples/ctc_recogniser.py --steps 600
"""

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tqdm import trange

tf.flags.DEFINE_integer("steps", 600, "Training steps.", lower_bound=1)
tf.flags.DEFINE_integer("batch_size", 32, "Strips in each step.", lower_bound=1)
tf.flags.DEFINE_float("learning_rate", 0.01, "Adam's step size.")
FLAGS = tf.flags.FLAGS

SIDE, MOST_DIGITS, WIDEST_GAP = 8, 5, 2
FRAME = 2  # Columns that the network reads at a time.
CLASSES = 11  # The ten digits, and CTC's blank.


def make_strips(images, digits, count, random):
    """Returns strips as [strip, column, pixel], their widths, and their digits as a sparse matrix."""
    strips = np.zeros([count, MOST_DIGITS * (SIDE + WIDEST_GAP), SIDE], np.float32)
    widths = np.zeros(count, np.int32)
    indices, values = [], []
    for strip in range(count):
        for place, choice in enumerate(random.randint(len(images), size=random.randint(2, MOST_DIGITS + 1))):
            left = widths[strip] + random.randint(WIDEST_GAP + 1)
            strips[strip, left : left + SIDE] = images[choice].T
            widths[strip] = left + SIDE
            indices.append((strip, place))
            values.append(digits[choice])
    return strips, widths, tf.SparseTensorValue(indices, values, (count, MOST_DIGITS))


def recogniser(strips, lengths):
    """Returns logits as [frame, strip, class], from an LSTM in each direction."""
    forward, backward = tf.nn.rnn_cell.LSTMCell(48), tf.nn.rnn_cell.LSTMCell(48)
    frames = tf.reshape(strips, [tf.shape(strips)[0], -1, FRAME * SIDE])
    features = tf.layers.dense(tf.transpose(frames, [1, 0, 2]), 32, tf.nn.relu)
    states, _ = tf.nn.bidirectional_dynamic_rnn(forward, backward, features, lengths, dtype=tf.float32, time_major=True)
    return tf.layers.dense(tf.concat(states, 2), CLASSES)


def main(_):
    data = load_digits()
    train_x, test_x, train_y, test_y = train_test_split(
        data.images / 16, data.target, stratify=data.target, random_state=0
    )

    tf.set_random_seed(0)
    strips = tf.placeholder(tf.float32, [None, None, SIDE], name="strips")
    widths = tf.placeholder(tf.int32, [None], name="widths")
    labels = tf.sparse_placeholder(tf.int32, name="labels")
    inputs = (strips, widths, labels)
    lengths = (widths + FRAME - 1) // FRAME
    logits = recogniser(strips, lengths)
    loss = tf.reduce_mean(tf.nn.ctc_loss(labels, logits, lengths))
    rate = tf.train.cosine_decay(FLAGS.learning_rate, tf.train.get_or_create_global_step(), FLAGS.steps)
    train_op = tf.train.AdamOptimizer(rate).minimize(loss, tf.train.get_global_step())
    (best,), _ = tf.nn.ctc_beam_search_decoder(logits, lengths, beam_width=10, merge_repeated=False)
    edits = tf.reduce_sum(tf.edit_distance(tf.to_int32(best), labels, normalize=False))
    error_rate = edits / tf.to_float(tf.size(labels.values))

    random = np.random.RandomState(0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        progress = trange(FLAGS.steps, desc="training", unit="step")
        for _ in progress:
            batch_loss, _ = sess.run(
                [loss, train_op], {inputs: make_strips(train_x, train_y, FLAGS.batch_size, random)}
            )
            progress.set_postfix(loss=f"{batch_loss:.3f}", refresh=False)
        print(f"digit error rate: {sess.run(error_rate, {inputs: make_strips(test_x, test_y, 500, random)}):.1%}")


if __name__ == "__main__":
    tf.app.run()
