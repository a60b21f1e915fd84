"""Crops, pads, flips and glimpses, with static sizes and with sizes that only the run knows."""

import numpy as np
import tensorflow as tf

import probe

image = tf.image
pixels = np.arange(40, dtype=np.int32).reshape(2, 4, 5, 1)
fed = tf.placeholder(tf.int32, [None, None, None, 1])
turns = tf.placeholder_with_default(-1, [])
sess = tf.Session()


def run(fetches):
    return sess.run(fetches, {fed: pixels})


for kind, x in [("image", tf.constant(pixels[0])), ("batch", fed)]:
    for name, y in [
        ("central_crop", image.central_crop(x, 0.45)),
        ("crop", image.crop_to_bounding_box(x, 1, 2, 2, 3)),
        ("pad", image.pad_to_bounding_box(x, 1, 0, 5, 6)),
        ("crop or pad", image.resize_image_with_crop_or_pad(x, 1, 8)),
        ("left right", image.flip_left_right(x)),
        ("up down", image.flip_up_down(x)),
        ("transpose", image.transpose(x)),
    ]:
        probe.value(f"{kind} {name}", [str(y.shape), run(y)])
    probe.value(f"{kind} rot90", run([image.rot90(x, k) for k in (1, 2, 4, turns)]))
    flips = [
        image.random_flip_left_right(tf.to_float(x[..., :2, :2, :]), 3),
        image.random_flip_up_down(tf.to_float(x[..., :2, :1, :]), 4),
    ]
    probe.value(f"{kind} random flips", [run(flips) for _ in range(5)])
    probe.raises(f"{kind} crop too large", lambda x=x: run(image.crop_to_bounding_box(x, 1, 2, 4, 3)))
    probe.raises(f"{kind} pad too small", lambda x=x: run(image.pad_to_bounding_box(x, 1, 2, 4, 9)))

probe.raises("negative offset", lambda: image.crop_to_bounding_box(fed, -1, 0, 1, 1))
probe.raises("negative target", lambda: run(image.crop_to_bounding_box(fed, 0, 0, turns, 1)))
probe.raises("fraction", lambda: image.central_crop(fed, 1.5))
probe.raises("rank 2", lambda: image.flip_left_right(tf.zeros([2, 2])))

floats = tf.to_float(fed)
for centered, normalized, offsets in [
    (True, True, [[0, 0.1], [-0.4, 0.3]]),
    (True, False, [[0, 1], [-1, 0]]),
    (False, True, [[0.5, 0.5], [0.3, 0.7]]),
    (False, False, [[2, 3], [0.5, 1]]),
]:
    probe.value(
        f"glimpse {centered} {normalized}", run(image.extract_glimpse(floats, [2, 3], offsets, centered, normalized))
    )
probe.raises("one offset", lambda: run(image.extract_glimpse(floats, [2, 2], [[0, 0]])))
