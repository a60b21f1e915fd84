import numpy as np
import pytest

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, normal
from window_references import channels_first, convolve, depthwise, filter_gradient, input_gradient

IMAGES = (normal(2, 5, 6, 3), normal(3, 2, 3, 2))
SEQUENCES = (normal(2, 7, 3), normal(3, 3, 2))
VOLUMES = (normal(2, 3, 4, 3, 2), normal(2, 3, 2, 2, 3))
DOUBLES = [np.float64]

test_convolution = check_rows(
    [
        OpCase(
            lambda x, w: tf.nn.conv2d(x, w, [1, 2, 1, 1], "SAME"),
            lambda x, w: convolve(x, w, [2, 1]),
            samples=[IMAGES, (normal(0, 4, 4, 2), normal(3, 3, 2, 2))],
            rejects=[
                Rejects((normal(1, 4, 4, 3), normal(2, 2, 2, 2)), ValueError, "3 channels .* expects 2"),
                Rejects(
                    (normal(1, 4, 4, 3), normal(2, 2, 1, 2)), ValueError, "3 channels .* expects 1", at_run_time=False
                ),
                Rejects(
                    (normal(1, 3, 3, 4), normal(2, 2, 2, 6)), tf.errors.UnimplementedError, "4 channels .* expects 2"
                ),
                Rejects((normal(4, 4, 3), normal(2, 2, 3, 2)), ValueError, "4"),
            ],
            name="same",
        ),
        OpCase(
            lambda x, w: tf.nn.conv2d(x, w, 1, "VALID", data_format="NCHW"),
            channels_first(lambda x, w: convolve(x, w, 1, "VALID")),
            DOUBLES,
            samples=[(normal(2, 3, 5, 4), normal(3, 2, 3, 2))],
            rejects=[Rejects((normal(1, 1, 2, 9), normal(5, 5, 1, 1)), ValueError, "spans 5 .* axis 2.* only 2")],
            name="valid_channels_first",
        ),
        OpCase(
            lambda x, w: tf.nn.conv2d(x, w, 1, [[0, 0], [4, 0], [1, 2], [0, 0]]),
            lambda x, w: convolve(x, w, 1, [(4, 0), (1, 2)]),
            DOUBLES,
            samples=[IMAGES, (normal(1, 2, 3, 9), normal(2, 2, 9, 1))],
            name="explicit",
        ),
        OpCase(
            lambda x, w: tf.nn.conv1d(x, w, 2, "SAME"),
            lambda x, w: convolve(x, w, 2),
            DOUBLES,
            samples=[SEQUENCES],
            name="conv1d",
        ),
        OpCase(
            lambda x, w: tf.nn.conv3d(x, w, [1, 1, 2, 1, 1], "SAME"),
            lambda x, w: convolve(x, w, [1, 2, 1]),
            DOUBLES,
            samples=[VOLUMES],
            name="conv3d",
        ),
        OpCase(
            lambda x, w: tf.nn.convolution(x, w, "SAME", dilation_rate=2),
            lambda x, w: convolve(x, w, dilations=2),
            DOUBLES,
            samples=[SEQUENCES, IMAGES, VOLUMES],
            name="dilated",
            needs="rank",
        ),
        OpCase(
            lambda y, w: tf.nn.conv2d_transpose(y, w, [2, 5, 6, 3], [1, 2, 2, 1]),
            lambda y, w: input_gradient(y, w, (2, 5, 6, 3), 2),
            samples=[(normal(2, 3, 3, 2), IMAGES[1])],
            rejects=[
                Rejects((normal(2, 4, 3, 2), IMAGES[1]), tf.errors.InvalidArgumentError, r"3, 3, 2\].*\[2, 4, 3, 2\]"),
                Rejects(
                    (normal(2, 3, 3, 2), normal(3, 2, 2, 3)),
                    tf.errors.InvalidArgumentError,
                    "output has 3 .* expects 2",
                ),
            ],
            name="conv2d_transpose",
        ),
        OpCase(
            lambda y, w: tf.nn.conv_transpose(y, w, [2, 3, 8], 2, "VALID", "NCW"),
            channels_first(lambda y, w: input_gradient(y, w, (2, 8, 3), 2, "VALID")),
            DOUBLES,
            samples=[(normal(2, 2, 3), SEQUENCES[1])],
            name="conv1d_transpose",
            needs="rank",
        ),
        OpCase(
            lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"),
            lambda x, w: depthwise(x, w, 2),
            samples=[IMAGES, (normal(1, 4, 3, 19), normal(3, 3, 19, 1)), (normal(1, 3, 3, 1), normal(2, 2, 1, 3))],
            rejects=[Rejects((normal(1, 4, 4, 4), normal(2, 2, 2, 2)), ValueError, "4 channels .* expects 2")],
            name="depthwise",
        ),
        OpCase(
            lambda x, w, p: tf.nn.separable_conv2d(x, w, p, [1, 1, 1, 1], "SAME", rate=[2, 3]),
            lambda x, w, p: convolve(depthwise(x, w, 1, "SAME", [2, 3]), p),
            DOUBLES,
            samples=[(*IMAGES, normal(1, 1, 6, 2))],
            name="separable",
        ),
    ]
)


def small_integers(random, *shape):
    """Their sums of products are exact in any order."""
    return random.integers(-2, 3, shape).astype(np.float32)


def check_all_three(random, shape, sizes, filters, strides, padding, dilations):
    x, w = small_integers(random, *shape), small_integers(random, *sizes, shape[-1], filters)
    y = convolve(x, w, strides, padding, dilations)
    dy, bias = small_integers(random, *y.shape), small_integers(random, filters)
    images, weights, gradient = (tf.placeholder(tf.float32, array.shape) for array in (x, w, dy))
    function = {1: tf.nn.conv1d, 2: tf.nn.conv2d, 3: tf.nn.conv3d}[len(sizes)]
    pairs = padding if isinstance(padding, str) else [(0, 0), *padding, (0, 0)]
    output = function(images, weights, strides, pairs, dilations=dilations)
    by_input, by_filter = tf.gradients(output, [images, weights], gradient)
    with tf.Session() as session:
        fetches = [tf.nn.relu(output + bias), by_input + images, by_filter - weights]
        results = session.run(fetches, {images: x, weights: w, gradient: dy})
    case = str((shape, sizes, filters, strides, padding, dilations))
    np.testing.assert_array_equal(results[0], np.maximum(y + bias, 0), case)
    np.testing.assert_array_equal(results[1], input_gradient(dy, w, shape, strides, padding, dilations) + x, case)
    np.testing.assert_array_equal(results[2], filter_gradient(x, dy, sizes, strides, padding, dilations) - w, case)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_random_geometries_are_exact(rank):
    random = np.random.default_rng(rank)
    for _ in range(40):
        sizes, strides, dilations = (random.integers(1, most + 1, rank).tolist() for most in (4, 3, 2))
        strides = strides if random.random() < 0.5 else [1] * rank
        slack = random.integers(0, [700, 40, 7][rank - 1], rank)
        extents = [int((size - 1) * dilation + 1 + n) for size, dilation, n in zip(sizes, dilations, slack)]
        paddings = ["SAME", "VALID", [tuple(pair) for pair in random.integers(0, 6, (2, 2)).tolist()]]
        padding = paddings[random.integers(3 if rank == 2 else 2)]
        channels, filters = random.choice([1, 2, 3, 8, 13, 16, 35], 2).tolist()
        check_all_three(
            random, (int(random.integers(1, 6)), *extents, channels), sizes, filters, strides, padding, dilations
        )


@pytest.mark.parametrize(
    ("shape", "sizes", "filters", "stride"),
    [
        ((3, 5, 5, 130), (3, 3), 70, 1),  # A filter that threads share out, of several blocks of depth.
        ((1, 150, 60, 3), (4, 4), 5, 2),  # One image, whose gradient is gathered in several chunks.
        ((9, 6, 6, 2), (2, 2), 400, 3),
        ((2, 3, 900, 4), (3, 3), 4, 1),  # Lines of several blocks of rows.
    ],
)
def test_large_shapes_are_exact(shape, sizes, filters, stride):
    check_all_three(np.random.default_rng(0), shape, sizes, filters, stride, "SAME", 1)


def test_a_window_slightly_too_large_for_a_fed_input_gives_an_empty_result():
    x = tf.placeholder(tf.float32, [1, None, 1])
    y = tf.nn.conv1d(x, tf.ones([3, 1, 2]), 1, "VALID")
    with tf.Session() as session:
        output, gradient = session.run([y, *tf.gradients(y, x)], {x: np.ones([1, 2, 1])})
    assert output.shape == (1, 0, 2)
    np.testing.assert_array_equal(gradient, np.zeros([1, 2, 1]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"strides": [2, 1, 1, 1]}, "1 for the batch"),
        ({"strides": [1, 1, 1, 2]}, "1 for the channels"),
        ({"strides": 0}, "positive"),
        ({"strides": [1, 1, 1]}, "1, 2 or 4 numbers"),
        ({"padding": "same"}, "SAME"),
        ({"padding": [[0, 0], [-1, 0], [0, 0], [0, 0]]}, "not negative"),
        ({"padding": [[1, 0], [0, 0], [0, 0], [0, 0]]}, "zeros for the batch"),
        ({"data_format": "channels_last"}, "NHWC"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        tf.nn.conv2d(tf.ones([1, 4, 4, 1]), tf.ones([3, 3, 1, 1]), **{"strides": 1, "padding": "SAME", **arguments})


@pytest.mark.parametrize(
    ("shape", "sizes", "filters", "stride", "padding"),
    [
        ((4, 32, 32, 32), (3, 3), 32, 1, "SAME"),
        ((7, 14, 13, 33), (5, 5), 45, 1, "SAME"),  # The last tile of each image is short.
        ((17, 16, 16, 64), (4, 4), 72, 2, "SAME"),
        ((1, 301, 23, 31), (4, 3), 61, 2, "VALID"),
        ((9, 19, 14, 40), (7, 2), 50, 1, "VALID"),
        ((2, 9, 8, 8, 24), (3, 3, 3), 40, 1, "SAME"),
    ],
)
def test_transformed_shapes_stay_close_to_float64(shape, sizes, filters, stride, padding):
    random = np.random.default_rng(0)
    x, w = random.normal(size=shape), random.normal(size=(*sizes, shape[-1], filters))
    y = convolve(x, w, stride, padding)
    dy = random.normal(size=y.shape)
    images, weights = tf.constant(x, tf.float32), tf.constant(w, tf.float32)
    output = tf.nn.convolution(images, weights, padding, stride)
    results = [output, *tf.gradients(output, [images, weights], tf.constant(dy, tf.float32))]
    exact = [y, input_gradient(dy, w, shape, stride, padding), filter_gradient(x, dy, sizes, stride, padding)]
    for actual, expected in zip(tf.Session().run([2 * result for result in results]), exact):
        assert abs(actual / 2 - expected).max() < 1e-5 * abs(expected).max()


def test_a_dilation_that_overflows_is_refused():
    with pytest.raises(tf.errors.ResourceExhaustedError, match="64 bits"):
        tf.nn.conv2d(tf.ones([1, 4, 4, 1]), tf.ones([3, 3, 1, 1]), 1, "SAME", dilations=2**62)
