"""What Keras does here that the reference cannot show: safe loading, old files, data sets and extensions."""

import gzip
import itertools
import json
import os
import pickle
import tarfile

import h5py
import numpy as np
import pydot
import pytest

import graphmill.v1 as tf

keras = tf.keras
L = keras.layers
X = np.random.RandomState(0).randn(6, 3).astype(np.float32)


@pytest.fixture(autouse=True)
def fresh_graph(tmp_path, monkeypatch):
    keras.backend.clear_session()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))


def save_a_lambda():
    factor = 3
    keras.Sequential([L.Lambda(lambda x: tf.abs(x) * factor, input_shape=(3,), name="triple")]).save("m.h5")


def test_a_process_loads_its_own_lambda():
    save_a_lambda()
    np.testing.assert_allclose(keras.models.load_model("m.h5").predict(X), abs(X) * 3)


def test_code_from_elsewhere_runs_only_if_allowed(monkeypatch):
    save_a_lambda()
    monkeypatch.setattr("graphmill.v1._keras.saving.functions._described_here", {})
    with pytest.raises(
        ValueError, match=r"custom_objects=\{'triple'.*safe_mode=False or set GRAPHMILL_ALLOW_MODEL_CODE=1"
    ):
        keras.models.load_model("m.h5")
    np.testing.assert_allclose(keras.models.load_model("m.h5", {"triple": tf.negative}).predict(X), -X)
    np.testing.assert_allclose(keras.models.load_model("m.h5", safe_mode=False).predict(X), abs(X) * 3)
    monkeypatch.setenv("GRAPHMILL_ALLOW_MODEL_CODE", "1")
    np.testing.assert_allclose(keras.models.load_model("m.h5").predict(X), abs(X) * 3)


def test_code_of_another_python_is_never_run():
    config = {"name": "old", "function": ["4wEAAAAAAAAAAQAAAAIAAABD\n", None, None], "function_type": "lambda"}
    with pytest.raises(ValueError, match="compiled by another Python"):
        keras.models.model_from_json(json.dumps({"class_name": "Lambda", "config": config}), safe_mode=False)


@pytest.mark.parametrize("name", ["os.system", "K", "__class__", "deserialize"])
def test_a_config_reaches_only_layers(name):
    with pytest.raises(ValueError, match="Unknown layer"):
        keras.models.model_from_json(json.dumps({"class_name": name, "config": {}}))


def test_a_failed_save_keeps_the_earlier_file():
    model = keras.Sequential([L.Dense(2, input_dim=3)])
    model.save("m.h5")
    before = model.predict(X)
    model.add(L.Lambda(lambda x, unsaveable=object(): x))  # noqa: B008
    with pytest.raises(TypeError, match="Not JSON Serializable"):
        model.save("m.h5")
    assert os.listdir() == ["m.h5"]
    np.testing.assert_array_equal(keras.models.load_model("m.h5").predict(X), before)


def test_weights_load_by_name_and_not_at_all_if_one_does_not_fit():
    source = keras.Sequential([L.Dense(2, input_dim=3, name="a"), L.Dense(2, name="b")])
    source.save_weights("w.h5")
    model = keras.Sequential([L.Dense(2, input_dim=3, name="a"), L.Dense(5, name="b")])
    before = model.get_weights()[0]
    with pytest.raises(ValueError, match=r"Layer b, which is b in w.h5, has .* shape \(2, 5\), but got shape \(2, 2\)"):
        model.load_weights("w.h5")
    np.testing.assert_array_equal(model.get_weights()[0], before)
    with pytest.warns(UserWarning, match="Skipping"):
        model.load_weights("w.h5", by_name=True, skip_mismatch=True)
    np.testing.assert_array_equal(model.get_weights()[0], source.get_weights()[0])


def test_training_resumes_from_a_file():
    model = keras.Sequential([L.Dense(3, input_dim=3), L.BatchNormalization()])
    model.compile(keras.optimizers.Nadam(0.1), keras.losses.Huber(0.5), [keras.metrics.MeanAbsoluteError(), "acc"])
    model.fit(X, X, verbose=0)
    model.save("m.h5")
    twin = keras.models.load_model("m.h5")
    for _ in range(2):
        np.testing.assert_allclose(twin.train_on_batch(X, X), model.train_on_batch(X, X), rtol=1e-5)


def test_an_lstm_of_keras_1_loads():
    gates = {
        gate: [np.full(shape, number, np.float32) for shape in ((3, 1), (1, 1), (1,))]
        for number, gate in enumerate("ifco")
    }
    with h5py.File("old.h5", "w") as file:
        file.attrs["layer_names"] = [b"lstm_1"]
        arrays = {f"{role}_{gate}": array for gate in "icfo" for role, array in zip("WUb", gates[gate])}
        file.create_group("lstm_1").update(arrays)
        file["lstm_1"].attrs["weight_names"] = [name.encode() for name in arrays]
    model = keras.Sequential([L.LSTM(output_dim=1, input_dim=3, inner_activation="sigmoid")])
    model.load_weights("old.h5")
    assert [weight.ravel()[:4].tolist() for weight in model.get_weights()] == [[0, 1, 2, 3]] * 3


@pytest.mark.parametrize(
    ("cudnn", "plain", "options"), [(L.CuDNNLSTM, L.LSTM, {}), (L.CuDNNGRU, L.GRU, {"reset_after": True})]
)
def test_cudnn_layers_agree_with_the_plain_ones_that_load_their_files(cudnn, plain, options):
    first = keras.Sequential([cudnn(2, input_shape=(2, 3))])
    first.set_weights([np.random.RandomState(1).randn(*weight.shape) for weight in first.get_weights()])
    first.save("m.h5")
    second = keras.Sequential([plain(2, input_shape=(2, 3), recurrent_activation="sigmoid", **options)])
    second.load_weights("m.h5")
    for model in (second, keras.models.load_model("m.h5")):
        np.testing.assert_allclose(model.predict(X.reshape(3, 2, 3)), first.predict(X.reshape(3, 2, 3)), atol=1e-6)


class Branching(keras.Model):
    def __init__(self):
        super().__init__()
        self.dense = L.Dense(3, kernel_initializer="identity")

    def call(self, inputs, training=False):
        return self.dense(inputs) * (2.0 if training else 1.0)


def test_a_subclass_may_branch_on_training_and_load_before_it_is_built():
    model = Branching()
    model.compile("sgd", "mae")
    assert model.test_on_batch(X, X) == 0
    assert model.train_on_batch(X, X) == pytest.approx(abs(X).mean())
    model.save_weights("weights")
    twin = Branching()
    twin.load_weights("weights")
    np.testing.assert_array_equal(twin.predict(X), model.predict(X))


def test_layers_and_cells_of_tf_layers_train_in_a_model():
    start = keras.Input((2, 3))
    hidden = L.RNN(tf.nn.rnn_cell.LSTMCell(2))(tf.layers.Dense(2)(start))
    model = keras.Model(start, L.merge([hidden, hidden], mode="concat"))
    model.compile("sgd", "mse")
    before = model.get_weights()
    model.train_on_batch(X.reshape(3, 2, 3), np.ones((3, 4)))
    assert [(old != new).any() for old, new in zip(before, model.get_weights())] == [True] * 4


def test_tensors_as_inputs_and_targets():
    model = keras.Sequential([L.InputLayer(input_tensor=tf.constant(X)), L.Dense(3, kernel_initializer="identity")])
    model.compile("sgd", "mae", target_tensors=[tf.constant(X + 2)])
    assert model.fit(steps_per_epoch=1, verbose=0).history["loss"] == [pytest.approx(2)]


def test_data_that_runs_out_stops_training():
    model = keras.Sequential([L.Dense(3)])
    model.compile("sgd", "mse")
    with pytest.warns(UserWarning, match="ran out before 2 steps"):
        assert model.fit(iter([(X, X)] * 3), steps_per_epoch=2, epochs=5, verbose=0).epoch == [0, 1]


def test_tensorboard_gets_logs_and_weights():
    model = keras.Sequential([L.Dense(3, input_dim=3, use_bias=False)])
    model.compile("sgd", "mse")
    board = keras.callbacks.TensorBoard("logs", 1, write_images=True, update_freq="batch")
    loss = model.fit(X, X, verbose=0, callbacks=[board]).history["loss"][0]
    events = tf.train.summary_iterator(os.path.join("logs", *os.listdir("logs")))
    values = {value.tag: value for event in events for value in event.summary.value}
    assert set(values) == {"batch_loss", "epoch_loss", "dense/kernel_0", "dense/kernel_0_1/image/0"}
    assert values["epoch_loss"].simple_value == pytest.approx(loss)


def test_get_file_checks_and_unpacks(tmp_path):
    (tmp_path / "note").write_text("hello")
    with tarfile.open("notes.tar.gz", "w:gz") as archive:
        archive.add("note", "notes/note")
    folder = keras.utils.get_file("notes", (tmp_path / "notes.tar.gz").as_uri(), untar=True)
    assert os.listdir(folder) == ["note"]
    with pytest.raises(ValueError, match="does not have the hash"):
        keras.utils.get_file("copy", (tmp_path / "note").as_uri(), file_hash="0" * 32)
    with pytest.raises(OSError, match=r"If you have the file, put it at .*copy"):
        keras.utils.get_file("copy", (tmp_path / "missing").as_uri())
    assert sorted(os.listdir("datasets")) == ["notes", "notes.tar.gz"]


def test_image_data_sets_read_their_files(tmp_path):
    for folder in ("fashion-mnist", "cifar-10-batches-py", "cifar-100-python"):
        os.makedirs(f"datasets/{folder}")
    digits = np.arange(2 * 784).astype(np.uint8).reshape(2, 28, 28)
    np.savez("datasets/mnist.npz", x_train=digits, y_train=[1, 2], x_test=digits[:1], y_test=[1])
    for part, count in (("train", 2), ("t10k", 1)):
        files = {"images-idx3": bytes(16) + digits[:count].tobytes(), "labels-idx1": bytes(8) + bytes([1, 2][:count])}
        for kind, content in files.items():
            (tmp_path / f"datasets/fashion-mnist/{part}-{kind}-ubyte.gz").write_bytes(gzip.compress(content))
    expected = (digits, [1, 2]), (digits[:1], [1])
    np.testing.assert_equal(
        [keras.datasets.mnist.load_data(), keras.datasets.fashion_mnist.load_data()], [expected] * 2
    )

    batch = {"data": np.repeat(np.uint8([[1, 2, 3]]), 1024, 1), "labels": [4], "coarse_labels": [5]}
    names = [f"cifar-10-batches-py/{name}" for name in ("test_batch", *(f"data_batch_{n}" for n in range(1, 6)))]
    for name in [*names, "cifar-100-python/train", "cifar-100-python/test"]:
        (tmp_path / "datasets" / name).write_bytes(pickle.dumps(batch, 3))
    (images, labels), _ = keras.datasets.cifar10.load_data()
    assert (images.shape, images[0, 9, 9].tolist(), labels.tolist()) == ((5, 32, 32, 3), [1, 2, 3], [[4]] * 5)
    assert keras.datasets.cifar100.load_data("coarse")[1][1].tolist() == [[5]]
    (tmp_path / "datasets/cifar-100-python/train").write_bytes(pickle.dumps(os.getcwd))
    with pytest.raises(pickle.UnpicklingError, match="only arrays"):
        keras.datasets.cifar100.load_data()


def test_word_and_class_names_come_from_the_cache(tmp_path):
    for folder in ("datasets", "models"):
        os.mkdir(folder)
    for name in ("imdb", "reuters"):
        (tmp_path / f"datasets/{name}_word_index.json").write_text(json.dumps({name: 1}))
        assert getattr(keras.datasets, name).get_word_index() == {name: 1}
    (tmp_path / "models/imagenet_class_index.json").write_text(json.dumps({7: ["n7", "seven"], 2: ["n2", "two"]}))
    scores = np.zeros((1, 1000))
    scores[0, [2, 7]] = 0.25, 0.75
    assert keras.applications.vgg16.decode_predictions(scores, 2) == [[("n7", "seven", 0.75), ("n2", "two", 0.25)]]


def test_a_tokenizer_survives_json():
    tokenizer = keras.preprocessing.text.Tokenizer(oov_token="?")
    tokenizer.fit_on_texts(["b a a"])
    twin = keras.preprocessing.text.tokenizer_from_json(tokenizer.to_json())
    assert twin.sequences_to_texts(twin.texts_to_sequences(["a c b"])) == ["a ? b"]
    np.testing.assert_array_equal(twin.texts_to_matrix(["a"], "tfidf"), tokenizer.texts_to_matrix(["a"], "tfidf"))


def test_a_nested_model_keeps_its_own_loss():
    start = keras.Input((3,))
    inner = keras.Model(start, L.Dense(3, kernel_initializer="identity")(start))
    inner.add_loss(tf.reduce_mean(tf.abs(inner.output)))
    outer = keras.Sequential([L.Lambda(lambda x: 2 * x, input_shape=(3,)), inner])
    outer.compile("sgd")
    assert outer.evaluate(X, verbose=0) == pytest.approx(2 * abs(X).mean())


def test_updates_and_losses_serve_a_training_loop_of_ones_own():
    model = keras.Sequential([L.BatchNormalization(momentum=0.0, gamma_regularizer="l1", input_shape=(3,))])
    x = tf.placeholder(tf.float32, [None, 3])
    model(x, training=True)
    session = keras.backend.get_session()
    session.run(model.get_updates_for(x), {x: X})
    np.testing.assert_allclose(model.get_weights()[2], X.mean(0), rtol=1e-5)
    assert session.run(model.get_losses_for(None)) == [pytest.approx(0.03)]


@pytest.mark.filterwarnings("error")
def test_a_metric_of_ones_own_need_not_return_its_update():
    class Rows(keras.metrics.Metric):
        def __init__(self):
            super().__init__("rows")
            self.count = self.add_weight("count")

        def update_state(self, y_true, y_pred, sample_weight=None):
            self.count.assign_add(tf.cast(tf.shape(y_true)[0], tf.float32))

        def result(self):
            return self.count

    model = keras.Sequential([L.Dense(3)])
    model.compile("sgd", "mse", [Rows()])
    assert model.fit(X, X, 4, 2, 0).history["rows"] == [6, 6]


def test_recurrent_dropout_is_the_same_at_each_step():
    layer = L.SimpleRNN(1, "linear", False, "ones", "zeros", dropout=0.5, return_sequences=True)
    steps = keras.backend.eval(layer(tf.ones([50, 4, 1]), training=True))[..., 0]
    assert {tuple(row) for row in steps} == {(0,) * 4, (2,) * 4}


def test_the_backend_has_the_names_that_only_standalone_keras_had():
    K, x = keras.backend, tf.constant(X)
    np.testing.assert_allclose(K.eval(K.logsumexp(x, 1)), np.log(np.exp(X).sum(1)), rtol=1e-5)
    np.testing.assert_array_equal(K.eval(K.slice(K.identity(x), [1, 0], [1, 2])), X[1:2, :2])
    assert (K.image_dim_ordering(), K.is_keras_tensor(x), K.is_keras_tensor(keras.Input((1,)))) == ("tf", False, True)
    average = K.variable(1.0)
    assert K.eval(K.moving_average_update(average, 3.0, 0.75)) == 1.5


@pytest.mark.filterwarnings("ignore:::pydot.dot_parser")
def test_a_model_is_drawn_with_its_names_as_text():
    start, layer = keras.Input((3,)), L.Dense(3)
    model = keras.Model(start, L.add([start, layer(start)]))
    layer.name = 'a "b"'
    keras.utils.plot_model(model, "model.dot", show_shapes=True)
    (dot,) = pydot.graph_from_dot_file("model.dot")
    assert sorted(edge.get_source() + edge.get_destination() for edge in dot.get_edges()) == ["01", "02", "12"]
    assert dot.get_node("1")[0].get_label() == r'"a \"b\": Dense\ninput: (?, 3)\noutput: (?, 3)"'


def test_generators_take_the_arguments_of_keras_1_and_by_position():
    model = keras.Sequential([L.Dense(3, kernel_initializer="identity")])
    model.compile(keras.optimizers.SGD(0.0), "mae")
    logger, batches = keras.callbacks.BaseLogger(), itertools.repeat((X, X + 1))
    model.fit_generator(
        batches, samples_per_epoch=2, nb_epoch=1, verbose=0, callbacks=[logger], max_q_size=1, nb_worker=1
    )
    assert (logger.seen, logger.totals) == (12, {"loss": pytest.approx(12)})
    assert model.evaluate_generator(batches, 2, None, 3, 0) == pytest.approx(1)
    assert model.predict_generator(batches, val_samples=3).shape == (18, 3)
