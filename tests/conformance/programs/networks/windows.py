"""Values, gradients, names and static shapes of tf.nn's convolutions, pools and normalisations."""

import numpy as np
import tensorflow as tf

import probe

random = np.random.RandomState(0)
sess = tf.Session()
ONES = [1, 1, 1, 1]


def draw(*shape):
    return tf.constant(random.uniform(-1, 1, shape), tf.float32)


def show(label, y, *sources):
    gradients = tf.gradients(tf.reduce_sum(y * draw(*y.shape.as_list())), list(sources))
    probe.value(label, sess.run([y, *gradients]))


x, w = draw(1, 4, 3, 2), draw(2, 3, 2, 2)
line, taps = draw(1, 5, 2), draw(2, 2, 1)
volume, cube = draw(1, 2, 3, 2, 1), draw(2, 2, 2, 1, 1)
small, scale, offset = draw(1, 2, 2, 2), draw(2), draw(2)
show("explicit", tf.nn.conv2d(x, w, 2, [[0, 0], [2, 0], [1, 1], [0, 0]]), x, w)
show("atrous", tf.nn.atrous_conv2d(x, w, 3, "SAME"), x, w)
show("conv1d", tf.nn.conv1d(line, taps, 2, "SAME"), line, taps)
show("conv3d", tf.nn.conv3d(volume, cube, [1, 1, 2, 1, 1], "SAME"), volume, cube)
show("transpose", tf.nn.conv2d_transpose(small, w, [1, 3, 4, 2], 2), small, w)
show("atrous transpose", tf.nn.atrous_conv2d_transpose(x, w, [1, 4, 3, 2], 2, "SAME"), x, w)
show("depthwise", tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"), x, w)
show("separable", tf.nn.separable_conv2d(x, w, draw(1, 1, 4, 1), ONES, "SAME", rate=[2, 2]), x, w)
show("dilated pool", tf.nn.pool(line, [2], "AVG", "VALID", dilation_rate=[3]), line)
show("max_pool3d", tf.nn.max_pool3d(volume, 2, 2, "SAME"), volume)
show("avg_pool3d", tf.nn.avg_pool3d(volume, 2, 1, "SAME"), volume)
show("lrn", tf.nn.lrn(tf.reshape(x, [1, 2, 2, 6]), 2, 1.5, 0.3, 0.75), x)
probe.value("argmax", sess.run(list(tf.nn.max_pool_with_argmax(draw(2, 3, 3, 2), [1, 2, 2, 1], [1, 2, 2, 1], "SAME"))))

y, mean, variance = tf.nn.fused_batch_norm(small, scale, offset, epsilon=0.0)
show("training", y, small, scale, offset)
probe.value("moments", sess.run([mean, variance]))
show("second gradient", tf.gradients(y * draw(1, 2, 2, 2), small)[0], small, scale)
y, mean, variance = tf.nn.fused_batch_norm(small, scale, offset, draw(2), 2 + draw(2), is_training=False)
show("inference", y, small, scale, offset)

with tf.Graph().as_default():
    x, w = tf.placeholder(tf.float32, [None, 9, None, 2]), tf.zeros([2, 3, 2, 2])
    line, taps = tf.placeholder(tf.float32, [None, 9, 2]), tf.zeros([2, 2, 1])
    for y in [
        tf.nn.conv2d(x, w, 2, "VALID"),
        tf.nn.conv1d(line, taps, 2, "SAME"),
        tf.nn.convolution(x, w, "SAME"),
        tf.nn.conv2d_transpose(x, w, [1, 9, 9, 2], 1),
        tf.nn.depthwise_conv2d(x, w, ONES, "VALID"),
        tf.nn.separable_conv2d(x, w, tf.zeros([1, 1, 4, 3]), ONES, "SAME"),
        tf.nn.max_pool(x, 2, 2, "SAME"),
        tf.nn.max_pool(x, 2, 2, "VALID"),
        tf.nn.avg_pool(x, 3, 1, "VALID", name="mean"),
        tf.nn.pool(x, [2, 2], "MAX", "SAME"),
        tf.nn.lrn(x),
        tf.nn.fused_batch_norm(x, tf.ones(2), tf.ones(2))[0],
    ]:
        probe.value(y.name, "{} {}".format(y.op.type, y.shape.as_list()))


def refusal(name, convolve, shape, filter_shape):
    """Reports the exception with the shape known, and with it hidden until the run."""
    for known in (shape, None):
        with tf.Graph().as_default(), tf.Session(config=UNOPTIMISED) as session:
            images = tf.placeholder_with_default(tf.ones(shape), known)
            probe.raises("%s %s" % (name, known), lambda: session.run(convolve(images, tf.ones(filter_shape))))


# TensorFlow's graph optimiser aborts the process on some of these.
UNOPTIMISED = tf.ConfigProto()
UNOPTIMISED.graph_options.rewrite_options.disable_meta_optimizer = True
for depth, filters in [(3, 2), (2, 4), (2, 3), (1, 4)]:
    title = "4 channels into %d by %d" % (depth, filters)
    refusal(title, lambda x, w: tf.nn.conv2d(x, w, ONES, "SAME"), [1, 3, 3, 4], [1, 1, depth, filters])
refusal("volumes' channels", lambda x, w: tf.nn.conv3d(x, w, [1] * 5, "SAME"), [1, 3, 3, 3, 4], [1, 1, 1, 2, 2])
