"""Save, SaveSlices, Restore and RestoreSlice, with which MetaGraphs from before 0.12 save and restore."""

import numpy as np
import tensorflow as tf

import probe

ops = tf.raw_ops
sess = tf.Session()
table = np.arange(12, dtype=np.float32).reshape(4, 3)


def whole(pattern, key, dtype=tf.float32):
    return sess.run(ops.Restore(file_pattern=pattern, tensor_name=key, dt=dtype))


def part(pattern, spec):
    return sess.run(ops.RestoreSlice(file_pattern=pattern, tensor_name="table", shape_and_slice=spec, dt=tf.float32))


def save_part(path, spec, rows):
    sess.run(ops.SaveSlices(filename=path, tensor_names=["table"], shapes_and_slices=[spec], data=[tf.constant(rows)]))


values = [tf.constant(table), tf.constant(7, tf.int64), tf.constant(["a", ""])]
sess.run(ops.Save(filename="./one", tensor_names=["table", "step", "words"], data=values))
probe.value("whole", [whole("./one", "table"), whole("./one", "step", tf.int64), whole("./one", "words", tf.string)])
probe.value("parts", [part("./one", spec) for spec in ["", "4 3 1,2:-", "4 3 -:2,1"]])

save_part("./shard-0", "4 3 0,1:-", table[:1])
save_part("./shard-1", "4 3 1,3:-", table[1:])
probe.value("across shards", [whole("./shard-?", "table"), part("./shard-*", "4 3 0,2:1,2")])

probe.raises("no file", lambda: whole("./none", "table"))
probe.raises("no key", lambda: whole("./one", "other"))
probe.raises("another dtype", lambda: whole("./one", "table", tf.int32))
probe.raises("another shape", lambda: part("./one", "5 3 0,1:-"))
probe.raises("a slice of the wrong size", lambda: save_part("./wrong", "4 3 0,2:-", table[:1]))
