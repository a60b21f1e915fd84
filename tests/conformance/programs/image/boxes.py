"""crop_and_resize with its gradients, non-max suppression, drawn boxes and seeded random crops."""

import numpy as np
import tensorflow as tf

import probe

image = tf.image
rng = np.random.RandomState(2)
sess = tf.Session()

x = tf.constant(rng.rand(2, 3, 4, 2), tf.float32)
regions = tf.constant([[0.1, 0.2, 0.8, 0.9], [0.9, 1.2, 0.3, -0.1], [0, 0, 1, 1]])
for method, size in [("bilinear", (2, 3)), ("bilinear", (1, 1)), ("nearest", (3, 3))]:
    crops = image.crop_and_resize(x, regions, [1, 0, 1], size, method, extrapolation_value=-1)
    gradients = tf.gradients(crops, [x, regions], rng.rand(3, *size, 2).astype(np.float32))
    probe.value(f"crops {method} {size}", [str(crops.shape), sess.run([crops, gradients])])
probe.value("no boxes", sess.run(image.crop_and_resize(x, regions[:0], tf.zeros([0], tf.int32), [2, 2])))
probe.raises("no such image", lambda: sess.run(image.crop_and_resize(x, regions, [0, 2, 0], [2, 2])))
probe.raises("too few indices", lambda: image.crop_and_resize(x, regions, [0], [2, 2]))
probe.raises("empty crop", lambda: sess.run(image.crop_and_resize(x, regions, [0, 0, 0], [0, 2])))

boxes = rng.rand(30, 4).astype(np.float32)
scores = rng.rand(30).astype(np.float32)
probe.value(
    "suppression",
    sess.run([image.non_max_suppression(boxes, scores, n, t) for n, t in [(30, 0.2), (4, 0.5), (30, 0.0), (0, 0.5)]]),
)
probe.value("least score", sess.run(image.non_max_suppression(boxes, scores, 30, 0.3, np.sort(scores)[-5])))
probe.value("at the threshold", sess.run(image.non_max_suppression([[0, 0, 1, 1], [0, 0, 1, 2.0]], [0.9, 0.8], 2, 0.5)))
padded = image.non_max_suppression_padded(boxes, scores, 12, 0.05, 0.5, True)
probe.value("padded", [str(padded.selected_indices.shape), sess.run(padded)])
probe.value(
    "overlaps", sess.run(image.non_max_suppression_overlaps(rng.rand(30, 30).astype(np.float32), scores, 9, 0.8))
)
probe.value("nothing to suppress", sess.run(image.non_max_suppression(boxes[:0], scores[:0], 3)))
probe.raises("threshold", lambda: sess.run(image.non_max_suppression(boxes, scores, 3, 1.5)))
probe.raises("scores", lambda: image.non_max_suppression(boxes, scores[:3], 3))

candidates = (rng.rand(2, 6, 3, 4) * 1.2).astype(np.float32)
class_scores = rng.rand(2, 6, 3).astype(np.float32)
for variants, limits in [(1, (2, 7, 0.3, 0.4)), (3, (1, 5, 0.1, 0.0, True, False)), (3, (4, 3))]:
    found = image.combined_non_max_suppression(candidates[:, :, :variants], class_scores, *limits)
    probe.value(f"by class {limits}", [[str(part.shape) for part in found], sess.run(found)])
probe.raises("variants", lambda: image.combined_non_max_suppression(candidates[:, :, :2], class_scores, 2, 2))

outlines = [[[0.1, 0.2, 0.9, 0.7], [-0.5, 0.5, 0.6, 1.5], [0.9, 0.9, 0.1, 0.1], [2, 2, 3, 3]]]
probe.value("drawn", sess.run([image.draw_bounding_boxes(tf.zeros([1, 5, 6, depth]), outlines) for depth in (1, 3)]))
probe.value(
    "own colours", sess.run(image.draw_bounding_boxes(tf.zeros([1, 4, 4, 1]), outlines, colors=[[3.0] * 4, [5.0] * 4]))
)

objects = [[[0.1, 0.1, 0.4, 0.5], [0.6, 0.5, 0.9, 0.95]]]
for name, crop in [
    ("default", image.sample_distorted_bounding_box([120, 200, 3], objects, seed=3)),
    ("strict", image.sample_distorted_bounding_box([37, 21, 3], objects, 4, 5, 0.9, [0.5, 2], [0.1, 0.5], 7)),
    (
        "whole",
        image.sample_distorted_bounding_box([50, 50, 1], tf.zeros([1, 0, 4]), 6, use_image_if_no_bounding_boxes=True),
    ),
]:
    probe.value(f"random crop {name}", [sess.run(crop) for _ in range(6)])
probe.raises("no objects", lambda: sess.run(image.sample_distorted_bounding_box([5, 5, 1], tf.zeros([1, 0, 4]))))
probe.raises("object outside", lambda: sess.run(image.sample_distorted_bounding_box([5, 5, 1], outlines)))
