"""Colour spaces, adjustments, dtype ranges, edges and measures of similarity."""

import numpy as np
import tensorflow as tf

import probe

image = tf.image
rng = np.random.RandomState(1)
pixels = rng.rand(2, 2, 3, 3).astype(np.float32)
pixels[0, 0] = [[0, 0, 0], [0.5, 0.5, 0.5], [1, 1, 0]]
x = tf.placeholder(tf.float32, [None, 2, 3, 3])
sess = tf.Session()


def run(fetches):
    return sess.run(fetches, {x: pixels})


for name, arguments in [
    *[(name, ()) for name in ["rgb_to_grayscale", "rgb_to_hsv", "hsv_to_rgb", "rgb_to_yiq", "yiq_to_rgb"]],
    *[
        (name, ())
        for name in ["rgb_to_yuv", "yuv_to_rgb", "per_image_standardization", "total_variation", "sobel_edges"]
    ],
    ("adjust_brightness", (0.3,)),
    ("adjust_contrast", (1.7,)),
    ("adjust_gamma", (0.5, 2)),
    ("adjust_hue", (-0.3,)),
    ("adjust_saturation", (1.6,)),
    ("random_brightness", (0.2, 5)),
    ("random_contrast", (0.5, 1.5, 6)),
    ("random_hue", (0.4, 7)),
    ("random_saturation", (0.2, 0.9, 8)),
]:
    y = getattr(image, name)(x, *arguments)
    probe.value(name, [str(y.shape), run(y)])
probe.value("image_gradients", run(image.image_gradients(x[:1])))
probe.value("grayscale_to_rgb", run(image.grayscale_to_rgb(x[0, :, :, :1])))

octets = image.convert_image_dtype(x[1], tf.uint8)
probe.value("dtypes", run([image.convert_image_dtype(octets, t) for t in (tf.int8, tf.int16, tf.int32, tf.float64)]))
probe.value("saturate", run(image.convert_image_dtype(x[1] * 3 - 1, tf.uint8, saturate=True)))
probe.value(
    "bytes",
    run([image.adjust_brightness(octets, 0.4), image.adjust_contrast(octets, 3), image.rgb_to_grayscale(octets)]),
)
probe.value("byte colours", run([image.adjust_hue(octets, 0.21), image.adjust_saturation(octets, 0.37)]))

a = rng.rand(2, 25, 23, 2).astype(np.float32)
b = tf.constant((a + 0.2 * rng.rand(*a.shape)).astype(np.float32) / 1.2)
a = tf.constant(a)


def as_bytes(t):
    return image.convert_image_dtype(t, tf.uint8)


probe.value("psnr", run([image.psnr(a, b, 1.0), image.psnr(as_bytes(a[0]), as_bytes(b), 255)]))
probe.value("ssim", run([image.ssim(a, b, 1.0), image.ssim(as_bytes(a[0]), as_bytes(b[0]), 255, 4, 1.0, 0.02, 0.05)]))
probe.value("ssim_multiscale", run(image.ssim_multiscale(a, b, 1.0, (0.2, 0.3, 0.5), filter_size=5)))
probe.value("ssim gradient", run(tf.gradients(image.ssim(a, b, 1.0), a)[0][0, 12, 8:14] * 100))

probe.raises("small for ssim", lambda: run(image.ssim(x, x, 1.0)))
probe.raises("psnr sizes", lambda: image.psnr(a, x, 1.0))
probe.raises("hsv channels", lambda: image.rgb_to_hsv(a))
probe.raises("hue channels", lambda: run(image.adjust_hue(a, 0.1)))
probe.raises("gray channels", lambda: image.rgb_to_grayscale(a))
probe.raises("not gray", lambda: image.grayscale_to_rgb(a))
probe.raises("gamma", lambda: image.adjust_gamma(x, -1))
probe.raises("hue range", lambda: image.random_hue(x, 0.6))
probe.raises("contrast range", lambda: image.random_contrast(x, 1, 1))
