"""Small models in the style of the well-known examples. Each takes the Keras to use, and returns what it found."""

import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(0)
IMAGES, FLAT, STEPS = rng.rand(8, 6, 6, 1), rng.rand(8, 5), rng.rand(8, 4, 3)
CLASSES = np.eye(3)[np.arange(8) % 3]
BITS = np.arange(8) % 2
QUIET = {"verbose": 0, "shuffle": False}


def given(model):
    source = np.random.RandomState(1)
    model.set_weights([source.rand(*w.shape) - 0.4 * (w.ndim > 1) for w in model.get_weights()])
    return model


def numbers(history):
    return {name: np.array(values) for name, values in history.history.items()}


def summary(model):
    lines = []
    model.summary(print_fn=lines.append)
    return "\n".join(lines)


def cosine(keras, L, K):
    found = []
    for name in ("cosine_proximity", keras.losses.cosine):
        model = given(keras.Sequential([L.Dense(3, input_shape=(5,))]))
        model.compile("sgd", name, [name])
        found.append(numbers(model.fit(FLAT, CLASSES, epochs=2, **QUIET)))
    return found


def autoencoder(keras, L, K):
    x = L.Input((5,))
    mean, spread = L.Dense(2, name="mean")(x), L.Dense(2, name="spread")(x)
    z = L.Lambda(lambda pair: pair[0] + K.exp(0.5 * pair[1]) * 0.3, output_shape=(2,))([mean, spread])
    encoder = keras.Model(x, [mean, spread, z], name="encoder")
    code = L.Input((2,))
    decoder = keras.Model(code, L.Dense(5, activation="sigmoid")(code), name="decoder")
    y = decoder(encoder(x)[2])
    model = given(keras.Model(x, y))
    table = summary(encoder), summary(model)
    divergence = -0.5 * K.sum(1 + spread - K.square(mean) - K.exp(spread), axis=-1)
    model.add_loss(K.mean(5 * keras.losses.binary_crossentropy(x, y) + divergence))
    model.compile("rmsprop")
    return table, numbers(model.fit(FLAT, epochs=2, batch_size=4, validation_data=(FLAT, None), **QUIET))


def adversaries(keras, L, K):
    critic = keras.Sequential([L.Dense(3, input_dim=5), L.LeakyReLU(0.2), L.Dense(1, activation="sigmoid")])
    critic.compile(keras.optimizers.SGD(0.1), "binary_crossentropy", ["accuracy"])
    artist = keras.Sequential([L.Dense(5, input_dim=3), L.BatchNormalization(momentum=0.8), L.Activation("tanh")])
    z = L.Input((3,))
    critic.trainable = False
    both = given(keras.Model(z, critic(artist(z))))
    both.compile(keras.optimizers.SGD(0.1), "binary_crossentropy")
    found = []
    for _ in range(2):
        found.append(critic.train_on_batch(FLAT, np.ones((8, 1))))
        found.append(critic.train_on_batch(artist.predict(CLASSES), [0] * 8))
        found.append(both.train_on_batch(CLASSES, np.ones(8)))
    return found, summary(both), both.get_weights()


def translator(keras, L, K):
    source, target = L.Input((None, 3)), L.Input((None, 3))
    _, *state = L.LSTM(2, return_state=True)(source)
    decoder, head = L.LSTM(2, return_sequences=True, return_state=True), L.Dense(3, activation="softmax")
    model = given(keras.Model([source, target], head(decoder(target, initial_state=state)[0])))
    model.compile("rmsprop", "categorical_crossentropy")
    history = model.fit([STEPS, STEPS], np.eye(3)[STEPS.argmax(-1)], validation_split=0.25, **QUIET)
    before = [L.Input((2,)), L.Input((2,))]
    output, *after = decoder(target, initial_state=before)
    step = keras.Model([target] + before, [head(output)] + after)
    found = step.predict([STEPS[:1, :1]] + keras.Model(source, state).predict(STEPS[:1]))
    return numbers(history), found, summary(model), summary(step)


def stateful(keras, L, K):
    model = given(keras.Sequential([L.GRU(2, stateful=True, batch_input_shape=(2, 4, 3)), L.Dense(1)]))
    model.compile("sgd", "mse")
    history = model.fit(STEPS, BITS, batch_size=2, **QUIET)
    carried = model.predict(STEPS, batch_size=2)
    model.reset_states()
    return numbers(history), carried, model.predict(STEPS, batch_size=2), K.eval(model.layers[0].states[0])


def twins(keras, L, K):
    def contrast(truth, distance):
        return K.mean(truth * K.square(distance) + (1 - truth) * K.square(K.maximum(1 - distance, 0)))

    def right(truth, distance):
        return K.mean(K.equal(truth, K.cast(distance < 0.5, truth.dtype)))

    base = keras.Sequential([L.Dense(3, activation="relu", input_shape=(5,), kernel_regularizer="l2")])
    pair = [L.Input((5,)), L.Input((5,))]
    apart = L.Lambda(lambda v: K.sqrt(K.sum(K.square(v[0] - v[1]), 1, True) + 1e-3), lambda s: (s[0][0], 1))
    model = given(keras.Model(pair, apart([base(each) for each in pair])))
    model.compile("adadelta", contrast, [right])
    return numbers(model.fit([FLAT, FLAT[::-1]], BITS, epochs=2, batch_size=5, **QUIET)), summary(model)


def transcriber(keras, L, K):
    x, labels = L.Input((4, 3), name="x"), L.Input((2,), name="labels")
    lengths = [L.Input((1,), dtype="int64", name=name) for name in ("steps", "letters")]
    scores = L.Dense(3, activation="softmax")(x)
    cost = L.Lambda(lambda args: K.ctc_batch_cost(*args), output_shape=(1,), name="ctc")([labels, scores] + lengths)
    model = given(keras.Model([x, labels] + lengths, cost))
    model.compile(keras.optimizers.SGD(0.1, clipnorm=5), {"ctc": lambda truth, loss: loss})
    data = {"x": STEPS, "labels": np.eye(2)[BITS], "steps": np.full((8, 1), 4), "letters": np.full(8, 2)}
    history = model.fit_generator(((data, {"ctc": np.zeros(8)}) for _ in range(40)), 2, verbose=0)
    best = K.ctc_decode(K.function([x], [scores])([STEPS])[0], np.full(8, 4))[0][0]
    return numbers(history), K.get_value(best), [model.test_on_batch(data, np.zeros(s)) for s in (8, (8, 7), (8, 2, 3))]


def dummy_targets(keras, L, K):
    x = L.Input((4, 3))
    found = []
    for y in (L.Dense(2)(x), L.Lambda(lambda v: K.sum(v, (1, 2)))(L.Dense(2)(x))):
        model = given(keras.Model(x, y))
        model.compile("sgd", lambda truth, output: K.square(output) + K.sum(K.flatten(truth)))
        found += [model.train_on_batch(STEPS, np.ones(shape)) for shape in (8, (8, 5), (8, 4, 2), (8, 1, 1, 2))]
    model.compile("sgd", lambda truth, output: K.mean(K.flatten(K.square(output - truth))))
    return found, model.test_on_batch(STEPS, 9 * FLAT[:, 0])


def convnet(keras, L):
    layers = [L.Conv2D(2, (3, 3), activation="relu", input_shape=(6, 6, 1)), L.BatchNormalization(), L.MaxPooling2D()]
    return given(keras.Sequential(layers + [L.Flatten(), L.Dense(3, activation="softmax")]))


def fine_tuning(keras, L, K):
    base = convnet(keras, L)
    model = given(keras.Model(base.input, L.Dense(1, activation="sigmoid")(base.layers[-2].output)))
    found = []
    for frozen in (3, 0):
        for position, layer in enumerate(base.layers):
            layer.trainable = position >= frozen
        model.compile(keras.optimizers.SGD(lr=0.1, momentum=0.9), "binary_crossentropy", ["acc"])
        flow = keras.preprocessing.image.ImageDataGenerator(rescale=0.5).flow(IMAGES, BITS, 3, shuffle=False)
        history = model.fit_generator(flow, len(flow), 2, validation_data=(IMAGES, BITS), **QUIET)
        found += [numbers(history), model.get_weights()[2:6], summary(model), model.evaluate_generator(flow, 3)]
    return found


def heat_map(keras, L, K):
    model = convnet(keras, L)
    features = model.get_layer(index=0).output
    slopes = K.mean(K.gradients(model.output[:, 1], features)[0], axis=(0, 1, 2))
    loss = K.categorical_crossentropy(K.one_hot([2], 3), model.output)
    run = K.function([model.input, K.learning_phase()], [slopes, features[0], K.gradients(loss, model.input)[0]])
    return run([IMAGES[:1], 0]), run([IMAGES[:1], 1])


def raw_tensors(keras, L, K):
    x = tf.placeholder(tf.float32, (None, 5))
    dense, norm = L.Dense(3, kernel_initializer="ones"), L.BatchNormalization()
    y = L.Dropout(0.0)(norm(dense(x)))
    loss = tf.reduce_mean(keras.losses.categorical_crossentropy(K.constant(CLASSES), K.softmax(y)))
    step = tf.train.GradientDescentOptimizer(0.5).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(2):
            session.run([step, norm.updates], {x: FLAT, K.learning_phase(): 1})
        return loss.eval({x: FLAT}), dense.get_weights(), [v.name for v in norm.weights]


def callbacks(keras, L, K):
    class Watch(keras.callbacks.Callback):
        def on_batch_end(self, batch, logs):
            seen.append([sorted(logs), float(logs["loss"]), int(logs["size"])])

    seen, C = [], keras.callbacks
    model = convnet(keras, L)
    model.compile(keras.optimizers.SGD(0.1), "categorical_crossentropy", ["accuracy"])
    every = [Watch(), C.LearningRateScheduler(lambda epoch: 0.1 / (epoch + 1)), C.EarlyStopping("loss", 9, 1)]
    history = model.fit(IMAGES, CLASSES, 3, 5, callbacks=every, validation_split=0.25, **QUIET)
    return seen, numbers(history), history.epoch, history.params


def shared_work(keras, L, K):
    """Penalties on activity, attention, several outputs, weights for steps, and a gradient penalty."""

    def penalty(truth, output):
        return K.square(1 - K.sqrt(K.sum(K.square(K.gradients(output, x)[0]), axis=[1, 2])))

    x = L.Input((4, 3), name="x")
    inner = L.Dense(2, activity_regularizer=keras.regularizers.l1(0.01))
    steps = L.Bidirectional(L.SimpleRNN(2, return_sequences=True))(L.TimeDistributed(inner)(x))
    focus = L.Permute((2, 1))(L.RepeatVector(4)(L.Activation("softmax")(L.Flatten()(L.Dense(1)(steps)))))
    label = L.Dense(1, activation="sigmoid", name="label")(L.GlobalMaxPooling1D()(L.multiply([steps, focus])))
    tags = L.Dense(3, activation="softmax", name="tags")(steps)
    critic = L.Dense(1, name="critic")(L.Flatten()(L.Conv1D(2, 2, activation="tanh", activity_regularizer="l2")(x)))
    model = given(keras.Model(x, [label, tags, critic]))
    losses = {"label": "binary_crossentropy", "tags": "sparse_categorical_crossentropy", "critic": penalty}
    modes = [None, "temporal", None]
    model.compile("sgd", losses, {"label": "acc"}, loss_weights=[1, 0.5, 2], sample_weight_mode=modes)
    targets, weights = [BITS, STEPS.argmax(-1)[..., None], BITS], [FLAT[:, 0], STEPS[..., 0], np.ones(8)]
    results = model.test_on_batch(STEPS, targets, weights)
    return model.metrics_names, results, [layer.name for layer in model.layers], summary(model)


def mistakes(keras, L, K):
    def raised(action):
        try:
            action()
        except Exception as error:
            return type(error).__name__
        return None

    model = convnet(keras, L)
    early = raised(lambda: model.fit(IMAGES, CLASSES))
    model.compile("sgd", "categorical_crossentropy")
    actions = [
            lambda: model.fit(IMAGES, BITS),
            lambda: model.fit(IMAGES[:3], CLASSES),
            lambda: model.predict(FLAT),
            lambda: model.compile("adom", "mse"),
            lambda: L.LSTM(2)(L.Input((3,))),
            lambda: L.add([L.Input((3,)), L.Input((4,))]),
            lambda: L.Dense(2, colour=1),
    ]
    return [early, *map(raised, actions)]


EXAMPLES = [cosine, autoencoder, adversaries, translator, stateful, twins, transcriber, dummy_targets]
EXAMPLES += [fine_tuning, heat_map, raw_tensors, callbacks, shared_work, mistakes]


def report(keras):
    for example in EXAMPLES:
        keras.backend.clear_session()
        probe.value(example.__name__, example(keras, keras.layers, keras.backend), rtol=1e-3)
