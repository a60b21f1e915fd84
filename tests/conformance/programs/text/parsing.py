"""Parsing Examples, SequenceExamples, CSV records and raw bytes."""
import gzip
import zlib

import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()
Fixed, Var, Steps = tf.FixedLenFeature, tf.VarLenFeature, tf.FixedLenSequenceFeature


def plain(x):
    if isinstance(x, dict):
        return {key: plain(item) for key, item in x.items()}
    return [plain(item) for item in x] if isinstance(x, (list, tuple)) else x


def static_shape(x):
    return str(x.indices.shape[1:] if isinstance(x, tf.SparseTensor) else x.shape)


def show(name, *tensors):
    probe.value(name, plain(sess.run(tensors)))
    probe.value(name + " shapes", [static_shape(x) for x in tf.nest.flatten(tensors)])


def refused(name, build):
    probe.raises(name, lambda: sess.run(build()))


def feature(values):
    if values is None:
        return tf.train.Feature()
    kind = {float: "float_list", bytes: "bytes_list"}.get(type(values[0]) if values else int, "int64_list")
    return tf.train.Feature(**{kind: {"value": values}})


def features(items):
    return tf.train.Features(feature={key: feature(values) for key, values in items.items()})


def example(**items):
    return tf.train.Example(features=features(items)).SerializeToString()


def sequence(context, **lists):
    steps = {key: tf.train.FeatureList(feature=[feature(step) for step in items]) for key, items in lists.items()}
    lists = tf.train.FeatureLists(feature_list=steps)
    return tf.train.SequenceExample(context=features(context), feature_lists=lists).SerializeToString()


records = [
    example(label=[-1], box=[1.0, 2.0], words=[b"a", b"", b"c"], pairs=[1, 2, 300, 4], at=[3, 1], by=[0.5, 1.5]),
    example(label=[2], box=None, pairs=[], other=[b"x"]) + example(label=[3]),
    example(label=[4], words=[b"d"], pairs=[5, 6], at=[0], by=[2.5]),
]
wanted = {
    "label": Fixed([], tf.int64),
    "box": Fixed([2, 1], tf.float32, [7, 8]),
    "name": Fixed((), tf.string, "none"),
    "words": Var(tf.string),
    "absent": Var(tf.float32),
    "pairs": Steps([2], tf.int64, True, 9),
    "spread": tf.SparseFeature("at", "by", tf.float32, 5),
}
show("batch", tf.parse_example(records, wanted))
show("single", *[tf.parse_single_example(record, wanted) for record in records])
show("padded strings", tf.parse_example(records, {"words": Steps([], tf.string, True)}))
show("no records", tf.parse_example(tf.zeros([0], tf.string), {"a": Var(tf.int64), "b": Fixed([2], tf.int64)}))
for name, spec in [
    ("missing", {"nothing": Fixed([], tf.int64)}),
    ("wrong count", {"label": Fixed([2], tf.int64)}),
    ("empty list", {"pairs": Fixed([], tf.int64, 7)}),
    ("wrong dtype", {"label": Var(tf.float32)}),
    ("part of a step", {"label": Steps([2], tf.int64, True)}),
    ("int32", {"label": Fixed([], tf.int32)}),
    ("unknown shape", {"label": Fixed([None], tf.int64)}),
    ("small default", {"box": Fixed([2], tf.float32, 7)}),
    ("steps required", {"label": Steps([], tf.int64)}),
    ("no features", {}),
]:
    refused(name, lambda spec=spec: tf.parse_example(records, spec))
refused("scalar for a batch", lambda: tf.parse_example(records[0], wanted))
refused("batch for a scalar", lambda: tf.parse_single_example(records, wanted))
refused("truncated", lambda: tf.parse_single_example(records[0][:-3], wanted))

first = sequence({"id": [1], "tags": [b"t"]}, xy=[[1, 2], [3, 4]], ids=[[1], [], [2, 3]])
sequences = [first, sequence({}, xy=[[5, 6]])]
context = {"id": Fixed([], tf.int64, 9), "tags": Var(tf.string)}
lists = {"xy": Steps([2], tf.int64), "ids": Var(tf.int64), "none": Steps([], tf.string, True)}
show("sequences", tf.io.parse_sequence_example(sequences, context, lists))
show("sequence", *[tf.parse_single_sequence_example(record, context, lists) for record in sequences])
refused("missing list", lambda: tf.parse_single_sequence_example(sequences[0], None, {"z": Steps([], tf.int64)}))
refused("uneven list", lambda: tf.parse_single_sequence_example(sequences[0], None, {"ids": Steps([], tf.int64)}))

json = '{"features": {"feature": {"label": {"int64List": {"value": ["5"]}}}}}'
show("json", tf.parse_example(tf.decode_json_example([json]), {"label": Fixed([], tf.int64)}))
refused("bad json", lambda: tf.decode_json_example(["{x"]))

show("csv", tf.decode_csv([[" 1 , 2.5 , a "], [',"NA","x,""y""\nz"'], ['3,,""']], [[7], 0.5, ["d"]], na_value="NA"))
show("csv options", tf.decode_csv('1;"a;3;4', [np.int64([]), "", 0.0], ";", False, select_cols=[0, 1, 3]))
for line in ("1", "1,2,3", ",2", "1.5,2", '1,"2', '1,2"', '"1"x,2', ""):
    refused("csv " + line, lambda line=line: tf.decode_csv([line], [np.int32([]), [0]]))
refused("falling columns", lambda: tf.decode_csv(["1,2"], [0, 0], select_cols=[1, 0]))

raw = [bytes(range(8)), bytes(range(8, 16))]
for dtype in (tf.uint8, tf.int16, tf.float32):
    show("raw " + dtype.name, tf.decode_raw(raw, dtype), tf.decode_raw(raw[0], dtype, little_endian=False))
show("raw empty", tf.decode_raw(["", ""], tf.int16))
refused("raw uneven", lambda: tf.decode_raw(["ab", "abcd"], tf.int16))
refused("raw odd", lambda: tf.decode_raw("abc", tf.int16))

show("base64", tf.encode_base64([b"\xff\xfe", b"a", b""]), tf.encode_base64(["a", "ab", "abc"], pad=True))
show("from base64", tf.decode_base64(["YQ", "YQ==", "__4", ""]))
refused("standard base64", lambda: tf.decode_base64("//4="))
long = b"abcdefgh" * 20000
show("unpacked", tf.equal(tf.decode_compressed(gzip.compress(long), "GZIP"), long))
show("zlib", tf.decode_compressed([zlib.compress(b"abc")], "ZLIB"), tf.decode_compressed(["abc"]))
refused("not gzip", lambda: tf.decode_compressed("abc", "GZIP"))
serialized = tf.serialize_tensor([[1.5, 2]])
show("tensors", serialized, tf.parse_tensor(serialized, tf.float32), tf.serialize_tensor(["a", ""]))
refused("tensor dtype", lambda: tf.parse_tensor(serialized, tf.int32))
