"""Each kind of feature column through input_layer and linear_model, with the variables' names and the refusals."""
import _features
import tensorflow as tf
from tensorflow.python.feature_column.feature_column import _LazyBuilder

import probe

fc = tf.feature_column
with open("colours.txt", "w") as file:
    file.write("red\ngreen\nblue\n")
size = fc.numeric_column("size", 2, default_value=[1, 2])
age = fc.numeric_column("age", dtype=tf.int32, normalizer_fn=lambda x: x * 2)
ranges = fc.bucketized_column(size, [0, 1])
listed = fc.categorical_column_with_vocabulary_list("pair", ["x", "y"])
filed = fc.categorical_column_with_vocabulary_file("tags", "colours.txt", num_oov_buckets=2)
ids = fc.categorical_column_with_identity("id", 4)
other = fc.categorical_column_with_identity("other", 4, default_value=2)
weighted = fc.weighted_categorical_column(filed, "strength")
cross = fc.crossed_column([ranges, "word", listed], 11)
categorical = [
    ranges, listed, filed, ids, other, weighted, cross,
    fc.categorical_column_with_hash_bucket("word", 7),
    fc.weighted_categorical_column(ids, "weight"),
    fc.crossed_column([cross, "tags"], 5, hash_key=3),
]
variants = [
    fc.categorical_column_with_hash_bucket("other", 7, tf.int64),
    fc.categorical_column_with_vocabulary_list("age", [3, 1], default_value=0),
    fc.categorical_column_with_vocabulary_list("pair", ["y"], num_oov_buckets=3),
    fc.categorical_column_with_vocabulary_file("tags", "colours.txt", 2, default_value=1),
]
dense = [
    size, age, ranges, fc.indicator_column(listed), fc.indicator_column(filed), fc.indicator_column(cross),
    fc.indicator_column(categorical[-2]), fc.embedding_column(listed, 2), fc.embedding_column(filed, 3, max_norm=0.3),
    fc.embedding_column(weighted, 2, "sqrtn"),
    fc.embedding_column(ids, 1, initializer=tf.constant_initializer(7), trainable=False),
] + fc.shared_embedding_columns([other, ids], 2, "sum")


def report(name, build):
    with tf.Graph().as_default():
        outputs = build(_features.features())
        with tf.Session() as session:
            session.run([tf.global_variables_initializer(), tf.tables_initializer()])
            session.run(_features.fixed_weights())
            probe.value(name, session.run(outputs))
        probe.value(name + " variables", [[v.name, v.shape.as_list(), v in tf.trainable_variables(),
                                           v in tf.model_variables()] for v in tf.global_variables()])


def sparse_ids(features):
    pairs = [column._get_sparse_tensors(_LazyBuilder(features)) for column in categorical + variants]
    return [tf.sparse.to_dense(tf.cast(pair.id_tensor, tf.int64), -9) for pair in pairs]


def layers(features):
    variables, outputs = {}, {}
    joined = fc.input_layer(features, dense, cols_to_vars=variables, cols_to_output_tensors=outputs)
    probe.value("widths", [joined.shape.as_list()[1], {c.name: t.shape.as_list()[1] for c, t in outputs.items()}])
    probe.value("cols_to_vars", {column.name: [v.name for v in found] for column, found in variables.items()})
    return joined, fc.input_layer(features, dense[-1])


def linear(features):
    variables = {}
    sums = fc.linear_model(features, categorical + dense[:2] + dense[3:], 2, cols_to_vars=variables)
    probe.value("bias", [v.name for v in variables["bias"]])
    return sums, fc.linear_model(features, [ranges, weighted], sparse_combiner="mean")


def sequences(features):
    sequence = tf.contrib.feature_column
    columns = [
        sequence.sequence_numeric_column("strength", default_value=-1.0),
        fc.embedding_column(sequence.sequence_categorical_column_with_hash_bucket("tags", 5), 2),
        fc.indicator_column(sequence.sequence_categorical_column_with_vocabulary_list("tags", ["red", "blue"])),
    ]
    steps = [sequence.sequence_categorical_column_with_identity("id", 4),
             sequence.sequence_categorical_column_with_vocabulary_file("tags", "colours.txt")]
    layers = [columns] + [[fc.indicator_column(column)] for column in steps]
    return [sequence.sequence_input_layer(features, layer) for layer in layers]


def from_checkpoint(features):
    with tf.Graph().as_default(), tf.Session() as session:
        session.run(tf.Variable([[1.0], [2], [3], [4]], name="table").initializer)
        tf.train.Saver().save(session, "./stored")
    column = fc.embedding_column(ids, 1, ckpt_to_load_from="./stored", tensor_name_in_ckpt="table", trainable=False)
    return fc.input_layer(features, [column])


probe.value("names", [column.name for column in categorical + dense])
probe.value("buckets", [column.num_buckets for column in categorical + variants])
for build in (sparse_ids, layers, linear, sequences, from_checkpoint):
    report(build.__name__, build)
spec = tf.estimator.classifier_parse_example_spec([age, weighted, cross, ids], "kind", weight_column="weight")
probe.value("parsing", {key: [type(f).__name__, f.dtype.name, list(f[::2] if len(f) > 1 else [])]
                        for key, f in spec.items()})


def run(columns):
    report("refused", lambda features: fc.input_layer(features, columns))


for name, action in {
    "categorical input": lambda: run([ids]),
    "no columns": lambda: run([]),
    "same name": lambda: run([size, fc.numeric_column("size")]),
    "missing feature": lambda: run([fc.numeric_column("absent")]),
    "sparse numbers": lambda: run([fc.numeric_column("strength")]),
    "wrong shape": lambda: run([fc.numeric_column("size", 3)]),
    "wrong dtype": lambda: run([fc.indicator_column(fc.categorical_column_with_hash_bucket("id", 3))]),
    "id too large": lambda: run([fc.indicator_column(fc.categorical_column_with_identity("id", 3))]),
    "unsorted": lambda: fc.bucketized_column(size, [1, 0]),
    "default's shape": lambda: fc.numeric_column("size", 2, [1, 2, 3]),
    "default's type": lambda: fc.numeric_column("age", default_value=0.5, dtype=tf.int32),
    "word twice": lambda: fc.categorical_column_with_vocabulary_list("pair", ["x", "x"]),
    "two fallbacks": lambda: fc.categorical_column_with_vocabulary_list("pair", ["x"], None, 0, 2),
    "no file": lambda: fc.categorical_column_with_vocabulary_file("pair", "absent.txt"),
    "crossed hash": lambda: fc.crossed_column([variants[0], "word"], 5),
    "crossed numbers": lambda: fc.crossed_column([size, "word"], 5),
    "unequal sharing": lambda: fc.shared_embedding_columns([ids, listed], 2),
    "two specs": lambda: fc.make_parse_example_spec([size, fc.numeric_column("size")]),
}.items():
    probe.raises(name, action)
