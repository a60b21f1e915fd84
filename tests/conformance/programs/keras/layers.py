"""Every Keras layer under given weights: names, shapes, values, masks, and the same again from its config."""

import json

import numpy as np
import tensorflow as tf

import probe

keras = tf.keras
L = keras.layers
FIRST = {"data_format": "channels_first"}
VECTOR, SEQUENCE, IMAGE, VOLUME = (3,), (4, 3), (4, 5, 2), (3, 3, 2, 2)
ALL_STATES = {"return_sequences": True, "return_state": True}

CASES = [
    (lambda: L.Dense(2, "softmax"), SEQUENCE),
    (
        lambda: L.Dense(2, use_bias=False, kernel_regularizer="l2", activity_regularizer=keras.regularizers.l1(0.1)),
        VECTOR,
    ),
    (lambda: L.ActivityRegularization(0.1, 0.2), VECTOR),
    *[
        (lambda name=name: L.Activation(name), VECTOR)
        for name in [
            "elu",
            "exponential",
            "hard_sigmoid",
            "linear",
            "relu",
            "selu",
            "sigmoid",
            "softplus",
            "softsign",
            "tanh",
        ]
    ],
    (lambda: L.LeakyReLU(0.2), VECTOR),
    (lambda: L.ELU(0.5), VECTOR),
    (lambda: L.ThresholdedReLU(0.3), VECTOR),
    (lambda: L.ReLU(0.8, 0.1, 0.2), SEQUENCE),
    (lambda: L.Softmax(1), SEQUENCE),
    (lambda: L.PReLU(shared_axes=[1]), SEQUENCE),
    (lambda: L.Lambda(lambda x, by: x[:, :2] * by, arguments={"by": 3}), VECTOR),
    (lambda: L.Flatten(), IMAGE),
    (lambda: L.Flatten(**FIRST), IMAGE),
    (lambda: L.Reshape((6, 2)), SEQUENCE),
    (lambda: L.Permute((2, 1)), SEQUENCE),
    (lambda: L.RepeatVector(2), VECTOR),
    (lambda: L.ZeroPadding1D((1, 2)), SEQUENCE),
    (lambda: L.ZeroPadding2D(((1, 0), (0, 1)), **FIRST), IMAGE),
    (lambda: L.ZeroPadding3D((1, 0, 0)), VOLUME),
    (lambda: L.Cropping1D(), SEQUENCE),
    (lambda: L.Cropping2D((1, 2)), IMAGE),
    (lambda: L.Cropping3D(((1, 0), (0, 1), (0, 0))), VOLUME),
    (lambda: L.UpSampling1D(), SEQUENCE),
    (lambda: L.UpSampling2D((2, 1)), IMAGE),
    (lambda: L.UpSampling3D((1, 2, 1)), VOLUME),
    (lambda: L.Conv1D(2, 2, padding="causal", dilation_rate=2), SEQUENCE),
    (lambda: L.Conv2D(2, 3, 2, "same", activation="relu"), IMAGE),
    (lambda: L.Conv3D(2, 2), VOLUME),
    (lambda: L.SeparableConv1D(2, 2, depth_multiplier=2), SEQUENCE),
    (lambda: L.SeparableConv2D(3, 3), IMAGE),
    (lambda: L.DepthwiseConv2D(3, depth_multiplier=2), IMAGE),
    (lambda: L.Conv2DTranspose(1, 3, 2, "same"), IMAGE),
    (lambda: L.Conv2DTranspose(1, 3, 2, "same", output_padding=(0, 1)), IMAGE),
    (lambda: L.Conv2DTranspose(1, 2, dilation_rate=2), IMAGE),
    (lambda: L.Conv3DTranspose(1, 2), VOLUME),
    (lambda: L.LocallyConnected1D(2, 2), SEQUENCE),
    (lambda: L.LocallyConnected2D(2, 3, (1, 2)), IMAGE),
    (lambda: L.MaxPool1D(), SEQUENCE),
    (lambda: L.MaxPool2D(3, 2, "same"), IMAGE),
    (lambda: L.MaxPool3D(), VOLUME),
    (lambda: L.AvgPool1D(3, 1), SEQUENCE),
    (lambda: L.AvgPool2D(), IMAGE),
    (lambda: L.AvgPool3D(), VOLUME),
    (lambda: L.GlobalMaxPool1D(), SEQUENCE),
    (lambda: L.GlobalMaxPool2D(**FIRST), IMAGE),
    (lambda: L.GlobalMaxPool3D(), VOLUME),
    (lambda: L.GlobalAvgPool1D(), SEQUENCE),
    (lambda: L.GlobalAvgPool2D(), IMAGE),
    (lambda: L.GlobalAvgPool3D(), VOLUME),
    (lambda: L.BatchNormalization(), IMAGE),
    (lambda: L.BatchNormalization(1, scale=False), SEQUENCE),
    (lambda: L.LayerNormalization(), SEQUENCE),
    *[(make, VECTOR, VECTOR) for make in (L.Add, L.Subtract, L.Multiply, L.Average, L.Maximum, L.Minimum)],
    (L.Multiply, SEQUENCE, VECTOR),
    (lambda: L.Concatenate(1), SEQUENCE, (2, 3)),
    (lambda: L.Dot(-1, normalize=True), VECTOR, VECTOR),
    (lambda: L.Dot((2, 1)), SEQUENCE, (3, 2)),
    (lambda: L.Dot(1), SEQUENCE, (4,)),
    (lambda: L.SimpleRNN(2, go_backwards=True, **ALL_STATES), SEQUENCE),
    (lambda: L.GRU(2, **ALL_STATES), SEQUENCE, (2,)),
    (lambda: L.GRU(2, reset_after=True, unroll=True, recurrent_dropout=0.5), SEQUENCE),
    (lambda: L.LSTM(2, dropout=0.5, **ALL_STATES), SEQUENCE),
    (lambda: L.RNN([L.LSTMCell(2), L.GRUCell(3), L.SimpleRNNCell(2)]), SEQUENCE),
    (lambda: L.ConvLSTM2D(2, 2, return_sequences=True), VOLUME),
    (lambda: L.Bidirectional(L.LSTM(2, **ALL_STATES)), SEQUENCE),
    (lambda: L.Bidirectional(L.GRU(2), "ave"), SEQUENCE, (2,), (2,)),
    (lambda: L.TimeDistributed(L.Conv1D(2, 2)), IMAGE),
]
WITHOUT_CONFIG = [
    (lambda: L.UpSampling2D((1, 2), interpolation="bilinear"), IMAGE),
    (lambda: L.Attention(use_scale=True, causal=True), SEQUENCE, SEQUENCE),
    (lambda: L.AdditiveAttention(), SEQUENCE, (2, 3), (2, 3)),
]
rng = np.random.RandomState(0)
feeds, fetches, values = {}, {}, []


def give_weights(layer, arrays=None):
    arrays = arrays or [rng.uniform(-0.5 * ("variance" not in w.name), 1, w.shape.as_list()) for w in layer.weights]
    values.extend(zip(layer.weights, arrays))
    return arrays


def new_input(array):
    tensor = keras.Input(array.shape[1:])
    feeds[tensor] = array
    return tensor


for case in CASES + WITHOUT_CONFIG:
    layer = case[0]()
    inputs = [new_input(rng.randn(2, *shape)) for shape in case[1:]]
    inputs = inputs if len(inputs) > 1 else inputs[0]
    outputs = layer(inputs)
    probe.value(
        layer.name + " described", str([layer.output_shape, [(w.name, w.shape.as_list()) for w in layer.weights]])
    )
    fetches[layer.name] = [outputs, [tf.add_n(layer.losses)] if layer.losses else []]
    arrays = give_weights(layer)
    if case in CASES:
        config = layer.get_config()
        config = config if isinstance(layer, L.Lambda) else json.loads(json.dumps(config, default=float))
        twin = L.deserialize({"class_name": type(layer).__name__, "config": config})
        fetches[layer.name + " from its config"] = twin(inputs)
        give_weights(twin, arrays)

words = new_input(np.array([[1, 2, 0, 0], [0, 3, 0, 1]]))
table = L.Embedding(4, 3, mask_zero=True)
vectors = table(words)
give_weights(table)
padded = L.Masking(1.0)(new_input(np.where(rng.rand(2, 4, 1) < 0.4, 1, rng.randn(2, 4, 3))))
for layer, inputs in [
    (L.LSTM(2, return_sequences=True), vectors),
    (L.GRU(2, go_backwards=True), padded),
    (L.Bidirectional(L.SimpleRNN(2, return_sequences=True)), vectors),
    (L.TimeDistributed(L.Dense(2)), vectors),
    (L.GlobalAvgPool1D(), vectors),
    (L.Add(), [vectors, padded]),
    (L.Concatenate(), [vectors, padded]),
    (L.Concatenate(1), [vectors, padded]),
]:
    output = layer(inputs)
    give_weights(layer)
    mask = getattr(output, "_keras_mask", None)
    fetches["masked " + layer.name] = [output] + ([] if mask is None else [mask])

keras.backend.batch_set_value(values)
session = keras.backend.get_session()
for name, value in sorted(session.run(fetches, feeds).items()):
    probe.value(name, value)

ones = tf.ones([400, 10, 10, 2])
for layer in [
    L.Dropout(0.3),
    L.SpatialDropout2D(0.3),
    L.GaussianNoise(0.5),
    L.GaussianDropout(0.3),
    L.AlphaDropout(0.3),
]:
    output = layer(ones)
    noisy, plain = (session.run(output, {keras.backend.learning_phase(): phase}) for phase in (1, 0))
    probe.value(
        layer.name + " noise", np.array([noisy.mean(), noisy.std(), noisy.std((1, 2)).mean(), plain.std()]), atol=0.15
    )
for layer, shape in [(L.SpatialDropout1D(0.5), [50, 4, 2]), (L.SpatialDropout3D(0.5), [50, 2, 2, 2, 2])]:
    noisy = session.run(layer(tf.ones(shape), training=True)).reshape(50, -1, 2)
    probe.value(layer.name + " drops channels", [np.unique(noisy), noisy.std(1).max()])

probe.value("initial LSTM bias", keras.Sequential([L.LSTM(1, input_shape=(2, 2))]).get_weights()[2])
probe.value("shape without a call", L.Conv2D(3, 2).compute_output_shape((None, 5, 5, 1)).as_list())
probe.value("shape by trying", L.GRU(3, return_sequences=True).compute_output_shape((None, 5, 2)).as_list())
probe.raises("a vector for an LSTM", lambda: L.LSTM(2)(keras.Input((3,))))
probe.value("a size left open", session.run(L.Reshape((-1, 2))(tf.ones([1, 4]))))
probe.raises("an unknown keyword", lambda: L.Dense(2, colour="red"))
probe.raises("an unknown activation", lambda: L.Dense(2, "reul"))
probe.raises("a stateful layer without a batch size", lambda: L.GRU(2, stateful=True)(keras.Input((3, 2))))
