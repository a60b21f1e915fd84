"""The ops of eight-bit graphs, level for level, and the ops that simulate them in training."""

import numpy as np
import tensorflow as tf

import probe

raw = tf.raw_ops
rng = np.random.RandomState(0)
reports = {}


def report(name, results):
    reports[name] = list(results) if isinstance(results, (tuple, list)) else [results]


def floats(*shape):
    return (3 * rng.randn(*shape)).astype(np.float32)


def levels(*shape):
    return tf.constant(rng.randint(0, 256, shape).astype(np.uint8), tf.quint8)


def ranged(first, first_value, second, second_value):
    """Returns two operands with their ranges, as arguments."""
    ends = {"min_" + first: -1.3, "max_" + first: 5.2, "min_" + second: -0.4, "max_" + second: 0.7}
    return dict(ends, **{first: first_value, second: second_value})


x = floats(24)
for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED"):
    for dtype in (tf.quint8, tf.qint8, tf.quint16, tf.qint16):
        quantized = tf.quantize_v2(x, -4.1, 5.3, dtype, mode)
        report(mode + " " + dtype.name, list(quantized) + [tf.dequantize(*quantized, mode=mode)])
report("narrow range", tf.quantize(x[:4] / 1000, 0.002, 0.003, tf.quint8, "MIN_FIRST"))
report("to even", tf.quantize([0.5, 1.5, -2.5], -127.0, 127.0, tf.qint8, "SCALED", "HALF_TO_EVEN"))

images = levels(1, 5, 4, 3)
for padding, stride in (("SAME", 2), ("VALID", 1)):
    strides = [1, stride, stride, 1]
    wide = tf.nn.quantized_conv2d(images, levels(3, 3, 3, 2), -1.3, 5.2, -0.4, 0.7, strides, padding)
    report("convolution " + padding, wide)
    report("max pool " + padding, tf.nn.quantized_max_pool(images, -1.0, 2.0, [1, 3, 3, 1], strides, padding))
    report("mean pool " + padding, tf.nn.quantized_avg_pool(images, -1.0, 2.0, [1, 3, 3, 1], strides, padding))
wide_input = dict(zip(("input", "input_min", "input_max"), wide))
low, high = raw.RequantizationRange(**wide_input)
report(
    "requantize", raw.Requantize(requested_output_min=low, requested_output_max=high, out_type=tf.quint8, **wide_input)
)
report("shrink", raw.QuantizeDownAndShrinkRange(out_type=tf.quint8, **wide_input))
report("dequantize 32 bits", tf.dequantize(*wide, mode="MIN_FIRST"))
report("matmul", raw.QuantizedMatMul(transpose_b=True, **ranged("a", levels(3, 700), "b", levels(2, 700))))
report("bias", raw.QuantizedBiasAdd(out_type=tf.qint32, **ranged("input", levels(4, 3), "bias", levels(3))))
for shape in ((), (3,), (4, 3)):
    report("add " + str(shape), raw.QuantizedAdd(**ranged("x", levels(4, 3), "y", levels(*shape))))
    report("multiply " + str(shape), raw.QuantizedMul(**ranged("x", levels(4, 3), "y", levels(*shape))))
for op in (raw.QuantizedRelu, raw.QuantizedRelu6):
    report(op.__name__.replace("_", "").lower(), op(features=levels(20), min_features=-3.0, max_features=9.0))
report("reshape", raw.QuantizedReshape(tensor=levels(2, 3), shape=[3, -1], input_min=-1.0, input_max=1.0))
report("concat", tf.quantized_concat(1, [levels(2, 3), levels(2, 4)], [-1.0, -2.5], [3.0, 4.0]))
for corners in (False, True):
    resized = raw.QuantizedResizeBilinear(
        images=levels(1, 3, 3, 2), size=[5, 4], min=0.0, max=1.0, align_corners=corners
    )
    report("resize " + str(corners), resized)
report("instance norm", raw.QuantizedInstanceNorm(x=levels(2, 3, 3, 2), x_min=-1.0, x_max=4.0))
statistics = {}
for name in ("t", "m", "v", "beta", "gamma"):
    statistics.update({name: levels(1, 2, 2, 3) if name == "t" else levels(3), name + "_min": 0.0, name + "_max": 4.0})
report(
    "batch norm",
    raw.QuantizedBatchNormWithGlobalNormalization(
        out_type=tf.qint32, variance_epsilon=0.01, scale_after_normalization=True, **statistics
    ),
)

inputs = tf.constant(floats(6, 3))
for name, function, ends in (
    ("args", tf.fake_quant_with_min_max_args, [-1.3, 2.1]),
    ("vars", tf.fake_quant_with_min_max_vars, [tf.constant(-1.3), tf.constant(2.1)]),
    ("unmeasured", tf.fake_quant_with_min_max_vars, [tf.constant(0.0), tf.constant(0.0)]),
    ("channels", tf.fake_quant_with_min_max_vars_per_channel, [tf.constant([-1, 0.5, -3]), tf.constant([1, 2, -0.5])]),
):
    for bits, narrow in ((8, False), (4, True)):
        rounded = function(inputs, ends[0], ends[1], num_bits=bits, narrow_range=narrow)
        sources = [inputs] if name == "args" else [inputs, *ends]
        report("fake " + name + str(bits), [rounded, *tf.gradients(rounded, sources, floats(6, 3))])
for signed in (False, True):
    for given in (False, True):
        rounded = tf.quantization.quantize_and_dequantize(inputs, -2.0, 3.0, signed, 4, given)
        report("round trip " + str((signed, given)), rounded)

fed = tf.placeholder(tf.quint8, [None])
with tf.Session() as sess:
    for name, values in sorted(sess.run(reports).items()):
        probe.value(name, values, rtol=1e-6, atol=1e-6)
    probe.value(
        "static shapes", [reports[name][0].shape.as_list() for name in ("convolution SAME", "matmul", "reshape")]
    )
    probe.value("fed", sess.run(tf.dequantize(fed, 0.0, 255.0), {fed: np.array([3, 200], np.uint8)}))
    probe.raises("reversed range", lambda: sess.run(tf.quantize(x, 1.0, -1.0, tf.quint8)))
    probe.raises("too many bits", lambda: sess.run(tf.fake_quant_with_min_max_args(x, num_bits=17)))
probe.value("dtype", [tf.quint8.is_quantized, tf.quint8.is_integer, tf.qint32.size, tf.qint8 in tf.QUANTIZED_DTYPES])
