"""Image ops against NumPy. The programs in tests/conformance/programs/image pin TensorFlow's own choices."""

import colorsys

import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, normal, uniform


def _nearest(x, size):
    rows, columns = (np.arange(new) * old // new for new, old in zip(size, x.shape[1:3]))
    return x[:, rows][:, :, columns]


def _linear_matrix(old, new):
    return np.stack([np.interp(np.arange(new) * old / new, np.arange(old), pixel) for pixel in np.eye(old)], 1)


def _bilinear(x, size):
    rows, columns = map(_linear_matrix, x.shape[1:3], size)
    return np.einsum("ia,jb,nabc->nijc", rows, columns, x).astype(np.float32)


def _per_pixel(convert):
    return lambda x: np.array([convert(*pixel) for pixel in x.reshape(-1, 3).tolist()], x.dtype).reshape(x.shape)


BATCHES = [normal(2, 2, 3, 2), normal(1, 8, 12, 1), normal(1, 3, 4, 1), normal(1, 1, 1, 3), normal(0, 2, 2, 3)]
COLOURS = [uniform(0, 1, 3), uniform(0, 1, 2, 9, 3), uniform(0, 1, 0, 3)]

test_image = check_rows(
    [
        OpCase(
            lambda x: tf.image.resize_nearest_neighbor(x, [4, 6]),
            lambda x: _nearest(x, [4, 6]),
            dtypes=[tf.float64, tf.float16, tf.int32],
            samples=BATCHES,
            rejects=[Rejects(normal(2, 2, 3), ValueError, "4")],
            name="resize_nearest_neighbor",
        ),
        OpCase(
            lambda x: tf.image.resize_bilinear(x, [4, 6]),
            lambda x: _bilinear(x, [4, 6]),
            dtypes=[tf.float32],
            samples=BATCHES,
            rejects=[Rejects(normal(1, 0, 2, 3), tf.errors.InvalidArgumentError, "at least one row")],
            name="resize_bilinear",
        ),
        OpCase(
            tf.image.rgb_to_hsv,
            _per_pixel(colorsys.rgb_to_hsv),
            dtypes=[tf.float32, tf.float64],
            samples=COLOURS,
            rejects=[Rejects(normal(2, 4), ValueError, "3 channels")],
            gradient=False,
        ),
        OpCase(
            tf.image.hsv_to_rgb,
            _per_pixel(colorsys.hsv_to_rgb),
            dtypes=[tf.float32, tf.float64],
            samples=COLOURS,
            gradient=False,
        ),
        OpCase(
            tf.image.rot90, lambda x: np.rot90(x, axes=(1, 2)), dtypes=[tf.float64], samples=BATCHES[::4], needs="rank"
        ),
    ]
)


@pytest.mark.parametrize("resize", [tf.image.resize_bilinear, tf.image.resize_bicubic])
@pytest.mark.parametrize("size", [(6, 12), (2, 7), (3, 4)])
def test_the_gradient_of_a_resize_is_its_transpose_and_back(resize, size):
    rng = np.random.default_rng(0)
    x, direction = (tf.constant(rng.normal(size=(2, 3, 4, 2)), tf.float32) for _ in range(2))
    weights = tf.constant(rng.normal(size=(2, *size, 2)), tf.float32)
    (pulled,) = tf.gradients(resize(x, size), x, weights)
    (pushed,) = tf.gradients(pulled, weights, direction)
    resized = resize(direction, size)
    with tf.Session() as session:
        np.testing.assert_allclose(*session.run([pushed, resized]), atol=1e-6)
        np.testing.assert_allclose(
            *session.run([tf.reduce_sum(pulled * direction), tf.reduce_sum(weights * resized)]), atol=1e-4
        )


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (lambda x: tf.image.resize_images(x, [3, 2], tf.image.ResizeMethod.AREA), (0, 3, 2, 3)),
        (lambda x: tf.gradients(tf.image.resize_bicubic(x, [3, 2]), x)[0], (0, 12, 12, 3)),
        (lambda x: tf.image.resize_image_with_crop_or_pad(x, 3, 14), (0, 3, 14, 3)),
        (lambda x: tf.image.random_contrast(tf.image.random_flip_up_down(x), 0, 1), (0, 12, 12, 3)),
        (lambda x: tf.image.extract_glimpse(x, [2, 2], tf.zeros([0, 2])), (0, 2, 2, 3)),
        (lambda x: tf.image.draw_bounding_boxes(x, tf.zeros([0, 2, 4])), (0, 12, 12, 3)),
        (tf.image.per_image_standardization, (0, 12, 12, 3)),
        (tf.image.rgb_to_grayscale, (0, 12, 12, 1)),
        (lambda x: tf.image.ssim(x, x, 1), (0,)),
    ],
)
def test_an_empty_batch_gives_an_empty_result(function, shape):
    x = tf.placeholder(tf.float32, [None, None, None, 3])
    with tf.Session() as session:
        assert session.run(function(x), {x: np.zeros((0, 12, 12, 3))}).shape == shape


@pytest.mark.parametrize("uniform_noise", [True, False])
def test_a_glimpse_past_the_edge_holds_noise_in_the_range_of_the_image(uniform_noise):
    pixels = np.arange(10, 26, dtype=np.float32).reshape(1, 4, 4, 1)
    glimpse = tf.image.extract_glimpse(pixels, [8, 8], [[0, 0]], uniform_noise=uniform_noise)
    with tf.Session() as session:
        window = session.run(glimpse)
    np.testing.assert_array_equal(window[:, 2:6, 2:6], pixels)
    assert 10 <= window.min() <= window.max() <= 25
    assert len(np.unique(window[:, :2])) > 8


def test_boxes_that_are_not_finite_touch_no_pixel():
    boxes = np.array([[np.nan] * 4, [np.inf] * 4, [-1e30, -1e30, 1e30, 1e30]], np.float32)
    crops = tf.image.crop_and_resize(tf.ones([1, 3, 3, 1]), boxes, [0, 0, 0], [2, 2], extrapolation_value=7)
    with tf.Session() as session:
        assert (session.run(crops) == 7).all()
        assert not session.run(tf.image.draw_bounding_boxes(tf.zeros([1, 3, 3, 1]), boxes[None])).any()


def test_a_box_of_a_missing_image_is_named():
    crops = tf.image.crop_and_resize(tf.ones([2, 3, 3, 1]), tf.zeros([2, 4]), [0, 5], [2, 2])
    with tf.Session() as session, pytest.raises(tf.errors.OutOfRangeError, match=r"box_ind\[1\] is 5.*has 2 images"):
        session.run(crops)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("resize", [tf.image.resize_bilinear, tf.image.resize_bicubic, tf.image.resize_area])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_tuned_resizing_agrees_with_the_composed_one(resize, dtype):
    images, size = tf.placeholder(dtype, [None] * 4), tf.placeholder(tf.int32, [2])
    both = [resize(x, size, align_corners=corners) for corners in (False, True) for x in (images, tf.to_double(images))]
    random = np.random.default_rng(0)
    with tf.Session() as sess:
        for channels in (1, 2, 3, 4, 5, 8, 19, 35):
            for source, target in [((1, 1), (3, 2)), ((9, 31), (4, 1)), ((5, 4), (5, 13)), ((37, 6), (90, 70))]:
                pixels = random.integers(256, size=(2, *source, channels)).astype(dtype)
                results = sess.run(both, {images: pixels, size: target})
                np.testing.assert_allclose(results[::2], results[1::2], atol=2e-4, rtol=1e-5)
