"""Keras' losses, metrics, optimizers, constraints and preprocessing of text and sequences."""

import numpy as np
import tensorflow as tf

import probe

keras = tf.keras
K, O, M = keras.backend, keras.optimizers, keras.metrics  # noqa: E741
rng = np.random.RandomState(0)
classes = np.array([0, 2, 1, 2, 3])
truth, numbers = K.constant(np.eye(4)[classes]), K.constant(classes[:, None])
scores, weights = K.constant(rng.dirichlet([1] * 4, 5)), K.constant(rng.rand(5))
fetches = {}


def weights_for(name):
    return (
        weights[:, None]
        if name.lower().startswith(("huber", "accuracy", "precision", "recall", "true", "false", "auc"))
        else weights
    )


def target_for(name):
    return numbers if "sparse" in name.lower() else truth


for name in [
    "mse",
    "mae",
    "mape",
    "msle",
    "hinge",
    "squared_hinge",
    "categorical_hinge",
    "logcosh",
    "kld",
    "poisson",
    "binary_crossentropy",
    "cosine_similarity",
    "categorical_crossentropy",
    "sparse_categorical_crossentropy",
]:
    fetches[name] = keras.losses.get(name)(target_for(name), scores)
for name in ["cosine_proximity", "binary_accuracy", "categorical_accuracy", "sparse_categorical_accuracy"]:
    fetches[name] = getattr(M, name)(target_for(name), scores)
SHARED = [
    "BinaryCrossentropy",
    "CategoricalCrossentropy",
    "CategoricalHinge",
    "CosineSimilarity",
    "Hinge",
    "KLDivergence",
    "MeanAbsoluteError",
    "MeanAbsolutePercentageError",
    "MeanSquaredError",
    "MeanSquaredLogarithmicError",
    "Poisson",
    "SquaredHinge",
    "SparseCategoricalCrossentropy",
]
for name in SHARED + ["Huber", "LogCosh"]:
    fetches["loss " + name] = getattr(keras.losses, name)()(target_for(name), scores, weights_for(name))
fetches["smoothed"] = [
    keras.losses.CategoricalCrossentropy(True, 0.1, "sum")(truth, scores),
    keras.losses.BinaryCrossentropy(True, 0.1, "none")(truth, scores),
]
metrics = [
    getattr(M, name)()
    for name in SHARED
    + [
        "Accuracy",
        "BinaryAccuracy",
        "CategoricalAccuracy",
        "SparseCategoricalAccuracy",
        "LogCoshError",
        "RootMeanSquaredError",
        "Precision",
        "Recall",
        "TruePositives",
        "TrueNegatives",
        "FalsePositives",
        "FalseNegatives",
        "AUC",
    ]
]
metrics += [
    M.AUC(9, "PR"),
    M.AUC(9, "PR", "minoring"),
    M.Precision([0.2, 0.4]),
    M.Recall(top_k=2),
    M.Precision(0.1, class_id=2),
]
for metric in metrics:
    fetches["metric " + metric.name] = metric(
        target_for(metric.name), scores, None if getattr(metric, "class_id", 0) else weights_for(metric.name)
    )
for metric in [M.TopKCategoricalAccuracy(2), M.SparseTopKCategoricalAccuracy(2)]:
    fetches["metric " + metric.name] = metric(target_for(metric.name), scores)
fetches["reductions"] = [M.Mean()(scores, weights), M.Sum()(scores), M.MeanIoU(5)(classes, K.argmax(scores))]
matrix = K.constant(rng.randn(3, 2))
fetches["constraints"] = [
    constraint(matrix)
    for constraint in (
        keras.constraints.MaxNorm(1),
        keras.constraints.UnitNorm(1),
        keras.constraints.MinMaxNorm(1, 1.2, 0.5),
        keras.regularizers.l1_l2(0.1, 0.2),
    )
]
for name, value in sorted(K.get_session().run(fetches).items()):
    probe.value(name, value)

K.clear_session()
schedules = O.schedules
steps, variables = [], {}
for at, optimizer in enumerate(
    [
        O.SGD(0.1, decay=0.5, clipvalue=0.5),
        O.SGD(0.1, 0.9),
        O.SGD(0.1, 0.9, True, clipnorm=1.0),
        O.RMSprop(0.1),
        O.RMSprop(0.1, momentum=0.5, centered=True),
        O.Adagrad(0.1),
        O.Adadelta(9.0),
        O.Adam(0.1),
        O.Adam(0.1, amsgrad=True),
        O.Adamax(0.1),
        O.Nadam(0.1),
        O.SGD(schedules.ExponentialDecay(0.1, 2, 0.5)),
        O.SGD(schedules.InverseTimeDecay(0.1, 2, 0.5)),
        O.SGD(schedules.PolynomialDecay(0.1, 2)),
        O.SGD(schedules.PiecewiseConstantDecay([1.0], [0.1, 0.2])),
    ]
):
    dense, table = K.variable([1.0, -2.0]), K.variable([[1.0], [2.0], [3.0]])
    rows = tf.placeholder_with_default([0, 1, 1], [None])
    loss = K.sum(dense**2) + (0 if at == 0 else K.sum(K.gather(table, rows) ** 2))
    steps.append((rows, optimizer.get_updates(loss, [dense] if at == 0 else [dense, table])))
    variables["optimizer {} {}".format(at, type(optimizer).__name__)] = [dense, table, optimizer.iterations]
for chosen in ([0, 1, 1], [2], [0]):
    K.get_session().run([step for _, step in steps], {rows: chosen for rows, _ in steps})
for name, value in sorted(K.get_session().run(variables).items()):
    probe.value(name, value)

text, sequence = keras.preprocessing.text, keras.preprocessing.sequence
lines = ["The cat, the hat.", "A cat sat\ton the mat!", ""]
for options in [{}, {"num_words": 4, "oov_token": "?"}, {"char_level": True, "num_words": 5}]:
    tokenizer = text.Tokenizer(**options)
    tokenizer.fit_on_texts(lines)
    coded = tokenizer.texts_to_sequences(lines + ["the dog"])
    probe.value(
        "tokens {}".format(sorted(options)),
        [
            tokenizer.word_index,
            coded,
            tokenizer.sequences_to_texts(coded + [[99, 1]]),
            [tokenizer.texts_to_matrix(lines, mode) for mode in ("binary", "count", "freq", "tfidf")],
        ],
    )
probe.value("hashed", [text.hashing_trick(lines[1], 9, "md5"), len(text.one_hot(lines[1], 9))])
ragged = [[1, 2, 3], [], [4]]
probe.value(
    "padded",
    [
        sequence.pad_sequences(ragged),
        sequence.pad_sequences(ragged, 2, "float32", "post", "post", -1),
        sequence.pad_sequences([[[1, 2]], [[3, 4], [5, 6]]], 1),
    ],
)
probe.value("sampling", sequence.make_sampling_table(5))
probe.value("skipgrams", sequence.skipgrams([1, 0, 2, 3], 5, 2, 0, False, True))
series = sequence.TimeseriesGenerator(np.arange(12), np.arange(12), 4, 2, 2, 1, reverse=True, batch_size=3)
probe.value("windows", [series[at] for at in range(len(series))])
probe.value("utils", [keras.utils.to_categorical([[1], [0]], 3), keras.utils.normalize(np.array([[3.0, 4], [0, 0]]))])
