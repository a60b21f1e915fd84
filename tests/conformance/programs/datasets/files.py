"""Datasets that read text, records, fixed-length pieces and CSV, and the pipelines built on them."""
import gzip

import numpy as np
import tensorflow as tf

import probe

D, X = tf.data.Dataset, tf.data.experimental
sess = tf.Session()


def drain(dataset):
    element, elements = dataset.make_one_shot_iterator().get_next(), []
    try:
        while True:
            elements.append([np.asarray(part) for part in tf.nest.flatten(sess.run(element))])
    except tf.errors.OutOfRangeError:
        return elements


def write(path, content, opener=open):
    with opener(path, "wb") as file:
        file.write(content)
    return path


texts = [write("a.txt", b"one\r\n\ntwo"), write("b.txt", b""), write("c.txt", b"three\nfour\n")]
probe.value("lines", drain(tf.data.TextLineDataset(texts)))
probe.value("files in turn", drain(tf.data.TextLineDataset(texts, num_parallel_reads=3)))
probe.value("listed files", drain(tf.data.TextLineDataset(D.list_files("*.txt", shuffle=False))))
probe.value("shuffled files", drain(D.list_files(["a.txt", "[bc].txt"], seed=3).repeat(2)))
probe.value("gzipped lines", drain(tf.data.TextLineDataset(write("z.gz", b"x\ny\n", gzip.open), "GZIP")))
probe.raises("no match", lambda: sess.run(D.list_files("*.none").make_initializable_iterator().initializer))
probe.raises("no file", lambda: drain(tf.data.TextLineDataset("none.txt")))

fixed = b"HHaaabbbF"
probe.value("fixed", drain(tf.data.FixedLengthRecordDataset(write("f.bin", fixed), 3, 2, 1)))
probe.value(
    "fixed and gzipped",
    drain(tf.data.FixedLengthRecordDataset(write("f.gz", fixed, gzip.open), 3, 2, 1, compression_type="GZIP")),
)
probe.raises("not whole records", lambda: drain(tf.data.FixedLengthRecordDataset("f.bin", 4)))


def example(n):
    features = {"n": tf.train.Feature(int64_list=tf.train.Int64List(value=[n])),
                "v": tf.train.Feature(float_list=tf.train.FloatList(value=[0.5] * n))}
    return tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString()


sess.run(X.TFRecordWriter("e.rec").write(D.from_tensor_slices([example(n) for n in range(5)])))
wanted = {"n": tf.FixedLenFeature([], tf.int64), "v": tf.VarLenFeature(tf.float32)}
probe.value(
    "examples", drain(X.make_batched_features_dataset("e.rec", 2, wanted, label_key="n", num_epochs=1, shuffle=False))
)
with open("e.rec", "rb") as whole:
    damaged = tf.data.TFRecordDataset(write("cut.rec", whole.read()[:-3]))
probe.raises("truncated records", lambda: drain(damaged))

table = write("t.csv", b'id,name,score,big\n1,"a, b",0.5,3000000000\n2,,1,4\n3,c,,5\n')
probe.value("csv", drain(X.CsvDataset(table, [tf.int32, [-1.0]], header=True, select_cols=[0, 2])))
probe.raises("required field", lambda: drain(X.CsvDataset(table, [tf.float32], header=True, select_cols=[2])))
probe.value("bad rows left out", drain(X.CsvDataset(table, [tf.float32], select_cols=[2]).apply(X.ignore_errors())))
batches = X.make_csv_dataset(table, 2, label_name="id", num_epochs=1, shuffle=False)
probe.value("inferred columns", [(name, dtype.name) for name, dtype in batches.output_types[0].items()])
probe.value("csv batches", drain(batches))
probe.raises("no such label", lambda: X.make_csv_dataset(table, 2, label_name="none"))

probe.value("cached", drain(D.range(3).map(lambda x: (x, "s")).cache("kept")))
probe.value("read from the cache", drain(D.range(9, 10).map(lambda x: (x, "t")).cache("kept")))
