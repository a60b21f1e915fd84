"""The functions of keras.backend."""

import numpy as np
import tensorflow as tf

import probe

K = tf.keras.backend
rng = np.random.RandomState(0)


def draw(*shape):
    return K.constant(rng.randn(*shape))


matrix, steps, images, volumes = draw(2, 3), draw(2, 4, 3), draw(1, 4, 4, 2), draw(1, 2, 2, 2, 1)
shares, one_hot = K.softmax(draw(2, 3)) + 0, K.one_hot([0, 2], 3)
LAST = "channels_last"
calls = [
    (name, matrix)
    for name in [
        "abs",
        "argmax",
        "argmin",
        "cos",
        "cumprod",
        "cumsum",
        "elu",
        "exp",
        "flatten",
        "hard_sigmoid",
        "l2_normalize",
        "max",
        "mean",
        "min",
        "ones_like",
        "prod",
        "relu",
        "round",
        "shape",
        "sigmoid",
        "sign",
        "sin",
        "softmax",
        "softplus",
        "softsign",
        "sqrt",
        "square",
        "std",
        "stop_gradient",
        "sum",
        "tanh",
        "to_dense",
        "transpose",
        "var",
        "zeros_like",
        "expand_dims",
        "all",
        "any",
    ]
]
calls += [
    (name, matrix, 0.1)
    for name in ["equal", "not_equal", "greater", "greater_equal", "less", "less_equal", "maximum", "minimum"]
]
calls += [
    ("log", shares),
    ("pow", matrix, 2),
    ("clip", matrix, 0, 0.5),
    ("cast", matrix, "int32"),
    ("mean", steps, [0, 2], True),
    ("arange", 1, 7, 2),
    ("eye", 2),
    ("ones", (2,)),
    ("zeros", (2,)),
    ("dot", steps, draw(5, 3, 2)),
    ("dot", matrix, draw(3, 1)),
    ("batch_dot", steps, draw(2, 3, 2)),
    ("batch_dot", matrix, matrix, 1),
    ("batch_dot", matrix, steps, (1, 2)),
    ("batch_flatten", steps),
    ("concatenate", [matrix, matrix], 0),
    ("stack", [matrix, matrix], 1),
    ("gather", matrix, [1]),
    ("permute_dimensions", steps, (2, 0, 1)),
    ("repeat", matrix, 2),
    ("repeat_elements", matrix, 2, 1),
    ("reshape", matrix, (3, 2)),
    ("reverse", matrix, 1),
    ("squeeze", images, 0),
    ("tile", matrix, [1, 2]),
    ("resize_images", images, 1, 2, LAST),
    ("resize_volumes", volumes, 1, 2, 1, LAST),
    ("temporal_padding", steps),
    ("spatial_2d_padding", images),
    ("spatial_3d_padding", volumes),
    ("bias_add", steps, draw(4), "channels_first"),
    ("conv1d", steps, draw(2, 3, 1), 1, "causal"),
    ("conv2d", images, draw(2, 2, 2, 1), (2, 2)),
    ("conv3d", volumes, draw(1, 2, 1, 1, 2)),
    ("conv2d_transpose", images, draw(2, 2, 1, 2), (1, 5, 5, 1)),
    ("separable_conv2d", images, draw(2, 2, 2, 1), draw(1, 1, 2, 1)),
    ("pool2d", images, (2, 2), (2, 2), "valid", None, "avg"),
    ("pool3d", volumes, (2, 1, 2)),
    ("local_conv1d", steps, draw(3, 6, 2), (2,), (1,)),
    ("local_conv2d", images, draw(4, 8, 1), (2, 2), (2, 2), (2, 2)),
    ("batch_normalization", matrix, draw(3), K.exp(draw(3)), draw(3), draw(3)),
    ("normalize_batch_in_training", steps, draw(4), draw(4), [0, 2]),
    ("binary_crossentropy", one_hot, shares),
    ("categorical_crossentropy", one_hot, shares),
    ("sparse_categorical_crossentropy", K.constant([0, 2]), shares),
    ("in_top_k", shares, [0, 1], 2),
    ("switch", matrix[:, 0] > 1, matrix, -matrix),
    ("switch", K.constant(1), lambda: matrix, -matrix),
    ("in_train_phase", matrix, -matrix),
    ("in_test_phase", matrix, -matrix),
    ("gradients", K.sum(matrix**2), [matrix]),
    ("map_fn", K.sum, matrix),
    ("foldl", tf.subtract, matrix),
    ("foldr", tf.subtract, matrix),
    ("dropout", matrix, 0.5, None, 3),
    ("random_normal", (2,), 1, 2, None, 3),
    ("random_uniform", (2,), 1, 2, None, 3),
    ("truncated_normal", (2,), 1, 2, None, 3),
    ("random_binomial", (9,), 0.3, None, 3),
    ("random_normal_variable", (2,), 1, 2, None, None, 3),
    ("random_uniform_variable", (2,), 1, 2, None, None, 3),
    ("update", K.variable(1), 3),
    ("update_add", K.variable(1), 3),
    ("update_sub", K.variable(1), 3),
    ("rnn", lambda x, states: (x + states[0], [x]), steps, [matrix], True, draw(2, 4) > -1),
    ("ctc_batch_cost", K.constant([[0, 1], [1, 0]]), K.softmax(steps), K.constant([[4], [3]]), K.constant([[2], [1]])),
    ("ctc_decode", K.softmax(steps), [4, 3]),
]
tensors = [getattr(K, name)(*args) for name, *args in calls]
for (name, *_), result in zip(calls, K.get_session().run(tensors)):
    probe.value(name, result)

x, total = K.placeholder((None, 2)), K.variable(1.0)
add = K.function([x, K.learning_phase()], [K.in_train_phase(x, -x)], [(total, total + K.sum(x))])
probe.value("function", [add([np.ones((1, 2)), 1]), add([np.ones((1, 2)), 0]), K.eval(total)])
K.set_value(total, 9)
probe.value(
    "described", [K.get_value(total), K.int_shape(x), K.ndim(x), K.dtype(x), int(K.count_params(steps)), K.is_sparse(x)]
)
probe.value("settings", [K.floatx(), K.epsilon(), K.image_data_format(), K.backend(), K.get_uid("a"), K.get_uid("a")])
with K.learning_phase_scope(1):
    probe.value("fixed phase", [K.learning_phase(), K.eval(K.in_train_phase(matrix, -matrix))])
K.set_floatx("float64")
K.set_image_data_format("channels_first")
probe.value(
    "other settings",
    [K.cast_to_floatx([1]), tf.keras.layers.Flatten()(tf.keras.Input((2, 2))).dtype.name, K.image_data_format()],
)
