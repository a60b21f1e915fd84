"""Trains a DCGAN on scikit-learn's handwritten digits, and saves a sheet of its samples as a picture.

Its generator also pays a penalty that is written in NumPy, which graphmill.numpy_function makes part of the graph:

graphmill run examples/dcgan.py --steps 1500 --output samples.png
"""

import numpy as np
import tensorflow as tf
from PIL import Image
from sklearn.datasets import load_digits
from tqdm import trange

import graphmill

tf.flags.DEFINE_integer("steps", 1500, "Training steps for each of the two networks.", lower_bound=1)
tf.flags.DEFINE_integer("batch_size", 64, "Images in each step.", lower_bound=2)
tf.flags.DEFINE_float("penalty_weight", 1.0, "How much ink off the centre costs the generator.", lower_bound=0)
tf.flags.DEFINE_string("output", "samples.png", "Where to save the sheet of samples.")
FLAGS = tf.flags.FLAGS

NOISE_SIZE = 16
SHEET_SIDE = 8
COLUMN_OFFSETS = np.linspace(-1, 1, 8, dtype=np.float32).reshape(1, 1, 8, 1)


def lean(images):
    """How far each image's centre of ink lies from the middle column, and how much ink it has."""
    ink = images.sum(axis=(1, 2, 3), keepdims=True) + 1e-3
    return (images * COLUMN_OFFSETS).sum(axis=(1, 2, 3), keepdims=True) / ink, ink


def off_centre(images):
    return np.mean(lean(images)[0] ** 2)


def off_centre_gradient(images, upstream):
    offset, ink = lean(images)
    return np.broadcast_to(upstream * 2 * offset * (COLUMN_OFFSETS - offset) / (ink * len(images)), images.shape)


def generator(noise, training):
    def activate(x):
        return tf.nn.relu(tf.layers.batch_normalization(x, momentum=0.9, training=training))

    with tf.variable_scope("generator", reuse=tf.AUTO_REUSE):
        x = activate(tf.reshape(tf.layers.dense(noise, 2 * 2 * 64, use_bias=False), [-1, 2, 2, 64]))
        x = activate(tf.layers.conv2d_transpose(x, 32, 4, strides=2, padding="same", use_bias=False))
        return tf.layers.conv2d_transpose(x, 1, 4, strides=2, padding="same", activation=tf.sigmoid)


def discriminator(images):
    with tf.variable_scope("discriminator", reuse=tf.AUTO_REUSE):
        x = tf.layers.conv2d(2 * images - 1, 32, 4, strides=2, padding="same", activation=tf.nn.leaky_relu)
        x = tf.layers.conv2d(x, 64, 4, strides=2, padding="same", activation=tf.nn.leaky_relu)
        return tf.layers.dense(tf.layers.flatten(x), 1)


def loss_for_verdict(is_real, logits):
    return tf.losses.sigmoid_cross_entropy(tf.fill(tf.shape(logits), float(is_real)), logits)


def minimize(loss, scope):
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS, scope)):
        return tf.train.AdamOptimizer(0.001, beta1=0.5).minimize(loss, var_list=tf.trainable_variables(scope))


def save_sheet(samples, path):
    framed = np.pad(samples[..., 0], [(0, 0), (1, 1), (1, 1)]).reshape(SHEET_SIDE, SHEET_SIDE, 10, 10)
    sheet = framed.swapaxes(1, 2).reshape(10 * SHEET_SIDE, 10 * SHEET_SIDE)
    Image.fromarray(np.uint8(255 * (1 - sheet))).resize((60 * SHEET_SIDE,) * 2, Image.Resampling.NEAREST).save(path)


def main(_):
    digits = load_digits().images[..., None] / 16
    tf.set_random_seed(0)

    real = tf.placeholder(tf.float32, [None, 8, 8, 1], name="real")
    fake = generator(tf.random_normal([FLAGS.batch_size, NOISE_SIZE]), training=True)
    fake_logits = discriminator(fake)
    penalty = graphmill.numpy_function(off_centre, [fake], tf.float32, shape=[], grad=off_centre_gradient)
    discriminator_loss = loss_for_verdict(True, discriminator(real)) + loss_for_verdict(False, fake_logits)
    generator_loss = loss_for_verdict(True, fake_logits) + FLAGS.penalty_weight * penalty
    train_discriminator = minimize(discriminator_loss, "discriminator")
    train_generator = minimize(generator_loss, "generator")
    samples = generator(tf.random_normal([SHEET_SIDE**2, NOISE_SIZE]), training=False)

    random = np.random.RandomState(0)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        progress = trange(FLAGS.steps, desc="training", unit="step")
        for _ in progress:
            batch = digits[random.randint(len(digits), size=FLAGS.batch_size)]
            judged, _ = sess.run([discriminator_loss, train_discriminator], {real: batch})
            forged, _ = sess.run([generator_loss, train_generator])
            progress.set_postfix(discriminator=f"{judged:.3f}", generator=f"{forged:.3f}", refresh=False)
        pictures = sess.run(samples)

    save_sheet(pictures, FLAGS.output)
    print(f"mean pixel's distance from the digits': {np.abs(pictures.mean(0) - digits.mean(0)).mean():.3f}")
    print(f"saved {len(pictures)} samples in {FLAGS.output}")


if __name__ == "__main__":
    tf.app.run()
