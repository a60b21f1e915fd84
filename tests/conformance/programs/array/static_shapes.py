"""What the array ops know of their results' shapes, and call them, when they know only part of their inputs."""

import tensorflow as tf

import probe

x = tf.placeholder(tf.float32, [None, 3, 4])
full = tf.placeholder(tf.float32, [2, 3, 4])
anything = tf.placeholder(tf.float32)
n = tf.placeholder(tf.int32, [])
ids = tf.placeholder(tf.int32, [None])
triple = tf.placeholder(tf.int32, [3])
mask = tf.placeholder(tf.bool, [None, 3])
shape = tf.shape(x)

results = {
    "reshape to a batch": tf.reshape(x, [shape[0], 12]),
    "reshape to -1": tf.reshape(x, [shape[0], -1]),
    "reshape to a product": tf.reshape(x, [-1, shape[1] * shape[2]]),
    "reshape to a size of no rank": tf.reshape(x, [tf.placeholder(tf.int32), 4]),
    "reshape to a shape": tf.reshape(anything, shape),
    "reshape to a joined shape": tf.reshape(anything, tf.concat([shape[:-1], [2, 2]], 0)),
    "reshape with one unknown": tf.reshape(full, [n, 4]),
    "reshape to a fed shape": tf.reshape(x, triple),
    "zeros": tf.zeros([shape[0], 5]),
    "ones like": tf.ones_like(x, tf.int32),
    "tile": tf.tile(x, [n, 2, 1]),
    "broadcast": tf.broadcast_to(x, [2, n, 3, 4]),
    "squeeze all": tf.squeeze(x),
    "expand at a fed axis": tf.expand_dims(x, n),
    "transpose by a fed order": tf.transpose(full, triple),
    "concat": tf.concat([x, full], 1),
    "concat without rank": tf.concat([x, anything], 1),
    "split by fed sizes": tf.split(x, [n, 1], 1)[1],
    "slice at an offset": tf.slice(x, [0, n, 0], [-1, 1, -1]),
    "slice of a fed size": tf.slice(x, [0, 0, 0], [n, 2, 4]),
    "slice to the end": tf.slice(full, triple, [-1, 1, -1]),
    "slice without rank": tf.slice(anything, [0, 1], [2, -1]),
    "index": x[:, n],
    "index and range": x[n, 1:],
    "fed end": full[1:, :n],
    "index and step": full[n, ::2],
    "index and reversal": full[n, ::-1],
    "subscript without rank": anything[0],
    "pad": tf.pad(x, [[0, 0], [0, n], [1, 1]]),
    "gather": tf.gather(x, ids, axis=1),
    "gather at a fed axis": tf.gather(x, ids, axis=n),
    "gather_nd": tf.gather_nd(x, [[0, 1]]),
    "one_hot": tf.one_hot(ids, n),
    "boolean_mask": tf.boolean_mask(x, mask),
    "sequence_mask": tf.sequence_mask(triple, 7),
    "where": tf.where(mask),
    "segment_sum": tf.segment_sum(x, ids),
    "unsorted_segment_sum": tf.unsorted_segment_sum(x, ids, 6),
    "unsorted_segment_mean": tf.unsorted_segment_mean(x, ids, 6),
    "eye": tf.eye(3, batch_shape=[n]),
    "meshgrid": tf.meshgrid(triple, ids)[0],
    "gradient of a slice": tf.gradients(x[:, n], x)[0],
    "gradient of a concat": tf.gradients(tf.concat([x, x], 0), x)[0],
    "gradient of a tile": tf.gradients(tf.tile(x, [n, 2, 1]), x)[0],
}
for name, result in results.items():
    probe.value(name, str(result.shape))

with tf.Graph().as_default():
    y = tf.placeholder(tf.float32, [None, 2])
    made = [tf.shape(y), tf.zeros([2]), tf.zeros_like(y), tf.stack([y, y]), tf.unstack(y, axis=1)[1], tf.concat([y], 0)]
    made += [tf.split(y, 2)[1], y[0], y[1], tf.transpose(y), tf.gather(y, [0]), tf.one_hot([0], 2)]
    probe.value("names", [tensor.name for tensor in made])
