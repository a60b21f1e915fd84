"""slim's networks: their variables, end points and windows, and the values of thin ones."""

import zlib

import tensorflow as tf
from _support import numbers, set_variables
from tensorflow.contrib.slim.nets import alexnet, inception, overfeat, resnet_v1, vgg
from tensorflow.contrib.slim.python.slim.nets import resnet_utils, resnet_v2

import probe

slim = tf.contrib.slim


def digest(lines):
    """A recording of every line would take megabytes."""
    return [len(lines), zlib.crc32("\n".join(lines).encode()), lines[0], lines[-1]]


def describe(name, network, defaults, side, *args, run=False, **options):
    with tf.Graph().as_default() as graph, slim.arg_scope(defaults):
        images = tf.placeholder(tf.float32, [1, side, side, 3])
        output, end_points = network(images, *args, **options)
        ops = graph.get_operations()
        windows = [
            "%s %s %s" % (op.name, op.get_attr("strides"), op.get_attr("ksize") if "Pool" in op.type else "")
            for op in ops
            if op.type in ("Conv2D", "MaxPool", "AvgPool")
        ]
        starts = [
            "%s %.4f" % (op.name.split("/Initializer")[0], tf.make_ndarray(op.get_attr("value")).max())
            for op in ops
            if op.name.endswith(("truncated_normal/stddev", "biases/Initializer/Const"))
        ]
        probe.value(name + " variables", digest(["%s %s" % (v.name, v.shape) for v in tf.global_variables()]))
        probe.value(name + " end points", digest(["%s %s" % (key, x.shape) for key, x in end_points.items()]))
        probe.value(name + " windows", digest(windows))
        probe.value(name + " initial values", digest(starts or [""]))
        collections = [len(tf.get_collection(key)) for key in ("regularization_losses", "moving_vars", "update_ops")]
        probe.value(name, [output.name, str(output.shape), collections])
        if run:
            with tf.Session() as sess:
                set_variables(sess, 0.3)
                probe.value(name + " values", sess.run(output, {images: numbers(1, side, side, 3)}), 2e-3, 1e-4)


describe("alexnet", alexnet.alexnet_v2, alexnet.alexnet_v2_arg_scope(), 224)
describe("overfeat", overfeat.overfeat, overfeat.overfeat_arg_scope(), 281, spatial_squeeze=False)
for network in (vgg.vgg_a, vgg.vgg_16, vgg.vgg_e):
    describe(network.__name__, network, vgg.vgg_arg_scope(), 224, 5)
describe("inception v1", inception.inception_v1, inception.inception_v1_arg_scope(use_batch_norm=False), 224)
describe("inception v2", inception.inception_v2, inception.inception_v2_arg_scope(), 128, is_training=False)
describe("inception v3", inception.inception_v3, {}, 299)
describe("thin", inception.inception_v3, {}, 171, 3, False, min_depth=2, depth_multiplier=0.02, run=True)
describe("base", inception.inception_v3_base, inception.inception_v3_arg_scope(), 75, "Mixed_5b")
describe("resnet 50", resnet_v1.resnet_v1_50, {}, 64, output_stride=16, global_pool=False)
for version, network, block in [
    ("v1", resnet_v1.resnet_v1, resnet_v1.resnet_v1_block),
    ("v2", resnet_v2.resnet_v2, resnet_v2.resnet_v2_block),
]:
    blocks = [block("a", 1, 2, 2), block("b", 2, 2, 2), block("c", 2, 1, 1)]
    describe(version, network, resnet_utils.resnet_arg_scope(), 20, blocks, 3, output_stride=8, run=True)
probe.value("sizes", [inception.inception_v3.default_image_size, vgg.vgg_16.default_image_size])
probe.raises("stride", lambda: resnet_v2.resnet_v2(tf.zeros([1, 8, 8, 3]), blocks, output_stride=64))
probe.raises("end point", lambda: inception.inception_v1_base(tf.zeros([1, 8, 8, 3]), "Mixed_9"))
