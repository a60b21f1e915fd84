"""The Python side of roi_pooling.cc. Run build.py first; running this file then pools two regions of a small image."""

from pathlib import Path

import tensorflow as tf

_library = tf.load_op_library(str(Path(__file__).resolve().with_name("roi_pooling.so")))


def roi_pooling(features, regions, height, width, spatial_scale=1.0, name=None):
    """Returns [regions, height, width, channels]: the maxima of NHWC features in a grid over each region.

    A region is (image, left, top, right, bottom), and `spatial_scale` takes those to the features' pixels.
    """
    return _library.roi_pooling(features, regions, height, width, spatial_scale, name=name).pooled


@tf.RegisterGradient("RoiPooling")
def _roi_pooling_gradient(op, pooled_gradient, _argmax_gradient):
    return [_library.roi_pooling_grad(op.inputs[0], op.outputs[1], pooled_gradient), None]


if __name__ == "__main__":
    image = tf.reshape(tf.range(16.0), [1, 4, 4, 1])
    pooled = roi_pooling(image, [[0, 0, 0, 3, 3], [0, 1, 0, 2, 1]], 2, 2)
    with tf.Session() as session:
        maxima, gradient = session.run([pooled, tf.gradients(pooled, image)[0]])
    print("maxima:", maxima[..., 0], "gradient:", gradient[0, ..., 0], sep="\n")
