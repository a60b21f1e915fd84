"""Keras models are built, trained, evaluated and saved."""

import contextlib
import io
import os
import re
import tempfile

import numpy as np
import tensorflow as tf

import probe

keras = tf.keras
L, K, C = keras.layers, keras.backend, keras.callbacks
rng = np.random.RandomState(0)
x = rng.randn(12, 4).astype(np.float32)
classes = np.arange(12) % 3
y = keras.utils.to_categorical(classes)
folder = tempfile.mkdtemp()


def seeded(model):
    draw = np.random.RandomState(1).uniform
    model.set_weights([draw(-0.5 * ("variance" not in w.name), 0.7, w.shape.as_list()) for w in model.weights])
    return model


def numbers(values):
    if isinstance(values, dict):
        return {name: numbers(each) for name, each in values.items()}
    return np.array(values, np.float64)


def printed(action):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        action()
    return text.getvalue()


def classifier(optimizer="sgd", loss="categorical_crossentropy", **options):
    model = keras.Sequential(
        [
            L.Dense(5, "tanh", input_shape=(4,), kernel_regularizer="l2", bias_constraint=keras.constraints.NonNeg()),
            L.BatchNormalization(momentum=0.5),
            L.Dense(3, "softmax"),
        ]
    )
    seeded(model).compile(optimizer, loss, **options)
    return model


model = classifier("adam", metrics=["accuracy", "mse", keras.metrics.AUC()], weighted_metrics=["acc"])
probe.value("summary", printed(model.summary))
history = model.fit(x, y, 5, 2, 0, validation_split=0.25, shuffle=False)
probe.value("history", numbers(history.history))
probe.value(
    "names", [model.metrics_names, model.input.name, model.output.name, [v.name for v in tf.global_variables()]]
)
probe.value("weights", model.get_weights())
probe.value("evaluate", numbers(model.evaluate(x, y, 5, 0)))
probe.value("predict", [model.predict(x, 5), model.predict_on_batch(x[:2]), model.predict_classes(x)])
probe.value("on batch", numbers([model.train_on_batch(x, y), model.test_on_batch(x, y)]))
log = printed(lambda: model.fit(x, y, epochs=2, verbose=2, validation_data=(x, y), shuffle=False))
probe.value("log", re.sub(r"\d+s|\d\.\d+(e-\d+)?", "#", log))
probe.value("bar", re.search(r"12/12 \[=+\]", printed(lambda: model.evaluate(x, y))).group())

model.save_weights(os.path.join(folder, "weights"))
probe.value("checkpoint keys", [name for name, _ in tf.train.list_variables(tf.train.latest_checkpoint(folder))])
model = classifier()
model.load_weights(os.path.join(folder, "weights"))
probe.value("from a checkpoint", model.predict(x))
np.random.seed(3)
weighted = classifier(weighted_metrics=["acc"]).fit(x, y, 4, 2, 0, sample_weight=np.linspace(0, 2, 12))
probe.value(
    "weighted", [numbers(weighted.history), numbers(classifier().train_on_batch(x, y, class_weight={0: 1, 1: 3, 2: 0}))]
)
probe.raises("wrong input", lambda: model.predict(x[:, :3]))
probe.raises("class numbers as targets", lambda: model.fit(x, classes))
probe.raises("unequal lengths", lambda: model.fit(x, y[:5]))
probe.raises("not compiled", lambda: keras.Sequential([L.Dense(1, input_dim=4)]).fit(x, y))


class Batches(keras.utils.Sequence):
    def __len__(self):
        return 3

    def __getitem__(self, at):
        return x[4 * at : 4 * at + 4], y[4 * at : 4 * at + 4]


def forever():
    while True:
        yield from Batches()


K.clear_session()
model = classifier(tf.train.MomentumOptimizer(0.1, 0.5), metrics=["acc"])
dataset = tf.data.Dataset.from_tensor_slices((x, y)).batch(4)
for name, train in [
    ("generator", lambda: model.fit_generator(forever(), 2, 2, 0, validation_data=(x, y))),
    ("sequence", lambda: model.fit(Batches(), epochs=2, verbose=0, shuffle=False, validation_data=Batches())),
    ("dataset", lambda: model.fit(dataset, epochs=2, verbose=0)),
    ("endless dataset", lambda: model.fit(dataset.repeat(), epochs=2, steps_per_epoch=2, verbose=0)),
]:
    probe.value(name, numbers(train().history))
probe.value(
    "streams",
    [numbers(model.evaluate_generator(forever(), 2)), model.predict_generator(Batches()), model.predict(dataset)],
)

model = classifier(keras.optimizers.SGD(lr=0.1), "sparse_categorical_crossentropy", metrics=["acc"])
seen = []
history = model.fit(
    x,
    classes,
    6,
    9,
    0,
    shuffle=False,
    callbacks=[
        C.ReduceLROnPlateau("loss", 0.5, 1, min_delta=1, cooldown=2),
        C.EarlyStopping("loss", 1, 4, restore_best_weights=True),
        C.CSVLogger(os.path.join(folder, "log.csv")),
        C.ModelCheckpoint(
            os.path.join(folder, "best{epoch}.h5"), "loss", save_weights_only=True, save_best_only=True, mode="max"
        ),
        C.LambdaCallback(on_batch_end=lambda batch, logs: seen.append([batch, logs["size"], logs["loss"]])),
        C.TerminateOnNaN(),
    ],
)
probe.value("callbacks", [numbers(history.history), numbers(seen), model.get_weights()[0]])
with open(os.path.join(folder, "log.csv")) as rows:
    probe.value("files", [next(rows).strip(), len(list(rows)), sorted(n for n in os.listdir(folder) if "best" in n)])
schedule = C.LearningRateScheduler(lambda epoch, rate: rate / 2)
probe.value("schedule", numbers(model.fit(x, classes, 12, 3, 0, [schedule], initial_epoch=1).history))

# Two inputs, a shared layer, a nested model, ops between layers, and a loss of the model's own.
K.clear_session()
words, extra = keras.Input((3,), dtype="int32"), keras.Input((4,), name="extra")
shared = L.Dense(2, activity_regularizer="l2")
inner = keras.Sequential([L.Dense(4, input_shape=(4,)), L.BatchNormalization()])
steps = L.GRU(4, return_sequences=True)(L.Embedding(5, 2, mask_zero=True)(words), initial_state=inner(extra))
joined = L.concatenate([shared(extra), shared(L.GlobalAvgPool1D()(steps))])
tags = L.TimeDistributed(L.Dense(3, "softmax"), name="tags")(steps)
model = seeded(keras.Model([words, extra], [L.Dense(1, "sigmoid", name="flag")(joined), tags]))
probe.value("graph summary", printed(model.summary))
config = model.get_config()
probe.value(
    "connections",
    str([[[layer["name"], layer["inbound_nodes"]] for layer in config["layers"]], config["output_layers"]]),
)
data = {"input_1": rng.randint(0, 4, (12, 3)) | [1, 0, 0], "extra": x}
targets = [classes % 2, rng.randint(0, 3, (12, 3, 1))]
probe.value("from JSON", seeded(keras.models.model_from_json(model.to_json())).predict(data))
probe.value("cloned", seeded(keras.models.clone_model(model)).predict(data)[0])
model.compile("rmsprop", ["binary_crossentropy", "sparse_categorical_crossentropy"], ["acc"], {"tags": 0.5})
probe.value("two outputs", numbers(model.fit(data, targets, 6, 2, 0, shuffle=False).history))
probe.raises("disconnected", lambda: keras.Model(extra, tags))

K.clear_session()
start = keras.Input((4,))
code = L.Dense(2)(start)
model = seeded(keras.Model(start, L.Dense(4)(tf.exp(code) * 0.5 + 1)))
model.add_loss(K.mean(K.square(model.output - start)))
model.add_metric(K.max(code, -1), "mean", "largest")
model.compile("sgd")
probe.value("own loss", numbers(model.fit(x, None, 6, 2, 0, shuffle=False).history))
probe.value("on another tensor", K.get_value(model(tf.constant(x))))

# What was frozen at compile time stays frozen for that model only.
critic = classifier()
critic.trainable = False
maker = seeded(keras.Sequential([L.Dense(4, input_shape=(4,))]))
both = keras.Sequential([maker, critic])
both.compile("sgd", "mse")
both.train_on_batch(x, y)
probe.value("frozen", [critic.get_weights()[0], critic.layers[1].get_weights(), maker.get_weights()[0]])
critic.train_on_batch(x, y)
probe.value("thawed", critic.layers[0].get_weights())


class Scale(L.Layer):
    def build(self, shape):
        self.factor = self.add_weight("factor", [int(shape[-1])], initializer="ones")

    def call(self, inputs):
        self.add_loss(0.1 * tf.reduce_mean(inputs**2))
        return inputs * self.factor


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.parts = [L.Dense(3), Scale()]
        self.norm = L.BatchNormalization()

    def call(self, inputs, training=None):
        return self.norm(self.parts[1](self.parts[0](inputs)), training=training)


K.clear_session()
model = Net()
model.compile("adam", keras.losses.Huber(), ["mae"])
model.predict(x)
probe.value("subclass", [numbers(seeded(model).fit(x, y, 6, 2, 0, shuffle=False).history), model.predict(x)])
probe.value("subclass names", [[w.name for w in model.weights], printed(model.summary)])

model = seeded(keras.Sequential([L.LSTM(2, stateful=True, batch_input_shape=(2, 2, 2))]))
first, second = (model.predict(x[:4].reshape(4, 2, 2)) for _ in range(2))
model.reset_states()
probe.value("stateful", [first, second, model.predict(x[:2].reshape(2, 2, 2))])
