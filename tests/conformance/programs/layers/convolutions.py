"""The convolution and pooling layers of tf.layers and slim."""

import tensorflow as tf
import tensorflow.contrib.slim as slim
from _describe import describe, refuses

import probe

layers = tf.layers
SEQUENCES, IMAGES, VOLUMES = [2, 7, 3], [2, 6, 5, 3], [2, 4, 5, 3, 2]
decay = slim.l2_regularizer(0.1)

for title, shape, build in [
    ("conv1d", SEQUENCES, lambda x: layers.conv1d(x, 2, 3, 2, "same")),
    ("causal conv1d", SEQUENCES, lambda x: layers.conv1d(x, 2, 2, padding="causal", dilation_rate=2)),
    ("conv2d", IMAGES, lambda x: layers.conv2d(layers.conv2d(x, 2, [3, 2], activation=tf.nn.relu), 1, 1, (2, 1))),
    ("dilated conv2d", IMAGES, lambda x: layers.conv2d(x, 2, 2, padding="SAME", dilation_rate=2, use_bias=False)),
    ("conv3d", VOLUMES, lambda x: layers.conv3d(x, 2, 2, (1, 2, 1), kernel_regularizer=decay)),
    ("conv2d_transpose", IMAGES, lambda x: layers.conv2d_transpose(x, 2, 3, 2, "same")),
    ("valid conv2d_transpose", IMAGES, lambda x: layers.conv2d_transpose(x, 2, (4, 1), 2)),
    ("conv3d_transpose", VOLUMES, lambda x: layers.conv3d_transpose(x, 1, 2, 2)),
    ("separable_conv1d", SEQUENCES, lambda x: layers.separable_conv1d(x, 2, 3, 2, depth_multiplier=2)),
    (
        "separable_conv2d",
        IMAGES,
        lambda x: layers.separable_conv2d(x, 2, 2, dilation_rate=2, depthwise_regularizer=decay),
    ),
    ("max_pooling1d", SEQUENCES, lambda x: layers.max_pooling1d(x, 3, 2)),
    ("average_pooling1d", SEQUENCES, lambda x: layers.average_pooling1d(x, 3, 2, "same")),
    ("max_pooling2d", IMAGES, lambda x: layers.max_pooling2d(x, 2, 2, "same")),
    ("average_pooling2d", IMAGES, lambda x: layers.average_pooling2d(x, (3, 2), (1, 2))),
    ("max_pooling3d", VOLUMES, lambda x: layers.max_pooling3d(x, 2, 1)),
    ("average_pooling3d", VOLUMES, lambda x: layers.average_pooling3d(x, 2, 2, "same")),
    ("slim conv1d", SEQUENCES, lambda x: slim.conv1d(x, 2, 3)),
    (
        "slim conv2d",
        IMAGES,
        lambda x: slim.conv2d(x, 2, 3, 2, weights_regularizer=decay, variables_collections=["mine"]),
    ),
    ("slim conv3d", VOLUMES, lambda x: slim.conv3d(x, 2, 2, padding="VALID", activation_fn=None)),
    ("slim convolution", SEQUENCES, lambda x: slim.convolution(x, 2, 2, rate=2, biases_initializer=None)),
    ("slim normalized conv2d", IMAGES, lambda x: slim.conv2d(x, 2, 3, normalizer_fn=slim.batch_norm)),
    ("slim conv2d_transpose", IMAGES, lambda x: slim.conv2d_transpose(x, 2, 3, 2, outputs_collections="end_points")),
    ("slim conv3d_transpose", VOLUMES, lambda x: slim.conv3d_transpose(x, 1, 2, 2)),
    ("slim separable_conv2d", IMAGES, lambda x: slim.separable_conv2d(x, 2, 3, 2, weights_regularizer=decay)),
    (
        "slim depthwise",
        IMAGES,
        lambda x: slim.separable_conv2d(x, None, 3, 2, stride=2, variables_collections=["mine"]),
    ),
    ("slim conv2d_in_plane", IMAGES, lambda x: slim.conv2d_in_plane(x, 3)),
    ("slim max_pool2d", IMAGES, lambda x: slim.max_pool2d(x, 2, outputs_collections="end_points")),
    ("slim avg_pool2d", IMAGES, lambda x: slim.avg_pool2d(x, [3, 2], 1, "SAME", scope="pool")),
    ("slim max_pool3d", VOLUMES, lambda x: slim.max_pool3d(x, 2)),
    ("slim avg_pool3d", VOLUMES, lambda x: slim.avg_pool3d(x, 2)),
    (
        "slim repeat",
        IMAGES,
        lambda x: slim.repeat(slim.repeat(x, 2, slim.conv2d, 2, 1), 1, slim.conv2d, 1, 1, scope="c"),
    ),
    ("slim stack", IMAGES, lambda x: slim.stack(x, slim.conv2d, [(2, [3, 3]), (1, 1)], scope="core")),
]:
    describe(title, build, shape)

refuses("unknown channels", lambda x: layers.conv2d(x, 2, 3), [1, 5, 5, None])
refuses("wrong rank", lambda x: layers.conv2d(x, 2, 3), [1, 5, 5])
refuses("wrong rank for slim", lambda x: slim.conv2d(x, 2, 3), [1, 5, 5])
refuses("kernel too large", lambda x: layers.conv2d(x, 2, 7), [1, 5, 5, 1])
refuses("three sizes", lambda x: layers.conv2d(x, 2, [1, 1, 1]), [1, 5, 5, 1])
refuses("unknown padding", lambda x: layers.max_pooling2d(x, 2, 2, "full"), [1, 5, 5, 1])

probe.value(
    "output shapes",
    [
        layer.compute_output_shape(tf.TensorShape([None, 9, 8, 7])).as_list()
        for layer in (
            layers.Conv2D(4, 3, 2),
            layers.Conv2D(4, 3, dilation_rate=2, data_format="channels_first"),
            layers.Conv2DTranspose(4, 3, 2),
            layers.SeparableConv2D(4, 2, 2, "same"),
            layers.MaxPooling2D(3, 2),
        )
    ],
)
images = tf.ones(IMAGES)
probe.value(
    "output names",
    [
        y.name
        for y in (
            layers.conv2d(images, 1, 1),
            layers.conv2d(images, 1, 1, use_bias=False),
            layers.max_pooling2d(images, 2, 2),
            layers.conv2d_transpose(images, 1, 1),
            slim.conv2d(images, 1, 1),
            slim.avg_pool2d(images, 2),
        )
    ],
)
