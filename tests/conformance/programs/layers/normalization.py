"""Batch, layer, instance and group normalization by every route: variables, outputs and moving averages."""

import tensorflow as tf
from _describe import describe, numbers, refuses
from tensorflow.contrib.layers.python.layers import batch_norm, layers

ROWS, SEQUENCES, IMAGES = [6, 3], [4, 2, 3], [4, 3, 2, 4]
CLIPPING = {"rmax": 1.1, "rmin": 0.9, "dmax": 0.2}


def fed(value):
    return tf.placeholder_with_default(value, [])


def normalize(x, training=True, **options):
    return tf.layers.batch_normalization(x, momentum=0.7, training=training, **options)


def slim_normalize(x, **options):
    return batch_norm(x, decay=0.7, **options)


for shape in (ROWS, SEQUENCES, IMAGES):
    for title, build in [
        ("training", normalize),
        ("inference", lambda x: normalize(x, False)),
        ("fed training", lambda x: normalize(x, fed(True), center=False)),
        ("fed inference", lambda x: normalize(x, fed(False), scale=False)),
        ("slim", slim_normalize),
        ("slim in place", lambda x: slim_normalize(x, updates_collections=None, scale=True, is_training=fed(True))),
        ("slim idle", lambda x: slim_normalize(x, updates_collections=None, is_training=fed(False))),
        ("slim frozen", lambda x: slim_normalize(x, trainable=False)),
    ]:
        describe("%s, rank %d" % (title, len(shape)), build, shape, steps=2)

for title, shape, build in [
    ("unfused", IMAGES, lambda x: normalize(x, fused=False, gamma_regularizer=tf.nn.l2_loss)),
    ("middle axis", SEQUENCES, lambda x: normalize(x, axis=1)),
    ("two axes", IMAGES, lambda x: normalize(x, axis=[1, 3])),
    ("virtual batches", ROWS, lambda x: normalize(x, virtual_batch_size=3)),
    ("adjusted", ROWS, lambda x: normalize(x, adjustment=lambda shape: (tf.fill(shape, 2.0), tf.ones(shape[-1:])))),
    ("renorm", ROWS, lambda x: normalize(x, renorm=True, renorm_momentum=0.6)),
    (
        "clipped renorm",
        IMAGES,
        lambda x: normalize(x, fed(True), renorm=True, renorm_clipping=CLIPPING, renorm_momentum=0.6),
    ),
    ("idle renorm", ROWS, lambda x: normalize(x, fed(False), renorm=True)),
    ("slim renorm", ROWS, lambda x: slim_normalize(x, renorm=True, renorm_decay=0.6)),
    ("slim unfused", ROWS, lambda x: slim_normalize(x, fused=False, scale=True, activation_fn=tf.nn.relu)),
    ("slim debiased", IMAGES, lambda x: slim_normalize(x, zero_debias_moving_mean=True)),
    ("slim weighted", ROWS, lambda x: slim_normalize(x, batch_weights=abs(numbers(6)))),
    (
        "slim options",
        ROWS,
        lambda x: slim_normalize(
            x,
            is_training=False,
            variables_collections={"moving_mean": ["mine"]},
            outputs_collections="end_points",
            param_initializers={"moving_mean": tf.ones_initializer()},
            param_regularizers={"beta": tf.nn.l2_loss},
        ),
    ),
    (
        "slim shared",
        IMAGES,
        lambda x: slim_normalize(x, scope="n") + slim_normalize(x, scope="n", reuse=True, is_training=False),
    ),
    ("layer_norm", SEQUENCES, layers.layer_norm),
    ("layer_norm of the last axis", IMAGES, lambda x: layers.layer_norm(x, begin_norm_axis=-1, begin_params_axis=2)),
    ("instance_norm", IMAGES, tf.contrib.layers.instance_norm),
    ("instance_norm, channels first", IMAGES, lambda x: tf.contrib.layers.instance_norm(x, False, data_format="NCHW")),
    ("group_norm", IMAGES, lambda x: tf.contrib.layers.group_norm(x, 2)),
    ("group_norm, channels first", [2, 4, 3], lambda x: tf.contrib.layers.group_norm(x, 2, 1, [2])),
]:
    describe(title, build, shape, steps=3)

refuses("unknown channels", normalize, [2, None])
refuses("axis out of range", lambda x: normalize(x, axis=2), [2, 3])
refuses("uneven groups", lambda x: tf.contrib.layers.group_norm(x, 3), IMAGES)
refuses("renorm in place", lambda x: slim_normalize(x, renorm=True, updates_collections=None), ROWS)
