"""The string ops, crosses of features, and sparse tensors as strings."""
import numpy as np
import tensorflow as tf

import probe

sess = tf.Session()


def plain(x):
    return [plain(item) for item in x] if isinstance(x, (list, tuple)) else x


def show(name, *tensors):
    probe.value(name, plain(sess.run(tensors)))
    probe.value(name + " shapes", [str(t.shape) for t in tensors if isinstance(t, tf.Tensor)])


def refused(name, build):
    probe.raises(name, lambda: sess.run(build()))


def unknown(value):
    return tf.placeholder_with_default(value, None)


grid = tf.constant([["a", "b", ""], ["c", "d", "e"]])
show("join", tf.string_join(["x", grid, grid], "-"), grid + "!", tf.equal(grid, "a"))
refused("join shapes", lambda: tf.string_join([unknown(["a"]), unknown(["b", "c"])]))
show("reduce_join", *[tf.reduce_join(grid, axis, separator="+") for axis in (0, -1, [0, 1], [1, 0], [], None)])
show("reduce_join kept", tf.reduce_join(grid, 1, keep_dims=True), tf.reduce_join(tf.zeros([2, 0], tf.string), 1))
refused("axis twice", lambda: tf.reduce_join(unknown(grid), [0, 0]))

lines = [" a\tb  c ", "", " ", "a<>b<><>c<>"]
show("split", *[tf.strings.split(lines, sep, cuts) for sep in (None, "<>") for cuts in (-1, 1, 2)])
show("string_split", tf.string_split(lines), tf.string_split(lines, "<> ", False), tf.string_split(["ab", ""], ""))
refused("split a scalar", lambda: tf.string_split("a b"))
show("substr", tf.substr(["abc"], 3, 1), tf.substr(["abc"], -3, -1), tf.substr([["abc"], ["def"]], [0, -1], [1, 5]))
show("characters", *[tf.strings.substr(["é木c"], at, 2, unit="UTF8_CHAR") for at in (0, 2, 3, -2)])
refused("substr beyond", lambda: tf.substr(["abc"], 4, 1))
show("strip", tf.strings.strip(["\x0b\x0c a\x00 \n", " ", ""]))
show("case", *[f(["Éaßz@["], code) for f in (tf.strings.lower, tf.strings.upper) for code in ("", "utf-8")])

reals = np.float32([1.5, 1e20, np.nan, -np.inf])
show("as_string", tf.as_string(reals), tf.as_string(reals, shortest=True), tf.as_string(reals, 2, True, False, 12, "0"))
show("as_string others", tf.as_string([-5], width=4, fill="0"), tf.as_string([True]), tf.as_string([1 + 2j], 1))
show("as_string int64", tf.as_string(np.int64([2**62 + 1])))
refused("precision of an integer", lambda: tf.as_string([5], precision=2))
show("to_number", tf.string_to_number(["+1", " 2 ", "1e3", ".5", "5.", "-inf", "nan", "0x10", "1e99", "1e-99"]))
show("to integer", tf.string_to_number([" -1 ", "007", "9007199254740993"], tf.int64))
for bad in ("", "1.0", "3000000000", "1f", "1,5"):
    refused("int32 of " + bad, lambda bad=bad: tf.string_to_number([bad], tf.int32))

show("replace", tf.regex_replace(lines, r"(\w)\W+", r"\1\1"), tf.regex_replace(lines, unknown("<"), "", False))
show("match", tf.strings.regex_full_match(lines, r"\s*"), tf.strings.regex_full_match(lines, unknown("a.*")))
refused("bad pattern", lambda: tf.regex_replace(["ab"], "(", "x"))

words = ["é" * n + "x" * (n % 3) for n in (0, 1, 3, 4, 7, 12, 20, 40, 200)]
for kind, hashes in [
    ("murmur", tf.string_to_hash_bucket(words, 2**62)),
    ("farm", tf.string_to_hash_bucket_fast(words, 2**62)),
    ("sip", tf.string_to_hash_bucket_strong(words, 2**62, [1, 2])),
]:
    show(kind, tf.as_string(hashes))
show("fingerprint", *[tf.fingerprint(x) for x in (grid, ["a"], [["a"]], [[1, 2], [3, 4]])])

show("script", tf.strings.unicode_script([65, 0x6728, -1, 0x400]))
broken = [b"a\xff\x01\xe6\x9c", b"", "木😀".encode()]
for errors in ("replace", "ignore"):
    show(errors, tf.strings.unicode_transcode(broken, "UTF-8", "UTF-16-BE", errors, 63, True))
    show(errors + " codes", tf.strings.unicode_encode([[233, 0x200000], [0x110000, 0x1F600]], "UTF-8", errors))
show("encodings", tf.strings.unicode_transcode(["é".encode("utf-16")], "UTF-16", "UTF-32-BE"))
show("latin", tf.strings.unicode_transcode([b"\xe9"], "latin1", "UTF-8"))
refused("strict", lambda: tf.strings.unicode_transcode(broken, "UTF-8", "UTF-8", "strict"))
refused("no encoding", lambda: tf.strings.unicode_transcode(broken, "nope", "UTF-8"))
show("decode", *tf.strings.unicode_decode_with_offsets("é木", "UTF-8"))
probe.value("unicode_split", sess.run(tf.strings.unicode_split("é木x", "UTF-8")))

sparse = tf.SparseTensor([[0, 0], [0, 2], [2, 1]], ["p", "q", "r"], [3, 4])
ids = tf.constant([[1, 2], [3, 4], [5, -6]])
show("cross", tf.sparse.cross([ids, sparse]), tf.sparse.cross_hashed([sparse, ids], 1000, 7))
show("uneven cross", tf.sparse.cross([sparse, sparse, ids]), tf.sparse.cross([ids, ids, ids, ids]))
show("whole hashes", tf.as_string(tf.sparse.cross_hashed([sparse, ids]).values))
rows = tf.serialize_many_sparse(sparse)
numbers = tf.SparseTensor(sparse.indices, [1.5, 2, 3], sparse.dense_shape)
show("serialized", tf.serialize_sparse(numbers), tf.serialize_many_sparse(numbers))
show("deserialized", tf.deserialize_many_sparse(rows, tf.string))
show("strings as content", tf.parse_tensor(b'\x08\x07\x12\x04\x12\x02\x08\x02"\x05\x01\x02pqr', tf.string))
uneven = [tf.serialize_sparse(tf.SparseTensor([[n]], [n], [n + 1])) for n in (4, 1)]
show("stacked", tf.deserialize_many_sparse(uneven, tf.int32, rank=2))
refused("other dtype", lambda: tf.deserialize_many_sparse(rows, tf.int32))
refused("not serialized", lambda: tf.deserialize_many_sparse([["a", "b", "c"]], tf.int32))
