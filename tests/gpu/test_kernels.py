"""Each primitive at the sizes where the GPU's kernel changes its method. The op table covers small ones."""

import numpy as np
import pytest

import graphmill.v1 as tf
from gpu_sessions import assert_same_on_both, counting, fed, quarters
from graphmill import _core


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((70_001,), 0),
        ((3, 20_000), 1),
        ((700, 37), 1),
        ((5000, 3), 0),
        ((900, 70), 0),
        ((5, 700, 33), 1),
        ((300, 2, 3), 1),
    ],
)
def test_reductions(shape, axis):
    feeds = {}
    x = fed(feeds, quarters(*shape))
    doubled = 2 * x  # Stored by the kernel that reduces it.
    reductions = [reduce(doubled, axis) for reduce in (tf.reduce_sum, tf.reduce_max, tf.reduce_min)]
    assert_same_on_both([doubled, reductions, tf.argmax(x, axis), tf.argmin(x, axis), tf.reduce_sum(doubled)], feeds)


def test_a_long_sum_stays_accurate():
    feeds = {}
    total = tf.reduce_sum(tf.fill([3_000_000], fed(feeds, np.float32(0.1))))
    with tf.Session() as session:
        assert session.run(total, feeds) == pytest.approx(300_000, rel=2e-5)


@pytest.mark.parametrize("shape", [(3, 512, 2), (2, 513, 3), (1, 70_000, 1)])
def test_scans(shape):
    feeds = {}
    x = fed(feeds, quarters(*shape))
    signs = fed(feeds, np.where(quarters(*shape, seed=1) < 0, -1, 1))
    ways = [{"exclusive": exclusive, "reverse": reverse} for exclusive in (False, True) for reverse in (False, True)]
    assert_same_on_both([[tf.cumsum(x, 1, **way), tf.cumprod(signs, 1, **way)] for way in ways], feeds)


@pytest.mark.parametrize(("extent", "kept"), [(256, 256), (257, 257), (1100, 1100), (1100, 300), (1500, 3)])
def test_sorts_are_stable(extent, kept):
    feeds = {}
    x = quarters(2, extent)
    x[0, ::97], x[1, ::5] = np.nan, -0.0
    assert_same_on_both(tf.nn.top_k(fed(feeds, x), kept), feeds)


@pytest.mark.parametrize("scatter", [tf.scatter_add, tf.scatter_update, tf.scatter_max, tf.scatter_sub])
def test_a_scatter_applies_repeated_indices_in_order(scatter):
    feeds, random = {}, np.random.RandomState(0)
    table = tf.Variable(random.randn(40, 5).astype("float32"))
    indices = fed(feeds, random.randint(0, 30, 700))
    assert_same_on_both(scatter(table, indices, fed(feeds, random.randn(700, 5).astype("float32"))), feeds, steps=3)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "int32"])
def test_products_of_views(dtype):
    feeds = {}
    a, b = (fed(feeds, 4 * quarters(2, 3, 6, 6, dtype=dtype, seed=seed)) for seed in range(2))
    views = [a, tf.transpose(a, [0, 1, 3, 2]), tf.transpose(a, [1, 0, 2, 3])[:2, :1], a[::-1], a[..., ::-1], a[:, :1]]
    products = [tf.matmul(view, b) for view in views] + [tf.matmul(b, view) for view in views]
    thin = [
        tf.matmul(a[0, 0, :1], b[0, 0]),
        tf.matmul(a[0, 0, :, :1], b[0, 0, :1]),
        tf.matmul(a[0, 0], b[0, 0, :, 2:3]),
    ]
    assert_same_on_both(products + thin, feeds)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("convolve", "images", "filter"),
    [
        (lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"), (2, 6, 7, 5), (3, 3, 5, 6)),
        (lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"), (2, 8, 7, 5), (3, 4, 5, 6)),
        (lambda x, w: tf.nn.conv2d(x, w, 3, "VALID"), (2, 9, 10, 5), (2, 2, 5, 6)),
        (lambda x, w: tf.nn.conv2d(x, w, 1, [[0, 0], [4, 0], [0, 3], [0, 0]]), (1, 4, 4, 9), (2, 2, 9, 6)),
        (lambda x, w: tf.nn.conv2d(x, w, 1, "SAME", dilations=2), (1, 7, 7, 3), (2, 3, 3, 5)),
        (lambda x, w: tf.nn.conv1d(x, w, 2, "SAME"), (2, 10, 3), (3, 3, 5)),
        (lambda x, w: tf.nn.conv3d(x, w, [1, 1, 2, 1, 1], "SAME"), (1, 4, 4, 3, 2), (3, 3, 2, 2, 5)),
        (lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"), (12, 30, 30, 2), (3, 3, 2, 2)),
    ],
)
def test_convolutions(convolve, images, filter, dtype):
    feeds = {}
    x, w = fed(feeds, quarters(*images, dtype=dtype)), fed(feeds, quarters(*filter, dtype=dtype, seed=1))
    y = convolve(x, w)
    dy = fed(feeds, quarters(*y.shape, dtype=dtype, seed=2))
    assert_same_on_both([y, tf.gradients(y, [x, w], dy)], feeds, steps=3)


@pytest.mark.parametrize("pool", [tf.nn.max_pool, tf.nn.avg_pool])
@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, 2, "VALID"), (3, 1, "SAME"), (3, 2, "SAME"), (4, 4, "SAME")]
)
def test_pooling_with_ties(pool, size, stride, padding):
    feeds = {}
    x = fed(feeds, quarters(2, 8, 9, 3))
    y = pool(x, size, stride, padding)
    assert_same_on_both([y, tf.gradients(y, x, fed(feeds, quarters(*y.shape, seed=1)))], feeds, tolerance=1e-6)


@pytest.mark.parametrize("stride", [1, 2])
def test_cudnn_takes_an_ordinary_convolution(stride):
    feeds = {}
    x, w = fed(feeds, quarters(2, 8, 8, 16)), fed(feeds, quarters(3, 3, 16, 16, seed=1))
    y = tf.nn.conv2d(x, w, stride, "SAME")
    with counting() as growth:
        assert_same_on_both([y, tf.gradients(y, [x, w])], feeds)
    assert growth["cudnn_refusals"] == 0


def test_windows_over_images_that_start_anywhere():
    feeds = {}
    x = fed(feeds, quarters(3, 5, 5, 3))[1:]
    y = [tf.nn.conv2d(x, fed(feeds, quarters(3, 3, 3, 8)), 1, "SAME"), tf.nn.avg_pool(x, 2, 1, "VALID")]
    with tf.Session() as session:
        session.run(y, feeds)
        assert "cast" in session._describe(y, feeds)  # An aligned copy.
    assert_same_on_both(y, feeds)


def test_a_maximum_passes_over_nan():
    feeds = {}
    x = fed(
        feeds, np.float32([1, np.nan, np.nan, 2, np.nan, np.nan, -np.inf, -np.inf, np.nan, -np.inf]).reshape(1, -1, 1)
    )
    y = tf.nn.max_pool1d(x, 2, 2, "VALID")
    assert_same_on_both([y, tf.gradients(y, x)], feeds)


def test_offsets_beyond_32_bit_arithmetic():
    # A kernel changes to 64 bits at 2 ** 30 elements, which is as far as the simulator's memory goes.
    rows = 2**11 + 1 if _core.list_gpus()[0].memory_bytes > 2**32 else 2**10 + 1
    feeds, values = {}, np.zeros([rows, 2**20], "uint8")
    values[:, -3:] = np.arange(rows * 3).reshape(rows, 3) % 251
    x = fed(feeds, values)
    ends = tf.to_int32(x[:, -3:])
    picked = tf.gather(tf.reshape(x, [-1]), fed(feeds, np.int64([values.size - 1, 2**20 - 1] * 5)))
    assert_same_on_both([ends, tf.reduce_sum(ends, 0), picked], feeds)


def test_random_ops_give_the_stream_of_the_cpu():
    draws = [tf.random_uniform([count], seed=count) for count in (0, 1, 7, 1030)]
    integers = tf.random_uniform([33], 0, 1000, tf.int64, seed=2)
    assert_same_on_both([draws, integers, tf.nn.dropout(tf.ones([50]), rate=0.5, seed=3)], {}, steps=5)


def test_products_and_sums_round_twice():
    feeds, random = {}, np.random.RandomState(0)
    a, b, c = (fed(feeds, random.randn(500).astype("float32")) for _ in range(3))
    assert_same_on_both([a * b + c, a / b, tf.sqrt(tf.abs(a))], feeds)


@pytest.mark.parametrize("source", ["float16", "float32", "float64"])
def test_casts_of_numbers_out_of_range(source):
    feeds = {}
    with np.errstate(over="ignore"):
        x = fed(feeds, np.array([np.nan, np.inf, -np.inf, -1.5, 300.7, 7e4, 3e9, -3e9, 1e19, 1e30, -0.0], source))
    targets = ["bool", "uint8", "int16", "int32", "uint32", "int64", "uint64", "float16"]
    assert_same_on_both([tf.cast(x, target) for target in targets], feeds)


def test_special_values():
    feeds = {}
    values = np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, -2, 0.5, 100, -100])
    x, y = fed(feeds, values[:, None]), fed(feeds, values)
    unary = [tf.sign, tf.sqrt, tf.rsqrt, tf.exp, tf.log, tf.log1p, tf.tanh, tf.sigmoid, tf.lgamma, tf.digamma, tf.round]
    binary = [tf.maximum, tf.minimum, tf.pow, tf.floormod, tf.floordiv, tf.atan2]
    reductions = [tf.reduce_max(x), tf.reduce_min(x[1:]), tf.argmax(x), tf.argmin(x[:1])]
    assert_same_on_both([[f(y) for f in unary], [f(x, y) for f in binary], reductions], feeds, tolerance=1e-6)
