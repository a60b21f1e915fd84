"""Candidate samplers give TensorFlow's classes for a seed, and the sampled losses its values and gradients."""
import numpy as np
import tensorflow as tf

import probe

rng = np.random.RandomState(2)
sess = tf.Session()
classes = np.array([[1, 3], [0, 7], [3, 3]], np.int64)
with open("words.csv", "wb") as words:
    words.write(b"the,3\nof,course,1\n\n2\r\nand, 4\n")


def fixed(*args, **kwargs):
    return tf.nn.fixed_unigram_candidate_sampler(*args, unigrams=list(range(1, 12)), **kwargs)


samplers = {"uniform": tf.nn.uniform_candidate_sampler, "log-uniform": tf.random.log_uniform_candidate_sampler,
            "learned": tf.nn.learned_unigram_candidate_sampler, "fixed": fixed}
for name, sampler in sorted(samplers.items()):
    for unique in False, True:
        drawn = sampler(classes, 2, 6, unique, 11, seed=3)
        probe.value("%s, unique=%s" % (name, unique), [list(sess.run(drawn)) for _ in range(3)])
    probe.value(name + " shapes", [part.shape.as_list() for part in sampler(tf.placeholder(tf.int64), 2, 6, True, 11)])

long_runs = {
    "uniform": tf.nn.uniform_candidate_sampler(classes, 2, 30000, False, 2 ** 40, seed=4),
    "log-uniform": tf.nn.log_uniform_candidate_sampler(classes, 2, 3000, True, 50000, seed=4),
    "learned": tf.nn.learned_unigram_candidate_sampler(classes, 2, 30000, False, 1000003, seed=4),
    "fixed": tf.nn.fixed_unigram_candidate_sampler(classes, 2, 30000, False, 500, distortion=0.75,
                                                   unigrams=rng.zipf(1.5, 500).tolist(), seed=4),
}
for name, drawn in sorted(long_runs.items()):
    probe.value(name + " checksums", [str(sess.run(drawn.sampled_candidates).sum()) for _ in range(2)])

for name, range_max, options in [
    ("file", 4, {"vocab_file": "words.csv"}),
    ("reserved", 6, {"unigrams": [1, 2, 3, 4], "num_reserved_ids": 2, "distortion": 0.5}),
    ("shard", 3, {"unigrams": [1, 2, 3, 4, 5, 6], "num_reserved_ids": 1, "num_shards": 2, "shard": 1}),
    ("first shard", 5, {"unigrams": [1, 2, 3, 4, 5, 6], "num_reserved_ids": 3, "num_shards": 2}),
]:
    drawn = tf.nn.fixed_unigram_candidate_sampler(classes, 2, 8, False, range_max, seed=5, **options)
    probe.value(name, list(sess.run(drawn)))
probe.value("all", list(sess.run(tf.nn.all_candidate_sampler(classes, 2, 8, True))))
probe.value("hits", list(sess.run(tf.nn.compute_accidental_hits(classes, [3, 7, 1, 3, 5], 2))))
probe.value("no hits", list(sess.run(tf.nn.compute_accidental_hits(classes, [9], 2))))
probe.raises("too few classes", lambda: sess.run(tf.nn.uniform_candidate_sampler(classes, 2, 9, True, 8)))
probe.raises("no weights", lambda: sess.run(tf.nn.fixed_unigram_candidate_sampler(classes, 2, 2, True, 8)))

weights, biases = (tf.Variable(rng.randn(*shape).astype(np.float32)) for shape in [(8, 3), (8,)])
inputs = tf.placeholder(tf.float32, [None, 3])
labels = tf.placeholder(tf.int32, [None, None])
features = rng.randn(3, 3)
sess.run(tf.global_variables_initializer())


def report(name, losses, fed_labels):
    gradients = [tf.convert_to_tensor(g) for g in tf.gradients(losses, [weights, biases, inputs])]
    probe.value(name, [losses.shape.as_list(), sess.run([losses] + gradients, {inputs: features, labels: fed_labels})])


repeated = [3, 7, 1, 3, 5], rng.rand(3, 2).astype(np.float32), rng.rand(5).astype(np.float32)
for loss in tf.nn.nce_loss, tf.nn.sampled_softmax_loss:
    for remove in False, True:
        report("%s, remove_accidental_hits=%s" % (loss.__name__, remove),
               loss(weights, biases, labels, inputs, 5, 8, 2, repeated, remove), classes)
default = tf.nn.sampled_softmax_loss(weights, biases, labels, inputs, 4, 8, seed=6)
report("default sampler", default, classes[:, :1])
report("shards", tf.nn.sampled_softmax_loss(tf.split(weights, 2), biases, labels, inputs, 4, 8,
                                            partition_strategy="div", seed=6), classes[:, :1])
probe.raises("label out of range", lambda: sess.run(default, {inputs: features, labels: [[0], [8], [1]]}))
probe.raises("too many labels", lambda: sess.run(default, {inputs: features, labels: classes}))
