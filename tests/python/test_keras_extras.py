"""The parts of Keras that the reference lacks, or lacks the packages for: Merge, YAML and tables of images."""

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

import graphmill.v1 as tf

keras = tf.keras
L = keras.layers
X = np.random.RandomState(0).randn(6, 3).astype(np.float32)


@pytest.fixture(autouse=True)
def fresh_graph(tmp_path, monkeypatch):
    keras.backend.clear_session()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERAS_HOME", str(tmp_path))


@pytest.mark.parametrize(("mode", "formula"), [("concat", np.hstack), ("mul", lambda pair: pair[0] * pair[1])])
def test_a_merge_of_models_starts_a_sequential(mode, formula):
    left, right = (keras.Sequential([L.Dense(2, input_dim=3)]) for _ in range(2))
    model = keras.Sequential([L.Merge([left, right], mode=mode), L.Dense(1, use_bias=False)])
    before = left.predict(X)
    model.compile("sgd", "mse")
    model.fit([X, -X], X[:, 0], verbose=0)
    assert not np.allclose(left.predict(X), before)
    expected = formula([left.predict(X), right.predict(-X)]) @ model.layers[-1].get_weights()[0]
    model.save("merged.h5")
    twin = keras.models.clone_model(model)
    twin.set_weights(model.get_weights())
    for each in (model, twin, keras.models.load_model("merged.h5")):
        np.testing.assert_allclose(each.predict([X, -X]), expected, atol=1e-6)


def test_yaml_describes_a_model_also_with_the_tuples_that_keras_wrote():
    model = keras.Sequential([L.Reshape((3, 1), input_shape=(3,)), L.Conv1D(2, 2)])
    with_tuples = yaml.dump({"class_name": "Sequential", "config": model.get_config()})
    assert "python/tuple" in with_tuples
    for text in (model.to_yaml(), "\ufeff" + with_tuples.replace("\n", "\r\n")):
        copy = keras.models.model_from_yaml(text)
        copy.set_weights(model.get_weights())
        np.testing.assert_array_equal(copy.predict(X), model.predict(X))


def test_yaml_calls_nothing():
    with pytest.raises(yaml.YAMLError, match="python/object/apply"):
        keras.models.model_from_yaml("!!python/object/apply:builtins.len [[]]")


def test_a_saved_model_under_contribs_names():
    model = keras.Sequential([L.Dense(2)])
    expected = model.predict(X)
    tf.contrib.saved_model.save_keras_model(model, "saved")
    np.testing.assert_array_equal(tf.contrib.saved_model.load_keras_model("saved").predict(X), expected)


def test_imagenet_weights_come_from_keras_home(tmp_path):
    options = {"input_shape": (128, 128, 3), "alpha": 0.25, "include_top": False}
    keras.backend.set_learning_phase(0)
    model = keras.applications.MobileNet(weights=None, **options)
    (tmp_path / "models").mkdir()
    model.save_weights(tmp_path / "models" / "mobilenet_2_5_128_tf_no_top.h5")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("socket.socket.connect", lambda *_: pytest.fail("The file is there."))
        patch.setattr("socket.getaddrinfo", lambda *_: pytest.fail("The file is there."))
        loaded = keras.applications.MobileNet(**options)
    np.testing.assert_array_equal(loaded.layers[2].get_weights()[0], model.layers[2].get_weights()[0])


@pytest.fixture
def flow():
    for shade in range(4):
        Image.new("L", (3, 3), shade).save(f"{shade}.png")
    columns = {"filename": [f"{n}.png" for n in range(4)], "class": list("baab"), "age": [5, 6, 7, 8], "id": range(4)}
    table = pd.DataFrame({**columns, "tags": [["x"], ["y", "x"], ["z"], ["y"]]})
    generator = keras.preprocessing.image.ImageDataGenerator(validation_split=0.25)
    return lambda **options: generator.flow_from_dataframe(table, ".", target_size=(2, 2), shuffle=False, **options)


@pytest.mark.parametrize(
    ("options", "shades", "rest"),
    [
        ({}, [0, 1, 2, 3], [[[0, 1], [1, 0], [1, 0], [0, 1]]]),
        ({"class_mode": "binary", "subset": "training", "weight_col": "age"}, [1, 2, 3], [[0, 0, 1], [6, 7, 8]]),
        ({"y_col": "tags", "classes": ["x", "y"]}, [0, 1, 3], [[[1, 0], [1, 1], [0, 1]]]),
        ({"y_col": ["age", "id"], "class_mode": "raw", "subset": "validation"}, [0], [[[5, 0]]]),
        ({"y_col": ["age", "id"], "class_mode": "multi_output", "batch_size": 2}, [0, 1], [[[5, 6], [0, 1]]]),
        ({"x_col": "id", "has_ext": False, "class_mode": "sparse"}, [0, 1, 2, 3], [[1, 0, 0, 1]]),
    ],
)
def test_images_of_a_table(flow, options, shades, rest):
    images, *others = next(flow(**options))
    assert images.shape[1:] == (2, 2, 3)
    assert images[:, 0, 0, 0].tolist() == shades
    assert [np.array(each).tolist() for each in others] == rest


def test_rows_without_an_image_are_skipped_with_a_warning(flow, tmp_path):
    (tmp_path / "2.png").unlink()
    with pytest.warns(UserWarning, match=r"2\.png"):
        assert flow().filenames == ["0.png", "1.png", "3.png"]
