"""Image transforms and warps, rarer activations and losses, and differential equations."""

import numpy as np
import tensorflow as tf
from _support import numbers

import probe

contrib, image = tf.contrib, tf.contrib.image
pictures, flow = tf.constant(numbers(2, 3, 4, 1)), tf.constant(2 * numbers(2, 3, 4, 2, seed=1))
points, rows = tf.constant(numbers(2, 4, 2, seed=2) + 1), tf.constant(numbers(6, 3, seed=3))
labels, shares = tf.constant([0, 1, 0, 2, 1, 0]), tf.one_hot([0, 1, 0, 2, 1, 0], 3)
skew = [1, 0.2, 0.3, -0.1, 0.9, 0.4, 0.02, 0.03]
distances = contrib.losses.metric_learning
sparse_labels = [tf.SparseTensor([[0, i % 2], [0, 2 + i % 3]], [1, 1], [1, 5]) for i in range(6)]
negatives = ([1, 5], tf.fill([6, 1], 0.5), [0.3, 0.2])
times = np.array([0, 0.4, 1.5])


def slope(y, t):
    return tf.sin(y) * tf.cast(t, y.dtype) - y


RESULTS = {
    "rotate": image.rotate(pictures, [0.3, 2.0], "BILINEAR"),
    "rotate one": image.rotate(pictures[0, :, :, 0], 1.0),
    "translate": image.translate(pictures[0], [1, -1]),
    "bytes": image.transform(tf.cast(abs(pictures) * 255, tf.uint8), skew, output_shape=[2, 5]),
    "compose": image.compose_transforms(skew, image.angles_to_projective_transforms(0.3, 3.0, 4.0)),
    "regions": image.connected_components(tf.to_int32(numbers(2, 5, 6) + 1.5)),
    "nth": contrib.nn.nth_element(rows, 0, True),
    "dense warp": image.dense_image_warp(pictures, flow),
    "resampler": contrib.resampler.resampler(pictures, flow + 1),
    "spline": image.interpolate_spline(points, flow[:, 0], flow[:, 1], 3, 0.1),
    "sparse warp": image.sparse_image_warp(pictures, points + 0.2, points, num_boundary_points=2)[0],
    "alpha dropout": contrib.nn.alpha_dropout(rows, 0.6, seed=1),
    "softplus": contrib.nn.scaled_softplus(rows, 0.3, 0.5),
    "sigmoid": contrib.nn.deprecated_flipped_sigmoid_cross_entropy_with_logits(rows, shares),
    "softmax": contrib.nn.deprecated_flipped_softmax_cross_entropy_with_logits(rows, shares),
    "sparse softmax": contrib.nn.deprecated_flipped_sparse_softmax_cross_entropy_with_logits(rows, labels),
    "sampled": contrib.nn.sampled_sparse_softmax_loss(rows, rows[:, 0], labels[:, None], rows, 2, 6, negatives),
    "sparsemax": contrib.sparsemax.sparsemax(2 * rows),
    "sparsemax loss": contrib.sparsemax.sparsemax_loss(rows, contrib.sparsemax.sparsemax(rows), shares),
    "contrastive": distances.contrastive_loss(labels % 2, rows, rows[::-1], 2.0),
    "triplet": distances.triplet_semihard_loss(labels, rows),
    "lifted": distances.lifted_struct_loss(labels, rows),
    "npairs": distances.npairs_loss(labels, rows, rows[::-1], 0.1),
    "multilabel": distances.npairs_loss_multilabel(sparse_labels, rows, rows[::-1]),
    "adaptive": contrib.integrate.odeint(slope, rows[0], times),
    "rk4": contrib.integrate.odeint_fixed(slope, rows[0], times),
    "midpoint": contrib.integrate.odeint_fixed(slope, rows[0], times, 0.25, "midpoint"),
}
fetches = {}
for name, result in RESULTS.items():
    gradients = tf.gradients(tf.sin(result), [pictures, flow, rows]) if result.dtype.is_floating else []
    fetches[name] = [result, [tf.convert_to_tensor(each) for each in gradients if each is not None]]
with tf.Session() as sess:
    for name, value in sorted(sess.run(fetches).items()):
        probe.value(name, [value, str(RESULTS[name].shape.ndims)], rtol=1e-3, atol=1e-4)
probe.raises("rank", lambda: image.rotate(tf.zeros([3]), 1.0))
probe.raises("keep_prob", lambda: contrib.nn.alpha_dropout(rows, 0.0))
