"""Ftrl, HDF5Matrix, the enqueuers, the wrappers for scikit-learn, and SavedModels."""

import itertools

import h5py
import numpy as np
import tensorflow as tf
from _examples import BITS, CLASSES, FLAT, QUIET, given, numbers
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import probe

keras = tf.keras
L, wrappers = keras.layers, keras.wrappers.scikit_learn

for options in [(0.1,), (0.5, -0.4, 0.2, 0.05, 0.1)]:
    model = given(keras.Sequential([L.Embedding(4, 2, input_length=1), L.Flatten(), L.Dense(3)]))
    model.compile(keras.optimizers.Ftrl(*options, l2_shrinkage_regularization_strength=options[-1] / 2), "mse")
    model.fit(BITS, CLASSES, batch_size=3, **QUIET)
    probe.value("Ftrl", model.get_weights())
probe.raises("Ftrl's power", lambda: keras.optimizers.Ftrl(0.1, 0.5))


def build(units=1, loss="mse", rate=0.1):
    model = given(keras.Sequential([L.Dense(units, "sigmoid" if units == 1 else "softmax", input_shape=(5,))]))
    model.compile(keras.optimizers.SGD(rate), loss, ["accuracy"])
    return model


with h5py.File("data.h5", "w") as file:
    file["x"], file["y"] = FLAT, CLASSES
x, y = keras.utils.HDF5Matrix("data.h5", "x", 1, 8, lambda rows: 2 * rows), keras.utils.HDF5Matrix("data.h5", "y", 1)
probe.value("matrix", [len(x), x.shape, x.ndim, int(x.size), x[2], x[1:3], x[[0, 4]], y[5:]])
probe.value("fit from a file", numbers(build(3).fit(x, y, batch_size=3, **QUIET)))
probe.raises("beyond the matrix", lambda: x[7])


class Counting(keras.utils.Sequence):
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return index * index


for enqueuer in (keras.utils.OrderedEnqueuer(Counting()), keras.utils.GeneratorEnqueuer(n for n in range(5))):
    enqueuer.start(1, 2)
    read = list(itertools.islice(enqueuer.get(), 7))
    enqueuer.stop()
    probe.value(type(enqueuer).__name__, [read, enqueuer.is_running()])

names = np.array(["b", "a", "c"])[CLASSES.argmax(1)]
classifier = wrappers.KerasClassifier(build, units=3, loss="categorical_crossentropy", epochs=2, **QUIET)
classifier.fit(FLAT, names)
accuracy = classifier.score(FLAT, names)
probe.value("classes", [classifier.predict(FLAT).tolist(), classifier.predict_proba(FLAT), accuracy])
binary = wrappers.KerasClassifier(build, **QUIET)
probe.value("folds", cross_val_score(binary, FLAT, BITS, scoring="roc_auc", cv=KFold(2)))
binary.fit(FLAT, BITS + 5)
probe.value("two classes", [binary.predict(FLAT), binary.predict_proba(FLAT)])
pipeline = make_pipeline(StandardScaler(), wrappers.KerasRegressor(build, **QUIET))
search = GridSearchCV(pipeline, {"kerasregressor__rate": [0.1, 2.0]}, cv=2).fit(FLAT, FLAT[:, 0])
probe.value("search", [search.best_params_, search.cv_results_["mean_test_score"], search.predict(FLAT)])
probe.raises("unknown parameter", lambda: wrappers.KerasRegressor(build, depth=2))

keras.backend.clear_session()
model = given(keras.Sequential([L.Dense(3, input_shape=(5,)), L.BatchNormalization(), L.Dropout(0.5, name="out")]))
keras.experimental.export_saved_model(model, "exported")
with tf.Session(graph=tf.Graph()) as session:
    signature = tf.saved_model.loader.load(session, ["serve"], "exported").signature_def["serving_default"]
    served = session.run(signature.outputs["out"].name, {signature.inputs["dense_input"].name: FLAT})
probe.value("served", [served, signature.method_name, tf.train.list_variables("exported/variables/variables")])
probe.value("loaded", keras.experimental.load_from_saved_model("exported").predict(FLAT))
