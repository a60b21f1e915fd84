"""Each way to resize samples where TensorFlow does, and has its gradient."""

import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(0)
pixels = rng.rand(1, 3, 4, 1).astype(np.float32)
x = tf.placeholder(tf.float32, [None, None, None, 1])
sess = tf.Session()


def run(fetches):
    return sess.run(fetches, {x: pixels})


for method in ["bilinear", "nearest_neighbor", "bicubic", "area"]:
    for option in [None, "align_corners", "half_pixel_centers"][: 2 if method == "area" else 3]:
        for size in [(6, 8), (2, 7), (1, 2)]:
            y = getattr(tf.image, "resize_" + method)(x, size, **({option: True} if option else {}))
            gradient = [] if method == "area" else tf.gradients(y, x, rng.rand(1, *size, 1).astype(np.float32))
            probe.value(f"{method} {option} {size}", [str(y.shape), run([y, gradient])])

wide = rng.rand(1, 5, 31, 1).astype(np.float32)
probe.value("large areas", run(tf.image.resize_area(wide, [3, 2])))

octets = (pixels[0] * 255).astype(np.uint8)
for name, y in [
    ("same size", tf.image.resize_images(octets, [3, 4])),
    ("nearest bytes", tf.image.resize_images(octets, [2, 2], tf.image.ResizeMethod.NEAREST_NEIGHBOR)),
    ("proportions", tf.image.resize_images(octets, [6, 6], preserve_aspect_ratio=True)),
    ("open proportions", tf.image.resize(x, [2, 9], preserve_aspect_ratio=True)),
    ("half known", tf.image.resize_images(x, [tf.shape(x)[1] * 2, 2])),
    ("with pad", tf.image.resize_image_with_pad(octets, 6, 3)),
    ("open with pad", tf.image.resize_image_with_pad(x, 2, 7)),
]:
    probe.value(name, [str(y.shape), run(y)])

probe.raises("zero size", lambda: run(tf.image.resize_bilinear(x, [0, 2])))
probe.raises("negative size", lambda: run(tf.image.resize_bilinear(x, [-2, 2])))
probe.raises("three sizes", lambda: tf.image.resize_images(x, [2, 2, 2]))
probe.raises("float size", lambda: tf.image.resize_images(x, [2.5, 2]))
probe.raises("no rank", lambda: tf.image.resize_images(tf.placeholder(tf.float32), [2, 2]))
probe.raises("rank 2", lambda: tf.image.resize_images(tf.zeros([2, 2]), [2, 2]))
probe.raises("method", lambda: tf.image.resize_images(x, [2, 2], method=7))
probe.raises("no pixels", lambda: run(tf.image.resize_bilinear(x[:, :0], [2, 2])))
probe.raises("both", lambda: run(tf.image.resize_bilinear(x, [2, 2], align_corners=True, half_pixel_centers=True)))
